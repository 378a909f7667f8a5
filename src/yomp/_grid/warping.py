"""Lay one grid over another's cells. Each cell's answer is the same whichever window asks for it."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.burning import cells_crossed
from yomp._grid.georeference import Georeference
from yomp._grid.grid import Grid, float_type, marked
from yomp._grid.window import Window
from yomp._runtime.arrays import Flags
from yomp._runtime.errors import InputError
from yomp._runtime.memory import require_memory


def warp(grid: Grid, georef: Georeference, *, keep_marks: bool = False) -> Grid:
    """Resample by nearest neighbour, which invents no class or cost. Cells beyond the source become NaN.

    With `keep_marks`, a cell is also set where any non-zero source cell overlaps it, so every wall survives.
    """
    source = grid._georef
    if (source.crs is None) != (georef.crs is None):
        bare = source if source.crs is None else georef
        raise InputError(
            f"{source.name} and {georef.name} are on different grids, and {bare.name} has no CRS to line them up by.",
            "Name it with {crs}.",
        )
    if not (_overlaps(georef, source) or _overlaps(source, georef)):
        raise InputError(f"{source.name} and {georef.name} do not overlap. Check their extents with `yomp info`.")
    # The name is part of a work folder's hash of the layer: those with walls that could leak must not resume.
    return grid._derived(georef, functools.partial(_resample, grid, georef, keep_marks and "overlaps"))


def _overlaps(georef: Georeference, other: Georeference) -> bool:
    samples = np.stack(np.meshgrid(*(np.linspace(0, count - 1, 65) for count in georef.shape)), axis=-1)
    return bool(other.window.holds(other.cells_at(georef.centres(samples), georef.crs)).any())


def _resample(grid: Grid, georef: Georeference, keep_marks: bool | str, window: Window) -> NDArray[Any]:
    source = grid._georef
    result = np.full(window.shape, np.nan, float_type(grid._read(Window(0, 0, 1, 1)).dtype))
    for strip in window.strips(1 << 18):
        # With one cell more all round, the source cells that are read cover the whole of the strip.
        around = source.cells_at(georef.centres(strip.grown(1).cells()), georef.crs)
        needed = Window.around(around.reshape(-1, 2)).grown(2 * bool(keep_marks)).intersection(source.window)
        if needed.size == 0:
            continue
        require_memory(needed.size * 10, f"Warping {source.name}", "Resample it to a coarser grid first.")
        values, cells, target = grid._read(needed), around[1:-1, 1:-1], result[strip.within(window)]
        inside = source.window.holds(cells)
        target[inside] = values[tuple((cells[inside] - needed.corner).T)]
        if keep_marks:
            starts, ends = _rims(marked(values), needed, source, georef)
            for landed, _ in cells_crossed(starts, ends, strip, interiors_only=True):
                target[tuple((landed - strip.corner).T)] = 1
    return result


def _rims(marks: Flags, window: Window, source: Georeference, target: Georeference) -> Any:
    """The starts and ends, in the target's cells, of the sides that marked cells share with unmarked ones."""
    marks = np.pad(marks, 1)
    tops, lefts = np.argwhere(marks[1:, 1:-1] != marks[:-1, 1:-1]), np.argwhere(marks[1:-1, 1:] != marks[1:-1, :-1])
    corners = np.concatenate([tops, lefts]) + window.corner - 0.5
    sides = np.repeat([(0, 1), (1, 0)], [len(tops), len(lefts)], axis=0)
    starts, middles, ends = (
        target.positions(source.centres(corners + sides * share), source.crs) for share in (0, 0.5, 1)
    )
    # A side that is off the map, or torn at a projection's seam, does not pass through its own middle.
    with np.errstate(invalid="ignore"):
        is_whole = np.abs(starts + ends - 2 * middles).max(axis=1) <= np.abs(ends - starts).max(axis=1) / 2
    is_whole &= np.isfinite(starts + ends).all(axis=1)
    return starts[is_whole], ends[is_whole]
