"""Maps to print and walk from: at a true scale, with a grid, and readable without colour."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.transforms import offset_copy

from yomp._maps.graticule import draw_grid
from yomp._maps.key import draw_key
from yomp._maps.layers import draw_layers, draw_lines
from yomp._maps.lettering import FAINT, INK, lettering, wrap
from yomp._maps.overlay import Overlay
from yomp._maps.placer import lengths, points_along
from yomp._maps.scene import Scene, compose
from yomp._maps.sheets import Sheet, overview_sheet
from yomp._maps.trails import trail_names
from yomp._maps.view import View
from yomp._questions.result import Result
from yomp._runtime.errors import InputError

EDGE, FOOT = 0.22, 1.25  # the inches to leave free round the axes for coordinates, and under them for the key and notes
_ARROWS_APART = 1.1  # inches


def draw_sheet(result: Result, axes: Any, sheet: Sheet, others: Sequence[Sheet] = ()) -> None:
    """Any window of a result. The axes are set to the sheet's size about their centre, which makes its scale true.

    The frames of `others` are shown where they overlap it.
    """
    _draw(result, axes, sheet, [other for other in others if other != sheet], is_overview=False)


def draw_overview(result: Result, axes: Any, sheets: Sequence[Sheet]) -> None:
    """All of a result, with the lettered frame of each sheet, at whatever scale fills the axes."""
    size = axes.get_position(original=True).size * axes.figure.get_size_inches()
    _draw(result, axes, overview_sheet(result, tuple(size), list(sheets)), sheets, is_overview=True)


def _draw(result: Result, axes: Any, sheet: Sheet, others: Sequence[Sheet], is_overview: bool) -> None:
    graph, bounds = result._graph, sheet.bounds(result._graph)
    if not sheet.window(graph).intersection(graph.georef.window).size:
        raise InputError(
            f"Sheet {sheet.name} lies off {graph.georef.name}. Give its centre in the raster's coordinates."
        )
    view = View.of(graph, sheet.window(graph))
    scene = compose(result, view, None if is_overview else sheet.scale)
    scene = replace(scene, labels=[] if is_overview else scene.labels + trail_names(view), skipped_off_map=0)
    frames = [(other.name, other.bounds(graph).clip(*bounds)) for other in others]
    frames = [(name, box) for name, box in frames if (box[1] - box[0] > (bounds[1] - bounds[0]) / 40).all()]
    width, height = np.multiply(sheet.size, 72)
    with lettering():
        draw_layers(axes, scene, for_print=True)
        box, shares = axes.get_position(original=True), sheet.size / axes.figure.get_size_inches()
        axes.set_position([*(box.min + (box.size - shares) / 2), *shares])
        axes.set(xlim=bounds[:, 0], ylim=bounds[:, 1], aspect="auto")
        grid_note = draw_grid(axes, view, (width, height))
        if is_overview:
            rings = [box[[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], [0, 1]] for _, box in frames]
            draw_lines(axes, rings, 0.9, {"color": INK, "linewidth": 1.0})
        else:
            frames = _exits(result, scene, sheet, others)
            _draw_arrows(axes, scene, sheet, bounds)
        scale = "" if graph.georef.is_bare else f"   1:{sheet.scale:,.10g}"
        axes.add_artist(Overlay(scene, scale=scale, frames=frames))
        notes = [scale and f"Scale {scale.strip()} when printed at full size", scene.ground.note, grid_note]
        _draw_foot(axes, scene, [*notes, scene.caveat, scene.credit], width)


def _exits(result: Result, scene: Scene, sheet: Sheet, others: Sequence[Sheet]) -> list[tuple[str, Any]]:
    """Wherever the walk crosses the edge, the sheet on which it goes on, and a box in which to say so."""
    graph, bounds, exits = result._graph, sheet.bounds(result._graph), list[tuple[str, Any]]()
    inch = (bounds[1] - bounds[0]) / sheet.size
    for way in scene.ways:
        line = way.points / inch
        points = points_along(line, np.arange(0, lengths(line)[-1], 0.05)) * inch
        for at in np.flatnonzero(np.diff(sheet.holds(graph, points, 0))):
            point = points[at]
            beyond = [other for other in others if other.holds(graph, point, 0.2)]
            name = min(beyond, key=lambda other: np.abs((point - other.centre) / inch).max()).name if beyond else ""
            box = np.array([point - 0.45 * inch, point + 0.45 * inch]).clip(*bounds)
            if name and not any(f"to {name}" == said and (np.abs(box - near) < inch).all() for said, near in exits):
                exits.append((f"to {name}", box))
    return exits


def _draw_arrows(axes: Any, scene: Scene, sheet: Sheet, bounds: Any) -> None:
    """The direction of travel, to the right of the line so that a way walked twice shows both."""
    inch, chevrons = (bounds[1] - bounds[0]) / sheet.size, []
    for way in scene.ways if scene.in_sequence else ():
        line = way.points / inch
        for middle in np.arange(_ARROWS_APART / 2, lengths(line)[-1] - 0.1, _ARROWS_APART):
            tail, head = points_along(line, middle + np.array([-0.07, 0.07]))
            x, y = head - tail
            if np.hypot(x, y) > 0.12:
                arrow = np.array([[0, 0.5], [1, 0.5], [0.68, 0.7], [1, 0.5], [0.68, 0.3]])
                chevrons.append((tail + arrow @ [[x, y], [y, -x]]) * inch)
    draw_lines(axes, chevrons, 0.9, {"color": "white", "linewidth": 2}, {"color": INK, "linewidth": 0.8})


def _draw_foot(axes: Any, scene: Scene, notes: list[str], width: float) -> None:
    under = offset_copy(axes.transAxes, axes.figure, y=-15, units="points")
    words = wrap(" ".join(note.rstrip(".") + "." for note in notes if note), width, 6.5, most=8)
    text = axes.text(0, 0, words, transform=under, va="top", size=6.5, color=FAINT)
    below = offset_copy(
        under, axes.figure, y=-text.get_window_extent().height * 72 / axes.figure.dpi - 2, units="points"
    )
    columns = max(int(width / 85), 1)
    placing: Any = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below, "borderaxespad": 0}
    looks = {"ncols": columns, "frameon": False, "columnspacing": 1, "labelspacing": 0.25, "borderpad": 0.2}
    draw_key(axes, scene, width / columns - 26, 6.5, for_print=True, **placing, **looks)
