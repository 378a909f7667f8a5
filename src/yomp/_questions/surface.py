"""What does it cost to reach each cell from the nearest source?"""

import functools
import math
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.features import Feature
from yomp._grid.places import Place
from yomp._grid.window import Cell, Window, crop_or_pad
from yomp._questions.areas import Catchments, Isochrones, round_levels
from yomp._questions.result import (
    ARRAY,
    FEATURES,
    MAP,
    RASTER,
    Drawn,
    Raster,
    Waypoint,
    as_cell,
    cell_text,
    check_terrain,
    touches_edge,
    warn_of_budget,
)
from yomp._questions.route import Route, join, read_route, warn_of_steep_ground
from yomp._questions.sources import Sources, gather_sources
from yomp._runtime.errors import InputError, NoRouteError
from yomp._runtime.memory import require_memory
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.in_memory import out_and_back, search, spread_labels, start_from
from yomp._search.tiled import Field, Seeds
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, as_amount, counted

DIRECTIONS = {"out": "from", "back": "back to", "round-trip": "there and back from"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Surface(Drawn):
    """The cost of every cell. Its geometry is isochrones at round levels."""

    unit: str
    direction: str
    budget: float
    _sources: Sources
    _window: Window
    _costs: NDArray[np.float64]
    _field: Field | None = None  # the search that labels and routes can be read from, if a single one was enough
    _known_labels: NDArray[np.int32] | None = None
    _threads: int = 1
    _OFFERS = frozenset({RASTER, ARRAY, FEATURES, MAP})

    @functools.cached_property
    def values(self) -> NDArray[np.float64]:
        """The cost of each cell, inf where it was not reached."""
        return self._array()

    @functools.cached_property
    def nearest(self) -> NDArray[np.int32]:
        """The index of each cell's source, -1 where it was not reached. The first source wins a tie."""
        return self.catchments()._array()

    @functools.cached_property
    def reachable(self) -> int:
        """How many cells were reached."""
        return int(np.count_nonzero(self._costs < math.inf))

    @functools.cached_property
    def highest(self) -> float:
        """The cost of the dearest cell reached."""
        return float(self._costs.max(initial=0, where=self._costs < math.inf))

    def route_to(self, place: Place) -> Route:
        """The way that a cell's cost stands for: out to it, back from it, or both."""
        terrain = self._terrain
        cells = terrain._open_cells([place], "The place")
        cell, spot = as_cell(cells[0]), Window.around(cells)
        if self._raster().over(spot)[0, 0] == math.inf:
            cause = "barriers cut it off" if self.budget == math.inf else "it is cut off, or beyond the budget"
            raise NoRouteError(f"The surface did not reach {cell_text(terrain, cell)}: {cause}.")
        is_lone = len(self._sources.names) == 1
        seeds = self._sources.of(0 if is_lone else int(self._labels[spot.within(self._window)][0, 0]))
        found = self._way(seeds, cell, homeward=self.direction == "back")
        if self.direction == "round-trip":
            found = join([found, self._way(start_from(terrain, seeds.cells), cell, homeward=True)], pay_twice=True)
        warn_of_steep_ground([found])
        return found

    def isochrones(self, levels: Iterable[Any]) -> Isochrones:
        """The areas within each of some costs or durations, as polygons."""
        return Isochrones(levels=as_levels(levels, self.unit, self.budget), _surface=self, _terrain=self._terrain)

    def catchments(self) -> Catchments:
        """`nearest`, as a result that has polygons and can be written and drawn."""
        return Catchments(_surface=self, _terrain=self._terrain)

    def __str__(self) -> str:
        sources = counted(len(self._sources.names), "source")
        farthest = (
            f"the farthest at {amount_text(self.highest, self.unit)}" if self.reachable else "all beyond the budget"
        )
        return f"{counted(self.reachable, 'cell')} reached {DIRECTIONS[self.direction]} {sources}, {farthest}"

    @functools.cached_property
    def _labels(self) -> NDArray[np.int32]:
        if self._known_labels is not None:
            return self._known_labels
        if len(self._sources.names) == 1:
            return np.subtract(self._costs < math.inf, 1, dtype=np.int32)
        assert self._field is not None
        return _labels_of(self._field, self._sources.seeds, self._sources, ThreadPool(self._threads))

    def _way(self, seeds: Seeds, cell: Cell, *, homeward: bool) -> Route:
        pool = ThreadPool(self._threads)
        field = self._field or search(self._terrain, seeds, pool, reverse=homeward, goals=np.array([cell]))
        return read_route(field, seeds, cell, pool, homeward=homeward)

    def _round_isochrones(self) -> Isochrones:
        return self.isochrones(round_levels(min(self.budget, self.highest * 1.01), self.unit))

    def _summary(self) -> dict[str, Any]:
        names = ("unit", "direction", "budget", "reachable", "highest")
        return {name: getattr(self, name) for name in names}

    def _raster(self) -> Raster:
        return Raster("cost", self.unit, self._window, self._costs, math.inf)

    def _features(self) -> list[Feature]:
        return self._round_isochrones()._features()

    def _waypoints(self) -> list[Waypoint]:
        sources = self._sources
        points = np.flatnonzero(np.bincount(sources.labels)[sources.labels] == 1)
        return [
            Waypoint(sources.name(sources.labels[at]), as_cell(sources.seeds.cells[at]), "source")
            for at in points[:2000]
        ]


def surface(
    terrain: Terrain,
    sources: Any,
    *,
    direction: str = "out",
    budget: Any = None,
    start_costs: Any = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Surface:
    """The cost `out` from the nearest source to each cell, `back` to it, or for a `round-trip` from the same one.

    `sources` is a list of places or Shapely geometries, a GeoDataFrame, or a raster in which each non-zero value
    is a source. `start_costs` has one cost for each, paid once. Cells beyond `budget` are not reached.
    """
    limit = check_question(terrain, direction, budget)
    pool, gathered = ThreadPool.of(threads, progress), gather_sources(terrain, sources, start_costs)
    field = labels = None
    if direction == "round-trip":
        window, costs, labels = _round_trips(terrain, gathered, limit, pool)
    else:
        field = search(terrain, gathered.seeds, pool, reverse=direction == "back", budget=limit)
        window, costs = field.window, field.over(field.window)
    if limit < math.inf:
        reached = costs < math.inf
        on_edge, count = touches_edge(terrain._georef.window, window, reached), int(np.count_nonzero(reached))
        warn_of_budget(terrain, limit, on_edge=on_edge, reached=count, starts=gathered.cell_count)
    return Surface(
        unit=terrain.unit,
        direction=direction,
        budget=limit,
        _terrain=terrain,
        _sources=gathered,
        _window=window,
        _costs=costs,
        _field=field,
        _known_labels=labels,
        _threads=pool.threads,
    )


def check_question(terrain: Terrain, direction: Any, budget: Any) -> float:
    """Gives the budget in the terrain's unit, inf for none."""
    check_terrain(terrain)
    check_direction(direction)
    return math.inf if budget is None else as_amount(budget, terrain.unit, "The budget")


def check_direction(direction: Any) -> None:
    if not isinstance(direction, str) or direction not in DIRECTIONS:
        raise InputError(f"direction must be out, back or round-trip, not {direction!r}.")


def as_levels(levels: Any, unit: str, budget: float) -> tuple[float, ...]:
    given = [levels] if isinstance(levels, str) or not hasattr(levels, "__iter__") else levels
    amounts = tuple(sorted({as_amount(level, unit, "An isochrone level") for level in given}))
    if not amounts or amounts[-1] == math.inf:
        raise InputError("Isochrones need one or more finite levels, such as 1h,2h.")
    if amounts[-1] > budget * (1 + 1e-9):
        raise InputError(
            f"The isochrone at {amount_text(amounts[-1], unit)} lies beyond the budget of "
            f"{amount_text(budget, unit)}. Raise the budget, or drop that level."
        )
    return amounts


def halved(sources: Sources) -> Seeds:
    """Seeds for a terrain on which a round trip is twice the way out: half of each start cost."""
    return Seeds(sources.seeds.cells, sources.seeds.values - sources.start_costs[sources.labels] / 2)


def _labels_of(field: Field, seeds: Seeds, sources: Sources, pool: ThreadPool) -> NDArray[np.int32]:
    return spread_labels(field, seeds, sources.labels, pool).over(field.window).view(np.int32)


def _round_trips(
    terrain: Terrain, sources: Sources, budget: float, pool: ThreadPool
) -> tuple[Window, NDArray[np.float64], NDArray[np.int32] | None]:
    is_lone = len(sources.names) == 1
    if terrain._pricer is None:
        field = search(terrain, halved(sources), pool, budget=budget / 2)
        labels = None if is_lone else _labels_of(field, halved(sources), sources, pool)
        costs = field.over(field.window)
        costs *= 2
        return field.window, costs, labels

    # The source nearest on the way out need not be the nearest on the way back, so each is searched alone.
    best, lock = _Best(), threading.Lock()

    def add(label: int, pool: ThreadPool) -> None:
        seeds = sources.of(label)
        out, back = out_and_back(terrain, seeds, start_from(terrain, seeds.cells), pool, budget)
        window = out.window.intersection(back.window)
        costs = out.over(window)
        costs += back.over(window)
        costs[costs > budget] = math.inf
        with lock:
            best.add(window, costs, label)

    pool.side_by_side("Searching", [functools.partial(add, label) for label in range(len(sources.names))])
    return best.window, best.costs, best.labels


class _Best:
    """The lowest cost so far at each cell, and whose it is, over a window that grows."""

    window: Window
    costs: NDArray[np.float64]
    labels: NDArray[np.int32] | None = None

    def add(self, window: Window, costs: NDArray[np.float64], label: int) -> None:
        if self.labels is None:
            self.window, self.costs = window, costs
            self.labels = np.where(costs < math.inf, np.int32(label), np.int32(-1))
            return
        whole = self.window.union(window)
        require_memory(12 * (whole.size - self.window.size), "Joining the round trips")
        self.costs = crop_or_pad(self.costs, self.window, whole, math.inf)
        self.labels, self.window = crop_or_pad(self.labels, self.window, whole, -1), whole
        old_costs, old_labels = self.costs[window.within(whole)], self.labels[window.within(whole)]
        wins = (costs < old_costs) | ((costs == old_costs) & (label < old_labels))
        old_costs[wins], old_labels[wins] = costs[wins], label
