"""Warn of what a route meets: steep ground, closed ground that a way passes, hard paths and ferries."""

from collections.abc import Iterator, Sequence

import numpy as np

from yomp._grid.ranges import true_runs
from yomp._grid.window import CellArray, as_cell
from yomp._questions.line import Line
from yomp._runtime.arrays import Flags, Floats
from yomp._runtime.errors import warn
from yomp._runtime.notices import Notice
from yomp._terrain.graph import Graph
from yomp._text.quantities import amount_text, length_text, shorten
from yomp._ways.lines import Caution

STEEP = 30.0  # degrees

_CAUTIONS = {
    Caution.ALPINE: ("alpine-path", "an alpine path of grade T{grade}", "To keep off such paths, use {max_grade:T3}."),
    Caution.FERRATA: ("via-ferrata", "a via ferrata", "It needs climbing equipment. Any {max_grade} keeps off it."),
    Caution.FERRY: ("ferry", "a ferry", "Waiting for it is not counted: check its timetable."),
    Caution.UNTIMED_FERRY: (
        "ferry",
        "a ferry",
        "The map has no duration for it, so that is a guess: check its timetable.",
    ),
}
_FORD, _FORD_CELLS = 50.0, 1.5  # a way may be in closed ground for so many metres, or cells, unremarked


def warn_of_hazards(lines: Sequence[Line]) -> None:
    is_walked = bool(lines) and lines[0].graph.rule.is_for_walkers
    steep = _steep_ground(max(lines, key=lambda line: line.steepest or 0)) if is_walked else []
    for notice in (*steep, *_closed_ground(lines), *_cautions(lines)):
        warn(notice)


def _closed_ground(lines: Sequence[Line]) -> Iterator[Notice]:
    """Barriers and the slope limit close only the ground, so a way may lead through either."""
    if not (lines := [line for line in lines if line.on_ways]):
        return
    layers = lines[0].graph.layers
    cells, metres, is_grounded = map(np.concatenate, zip(*(line.underfoot for line in lines), strict=True))
    ford = max(_FORD, _FORD_CELLS * float(layers.metric.runs_at(cells[:1])[0, :2].max()))

    def passage(is_closed: Flags) -> str | None:
        runs = [slice(*run) for run in true_runs(is_closed & is_grounded)]
        if not (runs := [run for run in runs if metres[run].sum() > ford]):
            return None
        where = layers.georef.cell_text(as_cell(cells[max(runs, key=lambda run: metres[run].sum()).start]))
        return f"for {length_text(sum(metres[run].sum() for run in runs))}, most of all from {where}"

    if "barriers" in layers.roles and (found := passage(layers.is_closed_by(cells, ["barriers"]))):
        yield Notice(
            f"A way takes the route through barriers {found}.",
            "Barriers close only the ground: to close ways too, use {avoid}.",
            code="way-through-barriers",
        )
    if layers.max_slope is not None and (
        found := passage((slopes := layers.slopes_at(cells)) > layers.max_slope + 1e-9)
    ):
        yield Notice(
            f"A way takes the route over ground as steep as {slopes[is_grounded].max():.0f}°. "
            f"It is over the limit {found}.",
            f"{{max_slope}} closes only the ground: to close ways too, use {{avoid_slope:{layers.max_slope:g}}}.",
            code="way-over-steep-ground",
        )


def _cautions(lines: Sequence[Line]) -> Iterator[Notice]:
    if not (lines := [line for line in lines if line.on_ways]):
        return
    graph, ways = lines[0].graph, lines[0].graph.way_graph.lines
    steps = ((line.ways, line.vertices[:-1], np.diff(line.distances), np.diff(line.spent)) for line in lines)
    taken, points, metres, costs = map(np.concatenate, zip(*steps, strict=True))
    cautions = np.where(taken < 0, Caution.NONE, ways.cautions[taken])
    for caution in map(Caution, np.unique(cautions[cautions > 0]).tolist()):
        first, (code, what, advice) = (on := np.flatnonzero(cautions == caution))[0], _CAUTIONS[caution]
        names = ", ".join(shorten(name) for name in dict.fromkeys(ways.names[taken[on]]) if name not in ("", "Ferry"))
        amount = amount_text(costs[on].sum(), graph.unit) if caution >= Caution.FERRY else length_text(metres[on].sum())
        what = what.format(grade=ways.grades[taken[on]].max()) + (f" ({names})" if names else "")
        where = graph.georef.cell_text(as_cell(points[first]))
        yield Notice(f"The route takes {what} for {amount}, from {where}.", advice, code=code)


def warnings_of_each(lines: Sequence[Line]) -> list[tuple[Notice, ...]]:
    """The slopes under many lines are read at once."""
    if not lines or not ((graph := lines[0].graph).rule.is_for_walkers or graph.ways):
        return [()] * len(lines)
    if graph.rule.is_for_walkers and not graph.ways:
        slopes = graph.layers.slopes_at(np.concatenate([line.cells for line in lines]))
        for line, own in zip(lines, np.split(slopes, np.cumsum([len(line.cells) for line in lines])), strict=False):
            vars(line)["slopes"] = own
    return [
        (*(_steep_ground(line) if graph.rule.is_for_walkers else ()), *_closed_ground([line]), *_cautions([line]))
        for line in lines
    ]


def warn_of_steep_links(graph: Graph, cells: CellArray) -> None:
    """`cells` are those that a network's routes cross off the ways."""
    for notice in _steep_cells(graph, cells, graph.layers.slopes_at(cells), "A link") if len(cells) else ():
        warn(notice)


def _steep_ground(line: Line) -> list[Notice]:
    assert line.slopes is not None
    return _steep_cells(line.graph, line.cells, line.slopes, "The way")


def _steep_cells(graph: Graph, cells: CellArray, slopes: Floats, subject: str) -> list[Notice]:
    if not (steepest := float(slopes.max())) > STEEP + 1e-9:
        return []
    where = graph.georef.cell_text(as_cell(cells[slopes.argmax()]))
    remedy = f"To keep off such ground, use {{max_slope:{STEEP:.0f}}}."
    if graph.georef.is_bare:
        remedy = "Cells are taken to be 1 m across: if they are not, give {cell_size}."
    text = f"{subject} crosses ground as steep as {steepest:.0f}° at {where}."
    return [Notice(text, remedy, code="steep-ground", steepest=steepest)]
