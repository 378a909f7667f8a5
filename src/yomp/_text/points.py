"""Coordinates as people type and paste them."""

import math
import re
from typing import NamedTuple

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
    raise InputError(
        f"{shorten(text)!r} is not a point.{cause} Write it like -71.2533,44.2572 or 44.2572N 71.2533W, "
        "or in UTM or MGRS like 19T 320124 4902909 or 19T CK 20124 02909."
    )


def _clean(text: str) -> str:
    text = " ".join(tidy(text[:_LONGEST].translate(_SYMBOLS)).replace("''", '"').split())
    text = _WORDS.sub(lambda word: word[0][0].upper(), text)
    text = _LETTERED.sub(lambda found: f"{found[1]}°{found[2]}'" + (f'{found[3]}"' if found[3] else ""), text)
    return text if len(text) < _LONGEST else "?"
