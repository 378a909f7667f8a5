"""The points and lines of a GPX file. GDAL and gpxpy would drop the extensions of 1.0, and GDAL nested ones."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from yomp._io.files import read_text
from yomp._io.tables import MAX_TABLE_BYTES
from yomp._runtime.errors import InputError, warn
from yomp._text.quantities import counted

_PARTS = ("waypoints", "routes", "tracks")
_OWN_TAGS = {
    *("ele", "time", "magvar", "geoidheight", "name", "cmt", "desc", "src", "link", "url", "urlname", "sym", "type"),
    *("fix", "sat", "hdop", "vdop", "pdop", "ageofdgpsdata", "dgpsid", "course", "speed", "number", "rtept", "trkseg"),
}


class GpxItem(NamedTuple):
    vertices: list[tuple[float, float]]  # one for a point
    name: str | None
    notes: str
    extensions: dict[str, str]


def read_gpx(file: Path, part: str | None, points_only: bool) -> list[GpxItem]:
    """Waypoints, tracks and routes. With `points_only`, the waypoints or else the points of the routes."""
    if part not in (None, *_PARTS):
        raise InputError(f"{file.name} has no part {part!r}. Choose from {', '.join(_PARTS)}.")
    root = parse_xml(read_text(file, 30, MAX_TABLE_BYTES), file, "GPX")
    waypoints, routes, tracks = (
        root.findall(f"{{*}}{tag}") if part in (None, name) else []
        for name, tag in zip(_PARTS, ("wpt", "rte", "trk"), strict=True)
    )
    features = [_feature(point, [point], file) for point in waypoints]
    if not points_only:
        lines = [(track, piece.findall("{*}trkpt")) for track in tracks for piece in track.findall("{*}trkseg")]
        lines += [(route, route.findall("{*}rtept")) for route in routes]
        return features + [_feature(line, points, file) for line, points in lines if len(points) > 1]
    stops = list(_stops(routes, file))
    if not features and not stops and tracks:
        raise InputError(f"{file.name} has a track, but no waypoints or route points. Mark each site as a waypoint.")
    places = {feature.vertices[0] for feature in features}
    if features and (others := sum(stop.vertices[0] not in places for stop in stops if stop.name)):
        warn(
            f"{file.name}: its waypoints are read, and not {counted(others, 'named route point')}. "
            f"Choose with {file.name}#waypoints or {file.name}#routes",
            code="tracks-not-read",
        )
    return features or stops


def parse_xml(text: str, file: Path, kind: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{file.name} cannot be read as {kind} ({error}). Export it again.") from None


def _stops(routes: list[Any], file: Path) -> Iterator[GpxItem]:
    """A stop that is passed twice, as the start of a loop is, counts once."""
    seen = set()
    for point in (point for route in routes for point in route.findall("{*}rtept")):
        stop = _feature(point, [point], file)
        stop.extensions.pop("duration", None)  # route planners put the time of the next leg here
        if (key := (stop.vertices[0], stop.name)) not in seen:
            seen.add(key)
            yield stop


def _feature(element: Any, points: list[Any], file: Path) -> GpxItem:
    own: dict[str, str | None] = {}
    extensions: dict[str, str] = {}
    for child in element:
        if (tag := _tag(child)) in _OWN_TAGS:
            own.setdefault(tag, child.text)
        else:
            extensions |= {_tag(leaf): leaf.text for leaf in child.iter() if leaf.text and leaf.text.strip()}
    notes = f"{own.get('desc') or ''}\n{own.get('cmt') or ''}"
    return GpxItem([position(point, file) for point in points], own.get("name"), notes, extensions)


def _tag(element: Any) -> str:
    return element.tag.rpartition("}")[2].lower()


def position(point: Any, file: Path) -> tuple[float, float]:
    lon, lat = point.get("lon", ""), point.get("lat", "")
    try:
        if math.isfinite(float(lon) + float(lat)):
            return float(lon), float(lat)
    except ValueError:
        pass
    raise InputError(f"{file.name} has a point at lat={lat[:40]!r} lon={lon[:40]!r}. Give both as decimal degrees.")
