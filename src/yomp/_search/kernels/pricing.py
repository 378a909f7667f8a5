"""What each step inside a tile's window costs. NaN or inf forbids a step.

A price depends only on the cells that the step touches, never on where the window lies, so every tile that
sees a step agrees on it to the bit. Edges that overhang the window get junk, which sweeps shift away.
"""

from math import inf, nan

import numpy as np

from yomp._grid.moves import ANY, EDGE_STEPS, EDGES, FIRST_DIAGONAL, FIRST_KNIGHT, STRICT
from yomp._runtime.compiler import helper, inline
from yomp._runtime.intrinsics import address_of, call_model
from yomp._runtime.simd import Row, equal, lane_numbers, load, magnitude, splat, store, where
from yomp._search.kernels.scratch import (
    BACKWARD,
    FACTOR,
    FORWARD,
    FRICTION,
    HEIGHTS,
    RISE,
    RUN,
    SECOND_HALF,
    SETTLED,
    TOLLS,
    Scratch,
    copy_window,
)
from yomp._search.layout import AREA, COSTS, LENGTHS, SIDE, Steps
from yomp._terrain.step_rules import FRICTION_RULE, SLOPE_RULE, TOLL_RULE

_OFFSETS = EDGES[:, 0::2] * SIDE + EDGES[:, 1::2]  # of the tail, the head and the two cells passed
_SPANS = np.abs(EDGE_STEPS)
_CELL_LENGTHS = np.hypot(*EDGE_STEPS.T)


@inline
def is_symmetric(steps: Steps) -> bool:
    """Whether opposite steps cost the same, so that only the FORWARD planes are filled."""
    return steps.rule == FRICTION_RULE and steps.measure == COSTS


@helper
def price_window(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    """Fill the FORWARD and BACKWARD planes. Gives -1, or a cell where the model failed."""
    _load_layers(steps, top, left, scratch)
    for edge in range(steps.edges):
        if steps.rule == SLOPE_RULE:
            _measure_slopes(steps, top, left, scratch, edge)
        else:
            _price_cells(steps, top, left, scratch, edge)
    if steps.rule == SLOPE_RULE:
        failure = _price_slopes(steps, scratch)
        if failure >= 0:
            return failure
    if steps.measure != COSTS:
        copy_window(steps.settled, top, left, scratch, SETTLED)
        for edge in range(steps.edges):
            _keep_cheapest_ways(steps, scratch, edge)
    return -1


@inline
def _load_layers(steps: Steps, top: int, left: int, scratch: Scratch) -> None:
    """Fill FRICTION, with NaN for the barriers of every layer and 1 where the terrain has no friction."""
    weights = TOLLS if steps.rule == TOLL_RULE else FRICTION
    if steps.weights.address:
        copy_window(steps.weights, top, left, scratch, weights)
    if steps.rule == SLOPE_RULE:
        copy_window(steps.heights, top, left, scratch, HEIGHTS)
    for at in range(0, AREA, SIDE):
        weight = load(scratch, weights + at) if steps.weights.address else splat(1.0)
        is_open = weight < inf
        if steps.rule == SLOPE_RULE:
            is_open = is_open & (magnitude(load(scratch, HEIGHTS + at)) < inf)
        store(scratch, FRICTION + at, where(is_open, splat(1.0) if steps.rule == TOLL_RULE else weight, nan))


@inline
def _mean_friction(scratch: Scratch, at: int, edge: int, diagonals: int) -> Row:
    ends = load(scratch, FRICTION + at + _OFFSETS[edge, 0]) + load(scratch, FRICTION + at + _OFFSETS[edge, 1])
    if edge < FIRST_DIAGONAL or (edge < FIRST_KNIGHT and diagonals == ANY):
        return ends * 0.5
    one = load(scratch, FRICTION + at + _OFFSETS[edge, 2])
    other = load(scratch, FRICTION + at + _OFFSETS[edge, 3])
    if edge >= FIRST_KNIGHT:
        return (ends + (one + other)) * 0.25
    if diagonals == STRICT:
        return where((one < inf) & (other < inf), ends * 0.5, nan)
    return where((one < inf) | (other < inf), ends * 0.5, nan)


@inline
def _run(steps: Steps, row: int, left: int, edge: int) -> Row:
    runs, spacing = steps.runs, steps.knot_spacing
    if spacing == 0:
        return splat(runs[row, 0, edge])
    # Knots are at least a window apart, so a row of lanes crosses one at most.
    knot = (steps.first_col + left) // spacing
    cols = lane_numbers() + (steps.first_col + left - knot * spacing)
    first, second, third = runs[row, knot, edge], runs[row, knot + 1, edge], runs[row, knot + 2, edge]
    before = first + cols * ((second - first) / spacing)
    return where(cols < spacing, before, second + (cols - spacing) * ((third - second) / spacing))


@inline
def _price_cells(steps: Steps, top: int, left: int, scratch: Scratch, edge: int) -> None:
    for row in range(SIDE - _SPANS[edge, 0]):
        at = row * SIDE
        factor = _mean_friction(scratch, at, edge, steps.diagonals)
        if steps.rule == TOLL_RULE:
            store(scratch, FORWARD + edge * AREA + at, factor * load(scratch, TOLLS + at + _OFFSETS[edge, 1]))
            store(scratch, BACKWARD + edge * AREA + at, factor * load(scratch, TOLLS + at + _OFFSETS[edge, 0]))
        else:
            store(scratch, FORWARD + edge * AREA + at, factor * _run(steps, top + row, left, edge))


@inline
def _measure_slopes(steps: Steps, top: int, left: int, scratch: Scratch, edge: int) -> None:
    """Fill one edge's RISE, RUN and FACTOR. A step that does not exist gets a NaN rise and factor."""
    for row in range(SIDE):
        at = row * SIDE
        plane_at = edge * AREA + at
        factor = _mean_friction(scratch, at, edge, steps.diagonals)
        run = _run(steps, top + row, left, edge)
        tail = load(scratch, HEIGHTS + at + _OFFSETS[edge, 0])
        head = load(scratch, HEIGHTS + at + _OFFSETS[edge, 1])
        rise = head - tail
        lanes_inside = SIDE - _SPANS[edge, 1] if row < SIDE - _SPANS[edge, 0] else 0
        exists = (factor < inf) & (magnitude(rise) <= steps.max_step) & (lane_numbers() < lanes_inside)
        if edge >= FIRST_KNIGHT:
            one = load(scratch, HEIGHTS + at + _OFFSETS[edge, 2])
            middle = (one + load(scratch, HEIGHTS + at + _OFFSETS[edge, 3])) * 0.5
            rise, second_rise, run = middle - tail, head - middle, run * 0.5
            exists = exists & (magnitude(rise) <= steps.max_step) & (magnitude(second_rise) <= steps.max_step)
            store(scratch, RISE + SECOND_HALF + plane_at, where(exists, second_rise, nan))
            store(scratch, RUN + SECOND_HALF + plane_at, run)
        store(scratch, RISE + plane_at, where(exists, rise, nan))
        store(scratch, RUN + plane_at, run)
        store(scratch, FACTOR + plane_at, where(exists, factor, nan))


@inline
def _price_slopes(steps: Steps, scratch: Scratch) -> int:
    """Ask the model about every step at once. Gives -1, or the tail of the step that it failed on."""
    # A reversed search pays for each step what the opposite step costs.
    forward, backward = (BACKWARD, FORWARD) if steps.reverse else (FORWARD, BACKWARD)
    whole = steps.edges * AREA
    count = whole + SECOND_HALF if steps.edges > FIRST_KNIGHT else whole
    base = address_of(scratch)
    rises, runs = base + 8 * RISE, base + 8 * RUN
    failure = call_model(steps.model, rises, runs, base + 8 * forward, base + 8 * backward, count, steps.parameters)
    if failure >= 0:
        edge = (failure if failure < whole else failure - SECOND_HALF) // AREA
        return failure % AREA + _OFFSETS[edge, 0]
    for plane in (FORWARD, BACKWARD):
        for at in range(0, whole, SIDE):
            cost = load(scratch, plane + at)
            if at >= FIRST_KNIGHT * AREA:
                cost = cost + load(scratch, plane + SECOND_HALF + at)
            store(scratch, plane + at, cost * load(scratch, FACTOR + at))
    return -1


@inline
def _keep_cheapest_ways(steps: Steps, scratch: Scratch, edge: int) -> None:
    """Forbid each step that is on no cheapest way of the earlier search, and reprice the rest."""
    price = _CELL_LENGTHS[edge] if steps.measure == LENGTHS else 0.0
    forward, backward = FORWARD + edge * AREA, BACKWARD + edge * AREA
    priced_backward = backward if steps.rule != FRICTION_RULE else forward
    for at in range(0, AREA, SIDE):
        tail = load(scratch, SETTLED + at + _OFFSETS[edge, 0])
        head = load(scratch, SETTLED + at + _OFFSETS[edge, 1])
        there, back = load(scratch, forward + at), load(scratch, priced_backward + at)
        store(scratch, forward + at, where(equal(tail + there, head) & (head < inf), price, nan))
        store(scratch, backward + at, where(equal(head + back, tail) & (tail < inf), price, nan))
