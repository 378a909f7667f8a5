"""What both solvers share: each searches the ground in its own way, and the ways are joined to that here."""

from abc import abstractmethod
from typing import Any

from yomp._grid.window import CellArray
from yomp._search.solver import NO_GOALS, CellValues, CostField, Query, Solver


class GroundSolver(Solver):
    def search(self, query: Query) -> CostField:
        query = query._replace(reverse=query.reverse and self.graph.is_directed)
        if not self.graph.ways:
            return self._search(query, None)
        from yomp._search.way_search import WaySearch

        # Ways may be faster than any ground, so no bound on the cost still to come holds.
        ways = WaySearch.of(self.graph, query)
        ground = Query(ways.values.cell_seeds, query.reverse, query.budget)
        return ways.field(self._search(ground, ways), query.seeds)

    def search_along(self, settled: Any, measure: int, seeds: CellValues, goals: CellArray, stage: str) -> CostField:
        if not self.graph.ways:
            return self._search_along(settled, measure, seeds, goals, stage, None)
        from yomp._search.way_search import WaySearch

        ways = WaySearch.along(settled, measure, seeds)
        return ways.field(
            self._search_along(settled.ground, measure, ways.values.cell_seeds, NO_GOALS, stage, ways), seeds
        )

    @abstractmethod
    def _search(self, query: Query, ways: Any) -> CostField:
        """Search the ground, together with a `WaySearch` if there is one."""

    @abstractmethod
    def _search_along(
        self, settled: Any, measure: int, seeds: CellValues, goals: CellArray, stage: str, ways: Any
    ) -> CostField: ...
