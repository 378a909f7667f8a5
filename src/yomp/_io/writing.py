"""Write a result in the format that a file's extension names."""

import datetime
import importlib
import importlib.util
import os
from collections.abc import Sequence
from pathlib import Path

from yomp._grid.grid import Grid
from yomp._io.files import as_path
from yomp._io.grid_result import GridResult
from yomp._io.settings import Settings
from yomp._io.staging import check_target, staged
from yomp._questions.plots import PLOTS
from yomp._questions.result import ARRAY, FEATURES, MAP, RASTER, TABLE, TRACKS, Result
from yomp._questions.route_list import RouteList
from yomp._questions.route_result import Route
from yomp._runtime.errors import InputError
from yomp._terrain.graph import Graph

# For each extension, its module, and the parts of a result of which it needs one.
FORMATS = {
    ".tif": ("geotiff", {RASTER}),
    ".tiff": ("geotiff", {RASTER}),
    ".zarr": ("zarr_store", {RASTER}),
    ".npy": ("npy", {ARRAY}),
    ".geojson": ("geojson", {FEATURES}),
    ".gpkg": ("geopackage", {FEATURES}),
    ".kml": ("kml", {FEATURES}),
    ".gpx": ("gpx", {TRACKS}),
    ".csv": ("csv_table", {TABLE, ARRAY}),
    ".xlsx": ("xlsx", {TABLE}),
    ".png": ("png", {MAP, PLOTS}),
    ".pdf": ("pdf", {MAP, PLOTS}),
    ".html": ("html", {MAP}),
}


def write(
    result: Result | Grid | Sequence[Route | None],
    path: str | os.PathLike[str],
    *,
    start_time: datetime.datetime | str | None = None,
    time_unit: str | None = None,
    overwrite: bool = True,
) -> None:
    """Write a result, a `Grid` or a list of routes in the format of the path's extension, whole or not at all.

    `start_time` adds clock times; one without a zone is local time. `time_unit` is "s", "min" or "h", for rasters,
    tables and features. A file that the result was read from is never replaced.
    """
    written, target = _as_result(result), as_path(path)
    check_format(target, type(written), written._graph)
    check_target(target, written._inputs, overwrite=overwrite)
    unit = written._graph.unit if written._graph else written._raster().unit or "no known unit"
    write_all([(written, target)], Settings.of(start_time, time_unit, unit))


def _as_result(given: object) -> Result:
    if isinstance(given, Grid):
        return GridResult(grid=given)
    if isinstance(given, Sequence) and not isinstance(given, str):
        return RouteList.of(given)
    if not isinstance(given, Result):
        raise InputError(
            "write takes a result on a grid, such as a Route or a Surface, a Grid or a list of routes, "
            f"not {type(given).__name__}."
        )
    return given


def check_format(path: Path, kind: type[Result], graph: Graph | None) -> None:
    suffix = path.suffix.lower()
    possible = [extension for extension, (_, needs) in FORMATS.items() if needs & kind._OFFERS and extension != ".tiff"]
    if suffix not in FORMATS or not FORMATS[suffix][1] & kind._OFFERS:
        raise InputError(f"{path.name}: this result cannot be written in that format. Use {', '.join(possible)}.")
    if suffix in (".gpx", ".kml") and graph is not None and not graph.georef.is_on_earth:
        raise InputError(
            f"{suffix[1:].upper()} needs WGS 84, but {graph.georef.name} has no CRS on the earth.",
            "Give {crs}, or use .csv.",
        )
    if suffix == ".zarr" and importlib.util.find_spec("zarr") is None:
        raise InputError("Writing Zarr needs the zarr package. Install it with: pip install zarr")


def write_all(outputs: Sequence[tuple[Result, Path]], settings: Settings) -> None:
    """Write every output or, if one fails, none."""
    with staged([path for _, path in outputs]) as drafts:
        for (result, path), draft in zip(outputs, drafts, strict=True):
            importlib.import_module(f"yomp._io.{FORMATS[path.suffix.lower()][0]}").write(result, draft, settings)
