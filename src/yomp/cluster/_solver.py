"""The searches of one question, in one work folder."""

import math
import os
from typing import Any

import numpy as np

from yomp._grid.window import Cell
from yomp._questions.route import Route, no_route, route_along
from yomp._questions.sources import Sources
from yomp._runtime.errors import InputError
from yomp._runtime.progress import Progress
from yomp._search.in_memory import start_from
from yomp._search.layout import LABELS, LENGTHS
from yomp._search.solver import starts_at
from yomp._search.tiled import NO_LABEL, Seeds
from yomp._terrain.terrain import Terrain
from yomp.cluster import _tasks
from yomp.cluster._exchange import Exchange
from yomp.cluster._scheduler import Scheduler
from yomp.cluster._store import Store, Tiling
from yomp.cluster._tasks import Pass
from yomp.cluster._workspace import MANIFEST, Workspace, digest

_SMALLEST_BLOCK, _LARGEST_BLOCK = 4, 16384


class Searches:
    def __init__(
        self,
        terrain: Terrain,
        client: Any,
        block_size: int,
        work_dir: str | os.PathLike[str] | None,
        progress: Progress | None,
        question: dict[str, Any],
    ) -> None:
        if not (isinstance(block_size, int | np.integer) and _SMALLEST_BLOCK <= block_size <= _LARGEST_BLOCK):
            raise InputError(
                f"The block size must be from {_SMALLEST_BLOCK} to {_LARGEST_BLOCK:,} cells, not {block_size!r}."
            )
        self.terrain, self.scheduler = terrain, Scheduler(client, terrain, progress)
        self._tiling = Tiling(terrain._georef.window, int(block_size), terrain._halo)
        self._workspace = Workspace(work_dir, terrain, question | {"block_size": int(block_size)})
        self.scheduler.check_shared([self._workspace.path / MANIFEST])

    def costs(
        self, seeds: Seeds, *, reverse: bool = False, budget: float = math.inf, goal: Cell | None = None
    ) -> Exchange:
        reverse = reverse and self.terrain._pricer is not None
        work = Pass(self._store(f"costs-{digest(seeds, reverse, budget, goal)}"), reverse)
        return Exchange(self.scheduler, work, seeds, budget=budget, goal=goal).run("Searching")

    def labels(self, settled: Exchange, seeds: Seeds, sources: Sources) -> Store:
        work = Pass(self._store("labels", np.uint32), settled.work.reverse, LABELS, settled.work.store)
        winners = Seeds(seeds.cells, sources.labels).where(settled.at(seeds.cells) == seeds.values)
        return Exchange(self.scheduler, work, winners, settled=settled).run("Finding catchments").work.store

    def route(self, settled: Exchange, seeds: Seeds, cell: Cell, *, homeward: bool = False) -> Route:
        """As `way_to`: where descending is not enough, a second search measures length along the cheapest ways."""
        seeds = seeds.where(settled.at(seeds.cells) == seeds.values)
        way = settled.descend(cell)
        if not starts_at(way.cells, seeds):
            store = self._store(f"lengths-{digest(settled.work.store.path.name, seeds, cell)}")
            work, starts = (
                Pass(store, settled.work.reverse, LENGTHS, settled.work.store),
                Seeds(seeds.cells, np.zeros(len(seeds.cells))),
            )
            way = Exchange(self.scheduler, work, starts, goal=cell, settled=settled).run("Tracing").descend(cell)
        return route_along(self.terrain, way.cells, way.values, homeward=homeward)

    def leg(self, start: Cell, goal: Cell) -> Route:
        seeds = start_from(self.terrain, np.array([start]))
        searched = self.costs(seeds, goal=goal)
        if searched.at(np.array([goal]))[0] == math.inf:
            raise no_route(self.terrain, start, goal)
        return self.route(searched, seeds, goal)

    def round_trips(self, sources: Sources, budget: float) -> tuple[Store, Store]:
        """The lowest cost there and back from any one source, and that source."""
        best, labels = self._store("round-trips"), self._store("labels", np.uint32)
        for label in range(len(sources.names)):
            if not (added := self._workspace.path / f"added-{label}").exists():
                seeds = sources.of(label)
                out = self.costs(seeds, budget=budget).work.store
                back = self.costs(start_from(self.terrain, seeds.cells), reverse=True, budget=budget).work.store
                calls = [(out, back, best, labels, block, label, budget) for block in out.blocks()]
                self.scheduler.gather("Joining round trips", _tasks.add_round_trips, calls)
                added.touch()
                out.remove()
                back.remove()
        return best, labels

    def _store(self, name: str, dtype: type = np.float64) -> Store:
        return Store(
            self._workspace.path / name, self._tiling, dtype, math.inf if dtype is np.float64 else NO_LABEL
        ).create()
