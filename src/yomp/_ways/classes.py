"""Speeds and modes for classes of way, and the column that holds those classes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from yomp._runtime.errors import InputError
from yomp._text.quantities import shorten
from yomp._ways.features import Features, Texts, as_text
from yomp._ways.modes import as_mode

_ACCESSMOD_ROADS = 1000  # what AccessMod adds to a road's class, to tell it from the land class of that number
_NEVER_CLASSES = {"speed", "friction", "bridge", "tunnel", "oneway", "fid", "objectid", "osm_id", "z_order", "layer"}
_FIELDS = ("speed", "mode", "friction")


class Rule(NamedTuple):
    speed: float | None = None
    mode: int | None = None
    friction: float | None = None


@dataclass(frozen=True)
class WayClasses:
    source: str
    rules: dict[str, Rule]  # by class, in lower case
    column: str | None = None  # of the ways, if the classes say which
    labels: dict[str, Rule] = field(default_factory=dict)


class ClassMatch(NamedTuple):
    title: str
    classes: Texts
    rules: dict[str, Rule]


def from_mapping(given: Mapping[Any, Any]) -> WayClasses:
    """From {class: speed}, {class: (speed, mode)} or {class: {"speed": ...}}, perhaps under a column's title."""
    column = None
    if len(given) == 1:
        [(title, inner)] = given.items()
        if isinstance(inner, Mapping) and not any(str(key).casefold() in _FIELDS for key in inner):
            column, given = as_text(title).casefold(), inner
    rules: dict[str, Rule] = {}
    for key, value in given.items():
        try:
            add_rule(rules, as_text(key), _as_rule(value))
        except InputError as error:
            raise InputError(f"classes, {key!r}: {error}") from None
    return WayClasses("classes", rules, column)


def _as_rule(value: Any) -> Rule:
    if isinstance(value, Mapping):
        parts = {str(key).casefold(): part for key, part in value.items()}
    else:
        parts = dict(
            zip(("speed", "mode", "more"), value if isinstance(value, tuple | list) else [value], strict=False)
        )
    speed, mode, friction = (parts.pop(name, None) for name in _FIELDS)
    if parts or not all(isinstance(number, int | float | np.number | None) for number in (speed, friction)):
        raise InputError(f"{value!r} is not understood. Give km/h, (km/h, mode), or a dict of speed, mode or friction.")
    speed, friction = (None if number is None or number != number else float(number) for number in (speed, friction))
    return Rule(speed, None if mode is None else as_mode(str(mode)), friction)


def add_rule(rules: dict[str, Rule], name: str, rule: Rule) -> None:
    check_amount(rule.speed or 0, "speed")
    check_amount(rule.friction or 0, "friction")
    if rules.setdefault(name.casefold(), rule) != rule:
        raise InputError(f"{name} is listed twice, with different values. Keep one.")


def check_amount(value: float, role: str) -> float:
    if value < 0 or (role == "speed" and value == math.inf):
        raise InputError(f"a {role} of {value:g} is not possible. A closed way has speed 0, or friction inf.")
    return value


def match(classes: WayClasses, features: Features) -> ClassMatch:
    """The column that the classes name, or else that in which they cover most features."""
    if classes.column is not None and classes.column not in features.columns:
        raise InputError(f"{features.source} has no column {classes.column!r}. {_columns_text(features)}")
    titles = (
        [classes.column] if classes.column else [title for title in features.columns if title not in _NEVER_CLASSES]
    )
    found = []
    for title in titles:
        words = features.words(title)
        for rules in (_for_roads(classes.rules, set(words)), classes.labels):
            if count := sum(map(rules.__contains__, words)):
                found.append((count, ClassMatch(title, words, rules)))
    if not found:
        raise InputError(
            f"{features.source} has none of the classes in {classes.source} ({listed(classes.rules)}). "
            + _columns_text(features, titles)
        )
    usual = "highway" if features.is_osm else "class"
    if any(one.title == usual for _, one in found):
        found = [(count, one) for count, one in found if one.title == usual or one.rules is classes.labels]
    most = max(count for count, _ in found)
    best, *rivals = (one for count, one in found if count == most)
    for rival in rivals:
        if list(map(best.rules.get, best.classes)) != list(map(rival.rules.get, rival.classes)):
            raise InputError(
                f"The classes in {classes.source} fit both {best.title!r} and {rival.title!r} of {features.source}. "
                f"Give the table's class column the title of the one you mean, or pass {{{best.title!r}: {{...}}}}."
            )
    return best


def _for_roads(rules: dict[str, Rule], words: set[str]) -> dict[str, Rule]:
    shifted = {
        str(int(name) - _ACCESSMOD_ROADS): rule
        for name, rule in rules.items()
        if name.isdecimal() and _ACCESSMOD_ROADS < int(name) < 2 * _ACCESSMOD_ROADS
    }
    if not words & shifted.keys():
        return rules
    return {
        name: rule for name, rule in rules.items() if not name.isdecimal() or int(name) > _ACCESSMOD_ROADS
    } | shifted


def listed(names: Any, most: int = 12) -> str:
    names = sorted(set(names))
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(shorten(name) or "(blank)" for name in names[:most]) + more


def _columns_text(features: Features, titles: Any = None) -> str:
    shown = sorted(titles or features.columns, key=lambda title: title not in ("highway", "class"))[:6]
    if not shown:
        return "It has no attributes: add a column of classes."
    return (
        "Use the values of one of its columns: "
        + "; ".join(f"{title} ({listed(set(features.texts(title)) - {''}, 6)})" for title in shown)
        + "."
    )
