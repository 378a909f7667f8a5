"""The values of a search on the ways' nodes, and at places between nodes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.pieces import nearest_cells
from yomp._grid.ranges import members_of_ranges
from yomp._grid.window import CellArray
from yomp._runtime.arrays import Floats, Indices
from yomp._search.layout import LABELS, TRUE_COSTS
from yomp._search.solver import CostField, Seeds
from yomp._terrain.access import Access, access_of, pieces_between
from yomp._terrain.graph import Graph
from yomp._ways.graph import CLOSED_CELL, WayGraph

CellCosts = Callable[[CellArray], NDArray[Any]]
_LEAST_LENGTH = 1e-3  # cells; added to each arc and link, so that lengths rise strictly


def share_of(costs: Floats, shares: Floats) -> Floats:
    """None of a forbidden arc is free."""
    return np.multiply(costs, shares, out=np.zeros(np.shape(costs)), where=shares > 0)


@dataclass(frozen=True)
class WayValues:
    """All is in the order that the search goes: reversed, each arc has the price of its opposite.

    With `settled`, values are labels, lengths or true costs, and only that search's cheapest ways have prices.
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
    centre_seeds: Floats  # by centre that a start joins: its value there
    foot_seeds: Floats  # by foot: its values at the segment's tail and head
    bias: float  # by which the ways' own costs have been multiplied
    settled: "tuple[CostField, WayValues] | None" = None
    _straight: list[Any] = field(default_factory=list, init=False)  # the last goals, and the pieces to them

    @classmethod
    def from_seeds(cls, graph: Graph, seeds: Seeds, reverse: bool, budget: float, bias: float) -> "WayValues":
        network, starts = graph.way_graph, access_of(graph, seeds.positions)
        onto, off = (np.ascontiguousarray(network.link_costs[:, side ^ reverse]) for side in (0, 1))
        onto = np.where(network.link_kinds == CLOSED_CELL, math.inf, onto) if len(network.closed_cells) else onto
        nodes, prices = np.full(len(network.layout.points), math.inf), network.arc_costs[reverse]
        prices, none = prices if bias == 1 else prices * bias, onto[:0]
        blank = cls(graph, network, reverse, budget, nodes, prices, onto, off, starts, none, none, none, bias)
        return blank.started(starts, seeds.values * bias)

    def started(self, starts: Access, costs: Floats) -> "WayValues":
        feet, side = starts.feet, int(self.reverse)
        back_and_on = share_of(self.segment_prices(feet.segments)[:, ::-1], np.c_[feet.shares, 1 - feet.shares])
        foot_seeds = (costs[feet.owners] + starts.foot_costs[:, side])[:, None] + back_and_on
        centre_seeds = costs[starts.centres.owners] + starts.centres.costs[:, side]
        return replace(self, starts=starts, start_costs=costs, centre_seeds=centre_seeds, foot_seeds=foot_seeds)

    def along(self, ground: CostField, measure: int, seeds: Seeds) -> "WayValues":
        network, costs = self.network, self.nodes
        starts = access_of(self.graph, seeds.positions)
        started = self if measure == TRUE_COSTS else self.started(starts, self.arrivals(starts, ground.at))
        feet, tails = started.starts.feet, np.repeat(np.arange(len(costs)), np.diff(network.first_arcs))
        on_ground, on_way = ground.at(network.link_cells), costs[network.link_nodes]
        link_lengths = np.hypot(*(network.layout.points[network.link_nodes] - network.link_cells).T)

        def kept(arrivals: Floats, best: Floats, values: Any) -> Floats:
            return np.where((arrivals == best) & (best < math.inf), values, math.inf)

        def measured(lengths: Floats) -> Any:
            return 0.0 if measure == LABELS else lengths + _LEAST_LENGTH

        if measure == TRUE_COSTS:
            plain = WayValues.from_seeds(self.graph, seeds, self.reverse, self.budget, 1.0)
        else:
            plain = replace(
                started,
                arc_prices=measured(network.lengths[network.arcs // 2]),
                onto=measured(link_lengths),
                off=measured(link_lengths),
                centre_seeds=seeds.values[starts.centres.owners],
                foot_seeds=seeds.values[feet.owners, None],
            )
        return replace(
            plain,
            nodes=np.full(len(costs), math.inf),
            arc_prices=kept(costs[tails] + self.arc_prices, costs[network.arc_heads], plain.arc_prices),
            onto=kept(on_ground + self.onto, on_way, plain.onto),
            off=kept(on_way + self.off, on_ground, plain.off),
            centre_seeds=kept(started.centre_seeds, ground.at(starts.centres.cells), plain.centre_seeds),
            foot_seeds=kept(started.foot_seeds, costs[self.ends_of(feet.segments)], plain.foot_seeds),
            settled=(ground, self),
        )

    @property
    def cell_seeds(self) -> Seeds:
        return Seeds(self.starts.centres.cells, self.centre_seeds).where(self.centre_seeds < math.inf)

    @property
    def own_cell_seeds(self) -> Seeds:
        """Those of `cell_seeds` that are in their start's own cell. A work folder names a search by them."""
        owners, cells, _ = self.starts.centres
        is_own = (cells == nearest_cells(self.starts.points[owners])).all(axis=1) & (self.centre_seeds < math.inf)
        return Seeds(cells, self.centre_seeds).where(np.flatnonzero(is_own)[np.argsort(owners[is_own], kind="stable")])

    @property
    def node_seeds(self) -> tuple[Indices, Floats]:
        return self.ends_of(self.starts.feet.segments).ravel(), self.foot_seeds.ravel()

    def ends_of(self, segments: Indices) -> Indices:
        return np.c_[self.network.layout.tails[segments], self.network.layout.heads[segments]]

    def segment_prices(self, segments: Indices) -> Floats:
        return self.network.costs[segments, :: -1 if self.reverse else 1] * self.bias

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

    def straight(self, goals: Access) -> tuple[Indices, Indices, Floats]:
        """The pairs of a start and a goal that are near, and the cost at the second by one piece over the ground."""
        known = self._straight[:]
        if not known or known[0] is not goals:
            self._straight[:] = known = [goals, *pieces_between(self.graph, self.starts, goals)]
        _, starts, ends, costs = known
        return starts, ends, self.start_costs[starts] + costs[:, int(self.reverse)]

    def options(self, goals: Access, cell_costs: CellCosts) -> tuple[Indices, Floats]:
        """Each last step to some points: the point, and the cost there."""
        side, centres = 1 - self.reverse, goals.centres
        found = [(centres.owners, cell_costs(centres.cells) + centres.costs[:, side])]
        if len(goals.places):
            (_, feet, direct), owners, leads = self.directly(goals), goals.feet.owners, goals.foot_costs[:, side]
            found += [(owners, at_foot + leads) for at_foot in self.by_ends(goals).T]
            found += [(owners[feet], direct + leads[feet]), self.straight(goals)[1:]]
        return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])

    def arrivals(self, goals: Access, cell_costs: CellCosts) -> Floats:
        return self.least(len(goals.points), *self.options(goals, cell_costs))

    def least(self, count: int, points: Indices, options: Floats) -> Floats:
        np.minimum.at(costs := np.full(count, math.inf), points, options)
        return np.where(costs <= self.budget, costs, math.inf)


def _equal_pairs(first: NDArray[Any], second: NDArray[Any]) -> tuple[Indices, Indices]:
    order = np.argsort(first, kind="stable")
    start, end = np.searchsorted(first[order], second), np.searchsorted(first[order], second, "right")
    others, members = members_of_ranges(start, end)
    return order[members], others
