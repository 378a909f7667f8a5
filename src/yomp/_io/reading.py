"""Read a raster of any format into a Grid."""

import dataclasses
import functools
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.georeference import as_crs
from yomp._grid.grid import EAGER_CELLS, Grid, Provenance, float_type, make_georeference
from yomp._grid.window import Window
from yomp._io import gdal_raster, npy, text_grids
from yomp._io.files import as_path, existing, read_start
from yomp._io.stored import FIRST_BAND, Stored
from yomp._runtime.errors import InputError, WarningLog

_FOOT, _SURVEY_FOOT = 0.3048, 1200 / 3937
Z_UNITS = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet", "international foot"), _FOOT),
    **dict.fromkeys(("us-ft", "ftus", "foot_us", "us survey foot"), _SURVEY_FOOT),
    **{"dm": 0.1, "cm": 0.01, "mm": 0.001, "km": 1000.0},
}
_TEXT_SUFFIXES = {".txt", ".csv", ".tsv", ".asc", ".map", ".dat", ""}
_GDAL_NAME = re.compile(r"/vsi|[A-Za-z_0-9+]{2,}:")  # such as /vsizip/a.zip/b.tif or NETCDF:a.nc:height


def read(
    path: str | os.PathLike[str],
    *,
    band: int = FIRST_BAND,
    crs: Any = None,
    nodata: float | None = None,
    z_unit: str | None = None,
) -> Grid:
    """Read any raster that GDAL reads, `.npy`, Zarr, a plain table of numbers, or a Moving AI `.map`.

    Values come as floats, scaled and offset as the file says, with NaN for no data. `crs` replaces the file's,
    `nodata` adds to it, and `z_unit` ("m", "ft", "us-ft", "cm", ...) converts heights to metres. A large
    file is read only where it is needed.
    """
    if not isinstance(band, int | np.integer) or band < 1:
        raise InputError(f"band must be a whole number from 1, not {band!r}.")
    if nodata is not None and not isinstance(nodata, int | float | np.number):
        raise InputError(f"nodata must be a number, not {nodata!r}.")
    with WarningLog() as log:
        grid = to_grid(open_raster(path, band), crs, nodata, z_unit)
    grid._provenance = dataclasses.replace(grid._provenance, warnings=tuple(log))
    return grid


def metres_per(z_unit: str) -> float:
    if str(z_unit).lower() not in Z_UNITS:
        raise InputError(f"The unit of height must be m, ft, us-ft, dm, cm, mm or km, not {z_unit!r}.")
    return Z_UNITS[str(z_unit).lower()]


def open_raster(path: Any, band: int, *, lone_band_will_do: bool = False) -> Stored:
    if isinstance(path, str) and _GDAL_NAME.match(path) and not os.path.lexists(path):
        return gdal_raster.open_band(path, band, lone_band_will_do)
    file = existing(as_path(path))
    suffix = file.suffix.lower()
    if suffix == ".npy":
        stored = npy.open_array(file)
    elif suffix == ".zarr" and _has_zarr():
        from yomp._io import zarr_store

        stored = zarr_store.open_array(file)
    elif not file.is_dir() and _is_text_grid(file):
        stored = text_grids.open_text(file)
    else:
        return gdal_raster.open_band(str(file.absolute()), band, lone_band_will_do)
    if band != 1 and not lone_band_will_do:
        raise InputError(f"{file.name} has a single band, so there is no band {band}.")
    return stored


def to_grid(stored: Stored, crs: Any, nodata: float | None, z_unit: str | None, may_be_empty: bool = False) -> Grid:
    crs = stored.crs if crs is None else as_crs(crs)
    georef = make_georeference(stored.shape, 1.0, stored.transform, crs, stored.name)
    tagged = georef.crs.axis_info[-1].unit_name if georef.crs is not None and georef.crs.is_compound else None
    metres_per_unit = Z_UNITS.get(str(stored.unit or tagged).lower()) if z_unit is None else metres_per(z_unit)
    factor = metres_per_unit or 1.0
    fillers = tuple(value for value in (stored.nodata, nodata) if value is not None and not math.isnan(value))
    reader = functools.partial(_decode, stored.read, fillers, stored.scale * factor, stored.offset * factor)
    provenance = Provenance(stored.paths, metres_per_unit, stored.scale * factor, stored.offset * factor, stored.kind)
    grid = Grid._from_reader(georef, reader, provenance)
    if georef.window.size <= EAGER_CELLS or stored.in_memory:
        if np.isnan(grid.values).all() and not may_be_empty:
            raise InputError(
                f"Every cell of {stored.name} is no data. Check its nodata value, its band and its extent."
            )
        del grid._reader  # the values are held, so the file can be let go
    return grid


def _decode(read: Any, fillers: tuple[float, ...], scale: float, offset: float, window: Window) -> NDArray[Any]:
    values = None
    for strip in window.strips(1 << 22):
        stored = read(strip)
        raw, is_plain = np.ma.getdata(stored), (scale, offset) == (1, 0)
        if values is None:
            values = np.empty(window.shape, float_type(raw.dtype) if is_plain else np.float64)
        band = values[strip.within(window)]
        with np.errstate(invalid="ignore", over="ignore"):
            band[:] = raw if is_plain else raw * np.float64(scale) + offset
            for filler in fillers:
                band[raw == filler] = np.nan
                if raw.dtype.kind == "f" and 1e30 < abs(filler) < math.inf:  # such a value is seldom typed in full
                    band[np.abs(raw / np.float64(filler) - 1) < 1e-4] = np.nan
        if np.ma.is_masked(stored):
            band[stored.mask] = np.nan
    return np.empty(window.shape, np.float32) if values is None else values


def _is_text_grid(file: Path) -> bool:
    """GDAL is not trusted with ESRI's text format, as it reads a missing value as 0."""
    if not file.is_file():
        return True
    start = read_start(file, 1024)
    letters = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if letters.startswith((b"ncols", b"nrows", b"type octile")):
        return True
    is_binary = re.search(rb"[\x01-\x08\x0e-\x19]|\0\0\0\0", start)
    return (
        file.suffix.lower() in _TEXT_SUFFIXES and not is_binary and not letters.startswith((b"north:", b"dsaa", b"<"))
    )


def _has_zarr() -> bool:
    import importlib.util

    return importlib.util.find_spec("zarr") is not None
