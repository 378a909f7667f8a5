"""To and from `xarray.DataArray`, without requiring xarray."""

from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from yomp._grid.georeference import WGS84, Georeference
from yomp._runtime.errors import InputError

_X_NAMES, _Y_NAMES = {"x", "lon", "longitude", "easting"}, {"y", "lat", "latitude", "northing"}


def unpack(array: Any) -> tuple[Any, Affine | None, Any]:
    """The values of a DataArray, with rows along y, and its transform and CRS."""
    array = array.squeeze([dim for dim in array.dims[:-2] if array.sizes[dim] == 1])
    if array.ndim == 2 and str(array.dims[0]).lower() in _X_NAMES and str(array.dims[1]).lower() in _Y_NAMES:
        array = array.T
    values = array.to_numpy()
    for nodata in (array.attrs.get("_FillValue"), array.attrs.get("nodata")):
        if nodata is not None:
            values = np.ma.masked_equal(values, nodata)
    if (scale := array.attrs.get("scale_factor", 1), offset := array.attrs.get("add_offset", 0)) != (1, 0):
        values = values * np.float64(scale) + offset
    if array.ndim != 2:
        return values, None, None
    return values, *georeference(array.dims, array.coords, array.encoding | array.attrs)


def georeference(dims: Any, coords: Any, attrs: dict[str, Any]) -> tuple[Affine | None, Any]:
    """The transform and CRS that the CF conventions give. Each of `coords` has `.values` and `.attrs`."""
    if str(dims[0]).lower() in _X_NAMES and str(dims[1]).lower() in _Y_NAMES:
        raise InputError(f"The array's rows run along {dims[0]}. Transpose it to ({dims[1]}, {dims[0]}).")
    mapping = attrs.get("grid_mapping") or "spatial_ref"
    reference = coords[mapping].attrs if mapping in coords else {}
    crs = reference.get("crs_wkt") or reference.get("spatial_ref") or attrs.get("crs")
    if crs is None and str(dims[1]).lower().startswith("lon"):
        crs = WGS84
    stated = reference.get("GeoTransform")
    transform = None if stated is None else Affine.from_gdal(*map(float, stated.split()))
    if all(dim in coords for dim in dims):
        # Slicing an array leaves its stated transform stale, so the coordinates decide.
        y, height = _axis(coords[dims[0]].values, dims[0], -1.0 if transform is None else transform.e)
        x, width = _axis(coords[dims[1]].values, dims[1], 1.0 if transform is None else transform.a)
        transform = Affine(width, 0, x - width / 2, 0, height, y - height / 2)
    return transform, crs


def reference_attributes(transform: Affine, crs: Any) -> dict[str, str]:
    reference = {"GeoTransform": " ".join(repr(float(term)) for term in transform.to_gdal())}
    return reference if crs is None else reference | {"crs_wkt": crs.to_wkt(), "spatial_ref": crs.to_wkt()}


def _axis(given: NDArray[Any], dim: str, fallback_step: float) -> tuple[float, float]:
    if given.dtype.kind not in "iuf":
        raise InputError(f"The coordinates of {dim!r} are not numbers. Select one 2-D layer first.")
    centres = given.astype(np.float64)
    step = (centres[-1] - centres[0]) / (len(centres) - 1) if len(centres) > 1 else fallback_step
    if np.abs(centres - (centres[0] + step * np.arange(len(centres)))).max() > 0.05 * abs(step):
        raise InputError(f"The coordinates of {dim!r} are not evenly spaced. Resample to a regular grid.")
    return float(centres[0]), float(step)


def to_data_array(values: NDArray[Any], georef: Georeference, name: str, unit: str | None) -> Any:
    """Laid out as rioxarray and the CF conventions expect."""
    xarray = import_xarray()
    coords: dict[str, Any] = {"spatial_ref": ((), 0, reference_attributes(georef.transform, georef.crs))}
    a, b, c, d, e, f = georef.transform[:6]
    if b == d == 0:
        rows, cols = (np.arange(count) + 0.5 for count in georef.shape)
        coords |= {"y": f + e * rows, "x": c + a * cols}
    else:
        centres = georef.centres(georef.window.cells())
        coords |= {"xc": (("y", "x"), centres[..., 0]), "yc": (("y", "x"), centres[..., 1])}
    attrs = {"grid_mapping": "spatial_ref"} | ({"units": unit} if unit else {})
    return xarray.DataArray(values, coords, ("y", "x"), name, attrs)


def import_xarray() -> Any:
    try:
        import xarray
    except ImportError:
        raise ImportError("to_xarray() needs xarray. Install it with: pip install xarray") from None
    return xarray
