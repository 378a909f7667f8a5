"""Zarr, laid out so that xarray and GDAL both place it."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.data_arrays import reference_attributes
from yomp._io.geotiff import TILE, extent, nodata_of, pieces
from yomp._io.settings import Settings
from yomp._io.stored import FIRST_BAND, Stored
from yomp._io.variables import UNDECODED, choose_variable, count_bands, open_layer
from yomp._report.report import Report
from yomp._runtime.errors import InputError


def write(report: Report, path: Path, settings: Settings) -> None:
    import zarr

    (name, unit, field), georef = settings.raster(report), report.georef
    window, transform = extent(field, georef)
    group = zarr.open_group(path, mode="w", zarr_format=2)

    def add(name: str, dims: list[str], attributes: dict[str, Any], **options: Any) -> Any:
        attributes = attributes | {"_ARRAY_DIMENSIONS": dims}
        return group.create_array(name, attributes=attributes, compressors={"id": "zlib", "level": 1}, **options)

    attributes: dict[str, Any] = {"grid_mapping": "spatial_ref", "coordinates": "spatial_ref", "units": unit or ""}
    if georef.crs is not None:
        attributes["_CRS"] = {"wkt": georef.crs.to_wkt()}
    if report.credit:
        attributes["attribution"] = report.credit
    options = {"shape": window.shape, "dtype": field.dtype, "chunks": (TILE, TILE), "fill_value": nodata_of(field)}
    array = add(name, ["y", "x"], attributes, **options)
    for part, values in pieces(field, window):
        array[part.within(window)] = values
    add("spatial_ref", [], reference_attributes(transform, georef.crs, window.shape), data=np.array(0), fill_value=None)
    a, b, c, d, e, f = transform[:6]
    if b == d == 0:
        for name, first, step, count in (("y", f, e, window.shape[0]), ("x", c, a, window.shape[1])):
            add(name, [name], {}, data=first + step * (np.arange(count) + 0.5), fill_value=np.nan)
    zarr.consolidate_metadata(path)


def is_gdals_draft(path: Path) -> bool:
    """GDAL 3.10 writes Zarr 3 without the codec from numbers to bytes that the final format, and so zarr, requires."""
    for file in (*path.glob("zarr.json"), *path.glob("*/zarr.json")):
        try:
            node = json.loads(file.read_bytes())
            codecs = {codec["name"] for codec in node.get("codecs", ())}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return False
        if node.get("node_type") == "array" and codecs <= {"endian", "transpose", "gzip", "blosc"}:
            return True
    return False


def open_array(path: Path, variable: str | None, band: int, lone_band_will_do: bool, gdal_name: str | None) -> Stored:
    try:
        groups = _open_groups(path)
    except Exception as error:  # zarr's errors differ by version and format
        raise InputError(f"{path.name} cannot be read as Zarr ({error}). Write it again.") from None
    name, array = choose_variable(groups, variable, path.name, f'ZARR:"{path}":/{{}}')
    if "_CRS" in array.attrs and array.encoding.get("fill_value"):  # where GDAL keeps the nodata of Zarr 3
        array.attrs.setdefault("_FillValue", array.encoding["fill_value"])
    band = FIRST_BAND if lone_band_will_do and count_bands(array) == 1 else band
    member = path.absolute() / name
    known_as = (gdal_name, int(band)) if gdal_name else (member,) if band == 1 else (member, int(band))
    return open_layer(array, functools.partial(_fetch, member), path, "Zarr", band, known_as)


def _open_groups(path: Path) -> dict[str, Any]:
    import xarray
    import zarr

    node = zarr.open(path, mode="r")
    arrays = dict(node.arrays()) if isinstance(node, zarr.Group) else {".": node}
    if "." not in arrays and all(_dims(array) or not array.ndim for array in arrays.values()):
        return xarray.open_groups(path, engine="zarr", consolidated=False, **UNDECODED)
    # xarray opens neither a lone array nor one whose dimensions have no names. Stand-ins carry their attributes.
    variables = {}
    for name, array in arrays.items():
        dims = _dims(array) or ((name,) if array.ndim == 1 else (*range(array.ndim - 2), "y", "x")[: array.ndim])
        fill = {"_FillValue": array.metadata.fill_value} if "_ARRAY_DIMENSIONS" in array.attrs else {}
        values = array[...] if array.ndim < 2 else np.broadcast_to(np.zeros((), array.dtype), array.shape)
        variables[name] = xarray.Variable(dims, values, fill | dict(array.attrs), {"dtype": array.dtype})
    return {"/": xarray.Dataset(variables)}


def _dims(array: Any) -> Any:
    return array.attrs.get("_ARRAY_DIMENSIONS") or getattr(array.metadata, "dimension_names", None)


def _fetch(path: Path, index: tuple[Any, ...]) -> NDArray[Any]:
    import zarr

    try:
        return np.asarray(zarr.open_array(path, mode="r")[index])
    except Exception as error:  # each codec has errors of its own
        raise InputError(f"{path} is damaged ({error}). Copy or write it again.") from None
