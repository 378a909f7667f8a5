"""GeoTIFF output: tiled, compressed, and BigTIFF where needed."""

import errno
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from yomp._grid.field import Field
from yomp._grid.georeference import Georeference, apply
from yomp._grid.window import Window
from yomp._io.gdal_raster import CACHE_BYTES
from yomp._questions.result import Result

TILE = 512
_LARGEST_FILLED_OUT = 1 << 30  # cells; of a larger grid, only the window that has values is written


def write(result: Result, path: Path) -> None:
    import rasterio

    (name, unit, field), georef = result._raster(), result._graph.georef
    window, transform = extent(field, georef)
    profile = {
        "driver": "GTiff",
        "height": window.shape[0],
        "width": window.shape[1],
        "count": 1,
        "dtype": field.dtype,
        "nodata": nodata_of(field),
        "transform": None if georef.is_bare else transform,
        "crs": georef.crs and georef.crs.to_wkt(),
        "tiled": True,
        "blockxsize": TILE if min(window.shape) > TILE else 64,
        "blockysize": TILE if min(window.shape) > TILE else 64,
        "compress": "deflate",
        "zlevel": 1,
        "predictor": 3 if field.dtype.kind == "f" else 2,
        "num_threads": "all_cpus",
        "bigtiff": "if_safer",
    }
    with warnings.catch_warnings(), rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES):
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(path, "w", **profile) as dataset:
            dataset.set_band_description(1, name)
            dataset.set_band_unit(1, unit or "")
            for part, values in pieces(field, window):
                dataset.write(values, 1, window=rasterio.windows.Window.from_slices(*part.within(window)))
        with rasterio.open(path) as dataset:
            _check_whole(dataset, path.stat().st_size)


def extent(field: Field, georef: Georeference) -> tuple[Window, Affine]:
    window = georef.window if georef.window.size <= _LARGEST_FILLED_OUT else field.window
    a, b, _, d, e, _ = georef.transform[:6]
    x, y = apply(georef.transform, window.left, window.top)
    return window, Affine(a, b, x, d, e, y)


def nodata_of(field: Field) -> float:
    return np.nan if field.dtype.kind == "f" else field.missing


def pieces(field: Field, window: Window) -> Iterator[tuple[Window, NDArray[Any]]]:
    """Whole tiles, a few at a time, with `nodata_of` where there is no value."""
    for part in window.blocks(4 * TILE):
        values = field.over(part)
        yield part, np.where(values == field.missing, values.dtype.type(nodata_of(field)), values)


def _check_whole(dataset: Any, size: int) -> None:
    """GDAL only logs a failure to write what it flushes on closing."""
    for (row, col), _ in dataset.block_windows(1):
        offset, length = (
            int(dataset.get_tag_item(f"BLOCK_{item}_{col}_{row}", "TIFF", 1) or 0) for item in ("OFFSET", "SIZE")
        )
        if not (offset and length and offset + length <= size):
            raise OSError(errno.ENOSPC, "the disk is full")
