"""Sets of inhabited cells. These are numbered in row order, so an area is a run or two for each of its rows."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import Field
from yomp._grid.ranges import members_of_ranges
from yomp._runtime.arrays import Floats, Indices

Runs = NDArray[np.uint32]  # the first and the end of each run, in turn


def runs_of(costs: Field, homes: Indices, width: int) -> Runs:
    """Those of `homes`, the rising numbers of cells in a raster of some width, that have a cost."""
    (rows, cols), (top, left) = costs.window.shape, costs.window.corner
    is_reached = np.zeros((rows, cols + 2), bool)
    np.less(costs.whole(), np.inf, out=is_reached[:, 1:-1])
    flat = is_reached.ravel()
    row, col = np.divmod(np.flatnonzero(flat[1:] != flat[:-1]), cols + 2)
    edges = homes.searchsorted((row + top) * width + col + left)
    # An edge that comes twice bounds an empty run, or joins two.
    firsts = np.flatnonzero(np.diff(edges, prepend=-1, append=len(homes) + 1))
    return edges[firsts[:-1][np.diff(firsts) % 2 == 1]].astype(np.uint32)


def homes_in(runs: Runs) -> Indices:
    return members_of_ranges(*runs.reshape(-1, 2).T.astype(np.int64))[1]


def times_covered(sets: Iterable[Runs], size: int) -> Indices:
    """For each home, how many of the sets hold it."""
    edges = np.concatenate([np.zeros(0, np.uint32), *sets])
    changes = np.zeros(size + 1, np.int64)
    np.add.at(changes, edges[::2], 1)
    np.add.at(changes, edges[1::2], -1)
    return changes[:-1].cumsum()


def running_totals(weights: Floats) -> Floats:
    totals = np.zeros(len(weights) + 1)
    np.cumsum(weights, out=totals[1:])
    return totals
