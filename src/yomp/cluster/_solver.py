"""The solver that searches block by block, and keeps its fields in a work folder."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from yomp._grid.window import Positions, as_cell
from yomp._search.ground_solver import GroundSolver
from yomp._search.layout import LABELS, TRUE_COSTS
from yomp._search.solver import CostField, Query, Seeds
from yomp._terrain.graph import Graph
from yomp.cluster._exchange import Exchange
from yomp.cluster._scheduler import Scheduler
from yomp.cluster._store import Store
from yomp.cluster._tasks import Pass
from yomp.cluster._workspace import digest

if TYPE_CHECKING:
    from yomp._search.way_search import WaySearch


class ClusterSolver(GroundSolver):
    """The names of its stores are part of the work folder's format."""

    def __init__(self, graph: Graph, scheduler: Scheduler, new_store: Callable[..., Store]) -> None:
        self.graph, self._scheduler, self._store = graph, scheduler, new_store

    def _search(self, query: Query, ways: "WaySearch | None") -> CostField:
        seeds, reverse, budget, goals, _ = query
        is_lone = len(goals) > 0 and (goals == goals[0]).all()
        goal, more = as_cell(goals[0]) if is_lone else None, ways.fingerprint if ways else ()
        work = Pass(
            self._store(f"costs-{digest(ways.values.own_cell_seeds if ways else seeds, reverse, budget, goal, *more)}"),
            reverse,
        )
        return Exchange(self._scheduler, work, seeds, budget=budget, goal=goal, ways=ways).run("Searching")

    def _search_along(
        self, settled: CostField, measure: int, seeds: Seeds, goals: Positions, stage: str, ways: "WaySearch | None"
    ) -> CostField:
        assert isinstance(settled, Exchange)
        goal, more = as_cell(goals[0]) if len(goals) else None, ways.fingerprint if ways else ()
        budget = math.inf
        if measure == LABELS:
            store = self._store("labels", np.uint32)
        elif ways and measure == TRUE_COSTS:
            store, budget = self._store(f"true-{settled.work.store.path.name}"), ways.values.budget
        else:
            starts = Seeds(seeds.positions, settled.at(seeds.positions))
            store = self._store(f"lengths-{digest(settled.work.store.path.name, starts, goal, *more)}")
        work = Pass(store, settled.work.reverse, measure, settled.work.store)
        return Exchange(self._scheduler, work, seeds, budget=budget, goal=goal, settled=settled, ways=ways).run(stage)
