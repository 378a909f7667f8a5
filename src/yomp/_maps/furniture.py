"""The scale bar, the north arrow and the credit. Each takes a corner in which it hides no marker."""

import math

import numpy as np

from yomp._maps.lettering import FAINT, INK, wrap
from yomp._maps.pen import Pen
from yomp._maps.placer import Spot, by_the_edge
from yomp._maps.view import View
from yomp._runtime.arrays import Floats
from yomp._text.quantities import round_levels


def scale_bar(pen: Pen, view: View, ratio: str = "") -> None:
    corner = np.array(view.bounds[:2])
    per_metre = math.dist(*pen.on_paper(corner + np.array([[0, 0], [1 / view.metres[0], 0]])))
    in_cells = view.graph.georef.is_bare
    length = round_levels(pen.placer.size[0] / per_metre, "m", most=9)[0]
    if in_cells:
        length = max(length, 1)
        label = f"{length:g} cell{'s' * (length != 1)}"
    else:
        label = f"{length / 1000:,g} km" if length >= 1000 else f"{length:g} m"
    text, (width, height) = pen.measure(f"{label} ({ratio})" if ratio else label, halo=0, size=8.5, color=INK)
    bar = length * per_metre
    if (centre := _panel(pen, np.array([max(width, bar) + 8, height + 12]), (0, 0))) is None:
        return
    pen.write(text, Spot(centre - (0, 3), 0, None))
    middle, parts = centre + np.array([0, height / 2 + 1]), 5 if f"{length:e}"[0] == "5" else 4
    pen.box(middle, (bar, 3), facecolor="white", edgecolor=INK, linewidth=0.6, gid="scale bar")
    for part in range(0, parts, 2):
        pen.box(middle + np.array([((part + 0.5) / parts - 0.5) * bar, 0]), (bar / parts, 3), facecolor=INK)


def north_arrow(pen: Pen, view: View) -> None:
    """It points to true north, which on a projected raster is seldom straight up."""
    if (step := view.north) is None:
        return
    x, y = np.diff(pen.on_paper(np.array([view.bounds[:2], view.bounds[:2] + step])), axis=0)[0]
    turn = np.array([[y, -x], [x, y]]) / (math.hypot(x, y) or 1)
    if (centre := _panel(pen, np.array([17, 36]) @ np.abs(turn), (1, 1))) is not None:
        pen.polygon(centre + np.array([[0, 4], [4.5, -15], [0, -11], [-4.5, -15]]) @ turn, facecolor=INK, gid="arrow")
        pen.write(pen.measure("N", halo=0, size=9, weight="bold", color=INK)[0], Spot(centre + 10.5 * turn[1], 0, None))


def credit_line(pen: Pen, credit: str) -> None:
    text, size = pen.measure(wrap(credit, pen.placer.size[0] * 0.6, 6.5), halo=0, size=6.5, color=FAINT)
    if (centre := _panel(pen, size + 3, (1, 0))) is not None:
        pen.write(text, Spot(centre, 0, None))


def _panel(pen: Pen, size: Floats, corner: tuple[int, int]) -> Floats | None:
    """The centre of a blank panel. Where markers crowd the edges it covers some; on too small a map there is none."""
    spots = by_the_edge(pen.placer.size, size, corner)
    spot = pen.placer.place(size, spots)
    centre = spots.centres[spots.penalties.argmin()] if spot is None else spot.centre
    if not pen.placer.holds(centre, size / 2) or (spot is None and (size > pen.placer.size / 3).any()):
        return None
    pen.placer.block(centre, size)
    pen.box(centre, size, facecolor="white", alpha=0.8, gid="panel")
    return centre
