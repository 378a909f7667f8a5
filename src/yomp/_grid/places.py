"""The ways of saying where."""

import math
from dataclasses import dataclass
from typing import Any

from yomp._runtime.errors import InputError


@dataclass(frozen=True)
class LonLat:
    """A point in WGS 84 degrees, east and north positive."""

    lon: float
    lat: float

    def __post_init__(self) -> None:
        _keep_as_floats(self, "lon", "lat")


@dataclass(frozen=True)
class XY:
    """A point in the grid's own coordinates, or in those of `crs`. `x` is always the eastward number."""

    x: float
    y: float
    crs: Any = None

    def __post_init__(self) -> None:
        _keep_as_floats(self, "x", "y")


Place = tuple[int, int] | LonLat | XY


def _keep_as_floats(point: object, *names: str) -> None:
    for name in names:
        given = getattr(point, name)
        try:
            value = float(given)
        except (TypeError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{type(point).__name__} needs a finite number for {name}, not {given!r}.")
        object.__setattr__(point, name, value)


def place_text(place: Any) -> str:
    if isinstance(place, LonLat):
        return f"{place.lon:.10g},{place.lat:.10g}"
    if isinstance(place, XY):
        return f"{place.x:.10g},{place.y:.10g}"
    return f"({int(place[0])}, {int(place[1])})"
