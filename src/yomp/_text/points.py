"""Coordinates as people type and paste them."""

import math
import re
from typing import Any, NamedTuple

from yomp._grid.georeference import Georeference, as_crs
from yomp._grid.places import XY, LonLat, Place
from yomp._runtime.errors import InputError
from yomp._text.quantities import parse_number, shorten, tidy

_SYMBOLS = str.maketrans(
    dict.fromkeys("\u00ba\u02da", "°")
    | dict.fromkeys("\u2032\u2018\u2019\u00b4`", "'")
    | dict.fromkeys("\u2033\u201c\u201d", '"')
)
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_LETTERED = re.compile(rf"(\d) ?(?:d|deg) ?{_NUMBER} ?(?:m|') ?(?:{_NUMBER}s(?= ?[NSEW,;]| |$))?")
_ANGLE = re.compile(rf"([-+]?) ?{_NUMBER}(?: ?[°: ] ?(?:{_NUMBER}(?: ?[': ] ?(?:{_NUMBER} ?\"?)?)?)?)?")
_HEMISPHERE = re.compile(r"(?:([NSEW]) ?(.*[^NSEW])|(.*?) ?([NSEW]))")
_WORDS = re.compile(r"(north|south|east|west)", re.IGNORECASE)
_SEPARATORS = (" ?; ?", " ?, ", " ?/ ?", " ", " ?,", r"(?<=[\"']) (?=[-+\d])")
_LONGEST = 200


class Coordinate(NamedTuple):
    value: float
    axis: str = ""  # "lon" or "lat", where a hemisphere letter says so
    is_angle: bool = False


def parse_coordinate(text: str, decimal: str | None = None) -> Coordinate:
    """One number: plain, with a hemisphere letter, or in degrees, minutes and seconds."""
    try:
        if math.isfinite(value := parse_number(text, decimal)) and " " not in text.strip():
            return Coordinate(value)
    except InputError:
        pass
    body, letter = _clean(text).upper(), ""
    if lettered := _HEMISPHERE.fullmatch(body):
        letter, body = lettered[1] or lettered[4], lettered[2] or lettered[3]
    if not (angle := _ANGLE.fullmatch(body)) or (not letter and not re.search("[°:]", body)):
        value = parse_number(text, decimal)
        if not math.isfinite(value):
            raise InputError(f"{shorten(text)!r} is not a finite coordinate.")
        return Coordinate(value)
    sign, parts = angle[1], [float(part.replace(",", ".")) for part in angle.groups()[1:] if part]
    if any(part >= 60 for part in parts[1:]) or any(part % 1 for part in parts[:-1]):
        raise InputError(f"{shorten(text)!r} is not an angle: minutes and seconds run to 59, after whole degrees.")
    if sign and letter:
        raise InputError(f"{shorten(text)!r} has both a sign and a hemisphere. Keep one of them.")
    degrees = sum(part / 60**place for place, part in enumerate(parts))
    axis = "" if not letter else "lat" if letter in "NS" else "lon"
    return Coordinate(-degrees if sign == "-" or letter in ("S", "W") else degrees, axis, True)


def parse_pair(text: str) -> tuple[Coordinate, Coordinate]:
    """Two coordinates. With hemisphere letters they come back as longitude, latitude, whatever their order."""
    body = re.sub(r"^(?:point ?)?[(\[{<] ?(.*?) ?[)\]}>]$", r"\1", _clean(text), flags=re.IGNORECASE)
    splits = [re.split(separator, body) for separator in _SEPARATORS]
    if lettered := re.fullmatch(r"([NSEW].*?)[ ,;/]*([NSEW].*)|(.*?[NSEW])[ ,;/]*(.*[NSEW])", body.upper()):
        splits.insert(0, [part for part in lettered.groups() if part is not None])
    cause = ""
    for parts in splits:
        if len(parts) == 2:
            try:
                first, second = (parse_coordinate(part, "," if "," in part else ".") for part in parts)
            except InputError as error:
                cause = cause or f" {error}"
                continue
            if first.axis and first.axis == second.axis:
                raise InputError(f"{shorten(text)!r} needs one of N and S, and one of E and W.")
            return (second, first) if first.axis == "lat" or second.axis == "lon" else (first, second)
    raise InputError(f"{shorten(text)!r} is not a point.{cause} Write it like -71.2533,44.2572 or 44.2572N 71.2533W.")


def _clean(text: str) -> str:
    text = " ".join(tidy(text[:_LONGEST].translate(_SYMBOLS)).replace("''", '"').split())
    text = _WORDS.sub(lambda word: word[0][0].upper(), text)
    text = _LETTERED.sub(lambda found: f"{found[1]}°{found[2]}'" + (f'{found[3]}"' if found[3] else ""), text)
    return text if len(text) < _LONGEST else "?"


class PointStyle(NamedTuple):
    """What a bare pair of numbers means: lon,lat on a raster with a CRS, row,col on one without, or as told."""

    georef: Georeference
    cells: bool = False
    crs: Any = None  # or "native"

    @classmethod
    def of(cls, georef: Georeference, cells: bool, crs: str | None) -> "PointStyle":
        if cells and crs:
            raise InputError("--cells and --points-crs contradict each other. Give one of them.")
        return cls(georef, cells, None if crs is None else "native" if crs.lower() == "native" else as_crs(crs))

    @property
    def means_cells(self) -> bool:
        return self.cells or (self.crs is None and self.georef.crs is None)

    def parse(self, text: str) -> Place:
        first, second = parse_pair(text)
        return self.cell(first, second) if self.means_cells and not first.is_angle else self.point(first, second)

    def cell(self, row: Coordinate, col: Coordinate) -> Place:
        if row.value % 1 or col.value % 1 or row.is_angle or col.is_angle:
            hint = "" if self.cells else f" {self.georef.name} has no CRS: give --crs, or --points-crs native for x,y."
            raise InputError(f"{row.value:.10g},{col.value:.10g} is not a row,col pair of whole numbers.{hint}")
        return int(max(min(row.value, 2**62), -(2**62))), int(max(min(col.value, 2**62), -(2**62)))

    def point(self, x: Coordinate, y: Coordinate) -> Place:
        crs = self.georef.crs if isinstance(self.crs, str) else self.crs
        if (x.is_angle or y.is_angle) and not (crs and crs.is_geographic):
            return LonLat(x.value, y.value)
        if self.crs is None and self.georef.crs is not None:
            return LonLat(x.value, y.value)
        return XY(x.value, y.value, None if isinstance(self.crs, str) else self.crs)
