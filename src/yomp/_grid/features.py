"""Vector geometry as output, by the rules of GeoJSON (RFC 7946)."""

import math
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.georeference import WGS84, Georeference, reproject
from yomp._grid.shapes import transformed


class Feature(NamedTuple):
    geometry: Any  # Shapely, in the grid's own coordinates
    properties: dict[str, Any]


def feature_collection(features: list[Feature], georef: Georeference) -> dict[str, Any]:
    import shapely

    entries = []
    for geometry, properties in features:
        placed = shapely.orient_polygons(_in_wgs84(geometry, georef) if georef.is_on_earth else geometry)
        shape = None if placed.is_empty else placed.__geo_interface__
        entries.append({"type": "Feature", "geometry": shape, "properties": plain(properties)})
    return {"type": "FeatureCollection", "features": entries}


def plain(value: Any) -> Any:
    """As JSON can hold it: no NumPy types, and None for inf and NaN."""
    if isinstance(value, np.ndarray) and value.dtype.kind != "f":
        return value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def polygons_of(geometry: Any) -> Any:
    """A valid MultiPolygon of whatever area a geometry has."""
    import shapely

    if not geometry.is_valid:
        geometry = shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return shapely.MultiPolygon([part for part in parts if part.geom_type == "Polygon" and not part.is_empty])


def _in_wgs84(geometry: Any, georef: Georeference) -> Any:
    import shapely

    if geometry.is_empty:
        return geometry
    is_area = shapely.get_dimensions(geometry) == 2
    if is_area:
        geometry = transformed(geometry, georef.crs, WGS84)
    else:
        geometry = shapely.transform(geometry, lambda points: reproject(points, georef.crs, WGS84))
    middle = georef.lonlats(np.array(georef.shape) / 2 - 0.5)[0]

    def unwrap(points: Any) -> Any:
        if geometry.geom_type == "LineString":
            return np.column_stack([np.unwrap(points[:, 0], period=360), points[:, 1]])
        return points if georef.is_geographic else points - np.round((points[:, :1] - middle) / 360) * (360, 0)

    geometry = shapely.transform(geometry, unwrap)
    return _cut_at_antimeridian(polygons_of(geometry) if is_area else geometry)


def _cut_at_antimeridian(geometry: Any) -> Any:
    import shapely
    from shapely.affinity import translate

    if geometry.is_empty:
        return geometry
    west, _, east, _ = geometry.bounds
    first = math.floor((west + 180) / 360)
    last = max(math.ceil((east - 180) / 360), first)
    if first == last:
        return translate(geometry, -360 * first) if first else geometry
    if geometry.geom_type == "LineString":
        return shapely.MultiLineString(_cut_line(shapely.get_coordinates(geometry)))
    boxes = {turn: shapely.box(360 * turn - 180, -90, 360 * turn + 180, 90) for turn in range(first, last + 1)}
    pieces = [translate(polygons_of(geometry & box), -360 * turn) for turn, box in boxes.items()]
    return polygons_of(shapely.MultiPolygon([part for piece in pieces for part in piece.geoms]))


def _cut_line(points: Any) -> list[Any]:
    """Unlike an intersection, this keeps the order of the points, and stretches that are walked twice."""
    turns = np.floor((points[:, 0] + 180) / 360)
    pieces = [[points[0] - (360 * turns[0], 0)]]
    for before, after, old, new in zip(points[:-1], points[1:], turns[:-1], turns[1:], strict=True):
        if new != old:
            meridian = 360 * max(old, new) - 180
            crossing = before + (after - before) * (meridian - before[0]) / (after[0] - before[0])
            pieces[-1].append(np.array([meridian - 360 * old, crossing[1]]))
            pieces.append([np.array([meridian - 360 * new, crossing[1]])])
        pieces[-1].append(after - (360 * new, 0))
    return pieces
