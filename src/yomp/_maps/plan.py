"""A plan to print and hand to a team: the summary, the route card, and maps to walk from."""

import itertools
from collections.abc import Iterator
from datetime import datetime

import numpy as np
from matplotlib.figure import Figure

from yomp._maps.card_pages import draw_card
from yomp._maps.chart_axes import draw_chart
from yomp._maps.charts import charts_of
from yomp._maps.lettering import FAINT, WARNING, lettering
from yomp._maps.pages import BOTTOM, LEFT, RIGHT, Pages
from yomp._maps.printing import EDGE, FOOT, draw_overview, draw_sheet
from yomp._maps.scene import view_of
from yomp._maps.sheets import Sheet, cut_into_sheets
from yomp._maps.trails import ways_of
from yomp._questions.card import Card, card_of
from yomp._questions.result import Result
from yomp._questions.tour_result import Tour
from yomp._runtime.errors import InputError
from yomp._text.quantities import counted, length_text

MAX_ROWS = 5000
_EDGE, _FOOT = EDGE * 72, FOOT * 72  # points
_MAP = RIGHT - LEFT - 2 * _EDGE, 600.0
_PROFILE, _KEY, _LEAST_OVERVIEW = 62.0, 14.0, 320.0
_MOST_SKIPPED = 200


def plan_pages(result: Result, start: datetime | None) -> list[Figure]:
    card = card_of(result, start)
    if len(card.rows) > MAX_ROWS:
        raise InputError(f"The card has {len(card.rows):,} rows, and a PDF takes {MAX_ROWS:,}. Write a .csv instead.")
    sheets, (title, details) = cut_into_sheets(result, (_MAP[0] / 72, _MAP[1] / 72)), result._caption()
    with lettering():
        pages = Pages()
        pages.paragraph(title, 15, "bold")
        pages.paragraph(card.times(), 10, "bold")
        for line in (*details, _totals(card) * isinstance(result, Tour), result._assumption):
            pages.paragraph(line)
        for warning in result.warnings:
            pages.paragraph(f"Warning: {warning}", 8, colour=WARNING)
        _draw_charts(pages, result)
    if len(sheets) > 1:
        pages.make_room(_LEAST_OVERVIEW + _FOOT)
        draw_overview(
            result, pages.axes(LEFT + _EDGE, pages.top + _EDGE, _MAP[0], BOTTOM - pages.top - _EDGE - _FOOT), sheets
        )
        pages.turn()
    with lettering():
        draw_card(pages, card, list(_sheets_of_rows(result, card, sheets)) if len(sheets) > 1 else [])
        pages.paragraph(_how_to_read(card), 7.5, colour=FAINT)
        _list_skipped(pages, result)
    for sheet in sheets:
        pages.turn()
        with lettering():
            pages.paragraph(f"Sheet {sheet.name}" if len(sheets) > 1 else "Map", 11, "bold")
        axes = pages.axes(LEFT + _EDGE, pages.top + _EDGE, *_MAP)
        draw_sheet(result, axes, sheet, [other for other in sheets if other is not sheet])
    with lettering():
        return pages.finish("  ·  ".join(filter(None, [title, card.times().partition(";")[0]])))


def _totals(card: Card) -> str:
    length, ascent = (sum(getattr(row, name) for row in card.rows) for name in ("length", "ascent"))
    return f"{length_text(length)} in all" + f", with {ascent:,.0f} m of ascent" * (ascent > 0)


def _draw_charts(pages: Pages, result: Result) -> None:
    """The profile, and any chart of named curves, such as planned against actual time."""
    for index, chart in enumerate(charts_of(result, ways_of(view_of(result), result._tracks()))):
        if not (has_key := any(series.name for series in chart.series)) and index:
            continue
        pages.make_room(_PROFILE + 50 + _KEY * has_key)
        pages.top += _KEY * has_key
        axes = pages.axes(LEFT + 50, pages.top + 8, RIGHT - LEFT - 54, _PROFILE)
        draw_chart(axes, chart, (RIGHT - LEFT - 54, _PROFILE))
        axes.set_xlim(0, max(series.xs.max() for series in chart.series))
        pages.top += _PROFILE + 46


def _sheets_of_rows(result: Result, card: Card, sheets: list[Sheet]) -> Iterator[str]:
    """Where each row begins and, if that is another, where it ends. A sheet is kept for as long as it serves."""
    graph = result._graph
    points = graph.georef.centres(np.array([(row.position.row, row.position.col) for row in card.rows]))
    held = np.array([np.r_[sheet.holds(graph, points, 0.15), False] for sheet in sheets])
    chosen: list[int] = []
    for index in range(len(points)):
        is_kept = bool(chosen) and held[chosen[-1], index]
        chosen.append(chosen[-1] if is_kept else int(held[:, index:].argmin(axis=1).argmax()))
    for first, last in itertools.pairwise([*chosen, chosen[-1]]):
        yield ", ".join(sheets[at].name for at in dict.fromkeys([first, last]))


def _how_to_read(card: Card) -> str:
    position = card.rows[0].position
    notes = [
        "Each row gives the position, height and time where it begins.",
        "Positions are MGRS and degrees in WGS 84." * bool(position.mgrs),
        "Bearings are straight to the next row, from "
        + ("the top of the map." if position.lon is None else "true north: correct a compass for declination."),
        "On a trail or road, follow it and not the bearing." * any(row.kind == "way" for row in card.rows),
        "Turn by is the latest time to leave for the finish by the quickest way, and holds no margin."
        * any(row.turnaround is not None for row in card.rows),
    ]
    return " ".join(filter(None, notes))


def _list_skipped(pages: Pages, result: Result) -> None:
    if skipped := result.skipped if isinstance(result, Tour) else ():
        pages.top += 8
        pages.make_room(40)
        pages.paragraph(f"Skipped {counted(len(skipped), 'site')}", 9, "bold")
        for _, name, reason in skipped[:_MOST_SKIPPED]:
            pages.paragraph(f"{name} {reason}", 7.5)
        if len(skipped) > _MOST_SKIPPED:
            pages.paragraph(f"and {len(skipped) - _MOST_SKIPPED:,} more, which a CSV lists", 7.5)
