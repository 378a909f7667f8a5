"""The part of a terrain that a map shows, and how cells land on the paper."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Window
from yomp._terrain.graph import Graph

Floats = NDArray[np.float64]
_MOST_SAMPLES = 1200  # along the longer side
_ASPECT = 1.3  # the width to height that a crop is widened towards


@dataclass(frozen=True)
class View:
    """Every `step`-th cell of `window`. `basis` turns (col, row) into metres east and north."""

    graph: Graph
    window: Window
    step: int
    basis: Floats

    @classmethod
    def around(cls, graph: Graph, action: Window) -> "View":
        georef = graph.georef
        middle = np.array([[(action.top + action.bottom) // 2, (action.left + action.right) // 2]])
        down, across = graph.layers.metric.runs_at(middle)[0, :2]
        a, b, _, d, e, _ = georef.terms
        basis = np.array([[a, b], [d, e]])
        if georef.is_geographic:
            basis[0] *= max(math.cos(math.radians(georef.centres(middle)[0, 1])), 0.01)
        basis *= np.array([across, down]) / np.hypot(*basis)

        height, width = (action.shape[0] + 24) * down * 1.15, (action.shape[1] + 24) * across * 1.15
        rows = math.ceil((max(height, width / _ASPECT / 1.4) / down - action.shape[0]) / 2)
        cols = math.ceil((max(width, height * _ASPECT) / across - action.shape[1]) / 2)
        top, left, bottom, right = action
        window = Window(top - rows, left - cols, bottom + rows, right + cols).intersection(georef.window)
        return cls(graph, window, -(-max(window.shape) // _MOST_SAMPLES), basis)

    @property
    def shape(self) -> tuple[int, int]:
        return -(-self.window.shape[0] // self.step), -(-self.window.shape[1] // self.step)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """(west, south, east, north) on the paper."""
        rows, cols = (count / self.step for count in self.window.shape)
        corners = self.place_samples(np.array([[0, 0], [cols, 0], [0, rows], [cols, rows]]))
        return (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    def place_cells(self, cells: NDArray[Any]) -> Floats:
        return (np.asarray(cells) - self.window.corner + 0.5)[..., ::-1] @ self.basis.T

    def place_samples(self, points: NDArray[Any]) -> Floats:
        """From (col, row) in a sampled array, measured from its corner."""
        return points * self.step @ self.basis.T

    def sample(self, read: Any) -> NDArray[Any]:
        """Gather `read(window)` strip by strip, so that a huge raster is never held whole."""
        rows_at_once = max((1 << 22) // self.window.shape[1] // self.step, 1) * self.step
        bands = []
        for strip in self.window.strips(rows_at_once * self.window.shape[1]):
            middles = [
                np.minimum(np.arange(self.step // 2, count + self.step // 2, self.step), count - 1)
                for count in strip.shape
            ]
            bands.append(read(strip)[np.ix_(*middles)])
        return np.concatenate(bands)
