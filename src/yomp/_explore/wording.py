"""A question as the command that answers it, for a POSIX shell."""

import math
import shlex

import numpy as np

from yomp._explore.question import Point, Question
from yomp._grid.georeference import reproject
from yomp._grid.point_style import PointStyle
from yomp._grid.window import as_cell

_PARTS = 50  # a point is written to within this share of a cell


def point_text(style: PointStyle, point: Point) -> str:
    if style.means_cells:
        return "{},{}".format(*as_cell(point))
    georef = style.georef
    # Rounding must not carry it into the next cell, or off the raster.
    inside = as_cell(point) + np.subtract(point, as_cell(point)).clip(-0.5 + 2 / _PARTS, 0.5 - 2 / _PARTS)
    near = inside + np.array([[0, 0], [1 / _PARTS, 0], [0, 1 / _PARTS]])
    points = georef.lonlats(near) if style.crs is None else georef.centres(near)
    if style.crs is not None and not isinstance(style.crs, str):
        points = reproject(points, georef.crs, style.crs)
    grain = np.hypot(*(points[1:] - points[0]).T).min()
    digits = max(math.ceil(-math.log10(grain)), 0) if 0 < grain < math.inf else 9
    return f"{points[0, 0]:.{digits}f},{points[0, 1]:.{digits}f}"


def command_line(question: Question, style: PointStyle, program: list[str], flags: list[str], name: str) -> str:
    """Sites come through a pipe, which unlike a here-document keeps it to one line."""
    start, budget, pipe = point_text(style, question.start), ["--budget", question.budget], ""
    if question.sites:
        titles = "row,col" if style.means_cells else "lon,lat" if style.crs is None else "x,y"
        pipe = shlex.join(["printf", r"%s\n", titles, *(point_text(style, site) for site in question.sites)]) + " | "
        words = ["--sites", "/dev/stdin", *budget]
    elif question.goal is not None:
        goal = point_text(style, question.goal)
        words = ["--via", goal, "--to", start] if question.returns else ["--to", goal]
    elif name == "reach":
        words = budget
    else:
        words = budget + ["--direction", "round-trip"] * question.returns
    return pipe + shlex.join([*program, name, *flags, "--from", start, *words])
