"""Warn of routes that cross ground too steep to walk."""

from collections.abc import Sequence

import numpy as np

from yomp._grid.pieces import Floats
from yomp._grid.window import CellArray, as_cell
from yomp._questions.route_result import Route
from yomp._runtime.errors import warn
from yomp._terrain.graph import Graph

STEEP = 35.0  # degrees


def warn_of_steep_ground(ways: Sequence[Route]) -> None:
    if (
        ways
        and ways[0]._graph.rule.is_for_walkers
        and (said := _steep_ground(max(ways, key=lambda way: way.steepest or 0)))
    ):
        warn(said)


def mark_steep_ground(ways: Sequence[Route]) -> None:
    """Give each of many routes its own warning. Their slopes are read at once."""
    if ways and ways[0]._graph.rule.is_for_walkers:
        slopes = ways[0]._graph.layers.slopes_at(np.concatenate([way.cells for way in ways]))
        for way, own in zip(ways, np.split(slopes, np.cumsum([len(way.cells) for way in ways])), strict=False):
            if way._ways is None:
                vars(way)["_slopes"] = own
            way._warned(filter(None, [_steep_ground(way)]))


def warn_of_steep_links(graph: Graph, cells: CellArray) -> None:
    """`cells` are those that a network's routes cross off the ways."""
    if len(cells) and (said := _steep_cells(graph, cells, graph.layers.slopes_at(cells), "A link")):
        warn(said)


def _steep_ground(way: Route) -> str | None:
    assert way._slopes is not None
    return _steep_cells(way._graph, way.cells, way._slopes, "The way")


def _steep_cells(graph: Graph, cells: CellArray, slopes: Floats, subject: str) -> str | None:
    if not (steepest := slopes.max()) > STEEP:
        return None
    georef = graph.georef
    where = georef.cell_text(as_cell(cells[slopes.argmax()]))
    remedy = f"To keep off such ground, use --max-slope {STEEP:.0f} (max_slope=)."
    if georef.is_bare:
        remedy = "Cells are taken to be 1 m across: if they are not, give --cell-size (cell_size=)."
    return f"{subject} crosses ground as steep as {steepest:.0f}° at {where}. {remedy}"
