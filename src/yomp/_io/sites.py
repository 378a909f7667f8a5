"""Sites and sources, from tables and vector files."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from yomp._grid.places import XY, Place
from yomp._grid.point_style import PointStyle
from yomp._grid.shapes import Shape
from yomp._io.columns import Layout, Row, Table
from yomp._io.files import split_layer
from yomp._io.reading import read
from yomp._io.tables import TABLE_SUFFIXES, read_table
from yomp._io.vectors import is_vector_file, read_vectors
from yomp._questions.sources import Site
from yomp._runtime.errors import InputError, warn
from yomp._text.points import Coordinate, parse_coordinate
from yomp._text.quantities import SECONDS, SUSPICIOUSLY_BRIEF, TIME_UNITS, as_amount, counted

_PLACES = {
    "lon": ("lon", "longitude", "lng", "long", "decimallongitude", "경도"),
    "lat": ("lat", "latitude", "decimallatitude", "위도"),
    "x": ("x", "easting", "east", "xcoord", "xcoordinate", "pointx"),
    "y": ("y", "northing", "north", "ycoord", "ycoordinate", "pointy"),
    "row": ("row",),
    "col": ("col", "column"),
    "point": ("point", "coordinates", "coords", "lonlat", "wkt", "geometry", "position", "location"),
}
_NAME = {"name": ("name", "sitename", "site", "title", "label", "place", "waypoint", "control", "이름", "id")}
_OF_SITES = {
    "prize": ("prize", "score", "weight", "points", "reward", "value", "worth", "점수"),
    "visit": (
        "visit",
        "visittime",
        "visitcost",
        "visitduration",
        "duration",
        "servicetime",
        "service",
        "dwell",
        "stay",
    ),
    "refill": ("refill", "recharge", "refuel"),
    "required": ("required", "mandatory", "must", "mustvisit", "compulsory"),
}
_OF_SOURCES = {"start_cost": ("startcost", "starttime", "delay", "initialcost")}
_PAIRS = (("lon", "lat"), ("x", "y"), ("lon", "y"), ("x", "lat"))
_UNITS = frozenset({*TIME_UNITS, "deg", "degrees", "dd", "wgs84"})


def read_sites(path: Any, style: PointStyle, unit: str, visit: float) -> list[Site]:
    """`visit` is for sites whose own is blank."""
    table, entries = _read(path, style, _OF_SITES, points_only=True)
    visits, refills = _amounts(table, "visit", unit, visit), _amounts(table, "refill", unit, 0.0)
    if unused := table.unused_numbers:
        known = "prize, visit, refill and required"
        warn(f"{table.name}: the numbers under {', '.join(map(repr, unused))} are not used. A site has {known}.")
    blanks = [row[0] for row in table.rows if "prize" in table and table.cell(row, "prize") is None]
    if blanks:
        first = f"{table.counts} {blanks[0]}"
        warn(f"{table.name}: {counted(len(blanks), 'site')} with an empty prize, first at {first}, got a prize of 1.")
    sites = []
    for row, place in entries:
        prize = 1.0 if table.cell(row, "prize") is None else table.number(row, "prize")
        with table.blaming(row):
            if isinstance(place, Shape):
                raise InputError(f"a site must be a point, not a {place.geometry.geom_type}. Use its centre.")
            if not 0 <= prize < float("inf"):
                raise InputError(f"a prize must be finite, and 0 or more, not {prize:g}.")
        sites.append(
            Site(place, prize, visits[row[0]], refills[row[0]], table.flag(row, "required"), table.text(row, "name"))
        )
    return sites


def read_points(path: Any, style: PointStyle) -> list[Site]:
    table, entries = _read(path, style, {}, points_only=True)
    for row, place in entries:
        if isinstance(place, Shape):
            with table.blaming(row):
                raise InputError(f"a matrix needs points, not a {place.geometry.geom_type}. Use its centre.")
    return [Site(place, name=table.text(row, "name")) for row, place in entries]


def read_sources(path: Any, style: PointStyle, unit: str) -> tuple[Any, list[float] | None]:
    """Named places and shapes with their start costs, or a raster."""
    if not is_vector_file(path) and split_layer(path)[0].suffix.lower() not in TABLE_SUFFIXES:
        return read(path), None
    table, entries = _read(path, style, _OF_SOURCES, points_only=False)
    costs, sources = _amounts(table, "start_cost", unit, 0.0), []
    for row, place in entries:
        name = table.text(row, "name")
        sources.append(dataclasses.replace(place, name=name) if isinstance(place, Shape) else Site(place, name=name))
    return sources, [costs[row[0]] for row, _ in entries]


def describe_places(path: Any, style: PointStyle) -> tuple[dict[str, str], list[str]]:
    """The title of each column that would be used, and the kind of each place."""
    table, entries = _read(path, style, _OF_SITES | _OF_SOURCES, points_only=False)
    is_table = table.counts != "feature"
    titles = {field: title for field, title in table.titles.items() if is_table or field not in _PLACES}
    return titles, [place.geometry.geom_type if isinstance(place, Shape) else "Point" for _, place in entries]


def _read(
    path: Any, style: PointStyle, fields: dict[str, Any], *, points_only: bool
) -> tuple[Table, list[tuple[Row, Any]]]:
    spellings = _PLACES | _NAME | fields
    if not is_vector_file(path):
        enough = (*_PAIRS, ("row", "col"), ("point",))
        table = read_table(path, Layout(spellings, enough, "lon and lat, x and y, or row and col", _UNITS))
        return table, list(zip(table.rows, _places(table, style), strict=True))
    vectors = read_vectors(path, style, points_only=points_only)
    table = Table(
        vectors.name, "feature", vectors.titles, enumerate(vectors.records, 1), Layout(spellings, (), "", _UNITS)
    )
    entries: list[tuple[Row, Any]] = []
    for row, shape in zip(table.rows, vectors.shapes, strict=True):
        kind = shape.geometry.geom_type
        if kind == "Point" or (kind == "MultiPoint" and points_only):
            with table.blaming(row):
                entries += [
                    (row, XY(point.x, point.y, shape.crs))
                    for point in getattr(shape.geometry, "geoms", [shape.geometry])
                ]
        else:
            entries.append((row, shape))
    return table, entries


def _places(table: Table, style: PointStyle) -> Iterator[Place]:
    pairs = [pair for pair in _PAIRS if pair[0] in table and pair[1] in table]
    has_cells = "row" in table and "col" in table
    if has_cells and (style.means_cells or not pairs):
        for row in table.rows:
            numbers = [Coordinate(table.number(row, field)) for field in ("row", "col")]
            with table.blaming(row):
                yield style._replace(cells=True).cell(*numbers)
    elif not pairs:
        for row in table.rows:
            with table.blaming(row, "point"):
                yield style.parse(str(table.needed(row, "point")))
    else:
        pair = ("x", "y") if style.crs is not None and ("x", "y") in pairs else pairs[0]
        if style.cells or (
            style.crs is None and style.georef.crs is None and (pair != ("x", "y") or not style.georef.placed)
        ):
            remedy = "Title the columns row and col" + (
                "." if style.cells else ", or give the raster a CRS with --crs."
            )
            raise InputError(f"{table.name} has {pair[0]} and {pair[1]} columns, but places here are cells. {remedy}")
        for row in table.rows:
            x, y = (
                _coordinate(table, row, field, axis, style) for field, axis in zip(pair, ("lon", "lat"), strict=True)
            )
            with table.blaming(row):
                yield style.point(x, y)


def _coordinate(table: Table, row: Row, field: str, axis: str, style: PointStyle) -> Coordinate:
    if not isinstance(text := table.cell(row, field), str):
        coordinate = Coordinate(table.number(row, field))
    else:
        # Degrees never run to thousands, so any mark in them is decimal.
        in_degrees = style.crs is None and style.georef.crs is not None
        with table.blaming(row, field):
            coordinate = parse_coordinate(text, ("," if "," in text else ".") if in_degrees else table.decimal(field))
            if coordinate.axis not in ("", axis):
                raise InputError(f"{text!r} is not a {axis} value. Swap the titles of the two columns.")
    if table.units[field] in ("w", "degw", "degs", "west", "south") and not coordinate.axis and coordinate.value > 0:
        return coordinate._replace(value=-coordinate.value)
    return coordinate


def _amounts(table: Table, field: str, unit: str, default: float) -> dict[int, float]:
    """Each row's cost. A bare number is in the unit that the title names, or else the model's."""
    stated, amounts, bare = table.units.get(field, ""), {}, []
    if stated and stated not in TIME_UNITS and unit == SECONDS:
        raise InputError(f"{table.name}: the unit {stated!r} of {field} is not known. Use s, min or h.")
    for row in table.rows:
        value = table.cell(row, field)
        is_bare = isinstance(value, int | float) or (isinstance(value, str) and not value.strip("0123456789.,+-eE '"))
        if is_bare:
            value = table.number(row, field)
            bare.append(value)
            value = f"{value * TIME_UNITS[stated]:.9f}s" if stated in TIME_UNITS and value >= 0 else value
        with table.blaming(row):
            if TIME_UNITS.get(stated, 3600) < 3600 and isinstance(value, str) and value.count(":") == 1:
                raise InputError(f"{value!r} could be hours and minutes, or minutes and seconds. Write it like 10min.")
            amounts[row[0]] = default if value is None else as_amount(value, unit, field, table.decimal(field))
    if unit == SECONDS and not stated and 0 < max(bare, default=0) <= SUSPICIOUSLY_BRIEF:
        warn(f"{table.name}: {field} is read as seconds. For minutes, write 10min, or title the column {field}_min.")
    return amounts
