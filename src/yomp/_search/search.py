"""Run the kernels over one window until nothing can fall, in slices, so that Ctrl-C and progress are heard."""

import dataclasses
import math
import threading
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import CellArray, Window
from yomp._runtime.memory import require_memory
from yomp._runtime.threads import ThreadPool, start_thread
from yomp._search import layout
from yomp._search.layout import IDLE, SIDE, SIZE, TAKEN, VISITS
from yomp._search.tiled import Field, Seeds, new_scratch
from yomp._terrain.layer_window import padded_array
from yomp._terrain.terrain import Terrain

_FIRST_SLICE = 256  # visits; a search that ends within it starts no thread
_SLICE_SECONDS = 0.02
_WINDING = 32  # below this many cells lowered a visit, going cell by cell is faster
_FIRST_STINT, _LONGEST_SLICE = 1 << 16, 1 << 20  # cells
_WIDEST_FRONT = 1 << 17  # cells in the heap; tiles are better beyond it
NO_GOALS = np.empty((0, 2), np.int64)


def blank_field(terrain: Terrain, window: Window, pool: ThreadPool, *, reverse: bool = False) -> Field:
    stride = SIDE - 2 * terrain._halo
    rows, cols = (-(-count // stride) * stride for count in window.shape)
    tiled = Window(window.top, window.left, window.top + rows, window.left + cols)
    window, padded = tiled.intersection(terrain._georef.window), tiled.grown(terrain._halo)
    layers = 0 if terrain._recipe is None else 8 * len(terrain._recipe.layers)
    what = "Searching {:,} x {:,} cells of {}".format(*window.shape, terrain._georef.name)
    require_memory(padded.size * (9 + layers), what)
    patch = terrain._patch(window)
    return Field(terrain, patch, window, padded, _filled(padded, np.float64, math.inf, pool), reverse)


def field_along(settled: Field, measure: int, pool: ThreadPool) -> Field:
    """A blank field for a search that keeps to the cheapest ways of a finished one."""
    dtype = np.dtype(np.uint32 if measure == layout.LABELS else np.float64)
    require_memory(settled.padded.size * dtype.itemsize, "Following the cheapest ways")
    field = dataclasses.replace(settled, measure=measure, settled=settled)
    return dataclasses.replace(field, array=_filled(settled.padded, dtype, field.unreached, pool))


def _filled(window: Window, dtype: Any, value: float, pool: ThreadPool) -> NDArray[Any]:
    array = padded_array(window.shape, dtype)

    # Most of the time goes to the system handing out pages, which threads can share.
    pool.map(lambda strip: array[strip.within(window)].fill(value), window.strips(1 << 19))
    return array


class Flood:
    """One search on one field. Costs above `budget` or the dearest of `goals` are left unfinished.

    Unless it `stops` at them, the one goal is a place that every way has yet to reach within the budget.
    """

    def __init__(self, field: Field, budget: float = math.inf, goals: CellArray = NO_GOALS, stops: bool = True) -> None:
        self.field = field
        self._halo = field.terrain._halo
        self._stride = SIDE - 2 * self._halo
        down, across = (count // self._stride + 2 for count in field.padded.grown(-self._halo).shape)
        self._pending = np.full((down, across), math.inf)
        self._places = np.full((down, across), TAKEN, np.int32)
        self._queue = layout.Queue(
            pending=self._pending.ravel(),
            places=self._places.ravel(),
            keys=np.zeros(down * across),
            tiles=np.zeros(down * across, np.int32),
            width=across,
            limit=np.array([budget * (1 + 1e-9) + 1e-300, math.nan]),
            state=np.zeros(layout.STATE_SLOTS, np.int64),
        )
        self._parameters = field.new_parameters()
        self._ground = field.ground(self._parameters)
        self._values = layout.cells_of(field.array)
        rates = _least_rates(field.terrain) if len(goals) == 1 and field.measure == layout.COSTS else (0.0, 0.0)
        self._goals = layout.Goals(np.ascontiguousarray(goals - field.padded.corner), *rates, stops and len(goals) > 0)
        self.followed = 0  # cells relaxed one by one

    @property
    def visits(self) -> int:
        return int(self._queue.state[VISITS])

    def seed(self, seeds: Seeds) -> None:
        cells = seeds.cells - self.field.padded.corner
        np.minimum.at(self.field.array, tuple(cells.T), seeds.values.astype(self.field.array.dtype))
        self._wake(cells)

    def open_sides(self) -> tuple[bool, ...]:
        """Whether a cost that still matters crossed the top, left, bottom and right of the window."""
        window, raster = self.field.window, self.field.terrain._georef.window
        # Tiles leave word with the ring of tiles; going cell by cell leaves costs in the halo itself.
        rims = (np.s_[0], np.s_[:, 0], np.s_[-1], np.s_[:, -1])
        lowest = (min(self._pending[rim].min(), self.field.array[rim].min()) for rim in rims)
        return tuple(window[side] != raster[side] and cost < self._queue.limit[0] for side, cost in enumerate(lowest))

    def run(self, pool: ThreadPool, stage: str = "Searching") -> None:
        stint, visits = _FIRST_STINT, 0
        while not self._visit_tiles(pool, stage):
            # Each time that tiles fail again at once, cells get twice as long.
            stint = stint * 2 if self.visits - visits <= 2 * _FIRST_SLICE else _FIRST_STINT
            self._follow_cells(stint, pool, stage)
            visits = self.visits

    def _wake(self, cells: CellArray) -> None:
        """Queue every tile whose window holds one of some cells of the array."""
        costs = self.field.settled if self.field.measure == layout.LABELS else self.field
        assert costs is not None
        keys = costs.array[tuple(cells.T)] + 0.0  # the queue compares bits, so -0.0 will not do
        before, after = (cells - 2 * self._halo) // self._stride + 1, cells // self._stride + 1
        for rows in (before[:, 0], after[:, 0]):
            for cols in (before[:, 1], after[:, 1]):
                np.minimum.at(self._queue.pending, rows * self._queue.width + cols, keys)
        queue = self._queue
        self._places[1:-1, 1:-1] = IDLE
        tiles = np.flatnonzero((queue.pending < queue.limit[0]) & (queue.places == IDLE))
        tiles = tiles[np.argsort(queue.pending[tiles], kind="stable")]  # a sorted list is a heap
        queue.state[SIZE] = len(tiles)
        queue.tiles[: len(tiles)], queue.keys[: len(tiles)] = tiles, queue.pending[tiles]
        queue.places[tiles] = np.arange(len(tiles))

    def _visit_tiles(self, pool: ThreadPool, stage: str) -> bool:
        """Work until the search is over (True), or the ground turns out to wind (False)."""
        state, stop = self._queue.state, threading.Event()
        work, visits = self._worker(), _FIRST_SLICE if self._ground.model == 0 else 16
        helpers: list[threading.Thread] = []
        pricer = self.field.terrain._pricer
        threads = 1 if pricer and pricer.runs_in_python else pool.threads  # more would only fight over the GIL

        def assist() -> None:
            share = self._worker()
            while not stop.is_set():
                if share(min(visits, _FIRST_SLICE)) != layout.PAUSED:
                    stop.wait(0.0002)

        try:
            while True:
                visited, lowered, began = self.visits, state[layout.LOWERED], time.perf_counter()
                is_over = work(visits) == layout.FINISHED
                pool.report(stage, self._share_done())
                gains_little = state[layout.LOWERED] - lowered < _WINDING * (self.visits - visited)
                if is_over or (gains_little and self._can_wind()):
                    break
                took = time.perf_counter() - began
                visits = max(visits // 2, 1) if took > _SLICE_SECONDS else min(visits * 2, 2048)
                if not helpers and self.visits >= _FIRST_SLICE and state[SIZE] >= 8:
                    helpers = [start_thread(assist) for _ in range(threads - 1)]
        finally:
            stop.set()
            for helper in helpers:
                helper.join()
        if state[layout.FAILED]:
            assert pricer is not None
            row, col = (state[[layout.FAILED_ROW, layout.FAILED_COL]] + self.field.padded.corner).tolist()
            pricer.raise_failure(self._parameters, (row, col))
        return is_over

    def _worker(self) -> Any:
        from yomp._search.kernels.tiles import BATCH, work

        scratch, batch = new_scratch(), np.zeros((2, BATCH), np.int64)
        shared = self._ground, self._values, self._goals, self._queue
        return lambda visits: work(*shared, scratch.ctypes.data, batch, visits)

    def _can_wind(self) -> bool:
        ground = self._ground
        is_plain = not ground.model and not ground.knot_spacing and self._halo == 1
        # On a small field, compiling another kernel would cost more than it could ever save.
        is_large = self.field.window.size > 4 * _FIRST_STINT
        is_narrow = self._queue.state[SIZE] * layout.AREA < _WIDEST_FRONT // 2
        return is_plain and is_large and is_narrow and ground.measure == layout.COSTS

    def _follow_cells(self, stint: int, pool: ThreadPool, stage: str) -> None:
        from yomp._search.kernels.dijkstra import follow

        queue, array = self._queue, self.field.array
        tiles = queue.tiles[: queue.state[SIZE]]
        corners = (np.stack(np.divmod(tiles.astype(np.int64), queue.width), axis=1) - 1) * self._stride
        front = (corners[:, None, None] + Window(0, 0, SIDE, SIDE).cells()).reshape(-1, 2)
        front = front[np.isfinite(array[tuple(front.T)])]
        front = front[np.argsort(array[tuple(front.T)], kind="stable")]
        queue.pending[tiles] = math.inf

        size = len(front)
        stint += size  # many of these have nothing left to give, and the stint must gain ground
        keys, cells = np.empty(size + _WIDEST_FRONT), np.empty(size + _WIDEST_FRONT, np.int64)
        keys[:size], cells[:size] = array[tuple(front.T)], front[:, 0] << 32 | front[:, 1]
        while size and stint > 0 and size < _WIDEST_FRONT:
            steps = min(stint, _LONGEST_SLICE)
            size = follow(self._ground, self._values, self._goals, queue, *array.shape, keys, cells, size, steps)
            stint -= steps
            self.followed += steps
            pool.report(stage, self._share_done())
        self._wake(np.stack(np.divmod(cells[:size], 1 << 32), axis=1))

    def _share_done(self) -> float:
        queue = self._queue
        by_area = (queue.state[layout.REACHED] + self.followed) / self.field.window.size
        by_cost = (queue.keys[0] / queue.limit[0]) ** 2 if queue.keys[0] < queue.limit[0] < math.inf else 0.0
        return float(max(by_area, by_cost))


def rim_cells(window: Window, width: int) -> CellArray:
    top, left, bottom, right = window
    sides = (
        Window(top, left, top + width, right),
        Window(bottom - width, left, bottom, right),
        Window(top, left, bottom, left + width),
        Window(top, right - width, bottom, right),
    )
    return np.concatenate([side.intersection(window).cells().reshape(-1, 2) for side in sides])


def _least_rates(terrain: Terrain) -> tuple[float, float]:
    """Rates r and c such that no way over R rows and C columns costs less than hypot(r R, c C)."""
    edges = terrain._neighbours // 2
    runs = np.ones(edges) if terrain._tolls else terrain._metric.shortest_runs[:edges]
    straight = np.hypot(*(layout.EDGE_STEPS[:edges] * runs[:2]).T)
    rate = terrain._least_per_metre() * float((runs / straight).min())
    return rate * float(runs[0]), rate * float(runs[1])
