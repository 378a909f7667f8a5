"""What does the best trip from here to there cost, if it must pass through a given cell?"""

import functools
import math
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from yomp._grid.contours import area_within
from yomp._grid.features import Feature
from yomp._grid.field import Field
from yomp._grid.window import Window
from yomp._questions.budgets import out_and_back
from yomp._questions.ends import Ends
from yomp._questions.extents import Extent, tally
from yomp._questions.outlines import Outline
from yomp._questions.readings import Listing, Reading, cost_noun
from yomp._questions.result import Drawn, Raster, Track, Waypoint, keeps_warnings
from yomp._questions.route import route_into
from yomp._questions.route_result import Route
from yomp._questions.steep_ground import warn_of_steep_ground
from yomp._runtime.arrays import Floats
from yomp._runtime.progress import Progress
from yomp._search.executor import Executor
from yomp._search.solver import seeds_at
from yomp._search.thread_executor import on_threads
from yomp._terrain.graph import Graph
from yomp._terrain.terrain import Terrain

DETOURS = (0.01, 0.05, 0.1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Corridor(Drawn):
    """Its geometry is the best route, and the areas within 1%, 5% and 10% of that route's `cost`."""

    cost: float
    unit: str
    route: Route
    _costs: Field

    @functools.cached_property
    def values(self) -> Floats:
        """Per cell, the cost of the best trip from start to goal through it; inf where there is none."""
        return self._array()

    @functools.cached_property
    def _extents(self) -> dict[float, Extent]:
        """Within each detour."""
        levels = [self.cost * (1 + detour) for detour in DETOURS]
        totals = tally(self._graph, self._costs, np.array(levels).searchsorted, len(levels)).cumsum(axis=0)
        return {detour: Extent.of(self._graph, *total) for detour, total in zip(DETOURS, totals, strict=True)}

    def __str__(self) -> str:
        widths = (f"{extent} within {detour:.0%} of the best" for detour, extent in self._extents.items())
        return "\n".join([f"Best route: {self.route._outline()}", *widths])

    def _caption(self) -> tuple[str, list[str]]:
        return "Corridor", [f"Best route: {self.route._headline()}"]

    def _summary(self) -> dict[str, Any]:
        within = [{"detour": detour} | extent._asdict() for detour, extent in self._extents.items()]
        return {"cost": self.cost, "unit": self.unit, "route": self.route._summary(), "within": within}

    def _raster(self) -> Raster:
        return Raster("cost", self.unit, self._costs)

    def _readings(self) -> list[Reading]:
        return [Reading(f"{cost_noun(self.unit)} by way of here", self._costs.over, self.unit, "Cut off")]

    def _listings(self, start: datetime | None) -> list[Listing]:
        rows = [[f"Within {detour:.0%} of the best", str(extent)] for detour, extent in self._extents.items()]
        return [Listing.of("Area", [["Ground", "Size"], *rows])]

    def _tracks(self) -> list[Track]:
        return self.route._tracks()

    def _outlined(self) -> list[Outline]:
        return self.route._outlined()

    def _waypoints(self) -> list[Waypoint]:
        return self.route._waypoints()

    def _features(self) -> list[Feature]:
        features = super()._features()
        for detour in DETOURS:
            area = area_within(self._costs, level := self.cost * (1 + detour), self._graph.georef)
            features.append(Feature(area, {"name": f"Within {detour:.0%}", "kind": "area", "cost": level}))
        return features


def corridor(
    terrain: Terrain, start: Any, goal: Any, *, threads: int | None = None, progress: Progress | None = None
) -> Corridor:
    """For every cell, the cost from `start` to it plus the cost from it to `goal`. Either may be an area."""
    return find_corridor(on_threads(terrain, threads, progress), start, goal)


@keeps_warnings
def find_corridor(executor: Executor, start: Any, goal: Any) -> Corridor:
    graph = executor.graph
    first, last = ends = Ends.one(graph, start, "The start"), Ends.one(graph, goal, "The goal")
    executor.begin(corridor=tuple(end.identity for end in ends))
    out, back = out_and_back(executor, seeds_at(graph, first.cells), seeds_at(graph, last.cells))
    cost, best = float(last.costs_in(out)[0]), route_into(executor, out, first, last)
    warn_of_steep_ground([best])
    costs = executor.combine(_through, out.values, back.values)
    return Corridor(cost=cost, unit=graph.unit, route=replace(best, _ends=ends), _costs=costs, _graph=graph)


def _through(graph: Graph, window: Window, out: Floats, back: Floats) -> Floats:
    out += back
    # Both searches paid for the cell where they meet.
    return np.subtract(out, graph.rule.start_costs_in(graph.layers, window), out=out, where=out < math.inf)
