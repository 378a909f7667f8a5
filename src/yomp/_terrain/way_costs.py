"""From the ways that a user gives to a `WayGraph` on a terrain."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from yomp._runtime.arrays import Floats, Indices
from yomp._runtime.errors import InputError, warn
from yomp._runtime.memory import require_memory
from yomp._terrain.avoided_ways import avoided_segments, cut_at_avoided
from yomp._terrain.compiled_model import CompiledModel, cycling_costs
from yomp._terrain.graph import Graph
from yomp._terrain.models import CATALOGUE
from yomp._terrain.way_heights import way_heights
from yomp._terrain.way_links import links_of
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
    parts = len(joined.tails) + int(
        np.maximum(*np.abs(joined.points[joined.heads] - joined.points[joined.tails]).T).sum()
    )
    require_memory(parts * _BYTES_A_PART, f"Laying {lines.source} over the raster", "Clip them to a smaller area.")
    return price_ways(graph, WayLayout.of(lines, cut_at_avoided(graph.layers, joined), graph.georef.window))


def ways_on(graph: Graph, layout: WayLayout | None) -> WayGraph | None:
    """For a ground that has changed, or one with no ways."""
    if layout is not None and len(layout.tails):
        return price_ways(graph, layout)
    if not graph.layers.obstacles:
        return None
    layout, costs = WayLayout.empty(graph.georef.window), np.zeros((0, 2))
    none: Any = layout.tails
    return WayGraph(
        layout, None, costs, none > 0, none, layout.passage_cells, costs, none, np.r_[0], none, none.astype(np.int32)
    )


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
    costs[is_avoided := avoided_segments(graph.layers, layout)] = math.inf
    return WayGraph(
        layout,
        heights,
        costs,
        is_avoided,
        *links_of(graph, layout, is_avoided),
        first_arcs,
        arcs,
        ends[arcs ^ 1].astype(np.int32),
    )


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
    factors = np.where(lines.modes == DRIVE, 1.0, pace := graph.rule.pace * graph.rule.moving)
    paces, frictions = 3.6 / (lines.speeds * factors), np.nan_to_num(lines.frictions, nan=1.0)
    if model is None:
        is_plain = np.isnan(lines.frictions) & ~has_speed
        return runs * (np.where(has_speed, paces, np.where(is_plain, level / factors, 1.0)) * frictions)[line_of]

    costs, modes = np.empty(len(runs)), lines.modes[line_of]
    is_walked = (modes != CYCLE) & (modes != DRIVE)
    scales = np.where(has_speed, paces / level, 1.0)[line_of[is_walked]]
    costs[is_walked] = model.costs(rises[is_walked], runs[is_walked]) * scales
    costs[modes == DRIVE] = (runs * paces[line_of])[modes == DRIVE]
    if len(at := np.flatnonzero(modes == CYCLE)):
        costs[at] = cycling_costs(rises[at], runs[at], lines.speeds[line_of[at]]) / pace
    return np.multiply(costs, frictions[line_of], out=np.full(len(costs), math.inf), where=costs < math.inf)
