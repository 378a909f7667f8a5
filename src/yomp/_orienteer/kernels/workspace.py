"""The arrays that the heuristic works on. Importing this does not load Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._orienteer.kernels.problem import Flags, Floats, Integers

Generator = NDArray[np.uint64]
"""The one word of state of a random number generator."""


class Route(NamedTuple):
    """A tour under repair. It always holds the start and the end, so `place[-1]` indexes its last stop."""

    order: Integers
    place: Integers
    """Per node, its index in `order`, or -1."""
    touched: Integers
    """A pile of the nodes whose legs have changed."""
    wanted: Integers
    """A pile of the sites to try to insert."""


class Workspace(NamedTuple):
    """What the search knows about the problem, and its scratch memory."""

    neighbours: Integers
    """Per node, the nearest others in either direction, nearest first."""
    directed: bool
    """Whether some leg between sites costs more one way than the other."""
    refilling: bool
    wandering: float
    """The share of moves that follow cheap legs away from the route."""
    generator: Generator
    skew: Floats
    """Per stop, how much more the legs up to it would cost if walked backwards."""
    net: Floats
    """Per stop, the cost up to it less the refills."""
    settled: Integers
    """Per node, the stops on either side of it when local search last found no move for it."""
    favoured: Flags
    """The sites that this move forced in, which are the last to be dropped."""


class Population(NamedTuple):
    """A row per member. A tour is listed up to its end node."""

    tours: Integers
    rates: Floats
    """What a unit of cost is worth to the member; 0 before its first move."""
    best_tours: Integers
    best_scores: Floats
    best_costs: Floats
