"""What does it cost to go from each of some places to each of some others?"""

import functools
import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Positions
from yomp._questions.ends import Ends
from yomp._questions.outlines import Outline
from yomp._questions.readings import Listing, cost_noun
from yomp._questions.result import ARRAY, MAP, TABLE, Result, Table, Waypoint, frozen, keeps_warnings
from yomp._runtime.arrays import Floats
from yomp._runtime.memory import require_memory
from yomp._runtime.progress import Progress
from yomp._search.executor import Executor
from yomp._search.solver import Query, seeds_at
from yomp._search.thread_executor import on_threads
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import aligned, amount_text, counted, shorten

_LARGEST_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Matrix(Result):
    """`costs[i, j]` is the cost from origin i to destination j, inf where there is no route."""

    costs: Floats
    unit: str
    _origins: Ends
    _destinations: Ends
    _OFFERS = frozenset({ARRAY, TABLE, MAP})

    @property
    def origins(self) -> list[str]:
        """The name of each row: its site's, or its number from 1."""
        return list(self._origins.names)

    @property
    def destinations(self) -> list[str]:
        return list(self._destinations.names)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.costs, dtype, copy=copy)

    def to_xarray(self) -> Any:
        """`costs` as an `xarray.DataArray`, labelled by origin and destination."""
        from yomp._grid.data_arrays import import_xarray

        coords = {"origin": self.origins, "destination": self.destinations}
        return import_xarray().DataArray(self.costs, coords, tuple(coords), "cost", {"units": self.unit})

    def __str__(self) -> str:
        lines = [self._caption()[0]]
        if cut_off := int(np.isinf(self.costs).sum()):
            lines.append(f"No route for {counted(cut_off, 'pair')}")
        if max(self.costs.shape) <= _LARGEST_SHOWN:
            table = [["from \\ to", *map(shorten, self._destinations.names)]]
            for name, costs in zip(self._origins.names, self.costs, strict=True):
                table.append([shorten(name), *(amount_text(cost, self.unit) for cost in costs)])
            lines += aligned(table)
        return "\n".join(lines)

    def _caption(self) -> tuple[str, list[str]]:
        rows, cols = self.costs.shape
        return f"Costs from {counted(rows, 'origin')} to {counted(cols, 'destination')}", []

    def _summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("costs", "unit", "origins", "destinations")}

    def _array(self) -> Floats:
        return self.costs

    def _table(self) -> Table:
        rows = ([name, *costs.tolist()] for name, costs in zip(self._origins.names, self.costs, strict=True))
        return ["from", *self._destinations.names], rows

    def _listings(self, start: datetime | None) -> list[Listing]:
        rows = (
            ([name, *(amount_text(cost, self.unit) for cost in costs)], [cell])
            for name, costs, cell in zip(self._origins.names, self.costs, self._origins.centres, strict=True)
        )
        header = ["From \\ to", *self._destinations.names]
        return [Listing(f"{cost_noun(self.unit)}s", header, rows, len(self.costs), is_matrix=True)]

    @property
    def _sides(self) -> dict[str, Ends]:
        return {"source": self._origins} | ({} if self._destinations is self._origins else {"end": self._destinations})

    def _waypoints(self) -> list[Waypoint]:
        return [waypoint for kind, ends in self._sides.items() for waypoint in ends.waypoints(kind)]

    def _outlined(self) -> list[Outline]:
        return [outline for kind, ends in self._sides.items() for outline in ends.outlines(self._graph, kind)]


def matrix(
    terrain: Terrain,
    origins: Any,
    destinations: Any = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Matrix:
    """The cost of the cheapest route from each origin to each destination (by default, the origins again).

    Each is a place, an area, or a value of a raster. A route between areas runs from edge to edge.
    """
    return find_matrix(on_threads(terrain, threads, progress), origins, destinations)


@keeps_warnings
def find_matrix(executor: Executor, origins: Any, destinations: Any) -> Matrix:
    starts = Ends.of(executor.graph, origins, "Origin")
    ends = starts if destinations is None else Ends.of(executor.graph, destinations, "Destination")
    rows, cols = len(starts), len(ends)
    require_memory(16 * rows * cols, f"A matrix of {rows:,} x {cols:,} costs", "Ask for it in parts.")
    reverse = cols < rows  # search from the smaller side
    near, far = (ends, starts) if reverse else (starts, ends)
    jobs = [functools.partial(_costs_to, far, near[index], reverse) for index in range(len(near))]
    costs = frozen(np.stack(executor.gather("Searching", jobs), axis=int(reverse)))
    return Matrix(costs=costs, unit=executor.graph.unit, _origins=starts, _destinations=ends, _graph=executor.graph)


def _costs_to(ends: Ends, start: Positions, reverse: bool, executor: Executor) -> Floats:
    return ends.costs_in(ends.search_from(executor, start, reverse=reverse))


def costs_between(
    cell: Positions, others: Positions, executor: Executor, *, reverse: bool = False, budget: float = math.inf
) -> Floats:
    """From one cell to each of `others` or, reversed, from each to it. Stops once they are all settled."""
    return executor.solver.search(
        Query(seeds_at(executor.graph, cell[None]), reverse=reverse, budget=budget, goals=others)
    ).at(others)
