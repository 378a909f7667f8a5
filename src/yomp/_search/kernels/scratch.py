"""A thread's working copy of one tile: where each plane lies, and how planes are filled and transposed."""

from typing import Any

from yomp._runtime.compiler import helper, inline
from yomp._runtime.intrinsics import load_float32, load_float64, load_uint32, prefetch
from yomp._runtime.simd import store, transpose_block
from yomp._search.layout import AREA, FLOAT32, FLOAT64, SIDE, Cells

Scratch = Any  # a pointer to SCRATCH_SIZE float64 values

VALUES, TRANSPOSED_VALUES, LOADED, SETTLED, HEIGHTS, TOLLS, FRICTION = range(0, 7 * AREA, AREA)
# Each of these holds a plane per edge. FORWARD prices tail to head; TRANSPOSED planes are transposed.
TRANSPOSED_FORWARD, TRANSPOSED_BACKWARD, FACTOR = range(7 * AREA, 31 * AREA, 8 * AREA)
# So do these, with the second half of each knight's move SECOND_HALF further on.
FORWARD, BACKWARD, RISE, RUN = range(31 * AREA, 79 * AREA, 12 * AREA)
SECOND_HALF = 4 * AREA


@inline
def cell_size(cells: Cells) -> int:
    return 8 if cells.kind == FLOAT64 else 4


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
