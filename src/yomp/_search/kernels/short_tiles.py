"""A visit to a tile with 4, 8 or 16 neighbours: price its whole window, sweep it, and write it back."""

from math import inf

from yomp._runtime.compiler import helper, inline
from yomp._runtime.intrinsics import (
    address_of,
    atomic_min,
    count_bits,
    load_float64,
    load_uint32,
    store_float64,
    store_uint32,
)
from yomp._runtime.simd import Row, bits, lane_numbers, least, lesser, load, splat, store, where
from yomp._search.kernels.scratch import LOADED, SETTLED, VALUES, Scratch, cell_size, price_window
from yomp._search.kernels.sweeps import relax
from yomp._search.kernels.tiles import least_to_goal, note_failure, worker
from yomp._search.layout import LABELS, LANDMARKS_IN_USE, SIDE, Cells, Goals, Steps, Tiles


@inline
def _visit(steps: Steps, tiles: Tiles, tile: int, top: int, left: int, scratch: Scratch) -> tuple[int, int, int]:
    failure = price_window(steps, top, left, scratch)
    if failure >= 0:
        note_failure(tiles.queue, top + failure // SIDE, left + failure % SIDE)
        return 0, 0, 0
    _load_values(tiles.values, top, left, scratch)
    relax(scratch, steps.edges, steps.symmetric and not steps.restrict)
    fallen, newly_reached = _write_back(tiles.values, top, left, steps.halo, scratch)
    if not fallen:
        return 0, 0, 0
    tiles.queue.touched[tile] = 1
    return fallen, newly_reached, _wake_neighbours(steps, tiles, tile, top, left, scratch)


work = worker(_visit)


@inline
def _load_values(values: Cells, top: int, left: int, scratch: Scratch) -> None:
    for row in range(SIDE):
        address = values.address + ((top + row) * values.pitch + left) * cell_size(values)
        loaded = load_float64(address) if cell_size(values) == 8 else load_uint32(address)
        store(scratch, LOADED + row * SIDE, loaded)
        store(scratch, VALUES + row * SIDE, loaded)


@helper
def _write_back(values: Cells, top: int, left: int, halo: int, scratch: Scratch) -> tuple[int, int]:
    """Store the owned cells that fell. Gives how many did, and how many of them had not been reached before."""
    owned = (lane_numbers() < SIDE - halo) & (halo <= lane_numbers())
    size = cell_size(values)
    lowered = newly_reached = 0
    for row in range(halo, SIDE - halo):
        new, old = load(scratch, VALUES + row * SIDE), load(scratch, LOADED + row * SIDE)
        fell = (new < old) & owned
        address = values.address + ((top + row) * values.pitch + left) * size
        if size == 8:
            store_float64(address, new, fell)
        else:
            store_uint32(address, new, fell)
        lowered += count_bits(bits(fell))
        newly_reached += count_bits(bits(fell & (inf <= old)))
    return lowered, newly_reached


@inline
def _wake_neighbours(steps: Steps, tiles: Tiles, tile: int, top: int, left: int, scratch: Scratch) -> int:
    """Tell each neighbour the lowest cost that fell among its cells in the halo."""
    halo, queue, goals = steps.halo, tiles.queue, tiles.goals
    costs = SETTLED if steps.measure == LABELS else VALUES  # labels spread in the order that costs did
    woken = 0
    for down in range(3):
        lowest = bounded = splat(inf)
        first_row, end_row = _band(down, halo)
        for at in range(first_row * SIDE, end_row * SIDE, SIDE):
            fell = load(scratch, VALUES + at) < load(scratch, LOADED + at)
            fallen = where(fell, load(scratch, costs + at), inf)
            lowest = lesser(fallen, lowest)
            if address_of(goals.landmarks):
                bounded = lesser(
                    fallen + _landmark_bound(goals, (top + at // SIDE) * tiles.values.pitch + left), bounded
                )
        for across in range(3):
            first_col, end_col = _band(across, halo)
            theirs = (first_col <= lane_numbers()) & (lane_numbers() < end_col)
            if bits(theirs & (lowest < inf)) == 0 or (down == 1 and across == 1):
                continue
            key = least(where(theirs, lowest, inf))
            key += least_to_goal(steps, goals, top + first_row, top + end_row, left + first_col, left + end_col)
            if address_of(goals.landmarks):
                key = max(key, least(where(theirs, bounded, inf)))
            if key < atomic_min(queue.pending, tile + (down - 1) * queue.width + across - 1, key):
                woken |= 1 << (3 * down + across)
    return woken


@inline
def _band(index: int, halo: int) -> tuple[int, int]:
    """The rows or columns of a window that are the neighbour's before it (0), its own (1) or the next one's (2)."""
    return (0, halo) if index == 0 else (halo, SIDE - halo) if index == 1 else (SIDE - halo, SIDE)


@inline
def _landmark_bound(goals: Goals, at: int) -> Row:
    bound = splat(0.0)
    for index in range(LANDMARKS_IN_USE):
        rest = goals.terms[2 * index] - goals.terms[2 * index + 1] * load_float64(goals.landmarks[index] + 8 * at)
        bound = where(bound < rest, rest, bound)  # NaN, where a landmark reaches neither cell, says nothing
    return bound
