"""Walk back from a cell along steps whose price accounts for its cost exactly."""

import numpy as np

from yomp._grid.moves import EDGE_STEPS, EDGES
from yomp._runtime.compiler import inline, kernel
from yomp._runtime.intrinsics import float64_at
from yomp._search.kernels.pricing import is_symmetric, price_window
from yomp._search.kernels.scratch import BACKWARD, FORWARD, VALUES, Scratch, copy_window
from yomp._search.layout import AREA, SIDE, Cells, Steps

_TAILS = EDGES[:, 0] * SIDE + EDGES[:, 1]
_STEPS = EDGE_STEPS[:, 0] * SIDE + EDGE_STEPS[:, 1]


@kernel
def descend(steps: Steps, values: Cells, scratch_address: int, rows: int, cols: int, path: np.ndarray) -> int:
    """Extend `path` from its first cell while costs strictly fall and there is room. Gives its length.

    The prices come from the code that the search used, so equality is exact. The walk ends at a source, or
    on level costs, where the way on is not known.
    """
    scratch, halo = float64_at(scratch_address), steps.halo
    row, col = path[0, 0], path[0, 1]
    top = left = -SIDE
    for length in range(1, len(path)):
        if not (top + halo <= row < top + SIDE - halo and left + halo <= col < left + SIDE - halo):
            if not (halo <= row < rows - halo and halo <= col < cols - halo):
                return length
            top, left = min(max(row - SIDE // 2, 0), rows - SIDE), min(max(col - SIDE // 2, 0), cols - SIDE)
            price_window(steps, top, left, scratch)
            copy_window(values, top, left, scratch, VALUES)
        before = _cell_before(scratch, (row - top) * SIDE + col - left, steps.edges, is_symmetric(steps))
        if before < 0:
            return length
        row, col = top + before // SIDE, left + before % SIDE
        path[length, 0], path[length, 1] = row, col
    return len(path)


@inline
def _cell_before(scratch: Scratch, cell: int, edges: int, symmetric: bool) -> int:
    cost = scratch[VALUES + cell]
    for edge in range(edges):
        tail, head = cell - _STEPS[edge], cell + _STEPS[edge]
        price = scratch[FORWARD + edge * AREA + tail - _TAILS[edge]]
        if scratch[VALUES + tail] < cost and scratch[VALUES + tail] + price == cost:
            return tail
        price = scratch[(FORWARD if symmetric else BACKWARD) + edge * AREA + cell - _TAILS[edge]]
        if scratch[VALUES + head] < cost and scratch[VALUES + head] + price == cost:
            return head
    return -1
