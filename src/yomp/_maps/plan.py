"""A plan to print and hand to a team: the summary, the route card, and maps to walk from."""

import itertools
from collections.abc import Iterator

import numpy as np

from yomp._maps.card_pages import draw_card
from yomp._maps.chart_axes import draw_chart
from yomp._maps.lettering import FAINT, WARNING, lettering
from yomp._maps.pages import BOTTOM, LEFT, RIGHT, Pages, one_line
from yomp._maps.printing import EDGE, FOOT, draw_overview, draw_sheet
from yomp._maps.sheets import Sheet, cut_into_sheets
from yomp._report.card import Card
from yomp._report.report import Report
from yomp._runtime.errors import InputError
from yomp._text.quantities import counted

MAX_ROWS = 5000
_EDGE, _FOOT = EDGE * 72, FOOT * 72  # points
_MAP = RIGHT - LEFT - 2 * _EDGE, 600.0
_PROFILE, _KEY, _LEAST_OVERVIEW = 62.0, 14.0, 320.0
_MOST_SKIPPED = 200


def plan_pages(report: Report) -> Pages:
    card = report.card
    if len(card.rows) > MAX_ROWS:
        raise InputError(f"The card has {len(card.rows):,} rows, and a PDF takes {MAX_ROWS:,}. Write a .csv instead.")
    sheets, title = cut_into_sheets(report, (_MAP[0] / 72, _MAP[1] / 72)), report.title
    words = "".join([title, *(row.name for row in card.rows), *report.warnings, *report.skipped])
    footer = "  ·  ".join(filter(None, [one_line(title, 70), card.outset()]))
    pages = Pages(footer, has_wide_letters=max(words) >= "\u2e80")
    pages.paragraph(title, 15, is_bold=True)
    pages.paragraph(card.times(), 10, is_bold=True)
    for line in (*report.card_details, report.assumption, report.avalanche_note):
        pages.paragraph(line)
    for warning in report.warnings:
        pages.paragraph(f"Warning: {warning}", 8, colour=WARNING)
    with lettering():
        _draw_charts(pages, report)
    if len(sheets) > 1:
        pages.make_room(_LEAST_OVERVIEW + _FOOT)
        top = pages.y + _EDGE
        draw_overview(report, pages.axes(LEFT + _EDGE, top, _MAP[0], BOTTOM - top - _FOOT), sheets)
        pages.add_page()
    draw_card(pages, card, list(_sheets_of_rows(report, card, sheets)) if len(sheets) > 1 else [])
    pages.paragraph(_how_to_read(card), 7.5, colour=FAINT)
    _list_skipped(pages, report)
    for sheet in sheets:
        pages.add_page()
        pages.paragraph(f"Sheet {sheet.name}" if len(sheets) > 1 else "Map", 11, is_bold=True)
        axes = pages.axes(LEFT + _EDGE, pages.y + _EDGE, *_MAP)
        draw_sheet(report, axes, sheet, [other for other in sheets if other is not sheet])
    return pages


def _draw_charts(pages: Pages, report: Report) -> None:
    """The profile, and any chart of named curves, such as planned against actual time."""
    for index, chart in enumerate(report.charts):
        if not (has_key := any(series.name for series in chart.series)) and index:
            continue
        pages.make_room(_PROFILE + 50 + _KEY * has_key)
        pages.y += _KEY * has_key
        axes = pages.axes(LEFT + 50, pages.y + 8, RIGHT - LEFT - 54, _PROFILE)
        draw_chart(axes, chart, (RIGHT - LEFT - 54, _PROFILE))
        axes.set_xlim(0, max(series.xs.max() for series in chart.series))
        pages.y += _PROFILE + 46


def _sheets_of_rows(report: Report, card: Card, sheets: list[Sheet]) -> Iterator[str]:
    """Where each row begins and, if that is another, where it ends. A sheet is kept for as long as it serves."""
    graph = report.graph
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


def _list_skipped(pages: Pages, report: Report) -> None:
    if skipped := report.skipped:
        pages.y += 8
        pages.make_room(40)
        pages.paragraph(f"Skipped {counted(len(skipped), 'site')}", 9, is_bold=True)
        for line in skipped[:_MOST_SKIPPED]:
            pages.paragraph(line, 7.5)
        if len(skipped) > _MOST_SKIPPED:
            pages.paragraph(f"and {len(skipped) - _MOST_SKIPPED:,} more, which a CSV lists", 7.5)
