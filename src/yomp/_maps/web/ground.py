"""The part of a page that does not depend on the answer: relief, closed ground, contours and trails."""

from typing import Any

import numpy as np

from yomp._maps.backdrop import HATCHED, backdrop, closed_names
from yomp._maps.trails import TRAIL, trails_in
from yomp._maps.view import View
from yomp._maps.web.packing import image_url, simplified
from yomp._maps.web.positions import positions_data
from yomp._maps.web.values import readings_data
from yomp._report.parts import Readout


def ground_data(view: View) -> dict[str, Any]:
    """`plane` turns (col, row) into metres east and north."""
    ground, north = backdrop(view), view.north
    contours = [[each.points for each in ground.contours if each.is_index == is_index] for is_index in (False, True)]
    return {
        "window": list(map(int, view.window)),
        "step": view.step,
        "plane": (view.metres[:, None] * view.basis / view.step).tolist(),
        "isBare": view.graph.georef.is_bare,
        "north": None if north is None else float(np.degrees(np.arctan2(*(north * view.metres)))),
        "positions": positions_data(view),
        "name": ground.name,
        "note": ground.note,
        "image": image_url(ground.pixels, ground.is_smooth),
        "isSmooth": ground.is_smooth,
        "barriers": image_url(ground.barrier_pixels, False) if ground.closed else None,
        "closed": [
            {"name": name, "colour": colour, "isHatched": colour in HATCHED}
            for colour, name in closed_names(view, ground).items()
        ],
        "contours": simplified(view, contours, 0.12),
        "walls": [
            simplified(view, [lines], 0.03)[0] | {"name": name, "colour": colour}
            for name, colour, lines in ground.walls
        ],
        "trails": simplified(view, [trails_in(view)], 0.03)[0] | {"colour": TRAIL},
        "readings": readings_data(view, [_reading(view)], share=0.4),
    }


def _reading(view: View) -> Readout:
    layers, rule, georef = view.graph.layers, view.graph.rule, view.graph.georef
    if not layers.has_heights:
        return Readout(rule.name.capitalize(), lambda strip: layers.read(strip).weights_in(strip))
    is_landscape = georef.placed or rule.is_for_walkers

    def heights(strip: Any) -> Any:
        """To the metre, unless the cells are fine."""
        values = layers.read(strip).heights_in(strip).astype(np.float64)
        return values.round() if is_landscape and min(view.metres * georef.cell_size[::-1]) >= 5 else values

    return Readout("Height", heights, "m" if is_landscape else "cost")
