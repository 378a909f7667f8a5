"""The longest chain from every cell. Cells come highest first, so all that a cell can move to is done."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from yomp._questions.kernels import LEADERS
from yomp._runtime.abi import Int32Pointer, IntegerMatrix, IntegerPointer, IntegerVector, array_of
from yomp._runtime.compiler import inline, kernel
from yomp._runtime.intrinsics import address_of, prefetch

CountMatrix = Annotated[NDArray[np.int32], array_of(np.int32, 2)]
_BITS = 28  # hold any row or column
_POSITION = (1 << _BITS) - 1


@kernel
def rate_jumps(
    order: IntegerPointer,
    ranks: IntegerPointer,
    start: int,
    stop: int,
    posted: int,
    cols: int,
    row_leaders: IntegerPointer,
    col_leaders: IntegerPointer,
    counts: Int32Pointer,
    following: IntegerPointer,
) -> int:
    """Rate `order[start:stop]` under the grasshopper's rule, in O(1) a cell. Gives the new `posted`.

    `counts` and `following` are indexed like `order`. Cells are posted to the leaders of their row and
    column only when a lower rank comes up, so equal heights never see each other. A leader is
    count << _BITS + 2 | ~position, and the leaders have an empty line on each side.
    """
    for index in range(start, stop):
        while ranks[posted] != ranks[index]:
            row, col = _cell(order[posted], cols)
            count = np.int64(counts[posted]) << _BITS + 2
            _post(row_leaders, row + 1, count | (_POSITION - col))
            _post(col_leaders, col + 1, count | (_POSITION - row))
            posted += 1
        prefetch(address_of(following) + 8 * order[min(index + 16, stop - 1)])
        row, col = _cell(order[index], cols)
        # Which of the four is best cannot be guessed, so it is found without a branch. The first wins a tie.
        up, left = _best_beyond(row_leaders, row, col), _best_beyond(col_leaders, col, row)
        down, right = _best_beyond(row_leaders, row + 2, col), _best_beyond(col_leaders, col + 2, row)
        best = max(up | 3 << _BITS, left | 2 << _BITS, down | 1 << _BITS, right)
        position, is_row, side = _POSITION - (best & _POSITION), best >> _BITS & 1, 1 - (best >> _BITS & 2)
        counts[index] = (best >> _BITS + 2) + 1
        following[order[index]] = is_row * ((row + side) * cols + position) + (1 - is_row) * (
            position * cols + col + side
        )
    return posted


@inline
def _cell(number: int, cols: int) -> tuple[int, int]:
    row = np.int64(np.uint64(number) // np.uint64(cols))  # unsigned, which spares the checks of Python's rounding
    return int(row), int(number - row * cols)


@inline
def _post(leaders: IntegerPointer, line: int, entry: int) -> None:
    for place in range(LEADERS):
        held = leaders[line * LEADERS + place]
        leaders[line * LEADERS + place], entry = max(held, entry), min(held, entry)


@inline
def _best_beyond(leaders: IntegerPointer, line: int, position: int) -> int:
    for place in range(LEADERS):
        leader = leaders[line * LEADERS + place]
        if abs(_POSITION - (leader & _POSITION) - position) > 1:
            return leader
    return 0


@kernel
def rate_steps(
    order: IntegerPointer,
    ranks: IntegerPointer,
    start: int,
    stop: int,
    posted: int,
    offsets: IntegerMatrix,
    posted_counts: CountMatrix,
    counts: Int32Pointer,
    following: IntegerPointer,
) -> int:
    """As `rate_jumps`, for a list of (row, col) offsets. `posted_counts` is a grid, 0 until a cell is posted."""
    rows, cols = posted_counts.shape
    for index in range(start, stop):
        while ranks[posted] != ranks[index]:
            posted_counts[order[posted] // cols, order[posted] % cols] = counts[posted]
            posted += 1
        row, col = divmod(order[index], cols)
        best, target = 0, -1
        for move in range(len(offsets)):
            to_row, to_col = row + offsets[move, 0], col + offsets[move, 1]
            if 0 <= to_row < rows and 0 <= to_col < cols and posted_counts[to_row, to_col] > best:
                best, target = posted_counts[to_row, to_col], to_row * cols + to_col
        counts[index] = best + 1
        following[order[index]] = target
    return posted


@kernel
def unwind(following: IntegerPointer, chain: IntegerVector) -> int:
    """Fill `chain` from its first cell."""
    for link in range(1, len(chain)):
        chain[link] = following[chain[link - 1]]
    return 0
