"""Where a place stands on a terrain, and how it gets onto any ways."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from yomp._grid.locating import is_cell_of, locate, name_place, points_of_places
from yomp._grid.pieces import nearest_cells
from yomp._grid.places import Place
from yomp._grid.ranges import firsts_of_least
from yomp._grid.window import CellArray, Position, Positions, as_cell, as_position
from yomp._runtime.arrays import Flags, Floats, Indices
from yomp._runtime.errors import InputError, warn
from yomp._runtime.notices import Notice
from yomp._terrain.graph import Graph
from yomp._terrain.line_costs import piece_costs
from yomp._terrain.snapping import why_closed
from yomp._text.quantities import length_text

_TOUCHING = 1e-7  # cells
_FAR, _SMALL_PIECE = 100.0, 1000.0  # metres


class Feet(NamedTuple):
    """For some points, the nearest spots on ways: `shares` of the way along `segments`."""

    owners: Indices  # rising
    segments: Indices
    shares: Floats
    points: Floats
    distances: Floats  # in metres


class Access(NamedTuple):
    """Positions, with where each joins the cells and the ways. Costs have two columns: from the point, and to it."""

    points: Floats
    cells: CellArray
    centre_costs: Floats
    feet: Feet
    foot_costs: Floats


def open_position(graph: Graph, place: Place, role: str) -> Position:
    """As `open_positions`, and quick for a plain (row, col)."""
    if not graph.ways and is_cell_of(graph.georef, place) and graph.layers.is_known_open(*(cell := as_cell(place))):
        return cell
    return as_position(open_positions(graph, [place], role)[0])


def open_positions(graph: Graph, places: Sequence[Place], role: str) -> Positions:
    """Where each place stands. One that is off the raster or on a barrier is an error."""
    positions, is_open = positions_of(graph, places, cells := locate(graph.georef, places, role), role)
    for index in np.flatnonzero(~is_open)[:1].tolist():
        lead = f"{name_place(role, places, index)} "
        raise InputError(why_closed(graph.layers, cells[index]).after(lead, role=role))
    return positions


def positions_of(graph: Graph, places: Sequence[Place], cells: CellArray, role: str) -> tuple[Positions, Flags]:
    """Where places stand, given their cells, and whether they can."""
    is_open = graph.georef.window.holds(cells)
    if not graph.ways:
        is_open[is_open] = graph.layers.is_open(cells[is_open])
        return cells, is_open
    points, inside = cells.astype(np.float64), np.flatnonzero(is_open)
    points[inside], is_open[inside] = settle(graph, points_of_places(graph.georef, places, role)[inside])
    return points, is_open


def settle(graph: Graph, points: Floats) -> tuple[Floats, Flags]:
    """Where points on the raster stand, and whether they can.

    One keeps its coordinates where a way passes through its cell, and else stands at the centre. Where the ground is
    closed it moves onto the way.
    """
    if graph.keeps_to_ways:
        return _onto_nearest_way(graph, points), np.ones(len(points), bool)
    cells = nearest_cells(points)
    settled, is_open, feet = cells.astype(np.float64), graph.layers.is_open(cells), _feet_in_cells(graph, points)
    nearest = firsts_of_least(feet.owners, feet.distances)
    owners = feet.owners[nearest]
    settled[owners] = np.where(is_open[owners, None], points[owners], feet.points[nearest])
    is_open[owners] = True
    return settled, is_open


def access_of(graph: Graph, points: Positions) -> Access:
    """For points that `settle` gave, or the cells of an area."""
    exact, cells = points.astype(np.float64), nearest_cells(points)
    is_centre = (exact == cells).all(axis=1)
    if not graph.keeps_to_ways:
        is_centre[is_centre] = graph.layers.is_open(cells[is_centre])
    others, centre_costs = np.flatnonzero(~is_centre), np.zeros((len(points), 2))
    centre_costs[others] = _both_ways(graph, exact[others], cells[others].astype(np.float64))
    feet = _feet_in_cells(graph, exact[others])
    feet = feet._replace(owners=others[feet.owners])
    foot_costs = _both_ways(graph, exact[feet.owners], feet.points)
    foot_costs[np.abs(exact[feet.owners] - feet.points).max(axis=1) < _TOUCHING] = 0
    return Access(exact, cells, centre_costs, feet, foot_costs)


def _both_ways(graph: Graph, starts: Floats, ends: Floats) -> Floats:
    if len(starts) == 0 or graph.keeps_to_ways:
        return np.full((len(starts), 2), math.inf)
    return piece_costs(graph, np.concatenate([starts, ends]), np.concatenate([ends, starts])).reshape(2, -1).T


def _feet_in_cells(graph: Graph, points: Floats) -> Feet:
    """For each point, the nearest spot within its own cell on each way there."""
    feet = _feet(graph, points, 1, within_cell=True)
    groups = feet.owners * len(graph.way_graph.lines.names) + graph.way_graph.layout.line_of[feet.segments]
    order = np.argsort(groups, kind="stable")
    return Feet._make(each[order[firsts_of_least(groups[order], feet.distances[order])]] for each in feet)


def _feet(graph: Graph, points: Floats, radius: int, within_cell: bool = False) -> Feet:
    layout, cells = graph.way_graph.layout, nearest_cells(points)
    owners, segments = layout.near(cells, radius)
    starts = layout.points[layout.tails[segments]]
    steps, (first, last) = layout.points[layout.heads[segments]] - starts, layout.entries[segments].T
    if within_cell:
        with np.errstate(divide="ignore", invalid="ignore"):
            edges = np.sort(
                [(cells[owners] + side * (0.5 + _TOUCHING / 9) - starts) / steps for side in (-1, 1)], axis=0
            )
        first, last = np.fmax(first, edges[0].max(axis=1)), np.fmin(last, edges[1].min(axis=1))
    sizes = graph.layers.metric.runs_at(cells)[owners, :2] if len(owners) else np.ones((0, 2))
    offsets, scaled = (points[owners] - starts) * sizes, steps * sizes
    shares = ((offsets * scaled).sum(axis=1) / (scaled * scaled).sum(axis=1)).clip(first, last).clip(0, 1)
    shares = np.where(np.abs(shares - shares.round()) < 1e-9, shares.round(), shares)
    distances = np.hypot(*(offsets - shares[:, None] * scaled).T)
    return Feet(
        *(each[first <= last] for each in (owners, segments, shares, starts + shares[:, None] * steps, distances))
    )


def _onto_nearest_way(graph: Graph, points: Floats) -> Floats:
    """A place passes over a small isolated piece for the network near it, unless all the places are on that piece."""
    if not len(points):
        return points
    ways = graph.way_graph
    moved, distances, segments = _nearest_spots(graph, points)
    pieces = ways.pieces[ways.layout.tails]
    metres = np.bincount(pieces, ways.lengths) * graph.layers.metric.runs_at(nearest_cells(points[:1]))[0, :2].mean()
    is_small = (metres < min(_SMALL_PIECE, metres.max() / 2))[pieces]
    if len(stranded := np.flatnonzero(is_small[segments])) and (len(points) == 1 or np.ptp(pieces[segments])):
        spots, farther, _ = _nearest_spots(graph, points[stranded], ~is_small)
        if (is_near := farther <= distances[stranded] + _SMALL_PIECE).any():
            first, gap = stranded[is_near][0], farther[is_near][0]
            others = f" So did {is_near.sum() - 1:,} more." if is_near.sum() > 1 else ""
            warn(
                f"The place at {graph.georef.cell_text(as_cell(points[first]))} moved {length_text(gap)} to the "
                f"connected network, past {length_text(metres[pieces[segments[first]]])} of way that is isolated. "
                f"The move is not counted.{others}",
                "To cross open ground, raise {off_way}.",
                code="moved-to-network",
            )
            moved[stranded[is_near]], distances[stranded[is_near]] = spots[is_near], 0
    if far := np.count_nonzero(distances > _FAR):
        where = graph.georef.cell_text(as_cell(points[distances.argmax()]))
        others = f" In all, {far:,} places moved over {length_text(_FAR)}." if far > 1 else ""
        warn(
            f"The place at {where} moved {length_text(distances.max())} to the nearest way (bridges and tunnels are "
            f"entered only at their ends), and that is not counted.{others}",
            "To cross open ground, raise {off_way}.",
            code="moved-to-way",
        )
    return moved


def _nearest_spots(graph: Graph, points: Floats, is_allowed: Flags | None = None) -> tuple[Floats, Floats, Indices]:
    """On the ways: each spot, the metres to it, and its segment."""
    moved, distances, segments = points.copy(), np.zeros(len(points)), np.zeros(len(points), np.intp)
    waiting, radius = np.arange(len(points)), 2
    cell_size = graph.layers.metric.runs_at(nearest_cells(points))[:, :2].min(axis=1)
    while len(waiting) and radius < 4 * max(graph.georef.shape) + 8:
        is_found = np.zeros(len(points), bool)
        for batch in np.array_split(waiting, -(-len(waiting) * radius**2 // (1 << 22))):
            if len(batch):
                feet = _feet(graph, points[batch], radius)
                feet = feet if is_allowed is None else Feet._make(each[is_allowed[feet.segments]] for each in feet)
                nearest = firsts_of_least(feet.owners, feet.distances)
                owners = batch[feet.owners[nearest]]
                moved[owners], distances[owners] = feet.points[nearest], feet.distances[nearest]
                segments[owners] = feet.segments[nearest]
                is_found[owners] = distances[owners] <= (radius - 1) * cell_size[owners]
        waiting, radius = waiting[~is_found[waiting]], 2 * radius
    return moved, distances, segments


def closest_approach(graph: Graph, start: Floats, goal: Floats) -> Notice:
    """Why there is no route along the ways alone."""
    from scipy.spatial import KDTree

    layout, pieces = graph.way_graph.layout, graph.way_graph.pieces
    scaled = layout.points * graph.layers.metric.runs_at(nearest_cells(start[None]))[0, :2]
    feet = _feet(graph, np.stack([start, goal]), 2)
    own = pieces[layout.tails[feet.segments[firsts_of_least(feet.owners, feet.distances)]]]
    if own[0] == own[-1]:
        return Notice(
            "the ways join them only against a one-way, or up a slope that the model forbids.", code="no-route"
        )
    one, other = (np.flatnonzero(pieces == piece) for piece in own)
    gaps, nearest = KDTree(scaled[other]).query(scaled[one])
    ends = layout.points[[one[gaps.argmin()], other[nearest[gaps.argmin()]]]]
    gap, where = graph.layers.metric.distances(ends[:1], ends[1:])[0], graph.georef.cell_text(as_cell(ends[0]))
    return Notice(
        f"they are on ways that do not meet, and come closest, {length_text(gap)} apart, at {where}.",
        "Join them there, or allow open ground with {off_way}.",
        code="no-route",
    )
