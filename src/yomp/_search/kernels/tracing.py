"""Walk back from a cell along steps whose price accounts for its cost exactly."""

from yomp._grid.moves import EDGE_STEPS, EDGES
from yomp._runtime.abi import FloatPointer, IntegerPointer
from yomp._runtime.compiler import inline, kernel
from yomp._runtime.intrinsics import float64_at
from yomp._search.kernels.scratch import BACKWARD, FORWARD, VALUES, Scratch, copy_window, price_window
from yomp._search.layout import AREA, SIDE, Steps, Tiles

_TAILS = EDGES[:, 0] * SIDE + EDGES[:, 1]
_STEPS = EDGE_STEPS[:, 0] * SIDE + EDGE_STEPS[:, 1]


@kernel
def descend(steps: Steps, tiles: Tiles, scratch: Scratch, cells: IntegerPointer, costs: FloatPointer, room: int) -> int:
    """Extend a path from its first cell while values strictly fall and there is room. Gives its length.

    The prices come from the code that the search used, so equality is exact. The walk ends at a source, or
    on level costs, where the way on is not known.
    """
    halo, rows, cols = steps.halo, tiles.rows, tiles.cols
    of_costs = steps.settled if steps.restrict else tiles.values
    row, col = cells[0], cells[1]
    top = left = -SIDE
    down = across = 0
    for length in range(1, room + 1):
        cells[2 * length - 2], cells[2 * length - 1] = row, col
        costs[length - 1] = float64_at(of_costs.address)[row * of_costs.pitch + col]
        if not (top + halo <= row < top + SIDE - halo and left + halo <= col < left + SIDE - halo):
            if not (halo <= row < rows - halo and halo <= col < cols - halo):
                return length
            # The window lies mostly ahead, so that it serves for more steps.
            top = min(max(row - SIDE // 2 + 4 * min(max(down, -1), 1), 0), rows - SIDE)
            left = min(max(col - SIDE // 2 + 4 * min(max(across, -1), 1), 0), cols - SIDE)
            price_window(steps, top, left, scratch)
            copy_window(tiles.values, top, left, scratch, VALUES)
        before = _cell_before(
            scratch, (row - top) * SIDE + col - left, steps.edges, steps.symmetric and not steps.restrict
        )
        if before < 0:
            return length
        down, across = top + before // SIDE - row, left + before % SIDE - col
        row, col = row + down, col + across
    return room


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
