"""A thread's working copy of one tile: where each plane lies, and how planes are filled and transposed."""

import numpy as np

from yomp._runtime.abi import FloatPointer
from yomp._runtime.compiler import helper, inline
from yomp._runtime.intrinsics import float32_at, float64_at, load_float32, load_float64, load_uint32, prefetch
from yomp._runtime.simd import Row, lane_numbers, splat, store, transpose_block, where
from yomp._runtime.structs import call_kernel
from yomp._search.layout import AREA, FLOAT32, FLOAT64, SIDE, Cells, Steps

Scratch = FloatPointer  # to SCRATCH_SIZE float64 values

VALUES, TRANSPOSED_VALUES, LOADED, SETTLED, HEIGHTS, TOLLS, FRICTION = range(0, 7 * AREA, AREA)
MODES = TOLLS  # no terrain has both
# Each of these holds a plane per edge. FORWARD prices tail to head; TRANSPOSED planes are transposed.
TRANSPOSED_FORWARD, TRANSPOSED_BACKWARD, FACTOR = range(7 * AREA, 31 * AREA, 8 * AREA)
# So do these, with the second half of each knight's move SECOND_HALF further on.
FORWARD, BACKWARD, RISE, RUN = range(31 * AREA, 79 * AREA, 12 * AREA)
SECOND_HALF = 4 * AREA
HELD_TILES = 79 * AREA  # integers, for `work`


@inline
def cell_size(cells: Cells) -> int:
    return 8 if cells.kind == FLOAT64 else 4


@inline
def value_at(cells: Cells, row: int, col: int) -> float:
    if cells.kind == FLOAT64:
        return float64_at(cells.address)[row * cells.pitch + col]
    return np.float64(float32_at(cells.address)[row * cells.pitch + col])


@inline
def load_cells(cells: Cells, row: int, col: int) -> Row:
    address = cells.address + (row * cells.pitch + col) * cell_size(cells)
    if cells.kind == FLOAT64:
        return load_float64(address)
    return load_float32(address) if cells.kind == FLOAT32 else load_uint32(address)


@inline
def runs_from(steps: Steps, row: int, left: int, edge: int) -> Row:
    """The lengths of a row of edges."""
    runs, spacing = steps.runs, steps.knot_spacing
    if spacing == 0:
        return splat(runs[row * steps.knot_size + edge])
    # Knots are at least a window apart, so a row of lanes crosses one at most.
    knot = (steps.first_col + left) // spacing
    cols = lane_numbers() + (steps.first_col + left - knot * spacing)
    at = (row * steps.knots + knot) * steps.knot_size + edge
    first, second, third = runs[at], runs[at + steps.knot_size], runs[at + 2 * steps.knot_size]
    before = first + cols * ((second - first) / spacing)
    return where(cols < spacing, before, second + (cols - spacing) * ((third - second) / spacing))


@helper
def copy_window(cells: Cells, top: int, left: int, scratch: Scratch, plane: int) -> None:
    size = cell_size(cells)
    address = cells.address + (top * cells.pitch + left) * size
    for at in range(plane, plane + AREA, SIDE):
        if cells.kind == FLOAT64:
            store(scratch, at, load_float64(address))
        elif cells.kind == FLOAT32:
            store(scratch, at, load_float32(address))
        else:
            store(scratch, at, load_uint32(address))
        address += cells.pitch * size


@helper
def prefetch_window(cells: Cells, top: int, left: int) -> None:
    if cells.address:
        size = cell_size(cells)
        address = cells.address + (top * cells.pitch + left) * size
        for _ in range(SIDE):
            prefetch(address)
            prefetch(address + SIDE * size // 2)
            prefetch(address + SIDE * size - 1)
            address += cells.pitch * size


@helper
def transpose(scratch: Scratch, source: int, target: int) -> None:
    for row in range(0, SIDE, 8):
        for col in range(0, SIDE, 8):
            transpose_block(scratch, source + row * SIDE + col, target + col * SIDE + row)


@inline
def price_window(steps: Steps, top: int, left: int, scratch: Scratch) -> int:
    """Fill the FORWARD and BACKWARD planes. Gives -1, or a cell where the model failed."""
    failure = call_kernel(steps.price, (steps, top, left, scratch))
    if steps.add_fees:
        call_kernel(steps.add_fees, (steps, top, left, scratch))
    return call_kernel(steps.restrict, (steps, top, left, scratch)) if steps.restrict and failure < 0 else failure
