"""The solver that searches in memory, on a window that grows only as far as the question needs."""

import functools
import math
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import ArrayField, Field
from yomp._grid.window import Cell, CellArray, Window
from yomp._runtime.kernel import load
from yomp._runtime.memory import require_memory
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search import batch
from yomp._search.ground_solver import GroundSolver
from yomp._search.layout import SIDE
from yomp._search.search import Search
from yomp._search.solver import CellValues, CostField, Outcome, Query, Solver, Take
from yomp._search.space import SearchSpace, kernels_for, move_kernels
from yomp._terrain.graph import Graph
from yomp._terrain.terrain import Terrain, graph_of

_GOAL_MARGIN, _BUDGET_MARGIN = 32, 96  # cells round the places, in the first window


class MemoryCostField(CostField):
    def __init__(self, space: SearchSpace, seeds: CellValues) -> None:
        self.space, self.seeds, self.values = space, seeds, space.values

    def __reduce__(self) -> tuple[Any, ...]:
        return MemoryCostField, (self.space, self.seeds)  # `values` is a view

    def descend(self, cell: Cell) -> CellValues:
        return self.space.descend(cell)


class MemorySolver(GroundSolver):
    def __init__(self, graph: Graph, pool: ThreadPool) -> None:
        self.graph, self.progress, self._pool = graph, pool.progress, pool

    @classmethod
    def of(cls, terrain: Terrain, threads: int | None, progress: Progress | None) -> "MemorySolver":
        return cls(graph_of(terrain), ThreadPool.of(threads, progress))

    def _search(self, query: Query, ways: Any) -> CostField:
        seeds, reverse, budget, goals, home = query
        starts, ends = ways.places if ways else (seeds.cells, goals)
        window = _first_window(self.graph.georef.window, starts, ends, budget)
        space, front = SearchSpace.blank(self.graph, window, self._pool, reverse), seeds
        while True:
            search = Search(space, budget, home, False) if len(home) else Search(space, budget, goals, ways=ways)
            if not any(sides := search.run(front, self._pool).open_sides()):
                break
            space, front = _grow(space, sides, self._pool)
            if ways:
                offers = ways.offers()
                front = front.plus(
                    offers.where(space.window.holds(offers.cells) & (offers.values < space.values.at(offers.cells)))
                )
        space.drop_above(budget)
        return MemoryCostField(space, seeds)

    def _search_along(
        self, settled: Any, measure: int, seeds: CellValues, goals: CellArray, stage: str, ways: Any
    ) -> CostField:
        search = Search(settled.space.along(measure, self._pool), goals=goals, ways=ways)
        return MemoryCostField(search.run(seeds, self._pool, stage).space, seeds)

    def run(self, stage: str, jobs: Sequence[Callable[[Solver], Outcome]]) -> list[Outcome]:
        def on_share(job: Callable[[Solver], Outcome], pool: ThreadPool) -> Outcome:
            return job(MemorySolver(self.graph, pool))

        load(*kernels_for(self.graph.rule), move_kernels(self.graph.rule).descend)  # here, where Ctrl-C is heard
        return self._pool.run(stage, [functools.partial(on_share, job) for job in jobs])

    def stream(self, stage: str, jobs: Sequence[Callable[[Solver], Outcome]], take: Take[Outcome]) -> None:
        lock = threading.Lock()

        def hand_over(index: int, solver: Solver) -> None:
            outcome = jobs[index](solver)
            with lock:
                take(index, outcome)

        self.run(stage, [functools.partial(hand_over, index) for index in range(len(jobs))])

    def paths(self, stage: str, pairs: Sequence[tuple[Cell, Cell]]) -> list[CellValues | None]:
        if not batch.suits(self.graph, len(pairs)):
            return super().paths(stage, pairs)
        found: list[Any] = batch.find_paths(self.graph, pairs, self._pool, stage)
        if given_up := [index for index, path in enumerate(found) if path is False]:
            for index, path in zip(given_up, super().paths(stage, [pairs[index] for index in given_up]), strict=True):
                found[index] = path
        return found

    def combine(self, function: Callable[..., NDArray[np.float64]], *fields: Field) -> Field:
        window = functools.reduce(Window.intersection, (field.window for field in fields))
        return ArrayField(window, function(self.graph, window, *(field.over(window) for field in fields)))

    def map_blocks(self, function: Callable[..., Outcome], field: Field) -> list[Outcome]:
        blocks, outcomes = list(field.blocks()), []
        for block in blocks:
            outcomes.append(function(self.graph, block, field.over(block)))
            if self.progress and len(blocks) > 1:
                self.progress("Summing up", len(outcomes) / len(blocks))
        return outcomes

    def lowest(self, jobs: Sequence[Callable[[Solver], Field]]) -> tuple[Field, Field]:
        best: list[Field] = []

        def add(label: int, field: Field) -> None:
            best[:] = _lowered(best[0], best[1], field, label) if best else (field, _labelled(field, label))

        self.stream("Searching", jobs, add)
        return best[0], best[1]

    def detached(self) -> Solver:
        return MemorySolver(self.graph, ThreadPool(self._pool.threads))

    def reporting_to(self, progress: Progress) -> Solver:
        return MemorySolver(self.graph, ThreadPool(self._pool.threads, progress))


def _first_window(raster: Window, sources: CellArray, goals: CellArray, budget: float) -> Window:
    if len(goals) == 0 and budget == math.inf:
        return raster
    window = Window.around(np.concatenate([sources, goals]))
    margin = _GOAL_MARGIN + max(window.shape) // 2 if len(goals) else _BUDGET_MARGIN
    return _rounded_up(window.grown(margin), raster)


def _grow(space: SearchSpace, sides: tuple[bool, ...], pool: ThreadPool) -> tuple[SearchSpace, CellValues]:
    """Widen the window by half towards each open side, keeping all that has been found. Gives the front too."""
    graph, (top, left, bottom, right), reach = space.graph, space.window, max(*space.window.shape, SIDE) // 2
    up, back, down, on = (reach * side for side in sides)
    window = _rounded_up(Window(top - up, left - back, bottom + down, right + on), graph.georef.window)
    grown = SearchSpace.blank(graph, window, pool, space.reverse)
    common = space.padded.intersection(grown.padded)
    grown.array[common.within(grown.padded)] = space.array[common.within(space.padded)]
    rim = CellValues(cells := space.padded.rim(2 * graph.rule.halo), grown.values.at(cells))
    return grown, rim.where(rim.values < math.inf)


def _rounded_up(window: Window, raster: Window) -> Window:
    window = window.intersection(raster)
    return raster if window.size > raster.size // 2 else window


def _labelled(field: Field, label: int) -> Field:
    return ArrayField(field.window, np.where(field.whole() < math.inf, np.int32(label), np.int32(-1)), -1)


def _lowered(best: Field, labels: Field, field: Field, label: int) -> tuple[Field, Field]:
    whole = best.window.union(field.window)
    require_memory(12 * (whole.size - best.window.size), "Joining the round trips")
    best, labels = (ArrayField(whole, each.over(whole), each.missing) for each in (best, labels))
    costs, old_costs, old_labels = field.whole(), best.over(field.window), labels.over(field.window)
    wins = (costs < old_costs) | ((costs == old_costs) & (label < old_labels))
    old_costs[wins], old_labels[wins] = costs[wins], label
    return best, labels
