"""What a question asks of the engine. One solver works in memory, and one on a cluster."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import Field
from yomp._grid.window import Cell, CellArray, as_point
from yomp._runtime.errors import InputError
from yomp._runtime.progress import Progress
from yomp._search.layout import LABELS, LENGTHS
from yomp._terrain.graph import Graph

Outcome = TypeVar("Outcome")
Take = Callable[[int, Outcome], None]  # a job's index, and its outcome
FICKLE_MODEL = "The model gave different costs for the same step. Make it depend on rise and run alone."
NO_GOALS = np.empty((0, 2), np.int64)


class CellValues(NamedTuple):
    """The seeds of a search, or a path with the cost at each cell."""

    cells: CellArray
    values: NDArray[Any]

    def where(self, chosen: Any) -> "CellValues":
        return CellValues(self.cells[chosen], self.values[chosen])

    def plus(self, *others: "CellValues") -> "CellValues":
        return CellValues(*(np.concatenate(arrays) for arrays in zip(self, *others, strict=True)))


def seeds_at(graph: Graph, cells: CellArray, costs: Any = 0.0) -> CellValues:
    return CellValues(cells, costs + graph.start_costs(cells))


class Query(NamedTuple):
    """Costs are exact at the `goals` and on the ways to them or, with no goals, at every cell within `budget`.

    With two goals or more, they are also exact at every cell that costs no more than the dearest goal.
    Cells that do not matter hold inf or, given goals or a home, an overestimate.
    """

    seeds: CellValues
    reverse: bool = False  # costs are of the way to the seeds, not from them
    budget: float = math.inf
    goals: CellArray = NO_GOALS
    home: CellArray = NO_GOALS  # one cell: only the cells on a trip to it within the budget matter


class CostField(ABC):
    """A finished search."""

    seeds: CellValues
    values: Field

    def at(self, cells: CellArray) -> NDArray[Any]:
        return self.values.at(cells)

    @abstractmethod
    def descend(self, cell: Cell) -> CellValues:
        """The path to a cell from as far back as values strictly fall, with the costs along it."""


class Solver(ABC):
    """Functions that a solver is handed must pickle, since they may run elsewhere."""

    graph: Graph
    progress: Progress | None

    @abstractmethod
    def search(self, query: Query) -> CostField: ...

    @abstractmethod
    def search_along(self, settled: Any, measure: int, seeds: CellValues, goals: CellArray, stage: str) -> CostField:
        """Spread LABELS or LENGTHS along the cheapest ways of one of this solver's fields."""

    @abstractmethod
    def run(self, stage: str, jobs: Sequence[Callable[["Solver"], Outcome]]) -> list[Outcome]:
        """Run jobs that are independent of each other."""

    def run_in_memory(self, stage: str, jobs: Sequence[Callable[["Solver"], Outcome]]) -> list[Outcome]:
        """As `run`, for many jobs whose searches each fit in memory and whose outcomes are small."""
        outcomes: list[Any] = [None] * len(jobs)
        self.stream(stage, jobs, outcomes.__setitem__)
        return outcomes

    @abstractmethod
    def stream(self, stage: str, jobs: Sequence[Callable[["Solver"], Outcome]], take: Take[Outcome]) -> None:
        """As `run_in_memory`, but keep no outcome: hand each to `take`, one at a time and in any order."""

    @abstractmethod
    def combine(self, function: Callable[..., NDArray[np.float64]], *fields: Field) -> Field:
        """The field of `function(graph, window, *arrays)`, where all of `fields` have values."""

    @abstractmethod
    def map_blocks(self, function: Callable[..., Outcome], field: Field) -> list[Outcome]:
        """`function(graph, window, array)` for each block of a field."""

    @abstractmethod
    def lowest(self, jobs: Sequence[Callable[["Solver"], Field]]) -> tuple[Field, Field]:
        """For each cell, the lowest value in the fields that the jobs make, and the first job that gives it."""

    def paths(self, stage: str, pairs: Sequence[tuple[Cell, Cell]]) -> list[CellValues | None]:
        """For each start and goal, the cheapest path, or None if there is none."""
        return self.run(stage, [functools.partial(_path, *pair) for pair in pairs])

    def begin(self, **question: Any) -> None:  # noqa: B027
        """Told, before the first search, all that sets a question apart, for a solver that can resume one."""

    def detached(self) -> "Solver":
        """A solver for a result to keep, and ask more of later."""
        return self

    @abstractmethod
    def reporting_to(self, progress: Progress) -> "Solver":
        """The same solver, for a later question that shows progress of its own."""

    def labels(self, field: CostField, labels: NDArray[np.int64]) -> Field:
        """For each cell, the lowest label among the seeds that its cheapest ways come from; -1 for none."""
        winners = CellValues(field.seeds.cells, labels).where(field.at(field.seeds.cells) == field.seeds.values)
        return self.search_along(field, LABELS, winners, NO_GOALS, "Finding catchments").values

    def trace(self, field: CostField, seeds: CellValues, cell: Cell, ties: CellArray = NO_GOALS) -> CellValues:
        """A cheapest path from one of `seeds` to a reached cell, in the order that the search went.

        `ties` are all the cells that would do as well. The path passes none of them before its end.
        """
        starts = starts_of(field, seeds)
        path = field.descend(cell)
        if not (starts == path.cells[0]).all(axis=1).any():
            # The walk met a plateau of free steps, or chose another seed in a tie.
            lengths = self.lengths(field, starts, goals := ties if len(ties) else np.array([cell]))
            path = lengths.descend(as_point(goals[lengths.at(goals).argmin()]) if len(ties) else cell)
            if not (starts == path.cells[0]).all(axis=1).any():
                raise InputError(FICKLE_MODEL)
        return path

    def lengths(self, field: CostField, starts: CellArray, goals: CellArray) -> CostField:
        """Measured along a field's cheapest ways alone. They fall strictly all the way, and by a short line."""
        return self.search_along(field, LENGTHS, CellValues(starts, np.zeros(len(starts))), goals, "Tracing")


def starts_of(field: CostField, seeds: CellValues) -> CellArray:
    """The seeds that no other reaches for less."""
    return seeds.cells[field.at(seeds.cells) == seeds.values]


def _path(start: Cell, goal: Cell, solver: Solver) -> CellValues | None:
    field = solver.search(Query(seeds_at(solver.graph, np.array([start])), goals=(goals := np.array([goal]))))
    return solver.trace(field, field.seeds, as_point(goal)) if field.at(goals)[0] < math.inf else None
