"""The solver that searches block by block, and keeps its fields in a work folder."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import Field
from yomp._grid.window import CellArray, as_cell
from yomp._runtime.errors import InputError
from yomp._runtime.progress import Progress
from yomp._search.ground_solver import GroundSolver
from yomp._search.layout import LABELS
from yomp._search.solver import CellValues, CostField, Outcome, Query, Solver, Take
from yomp._terrain.terrain import Terrain, graph_of
from yomp.cluster import _tasks
from yomp.cluster._exchange import Exchange
from yomp.cluster._scheduler import Scheduler
from yomp.cluster._store import Store, StoredField, Tiling
from yomp.cluster._tasks import Pass
from yomp.cluster._workspace import MANIFEST, Folder, Workspace, digest

DEFAULT_BLOCK_SIZE = 2048
_SMALLEST_BLOCK, _LARGEST_BLOCK = 4, 16384


class ClusterSolver(GroundSolver):
    """The names of its stores are part of the work folder's format."""

    def __init__(
        self,
        terrain: Terrain,
        client: Any,
        progress: Progress | None,
        block_size: int = DEFAULT_BLOCK_SIZE,
        work_dir: Folder = None,
    ) -> None:
        self.graph, self.progress, self._work_dir = graph_of(terrain), progress, work_dir
        if not (isinstance(block_size, int | np.integer) and _SMALLEST_BLOCK <= block_size <= _LARGEST_BLOCK):
            raise InputError(
                f"The block size must be from {_SMALLEST_BLOCK} to {_LARGEST_BLOCK:,} cells, not {block_size!r}."
            )
        self._tiling = Tiling(self.graph.georef.window, int(block_size), self.graph.rule.halo)
        self._scheduler = Scheduler(client, self.graph, progress)
        self._stores: list[Store] = []

    def begin(self, **question: Any) -> None:
        self._workspace = Workspace(self._work_dir, self.graph, question | {"block_size": self._tiling.side})
        self._scheduler.check_shared([self._workspace.path / MANIFEST])

    def _search(self, query: Query, ways: Any) -> CostField:
        seeds, reverse, budget, goals, _ = query
        is_lone = len(goals) > 0 and (goals == goals[0]).all()
        goal, more = as_cell(goals[0]) if is_lone else None, ways.fingerprint if ways else ()
        work = Pass(self._store(f"costs-{digest(seeds, reverse, budget, goal, *more)}"), reverse)
        return Exchange(self._scheduler, work, seeds, budget=budget, goal=goal, ways=ways).run("Searching")

    def _search_along(
        self, settled: Any, measure: int, seeds: CellValues, goals: CellArray, stage: str, ways: Any
    ) -> CostField:
        goal, more = as_cell(goals[0]) if len(goals) else None, ways.fingerprint if ways else ()
        if measure == LABELS:
            store = self._store("labels", np.uint32)
        else:
            starts = CellValues(seeds.cells, settled.at(seeds.cells))
            store = self._store(f"lengths-{digest(settled.work.store.path.name, starts, goal, *more)}")
        work = Pass(store, settled.work.reverse, measure, settled.work.store)
        return Exchange(self._scheduler, work, seeds, goal=goal, settled=settled, ways=ways).run(stage)

    def run(self, stage: str, jobs: Sequence[Callable[[Solver], Outcome]]) -> list[Outcome]:
        return [job(self) for job in jobs]

    def stream(self, stage: str, jobs: Sequence[Callable[[Solver], Outcome]], take: Take[Outcome]) -> None:
        self._scheduler.stream(stage, _tasks.solve_in_memory, [(job,) for job in jobs], take)

    def combine(self, function: Callable[..., NDArray[np.float64]], *fields: Any) -> Field:
        sources = [field.store for field in fields]
        target = self._store(f"combined-{digest(*(store.path.name for store in sources))}")
        blocks = sorted(set.intersection(*(set(store.blocks()) for store in sources)))
        self._scheduler.gather("Adding up", _tasks.combine, [(function, sources, target, block) for block in blocks])
        return StoredField(target)

    def map_blocks(self, function: Callable[..., Outcome], field: Field) -> list[Outcome]:
        return self._scheduler.gather(
            "Summing up", _tasks.apply, [(function, field, block) for block in field.blocks()]
        )

    def lowest(self, jobs: Sequence[Callable[[Solver], Any]]) -> tuple[Field, Field]:
        best, labels = self._store("round-trips"), self._store("labels", np.uint32)
        for label, job in enumerate(jobs):
            if not (added := self._workspace.path / f"added-{label}").exists():
                self._stores.clear()
                store = job(self).store
                calls = [(store, best, labels, block, label) for block in store.blocks()]
                self._scheduler.gather("Joining round trips", _tasks.lower, calls)
                added.touch()
                for spent in self._stores:
                    spent.remove()
        return StoredField(best), StoredField(labels)

    def reporting_to(self, progress: Progress) -> Solver:
        solver = copy.copy(self)
        solver.progress, solver._scheduler = progress, copy.copy(self._scheduler)  # noqa: SLF001
        solver._scheduler.progress = progress  # noqa: SLF001
        return solver

    def _store(self, name: str, dtype: type = np.float64) -> Store:
        self._stores.append(Store(self._workspace.path / name, self._tiling, dtype, self._workspace).create())
        return self._stores[-1]
