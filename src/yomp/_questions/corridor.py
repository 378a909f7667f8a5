"""What does the best trip from here to there cost, if it must pass through a given cell?"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.features import Feature
from yomp._grid.places import Place
from yomp._questions.areas import area_within
from yomp._questions.result import Drawn, Raster, Table, Track, Waypoint, check_terrain
from yomp._questions.route import Route, no_route, read_route, stops_of
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.in_memory import out_and_back, start_from
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import counted

DETOURS = (0.01, 0.05, 0.1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Corridor(Drawn):
    """Its geometry is the best route, and the areas within 1%, 5% and 10% of that route's `cost`."""

    cost: float
    unit: str
    route: Route
    _costs: NDArray[np.float64]
    _OFFERS = Route._OFFERS

    @functools.cached_property
    def values(self) -> NDArray[np.float64]:
        """Per cell, the cost of the best trip from start to goal through it; inf where there is none."""
        return self._array()

    def __str__(self) -> str:
        counts = {detour: int(np.count_nonzero(self._costs <= self.cost * (1 + detour))) for detour in DETOURS}
        widths = [f"{counted(count, 'cell')} within {detour:.0%} of the best" for detour, count in counts.items()]
        return "\n".join([f"Best route: {self.route}", *widths])

    def _summary(self) -> dict[str, Any]:
        return {"cost": self.cost, "unit": self.unit, "route": self.route._summary()}

    def _raster(self) -> Raster:
        return Raster("cost", self.unit, self._terrain._georef.window, self._costs, math.inf)

    def _tracks(self) -> list[Track]:
        return self.route._tracks()

    def _waypoints(self) -> list[Waypoint]:
        return self.route._waypoints()

    def _table(self) -> Table:
        return self.route._table()

    def _features(self) -> list[Feature]:
        georef, features = self._terrain._georef, super()._features()
        for detour in DETOURS:
            area = area_within(self._costs, georef.window, level := self.cost * (1 + detour), georef)
            features.append(Feature(area, {"name": f"Within {detour:.0%}", "kind": "area", "cost": level}))
        return features


def corridor(
    terrain: Terrain,
    start: Place,
    goal: Place,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Corridor:
    """For every cell, the cost from `start` to it plus the cost from it to `goal`."""
    check_terrain(terrain)
    pool, window = ThreadPool.of(threads, progress), terrain._georef.window
    first, last = stops_of(terrain, start, goal, ())
    from_start, to_goal = (start_from(terrain, np.array([cell])) for cell in (first, last))
    out, back = out_and_back(terrain, from_start, to_goal, pool)
    if out.at(to_goal.cells)[0] == math.inf:
        raise no_route(terrain, first, last)
    best = read_route(out, from_start, last, pool)
    costs = out.over(window)
    costs += back.over(window)
    if terrain._tolls:  # both searches paid for the cell where they meet
        assert out.patch.weights is not None
        np.subtract(costs, out.patch.weights[window.within(out.patch.window)], out=costs, where=costs < math.inf)
    return Corridor(cost=best.cost, unit=terrain.unit, route=best, _costs=costs, _terrain=terrain)
