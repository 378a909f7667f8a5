"""Where ways meet."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Joined(NamedTuple):
    """Segment i runs from `points[tails[i]]` to `points[heads[i]]`. Those of a line follow one another, in its order."""

    points: NDArray[np.float64]  # (row, col) on the raster, where whole numbers are cell centres
    tails: NDArray[np.int64]
    heads: NDArray[np.int64]
    lines: NDArray[np.int64]
