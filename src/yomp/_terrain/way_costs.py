"""From the ways that a user gives to a `WayGraph` on a terrain."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from yomp._grid.ranges import firsts_of_least
from yomp._runtime.arrays import Floats, Indices
from yomp._runtime.errors import InputError, warn
from yomp._runtime.memory import require_memory
from yomp._terrain.compiled_model import CompiledModel
from yomp._terrain.graph import Graph
from yomp._terrain.line_costs import piece_costs
from yomp._terrain.models import CATALOGUE, cycling_model
from yomp._terrain.way_heights import way_heights
from yomp._text.quantities import SECONDS, unit_name
from yomp._ways.attributes import as_lines
from yomp._ways.graph import WayGraph
from yomp._ways.joining import join
from yomp._ways.layout import WayLayout
from yomp._ways.lines import Lines
from yomp._ways.modes import CYCLE, DRIVE, WALK

_BYTES_A_PART = 420  # at the peak of building, as measured


def build_way_graph(graph: Graph, given: Any) -> WayGraph:
    lines = as_lines(given)
    for said in lines.warnings:
        warn(said)
    joined = join(lines, graph.layers.metric)
    parts = len(joined.tails) + int(np.abs(joined.points[joined.heads] - joined.points[joined.tails]).max(axis=1).sum())
    require_memory(parts * _BYTES_A_PART, f"Laying {lines.source} over the raster", "Clip them to a smaller area.")
    return price_ways(graph, WayLayout.of(lines, joined, graph.georef.window))


def price_ways(graph: Graph, layout: WayLayout) -> WayGraph:
    runs = graph.layers.metric.distances(layout.points[layout.tails], layout.points[layout.heads]).clip(min=1e-12)
    heights = way_heights(graph, layout, runs) if graph.layers.has_heights else None
    rises = np.zeros(len(runs)) if heights is None else heights[layout.heads] - heights[layout.tails]
    costs = np.stack(
        [way_costs(graph, layout.lines, layout.line_of, each, runs) for each in (rises, 0.0 - rises)], axis=1
    )
    costs[layout.lines.is_oneway[layout.line_of], 1] = math.inf
    ends = np.stack([layout.tails, layout.heads], axis=1).ravel()
    arcs, first_arcs = np.argsort(ends, kind="stable"), np.r_[0, np.bincount(ends).cumsum()]
    links, link_costs = _links(graph, layout)
    linked = layout.passage_nodes[links], layout.passage_cells[links], link_costs
    return WayGraph(layout, heights, costs, *linked, first_arcs, arcs, ends[arcs ^ 1].astype(np.int32))


def way_costs(graph: Graph, lines: Lines, line_of: Indices, rises: Floats, runs: Floats) -> Floats:
    """What some steps cost, each along one of the lines."""
    model = graph.rule.compiled
    if graph.unit != SECONDS and (is_ferry := lines.is_ferry).any():  # its duration is no cost here, but its length is
        lines = replace(
            lines, speeds=np.where(is_ferry, np.nan, lines.speeds), modes=np.where(is_ferry, WALK, lines.modes)
        )
    has_speed = ~np.isnan(lines.speeds)
    if has_speed.any() and graph.unit != SECONDS:
        raise InputError(
            f"Speeds are given for {lines.source}, but costs on this terrain are in {unit_name(graph.unit)}, not "
            "time. Give the ways a friction instead, or the terrain a time model, a speed layer or the unit s."
        )
    # What multiplies the model's cost or, where there is none, the length.
    level = float((model or CompiledModel(CATALOGUE["tobler"])).costs(0.0, 1.0)[0]) if graph.unit == SECONDS else 1.0
    factors = np.where(lines.modes == DRIVE, 1.0, graph.rule.pace)
    paces, frictions = 3.6 / (lines.speeds * factors), np.nan_to_num(lines.frictions, nan=1.0)
    if model is None:
        is_plain = np.isnan(lines.frictions) & ~has_speed
        return runs * (np.where(has_speed, paces, np.where(is_plain, level / factors, 1.0)) * frictions)[line_of]

    costs, modes = np.empty(len(runs)), lines.modes[line_of]
    is_walked = (modes != CYCLE) & (modes != DRIVE)
    scales = np.where(has_speed, paces / level, 1.0)[line_of[is_walked]]
    costs[is_walked] = model.costs(rises[is_walked], runs[is_walked]) * scales
    costs[modes == DRIVE] = (runs * paces[line_of])[modes == DRIVE]
    cycled = np.flatnonzero(modes == CYCLE)
    speeds = lines.speeds[line_of[cycled]]
    for speed in np.unique(speeds).tolist():
        at = cycled[speeds == speed]
        costs[at] = CompiledModel(cycling_model(speed)).costs(rises[at], runs[at]) / graph.rule.pace
    return np.multiply(costs, frictions[line_of], out=np.full(len(costs), math.inf), where=costs < math.inf)


def _links(graph: Graph, layout: WayLayout) -> tuple[Indices, Floats]:
    """The passages that join the ground, and what it costs to get on and off there."""
    cells, points = layout.passage_cells, layout.points[layout.passage_nodes]
    if graph.keeps_to_ways:
        # A cell then stands for the nearest way in it. With a second link it would be a short cut between two.
        order = np.argsort(numbers := cells @ (layout.raster.right, 1), kind="stable")
        links = np.sort(order[firsts_of_least(numbers[order], np.hypot(*(cells - points).T)[order])])
        return links, np.zeros((len(links), 2))
    links = np.flatnonzero(graph.layers.is_open(cells))
    centres, points = cells[links].astype(np.float64), points[links]
    onto = piece_costs(graph, centres, points)
    return links, np.stack([onto, piece_costs(graph, points, centres) if graph.rule.is_directed else onto], axis=1)
