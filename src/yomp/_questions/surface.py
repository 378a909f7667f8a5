"""What does it cost to reach each cell from the nearest source?"""

import functools
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.features import Feature
from yomp._grid.field import BlankField, Field, MappedField
from yomp._grid.places import Place
from yomp._grid.window import Position, Window, as_cell, as_position
from yomp._questions.areas import Catchments, FromSources, Isochrones
from yomp._questions.budgets import Reached, round_trips, warn_of_budget
from yomp._questions.readings import Reading, cost_noun
from yomp._questions.result import keeps_warnings
from yomp._questions.route import read_route
from yomp._questions.route_result import Route, concatenate
from yomp._questions.sources import Sources, gather_sources
from yomp._questions.steep_ground import warn_of_steep_ground
from yomp._runtime.arrays import Floats
from yomp._runtime.errors import InputError, NoRouteError
from yomp._runtime.progress import Progress
from yomp._search.executor import Executor
from yomp._search.paths import spread_labels
from yomp._search.solver import CostField, Query, Seeds, seeds_at
from yomp._search.thread_executor import on_threads
from yomp._terrain.graph import Graph
from yomp._terrain.positions import open_positions
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, as_amount, counted, round_levels

DIRECTIONS = {"out": "from", "back": "back to", "round-trip": "there and back from"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Surface(FromSources):
    """The cost of every cell. Its geometry is isochrones at round levels."""

    unit: str
    direction: str
    budget: float
    _executor: Executor
    _searched: CostField | None  # what labels and routes can be read from, if one search was enough
    _known_labels: Field | None

    @functools.cached_property
    def values(self) -> Floats:
        """The cost of each cell, inf where it was not reached."""
        return self._array()

    @functools.cached_property
    def nearest(self) -> NDArray[np.int32]:
        """The index of each cell's source, -1 where it was not reached. The first source wins a tie."""
        return self.catchments()._array()

    @property
    def reachable(self) -> int:
        """How many cells were reached."""
        return self._reached.cells

    @property
    def area_km2(self) -> float | None:
        """That of the cells reached; None on a grid with no real lengths."""
        return self._reached.extent(self._graph).area_km2

    @property
    def highest(self) -> float:
        """The cost of the dearest cell reached."""
        return self._reached.highest

    @keeps_warnings
    def route_to(self, place: Place) -> Route:
        """The way that a cell's cost stands for: out to it, back from it, or both."""
        graph = self._graph
        cell = as_position((points := open_positions(graph, [place], "The place"))[0])
        if (seeds := self._seeds_for(points)) is None:
            cause = "barriers cut it off" if self.budget == math.inf else "it is cut off, or beyond the budget"
            cause = cause if not graph.keeps_to_ways else "no way leads there, or none within the budget"
            raise NoRouteError(f"The surface did not reach {graph.georef.cell_text(as_cell(cell))}: {cause}.")
        found = self._way(seeds, cell, homeward=self.direction == "back")
        if self.direction == "round-trip":
            found = concatenate(
                [found, self._way(seeds_at(graph, seeds.positions), cell, homeward=True)], pay_twice=True
            )
        warn_of_steep_ground([found])
        return found

    def isochrones(self, levels: Iterable[Any]) -> Isochrones:
        """The areas within each of some costs or durations, as polygons."""
        amounts = as_levels(levels, self.unit, self.budget)
        return Isochrones(levels=amounts, _direction=self.direction, _field=self._field, **self._shared())

    def catchments(self) -> Catchments:
        """`nearest`, as a result that has polygons and can be written and drawn."""
        return Catchments(_field=self._labels, **self._shared())

    @functools.cached_property
    def _reached(self) -> Reached:
        return Reached.of(self._executor, self._field)

    @functools.cached_property
    def _cut_off(self) -> int:
        """The open cells that no way leads to. With a budget, or kept to the ways, that is not known."""
        raster = self._graph.georef.window
        if self.budget < math.inf or self._graph.keeps_to_ways or self.reachable == raster.size:
            return 0
        return sum(self._executor.map_blocks(_count_open, BlankField(raster))) - self.reachable

    @functools.cached_property
    def _labels(self) -> Field:
        if len(self._sources.names) == 1:
            return MappedField(self._field, _lone_label)
        return self._known_labels or spread_labels(self._executor.solver, self._searched, self._sources.labels)  # type: ignore[arg-type]

    def _shared(self) -> dict[str, Any]:
        return {"_graph": self._graph, "_sources": self._sources, "_warnings": self._warnings, "_surface": self}

    def _seeds_for(self, points: NDArray[Any]) -> Seeds | None:
        """Those that the way to one place starts among, or None if it was not reached."""
        sources = self._sources
        if not self._graph.ways:
            return sources.of(int(self._labels.at(points)[0])) if self._field.at(points)[0] < math.inf else None
        # The place need not be at its cell's centre, so the cell's cost and source may not be its own.
        if self._searched:
            return sources.seeds if self._searched.at(points)[0] < math.inf else None
        here, costs = seeds_at(self._graph, points), np.full((2, len(sources.names)), math.inf)
        for reverse in (False, True):
            field = self._executor.solver.search(Query(here, reverse, self.budget))
            np.minimum.at(costs[int(reverse)], sources.labels, field.at(sources.seeds.positions))
        trips = costs.sum(axis=0) + sources.start_costs
        return sources.of(int(trips.argmin())) if trips.min() <= self.budget and trips.min() < math.inf else None

    def _way(self, seeds: Seeds, cell: Position, *, homeward: bool) -> Route:
        field = self._searched or self._executor.solver.search(Query(seeds, reverse=homeward, goals=np.array([cell])))
        return read_route(self._executor, field, seeds, cell, homeward=homeward)

    def _caption(self) -> tuple[str, list[str]]:
        sources, highest = counted(len(self._sources.names), "source"), amount_text(self.highest, self.unit)
        farthest = f"the farthest at {highest}" if self.reachable else "all beyond the budget"
        share = self._cut_off / max(self._cut_off + self.reachable, 1)
        of_ground = f", {share:.1%} of the ground" if share >= 0.001 else ""
        details = [f"Cut off: {counted(self._cut_off, 'open cell')}{of_ground}"] if share else []
        return (
            f"{self._reached.extent(self._graph)} reached {DIRECTIONS[self.direction]} {sources}, {farthest}",
            details,
        )

    def _readings(self) -> list[Reading]:
        way = {"out": "out", "back": "back", "round-trip": "there and back"}[self.direction]
        absent = (
            "Not reached" if self.budget == math.inf else f"Not reached within {amount_text(self.budget, self.unit)}"
        )
        names = [self._sources.name(label) for label in range(len(self._sources.names))]
        return [
            Reading(f"{cost_noun(self.unit)} {way}", self._field.over, self.unit, absent),
            Reading("Source", self._labels.over, names=names),
        ]

    def _summary(self) -> dict[str, Any]:
        names = "unit", "direction", "budget", "reachable", "area_km2", "highest"
        return {name: getattr(self, name) for name in names}

    def _features(self) -> list[Feature]:
        return self.isochrones(round_levels(min(self.budget, self.highest * 1.01), self.unit))._features()


def surface(
    terrain: Terrain,
    sources: Any,
    *,
    direction: str = "out",
    budget: Any = None,
    start_costs: Any = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Surface:
    """The cost `out` from the nearest source to each cell, `back` to it, or for a `round-trip` from the same one.

    `sources` is a list of places or Shapely geometries, a GeoDataFrame, or a raster in which each non-zero value
    is a source. `start_costs` has one cost for each, paid once. Cells beyond `budget` are not reached.
    """
    return find_surface(on_threads(terrain, threads, progress), sources, direction, budget, start_costs)


@keeps_warnings
def find_surface(executor: Executor, sources: Any, direction: str, budget: Any, start_costs: Any) -> Surface:
    check_direction(direction)
    graph, searched, labels = executor.graph, None, None
    limit = math.inf if budget is None else as_amount(budget, graph.unit, "The budget")
    given = gather_sources(graph, sources, start_costs)
    executor.begin(sources=given, direction=direction, budget=limit)
    if direction != "round-trip":
        searched = executor.solver.search(Query(given.seeds, reverse=direction == "back", budget=limit))
        costs = searched.values
    elif graph.is_directed:
        # The source nearest on the way out need not be the nearest on the way back, so each is searched alone.
        jobs = [functools.partial(_round_trips, given, label, limit) for label in range(len(given.names))]
        costs, labels = executor.lowest(jobs)
    else:
        # A round trip is then twice the way out, with half of each start cost.
        halves = given.seeds._replace(values=given.seeds.values - given.start_costs[given.labels] / 2)
        half = executor.solver.search(Query(halves, budget=limit / 2))
        labels = spread_labels(executor.solver, half, given.labels) if len(given.names) > 1 else None
        costs = executor.combine(_doubled, half.values)
    found = Surface(
        unit=graph.unit,
        direction=direction,
        budget=limit,
        _graph=graph,
        _sources=given,
        _field=costs,
        _executor=executor.reporting_to(None),
        _searched=searched,
        _known_labels=labels,
    )
    if limit < math.inf:
        warn_of_budget(graph, limit, found._reached, given.cell_count)
    return found


def _round_trips(sources: Sources, label: int, budget: float, executor: Executor) -> Field:
    return round_trips(executor, sources.of(label), budget)


def _count_open(graph: Graph, window: Window, _: Floats) -> int:
    return int(np.count_nonzero(graph.layers.read(window).open_in(window)))


def _doubled(graph: Graph, window: Window, costs: Floats) -> Floats:
    return np.multiply(costs, 2, out=costs)


def _lone_label(costs: Floats) -> NDArray[np.int32]:
    return np.subtract(costs < math.inf, 1, dtype=np.int32)


def check_direction(direction: Any) -> None:
    if not isinstance(direction, str) or direction not in DIRECTIONS:
        raise InputError(f"direction must be out, back or round-trip, not {direction!r}.")


def listed_levels(given: Any) -> Iterable[Any]:
    """One level or several. Text may list them, as in 30min,1h, but a comma between digits is part of a number."""
    if isinstance(given, str):
        return re.split(r";|(?<=\D),|,(?=\s)", given)
    return given if hasattr(given, "__iter__") else [given]


def as_levels(levels: Any, unit: str, budget: float) -> tuple[float, ...]:
    amounts = tuple(sorted({as_amount(level, unit, "An isochrone level") for level in listed_levels(levels)}))
    if not amounts or amounts[-1] == math.inf:
        raise InputError("Isochrones need one or more finite levels, such as 1h,2h.")
    if amounts[-1] > budget * (1 + 1e-9):
        raise InputError(
            f"The isochrone at {amount_text(amounts[-1], unit)} lies beyond the budget of "
            f"{amount_text(budget, unit)}. Raise the budget, or drop that level."
        )
    return amounts
