"""GeoTIFF output: tiled, compressed, and BigTIFF where needed."""

import errno
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from yomp._grid.field import Field
from yomp._grid.georeference import Georeference, apply
from yomp._grid.window import Window, crop_or_pad
from yomp._io import tiff_tiles
from yomp._io.settings import Settings
from yomp._report.report import Report
from yomp._runtime.errors import InputError
from yomp._runtime.quiet import ignoring
from yomp._runtime.threads import ThreadPool

TILE = 512
_LARGEST_FILLED_OUT = 1 << 30  # cells; of a larger grid, only the window that has values is written


def write(report: Report, path: Path, settings: Settings) -> None:
    import rasterio

    (name, unit, field), georef = settings.raster(report), report.georef
    window, transform = extent(field, georef)
    side = TILE if min(window.shape) > TILE else 64
    profile = {
        "driver": "GTiff",
        "height": window.shape[0],
        "width": window.shape[1],
        "count": 1,
        "dtype": field.dtype,
        "nodata": nodata_of(field),
        "transform": None if georef.is_bare else transform,
        "crs": georef.crs and georef.crs.to_wkt(),
        "bigtiff": "if_safer",
    }
    with ignoring("Dataset has no geotransform", "The given matrix is equal to Affine.identity"):
        with rasterio.open(path, "w", **profile, **tiff_tiles.creation_options(side, field.dtype)) as dataset:
            dataset.set_band_description(1, name)
            dataset.set_band_unit(1, unit or "")
            if report.credit:
                dataset.update_tags(TIFFTAG_COPYRIGHT=report.credit)
        _check_header(path, name, georef)
    down, across = (-(-count // side) for count in window.shape)
    tiff_tiles.append(path, down * across, _tiles(field, window, side, across))


def extent(field: Field, georef: Georeference) -> tuple[Window, Affine]:
    window = georef.window if georef.window.size <= _LARGEST_FILLED_OUT else field.window
    a, b, _, d, e, _ = georef.terms
    x, y = apply(georef.terms, window.left, window.top)
    return window, Affine(a, b, x, d, e, y)


def nodata_of(field: Field) -> float | None:
    return None if not field.has_gaps else np.nan if field.dtype.kind == "f" else field.missing


def pieces(field: Field, window: Window) -> Iterator[tuple[Window, NDArray[Any]]]:
    """Whole tiles, a few at a time, with `nodata_of` where there is no value."""
    for part in window.blocks(4 * TILE):
        yield part, _with_nodata(field.over(part), field)


def _tiles(field: Field, window: Window, side: int, across: int) -> Iterator[tuple[int, bytes]]:
    def encode(values: NDArray[Any], part: Window, cells: Window) -> tuple[int, bytes]:
        whole = Window(cells.top, cells.left, cells.top + side, cells.left + side)
        tile = crop_or_pad(values, part, whole, field.missing)
        index = (cells.top - window.top) // side * across + (cells.left - window.left) // side
        return index, tiff_tiles.encode(_with_nodata(tile, field))

    for part in window.blocks(4 * TILE):
        yield from ThreadPool.of().map(functools.partial(encode, field.over(part), part), part.blocks(side))


def _with_nodata(values: NDArray[Any], field: Field) -> NDArray[Any]:
    return np.where(values == field.missing, values.dtype.type(nodata_of(field)), values) if field.has_gaps else values


def _check_header(path: Path, name: str, georef: Georeference) -> None:
    """GDAL only logs a failure to write what it flushes on closing."""
    import rasterio

    with rasterio.open(path) as dataset:
        if dataset.descriptions != (name,):
            raise OSError(errno.ENOSPC, "the disk is full")
        if georef.crs is not None and not dataset.crs:
            raise InputError(
                f"The CRS of {georef.name} does not fit in a GeoTIFF, and GDAL did not write it to "
                f"{path.name}.aux.xml. Unset GDAL_PAM_ENABLED or free some space, or else write .zarr."
            )
