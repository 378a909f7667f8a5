"""The search: take the tile with the lowest pending cost, relax it, and wake the neighbours it can lower.

Values only fall, and each is the cost of a real path, so any order of tiles ends at the same fixed point:
Dijkstra's answer. That lets threads share one search. Only a tile's taker writes the cells it owns, and a
stale halo is harmless, because whoever lowered it wakes the tile again.
"""

from math import inf, sqrt

from yomp._runtime.abi import IntegerPointer
from yomp._runtime.compiler import helper, inline, kernel
from yomp._runtime.intrinsics import (
    address_of,
    atomic_min,
    atomic_read,
    atomic_swap,
    count_bits,
    float64_at,
    int64_at,
    load_float64,
    load_uint32,
    lowest_bit,
    store_float64,
    store_uint32,
)
from yomp._runtime.simd import Row, bits, lane_numbers, least, lesser, load, splat, store, where
from yomp._search.kernels.scratch import (
    HELD_TILES,
    LOADED,
    SETTLED,
    VALUES,
    Scratch,
    cell_size,
    prefetch_window,
    price_window,
)
from yomp._search.kernels.sweeps import relax
from yomp._search.kernels.tile_queue import lock, offer, take, unlock
from yomp._search.layout import (
    FAILED,
    FAILED_COL,
    FAILED_ROW,
    FINISHED,
    IDLE,
    LABELS,
    LANDMARKS_IN_USE,
    LOWERED,
    PAUSED,
    REACHED,
    SIDE,
    SIZE,
    STARVED,
    VISITS,
    WORKING,
    WORST_GOAL,
    Cells,
    Goals,
    Queue,
    Steps,
    Tiles,
)

_BATCH = 32
_PATIENCE = 20_000  # looks at an empty queue before a thread gives its core back


@kernel
def work(steps: Steps, tiles: Tiles, scratch: Scratch, visits: int) -> int:
    """Visit about `visits` tiles. Gives PAUSED, STARVED or FINISHED.

    Tiles are taken in batches, which shares the cost of the lock and lets the next tile be prefetched.
    """
    values, queue, goals, state = tiles.values, tiles.queue, tiles.goals, tiles.queue.state
    batch = int64_at(address_of(scratch) + 8 * HELD_TILES)  # each tile, then the neighbours that it woke
    stride = SIDE - 2 * steps.halo
    taken = lowered = reached = 0
    while True:
        lock(queue)
        for index in range(taken):
            _release(queue, batch[2 * index], batch[2 * index + 1])
        state[WORKING] -= taken
        state[VISITS] += taken
        state[LOWERED] += lowered
        state[REACHED] += reached
        visits -= taken
        lower_limit(values, goals, queue)
        taken = _take_batch(queue, batch) if visits > 0 and not state[FAILED] else 0
        # Only the lock's holder can tell: a tile that changes hands is for a moment in neither count.
        is_over = state[FAILED] != 0 or state[SIZE] + state[WORKING] == 0
        unlock(queue)
        lowered = reached = 0
        if taken == 0 and is_over:
            return FINISHED
        if taken == 0 and (visits <= 0 or not _wait_for_tiles(queue)):
            return PAUSED if visits <= 0 else STARVED

        for index in range(taken):
            if index + 1 < taken:
                top, left = _corner(queue, batch[2 * index + 2], stride)
                prefetch_window(values, top, left)
                prefetch_window(steps.weights, top, left)
                prefetch_window(steps.heights, top, left)
                prefetch_window(steps.settled, top, left)
            tile = batch[2 * index]
            batch[2 * index + 1] = 0
            top, left = _corner(queue, tile, stride)
            atomic_swap(queue.pending, tile, inf)
            failure = price_window(steps, top, left, scratch)
            if failure >= 0:
                if not atomic_swap(state, FAILED, 1):
                    state[FAILED_ROW], state[FAILED_COL] = top + failure // SIDE, left + failure % SIDE
                continue
            _load_values(values, top, left, scratch)
            relax(scratch, steps.edges, steps.symmetric and not steps.restrict)
            fallen, newly_reached = _write_back(values, top, left, steps.halo, scratch)
            lowered, reached = lowered + fallen, reached + newly_reached
            if fallen:
                queue.touched[tile] = 1
                batch[2 * index + 1] = _wake_neighbours(steps, tiles, tile, top, left, scratch)


@inline
def _corner(queue: Queue, tile: int, stride: int) -> tuple[int, int]:
    return (tile // queue.width - 1) * stride, (tile % queue.width - 1) * stride


@inline
def _release(queue: Queue, tile: int, woken: int) -> None:
    """Offer a visited tile and the neighbours that it woke: bits of a 3x3 block, in row order."""
    queue.places[tile] = IDLE
    woken |= 1 << 4
    while woken:
        neighbour = lowest_bit(woken)
        woken &= woken - 1
        offer(queue, tile + (neighbour // 3 - 1) * queue.width + neighbour % 3 - 1)


@inline
def _take_batch(queue: Queue, batch: IntegerPointer) -> int:
    # A batch is a small part of the front, so that tiles stay nearly in order.
    most = min(_BATCH, 1 + queue.state[SIZE] // 8)
    taken = 0
    while taken < most and queue.state[SIZE] > 0:
        worthwhile = queue.keys[0] < queue.limit[0]
        tile = take(queue)
        if worthwhile:
            batch[2 * taken] = tile
            taken += 1
        else:
            queue.places[tile] = IDLE
    queue.state[WORKING] += taken
    return taken


@inline
def _wait_for_tiles(queue: Queue) -> bool:
    """Whether the queue is worth another look under the lock."""
    for _ in range(_PATIENCE):  # noqa: SIM110
        if atomic_read(queue.state, SIZE) or atomic_read(queue.state, WORKING) == 0:
            return True
    return False


@inline
def lower_limit(values: Cells, goals: Goals, queue: Queue) -> None:
    """Nothing dearer than the dearest goal matters. That goal only changes when its own cost falls."""
    if not goals.stops:
        return
    costs, cells, worst = float64_at(values.address), goals.cells, queue.state[WORST_GOAL]
    if costs[cells[2 * worst] * values.pitch + cells[2 * worst + 1]] == queue.limit[1]:
        return
    highest = -1.0
    for goal in range(goals.number):
        cost = costs[cells[2 * goal] * values.pitch + cells[2 * goal + 1]]
        if cost > highest:
            highest, queue.state[WORST_GOAL] = cost, goal
    queue.limit[1] = highest
    # The margin keeps ties, and covers rounding in the lower bound.
    queue.limit[0] = min(queue.limit[0], highest * (1 + 1e-9) + 1e-300)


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
            if goals.number == 1:
                rows = _gap(goals.cells[0], top + first_row, top + end_row) * steps.row_rate
                cols = _gap(goals.cells[1], left + first_col, left + end_col) * steps.col_rate
                key += sqrt(rows * rows + cols * cols)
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


@inline
def _gap(position: int, start: int, stop: int) -> int:
    return max(start - position, position - (stop - 1), 0)
