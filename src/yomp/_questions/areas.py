"""Polygons from per-cell results: isochrones and catchments."""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from yomp._grid.features import Feature, polygons_of
from yomp._grid.georeference import Georeference, apply
from yomp._grid.window import Window, crop_or_pad, extent_of
from yomp._questions.result import ARRAY, FEATURES, MAP, RASTER, Drawn, Raster
from yomp._text.quantities import amount_text, counted

if TYPE_CHECKING:
    from yomp._questions.surface import Surface


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Isochrones(Drawn):
    """For each of `levels`, the area within that cost. Each area holds those of the lower levels."""

    levels: tuple[float, ...]
    _surface: "Surface"
    _OFFERS = frozenset({RASTER, ARRAY, FEATURES, MAP})

    @functools.cached_property
    def polygons(self) -> tuple[Any, ...]:
        """A valid Shapely MultiPolygon for each level, in the grid's own coordinates."""
        costs, window = np.asarray(self._surface._costs), self._surface._window
        areas = (area_within(costs, window, level, self._terrain._georef) for level in self.levels)
        # Beside a barrier an outline is an estimate, which could put it a hair inside that of a lower level.
        return tuple(itertools.accumulate(areas, lambda lower, area: polygons_of(area | lower)))

    def __str__(self) -> str:
        return "Areas within " + ", ".join(amount_text(level, self._terrain.unit) for level in self.levels)

    def _raster(self) -> Raster:
        return self._surface._raster()

    def _features(self) -> list[Feature]:
        unit = self._terrain.unit
        return [
            Feature(polygon, {"name": amount_text(level, unit), "level": level, "unit": unit})
            for level, polygon in zip(self.levels, self.polygons, strict=True)
        ]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Catchments(Drawn):
    """For each source, the cells to which it is the nearest."""

    _surface: "Surface"
    _OFFERS = frozenset({RASTER, ARRAY, FEATURES, MAP})

    @functools.cached_property
    def polygons(self) -> tuple[Any, ...]:
        """A Shapely MultiPolygon for each source, in the grid's own coordinates. It may be empty."""
        import shapely
        from rasterio.features import shapes

        labels = np.ascontiguousarray(self._surface._labels)
        parts: list[list[Any]] = [[] for _ in self._surface._sources.names]
        corner = Affine.translation(self._surface._window.left, self._surface._window.top)
        for outline, label in shapes(labels, labels >= 0, transform=corner):
            parts[int(label)].append(shapely.geometry.shape(outline))
        georef = self._terrain._georef
        return tuple(polygons_of(_placed(shapely.MultiPolygon(polygons), georef)) for polygons in parts)

    def __str__(self) -> str:
        return f"Catchments of {counted(len(self._surface._sources.names), 'source')}"

    def _raster(self) -> Raster:
        return Raster("nearest", None, self._surface._window, self._surface._labels, -1)

    def _features(self) -> list[Feature]:
        labels, sources = np.asarray(self._surface._labels), self._surface._sources
        counts = np.bincount(labels[labels >= 0], minlength=len(sources.names))
        return [
            Feature(polygon, {"name": sources.name(label), "source": label, "cells": int(counts[label])})
            for label, polygon in enumerate(self.polygons)
        ]


def area_within(costs: NDArray[np.float64], window: Window, level: float, georef: Georeference) -> Any:
    """The area where costs are at most `level`, its outline interpolated between cell centres."""
    import shapely

    polygons = [shapely.Polygon(rings[0], rings[1:]) for rings in outlines_within(costs, window, level)]
    return polygons_of(_placed(shapely.MultiPolygon(polygons), georef))


def outlines_within(costs: NDArray[np.float64], window: Window, level: float) -> list[list[NDArray[Any]]]:
    """For each polygon its rings, outermost first, as (col, row) measured from the raster's corner."""
    import contourpy

    extent = extent_of(costs <= level, window).grown(1)
    if not (costs <= level).any():
        return []
    # A hair of margin keeps a cell at exactly the level inside.
    margins = _margins(level * (1 + 1e-9) + 1e-300 - crop_or_pad(costs, window, extent, math.inf))
    xs, ys = np.arange(extent.left, extent.right) + 0.5, np.arange(extent.top, extent.bottom) + 0.5
    filled: Any = contourpy.contour_generator(xs, ys, margins, fill_type="OuterOffset").filled(0, math.inf)
    corners = (window.left, window.top), (window.right, window.bottom)
    return [np.split(rings.clip(*corners), ends[1:-1]) for rings, ends in zip(*filled, strict=True)]


def _margins(margins: NDArray[np.float64]) -> NDArray[np.float64]:
    """Stand in for unreached cells beside the area, so that its outline passes them in the right place.

    Where costs were about to pass the level, their trend is carried on. Otherwise a barrier or the raster's
    edge stopped them, and the outline runs half way between the cells.
    """
    padded = np.pad(margins, 2, constant_values=-math.inf)
    rows, cols = np.nonzero(np.isinf(margins))
    estimates = np.full(len(rows), -math.inf)
    for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        near, far = (padded[rows + 2 + steps * down, cols + 2 + steps * across] for steps in (1, 2))
        with np.errstate(invalid="ignore"):
            trend = 2 * near - far
        estimate = np.where(trend < 0, trend, -near)
        estimates = np.where(near > 0, np.maximum(estimates, estimate), estimates)
    margins[rows, cols] = np.where(np.isinf(estimates), -margins.max(), estimates)
    return margins


def _placed(geometry: Any, georef: Georeference) -> Any:
    import shapely

    return shapely.transform(geometry, lambda points: np.column_stack(apply(georef.transform, *points.T)))


def round_levels(highest: float, unit: str, most: int = 6) -> tuple[float, ...]:
    """Evenly spaced round levels up to `highest`, for when the user has named none."""
    if not highest > 0:
        return (0.0,)
    clock = (60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400)
    if unit == "s" and 120 <= highest <= most * clock[-1]:
        step = float(next(step for step in clock if highest <= most * step))
    else:
        power = 10.0 ** math.floor(math.log10(highest / most))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if highest <= most * power * factor)
    return tuple(step * count for count in range(1, int(highest / step * (1 + 1e-12)) + 1))
