"""What a given line costs, step by step, wherever it goes."""

import math
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.pieces import Parts, cut
from yomp._questions.tracks.matching import TrackMatch, match_to_ways
from yomp._runtime.arrays import Flags, Floats, Indices
from yomp._terrain.graph import Graph
from yomp._terrain.line_costs import move_costs
from yomp._terrain.way_costs import way_costs

_ROUNDING = 1e-6  # cells


class PricedSteps(NamedTuple):
    """Step i runs from vertex i to the next, within the given piece `pieces[i]`."""

    vertices: Floats
    pieces: Indices
    runs: Floats
    costs: Floats  # inf off the raster, and where the rules forbid it
    is_outside: Flags
    ways: Indices  # its line among the ways, or -1
    heights: Floats | None  # by vertex; where there are none, even between those that there are

    @property
    def rises(self) -> Floats:
        return np.zeros(len(self.runs)) if self.heights is None else np.diff(self.heights)


def price_line(graph: Graph, points: Floats) -> PricedSteps:
    """`graph` must answer for cells off the raster."""
    match = match_to_ways(graph, points)
    parts = cut(match.points[:-1], match.points[1:])
    vertices = np.concatenate([parts.ends[0], points[-1:]])
    runs = graph.layers.metric.distances(*parts.ends)
    is_off: Any = ((vertices < -0.5 - _ROUNDING) | (vertices > np.add(graph.georef.shape, _ROUNDING - 0.5))).any(axis=1)
    heights = np.where(is_off, np.nan, graph.layers.heights_between(vertices)) if graph.layers.has_heights else None
    costs, ways = move_costs(graph, match.points, parts), np.full(len(runs), -1)
    if len(on := np.flatnonzero(match.segments[parts.pieces] >= 0)):
        ways[on] = graph.way_graph.layout.line_of[match.segments[parts.pieces[on]]]
        costs[on] = _way_costs(graph, match, parts, on, runs[on], heights)
    if heights is not None:
        along, known = np.r_[0, runs.cumsum()], np.flatnonzero(np.isfinite(heights))
        heights[:] = np.interp(along, along[known], heights[known]) if len(known) else 0
    is_outside = is_off[:-1] | is_off[1:]
    costs[is_outside] = math.inf
    return PricedSteps(vertices, match.pieces[parts.pieces], runs, costs, is_outside, ways, heights)


def estimated(graph: Graph, steps: PricedSteps) -> Floats:
    """The costs, where a step that has none takes its slope's, with the mean friction of the others."""
    if (is_known := steps.costs < math.inf).all():
        return steps.costs
    plain = graph.rule.part_costs(steps.rises, steps.runs.clip(min=1e-12))
    plain = np.where(plain < math.inf, plain, graph.rule.part_costs(0 * steps.runs, steps.runs.clip(min=1e-12)))
    return np.where(is_known, steps.costs, plain * steps.costs[is_known].sum() / max(plain[is_known].sum(), 1e-300))


def _way_costs(
    graph: Graph, match: TrackMatch, parts: Parts, on: Indices, runs: Floats, heights: Floats | None
) -> Floats:
    """A line beside a way keeps the ground's heights. On it, or on a bridge, `heights` become the way's own."""
    network, layout, pieces = graph.way_graph, graph.way_graph.layout, parts.pieces[on]
    segments, (first, last) = match.segments[pieces], match.shares[pieces].T
    tails, heads, lines = layout.tails[segments], layout.heads[segments], layout.line_of[segments]
    is_against = ((layout.points[heads] - layout.points[tails]) * np.diff(match.points, axis=0)[pieces]).sum(axis=1) < 0
    whole = graph.layers.metric.distances(layout.points[tails], layout.points[heads]).clip(min=1e-12)
    costs = network.costs[segments, is_against.astype(int)] * runs / whole
    if heights is None:
        return costs
    assert network.heights is not None
    rises = heights[on + 1] - heights[on]
    is_beside = ~(match.is_exact | layout.lines.is_bridge[lines]) & np.isfinite(rises)
    costs[is_beside] = way_costs(graph, layout.lines, lines[is_beside], rises[is_beside], runs[is_beside])
    for end in (0, 1):
        done = (on + end - np.searchsorted(parts.pieces, pieces)) / np.bincount(parts.pieces)[pieces]
        own = network.heights[tails] + (first + done * (last - first)) * (
            network.heights[heads] - network.heights[tails]
        )
        heights[on[~is_beside] + end] = own[~is_beside]
    return costs
