"""The arrays that the heuristic works on. Importing this does not load Numba."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._runtime.abi import FlagVector, FloatVector, IntegerMatrix, IntegerVector, array_of

Generator = Annotated[NDArray[np.uint64], array_of(np.uint64, 1)]
"""The one word of state of a random number generator."""


class ArrayTour(NamedTuple):
    """A tour under repair. It always holds the start and the end, so `position[-1]` indexes its last stop."""

    order: IntegerVector
    position: IntegerVector
    """Per node, its index in `order`, or -1."""
    active: IntegerVector
    """A worklist of the nodes whose legs have changed."""
    candidates: IntegerVector
    """A worklist of the sites to try to insert."""


class Workspace(NamedTuple):
    """What the search knows about the problem, and its scratch memory."""

    neighbours: IntegerMatrix
    """Per node, the nearest others in either direction, nearest first."""
    directed: bool
    """Whether some leg between sites costs more one way than the other."""
    refilling: bool
    chain_share: float
    """The share of moves that insert a chain of sites."""
    generator: Generator
    reversal: FloatVector
    """Per stop, how much more the legs up to it would cost in reverse."""
    net: FloatVector
    """Per stop, the cost up to it less the refills."""
    last_adjacent: IntegerVector
    """Per node, the stops on either side of it when local search last found no move for it."""
    forced: FlagVector
    """The sites that this move forced in, which are the last to be dropped."""


class TourPool(NamedTuple):
    """A row per member. A tour is listed up to its end node."""

    tours: IntegerMatrix
    rates: FloatVector
    """The Lagrange multiplier of the budget, in score per cost; 0 before the first move."""
    best_tours: IntegerMatrix
    best_scores: FloatVector
    best_costs: FloatVector
