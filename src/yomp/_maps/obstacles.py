"""Walls, shores and avoided areas on a map, where they truly lie."""

import math
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.shapes import single_parts
from yomp._grid.window import Window
from yomp._maps.view import View
from yomp._runtime.arrays import Flags, Floats

WATER, AVOID, STEEP = "#4f97d1", "#8e24aa", "#e8590c"
_LINES = {  # by kind, and whether it is a wall
    ("barriers", True): ("Shore, river or cliff", "#2672b4"),
    ("avoid", True): ("", AVOID),
    ("crossings", True): ("Wall", "#30343b"),
    ("crossings", False): ("Line with a cost to cross", "#00897b"),
}
_FILLS = {"barriers": WATER, "avoid": AVOID}


class Walls(NamedTuple):
    name: str  # in the key; empty if its area is there
    colour: str
    lines: list[Floats]


def walls_in(view: View) -> list[Walls]:
    if not (obstacles := view.graph.layers.obstacles):
        return []
    import shapely

    from yomp._terrain.obstacles import lines_and_rings

    found, (top, left, bottom, right) = [], view.window
    for key, (name, colour) in _LINES.items():
        shapes = [each.shape for each in obstacles.listed if (each.kind, each.cost == math.inf) == key]
        lines = lines_and_rings(np.array(shapes, object))[0]
        lines = single_parts(shapely.clip_by_rect(lines, left - 0.5, top - 0.5, right - 0.5, bottom - 0.5))[0]
        if len(lines := shapely.simplify(lines, max(view.window.shape) / 8000)):
            found.append(
                Walls(name, colour, [view.place_cells(shapely.get_coordinates(each)[:, ::-1]) for each in lines])
            )
    return found


def areas_in(view: View, factor: int) -> dict[str, Flags]:
    """By colour, with `factor` pixels along each sample."""
    if not (obstacles := view.graph.layers.obstacles):
        return {}
    import shapely

    from yomp._grid.burning import filled

    def to_pixels(points: Floats) -> Any:
        return (points + 0.5 - view.window.corner[::-1]) * (factor / view.step)

    pixels = Window(0, 0, view.shape[0] * factor, view.shape[1] * factor)
    solids = (each for each in obstacles.listed if each.is_solid and each.kind in _FILLS)
    return {_FILLS[each.kind]: filled(shapely.transform([each.shape], to_pixels), pixels) for each in solids}
