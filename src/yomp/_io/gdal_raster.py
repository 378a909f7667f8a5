"""Any raster that GDAL reads."""

import os
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Window
from yomp._io.stored import FIRST_BAND, Stored
from yomp._runtime.errors import InputError, warn
from yomp._runtime.memory import require_memory

CACHE_BYTES = 96 << 20  # GDAL would otherwise keep a twentieth of the machine's memory
_opening = threading.Lock()  # warning filters are shared by all threads


def open_band(name: str, band: int, lone_band_will_do: bool = False) -> Stored:
    reader = _BandReader(name, int(band))
    dataset, short = reader.dataset(), Path(name).name
    if lone_band_will_do and dataset.count == 1:
        reader.band = band = 1
    _check_bands(dataset, short, band)
    index = band - 1
    if "complex" in dataset.dtypes[index]:
        raise InputError(f"{short} holds complex numbers. Save the part that you need as a real band.")
    is_placed = not dataset.transform.is_identity
    if not is_placed and (dataset.gcps[0] or dataset.rpcs):
        raise InputError(f"{short} is placed by control points, not on a regular grid. Warp it first (gdalwarp).")
    rows, cols = dataset.block_shapes[index]
    cell_bytes = np.dtype(dataset.dtypes[index]).itemsize
    require_memory(2 * rows * cols * cell_bytes, f"One block of {short}", "Save it with tiles (-co TILED=YES).")
    # A cut-off file fails at its last cell, unless it is ENVI's, which GDAL pads with zeros.
    if dataset.driver == "ENVI" and Path(name).is_file() and "file_compression" not in dataset.tags(ns="ENVI"):
        header = int(dataset.tags(ns="ENVI").get("header_offset", 0))
        if Path(name).stat().st_size < header + dataset.count * dataset.height * dataset.width * cell_bytes:
            raise _damaged(short, "it is shorter than its header says")
    reader(Window(dataset.height - 1, dataset.width - 1, dataset.height, dataset.width))
    return Stored(
        name=short,
        paths=tuple(Path(file) for file in dataset.files or [name]),
        shape=dataset.shape,
        read=reader,
        kind=f"{dataset.driver}, {dataset.dtypes[index]}"
        + (f", band {band} of {dataset.count}" if dataset.count > 1 else ""),
        transform=dataset.transform if is_placed else None,
        crs=dataset.crs.to_wkt(version="WKT2_2019") if dataset.crs and is_placed else None,
        nodata=dataset.nodatavals[index],
        scale=dataset.scales[index],
        offset=dataset.offsets[index],
        unit=dataset.units[index],
    )


def _check_bands(dataset: Any, name: str, band: int) -> None:
    if dataset.count == 0:
        inner = ", ".join(dataset.subdatasets[:8]) or "none"
        raise InputError(f"{name} holds several rasters, or none. Give one of their names instead: {inner}")
    if band > dataset.count:
        raise InputError(f"{name} has no band {band}. Choose from 1 to {dataset.count}.")
    colours = [colour.name for colour in dataset.colorinterp if colour.name != "alpha"]
    if band is FIRST_BAND and colours[:3] == ["red", "green", "blue"]:
        raise InputError(
            f"{name} is a colour picture, not a grid of heights or costs. Get the data that it was drawn from, "
            "or if one channel does hold the values, choose it with --band (band=)."
        )
    if band is FIRST_BAND and len(colours) > 1:
        warn(f"{name} has {dataset.count} bands, and the first is used. Choose one with --band (band=).")


class _BandReader:
    """Keeps the file open, once in each process, and lets one thread at a time read it."""

    def __init__(self, name: str, band: int) -> None:
        self._name, self.band = name, band
        self._opened: tuple[int, Any, threading.Lock] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _BandReader, (self._name, self.band)

    def dataset(self) -> Any:
        import rasterio

        if self._opened is None or self._opened[0] != os.getpid():
            try:
                with _opening, warnings.catch_warnings():
                    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
                    self._opened = os.getpid(), rasterio.open(self._name, sharing=False), threading.Lock()
            except Exception as error:  # GDAL's errors reach Python under many types
                raise _not_a_raster(self._name, error) from None
        return self._opened[1]

    def __call__(self, window: Window) -> NDArray[Any]:
        import rasterio

        dataset, spans = self.dataset(), ((window.top, window.bottom), (window.left, window.right))
        assert self._opened is not None
        try:
            with self._opened[2], rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES, GDAL_ERROR_ON_LIBJPEG_WARNING=True):
                return dataset.read(self.band, window=spans, masked=True)
        except rasterio.errors.RasterioError as error:
            raise _damaged(Path(self._name).name, error.__cause__ or error) from None


def _damaged(name: str, cause: object) -> InputError:
    return InputError(f"{name} is damaged or cut off ({str(cause).rstrip('.')}). Copy or download it again.")


def _not_a_raster(name: str, error: Exception) -> InputError:
    path = Path(name)
    hints = {
        ".hgt": "An SRTM tile needs its own name, such as N44W072.hgt, and its full size.",
        ".zip": f"Unzip it, or name the file inside: /vsizip/{path.name}/NAME.",
    }
    hint = hints.get(path.suffix.lower(), "If it was cut off, copy or download it again; else save it as a GeoTIFF.")
    return InputError(f"{path.name} cannot be read as a raster ({str(error).rstrip('.')}). {hint}")
