"""Relax a priced window until no step can lower any cell.

A sweep carries costs through one quarter of the compass, a whole row at a time. Down and up run on the
window, right and left on its transpose. A sweep only visits rows that a change can have reached.
"""

from yomp._grid.moves import FIRST_DIAGONAL, FIRST_KNIGHT
from yomp._runtime.compiler import helper, inline
from yomp._runtime.intrinsics import highest_bit, lowest_bit
from yomp._runtime.simd import bits, lesser, load, shift_left, shift_right, store
from yomp._search.kernels.scratch import (
    BACKWARD,
    FORWARD,
    TRANSPOSED_BACKWARD,
    TRANSPOSED_FORWARD,
    TRANSPOSED_VALUES,
    VALUES,
    Scratch,
    transpose,
)
from yomp._search.layout import AREA, SIDE

_ALL = (1 << SIDE) - 1


@helper
def relax(scratch: Scratch, edges: int, symmetric: bool) -> None:
    """Bring VALUES to its fixed point."""
    backward = FORWARD if symmetric else BACKWARD
    transposed_backward = TRANSPOSED_FORWARD if symmetric else TRANSPOSED_BACKWARD
    _transpose_prices(scratch, edges, FORWARD, backward, TRANSPOSED_FORWARD)
    if not symmetric:
        _transpose_prices(scratch, edges, BACKWARD, FORWARD, TRANSPOSED_BACKWARD)

    # Bit masks of the rows (or columns) that have changed since each sweep last saw them.
    down = up = right = left = _ALL
    values, transposed_values = VALUES, TRANSPOSED_VALUES
    forward, transposed_forward = FORWARD, TRANSPOSED_FORWARD
    while True:
        rows, cols = _sweep(scratch, values, forward, edges, down, 1)
        down, more_cols = _sweep(scratch, values, backward, edges, up | rows, -1)
        right, left, up = right | cols | more_cols, left | cols | more_cols, 0
        if right | left == 0:
            break
        transpose(scratch, values, transposed_values)
        values, transposed_values = transposed_values, values
        forward, transposed_forward = transposed_forward, forward
        backward, transposed_backward = transposed_backward, backward
        down, up, right, left = right, left, down, up
    if values != VALUES:
        transpose(scratch, values, transposed_values)


@helper
def _transpose_prices(scratch: Scratch, edges: int, same: int, opposite: int, transposed: int) -> None:
    """Lay out the prices of sideways steps as those of upright steps on the transposed window."""
    transpose(scratch, same + AREA, transposed)
    # Transposing swaps the tail and head of an edge that runs down and to the left.
    if edges > FIRST_DIAGONAL:
        transpose(scratch, same + 2 * AREA, transposed + 2 * AREA)
        transpose(scratch, opposite + 3 * AREA, transposed + 3 * AREA)
    if edges > FIRST_KNIGHT:
        transpose(scratch, same + 6 * AREA, transposed + 4 * AREA)
        transpose(scratch, opposite + 7 * AREA, transposed + 5 * AREA)


@inline
def _sweep(scratch: Scratch, values: int, prices: int, edges: int, changed: int, step: int) -> tuple[int, int]:
    """Carry costs down (step 1) or up (-1) from the `changed` rows. Gives the rows and columns lowered."""
    knights = edges > FIRST_KNIGHT
    pending = _reached_from(changed, step, knights)
    rows = cols = 0
    if pending == 0:
        return rows, cols
    rightward, leftward = (2 * AREA, 3 * AREA) if step > 0 else (3 * AREA, 2 * AREA)
    row = lowest_bit(pending) if step > 0 else highest_bit(pending)
    previous = load(scratch, values + (row - step) * SIDE)
    while pending:
        at = prices + (row - 1 if step > 0 else row) * SIDE
        old = load(scratch, values + row * SIDE)
        new = lesser(previous + load(scratch, at), old)
        if knights and 0 <= row - 2 * step < SIDE:
            far = load(scratch, values + (row - 2 * step) * SIDE)
            far_at = at + 2 * AREA - (SIDE if step > 0 else 0)
            new = lesser(shift_left(far) + load(scratch, far_at + leftward), new)
            new = lesser(shift_right(far + load(scratch, far_at + rightward)), new)
        if edges > FIRST_DIAGONAL:
            new = lesser(shift_left(previous) + load(scratch, at + leftward), new)
            new = lesser(shift_right(previous + load(scratch, at + rightward)), new)
        store(scratch, values + row * SIDE, new)
        lowered = bits(new < old)
        this_row = (1 << row) if lowered else 0
        rows |= this_row
        cols |= lowered
        pending = pending & ~(1 << row) | _reached_from(this_row, step, knights)
        previous = new
        row += step
    return rows, cols


@inline
def _reached_from(rows: int, step: int, knights: bool) -> int:
    if step > 0:
        return (rows << 1 | (rows << 2 if knights else 0)) & _ALL
    return rows >> 1 | (rows >> 2 if knights else 0)
