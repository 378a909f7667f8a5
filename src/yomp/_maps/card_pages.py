"""The route card on paper."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from yomp._maps.lettering import INK, width_of, wrap
from yomp._maps.pages import LEADING, LEFT, RIGHT, Pages
from yomp._questions.card import Card

_SIZE, _PADDING, _GAP, _INDENT, _NARROWEST_NAMES = 7.5, 3.0, 7.0, 7.0, 110.0  # points
_STOP, _RULE = "#e4e7eb", "#c9ced5"


def draw_card(pages: Pages, card: Card, sheets: Sequence[str]) -> None:
    """`sheets` names those of each row, if there is more than one."""
    titles, *lines = _cells(card, sheets)
    measure = functools.cache(functools.partial(width_of, size=_SIZE))
    is_bold = [*(row.is_stop for row in card.rows), True]
    widths = np.array([measure(title, weight="bold") for title in titles])
    for line in lines:
        widths = np.maximum(widths, [max(map(measure, cell.split("\n"))) for cell in line])
    # Very long figures are set smaller, so that names keep some room.
    shrink = min((RIGHT - LEFT - _NARROWEST_NAMES) / (widths[1:] + _GAP).sum(), 1)
    rights, size = RIGHT - 2 - np.r_[(widths[:1:-1] + _GAP).cumsum()[::-1], 0] * shrink, _SIZE * shrink
    room = rights[0] - (widths[1] + _GAP) * shrink - LEFT - 2

    def put(line: list[str], name_weight: str, weight: str, indent: float, height: float) -> None:
        pages.text(LEFT + 2 + indent, pages.top + 0.5, line[0], size, weight=name_weight)
        for cell, right in zip(line[1:], rights, strict=True):
            pages.text(right, pages.top + 0.5, cell, size, weight=weight, ha="right")
        pages.top += height

    for index, (line, is_stop) in enumerate(zip(lines, is_bold, strict=True)):
        weight, indent = ("bold", 0.0) if is_stop else ("normal", _INDENT)
        line[0] = wrap(line[0], room - indent, size, weight)
        height = max(cell.count("\n") + 1 for cell in line) * size * LEADING + _PADDING
        if pages.make_room(height + 60 * (index == 0)) or index == 0:
            put(titles, "bold", "bold", 0, size * LEADING + _PADDING)
            pages.band(pages.top - 0.8, 0.8, INK)
        pages.band(pages.top, height, _STOP if is_stop else "white")
        pages.band(pages.top + height - 0.3, 0.3, _RULE)
        put(line, weight, "normal", indent, height)
    pages.top += 6


def _cells(card: Card, sheets: Sequence[str]) -> list[list[str]]:
    """The card's table, made narrow: degrees go under a stop's grid reference, and a date under its time."""
    titles, *table = card.table()
    lines, numbers, day = [dict(zip(titles, line, strict=True)) for line in table], itertools.count(1), ""
    for row, line in zip(card.rows, lines, strict=False):
        if row.kind == "stop":
            line[titles[0]] = f"{next(numbers)}  {row.name}"
        if row.position.mgrs and row.is_stop:
            lat, lon = row.position.lat or 0.0, row.position.lon or 0.0
            line["MGRS"] += f"\n{abs(lat):.5f}{'NS'[lat < 0]} {abs(lon):.5f}{'EW'[lon < 0]}"
        for title in {"Clock", "Turn by"} & line.keys():
            time, _, date = line[title].partition(" on ")
            line[title] = f"{time}\n{date}" if date and (row.is_stop or date != day) else time
            day = date if title == "Clock" else day
    for line, names in zip(lines, sheets, strict=False):
        line["Sheet"] = names
    titles = [title for title in titles if title != "Lon, lat" or "MGRS" not in titles] + ["Sheet"] * bool(sheets)
    return [["Position" if title == "MGRS" else title for title in titles]] + [
        [line.get(title, "") for title in titles] for line in lines
    ]
