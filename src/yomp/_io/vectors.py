"""Read vector files: GPX by gpxpy, and all else by GDAL."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yomp._grid.georeference import WGS84, as_crs
from yomp._grid.point_style import PointStyle
from yomp._grid.shapes import Shape
from yomp._io.files import existing, read_text, split_layer
from yomp._io.tables import MAX_TABLE_BYTES
from yomp._runtime.errors import InputError

VECTOR_SUFFIXES = {
    ".geojson",
    ".json",
    ".geojsonl",
    ".gpkg",
    ".shp",
    ".gpx",
    ".kml",
    ".kmz",
    ".fgb",
    ".gml",
    ".zip",
    ".gdb",
}


@dataclass(frozen=True)
class Vectors:
    name: str
    shapes: list[Shape]
    titles: list[str]
    records: list[list[Any]]


def is_vector_file(path: Any) -> bool:
    file = split_layer(path)[0]
    if file.suffix.lower() in (".gpkg", ".zip") and file.is_file():  # either may hold a raster instead
        import pyogrio

        try:
            return len(pyogrio.list_layers(file)) > 0
        except Exception:  # the raster reader will say what is wrong
            return False
    return file.suffix.lower() in VECTOR_SUFFIXES


def read_vectors(path: Any, style: PointStyle, *, points_only: bool = False) -> Vectors:
    given, layer = split_layer(path)
    file = existing(given)
    vectors = _from_gpx(file, points_only) if file.suffix.lower() == ".gpx" else _from_gdal(file, layer, style)
    if not vectors.shapes:
        raise InputError(
            f"{file.name} holds no {'points' if points_only else 'features'}. Check that it is the right file."
        )
    return vectors


def _from_gdal(file: Path, layer: str | None, style: PointStyle) -> Vectors:
    import pyogrio
    import shapely

    is_geojson = file.suffix.lower() in (".geojson", ".json")
    text = read_text(file, 10, MAX_TABLE_BYTES) if is_geojson else ""
    source: Any = text.encode() if is_geojson else file
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            listed = enumerate(pyogrio.list_layers(source))
            numbers = {name: number for number, (name, kind) in listed if kind is not None}
            layers = list(numbers)
            if (layer is None and len(layers) > 1) or (layer is not None and layer not in layers):
                raise InputError(
                    f"{file.name} has the layers {', '.join(layers)}. Choose one, as in {file.name}#{layers[0]}"
                )
            meta, _, binaries, columns = pyogrio.raw.read(source, layer=numbers[layer or layers[0]], force_2d=True)
            geometries = shapely.from_wkb(binaries, on_invalid="fix")
    except InputError:
        raise
    except Exception as error:  # GDAL's errors reach Python under many types
        raise InputError(f"{file.name} cannot be read as a vector file ({error}). Export it again.") from None

    crs, georef = meta["crs"], style.georef
    # GDAL takes all GeoJSON for WGS 84, but that written for a grid with no CRS is in the grid's coordinates.
    if crs is None or (is_geojson and '"crs"' not in text and (style.crs is not None or georef.crs is None)):
        if crs is None and style.crs is None and georef.crs is not None:
            raise InputError(f"{file.name} has no CRS. Name it with --points-crs, or use native for the raster's own.")
        crs = None if isinstance(style.crs, str) else style.crs
    elif georef.crs is None:
        raise InputError(f"{file.name} has a CRS, but {georef.name} has none to line it up by. Name it with --crs.")
    for number, geometry in enumerate(geometries, 1):
        if geometry is None or geometry.is_empty:
            raise InputError(f"{file.name}, feature {number}: it has no geometry. Give it one, or remove it.")
    crs = None if crs is None else as_crs(crs)
    records = [list(record) for record in zip(*(column.tolist() for column in columns), strict=True)]
    shapes = [Shape(geometry, crs) for geometry in geometries]
    return Vectors(file.name, shapes, list(meta["fields"]), records or [[] for _ in shapes])


def _from_gpx(file: Path, points_only: bool) -> Vectors:
    """Waypoints, and unless `points_only`, tracks and routes. Attributes are extensions, or `prize=5` in a note."""
    import gpxpy
    import shapely

    text = re.sub(r"^\s*<\?xml[^>]*>", "", read_text(file, 30, MAX_TABLE_BYTES))
    try:
        gpx = gpxpy.parse(text)
    except Exception as error:  # from the XML parser as well as from gpxpy
        raise InputError(f"{file.name} cannot be read as GPX ({error}). Export it again.") from None
    shapes, attributes = [], []
    for point in gpx.waypoints:
        notes = re.findall(
            r"(\w+) *= *([^;\n]+?)(?=,? +\w+ *=|;|\n|$)", f"{point.description or ''}\n{point.comment or ''}"[:2000]
        )
        extras = {part.tag.rpartition("}")[2]: part.text for extension in point.extensions for part in extension.iter()}
        shapes.append(Shape(shapely.Point(point.longitude, point.latitude), WGS84))
        attributes.append({key.lower(): value for key, value in (*notes, *extras.items(), ("name", point.name))})
    lines: list[tuple[Any, Any]] = [(track.name, part.points) for track in gpx.tracks for part in track.segments]
    for name, points in [] if points_only else lines + [(route.name, route.points) for route in gpx.routes]:
        if len(points) > 1:
            shapes.append(Shape(shapely.LineString([(point.longitude, point.latitude) for point in points]), WGS84))
            attributes.append({"name": name})
    titles = sorted({key for entry in attributes for key in entry})
    return Vectors(file.name, shapes, titles, [[entry.get(title) for title in titles] for entry in attributes])
