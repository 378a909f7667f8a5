"""Write a result in the format that a file's extension names."""

import datetime
import importlib
import importlib.util
import os
from collections.abc import Sequence
from pathlib import Path

from yomp._io.files import as_path
from yomp._io.settings import Settings
from yomp._io.staging import check_target, staged
from yomp._questions.result import ARRAY, FEATURES, MAP, RASTER, TABLE, TRACKS, Result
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
    ".gpx": ("gpx", {TRACKS}),
    ".csv": ("csv_table", {TABLE, ARRAY}),
    ".png": ("png", {MAP}),
    ".html": ("html", {MAP}),
}


def write(
    result: Result,
    path: str | os.PathLike[str],
    *,
    start_time: datetime.datetime | str | None = None,
    time_unit: str | None = None,
    overwrite: bool = True,
) -> None:
    """Write `.tif`, `.zarr`, `.npy`, `.geojson`, `.gpkg`, `.gpx`, `.csv`, `.png` or `.html`, whole or not at all.

    `start_time` puts times in a GPX track; one without a zone is local time. A file that the result's terrain
    was read from is never replaced.
    """
    if not isinstance(result, Result):
        raise InputError(f"write takes a result on a grid, such as a Route or a Surface, not {type(result).__name__}.")
    target = as_path(path)
    check_format(target, type(result), result._graph)
    check_target(target, result._graph.layers.paths, overwrite=overwrite)
    write_all([(result, target)], Settings.of(start_time, time_unit, result._graph.unit))


def check_format(path: Path, kind: type[Result], graph: Graph | None) -> None:
    suffix = path.suffix.lower()
    possible = [extension for extension, (_, needs) in FORMATS.items() if needs & kind._OFFERS and extension != ".tiff"]
    if suffix not in FORMATS or not FORMATS[suffix][1] & kind._OFFERS:
        raise InputError(f"{path.name}: this result cannot be written in that format. Use {', '.join(possible)}.")
    if suffix == ".gpx" and graph is not None and not graph.georef.is_on_earth:
        raise InputError(f"GPX needs WGS 84, but {graph.georef.name} has no CRS on the earth. Give --crs, or use .csv.")
    if suffix == ".zarr" and importlib.util.find_spec("zarr") is None:
        raise InputError("Writing Zarr needs the zarr package. Install it with: pip install zarr")


def write_all(outputs: Sequence[tuple[Result, Path]], settings: Settings) -> None:
    """Write every output or, if one fails, none."""
    with staged([path for _, path in outputs]) as drafts:
        for (result, path), draft in zip(outputs, drafts, strict=True):
            importlib.import_module(f"yomp._io.{FORMATS[path.suffix.lower()][0]}").write(result, draft, settings)
