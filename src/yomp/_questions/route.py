"""What is the cheapest way from here to there?"""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.places import Place
from yomp._grid.window import Cell, CellArray, Window
from yomp._questions.result import (
    ARRAY,
    FEATURES,
    MAP,
    RASTER,
    TABLE,
    TRACKS,
    Drawn,
    Raster,
    Table,
    Track,
    Waypoint,
    as_cell,
    cell_text,
    check_terrain,
    frozen,
)
from yomp._questions.sources import as_list
from yomp._runtime.errors import NoRouteError, warn
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.in_memory import search, start_from, tolls_at
from yomp._search.solver import way_to
from yomp._search.tiled import Field, Seeds
from yomp._terrain.layer_window import LayerWindow
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import SECONDS, amount_text, length_text

Floats = NDArray[np.float64]
STEEP = 35.0  # degrees


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Route(Drawn):
    """A way through `cells`, an (n, 2) array of (row, col). Lengths are horizontal, in metres."""

    cost: float
    unit: str
    cells: CellArray
    _spent: Floats  # on arrival at each cell
    _vias: tuple[int, ...] = ()  # indices into `cells`
    _OFFERS = frozenset({RASTER, ARRAY, FEATURES, TRACKS, TABLE, MAP})

    @property
    def length(self) -> float:
        return float(self._distances[-1])

    @property
    def ascent(self) -> float:
        """Metres climbed in all; 0 on a terrain without elevation."""
        return float(self._rises.clip(min=0).sum())

    @property
    def descent(self) -> float:
        return float((0.0 - self._rises).clip(min=0).sum())

    @property
    def steepest(self) -> float | None:
        """The slope in degrees of the steepest ground crossed, in whichever direction it falls."""
        return None if self._slopes is None else float(self._slopes.max())

    def __str__(self) -> str:
        cost = amount_text(self.cost, self.unit)
        text = f"{'cost ' if self.unit == 'cost' else ''}{cost} over {length_text(self.length)}"
        if self._heights is None:
            return text
        return f"{text}, {self.ascent:,.0f} m up and {self.descent:,.0f} m down, steepest ground {self.steepest:.0f}°"

    @functools.cached_property
    def _distances(self) -> Floats:
        return np.concatenate([[0.0], self._terrain._metric.distances(self.cells[:-1], self.cells[1:]).cumsum()])

    @functools.cached_property
    def _heights(self) -> Floats | None:
        return self._terrain._sample(self.cells, LayerWindow.heights_at) if self._terrain._pricer else None

    @functools.cached_property
    def _slopes(self) -> Floats | None:
        terrain = self._terrain
        read = functools.partial(LayerWindow.slopes_at, metric=terrain._metric)
        return terrain._sample(self.cells, read) if terrain._pricer else None

    @functools.cached_property
    def _rises(self) -> Floats:
        if self._heights is None:
            return np.zeros(0)
        steps, one, other = self._knight_moves()
        if len(steps) == 0:
            return np.diff(self._heights)
        middles = sum(self._terrain._sample(side, LayerWindow.heights_at) for side in (one, other)) / 2
        return np.diff(np.insert(self._heights, steps + 1, middles))

    def _knight_moves(self) -> tuple[NDArray[np.intp], CellArray, CellArray]:
        """Which steps are knight's moves, and the two cells that each passes between."""
        is_knight = (np.abs(np.diff(self.cells, axis=0)).sum(axis=1) == 3) & (self._terrain._neighbours == 16)
        steps = np.flatnonzero(is_knight)
        doubled = self.cells[steps] + self.cells[steps + 1]
        return steps, doubled // 2, (doubled + 1) // 2

    def _summary(self) -> dict[str, Any]:
        names = ("cost", "unit", "length", "ascent", "descent", "steepest", "cells")
        return {name: getattr(self, name) for name in names}

    def _raster(self) -> Raster:
        """The cost so far at each cell on the way. A knight's move fills a cell it passes, to leave no hole."""
        steps, passed, _ = self._knight_moves()
        cells = np.concatenate([self.cells, passed])
        spent = np.concatenate([self._spent, (self._spent[steps] + self._spent[steps + 1]) / 2])
        window = Window.around(cells)
        values = np.full(window.shape, math.inf)
        np.minimum.at(values, tuple((cells - window.corner).T), spent)
        return Raster("cost", self.unit, window, values, math.inf)

    def _tracks(self) -> list[Track]:
        return [Track("Route", self)]

    def _waypoints(self) -> list[Waypoint]:
        vias = [(f"Via {number}", "via", index) for number, index in enumerate(self._vias, 1)]
        stops = [("Start", "start", 0), *vias, ("Goal", "end", -1)]
        return [Waypoint(name, as_cell(self.cells[at]), kind, float(self._spent[at])) for name, kind, at in stops]

    def _table(self) -> Table:
        return profile_table(self._tracks())


def route(
    terrain: Terrain,
    start: Place,
    goal: Place,
    *,
    via: Sequence[Place] = (),
    threads: int | None = None,
    progress: Progress | None = None,
) -> Route:
    """The cheapest way from `start` to `goal`, through each of `via` in turn. Raises `NoRouteError` if none."""
    check_terrain(terrain)
    stops = stops_of(terrain, start, goal, via)
    jobs = [functools.partial(find_leg, terrain, *pair) for pair in itertools.pairwise(stops)]
    found = join(ThreadPool.of(threads, progress).side_by_side("Searching", jobs))
    warn_of_steep_ground([found])
    return found


def stops_of(terrain: Terrain, start: Place, goal: Place, via: Sequence[Place]) -> list[Cell]:
    roles = (("The start", [start]), ("Via point", as_list(() if via is None else via)), ("The goal", [goal]))
    return [as_cell(cell) for role, places in roles if len(places) for cell in terrain._open_cells(places, role)]


def find_leg(terrain: Terrain, start: Cell, goal: Cell, pool: ThreadPool) -> Route:
    seeds = start_from(terrain, np.array([start]))
    field = search(terrain, seeds, pool, goals=np.array([goal]))
    if field.at(np.array([goal]))[0] == math.inf:
        raise no_route(terrain, start, goal)
    return read_route(field, seeds, goal, pool)


def no_route(terrain: Terrain, start: Cell, goal: Cell) -> NoRouteError:
    return NoRouteError(
        f"There is no route from {cell_text(terrain, start)} to {cell_text(terrain, goal)}: barriers, or the "
        "limits on steps and slopes, cut them off from each other."
    )


def read_route(field: Field, seeds: Seeds, cell: Cell, pool: ThreadPool, *, homeward: bool = False) -> Route:
    """The way from the seeds to a reached cell or, if `homeward`, from the cell to the seeds."""
    cells = way_to(field, seeds, cell, pool)
    return route_along(field.terrain, cells, field.at(cells), homeward=homeward)


def route_along(terrain: Terrain, cells: CellArray, costs: Floats, *, homeward: bool = False) -> Route:
    cost = float(costs[-1])
    if homeward:
        cells = cells[::-1]
        costs = cost - costs[::-1] + tolls_at(terrain, cells)
    return Route(cost=cost, unit=terrain.unit, cells=frozen(cells.copy()), _spent=costs, _terrain=terrain)


def join(legs: Sequence[Route], *, pay_twice: bool = False) -> Route:
    """One route of legs that meet end to end. A toll where they meet is paid once, unless `pay_twice`."""
    first, terrain = legs[0], legs[0]._terrain
    cells, spent, vias, cost = [first.cells], [first._spent], [], first.cost
    for leg in legs[1:]:
        vias.append(sum(map(len, cells)) - 1)
        before = cost - (0.0 if pay_twice else float(tolls_at(terrain, leg.cells[:1])[0]))
        cells.append(leg.cells[1:])
        spent.append(before + leg._spent[1:])
        cost = before + leg.cost
    joined = frozen(np.concatenate(cells))
    return Route(
        cost=cost,
        unit=first.unit,
        cells=joined,
        _spent=np.concatenate(spent),
        _vias=tuple(vias),
        _terrain=terrain,
    )


def warn_of_steep_ground(routes: Sequence[Route]) -> None:
    terrain = routes[0]._terrain
    if terrain._pricer and terrain._pricer.model.is_for_walkers:
        worst = max(routes, key=lambda route: route.steepest or 0)
        assert worst._slopes is not None
        if (steepest := worst._slopes.max()) > STEEP:
            where = cell_text(terrain, as_cell(worst.cells[worst._slopes.argmax()]))
            remedy = f"To keep off such ground, use --max-slope {STEEP:.0f} (max_slope=)."
            if terrain._georef.is_bare:
                remedy = "Cells are taken to be 1 m across: if they are not, give --cell-size (cell_size=)."
            warn(f"The way crosses ground as steep as {steepest:.0f}° at {where}. {remedy}")


def profile_table(tracks: Sequence[Track]) -> Table:
    """A row for each cell. Distance and cost run on from one track to the next."""
    georef, pieces, walked = tracks[0].route._terrain._georef, [], 0.0
    for name, way, departure in tracks:
        columns: dict[str, Any] = {
            "leg": np.full(len(way.cells), name),
            "row": way.cells[:, 0],
            "col": way.cells[:, 1],
        }
        if georef.is_on_earth:
            columns["lon"], columns["lat"] = georef.lonlats(way.cells).T
        if georef.placed and not georef.is_geographic:
            columns["x"], columns["y"] = georef.centres(way.cells).T
        columns["distance"] = walked + way._distances
        columns["seconds" if way.unit == SECONDS else "cost"] = departure + way._spent
        if way._heights is not None:
            columns["height"], columns["ground_slope"] = way._heights, way._slopes
            columns["step_slope"] = np.degrees(
                np.arctan2(*(np.diff(part, prepend=part[0]) for part in (way._heights, way._distances)))
            )
        pieces.append(zip(*(column.tolist() for column in columns.values()), strict=True))
        walked += way.length
    return list(columns), itertools.chain(*pieces)
