"""The ways as a graph, and the links that join it to the cells."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Cell, CellArray
from yomp._runtime.arrays import Flags, Floats, Indices
from yomp._ways.layout import WayLayout
from yomp._ways.lines import Lines

# A link joins a passage to the centre of its own cell or of one beside it, or only gives a closed cell its cost.
OWN_CELL, NEXT_CELL, CLOSED_CELL = range(3)


@dataclass(frozen=True, eq=False)
class WayGraph:
    """Each segment is two arcs: 2 x its index along its line, and the next against it. An inf cost forbids one.

    A terrain with obstacles but no ways has an empty one, which is false.
    """

    layout: WayLayout
    heights: Floats | None  # by node
    costs: Floats  # by (segment, direction)
    is_avoided: Flags  # by segment
    link_nodes: Indices  # rising
    link_cells: CellArray
    link_costs: Floats  # from the cell's centre onto the way, and off it
    link_kinds: NDArray[np.int8]
    # The arcs in order of the node that they leave: each node's first, their numbers, and where they lead.
    first_arcs: Indices
    arcs: Indices
    arc_heads: NDArray[np.int32]

    def __bool__(self) -> bool:
        return len(self.arcs) > 0

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "cache"}

    @functools.cached_property
    def cache(self) -> dict[Any, Any]:
        """For what searches work out from it and its terrain's ground."""
        return {}

    @functools.cached_property
    def closed_cells(self) -> CellArray:
        """Those that take the cost of a way in them."""
        return self.link_cells[self.link_kinds == CLOSED_CELL]

    @property
    def lines(self) -> Lines:
        return self.layout.lines

    @functools.cached_property
    def is_directed(self) -> bool:
        return bool((self.costs[:, 0] != self.costs[:, 1]).any())

    @functools.cached_property
    def first_links(self) -> Indices:
        return np.r_[0, np.bincount(self.link_nodes, minlength=len(self.layout.points)).cumsum()]

    @functools.cached_property
    def arc_costs(self) -> tuple[Floats, Floats]:
        """In the order of `arcs`: their own, and those of their opposites."""
        return self.costs.ravel()[self.arcs], self.costs.ravel()[self.arcs ^ 1]

    @functools.cached_property
    def lengths(self) -> Floats:
        """Of the segments, in cells."""
        return np.hypot(*(self.layout.points[self.layout.heads] - self.layout.points[self.layout.tails]).T)

    @functools.cached_property
    def pieces(self) -> Indices:
        """For each node, a number that it shares with those that the ways join it to."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        layout = self.layout
        joins = coo_array((np.ones(len(layout.tails), bool), (layout.tails, layout.heads)), (len(layout.points),) * 2)
        return connected_components(joins, directed=False)[1]

    @functools.cached_property
    def usual_cost(self) -> float:
        """Of going one cell along a way."""
        rates = self.costs[:: 1 + len(self.costs) // 1000, 0] / self.lengths[:: 1 + len(self.costs) // 1000]
        return float(np.median(rates[rates < math.inf])) if (rates < math.inf).any() else 0.0

    def links_in(self, cell: Cell) -> Indices:
        numbers, links = self.links_by_cell
        number = cell[0] * self.layout.raster.right + cell[1]
        return links[slice(*np.searchsorted(numbers, [number, number + 1]))]

    def is_linked(self, cells: NDArray[Any]) -> Flags:
        numbers, wanted = self.links_by_cell[0], (cells @ (self.layout.raster.right, 1)).astype(np.int64)
        return np.searchsorted(numbers, wanted, "right") > np.searchsorted(numbers, wanted)

    @property
    def fingerprint(self) -> tuple[NDArray[Any], ...]:
        layout, own = self.layout, self.link_kinds == OWN_CELL  # the other links follow from these
        return layout.points, layout.tails, layout.heads, self.costs, self.link_nodes[own], self.link_cells[own]

    @functools.cached_property
    def links_by_cell(self) -> tuple[Indices, Indices]:
        order = np.argsort(numbers := self.link_cells @ (self.layout.raster.right, 1), kind="stable")
        return numbers[order], order
