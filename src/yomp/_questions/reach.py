"""How far and how high can I go and still be back in time?"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.features import Feature
from yomp._grid.places import Place
from yomp._grid.window import Cell, Window
from yomp._questions.areas import area_within
from yomp._questions.result import (
    Drawn,
    Raster,
    Table,
    Track,
    Waypoint,
    as_cell,
    cell_text,
    check_terrain,
    touches_edge,
    warn_of_budget,
)
from yomp._questions.route import Route, profile_table, read_route, warn_of_steep_ground
from yomp._runtime.errors import InputError
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.in_memory import out_and_back, start_from
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, as_amount, counted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reach(Drawn):
    """The highest round trip within a budget, and all the cells that a round trip can take in."""

    summit: Cell
    height: float
    cost: float
    unit: str
    budget: float
    reachable: int
    out: Route
    back: Route
    _window: Window
    _round_trips: NDArray[np.float64]  # inf beyond the budget
    _OFFERS = Route._OFFERS

    @property
    def turnaround(self) -> float:
        """The latest that one can leave the summit, counted from the start, and still be back within budget."""
        return self.budget - self.back.cost

    @functools.cached_property
    def spare(self) -> NDArray[np.float64]:
        """The budget left after the round trip to each cell, -inf where it is out of reach."""
        return self._array()

    def __str__(self) -> str:
        cost, budget, turn = (amount_text(amount, self.unit) for amount in (self.cost, self.budget, self.turnaround))
        lines = [f"Highest point in reach: {self.height:,.0f} m at {cell_text(self._terrain, self.summit)}"]
        lines += [f"Out:    {self.out}", f"Back:   {self.back}"]
        if self.budget < math.inf:
            lines.append(f"In all: {cost} of {budget}; turn round at the latest {turn} after the start")
        return "\n".join([*lines, f"{counted(self.reachable, 'cell')} in reach"])

    @property
    def _dearest(self) -> float:
        return float(self._round_trips.max(initial=0, where=self._round_trips < math.inf))

    def _summary(self) -> dict[str, Any]:
        names = ("summit", "height", "cost", "unit", "budget", "turnaround", "reachable")
        return {name: getattr(self, name) for name in names} | {
            "out": self.out._summary(),
            "back": self.back._summary(),
        }

    def _raster(self) -> Raster:
        spare = np.full(self._window.shape, -math.inf)
        np.subtract(self.budget, self._round_trips, out=spare, where=self._round_trips < math.inf)
        return Raster("spare", self.unit, self._window, spare, -math.inf)

    def _tracks(self) -> list[Track]:
        return [Track("Out", self.out), Track("Back", self.back, self.out.cost)]

    def _waypoints(self) -> list[Waypoint]:
        home = Waypoint("Home", as_cell(self.out.cells[0]), "start", 0.0)
        return [home, Waypoint(f"High point {self.height:,.0f} m", self.summit, "summit", self.out.cost)]

    def _features(self) -> list[Feature]:
        level = min(self.budget, self._dearest * 2)
        area = area_within(self._round_trips, self._window, level, self._terrain._georef)
        return [*super()._features(), Feature(area, {"name": "In reach", "kind": "area"})]

    def _table(self) -> Table:
        return profile_table(self._tracks())


def reach(
    terrain: Terrain,
    home: Place,
    budget: Any,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Reach:
    """The highest cell on a round trip from `home` that costs at most `budget`, with the ways out and back.

    Among cells of equal height, the cheapest round trip wins, and then the first in row order.
    """
    check_terrain(terrain)
    if terrain._pricer is None:
        raise InputError(
            "reach looks for the highest cell, so it needs an elevation layer. For the area that a round trip "
            "can cover, use surface with direction round-trip."
        )
    limit, pool = as_amount(budget, terrain.unit, "The budget"), ThreadPool.of(threads, progress)
    seeds = start_from(terrain, terrain._open_cells([home], "The start"))
    out, back = out_and_back(terrain, seeds, seeds, pool, limit)

    window = out.window.intersection(back.window)
    round_trips = out.over(window) + back.over(window)
    round_trips[round_trips > limit] = math.inf
    in_reach = round_trips < math.inf
    assert out.patch.heights is not None
    heights = out.patch.heights[window.within(out.patch.window)]
    height = heights.max(where=in_reach, initial=-math.inf)
    highest = np.argwhere(in_reach & (heights == height))
    summit = as_cell(highest[round_trips[tuple(highest.T)].argmin()] + window.corner)

    way_out, way_back = (
        read_route(out, seeds, summit, pool),
        read_route(back, seeds, summit, pool, homeward=True),
    )
    reachable = int(np.count_nonzero(in_reach))
    if limit < math.inf:
        on_edge = touches_edge(terrain._georef.window, window, in_reach)
        warn_of_budget(terrain, limit, on_edge=on_edge, reached=reachable, starts=1)
    warn_of_steep_ground([way_out, way_back])
    return Reach(
        summit=summit,
        height=float(height),
        cost=way_out.cost + way_back.cost,
        unit=terrain.unit,
        budget=limit,
        reachable=reachable,
        out=way_out,
        back=way_back,
        _terrain=terrain,
        _window=window,
        _round_trips=round_trips,
    )
