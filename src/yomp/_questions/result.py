"""What every result offers to the writers and the maps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._grid.data_arrays import to_data_array
from yomp._grid.features import Feature, feature_collection
from yomp._grid.window import Cell, Window, crop_or_pad
from yomp._runtime.errors import InputError, warn
from yomp._runtime.memory import require_memory
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import SECONDS, SUSPICIOUSLY_BRIEF, amount_text, unit_name

if TYPE_CHECKING:
    from yomp._questions.route import Route

RASTER, ARRAY, FEATURES, TRACKS, TABLE, MAP = "raster", "array", "features", "tracks", "table", "map"
Table = tuple[Sequence[str], Iterable[Sequence[Any]]]


class Raster(NamedTuple):
    """Values over a window. Cells that hold `missing`, and all those outside it, have no value."""

    name: str
    unit: str | None
    window: Window
    values: NDArray[Any]
    missing: float

    def over(self, window: Window) -> NDArray[Any]:
        """The values in another window. Only what it needs is read, if they are on disk."""
        if (known := window.intersection(self.window)).size == 0:
            return np.full(window.shape, self.missing, self.values.dtype)
        return crop_or_pad(self.values[known.within(self.window)], known, window, self.missing)


class Track(NamedTuple):
    name: str
    route: "Route"
    departure: float = 0.0  # the cost spent before it starts


class Waypoint(NamedTuple):
    name: str
    cell: Cell
    kind: str  # start, end, via, summit, stop, skipped or source
    arrival: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    _terrain: Terrain
    _OFFERS: ClassVar[frozenset[str]] = frozenset()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {str(self).splitlines()[0]}>"

    def _summary(self) -> dict[str, Any]:
        """The attributes that are not per-cell arrays."""
        raise NotImplementedError

    def _table(self) -> Table:
        raise NotImplementedError

    def _raster(self) -> Raster:
        raise NotImplementedError

    def _array(self) -> NDArray[Any]:
        """The raster, filled out to the whole grid."""
        raster, georef = self._raster(), self._terrain._georef
        if not (raster.window.covers(georef.window) and isinstance(raster.values, np.ndarray)):
            remedy = "Write it as a GeoTIFF, which needs only the part that was reached."
            require_memory(
                georef.window.size * raster.values.dtype.itemsize, f"An array over all of {georef.name}", remedy
            )
        return frozen(raster.over(georef.window))

    def _tracks(self) -> list[Track]:
        return []

    def _waypoints(self) -> list[Waypoint]:
        return []

    def _features(self) -> list[Feature]:
        import shapely

        georef, features = self._terrain._georef, []
        for name, route, _ in self._tracks():
            cells = route.cells if len(route.cells) > 1 else route.cells[[0, 0]]
            figures = {key: value for key, value in route._summary().items() if key != "cells"}
            features.append(Feature(shapely.LineString(georef.centres(cells)), {"name": name, "kind": "way"} | figures))
        for name, cell, kind, arrival in self._waypoints():
            point = shapely.Point(georef.centres(np.array(cell)))
            features.append(Feature(point, {"name": name, "kind": kind, "arrival": arrival}))
        return features


class Drawn(Result):
    """A result with geometry and a value per cell."""

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A GeoJSON FeatureCollection: in WGS 84, or in the grid's own coordinates if it has no CRS."""
        return feature_collection(self._features(), self._terrain._georef)

    def to_xarray(self) -> Any:
        """The value of each cell, as an `xarray.DataArray` with coordinates and CRS."""
        raster = self._raster()
        return to_data_array(self._array(), self._terrain._georef, raster.name, raster.unit)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


def as_cell(cell: Any) -> Cell:
    return int(cell[0]), int(cell[1])


def cell_text(terrain: Terrain, cell: Cell) -> str:
    if not terrain._georef.is_on_earth:
        return f"cell {cell}"
    return "{:.5f},{:.5f}".format(*terrain._georef.lonlats(np.array(cell))) + f", cell {cell}"


def check_terrain(terrain: Any) -> None:
    if not isinstance(terrain, Terrain):
        raise InputError(
            f"The first argument must be a Terrain, not {type(terrain).__name__}. "
            "Say what the values mean: yomp.Terrain(elevation=...) or yomp.Terrain(friction=...)."
        )


def warn_of_budget(terrain: Terrain, budget: float, *, on_edge: bool, reached: int, starts: int) -> None:
    """Warn if a budget goes as far as the raster's edge, or reaches no cell but those that it starts in."""
    if on_edge:
        warn(
            f"The edge of {terrain._georef.name} lies within the budget of {amount_text(budget, terrain.unit)}, "
            "so the answer may be cut off. A larger raster would settle it."
        )
    if reached <= starts < terrain._georef.window.size:
        warn_of_no_move(terrain, budget)


def touches_edge(raster: Window, window: Window, reached: NDArray[np.bool_]) -> bool:
    rims = (reached[:1], reached[:, :1], reached[-1:], reached[:, -1:])
    return any(window[side] == raster[side] and rims[side].any() for side in range(4))


def warn_of_no_move(terrain: Terrain, budget: float) -> None:
    hint = " For hours, write it like 6h." if terrain.unit == SECONDS and budget <= SUSPICIOUSLY_BRIEF else ""
    warn(f"A budget of {budget:,.10g} {unit_name(terrain.unit)} is too small to leave the first cell.{hint}")
