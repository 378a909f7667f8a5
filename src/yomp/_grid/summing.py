"""Move counts from one grid to another, shared by area. GDAL's `sum` resampling can lose one in a thousand.

A source cell is cut into pieces, and each piece is shared among the cells that a box of its size overlaps. Its shares
add up to one, whichever window asks. Where the grids are parallel, a piece is its box, and shares are exact.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from yomp._grid.georeference import Georeference
from yomp._grid.window import CellArray, Window
from yomp._runtime.arrays import Flags, Floats

_AT_ONCE = 1 << 17  # cells or pieces
_TURNED_CUTS = 3  # pieces along a target cell, where the grids are turned against each other
_PARALLEL = 0.05  # the tangent of an angle at which a box is still a good stand-in
_LARGE = 8  # target cells; a source cell that spans more may be torn by a projection's seam


def summed(read: Callable[[Window], Floats], source: Georeference, target: Georeference, window: Window) -> Floats:
    """The counts in a window of the target. `read` gives those of the source, with 0 for none."""
    sums = np.zeros(window.size)
    for cells, _, counts in boxes_in(read, source, target, window):
        np.add.at(sums, (cells - window.corner) @ (window.shape[1], 1), counts)
    return sums.reshape(window.shape)


def boxes_in(
    read: Callable[[Window], Floats], source: Georeference, target: Georeference, window: Window
) -> Iterator[tuple[CellArray, Floats, Floats]]:
    """Batches of boxes that each lie in one cell: that cell, their (top, left, bottom, right), and their counts."""
    for strip in _under(window, source, target).strips(_AT_ONCE):
        counts = read(strip)
        if not counts.any():
            continue
        centres, sides = _parallelograms(strip, counts > 0, source, target)
        reach = np.abs(sides).sum(axis=1) / 2 + 1
        near = ((centres + reach > window.corner) & (centres - reach < (window.bottom, window.right))).all(axis=1)
        for pieces in _pieces(centres[near], sides[near], counts[counts > 0][near]):
            yield from _cut_by_cells(window, *pieces)


def _under(window: Window, source: Georeference, target: Georeference) -> Window:
    """The source's cells that a window of the target may overlap."""
    grown = window.grown(1)
    steps = np.linspace(grown.corner, (grown.bottom, grown.right), 33)
    samples = np.concatenate([grown.rim(1), np.stack(np.meshgrid(*steps.T), axis=-1).reshape(-1, 2)])
    positions = source.positions(target.centres(samples), target.crs)
    if len(positions := positions[np.isfinite(positions).all(axis=1)]) == 0:
        return Window(0, 0, 0, 0)
    around = Window.around(np.floor(positions.clip(-9, max(source.shape) + 9)).astype(np.int64))
    if source.is_geographic and around.shape[1] * source.cell_size[1] > 180:  # it lies across the seam, or a pole
        around = around._replace(left=0, right=source.shape[1])
    return around.grown(2).intersection(source.window)


def _parallelograms(strip: Window, chosen: Flags, source: Georeference, target: Georeference) -> tuple[Floats, Floats]:
    """The centres and the two sides of some source cells, in the target's rows and columns."""
    lattice = Window(strip.top, strip.left, strip.bottom + 1, strip.right + 1).cells() - 0.5
    corners = target.positions(source.centres(lattice), source.crs)
    a, b, c, d = (corners[rows, cols][chosen] for rows in (np.s_[:-1], np.s_[1:]) for cols in (np.s_[:-1], np.s_[1:]))
    with np.errstate(invalid="ignore"):
        centres, sides = (a + b + c + d) / 4, np.stack([c + d - a - b, b + d - a - c], axis=1) / 2
        spans = np.abs(sides).max(axis=(1, 2))
        if len(large := np.flatnonzero(~(spans <= _LARGE))):
            true = target.positions(source.centres(np.argwhere(chosen)[large] + strip.corner), source.crs)
            is_torn = ~(np.abs(true - centres[large]).max(axis=1) < spans[large] / 4)
            centres[large[is_torn]], sides[large[is_torn]] = true[is_torn], 0
    return centres, sides


def _pieces(centres: Floats, sides: Floats, counts: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Batches of the centres, boxes and counts of pieces that are no larger than a cell."""
    sizes = np.abs(sides)
    is_turned = (sizes.min(axis=2) > _PARALLEL * sizes.max(axis=2)).any(axis=1, keepdims=True)
    lengths = np.hypot(sides[..., 0], sides[..., 1]) * np.where(is_turned, _TURNED_CUTS, 1)
    cuts = np.ceil(lengths - 1e-6).clip(min=1).astype(np.int64)
    steps, numbers = sides / cuts[..., None], cuts.prod(axis=1)
    boxes, ends = np.hypot(steps[:, 0], steps[:, 1]).clip(1e-9, 1), numbers.cumsum()
    for first in range(0, int(numbers.sum()), _AT_ONCE):
        pieces = np.arange(first, min(first + _AT_ONCE, ends[-1]))
        owners = np.searchsorted(ends, pieces, "right")
        places = np.column_stack(np.divmod(pieces - (ends - numbers)[owners], cuts[owners, 1]))
        offsets = np.einsum("ij,ijk->ik", places - (cuts[owners] - 1) / 2, steps[owners])
        yield centres[owners] + offsets, boxes[owners], counts[owners] / numbers[owners]


def _cut_by_cells(
    window: Window, centres: Floats, boxes: Floats, counts: Floats
) -> Iterator[tuple[CellArray, Floats, Floats]]:
    starts = centres - boxes / 2
    firsts = np.floor(starts).astype(np.int64)
    # Rounded, so that a side on a grid line leaves no trace beyond it.
    shares = ((firsts + 1 - starts) / boxes).clip(max=1).round(6)
    both: Any = shares, 1 - shares
    for down, across in itertools.product((0, 1), repeat=2):
        parts = counts * both[down][:, 0] * both[across][:, 1]
        kept = np.flatnonzero(window.holds(cells := firsts + np.array([down, across])) & (parts > 0))
        cells, first = cells[kept], starts[kept]
        yield cells, np.hstack([np.maximum(first, cells), np.minimum(first + boxes[kept], cells + 1)]), parts[kept]
