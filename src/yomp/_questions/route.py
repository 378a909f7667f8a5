"""What is the cheapest way from here to there?"""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from yomp._grid.places import Place, as_list
from yomp._grid.window import Cell, as_cell, as_point
from yomp._questions.ends import Ends, is_extent
from yomp._questions.result import keeps_warnings
from yomp._questions.route_result import Route, concatenate, route_along
from yomp._questions.steep_ground import mark_steep_ground, warn_of_steep_ground
from yomp._runtime.errors import InputError, NoRouteError
from yomp._runtime.progress import Progress
from yomp._search.in_memory import MemorySolver
from yomp._search.solver import CellValues, CostField, Solver
from yomp._terrain.graph import Graph
from yomp._terrain.terrain import Terrain


def route(
    terrain: Terrain,
    start: Any,
    goal: Any,
    *,
    via: Sequence[Place] = (),
    threads: int | None = None,
    progress: Progress | None = None,
) -> Route:
    """The cheapest way from `start` to `goal`, through each of `via` in turn. Raises `NoRouteError` if none.

    Either end is a place, or an area: Shapely geometry, a GeoDataFrame or a mask. The way runs from or to its edge.
    """
    return find_route(MemorySolver.of(terrain, threads, progress), start, goal, via)


@keeps_warnings
def find_route(solver: Solver, start: Any, goal: Any, via: Sequence[Place]) -> Route:
    graph = solver.graph
    if (type(start) is tuple and type(goal) is tuple) or not (is_extent(graph, start) or is_extent(graph, goal)):
        stops = stops_of(graph, start, goal, via)
        solver.begin(stops=stops)
        found = concatenate(find_legs(solver, stops, "Searching"))
    else:
        found = _between_areas(solver, start, goal, via)
    warn_of_steep_ground([found])
    return found


def _between_areas(solver: Solver, start: Any, goal: Any, via: Sequence[Place]) -> Route:
    graph, between = solver.graph, (Ends.at(np.array([point])) for point in _vias(solver.graph, via))
    stops = [Ends.one(graph, start, "The start"), *between, Ends.one(graph, goal, "The goal")]
    solver.begin(stops=[stop.identity for stop in stops])
    legs = [
        route_into(solver, last.search_from(solver, first.cells), first, last)
        for first, last in itertools.pairwise(stops)
    ]
    return dataclasses.replace(concatenate(legs), _ends=(stops[0], stops[-1]))


def route_into(solver: Solver, field: CostField, start: Ends, goal: Ends) -> Route:
    """The cheapest way in a search from one end to another."""
    if len(cells := goal.cheapest_in(field)[1]) == 0:
        raise no_route(solver.graph, as_point(start.centres[0]), as_point(goal.centres[0]))
    return route_along(solver.graph, solver.trace(field, field.seeds, as_point(cells[0]), cells))


def routes(
    terrain: Terrain,
    pairs: Iterable[tuple[Place, Place]],
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Route | None]:
    """What `route` gives for each (start, goal), or None where there is no route. Much faster than a loop."""
    solver = MemorySolver.of(terrain, threads, progress)
    try:
        listed: Any = pairs if isinstance(pairs, np.ndarray) else list(pairs)
        starts, goals = (
            np.swapaxes(listed, 0, 1)
            if isinstance(listed, np.ndarray)
            else ([start for start, _ in listed], [goal for _, goal in listed])
        )
    except (TypeError, ValueError):
        raise InputError("pairs must be a list of (start, goal), such as [((0, 0), (5, 9))].") from None
    if len(starts) == 0:
        return []
    cells: Any = np.stack([solver.graph.open_cells(*side) for side in ((starts, "Start"), (goals, "Goal"))], axis=1)
    found = [path and route_along(solver.graph, path) for path in solver.paths("Searching", cells)]
    mark_steep_ground(ways := [way for way in found if way])
    warn_of_steep_ground(ways)
    return found


def stops_of(graph: Graph, start: Place, goal: Place, via: Sequence[Place]) -> list[Cell]:
    return [graph.open_cell(start, "The start"), *_vias(graph, via), graph.open_cell(goal, "The goal")]


def _vias(graph: Graph, via: Sequence[Place]) -> Iterable[Cell]:
    vias = () if via is None or (type(via) is tuple and not via) else as_list(via)
    return map(as_point, graph.open_cells(vias, "Via point")) if len(vias) else ()


def find_legs(solver: Solver, stops: Sequence[Cell], stage: str) -> list[Route]:
    pairs, legs = list(itertools.pairwise(stops)), []
    for pair, path in zip(pairs, solver.paths(stage, pairs), strict=True):
        if path is None:
            raise no_route(solver.graph, *pair)
        legs.append(route_along(solver.graph, path))
    return legs


def no_route(graph: Graph, start: Cell, goal: Cell) -> NoRouteError:
    cause = "barriers, or the limits on steps and slopes, cut them off from each other."
    if graph.rule.ground == math.inf:
        from yomp._terrain.ways.places import closest_approach

        cause = closest_approach(graph, np.array(start), np.array(goal))
    ends = (graph.georef.cell_text(as_cell(point)) for point in (start, goal))
    return NoRouteError("There is no route from {} to {}: {}".format(*ends, cause))


def read_route(solver: Solver, field: CostField, seeds: CellValues, cell: Cell, *, homeward: bool = False) -> Route:
    """The way from the seeds to a reached cell or, if `homeward`, from the cell to the seeds."""
    return route_along(solver.graph, solver.trace(field, seeds, cell), homeward=homeward)
