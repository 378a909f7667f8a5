"""A line over the ground. Its vertices and their costs are the truth, and all else is derived from them."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import ArrayField
from yomp._grid.pieces import crossings, nearest_cells
from yomp._grid.window import CellArray, Window
from yomp._terrain.graph import Graph

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Line:
    cost: float
    _graph: Graph
    _vertices: NDArray[Any]  # (row, col), where whole numbers are cell centres; no two are over a move apart
    _spent: Floats  # on arrival at each vertex
    _turns: NDArray[np.intp] | None = None  # the vertices where pieces end; None for a line of steps between cells

    @property
    def unit(self) -> str:
        return self._graph.unit

    @property
    def cells(self) -> CellArray:
        """An (n, 2) array of (row, col)."""
        return self._vertices if self._turns is None else self._crossed[0]

    @functools.cached_property
    def line(self) -> Any:
        """A Shapely LineString in the grid's own coordinates."""
        import shapely

        points = self._graph.georef.centres(self._vertices if self._turns is None else self._vertices[self._turns])
        return shapely.LineString(points if len(points) > 1 else points[[0, 0]])

    @property
    def length(self) -> float:
        """In metres, measured on the level."""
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

    @functools.cached_property
    def _distances(self) -> Floats:
        runs = self._graph.layers.metric.distances(self._vertices[:-1], self._vertices[1:])
        return np.concatenate([[0.0], runs.cumsum()])

    @functools.cached_property
    def _heights(self) -> Floats | None:
        if not (layers := self._graph.layers).has_heights:
            return None
        return layers.heights_at(self._vertices) if self._turns is None else layers.heights_between(self._vertices)

    @functools.cached_property
    def _slopes(self) -> Floats | None:
        """At each of `cells`."""
        return self._graph.layers.slopes_at(self.cells) if self._graph.layers.has_heights else None

    @functools.cached_property
    def _crossed(self) -> tuple[CellArray, Floats]:
        """Every cell that a line of pieces crosses, and the cost so far half way across it."""
        cells, shares = crossings(self._vertices[:-1], self._vertices[1:])
        cells = np.concatenate([nearest_cells(self._vertices[:1]), cells.reshape(-1, 2)])
        spent = np.r_[
            self._spent[0], (self._spent[:-1, None] + shares.cumsum(axis=1) * np.diff(self._spent)[:, None]).ravel()
        ]
        entered = np.flatnonzero(np.diff(cells, axis=0).any(axis=1)) + 1
        middles = (spent[entered - 1][:-1] + spent[entered - 1][1:]) / 2
        cells = cells[np.r_[0, entered]]
        cells.flags.writeable = False
        return cells, np.r_[spent[0], middles, spent[-1]][: len(cells)]

    @functools.cached_property
    def _rises(self) -> Floats:
        if self._heights is None:
            return np.zeros(0)
        steps, one, other = self._knight_moves()
        if len(steps) == 0:
            return np.diff(self._heights)
        middles = sum(map(self._graph.layers.heights_at, (one, other))) / 2
        return np.diff(np.insert(self._heights, steps + 1, middles))

    def _knight_moves(self) -> tuple[NDArray[np.intp], CellArray, CellArray]:
        """Which steps are knight's moves, and the two cells that each passes between."""
        is_knight = (np.abs(np.diff(self._vertices, axis=0)).sum(axis=1) == 3) & (self._graph.rule.neighbours == 16)
        steps = np.flatnonzero(is_knight)
        doubled = self._vertices[steps] + self._vertices[steps + 1]
        return steps, doubled // 2, (doubled + 1) // 2

    def _figures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("cost", "unit", "length", "ascent", "descent", "steepest")}

    def _costs_by_cell(self) -> ArrayField:
        """The cost so far at each cell on the way. A knight's move fills a cell it passes, to leave no hole."""
        steps, passed, _ = self._knight_moves()
        cells = np.concatenate([self._vertices, passed])
        spent = np.concatenate([self._spent, (self._spent[steps] + self._spent[steps + 1]) / 2])
        if self._turns is not None:
            cells, spent = self._crossed
        window = Window.around(cells)
        values = np.full(window.shape, math.inf)
        np.minimum.at(values, tuple((cells - window.corner).T), spent)
        return ArrayField(window, values)
