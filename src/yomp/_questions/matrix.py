"""What does it cost to go from each of some places to each of some others?"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import CellArray
from yomp._questions.result import ARRAY, MAP, TABLE, Result, Table, Waypoint, as_cell, check_terrain, frozen
from yomp._questions.sources import named_places
from yomp._runtime.errors import InputError
from yomp._runtime.memory import require_memory
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.in_memory import search, start_from
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, counted, shorten

_LARGEST_SHOWN = 8


@dataclass(frozen=True)
class Ends:
    """One side of a matrix."""

    cells: CellArray
    names: Sequence[str]

    @classmethod
    def of(cls, terrain: Terrain, given: Any, role: str) -> "Ends":
        places, names = named_places(given)
        if len(places) == 0:
            raise InputError(f"There is no {role.lower()}. Give at least one place.")
        return cls(terrain._open_cells(places, role), [name or str(number) for number, name in enumerate(names, 1)])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Matrix(Result):
    """`costs[i, j]` is the cost from origin i to destination j, inf where there is no route."""

    costs: NDArray[np.float64]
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
        rows, cols = self.costs.shape
        lines = [f"Costs from {counted(rows, 'origin')} to {counted(cols, 'destination')}"]
        if cut_off := int(np.isinf(self.costs).sum()):
            lines.append(f"No route for {counted(cut_off, 'pair')}")
        if max(rows, cols) <= _LARGEST_SHOWN:
            table = [["from \\ to", *map(shorten, self._destinations.names)]]
            for name, costs in zip(self._origins.names, self.costs, strict=True):
                table.append([shorten(name), *(amount_text(cost, self.unit) for cost in costs)])
            lines += aligned(table)
        return "\n".join(lines)

    def _summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("costs", "unit", "origins", "destinations")}

    def _array(self) -> NDArray[np.float64]:
        return self.costs

    def _table(self) -> Table:
        rows = ([name, *costs.tolist()] for name, costs in zip(self._origins.names, self.costs, strict=True))
        return ["from", *self._destinations.names], rows

    def _waypoints(self) -> list[Waypoint]:
        sides = {"source": self._origins} | ({} if self._destinations is self._origins else {"end": self._destinations})
        return [
            Waypoint(name, as_cell(cell), kind)
            for kind, ends in sides.items()
            for name, cell in zip(ends.names, ends.cells, strict=True)
        ]


def matrix(
    terrain: Terrain,
    origins: Any,
    destinations: Any = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Matrix:
    """The cost of the cheapest route from each origin to each destination (by default, the origins again)."""
    starts, ends = ends_of(terrain, origins, destinations)
    near, far, reverse = smaller_side_first(starts, ends)
    jobs = [functools.partial(costs_between, terrain, cell, far, reverse=reverse) for cell in near]
    return matrix_of(terrain, starts, ends, ThreadPool.of(threads, progress).side_by_side("Searching", jobs))


def ends_of(terrain: Terrain, origins: Any, destinations: Any) -> tuple[Ends, Ends]:
    check_terrain(terrain)
    starts = Ends.of(terrain, origins, "Origin")
    ends = starts if destinations is None else Ends.of(terrain, destinations, "Destination")
    rows, cols = len(starts.cells), len(ends.cells)
    require_memory(16 * rows * cols, f"A matrix of {rows:,} x {cols:,} costs", "Ask for it in parts.")
    return starts, ends


def smaller_side_first(starts: Ends, ends: Ends) -> tuple[CellArray, CellArray, bool]:
    """The cells to search from, those to reach, and whether steps are then reversed."""
    reverse = len(ends.cells) < len(starts.cells)
    return (ends.cells, starts.cells, True) if reverse else (starts.cells, ends.cells, False)


def matrix_of(terrain: Terrain, starts: Ends, ends: Ends, lines: Sequence[NDArray[np.float64]]) -> Matrix:
    costs = np.stack(lines, axis=int(smaller_side_first(starts, ends)[2]))
    return Matrix(costs=frozen(costs), unit=terrain.unit, _origins=starts, _destinations=ends, _terrain=terrain)


def costs_between(
    terrain: Terrain,
    cell: CellArray,
    others: CellArray,
    pool: ThreadPool,
    *,
    reverse: bool = False,
    budget: float = math.inf,
) -> NDArray[np.float64]:
    """From one cell to each of `others` or, reversed, from each to it. Stops once they are all settled."""
    seeds = start_from(terrain, cell[None])
    return search(terrain, seeds, pool, reverse=reverse, budget=budget, goals=others).at(others)


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """Lines of text with the first column set left and the others right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in table]
