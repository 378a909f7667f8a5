"""Lay one grid over another's cells. Each cell's answer is the same whichever window asks for it."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.georeference import Georeference
from yomp._grid.grid import Grid, float_type, marked
from yomp._grid.window import Window
from yomp._runtime.errors import InputError
from yomp._runtime.memory import require_memory


def warp(grid: Grid, georef: Georeference, *, keep_marks: bool = False) -> Grid:
    """Resample by nearest neighbour, which invents no class or cost. Cells beyond the source become NaN.

    With `keep_marks`, a cell is also set where it holds any non-zero source cell, so thin walls survive.
    """
    source = grid._georef
    if (source.crs is None) != (georef.crs is None):
        bare = source if source.crs is None else georef
        raise InputError(
            f"{source.name} and {georef.name} are on different grids, and {bare.name} has no CRS to line them "
            "up by. Name it with --crs (crs=)."
        )
    if not (_overlaps(georef, source) or _overlaps(source, georef)):
        raise InputError(f"{source.name} and {georef.name} do not overlap. Check their extents with `yomp info`.")
    return grid._derived(georef, functools.partial(_resample, grid, georef, keep_marks))


def _overlaps(georef: Georeference, other: Georeference) -> bool:
    samples = np.stack(np.meshgrid(*(np.linspace(0, count - 1, 65) for count in georef.shape)), axis=-1)
    return bool(other.window.holds(other.cells_at(georef.centres(samples), georef.crs)).any())


def _resample(grid: Grid, georef: Georeference, keep_marks: bool, window: Window) -> NDArray[Any]:
    source = grid._georef
    result = np.full(window.shape, np.nan, float_type(grid._read(Window(0, 0, 1, 1)).dtype))
    for strip in window.strips(1 << 18):
        # With one cell more all round, the source cells that are read cover the whole of the strip.
        around = source.cells_at(georef.centres(strip.grown(1).cells()), georef.crs)
        needed = Window.around(around.reshape(-1, 2)).intersection(source.window)
        if needed.size == 0:
            continue
        require_memory(needed.size * 10, f"Warping {source.name}", "Resample it to a coarser grid first.")
        values, cells, target = grid._read(needed), around[1:-1, 1:-1], result[strip.within(window)]
        inside = source.window.holds(cells)
        target[inside] = values[tuple((cells[inside] - needed.corner).T)]
        if keep_marks:
            marks = np.argwhere(marked(values)) + needed.corner
            landed = georef.cells_at(source.centres(marks), source.crs)
            target[tuple((landed[strip.holds(landed)] - strip.corner).T)] = 1
    return result
