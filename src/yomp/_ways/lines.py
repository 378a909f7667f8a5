"""Ways as they were given: lines, and how each may be travelled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._runtime.arrays import Flags, Floats, Indices
from yomp._runtime.notices import Notice


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lines:
    """Line i has the vertices `coordinates[starts[i]:starts[i + 1]]`. The other arrays have an entry for each line."""

    coordinates: Floats  # (x, y)
    starts: Indices
    crs: Any  # None for the grid's own
    speeds: Floats  # km/h on the level, above 0; NaN where not given
    frictions: Floats  # finite, 0 or more; NaN where not given
    modes: NDArray[np.int8]  # any but WALK has a speed
    is_bridge: Flags  # or a tunnel
    grades: NDArray[np.int8]  # on the SAC scale, or -1
    is_oneway: Flags  # in the order of its vertices
    joins_crossings: Flags  # false for OpenStreetMap's, which share a vertex wherever they meet
    names: NDArray[np.object_]  # "" for none
    source: str = "the ways"  # for messages
    credit: str = ""  # that outputs must give
    paths: tuple[Path, ...] = ()
    warnings: tuple[Notice, ...] = ()
    is_crs_assumed: bool = False  # GeoJSON names none, so on a grid with no CRS it is in the grid's coordinates

    @property
    def owners(self) -> Indices:
        """The line of each vertex."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
