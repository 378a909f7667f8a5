"""Warn of routes that cross steep ground, or that pass closed ground by a way."""

from collections.abc import Iterator, Sequence

import numpy as np

from yomp._grid.ranges import true_runs
from yomp._grid.window import CellArray, as_cell
from yomp._questions.route_result import Route
from yomp._runtime.arrays import Flags, Floats
from yomp._runtime.errors import warn
from yomp._terrain.graph import Graph
from yomp._text.quantities import length_text

STEEP = 30.0  # degrees
_FORD, _FORD_CELLS = 50.0, 1.5  # a way may be in closed ground for so many metres, or cells, unremarked


def warn_of_steep_ground(ways: Sequence[Route]) -> None:
    if (
        ways
        and ways[0]._graph.rule.is_for_walkers
        and (said := _steep_ground(max(ways, key=lambda way: way.steepest or 0)))
    ):
        warn(said)
    for said in _closed_ground(ways):
        warn(said)


def _closed_ground(ways: Sequence[Route]) -> Iterator[str]:
    """Barriers and the slope limit close only the ground, so a way may lead through either."""
    if not (ways := [way for way in ways if way._ways is not None and way.on_ways]):
        return
    layers = ways[0]._graph.layers
    cells, metres, is_grounded = map(np.concatenate, zip(*(way._underfoot for way in ways), strict=True))
    ford = max(_FORD, _FORD_CELLS * float(layers.metric.runs_at(cells[:1])[0, :2].max()))

    def passage(is_closed: Flags) -> str | None:
        runs = [slice(*run) for run in true_runs(is_closed & is_grounded)]
        if not (runs := [run for run in runs if metres[run].sum() > ford]):
            return None
        where = layers.georef.cell_text(as_cell(cells[max(runs, key=lambda run: metres[run].sum()).start]))
        return f"for {length_text(sum(metres[run].sum() for run in runs))}, most of all from {where}"

    if "barriers" in layers.roles and (found := passage(layers.is_barrier(cells))):
        yield (
            f"A way takes the route through barriers {found}. "
            "Barriers close only the ground: to close ways too, use --avoid."
        )
    if layers.max_slope is not None and (
        found := passage((slopes := layers.slopes_at(cells)) > layers.max_slope + 1e-9)
    ):
        yield (
            f"A way takes the route over ground as steep as {slopes[is_grounded].max():.0f}°. "
            f"It is over the limit {found}. "
            f"--max-slope closes only the ground: to close ways too, use --avoid-slope {layers.max_slope:g}."
        )


def mark_steep_ground(ways: Sequence[Route]) -> None:
    """Give each of many routes its own warning. Their slopes are read at once."""
    if ways and ways[0]._graph.rule.is_for_walkers:
        slopes = ways[0]._graph.layers.slopes_at(np.concatenate([way.cells for way in ways]))
        for way, own in zip(ways, np.split(slopes, np.cumsum([len(way.cells) for way in ways])), strict=False):
            if way._ways is None:
                vars(way)["_slopes"] = own
            way._warned(filter(None, [_steep_ground(way)]))
    for way in ways if ways and ways[0]._graph.ways else ():
        way._warned(_closed_ground([way]))


def warn_of_steep_links(graph: Graph, cells: CellArray) -> None:
    """`cells` are those that a network's routes cross off the ways."""
    if len(cells) and (said := _steep_cells(graph, cells, graph.layers.slopes_at(cells), "A link")):
        warn(said)


def _steep_ground(way: Route) -> str | None:
    assert way._slopes is not None
    return _steep_cells(way._graph, way.cells, way._slopes, "The way")


def _steep_cells(graph: Graph, cells: CellArray, slopes: Floats, subject: str) -> str | None:
    if not (steepest := slopes.max()) > STEEP + 1e-9:
        return None
    georef = graph.georef
    where = georef.cell_text(as_cell(cells[slopes.argmax()]))
    remedy = f"To keep off such ground, use --max-slope {STEEP:.0f} (max_slope=)."
    if georef.is_bare:
        remedy = "Cells are taken to be 1 m across: if they are not, give --cell-size (cell_size=)."
    return f"{subject} crosses ground as steep as {steepest:.0f}° at {where}. {remedy}"
