"""The values that a search works on and leaves behind."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import CellArray, Window, crop_or_pad
from yomp._search import layout
from yomp._terrain.layer_window import LayerWindow
from yomp._terrain.terrain import DIAGONALS, Terrain

NO_LABEL = np.iinfo(np.uint32).max  # -1 when read as int32


class Seeds(NamedTuple):
    cells: CellArray
    values: NDArray[Any]

    def where(self, chosen: Any) -> "Seeds":
        return Seeds(self.cells[chosen], self.values[chosen])


@dataclass(frozen=True)
class Field:
    """A value per cell of `padded`, which is whole tiles and a halo. `window` is the tiles' part of the raster."""

    terrain: Terrain
    patch: LayerWindow
    window: Window
    padded: Window
    array: NDArray[Any]
    reverse: bool = False  # costs are of the way to the seeds, not from them
    measure: int = layout.COSTS
    settled: "Field | None" = None

    @property
    def unreached(self) -> float:
        return NO_LABEL if self.measure == layout.LABELS else math.inf

    def at(self, cells: CellArray) -> NDArray[Any]:
        values = np.full(len(cells), self.unreached, self.array.dtype)
        inside = self.window.holds(cells)
        values[inside] = self.array[tuple((cells[inside] - self.padded.corner).T)]
        return values

    def over(self, window: Window) -> NDArray[Any]:
        return crop_or_pad(self.array[self.window.within(self.padded)], self.window, window, self.unreached)

    def ground(self, parameters: NDArray[np.float64]) -> layout.Ground:
        """What the kernels price steps from. It points into this field and `parameters`."""
        terrain, patch = self.terrain, self.patch
        rows, cols = self.padded.within(patch.window)
        spacing = terrain._metric.knot_spacing
        return layout.Ground(
            heights=layout.cells_of(None if patch.heights is None else patch.heights[rows, cols]),
            weights=layout.cells_of(None if patch.weights is None else patch.weights[rows, cols]),
            tolls=terrain._tolls,
            runs=patch.runs[rows],
            knot_spacing=spacing,
            first_col=self.padded.left + spacing,
            edges=terrain._neighbours // 2,
            halo=terrain._halo,
            diagonals=DIAGONALS[terrain._diagonals],
            max_step=terrain._max_step,
            model=terrain._pricer.address if terrain._pricer else 0,
            parameters=parameters.ctypes.data,
            reverse=self.reverse,
            measure=self.measure,
            settled=layout.cells_of(self.settled.array if self.settled else None),
        )

    def new_parameters(self) -> NDArray[np.float64]:
        return self.terrain._pricer.new_parameters() if self.terrain._pricer else np.zeros(1)


def new_scratch() -> NDArray[np.float64]:
    """One thread's working memory, aligned to a cache line."""
    spare = np.zeros(layout.SCRATCH_SIZE + 8)
    return spare[-spare.ctypes.data % 64 // 8 :]
