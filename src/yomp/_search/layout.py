"""The shapes of the data that the search kernels work on. This module does not load Numba.

A raster is cut into tiles. A tile's window is SIDE cells square: the cells that the tile owns, inside a
halo of its neighbours' cells as wide as the longest move. Every array carries that halo round its edge,
and barriers (NaN) where the raster has ended, so no kernel checks an edge.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._runtime.lanes import LANES
from yomp._terrain.step_rules import FRICTION_RULE, TOLL_RULE

SIDE = LANES
AREA = SIDE * SIDE

ABSENT, FLOAT32, FLOAT64, UINT32 = range(4)
_KINDS = {np.dtype(np.float32): FLOAT32, np.dtype(np.float64): FLOAT64, np.dtype(np.uint32): UINT32}

# What a search adds up. LABELS and LENGTHS keep to the steps that lie on an earlier search's cheapest ways.
COSTS, LABELS, LENGTHS = range(3)

# Slots of Queue.state. Those from VISITS on count work done.
LOCK, SIZE, WORKING, WORST_GOAL, FAILED, FAILED_ROW, FAILED_COL, VISITS, LOWERED, REACHED = range(10)
STATE_SLOTS = 10
# Values of Queue.places for a tile that is not in the heap.
IDLE, TAKEN = -1, -2
# Why a thread came back: it made its visits, others hold the tiles that are left, or the search is over.
PAUSED, STARVED, FINISHED = range(3)

SCRATCH_SIZE = 79 * AREA


class Cells(NamedTuple):
    """A window onto a 2-D array that the caller keeps alive. One kernel then serves every element type."""

    address: int = 0
    kind: int = ABSENT
    pitch: int = 0


def cells_of(array: NDArray[Any] | None) -> Cells:
    if array is None:
        return Cells()
    return Cells(array.ctypes.data, _KINDS[array.dtype], array.strides[0] // array.itemsize)


class Steps(NamedTuple):
    """All that prices a step."""

    rule: int  # FRICTION_RULE, TOLL_RULE or SLOPE_RULE
    heights: Cells
    weights: Cells  # friction, or tolls
    runs: NDArray[np.float64]  # edge lengths by (row, knot, edge); between knots they are interpolated
    knot_spacing: int  # in columns; 0 where lengths do not vary along a row
    first_col: int  # the window's column 0, counted from the first knot
    edges: int
    halo: int
    diagonals: int
    max_step: float
    model: int  # address of a function with the signature `formulas.SIGNATURE`
    parameters: int  # address of the model's float64 parameters
    reverse: bool
    measure: int  # COSTS, LABELS or LENGTHS
    settled: Cells  # the earlier search's costs


class PlainSteps(NamedTuple):
    """Steps to adjacent cells whose price needs no heights, and no lengths that vary along a row."""

    weights: Cells
    are_tolls: bool
    runs: NDArray[np.float64]
    edges: int
    diagonals: int

    @classmethod
    def of(cls, steps: Steps) -> "PlainSteps | None":
        """None for any other steps, so that a kernel that takes these is never handed those."""
        if steps.rule in (FRICTION_RULE, TOLL_RULE) and (steps.halo, steps.knot_spacing, steps.measure) == (
            1,
            0,
            COSTS,
        ):
            return cls(steps.weights, steps.rule == TOLL_RULE, steps.runs, steps.edges, steps.diagonals)
        return None


class Goals(NamedTuple):
    """When a search may stop, and a lower bound on the cost still to come."""

    cells: NDArray[np.int64]  # (n, 2)
    # With a single goal: the least that one row and one column of distance from it can cost.
    row_rate: float
    col_rate: float
    stops: bool  # false where the goal only bounds the way home, and the budget ends the search


class Queue(NamedTuple):
    """The tiles that have work to do. A ring of tiles that are never taken notes what leaves the window."""

    pending: NDArray[np.float64]  # per tile: the lowest cost that it has yet to take in; inf for none
    places: NDArray[np.int32]  # per tile: its index in the heap, IDLE or TAKEN
    keys: NDArray[np.float64]
    tiles: NDArray[np.int32]
    width: int  # tiles in a row, ring included
    limit: NDArray[np.float64]  # the cost from which nothing matters, and that of the dearest goal
    state: NDArray[np.int64]
