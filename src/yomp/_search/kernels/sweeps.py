"""Relax a priced window until no step can lower any cell.

A sweep carries costs through one quarter of the compass, a whole row at a time. Down and up run on the
window, right and left on its transpose. Each row waits for the one before, so opposite sweeps run together,
and without a branch: skipping rows that had not changed was slower.
"""

from yomp._grid.moves import FIRST_DIAGONAL, FIRST_KNIGHT
from yomp._runtime.compiler import helper, inline
from yomp._runtime.simd import Row, bits, equal, lesser, load, shift_left, shift_right, splat, store, with_changes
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


@helper
def relax(scratch: Scratch, edges: int, symmetric: bool) -> None:
    """Bring VALUES to its fixed point."""
    backward = FORWARD if symmetric else BACKWARD
    transposed_backward = TRANSPOSED_FORWARD if symmetric else TRANSPOSED_BACKWARD
    _transpose_prices(scratch, edges, FORWARD, backward, TRANSPOSED_FORWARD)
    if not symmetric:
        _transpose_prices(scratch, edges, BACKWARD, FORWARD, TRANSPOSED_BACKWARD)

    values, transposed_values = VALUES, TRANSPOSED_VALUES
    forward, transposed_forward = FORWARD, TRANSPOSED_FORWARD
    others_hold = False  # whether the steps that only the other pair of sweeps takes can lower nothing
    while True:
        # With the number of edges a constant, each loop is compiled for it.
        if edges == FIRST_KNIGHT:
            has_changed = _sweep_both_ways(scratch, values, forward, backward, FIRST_KNIGHT)
        else:
            has_changed = _sweep_both_ways(scratch, values, forward, backward, edges)
        if others_hold and not has_changed:
            break
        others_hold = not has_changed or (
            edges <= FIRST_KNIGHT and _straight_steps_hold(scratch, values, forward, backward)
        )
        transpose(scratch, values, transposed_values)
        values, transposed_values = transposed_values, values
        forward, transposed_forward = transposed_forward, forward
        backward, transposed_backward = transposed_backward, backward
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
def _sweep_both_ways(scratch: Scratch, values: int, forward: int, backward: int, edges: int) -> bool:
    above, below = load(scratch, values), load(scratch, values + AREA - SIDE)
    changes = splat(0.0)
    for row in range(1, SIDE):
        old = load(scratch, values + row * SIDE)
        above = _lower_row(scratch, values, forward, edges, row, 1, above, old)
        changes = with_changes(changes, above, old)
        old = load(scratch, values + (SIDE - 1 - row) * SIDE)
        below = _lower_row(scratch, values, backward, edges, SIDE - 1 - row, -1, below, old)
        changes = with_changes(changes, below, old)
    return bits(equal(changes, 0.0)) != (1 << SIDE) - 1


@inline
def _lower_row(
    scratch: Scratch, values: int, prices: int, edges: int, row: int, step: int, previous: Row, old: Row
) -> Row:
    """Carry costs into a row from the one above it (step 1) or below it (-1)."""
    rightward, leftward = (2 * AREA, 3 * AREA) if step > 0 else (3 * AREA, 2 * AREA)
    at = prices + (row - 1 if step > 0 else row) * SIDE
    new = lesser(previous + load(scratch, at), old)
    if edges > FIRST_KNIGHT and 0 <= row - 2 * step < SIDE:
        far = load(scratch, values + (row - 2 * step) * SIDE)
        far_at = at + 2 * AREA - (SIDE if step > 0 else 0)
        new = lesser(shift_left(far) + load(scratch, far_at + leftward), new)
        new = lesser(shift_right(far + load(scratch, far_at + rightward)), new)
    if edges > FIRST_DIAGONAL:
        new = lesser(shift_left(previous) + load(scratch, at + leftward), new)
        new = lesser(shift_right(previous + load(scratch, at + rightward)), new)
    store(scratch, values + row * SIDE, new)
    return new


@inline
def _straight_steps_hold(scratch: Scratch, values: int, forward: int, backward: int) -> bool:
    """Whether no step straight down or up would lower a cell. Diagonal ones are taken on the transpose too."""
    above = load(scratch, values)
    lowers = above < above
    for at in range(0, AREA - SIDE, SIDE):
        below = load(scratch, values + at + SIDE)
        lowers = lowers | (above + load(scratch, forward + at) < below) | (below + load(scratch, backward + at) < above)
        above = below
    return bits(lowers) == 0
