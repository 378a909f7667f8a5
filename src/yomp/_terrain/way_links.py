"""Where the ways join the centres of cells, and what it costs to get on and off there."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._grid.moves import AROUND
from yomp._grid.ranges import firsts_of_least
from yomp._grid.window import CellArray
from yomp._runtime.arrays import Flags, Floats, Indices
from yomp._terrain.graph import Graph
from yomp._terrain.line_costs import both_ways
from yomp._ways.graph import CLOSED_CELL, NEXT_CELL, OWN_CELL
from yomp._ways.layout import WayLayout

_TRIFLE = 40.0  # metres; a link that saves less over the ground is not kept
_BATCH = 1 << 16  # passages


class Links(NamedTuple):
    nodes: Indices
    cells: CellArray
    costs: Floats
    kinds: NDArray[np.int8]

    @classmethod
    def of(cls, nodes: Indices, cells: CellArray, costs: Floats, kind: int) -> "Links":
        return cls(nodes, cells, costs, np.full(len(nodes), kind, np.int8))


def links_of(graph: Graph, layout: WayLayout, is_avoided: Flags) -> Links:
    """In order of their nodes."""
    nodes, cells, layers = layout.passage_nodes, layout.passage_cells, graph.layers
    if is_avoided.any():
        is_usable = np.isin(nodes, np.r_[layout.tails[~is_avoided], layout.heads[~is_avoided]])
        nodes, cells = nodes[is_usable], cells[is_usable]
    if graph.keeps_to_ways:
        return _standing_for_ways(layout, nodes, cells, OWN_CELL)
    is_open = layers.is_open(cells)
    costs = np.full((len(nodes), 2), math.inf)
    costs[is_open] = both_ways(graph, cells[is_open].astype(np.float64), layout.points[nodes[is_open]])
    closed = np.flatnonzero(~is_open)
    closed = closed[~layers.is_avoided(cells[closed])]
    found = [
        Links.of(nodes[is_open], cells[is_open], costs[is_open], OWN_CELL),
        _standing_for_ways(layout, nodes[closed], cells[closed], CLOSED_CELL),
    ]
    for first in range(0, len(nodes), _BATCH):
        some = slice(first, first + _BATCH)
        found.append(_to_next_cells(graph, layout, nodes[some], cells[some], np.maximum(*costs[some].T) == math.inf))
    if not any(len(each.nodes) for each in found[1:]):
        return found[0]
    columns: Any = [np.concatenate(each) for each in zip(*found, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Links._make(each[order] for each in columns)


def _standing_for_ways(layout: WayLayout, nodes: Indices, cells: CellArray, kind: int) -> Links:
    """A closed cell stands for the nearest way in it. With a second link it would be a short cut between two."""
    order = np.argsort(numbers := cells @ (layout.raster.right, 1), kind="stable")
    links = np.sort(order[firsts_of_least(numbers[order], np.hypot(*(cells - layout.points[nodes]).T)[order])])
    return Links.of(nodes[links], cells[links], np.zeros((len(links), 2)), kind)


def _to_next_cells(graph: Graph, layout: WayLayout, nodes: Indices, cells: CellArray, is_cut_off: Flags) -> Links:
    """Wherever going by the centre of the passage's own cell would be a detour, or would cross an obstacle."""
    layers, points = graph.layers, layout.points[nodes]
    if layers.obstacles:
        is_cut_off[layers.obstacles.hits(cells.astype(np.float64), points).parts] = True
    sizes = layers.metric.runs_at(cells)[:, :2]
    offsets = (points - cells) * sizes
    asked = np.flatnonzero(is_cut_off | (2 * np.hypot(*offsets.T) > _TRIFLE))
    asked = asked[layers.has_ground(cells[asked])]
    steps, offsets = AROUND * sizes[asked, None], offsets[asked, None]
    saved = sum(sign * np.linalg.norm(each, axis=2) for sign, each in ((1, steps), (1, offsets), (-1, steps - offsets)))
    passages, sides = np.nonzero((saved > _TRIFLE) | is_cut_off[asked, None])
    passages, centres = asked[passages], cells[asked[passages]] + AROUND[sides]
    kept = np.flatnonzero(layout.raster.holds(centres))
    kept = kept[layers.is_open(centres[kept])]
    costs = both_ways(graph, centres[kept].astype(np.float64), points[passages[kept]])
    kept, costs = kept[is_real := costs.min(axis=1) < math.inf], costs[is_real]
    return Links.of(nodes[passages[kept]], centres[kept], costs, NEXT_CELL)
