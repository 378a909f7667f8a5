"""What each step inside a tile's window costs. NaN or inf forbids a step.

Each step rule has a kernel, which fills the FORWARD and BACKWARD planes and gives -1, or a cell where it failed.

A price depends only on the cells that the step touches, never on where the window lies, so every tile that
sees a step agrees on it to the bit. Edges that overhang the window get junk, which sweeps shift away.
"""

from math import inf, nan

import numpy as np

from yomp._grid.moves import ANY, EDGE_STEPS, EDGES, FIRST_DIAGONAL, FIRST_KNIGHT, STRICT
from yomp._runtime.compiler import inline, kernel
from yomp._runtime.intrinsics import address_of
from yomp._runtime.simd import Row, equal, lane_numbers, load, magnitude, splat, store, where
from yomp._runtime.structs import call_kernel
from yomp._search.kernels.mode_pricing import cost_by_mode, cycled_length, has_cyclists
from yomp._search.kernels.scratch import (
    BACKWARD,
    FACTOR,
    FORWARD,
    FRICTION,
    HEIGHTS,
    MODES,
    RISE,
    RUN,
    SECOND_HALF,
    SETTLED,
    TOLLS,
    Scratch,
    copy_window,
    runs_from,
)
from yomp._search.layout import AREA, LENGTHS, SIDE, TRUE_COSTS, Steps

_OFFSETS = EDGES[:, 0::2] * SIDE + EDGES[:, 1::2]  # of the tail, the head and the two cells passed
_SPANS = np.abs(EDGE_STEPS)
_CELL_LENGTHS = np.hypot(*EDGE_STEPS.T)


@kernel
def price_friction(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    copy_window(steps.weights, top, left, scratch, FRICTION)
    if steps.ground != 1:
        for at in range(FRICTION, FRICTION + AREA, SIDE):
            store(scratch, at, load(scratch, at) * steps.ground)
    _price_lengths(steps, top, left, scratch, 0)
    _price_lengths(steps, top, left, scratch, 1)
    if steps.edges > FIRST_DIAGONAL:
        _price_lengths(steps, top, left, scratch, 2)
        _price_lengths(steps, top, left, scratch, 3)
    for edge in range(FIRST_KNIGHT, steps.edges):
        _price_lengths(steps, top, left, scratch, edge)
    return -1


@kernel
def price_tolls(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    copy_window(steps.weights, top, left, scratch, TOLLS)
    for at in range(0, AREA, SIDE):
        store(scratch, FRICTION + at, where(load(scratch, TOLLS + at) < inf, 1.0, nan))
    for edge in range(steps.edges):
        for at in range(0, AREA - _SPANS[edge, 0] * SIDE, SIDE):
            factor = _mean_friction(scratch, at, edge, steps.diagonals)
            store(scratch, FORWARD + edge * AREA + at, factor * load(scratch, TOLLS + at + _OFFSETS[edge, 1]))
            store(scratch, BACKWARD + edge * AREA + at, factor * load(scratch, TOLLS + at + _OFFSETS[edge, 0]))
    return -1


@kernel
def price_slopes(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    failure = _ask_model(steps, top, left, scratch)
    for plane in (FORWARD, BACKWARD):
        for at in range(0, steps.edges * AREA, SIDE):
            store(scratch, plane + at, _whole_step(scratch, plane, at) * load(scratch, FACTOR + at))
    return failure


@kernel
def price_modes(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    failure = _ask_model(steps, top, left, scratch)
    _weigh_modes(steps, top, left, scratch)
    return failure


@inline
def _weigh_modes(steps: Steps, top: int, left: int, scratch: Scratch) -> None:
    """Turn the model's costs into the mean, over the cells that a step touches, of each cell's own."""
    copy_window(steps.plane, top, left, scratch, MODES)
    is_cycled = False
    for at in range(MODES, MODES + AREA, SIDE):
        is_cycled |= has_cyclists(load(scratch, at))
    for plane in (FORWARD, BACKWARD):
        sign = 1.0 if (plane == BACKWARD) == steps.reverse else -1.0
        for at in range(0, steps.edges * AREA, SIDE):
            edge, run, cycled = at // AREA, splat(0.0), splat(0.0)
            halves = 2 if edge >= FIRST_KNIGHT else 1
            for half in range(at, at + halves * SECOND_HALF, SECOND_HALF):
                run = run + load(scratch, RUN + half)
                if is_cycled:
                    cycled = cycled + cycled_length(steps, load(scratch, RISE + half) * sign, load(scratch, RUN + half))
            walked, total = _whole_step(scratch, plane, at), splat(0.0)
            for touched in range(2 * halves):
                cell = at % AREA + _OFFSETS[edge, touched]
                cost = cost_by_mode(steps, load(scratch, MODES + cell), walked, cycled, run)
                total = total + cost * load(scratch, FRICTION + cell)
            store(scratch, plane + at, where(load(scratch, FACTOR + at) < inf, total * (0.5 / halves), nan))


@inline
def _whole_step(scratch: Scratch, plane: int, at: int) -> Row:
    cost = load(scratch, plane + at)
    return cost + load(scratch, plane + SECOND_HALF + at) if at >= FIRST_KNIGHT * AREA else cost


@inline
def _measure_window(steps: Steps, top: int, left: int, scratch: Scratch) -> None:
    copy_window(steps.heights, top, left, scratch, HEIGHTS)
    if steps.weights.address:
        copy_window(steps.weights, top, left, scratch, FRICTION)
    for at in range(0, AREA, SIDE):
        weight = load(scratch, FRICTION + at) if steps.weights.address else splat(1.0)
        store(scratch, FRICTION + at, where(magnitude(load(scratch, HEIGHTS + at)) < inf, weight * steps.ground, nan))
    for edge in range(steps.edges):
        _measure_slopes(steps, top, left, scratch, edge)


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
def _price_lengths(steps: Steps, top: int, left: int, scratch: Scratch, edge: int) -> None:
    for row in range(SIDE - _SPANS[edge, 0]):
        factor = _mean_friction(scratch, row * SIDE, edge, steps.diagonals)
        store(scratch, FORWARD + edge * AREA + row * SIDE, factor * runs_from(steps, top + row, left, edge))


@inline
def _measure_slopes(steps: Steps, top: int, left: int, scratch: Scratch, edge: int) -> None:
    """Fill one edge's RISE, RUN and FACTOR. A step that does not exist gets a NaN rise and factor."""
    for row in range(SIDE):
        at = row * SIDE
        plane_at = edge * AREA + at
        factor = _mean_friction(scratch, at, edge, steps.diagonals)
        run = runs_from(steps, top + row, left, edge)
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
def _ask_model(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    """Ask the model about every step at once. Gives -1, or the tail of the step that it failed on."""
    _measure_window(steps, top, left, scratch)
    # A reversed search pays for each step what the opposite step costs.
    forward, backward = (BACKWARD, FORWARD) if steps.reverse else (FORWARD, BACKWARD)
    whole = steps.edges * AREA
    count = whole + SECOND_HALF if steps.edges > FIRST_KNIGHT else whole
    base = address_of(scratch)
    rises, runs = base + 8 * RISE, base + 8 * RUN
    failure = call_kernel(steps.model, (rises, runs, base + 8 * forward, base + 8 * backward, count, steps.parameters))
    if failure >= 0:
        edge = (failure if failure < whole else failure - SECOND_HALF) // AREA
        return failure % AREA + _OFFSETS[edge, 0]
    return -1


@kernel
def keep_cheapest_ways(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    """Forbid each step that is on no cheapest way of the earlier search, and reprice the rest."""
    copy_window(steps.settled, top, left, scratch, SETTLED)
    for edge in range(steps.edges):
        price = _CELL_LENGTHS[edge] if steps.measure == LENGTHS else 0.0
        forward, backward = FORWARD + edge * AREA, BACKWARD + edge * AREA
        for at in range(0, AREA, SIDE):
            tail = load(scratch, SETTLED + at + _OFFSETS[edge, 0])
            head = load(scratch, SETTLED + at + _OFFSETS[edge, 1])
            there, back = load(scratch, forward + at), load(scratch, (forward if steps.symmetric else backward) + at)
            on, off = (there, back) if steps.measure == TRUE_COSTS else (splat(price), splat(price))
            store(scratch, forward + at, where(equal(tail + there, head) & (head < inf), on, nan))
            store(scratch, backward + at, where(equal(head + back, tail) & (tail < inf), off, nan))
    return -1
