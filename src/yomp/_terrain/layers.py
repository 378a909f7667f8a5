"""What the ground is: heights, weights and barriers on one grid, read whole or window by window."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.grid import EAGER_CELLS, Grid
from yomp._grid.window import CellArray, Window
from yomp._runtime.lanes import LANES
from yomp._terrain.layer_window import LayerSources, LayerWindow

_SMALL_READ = 1 << 12  # cells
_NEARBY = 1 << 20  # cells that are read at once to look at scattered places


class Layers:
    """Weights are friction or tolls. `sources` is None once everything has been read."""

    warnings: tuple[str, ...] = ()  # they hold for every answer on these layers

    def __init__(self, sources: LayerSources, halo: int) -> None:
        grids, self.metric, self.georef = sources.layers, sources.metric, sources.metric.georef
        self.max_slope, self._halo = sources.max_slope, halo
        self.has_heights, self.has_weights = "elevation" in grids, bool(grids.keys() & {"friction", "speed", "toll"})
        self.paths = tuple(path for grid in grids.values() for path in grid._provenance.paths)

        # Files too large to read whole wait until a search asks for a window.
        is_unread = any(grid._values is None and grid._provenance.paths for grid in grids.values())
        self.sources = sources if is_unread and self.georef.window.size > EAGER_CELLS else None
        self._held = None if self.sources else sources.read(self._with_overhang(self.georef.window))
        if self.sources:
            grids.update({role: _own_copy(grid) for role, grid in grids.items()})
        self.highest = self._held.highest if self._held else math.nan
        self.least_weight = self._held.least_weight if self._held else 0.0 if self.has_weights else 1.0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"_held": None} if self.sources else {})  # a window can be read again

    def read(self, window: Window) -> LayerWindow:
        """At least a window of the raster, and all that tiles laid over it can overhang."""
        if self.sources is None and self._held:
            return self._held
        needed, held = self._with_overhang(window.intersection(self.georef.window)), self._held
        if held is not None and held.window.covers(needed):
            return held
        assert self.sources is not None
        # Searches from nearby places would otherwise read much the same ground in turn.
        if held is not None and (both := held.window.union(needed)).size < 1.5 * max(held.window.size, needed.size):
            needed = both
        layers = self.sources.read(needed)
        # A look at one place should not evict the window of a search.
        if held is None or needed.size > min(held.window.size, _SMALL_READ):
            self._held = layers
        return layers

    def is_known_open(self, row: int, col: int) -> bool:
        """A quick answer for one cell. False may only mean that it has not been read."""
        if (
            (held := self._held) is None
            or self.sources
            or not (0 <= row < self.georef.shape[0] and 0 <= col < self.georef.shape[1])
        ):
            return False
        at = row + self._halo, col + self._halo
        return (held.heights is None or math.isfinite(held.heights.item(at))) and (
            held.weights is None or math.isfinite(held.weights.item(at))
        )

    def is_open(self, cells: CellArray) -> NDArray[np.bool_]:
        return self._sample(cells, LayerWindow.is_open) if len(cells) else np.zeros(0, bool)

    def heights_at(self, cells: CellArray) -> NDArray[np.float64]:
        return self._sample(cells, LayerWindow.heights_at)

    def weights_at(self, cells: CellArray) -> NDArray[np.float64]:
        return self._sample(cells, LayerWindow.weights_at) if len(cells) else np.zeros(0)

    def slopes_at(self, cells: CellArray) -> NDArray[np.float64]:
        return self._sample(cells, functools.partial(LayerWindow.slopes_at, metric=self.metric))

    def _sample(self, cells: CellArray, read: Callable[[LayerWindow, CellArray], NDArray[Any]]) -> NDArray[Any]:
        """Read something at each of some cells, without reading all that lies between them in a large file."""
        if self.sources is None and self._held:
            return read(self._held, cells)
        window, held = Window.around(cells), self._held
        if window.size <= _NEARBY or (held and held.window.covers(self._with_overhang(window))):
            return read(self.read(window), cells)
        axis = int(np.argmax(window.shape))
        is_first = cells[:, axis] < window.corner[axis] + window.shape[axis] // 2
        first, second = self._sample(cells[is_first], read), self._sample(cells[~is_first], read)
        values = np.empty(len(cells), first.dtype)
        values[is_first], values[~is_first] = first, second
        return values

    def _with_overhang(self, window: Window) -> Window:
        top, left, bottom, right = window.grown(self._halo)
        return Window(top, left, bottom + LANES, right + LANES)


def _own_copy(grid: Grid) -> Grid:
    if grid._values is None:
        return grid
    copy = grid._with_georef(grid._georef)
    copy._values = grid._values.copy()
    return copy
