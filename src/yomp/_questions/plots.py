"""A result's own charts, as data. The picture and the page each draw them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from yomp._runtime.arrays import Floats

PLOTS = "plots"  # what a result offers if it has a picture but no map


class Curve(NamedTuple):
    name: str
    xs: Floats
    ys: Floats
    style: Literal["line", "dashed", "points"] = "line"


class Plot(NamedTuple):
    """Labels name the units that the curves are in. One that is `along` the tracks has metres walked as its xs."""

    x_label: str
    y_label: str
    curves: Sequence[Curve]
    along: bool = False
