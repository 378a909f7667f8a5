"""The ground to be crossed and the rules for crossing it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from affine import Affine

from yomp._grid.grid import EAGER_CELLS, Grid
from yomp._grid.lengths import Metric
from yomp._grid.locating import locate, name_place
from yomp._grid.places import Place, place_text
from yomp._grid.window import Cell, CellArray, Window
from yomp._runtime.errors import InputError, warn
from yomp._search.layout import ANY, SIDE, STRICT, WATERTIGHT
from yomp._terrain.alignment import align
from yomp._terrain.compiled_model import Pricer
from yomp._terrain.layer_window import LayerWindow, Recipe
from yomp._terrain.models import as_model
from yomp._terrain.plausibility import doubt_heights, doubt_mask, doubt_seam
from yomp._terrain.snapping import nearest_open, why_closed
from yomp._text.quantities import SECONDS, length_text, unit_name

if TYPE_CHECKING:
    from pyproj import CRS

DIAGONALS = {"watertight": WATERTIGHT, "strict": STRICT, "any": ANY}
_GLANCE = 1 << 12  # cells
_NEARBY = 1 << 20  # cells that are read at once to look at scattered places


class Terrain:
    """Layers and rules, checked once. It is immutable, and safe to share between threads.

    A step of ground length L costs L x the mean `friction` of its cells, or 3.6 L / `speed` (km/h) seconds, or
    the `toll` of the cell entered. With `elevation` it costs what `model` gives for its signed rise and L,
    times the mean friction, or scaled so that level ground is crossed at `speed`.

    Each layer is a `Grid`, an array, a masked array or an `xarray.DataArray`. NaN, inf and masked cells are
    barriers, as are the non-zero cells of `barriers`, which may also be Shapely geometry or a GeoDataFrame.
    `model` is a name from `yomp models`, a function of (rise, run), or a mapping of slope to km/h. `max_step`
    limits a step's change of height, and `max_slope` closes ground steeper than that many degrees. `unit`
    names the unit of costs where yomp cannot know it; "s" lets budgets be durations.
    """

    def __init__(
        self,
        *,
        elevation: Any = None,
        friction: Any = None,
        speed: Any = None,
        toll: Any = None,
        barriers: Any = None,
        model: str | Callable[[Any, Any], Any] | Mapping[float, float] = "tobler",
        neighbours: int = 8,
        diagonals: str = "watertight",
        max_step: float | None = None,
        max_slope: float | None = None,
        unit: str | None = None,
    ) -> None:
        layers = {
            "elevation": elevation,
            "friction": friction,
            "speed": speed,
            "toll": toll,
            "barriers": barriers,
        }
        given = {role: layer for role, layer in layers.items() if layer is not None}
        movement = as_model(model)
        _check_rules(given, movement.name, neighbours, diagonals, max_step, max_slope)
        self._georef, grids = align(given)
        # Where lengths cost nothing, it does not matter if bare coordinates are degrees.
        ignores_lengths = "toll" in given or movement.family == "squared_climb"
        self._metric = (
            Metric(self._georef, "never") if ignores_lengths and not self._georef.crs else Metric.of(self._georef)
        )
        self._paths = tuple(path for grid in grids.values() for path in grid._provenance.paths)
        for role in grids.keys() & {"friction", "toll"}:
            doubt_mask(grids[role], role)
        self._pricer = Pricer(movement) if "elevation" in given else None
        self._tolls = "toll" in given
        self._neighbours, self._diagonals = int(neighbours), diagonals
        self._max_step = math.inf if max_step is None else float(max_step)
        self._max_slope = None if max_slope is None else float(max_slope)
        self._halo = 2 if neighbours == 16 else 1
        self._unit = self._settle_unit("speed" in given, unit)
        pace_per_kmh = 3.6 / self._level_pace() if "speed" in given else 1.0

        # Files too large to read whole wait until a search asks for a window.
        waiting = [role for role, grid in grids.items() if grid._values is None and grid._provenance.paths]
        is_lazy = bool(waiting) and self._georef.window.size > EAGER_CELLS
        if is_lazy:
            grids = {role: _own_copy(grid) for role, grid in grids.items()}
        recipe = Recipe(self._metric, grids, pace_per_kmh, self._max_slope)
        self._recipe = recipe if is_lazy else None
        self._held = None if is_lazy else recipe.prepare(self._padded(self._georef.window))
        self._weighted = bool(given.keys() & {"friction", "speed", "toll"})
        if "elevation" in given and movement.is_for_walkers:
            doubt_heights(self._georef, grids["elevation"], self._held.highest if self._held else math.nan)
        doubt_seam(self._georef)

    @property
    def shape(self) -> tuple[int, int]:
        return self._georef.shape

    @property
    def transform(self) -> Affine:
        return self._georef.transform

    @property
    def crs(self) -> "CRS | None":
        return self._georef.crs

    @property
    def unit(self) -> str:
        """The unit of costs: "s", "J/kg", "cost", or the one that was given."""
        return self._unit

    def snap(self, place: Place) -> Cell:
        """The open cell nearest to a place. If that is not the place's own cell, a warning says how far it is."""
        cell = locate(self._georef, [place], "The point")[0]
        nearest, distance = nearest_open(self, cell)
        if nearest is None:
            raise InputError(
                f"There is no open cell near {place_text(place)} in {self._georef.name}. Check the layers."
            )
        if distance > 0:
            warn(f"{place_text(place)} is on a barrier: moved {length_text(distance)} to cell {nearest}.")
        return nearest

    def __repr__(self) -> str:
        rule = self._pricer.model.name if self._pricer else "tolls" if self._tolls else "friction"
        rows, cols = self.shape
        return f"<Terrain of {rows} x {cols} cells, {rule}, {self._neighbours} neighbours, in {unit_name(self.unit)}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({} if self._recipe is None else {"_held": None})  # a window can be read again

    def _patch(self, window: Window) -> LayerWindow:
        """A patch that covers a window of the raster, and all that tiles laid over it can overhang."""
        needed, held = self._padded(window.intersection(self._georef.window)), self._held
        if held is not None and held.window.covers(needed):
            return held
        assert self._recipe is not None
        # Searches from nearby places would otherwise read much the same ground in turn.
        if held is not None and (both := held.window.union(needed)).size < 1.5 * max(held.window.size, needed.size):
            needed = both
        patch = self._recipe.prepare(needed)
        # A glance at one place should not evict the window of a search.
        if held is None or needed.size > min(held.window.size, _GLANCE):
            self._held = patch
        return patch

    def _padded(self, window: Window) -> Window:
        top, left, bottom, right = window.grown(self._halo)
        return Window(top, left, bottom + SIDE, right + SIDE)

    def _open_cells(self, places: Sequence[Any], role: str) -> CellArray:
        """The cell of each place. One that is off the raster or on a barrier is an error."""
        cells = locate(self._georef, places, role)
        if len(closed := np.flatnonzero(~self._is_open(cells))):
            index = int(closed[0])
            raise InputError(f"{name_place(role, places, index)} {why_closed(self, cells[index])}")
        return cells

    def _is_open(self, cells: CellArray) -> np.ndarray:
        return self._sample(cells, LayerWindow.is_open) if len(cells) else np.zeros(0, bool)

    def _sample(self, cells: CellArray, read: Callable[[LayerWindow, CellArray], np.ndarray]) -> np.ndarray:
        """Read something at each of some cells, without reading all that lies between them in a large file."""
        window, held = Window.around(cells), self._held
        if window.size <= _NEARBY or (held and held.window.covers(self._padded(window))):
            return read(self._patch(window), cells)
        axis = int(np.argmax(window.shape))
        is_first = cells[:, axis] < window.corner[axis] + window.shape[axis] // 2
        first, second = self._sample(cells[is_first], read), self._sample(cells[~is_first], read)
        values = np.empty(len(cells), first.dtype)
        values[is_first], values[~is_first] = first, second
        return values

    def _least_per_metre(self) -> float:
        """No metre of any step costs less. On tolls, no step does."""
        weight = 1.0
        if self._weighted:
            weight = self._held.least_weight if self._recipe is None and self._held else 0.0
        least = weight * (self._pricer.model.least_per_metre if self._pricer else 1.0)
        return least if math.isfinite(least) else 0.0

    def _settle_unit(self, has_speed: bool, stated: str | None) -> str:
        model = self._pricer.model if self._pricer else None
        if has_speed and model and model.unit != SECONDS and model.function is None:
            raise InputError(f"A speed layer needs a time model, and {model.name} is not one. Use friction instead.")
        known = SECONDS if has_speed else model.unit if model else "cost"
        if stated is None:
            return known
        stated = SECONDS if stated in ("sec", "second", "seconds") else str(stated)
        if known not in ("cost", stated):
            raise InputError(f"Costs on this terrain are in {unit_name(known)}, not {stated}. Leave the unit out.")
        return stated

    def _level_pace(self) -> float:
        pace = float(self._pricer.costs(0.0, 1.0)[0]) if self._pricer else 1.0
        if not 0 < pace < math.inf:
            raise InputError(f"A speed layer scales the model's cost on level ground, which is {pace}. Use friction.")
        return pace


def _own_copy(grid: Grid) -> Grid:
    if grid._values is None:
        return grid
    copy = grid._with_georef(grid._georef)
    copy._values = grid._values.copy()
    return copy


def _check_rules(
    layers: dict[str, Any], model: str, neighbours: Any, diagonals: Any, max_step: Any, max_slope: Any
) -> None:
    if not isinstance(neighbours, int | np.integer) or neighbours not in (4, 8, 16):
        raise InputError(f"neighbours must be 4, 8 or 16, not {neighbours!r}.")
    if not isinstance(diagonals, str) or diagonals not in DIAGONALS:
        raise InputError(f"diagonals must be watertight, strict or any, not {diagonals!r}.")
    if "toll" in layers and (others := sorted(layers.keys() - {"toll", "barriers"})):
        raise InputError(f"A toll ignores length and slope, so it cannot be combined with {others[0]}. Use friction.")
    for name, value, most in (("max_step", max_step, math.inf), ("max_slope", max_slope, 90)):
        if value is not None and not (isinstance(value, int | float | np.number) and 0 <= value <= most):
            allowed = "0 or more" if most == math.inf else f"from 0 to {most} degrees"
            raise InputError(f"{name} must be a number, {allowed}, not {value!r}.")
        if value is not None and "elevation" not in layers:
            raise InputError(f"{name} needs an elevation layer. Give one, or leave {name} out.")
    if model != "tobler" and "elevation" not in layers:
        raise InputError(f"The model {model} needs an elevation layer. Give one, or leave the model out.")
