"""Zarr, laid out so that xarray and GDAL both place it."""

import functools
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.data_arrays import georeference, reference_attributes
from yomp._grid.window import Window
from yomp._io.geotiff import TILE, extent, nodata_of, pieces
from yomp._io.stored import Stored
from yomp._questions.result import Result
from yomp._runtime.errors import InputError


def write(result: Result, path: Path) -> None:
    import zarr

    (name, unit, field), georef = result._raster(), result._graph.georef
    window, transform = extent(field, georef)
    group = zarr.open_group(path, mode="w", zarr_format=2)

    def add(name: str, dims: list[str], attributes: dict[str, Any], **options: Any) -> Any:
        attributes = attributes | {"_ARRAY_DIMENSIONS": dims}
        return group.create_array(name, attributes=attributes, compressors={"id": "zlib", "level": 1}, **options)

    attributes: dict[str, Any] = {"grid_mapping": "spatial_ref", "coordinates": "spatial_ref", "units": unit or ""}
    if georef.crs is not None:
        attributes["_CRS"] = {"wkt": georef.crs.to_wkt()}
    options = {"shape": window.shape, "dtype": field.dtype, "chunks": (TILE, TILE), "fill_value": nodata_of(field)}
    array = add(name, ["y", "x"], attributes, **options)
    for part, values in pieces(field, window):
        array[part.within(window)] = values
    add("spatial_ref", [], reference_attributes(transform, georef.crs), data=np.array(0), fill_value=None)
    a, b, c, d, e, f = transform[:6]
    if b == d == 0:
        for name, first, step, count in (("y", f, e, window.shape[0]), ("x", c, a, window.shape[1])):
            add(name, [name], {}, data=first + step * (np.arange(count) + 0.5), fill_value=np.nan)
    zarr.consolidate_metadata(path)


def open_array(path: Path) -> Stored:
    """A lone array, or the one 2-D array of a group."""
    import zarr

    try:
        node = zarr.open(path, mode="r")
        members = dict(node.arrays()) if isinstance(node, zarr.Group) else {"": node}
    except Exception as error:  # zarr's errors differ by version and format
        raise InputError(f"{path.name} cannot be read as Zarr ({error}). Write it again.") from None
    grids = [name for name, array in members.items() if array.ndim > 1 and set(array.shape[:-2]) <= {1}]
    if len(grids) != 1:
        raise InputError(f"{path.name} must hold one 2-D array, and holds {', '.join(grids) or 'none'}. Save it alone.")
    array = members[grids[0]]
    attrs = dict(array.attrs)
    dims = tuple(attrs.get("_ARRAY_DIMENSIONS") or getattr(array.metadata, "dimension_names", None) or ("y", "x"))[-2:]
    coords = {
        name: SimpleNamespace(values=member[...], attrs=dict(member.attrs))
        for name, member in members.items()
        if member.ndim < 2
    }
    attrs.setdefault("crs", attrs.get("_CRS", {}).get("wkt"))
    transform, crs = georeference(dims, coords, attrs)
    # xarray keeps a version 2 array's nodata in its fill value; elsewhere a fill value of 0 is just data.
    nodata = attrs.get(
        "_FillValue", attrs.get("nodata", array.metadata.fill_value if "_ARRAY_DIMENSIONS" in attrs else None)
    )
    if isinstance(nodata, str):
        import base64

        nodata = np.frombuffer(base64.b64decode(nodata), "<f8")[0]
    return Stored(
        name=path.name,
        paths=(path.absolute(),),
        shape=array.shape[-2:],
        read=functools.partial(_read, path.absolute() / grids[0]),
        kind=f"Zarr, {array.dtype}",
        transform=transform,
        crs=crs,
        nodata=None if nodata is None else float(nodata),
        scale=attrs.get("scale_factor", 1.0),
        offset=attrs.get("add_offset", 0.0),
        unit=attrs.get("units"),
    )


def _read(path: Path, window: Window) -> NDArray[Any]:
    import zarr

    try:
        return np.reshape(zarr.open_array(path, mode="r")[..., *window.slices], window.shape)
    except Exception as error:  # each codec has errors of its own
        raise InputError(f"{path} is damaged ({error}). Copy or write it again.") from None
