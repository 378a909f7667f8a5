"""One band as a file stores it, before no data, scale and units are applied."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yomp._grid.grid import Reader
from yomp._runtime.errors import InputError, warn


class _Unchosen(int):
    """Band 1, where nobody asked for it. Files of several bands then get a message."""


FIRST_BAND: int = _Unchosen(1)


@dataclass(frozen=True)
class Stored:
    name: str
    paths: tuple[Path, ...]
    shape: tuple[int, int]
    read: Reader  # may give a masked array
    kind: str  # the format and element type, for people
    transform: Any = None
    crs: Any = None
    nodata: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    unit: str | None = None
    in_memory: bool = False
    axis_unit: str | None = None  # of the transform, where the file names one apart from its CRS


def check_band(name: str, band: int, count: int, alpha_bands: int = 0) -> None:
    if band > count:
        raise InputError(f"{name} has no band {band}. Choose from 1 to {count}.")
    if band is FIRST_BAND and count - alpha_bands > 1:
        warn(f"{name} has {count} bands, and the first is used. Choose one with --band (band=).")
