"""How far and how high can I go and still be back in time?"""

import functools
import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from yomp._grid.contours import area_within
from yomp._grid.features import Feature
from yomp._grid.field import Field, MappedField
from yomp._grid.places import Place
from yomp._grid.window import Cell, Window, as_cell, as_position
from yomp._questions.budgets import Reached, out_and_back, sum_within, warn_of_budget
from yomp._questions.extents import Extent
from yomp._questions.readings import Listing, Reading, cost_noun
from yomp._questions.result import CARD, Drawn, Raster, Track, Waypoint, keeps_warnings
from yomp._questions.route import read_route
from yomp._questions.route_result import Route
from yomp._questions.steep_ground import warn_of_steep_ground
from yomp._questions.stretch_text import stretch_table
from yomp._runtime.arrays import Floats
from yomp._runtime.errors import InputError
from yomp._runtime.progress import Progress
from yomp._search.executor import Executor
from yomp._search.solver import seeds_at
from yomp._search.thread_executor import on_threads
from yomp._terrain.graph import Graph
from yomp._terrain.positions import open_positions
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, as_amount


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reach(Drawn):
    """The highest round trip within a budget, and all the cells that a round trip can take in."""

    summit: Cell
    height: float
    cost: float
    unit: str
    budget: float
    reachable: int
    area_km2: float | None  # of the cells in reach; None on a grid with no real lengths
    out: Route
    back: Route
    _round_trips: Field  # inf beyond the budget
    _dearest: float
    _OFFERS = Drawn._OFFERS | {CARD}

    @property
    def turnaround(self) -> float:
        """The latest that one can leave the summit, counted from the start, and still be back within budget."""
        return self.budget - self.back.cost

    @functools.cached_property
    def spare(self) -> Floats:
        """The budget left after the round trip to each cell, -inf where it is out of reach."""
        return self._array()

    def __str__(self) -> str:
        top = f"Highest point in reach: {self.height:,.0f} m at {self._graph.georef.cell_text(self.summit)}"
        lines = [top, *self._caption()[1], f"{Extent(self.reachable, self.area_km2)} in reach"]
        if self._graph.ways:
            lines += ["Out:", *stretch_table(self.out), "Back:", *stretch_table(self.back)]
        return "\n".join(filter(None, [*lines, self._assumption]))

    def _caption(self) -> tuple[str, list[str]]:
        cost, budget, turn = (amount_text(amount, self.unit) for amount in (self.cost, self.budget, self.turnaround))
        title, details = (
            f"Up to {self.height:,.0f} m",
            [f"Out:    {self.out._headline()}", f"Back:   {self.back._headline()}"],
        )
        if self.budget == math.inf:
            return title, details
        details.append(f"In all: {cost} of {budget}; turn round at the latest {turn} after the start")
        return f"{title} and back within {budget}", details

    def _summary(self) -> dict[str, Any]:
        names = ("summit", "height", "cost", "unit", "budget", "turnaround", "reachable", "area_km2")
        ways = {"out": self.out._summary(), "back": self.back._summary()}
        return {name: getattr(self, name) for name in names} | ways

    def _raster(self) -> Raster:
        def spare(trips: Floats) -> Floats:
            return np.subtract(self.budget, trips, out=np.full(trips.shape, -math.inf), where=trips < math.inf)

        return Raster("spare", self.unit, MappedField(self._round_trips, spare))

    def _readings(self) -> list[Reading]:
        trips = Reading(f"{cost_noun(self.unit)} there and back", self._round_trips.over, self.unit, "Out of reach")
        return [trips, *[Reading("To spare", self._raster().field.over, self.unit)] * (self.budget < math.inf)]

    def _listings(self, start: datetime | None) -> list[Listing]:
        return [Listing.of("Area", [["Ground", "Size"], ["In reach", str(Extent(self.reachable, self.area_km2))]])]

    def _tracks(self) -> list[Track]:
        return [Track("Out", self.out), Track("Back", self.back, self.out.cost)]

    def _waypoints(self) -> list[Waypoint]:
        home = Waypoint("Home", self.out._point(0), "start", 0.0)
        return [home, Waypoint(f"High point {self.height:,.0f} m", self.out._point(-1), "summit", self.out.cost)]

    def _turnarounds(self) -> dict[int, float]:
        return {1: self.turnaround} if self.budget < math.inf else {}

    def _features(self) -> list[Feature]:
        area = area_within(self._round_trips, min(self.budget, self._dearest * 2), self._graph.georef)
        return [*super()._features(), Feature(area, {"name": "In reach", "kind": "area"})]


def reach(
    terrain: Terrain, home: Place, budget: Any, *, threads: int | None = None, progress: Progress | None = None
) -> Reach:
    """The highest cell on a round trip from `home` that costs at most `budget`, with the ways out and back.

    Among cells of equal height, the cheapest round trip wins, and then the first in row order.
    """
    return find_reach(on_threads(terrain, threads, progress), home, budget)


@keeps_warnings
def find_reach(executor: Executor, home: Place, budget: Any) -> Reach:
    graph = executor.graph
    if not graph.layers.has_heights:
        raise InputError(
            "reach looks for the highest cell, so it needs an elevation layer. For the area that a round trip "
            "can cover, use surface with direction round-trip."
        )
    limit, seeds = (
        as_amount(budget, graph.unit, "The budget"),
        seeds_at(graph, open_positions(graph, [home], "The start")),
    )
    executor.begin(home=as_position(seeds.positions[0]), budget=limit)
    out, back = out_and_back(executor, seeds, seeds, limit)
    trips = executor.combine(functools.partial(sum_within, budget=limit, in_place=False), out.values, back.values)
    depth, _, summit = min(executor.map_blocks(_best_summit, trips))
    # From a place beside a way, the budget may not even reach its own cell's centre.
    top = summit if depth < math.inf else as_position(seeds.positions[0])
    ways = read_route(executor, out, seeds, top), read_route(executor, back, seeds, top, homeward=True)
    assert ways[0]._heights is not None
    reached = Reached.of(executor, trips)
    if limit < math.inf:
        warn_of_budget(graph, limit, reached, starts=1)
    warn_of_steep_ground(ways)
    return Reach(
        summit=as_cell(top),
        height=float(ways[0]._heights[-1]) if graph.ways else -depth,  # a way may pass below the centre
        cost=ways[0].cost + ways[1].cost,
        unit=graph.unit,
        budget=limit,
        reachable=reached.cells,
        area_km2=reached.extent(graph).area_km2,
        out=ways[0],
        back=ways[1],
        _graph=graph,
        _round_trips=trips,
        _dearest=reached.highest,
    )


def _best_summit(graph: Graph, window: Window, trips: Floats) -> tuple[float, float, Cell]:
    """Minus its height, its round trip and its cell, so that the least is the best."""
    if not (in_reach := trips < math.inf).any():
        return math.inf, math.inf, window.corner
    heights = np.where(in_reach, graph.layers.read(window).heights_in(window), -math.inf)
    best = np.unravel_index(np.where(heights == heights.max(), trips, math.inf).argmin(), trips.shape)
    return -float(heights[best]), float(trips[best]), as_cell(np.add(best, window.corner))
