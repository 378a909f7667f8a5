"""The values of a search on the ways' nodes, and at places between nodes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.ranges import members_of_ranges
from yomp._grid.window import CellArray
from yomp._runtime.arrays import Floats, Indices
from yomp._search.layout import LABELS
from yomp._search.solver import CostField, Seeds
from yomp._terrain.graph import Graph
from yomp._terrain.positions import Access, access_of
from yomp._ways.graph import WayGraph

_LEAST_LENGTH = 1e-3  # cells; added to each arc and link, so that lengths rise strictly


def share_of(costs: Floats, shares: Floats) -> Floats:
    """None of a forbidden arc is free."""
    return np.multiply(costs, shares, out=np.zeros(np.shape(costs)), where=shares > 0)


@dataclass(frozen=True)
class WayValues:
    """All is in the order that the search goes: reversed, each arc has the price of its opposite.

    With `settled`, values are labels or lengths, and only that search's cheapest ways have prices.
    """

    graph: Graph
    network: WayGraph
    reverse: bool
    budget: float
    nodes: Floats
    arc_prices: Floats
    onto: Floats  # by link
    off: Floats
    starts: Access
    start_costs: Floats
    centre_seeds: Floats  # by start: its value at its cell's centre
    foot_seeds: Floats  # by foot: its values at the segment's tail and head
    settled: "tuple[CostField, WayValues] | None" = None

    @classmethod
    def from_seeds(cls, graph: Graph, seeds: Seeds, reverse: bool, budget: float) -> "WayValues":
        network, starts = graph.way_graph, access_of(graph, seeds.positions)
        onto, off = (np.ascontiguousarray(network.link_costs[:, side ^ reverse]) for side in (0, 1))
        nodes, prices = np.full(len(network.layout.points), math.inf), network.arc_costs[reverse]
        blank = cls(graph, network, reverse, budget, nodes, prices, onto, off, starts, seeds.values, onto[:0], onto[:0])
        return blank.started(starts, seeds.values)

    def started(self, starts: Access, costs: Floats) -> "WayValues":
        feet, side = starts.feet, int(self.reverse)
        back_and_on = share_of(self.segment_prices(feet.segments)[:, ::-1], np.c_[feet.shares, 1 - feet.shares])
        foot_seeds = (costs[feet.owners] + starts.foot_costs[:, side])[:, None] + back_and_on
        centre_seeds = costs + starts.centre_costs[:, side]
        return replace(self, starts=starts, start_costs=costs, centre_seeds=centre_seeds, foot_seeds=foot_seeds)

    def along(self, ground: CostField, measure: int, seeds: Seeds) -> "WayValues":
        network, costs = self.network, self.nodes
        starts = access_of(self.graph, seeds.positions)
        started = self.started(starts, self.arrivals(starts, ground.at))
        feet, tails = started.starts.feet, np.repeat(np.arange(len(costs)), np.diff(network.first_arcs))
        on_ground, on_way = ground.at(network.link_cells), costs[network.link_nodes]
        link_lengths = np.hypot(*(network.layout.points[network.link_nodes] - network.link_cells).T)

        def kept(arrivals: Floats, best: Floats, values: Any) -> Floats:
            return np.where((arrivals == best) & (best < math.inf), values, math.inf)

        def measured(lengths: Floats) -> Any:
            return 0.0 if measure == LABELS else lengths + _LEAST_LENGTH

        return replace(
            started,
            nodes=np.full(len(costs), math.inf),
            arc_prices=kept(
                costs[tails] + self.arc_prices, costs[network.arc_heads], measured(network.lengths[network.arcs // 2])
            ),
            onto=kept(on_ground + self.onto, on_way, measured(link_lengths)),
            off=kept(on_way + self.off, on_ground, measured(link_lengths)),
            centre_seeds=kept(started.centre_seeds, ground.at(started.starts.cells), seeds.values),
            foot_seeds=kept(started.foot_seeds, costs[self.ends_of(feet.segments)], seeds.values[feet.owners, None]),
            settled=(ground, self),
        )

    @property
    def cell_seeds(self) -> Seeds:
        return Seeds(self.starts.cells, self.centre_seeds).where(self.centre_seeds < math.inf)

    @property
    def node_seeds(self) -> tuple[Indices, Floats]:
        return self.ends_of(self.starts.feet.segments).ravel(), self.foot_seeds.ravel()

    def ends_of(self, segments: Indices) -> Indices:
        return np.c_[self.network.layout.tails[segments], self.network.layout.heads[segments]]

    def segment_prices(self, segments: Indices) -> Floats:
        return self.network.costs[segments, :: -1 if self.reverse else 1]

    def by_ends(self, goals: Access) -> Floats:
        """The cost at each of some places' feet, coming from its segment's tail and from its head."""
        feet = goals.feet
        rest = share_of(self.segment_prices(feet.segments), np.c_[feet.shares, 1 - feet.shares])
        return self.nodes[self.ends_of(feet.segments)] + rest

    def directly(self, goals: Access) -> tuple[Indices, Indices, Floats]:
        """The pairs of a start's foot and a goal's that share a segment, and the cost at the second by it alone."""
        starts, feet = self.starts.feet, goals.feet
        one, other = _equal_pairs(starts.segments, feet.segments)
        gaps, prices = feet.shares[other] - starts.shares[one], self.segment_prices(feet.segments[other])
        at_start = self.start_costs[starts.owners[one]] + self.starts.foot_costs[one, int(self.reverse)]
        return one, other, at_start + share_of(np.where(gaps > 0, prices[:, 0], prices[:, 1]), np.abs(gaps))

    def coinciding(self, goals: Access) -> tuple[Indices, Indices]:
        """The pairs of a start and a goal that are one point, and no cell's centre."""
        starts = np.unique(self.starts.feet.owners)
        one, other = _equal_pairs(self.starts.points[starts] @ (1, 1j), goals.points @ (1, 1j))
        return starts[one], other

    def arrivals(self, goals: Access, cell_costs: Callable[[CellArray], NDArray[Any]]) -> Floats:
        side = 1 - self.reverse
        costs = cell_costs(goals.cells) + goals.centre_costs[:, side]
        if len(goals.feet.owners):
            at_feet, (_, feet, direct), (starts, same) = (
                self.by_ends(goals).min(axis=1),
                self.directly(goals),
                self.coinciding(goals),
            )
            np.minimum.at(at_feet, feet, direct)
            np.minimum.at(costs, goals.feet.owners, at_feet + goals.foot_costs[:, side])
            np.minimum.at(costs, same, self.start_costs[starts])
        return np.where(costs <= self.budget, costs, math.inf)


def _equal_pairs(first: NDArray[Any], second: NDArray[Any]) -> tuple[Indices, Indices]:
    order = np.argsort(first, kind="stable")
    start, end = np.searchsorted(first[order], second), np.searchsorted(first[order], second, "right")
    others, members = members_of_ranges(start, end)
    return order[members], others
