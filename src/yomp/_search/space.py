"""The array that a search works on, and the layers under it."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import ArrayField
from yomp._grid.moves import DIAGONALS
from yomp._grid.window import Cell, Window
from yomp._runtime.memory import require_memory
from yomp._runtime.threads import ThreadPool
from yomp._search import layout
from yomp._search.solver import CellValues
from yomp._terrain.graph import Graph
from yomp._terrain.layer_window import LayerWindow, padded_array

NO_LABEL = np.iinfo(np.uint32).max  # -1 when read as int32
_PATH_SLICE = 1 << 16  # cells


@dataclass(frozen=True)
class SearchSpace:
    """A value per cell of `padded`, which is whole tiles and a halo. `window` is the tiles' part of the raster."""

    graph: Graph
    layers: LayerWindow
    window: Window
    padded: Window
    array: NDArray[Any]
    reverse: bool = False  # costs are of the way to the seeds, not from them
    measure: int = layout.COSTS
    settled: "SearchSpace | None" = None

    @classmethod
    def blank(cls, graph: Graph, window: Window, pool: ThreadPool, reverse: bool = False) -> "SearchSpace":
        stride, sources = layout.SIDE - 2 * graph.rule.halo, graph.layers.sources
        rows, cols = (-(-count // stride) * stride for count in window.shape)
        tiled = Window(window.top, window.left, window.top + rows, window.left + cols)
        window, padded = tiled.intersection(graph.georef.window), tiled.grown(graph.rule.halo)
        what = "Searching {:,} x {:,} cells of {}".format(*window.shape, graph.georef.name)
        require_memory(padded.size * (9 + (8 * len(sources.layers) if sources else 0)), what)
        return cls(
            graph, graph.layers.read(window), window, padded, _filled(padded, np.float64, math.inf, pool), reverse
        )

    def along(self, measure: int, pool: ThreadPool) -> "SearchSpace":
        """A blank space for a search that keeps to the cheapest ways of this finished one."""
        dtype, blank = (np.uint32, NO_LABEL) if measure == layout.LABELS else (np.float64, math.inf)
        require_memory(self.padded.size * np.dtype(dtype).itemsize, "Following the cheapest ways")
        return dataclasses.replace(self, array=_filled(self.padded, dtype, blank, pool), measure=measure, settled=self)

    @property
    def values(self) -> ArrayField:
        inside = self.array[self.window.within(self.padded)]
        if self.measure == layout.LABELS:
            return ArrayField(self.window, inside.view(np.int32), -1)
        return ArrayField(self.window, inside)

    def drop_above(self, budget: float) -> None:
        if budget < math.inf:
            for strip in self.padded.strips(1 << 17):
                costs = self.array[strip.within(self.padded)]
                costs[costs > budget] = math.inf

    def descend(self, cell: Cell) -> CellValues:
        from yomp._search.kernels.tracing import descend

        parameters, scratch = self.new_parameters(), new_scratch()
        steps, values = self.steps(parameters), layout.cells_of(self.array)
        pieces = [np.array([cell]) - self.padded.corner]
        length = _PATH_SLICE
        while length == _PATH_SLICE:
            piece = np.empty((_PATH_SLICE, 2), np.int64)
            piece[0] = pieces[-1][-1]
            length = descend(steps, values, scratch.ctypes.data, *self.array.shape, piece)
            pieces.append(piece[1:length])
        cells = np.concatenate(pieces)[::-1]
        return CellValues(cells + self.padded.corner, (self.settled or self).array[tuple(cells.T)])

    def steps(self, parameters: NDArray[np.float64]) -> layout.Steps:
        """What the kernels price steps from. It points into this space and `parameters`."""
        rule, layers, spacing = self.graph.rule, self.layers, self.graph.layers.metric.knot_spacing
        rows, cols = self.padded.within(layers.window)
        return layout.Steps(
            rule=rule.kind,
            heights=layout.cells_of(None if layers.heights is None else layers.heights[rows, cols]),
            weights=layout.cells_of(None if layers.weights is None else layers.weights[rows, cols]),
            runs=layers.runs[rows],
            knot_spacing=spacing,
            first_col=self.padded.left + spacing,
            edges=rule.neighbours // 2,
            halo=rule.halo,
            diagonals=DIAGONALS[rule.diagonals],
            max_step=rule.max_step,
            model=rule.compiled.address if rule.compiled else 0,
            parameters=parameters.ctypes.data,
            reverse=self.reverse,
            measure=self.measure,
            settled=layout.cells_of(self.settled.array if self.settled else None),
        )

    def new_parameters(self) -> NDArray[np.float64]:
        return self.graph.rule.compiled.new_parameters() if self.graph.rule.compiled else np.zeros(1)


def new_scratch() -> NDArray[np.float64]:
    """One thread's working memory, aligned to a cache line."""
    spare = np.zeros(layout.SCRATCH_SIZE + 8)
    return spare[-spare.ctypes.data % 64 // 8 :]


def _filled(window: Window, dtype: Any, value: float, pool: ThreadPool) -> NDArray[Any]:
    array = padded_array(window.shape, dtype)
    # Most of the time goes to the system handing out pages, which threads can share.
    pool.map(lambda strip: array[strip.within(window)].fill(value), window.strips(1 << 19))
    return array
