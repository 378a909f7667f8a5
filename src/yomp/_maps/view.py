"""The part of a terrain that a map shows. A map's coordinates are the raster's own, as those of `Route.line` are."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.georeference import reproject
from yomp._grid.window import Window
from yomp._runtime.arrays import Floats, Indices
from yomp._terrain.graph import Graph

_MOST_SAMPLES = 1200  # along the longer side
_ASPECT = 1.3  # the width to height that a crop is widened towards
_THINNEST = 6


@dataclass(frozen=True)
class View:
    """Every `step`-th cell of `window`. `metres` is the length of a unit of x and of y, in the middle."""

    graph: Graph
    window: Window
    step: int
    metres: Floats

    @classmethod
    def of(cls, graph: Graph, window: Window) -> "View":
        window = window.intersection(graph.georef.window)
        return cls(graph, window, -(-max(window.shape) // _MOST_SAMPLES), metres_at(graph, _middle(window)))

    @classmethod
    def around(cls, graph: Graph, action: Window) -> "View":
        down, across = graph.layers.metric.runs_at(_middle(action)[None])[0, :2]
        height, width = (action.shape[0] + 24) * down * 1.15, (action.shape[1] + 24) * across * 1.15
        rows = math.ceil((max(height, width / _ASPECT / 1.4) / down - action.shape[0]) / 2)
        cols = math.ceil((max(width, height * _ASPECT) / across - action.shape[1]) / 2)
        top, left, bottom, right = action
        return cls.of(graph, Window(top - rows, left - cols, bottom + rows, right + cols))

    @property
    def shape(self) -> tuple[int, int]:
        return -(-self.window.shape[0] // self.step), -(-self.window.shape[1] // self.step)

    @property
    def basis(self) -> Floats:
        """Turns (col, row) in a sampled array into a change in (x, y)."""
        return np.reshape(self.graph.georef.terms, (2, 3))[:, :2] * self.step

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """(west, south, east, north), with blank space beside a raster that is too thin to write on."""
        top, left, bottom, right = self.window
        corners = self.place_cells(np.array([[top, left], [top, right], [bottom, left], [bottom, right]]) - 0.5)
        spans = np.ptp(corners, axis=0)
        blank = (max(spans * self.metres) / _THINNEST / self.metres - spans).clip(0) / 2
        return (*(corners.min(axis=0) - blank).tolist(), *(corners.max(axis=0) + blank).tolist())

    @property
    def size(self) -> Floats:
        """Across and up, in metres."""
        return np.diff(np.reshape(self.bounds, (2, 2)), axis=0)[0] * self.metres

    @property
    def north(self) -> Floats | None:
        """A short step to true north from the middle, in (x, y). None for a raster that is not on the earth."""
        georef = self.graph.georef
        if not georef.is_on_earth:
            return None
        lonlat = georef.lonlats(_middle(self.window))
        below, above = reproject(lonlat + np.array([[0, -1e-4], [0, 1e-4]]), georef.lonlat_crs, georef.crs)
        return above - below if np.isfinite([below, above]).all() else None

    def place_cells(self, cells: NDArray[Any]) -> Floats:
        return self.graph.georef.centres(np.asarray(cells))

    def place_samples(self, points: NDArray[Any]) -> Floats:
        """From (col, row) in a sampled array, measured from its corner."""
        return self.place_cells(points[..., ::-1] * self.step + self.window.corner - 0.5)

    def sample(self, read: Any, *, highest: bool = False) -> NDArray[Any]:
        """Gather `read(window)` strip by strip, so that a huge raster is never held whole.

        A sample is the middle one of its cells, or the `highest`, which loses no thin line.
        """
        rows_at_once = max((1 << 22) // self.window.shape[1] // self.step, 1) * self.step
        bands = []
        for strip in self.window.strips(rows_at_once * self.window.shape[1]):
            values = read(strip)
            for axis, count in enumerate(strip.shape):
                firsts = np.arange(0, count, self.step)
                if highest:
                    values = np.maximum.reduceat(values, firsts, axis)
                else:
                    values = values[(slice(None),) * axis + (np.minimum(firsts + self.step // 2, count - 1),)]
            bands.append(values)
        return np.concatenate(bands)


def metres_at(graph: Graph, cell: NDArray[Any]) -> Floats:
    """The length of a unit of x and of y."""
    georef = graph.georef
    runs = graph.layers.metric.runs_at(cell[None])[0, 1::-1]
    basis = np.reshape(georef.terms, (2, 3))[:, :2]
    if not (basis[0, 1] or basis[1, 0]):
        return runs / np.abs(basis.diagonal())
    shape = np.array([max(math.cos(math.radians(georef.centres(cell)[1])), 0.01) if georef.is_geographic else 1, 1])
    return shape * np.mean(runs / np.hypot(*(shape[:, None] * basis)))


def _middle(window: Window) -> Indices:
    return np.array([(window.top + window.bottom) // 2, (window.left + window.right) // 2])
