"""A line over the ground. Its vertices and their costs are the truth, and all else is derived from them."""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import ArrayField
from yomp._grid.pieces import crossings, nearest_cells
from yomp._grid.window import CellArray, Position, Window, as_cell, as_position
from yomp._runtime.arrays import Flags, Floats, Indices
from yomp._terrain.graph import Graph


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Line:
    cost: float
    _graph: Graph
    _vertices: NDArray[Any]  # (row, col), where whole numbers are cell centres; no two are over a move apart
    _spent: Floats  # on arrival at each vertex
    _turns: Indices | None = None  # the vertices where pieces end; None for a line of steps between cells
    _ways: Indices | None = None  # for each step, the index of its line among the ways, or -1 off them
    _way_heights: Floats | None = None  # at each vertex; NaN off the ways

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
        """The slope in degrees of the steepest ground crossed off the ways, in whichever direction it falls."""
        if self._slopes is None or (self._ways is not None and (self._ways >= 0).all()):
            return None
        return float(self._slopes.max())

    @property
    def steepest_anywhere(self) -> float | None:
        """The same, of all the ground that it runs on, with or without a way. Bridges and tunnels do not count."""
        if self._ways is None or self._slopes is None or len(self._ways) == 0:
            return None if self._slopes is None else float(self._slopes.max())
        cells, _, is_grounded = self._underfoot
        return float(max(self._graph.layers.slopes_at(cells)[is_grounded].max(initial=0), self._slopes.max()))

    @property
    def grade(self) -> int | None:
        """The hardest `sac_scale` of its ways, from 1 to 6 for T1 to T6. None if none of them has one."""
        if self._ways is None:
            return None
        hardest = int(self._graph.way_graph.lines.grades[self._ways[self._ways >= 0]].max(initial=-1))
        return None if hardest < 0 else hardest

    @functools.cached_property
    def _underfoot(self) -> tuple[CellArray, Floats, Flags]:
        """Each cell that a step crosses, in order, the metres in it, and whether they are on a way on the ground."""
        assert self._ways is not None
        cells, shares = crossings(self._vertices[:-1], self._vertices[1:])
        steps, slots = np.nonzero(shares > 1e-6)
        is_grounded = (self._ways >= 0) & ~self._graph.way_graph.lines.is_bridge[self._ways]
        return cells[steps, slots], np.diff(self._distances)[steps] * shares[steps, slots], is_grounded[steps]

    @property
    def on_ways(self) -> float:
        """The metres of its length that are on ways."""
        return 0.0 if self._ways is None else float(np.diff(self._distances)[self._ways >= 0].sum())

    @functools.cached_property
    def stretches(self) -> tuple["Stretch", ...]:
        """The line, cut wherever it leaves or joins the ways, or their name changes."""
        if self._ways is None or self._graph.ways is None:
            return (Stretch("", False, 0.0, self),)
        is_way = self._ways >= 0
        names = np.where(is_way, self._graph.way_graph.lines.names[self._ways], "")
        firsts = [0, *(np.flatnonzero((names[1:] != names[:-1]) | np.diff(is_way)) + 1).tolist(), len(names)]
        return tuple(
            Stretch(str(names[first]), bool(is_way[first]), float(self._spent[first]), self._between(first, last))
            for first, last in itertools.pairwise(firsts)
            if first < last
        )

    def _between(self, first: int, last: int) -> "Line":
        spent, heights = self._spent[first : last + 1] - self._spent[first], self._heights
        return Line(
            cost=float(spent[-1]),
            _graph=self._graph,
            _vertices=self._vertices[first : last + 1],
            _spent=spent,
            _turns=None if self._turns is None else np.unique(self._turns.clip(first, last)) - first,
            _ways=None if self._ways is None else self._ways[first:last],
            _way_heights=None if heights is None else heights[first : last + 1],
        )

    def _point(self, vertex: int) -> Position:
        return as_position(self._vertices[vertex]) if self._graph.ways else as_cell(self._vertices[vertex])

    @functools.cached_property
    def _distances(self) -> Floats:
        runs = self._graph.layers.metric.distances(self._vertices[:-1], self._vertices[1:])
        return np.concatenate([[0.0], runs.cumsum()])

    @functools.cached_property
    def _heights(self) -> Floats | None:
        if not (layers := self._graph.layers).has_heights:
            return None
        heights = layers.heights_at(self._vertices) if self._turns is None else layers.heights_between(self._vertices)
        return (
            heights if self._way_heights is None else np.where(np.isnan(self._way_heights), heights, self._way_heights)
        )

    @functools.cached_property
    def _slopes(self) -> Floats | None:
        """At each of `cells`; 0 at those that are crossed only on ways."""
        if not (layers := self._graph.layers).has_heights:
            return None
        if self._ways is None:
            return layers.slopes_at(self.cells)
        steps, numbering = np.flatnonzero(self._ways < 0), (self._graph.georef.shape[1], 1)
        off_ways = np.isin(
            self.cells @ numbering, crossings(self._vertices[steps], self._vertices[steps + 1])[0] @ numbering
        )
        return np.where(off_ways, layers.slopes_at(self.cells), 0.0)

    @functools.cached_property
    def _crossed(self) -> tuple[CellArray, Floats]:
        """Every cell of the raster that a line of pieces crosses, and the cost so far half way across it."""
        cells, shares = crossings(self._vertices[:-1], self._vertices[1:])
        cells = np.concatenate([nearest_cells(self._vertices[:1]), cells.reshape(-1, 2)])
        spent = np.r_[
            self._spent[0], (self._spent[:-1, None] + shares.cumsum(axis=1) * np.diff(self._spent)[:, None]).ravel()
        ]
        entered = np.flatnonzero(np.diff(cells, axis=0).any(axis=1)) + 1
        middles = (spent[entered - 1][:-1] + spent[entered - 1][1:]) / 2
        kept = np.flatnonzero(self._graph.georef.window.holds(cells := cells[np.r_[0, entered]]))
        cells = cells[kept]
        cells.flags.writeable = False
        return cells, np.r_[spent[0], middles, spent[-1]][kept]

    @functools.cached_property
    def _rises(self) -> Floats:
        if self._heights is None:
            return np.zeros(0)
        steps, one, other = self._knight_moves()
        if len(steps) == 0:
            return np.diff(self._heights)
        middles = sum(map(self._graph.layers.heights_at, (one, other))) / 2
        return np.diff(np.insert(self._heights, steps + 1, middles))

    def _knight_moves(self) -> tuple[Indices, CellArray, CellArray]:
        """Which steps are knight's moves, and the two cells that each passes between."""
        is_knight = (np.abs(np.diff(self._vertices, axis=0)).sum(axis=1) == 3) & (
            self._turns is None and self._graph.rule.neighbours == 16
        )
        steps = np.flatnonzero(is_knight)
        doubled = self._vertices[steps] + self._vertices[steps + 1]
        return steps, doubled // 2, (doubled + 1) // 2

    def _figures(self) -> dict[str, Any]:
        names = "cost", "unit", "length", "ascent", "descent", "steepest", *["on_ways"] * (self._ways is not None)
        return {
            name: getattr(self, name) for name in (*names, "steepest_anywhere", *["grade"] * bool(self._graph.ways))
        }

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


def _of_route(name: str) -> Any:
    return property(lambda stretch: getattr(stretch.route, name))


@dataclass(frozen=True, eq=False, repr=False)
class Stretch:
    """A part of a line that is all on ways of one name, or all off them. `start` is the cost spent before it."""

    name: str
    is_way: bool
    start: float
    route: Line

    cost, length, ascent, descent = map(_of_route, ("cost", "length", "ascent", "descent"))
    steepest, steepest_anywhere, grade, line = map(_of_route, ("steepest", "steepest_anywhere", "grade", "line"))

    def __repr__(self) -> str:
        return f"<Stretch: {self.name or ('a way' if self.is_way else 'off the ways')}, {self.length:,.0f} m>"
