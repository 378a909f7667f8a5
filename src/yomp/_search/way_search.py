"""The part of a search that runs along the ways. Either solver joins it to its search of the ground."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.pieces import nearest_cells
from yomp._grid.window import CellArray, Positions, Window
from yomp._runtime.abi import Packed
from yomp._runtime.arrays import Indices
from yomp._runtime.kernel import Kernel, load
from yomp._search import layout
from yomp._search.solver import NO_GOALS, CellValues, CostField, Query, Seeds
from yomp._search.space import limit_above
from yomp._search.way_field import WayField
from yomp._search.way_values import WayValues
from yomp._terrain.access import access_of
from yomp._terrain.graph import Graph

FOLLOW, SPREAD = Kernel("_search.kernels.ways.follow"), Kernel("_search.kernels.ways.spread")
_LEAD = 24  # cells by which the ways keep ahead, so that a tile is entered once and not at every node
_SLICE = 1 << 19  # nodes


class WaySearch:
    follow = FOLLOW

    def __init__(self, values: WayValues, budget: float = math.inf, goals: Positions = NO_GOALS) -> None:
        load(FOLLOW, SPREAD)
        self.values, self._network, count = values, values.network, len(values.nodes)
        self._goals = access_of(values.graph, goals) if len(goals) else None
        self.limit = np.array([limit_above(budget), math.nan])
        heap = np.full(count, layout.IDLE, np.int32), np.empty(count + 2), np.empty(count + 2, np.int32)
        state = np.zeros(layout.STATE_SLOTS, np.int64)
        network, queue = self._network, layout.Queue(values.nodes, *heap, 0, 0, 0, 0, self.limit, state)
        arcs = network.first_arcs, network.arc_heads, values.arc_prices
        links = network.first_links, network.link_nodes, network.link_cells, values.onto, values.off
        self._ways = layout.WayQueue(queue, *arcs, *links, math.inf if values.settled else _LEAD * network.usual_cost)
        self._lower(*values.node_seeds)

    @classmethod
    def of(cls, graph: Graph, query: Query) -> "WaySearch":
        return cls(
            WayValues.from_seeds(graph, query.seeds, query.reverse, query.budget, graph.rule.way_bias),
            query.budget,
            query.goals,
        )

    @classmethod
    def along(cls, settled: WayField, measure: int, seeds: Seeds) -> "WaySearch":
        return cls(
            settled.ways.along(settled.ground, measure, seeds),
            settled.ways.budget if measure == layout.TRUE_COSTS else math.inf,
        )

    @property
    def places(self) -> tuple[CellArray, CellArray]:
        """The cells of its starts and of its goals, with those that they join."""
        starts, goals = (
            np.r_[nearest_cells(each.points[each.places]), each.centres.cells] if each else NO_GOALS
            for each in (self.values.starts, self._goals)
        )
        return starts, goals

    @property
    def fingerprint(self) -> tuple[Any, ...]:
        """What sets it apart from others on the same ways."""
        return self.values.starts.points, self.values.start_costs, self._goals and self._goals.points

    def field(self, ground: CostField, seeds: Seeds) -> WayField:
        return WayField(ground, self.values, seeds)

    def lower_limit(self, cell_costs: Callable[[CellArray], NDArray[Any]]) -> None:
        """Nothing dearer than the dearest goal matters."""
        if self._goals:
            dearest = self.values.arrivals(self._goals, cell_costs).max()
            self.limit[0] = min(self.limit[0], limit_above(dearest))

    def offers(self) -> CellValues:
        """What the ways offer the cells that they join."""
        values = self.values.nodes[self._network.link_nodes] + self.values.off
        return CellValues(self._network.link_cells, values).where(values < self.limit[0])

    def take_in(self, links: Indices, cell_values: NDArray[Any]) -> None:
        """Cross some links from their cells, and go on along the ways as far as they lead."""
        self._lower(self._network.link_nodes[links], cell_values + self.values.onto[links])
        while SPREAD(self._ways, 0, 0, _SLICE):
            pass

    def over(self, padded: Window, halo: int, side: int) -> Packed:
        """For `follow`, with the tiles of a window."""
        owned = padded.grown(-halo)
        down, across = (count // side + 2 for count in owned.shape)
        links = np.flatnonzero(owned.holds(cells := self._network.link_cells))
        tiles = ((cells[links, 0] - owned.top) // side + 1) * across + (cells[links, 1] - owned.left) // side + 1
        firsts = np.r_[0, np.bincount(tiles, minlength=down * across).cumsum()]
        # Small keys are sorted by radix, which is several times faster.
        links = links[np.argsort(tiles.astype(np.min_scalar_type(down * across)), kind="stable")]
        return Packed(self._ways._replace(first_tile_links=firsts, tile_links=links, top=padded.top, left=padded.left))

    def _lower(self, nodes: Indices, values: NDArray[Any]) -> None:
        is_lower = values < self.values.nodes[nodes]
        np.minimum.at(self.values.nodes, nodes := nodes[is_lower], values[is_lower])
        SPREAD(self._ways, nodes, len(nodes), 0)
