"""What is the cheapest way from here to there?"""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from yomp._grid.pieces import cut
from yomp._grid.places import Place, as_list
from yomp._grid.window import Cell, as_cell, as_point
from yomp._questions.line import Line
from yomp._questions.result import Drawn, Raster, Track, Waypoint, frozen, keeps_warnings
from yomp._questions.stretch_text import stretch_table
from yomp._runtime.errors import InputError, NoRouteError, warn
from yomp._runtime.progress import Progress
from yomp._search.in_memory import MemorySolver
from yomp._search.solver import CellValues, CostField, Solver
from yomp._terrain.graph import Graph
from yomp._terrain.line_costs import part_costs
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, length_text

STEEP = 35.0  # degrees


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Route(Line, Drawn):
    """A way over the ground, as a `line` and as the `cells` that it goes through."""

    _vias: tuple[int, ...] = ()  # indices of vertices

    def __str__(self) -> str:
        return "\n".join([self._headline(), *(stretch_table(self) if self._graph.ways else ())])

    def _headline(self) -> str:
        cost = amount_text(self.cost, self.unit)
        text = f"{'cost ' if self.unit == 'cost' else ''}{cost} over {length_text(self.length)}"
        off_ways = 0.0 if self._ways is None else float(np.diff(self._distances)[self._ways < 0].sum())
        if self._ways is not None:
            text += f" ({length_text(off_ways)} off the ways)" if off_ways else " (all on ways)"
        if self._heights is None:
            return text
        text += f", {self.ascent:,.0f} m up and {self.descent:,.0f} m down"
        return f"{text}, steepest ground {self.steepest:.0f}°" if self._ways is None or off_ways else text

    def _caption(self) -> tuple[str, list[str]]:
        return "Cheapest route", [self._headline()]

    def _summary(self) -> dict[str, Any]:
        names = "name", "is_way", "start", "cost", "length", "ascent", "descent", "steepest"
        stretches = (
            [{name: getattr(each, name) for name in names} for each in self.stretches] if self._graph.ways else None
        )
        return self._figures() | {"cells": self.cells} | ({} if stretches is None else {"stretches": stretches})

    def _raster(self) -> Raster:
        return Raster("cost", self.unit, self._costs_by_cell())

    def _tracks(self) -> list[Track]:
        return [Track("Route", self)]

    def _waypoints(self) -> list[Waypoint]:
        vias = [(f"Via {number}", "via", index) for number, index in enumerate(self._vias, 1)]
        stops = [("Start", "start", 0), *vias, ("Goal", "end", -1)]
        return [Waypoint(name, self._point(at), kind, float(self._spent[at])) for name, kind, at in stops]


def route(
    terrain: Terrain,
    start: Place,
    goal: Place,
    *,
    via: Sequence[Place] = (),
    threads: int | None = None,
    progress: Progress | None = None,
) -> Route:
    """The cheapest way from `start` to `goal`, through each of `via` in turn. Raises `NoRouteError` if none."""
    return find_route(MemorySolver.of(terrain, threads, progress), start, goal, via)


@keeps_warnings
def find_route(solver: Solver, start: Place, goal: Place, via: Sequence[Place]) -> Route:
    stops = stops_of(solver.graph, start, goal, via)
    solver.begin(stops=stops)
    found = concatenate(find_legs(solver, stops, "Searching"))
    warn_of_steep_ground([found])
    return found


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
    found = [path and _along(solver.graph, path) for path in solver.paths("Searching", cells)]
    _mark_steep_ground([way for way in found if way])
    return found


def stops_of(graph: Graph, start: Place, goal: Place, via: Sequence[Place]) -> list[Cell]:
    first, vias = (
        graph.open_cell(start, "The start"),
        () if via is None or (type(via) is tuple and not via) else as_list(via),
    )
    between = map(as_point, graph.open_cells(vias, "Via point")) if len(vias) else ()
    return [first, *between, graph.open_cell(goal, "The goal")]


def find_legs(solver: Solver, stops: Sequence[Cell], stage: str) -> list[Route]:
    pairs, legs = list(itertools.pairwise(stops)), []
    for pair, path in zip(pairs, solver.paths(stage, pairs), strict=True):
        if path is None:
            raise no_route(solver.graph, *pair)
        legs.append(_along(solver.graph, path))
    return legs


def _along(graph: Graph, path: CellValues) -> Route:
    if graph.ways:
        return _over_ways(graph, path, homeward=False)
    cost = path.values.item(-1)
    if not graph.rule.is_any_angle or len(path.cells) == 1:
        return Route(cost=cost, _graph=graph, _vertices=frozen(path.cells), _spent=path.values)
    return _straightened(graph, path)


def _over_ways(graph: Graph, path: CellValues, *, homeward: bool) -> Route:
    from yomp._questions.way_lines import line_over_ways

    return Route(_graph=graph, **line_over_ways(graph, path, homeward))


def _straightened(graph: Graph, path: CellValues) -> Route:
    from yomp._questions.straightening import straighten

    first, cost = path.values[[0, -1]].tolist()
    turns = straighten(graph, path.cells, cost - first)
    parts = cut(turns[:-1], turns[1:])
    spent = first + np.r_[0.0, part_costs(graph, parts).cumsum()]
    if not spent[-1] <= cost:  # by rounding alone, which must not break a budget
        spent = np.minimum(spent, cost)
    vertices, ends = np.concatenate([parts.ends[0], turns[-1:]]), np.searchsorted(parts.pieces, np.arange(len(turns)))
    return Route(cost=float(spent[-1]), _graph=graph, _vertices=frozen(vertices), _spent=spent, _turns=ends)


def no_route(graph: Graph, start: Cell, goal: Cell) -> NoRouteError:
    cause = "barriers, or the limits on steps and slopes, cut them off from each other."
    if graph.rule.ground == math.inf:
        from yomp._terrain.ways.places import closest_approach

        cause = closest_approach(graph, np.array(start), np.array(goal))
    ends = (graph.georef.cell_text(as_cell(point)) for point in (start, goal))
    return NoRouteError("There is no route from {} to {}: {}".format(*ends, cause))


def read_route(solver: Solver, field: CostField, seeds: CellValues, cell: Cell, *, homeward: bool = False) -> Route:
    """The way from the seeds to a reached cell or, if `homeward`, from the cell to the seeds."""
    cells, spent = path = solver.trace(field, seeds, cell)
    if solver.graph.ways:
        return _over_ways(solver.graph, path, homeward=homeward)
    cost = float(spent[-1])
    if homeward:
        cells = cells[::-1]
        spent = cost - spent[::-1] + solver.graph.start_costs(cells)
    if solver.graph.rule.is_any_angle and len(cells) > 1:
        return _straightened(solver.graph, CellValues(cells, spent))
    return Route(cost=cost, _graph=solver.graph, _vertices=frozen(cells.copy()), _spent=spent)


def concatenate(legs: Sequence[Route], *, pay_twice: bool = False) -> Route:
    """One route of legs that meet end to end. The start cost where they meet is not paid, unless `pay_twice`."""
    if len(legs) == 1:
        return legs[0]
    graph, vertices, spent, vias, cost = legs[0]._graph, [legs[0]._vertices], [legs[0]._spent], [], legs[0].cost
    for leg in legs[1:]:
        vias.append(sum(map(len, vertices)) - 1)
        before = cost - (0.0 if pay_twice else float(graph.start_costs(leg.cells[:1])[0]))
        vertices.append(leg._vertices[1:])
        spent.append(before + leg._spent[1:])
        cost = before + leg.cost
    joined, turns = frozen(np.concatenate(vertices)), None
    if any(leg._turns is not None for leg in legs):
        turns = np.unique(
            np.concatenate(
                [
                    at + (leg._turns if leg._turns is not None else [0])
                    for at, leg in zip(np.r_[0, vias], legs, strict=True)
                ]
            )
        )
    whole = Route(
        cost=cost, _graph=graph, _vertices=joined, _spent=np.concatenate(spent), _turns=turns, _vias=tuple(vias)
    )
    if not graph.ways:
        return whole
    parts: Any = legs
    heights = (
        np.concatenate([parts[0]._heights[:1], *(leg._heights[1:] for leg in parts)])
        if graph.layers.has_heights
        else None
    )
    return dataclasses.replace(whole, _ways=np.concatenate([leg._ways for leg in parts]), _way_heights=heights)


def warn_of_steep_ground(ways: Sequence[Route]) -> None:
    if ways[0]._graph.rule.is_for_walkers and (said := _steep_ground(max(ways, key=lambda way: way.steepest or 0))):
        warn(said)


def _mark_steep_ground(ways: Sequence[Route]) -> None:
    """Give each of many routes its own warning, but say only the worst. Their slopes are read at once."""
    if ways and ways[0]._graph.rule.is_for_walkers:
        slopes = ways[0]._graph.layers.slopes_at(np.concatenate([way.cells for way in ways]))
        for way, own in zip(ways, np.split(slopes, np.cumsum([len(way.cells) for way in ways])), strict=False):
            if way._ways is None:
                vars(way)["_slopes"] = own
            way._warned(filter(None, [_steep_ground(way)]))
        warn_of_steep_ground(ways)


def _steep_ground(way: Route) -> str | None:
    assert way._slopes is not None
    if not (steepest := way._slopes.max()) > STEEP:
        return None
    georef = way._graph.georef
    where = georef.cell_text(as_cell(way.cells[way._slopes.argmax()]))
    remedy = f"To keep off such ground, use --max-slope {STEEP:.0f} (max_slope=)."
    if georef.is_bare:
        remedy = "Cells are taken to be 1 m across: if they are not, give --cell-size (cell_size=)."
    return f"The way crosses ground as steep as {steepest:.0f}° at {where}. {remedy}"
