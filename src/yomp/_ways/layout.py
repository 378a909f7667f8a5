"""Ways laid over a grid: cut into segments of at most a cell, with a node wherever they meet the ground."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from yomp._grid.pieces import crossings, cut, nearest_cells
from yomp._grid.ranges import firsts_of_least, members_of_ranges
from yomp._grid.window import CellArray, Window
from yomp._runtime.arrays import Flags, Floats, Indices
from yomp._ways.joining import Joined
from yomp._ways.lines import BRIDGE, PER_LINE, Lines

_ROUNDING = 1e-9  # as a share of a part
_BATCH = 1 << 14  # parts; whole lines are taken about this many at a time, to stay in the cache
_AT_THE_EDGE = 1e-3  # cells


@dataclass(frozen=True, eq=False)
class WayLayout:
    """Segment i runs from node `tails[i]` to `heads[i]` along line `line_of[i]`.

    Each time that a way passes through a cell, the node nearest to the cell's centre is a passage.
    """

    lines: Lines
    raster: Window
    points: Floats  # (row, col) by node
    vertex_count: int  # the first nodes are the ways' own vertices
    tails: Indices
    heads: Indices
    line_of: Indices
    passage_nodes: Indices  # rising
    passage_cells: CellArray

    @classmethod
    def of(cls, lines: Lines, joined: Joined, raster: Window) -> "WayLayout":
        parts = cut(joined.points[joined.tails], joined.points[joined.heads])
        (starts, ends), line_of = parts.ends, joined.lines[parts.pieces]
        is_inner = np.diff(parts.pieces, prepend=-1) == 0
        points = np.concatenate([joined.points, starts[is_inner]])
        firsts = np.where(is_inner, len(joined.points) + is_inner.cumsum() - 1, joined.tails[parts.pieces])
        lasts = np.where(np.roll(is_inner, -1), np.roll(firsts, -1), joined.heads[parts.pieces])

        found, on_ground = [], ~lines.is_bridge[line_of]
        for first, end in itertools.pairwise([*np.unique(np.searchsorted(line_of, line_of[::_BATCH])), len(line_of)]):
            part, *rest = _passages(starts[first:end], ends[first:end], line_of[first:end], on_ground[first:end])
            found.append((first + part, *rest))
        part, share, cells = map(np.concatenate, zip(*found, strict=True))
        nodes = np.where(share < 0.5, firsts[part], lasts[part])
        within = np.flatnonzero((share > _ROUNDING) & (share < 1 - _ROUNDING))
        is_new = (np.diff(part[within], prepend=-1) > 0) | (np.diff(share[within], prepend=-1) > _ROUNDING)
        nodes[within], new = len(points) + is_new.cumsum() - 1, within[is_new]
        points = np.concatenate([points, starts[part[new]] + share[new, None] * (ends - starts)[part[new]]])

        tails = np.insert(firsts, part[new] + 1, nodes[new])
        owners = np.insert(np.arange(len(firsts)), part[new] + 1, part[new])
        heads = np.where(np.diff(owners, append=-1) == 0, np.roll(tails, -1), lasts[owners])
        exits = _loose_ends_of_bridges(joined, lines, raster)
        nodes, cells = np.concatenate([nodes, exits]), np.concatenate([cells, nearest_cells(points[exits])])
        order = np.argsort(nodes, kind="stable")
        return cls(lines, raster, points, len(joined.points), tails, heads, line_of[owners], nodes[order], cells[order])

    @classmethod
    def empty(cls, raster: Window) -> "WayLayout":
        none, points = np.zeros(0, np.intp), np.zeros((0, 2))
        blank: Any = dict.fromkeys(PER_LINE, none)
        lines = Lines(coordinates=points, starts=np.zeros(1, np.intp), crs=None, **blank)
        return cls(lines, raster, points, 0, none, none, none, none, none.reshape(0, 2))

    def near(self, cells: CellArray, radius: int, aloft: bool = False) -> tuple[Indices, Indices]:
        """Pairs of the index of a cell and of a segment whose middle lies within `radius` rows and columns of it.

        They are the segments that can be entered or, if `aloft`, those of bridges.
        """
        numbers, segments = self._decks_by_cell if aloft else self._by_cell
        rows = (cells[:, :1] + np.arange(-radius, radius + 1)) * self.raster.right
        first = np.searchsorted(numbers, rows + (cells[:, 1:] - radius).clip(min=0)).ravel()
        end = np.searchsorted(numbers, rows + (cells[:, 1:] + radius + 1).clip(max=self.raster.right)).ravel()
        ranges, members = members_of_ranges(first, end)
        return ranges // (2 * radius + 1), segments[members]

    @functools.cached_property
    def entries(self) -> Floats:
        """For each segment, the shares of its length between which it can be entered. They fall where it cannot be."""
        is_passage = np.zeros(len(self.points), bool)
        is_passage[self.passage_nodes] = True
        on_ground = ~self.lines.is_bridge[self.line_of]
        at_tail, at_head = is_passage[self.tails], is_passage[self.heads]
        return np.stack([~(on_ground | at_tail), on_ground | (at_head & ~at_tail)], axis=1).astype(np.float64)

    @functools.cached_property
    def _by_cell(self) -> tuple[Indices, Indices]:
        return self._sorted(np.flatnonzero(self.entries[:, 0] <= self.entries[:, 1]))

    @functools.cached_property
    def _decks_by_cell(self) -> tuple[Indices, Indices]:
        return self._sorted(np.flatnonzero(((self.lines.levels == BRIDGE) & ~self.lines.is_ferry)[self.line_of]))

    def _sorted(self, segments: Indices) -> tuple[Indices, Indices]:
        middles = nearest_cells((self.points[self.tails[segments]] + self.points[self.heads[segments]]) / 2)
        order = np.argsort(numbers := middles[:, 0] * self.raster.right + middles[:, 1], kind="stable")
        return numbers[order], segments[order]


def _passages(starts: Floats, ends: Floats, line_of: Indices, on_ground: Flags) -> tuple[Indices, Floats, CellArray]:
    """For each stay of a line in a cell: the part that comes nearest to its centre, how far along, and the cell."""
    crossed, shares = crossings(starts, ends)
    part, slot = np.nonzero((shares > _ROUNDING) & on_ground[:, None])
    cells, steps, left = crossed[part, slot], (ends - starts)[part], shares.cumsum(axis=1)[part, slot]
    offsets = cells - starts[part]
    share = (np.einsum("ij,ij->i", offsets, steps) / np.einsum("ij,ij->i", steps, steps)).clip(
        left - shares[part, slot], left
    )
    is_new = np.diff(line_of[part], prepend=-1) != 0
    is_new[1:] |= (cells[1:, 0] != cells[:-1, 0]) | (cells[1:, 1] != cells[:-1, 1])
    best = firsts_of_least(is_new.cumsum(), np.hypot(*(offsets - share[:, None] * steps).T))
    return part[best], share[best], cells[best]


def _loose_ends_of_bridges(joined: Joined, lines: Lines, raster: Window) -> Indices:
    """Other ends meet the ground through the way that goes on. One that the raster's edge has cut is no end."""
    ends = np.stack([joined.tails, joined.heads])
    nodes = ends[:, lines.is_bridge[joined.lines]].ravel()
    nodes = nodes[np.bincount(ends.ravel())[nodes] == 1]
    inset = np.minimum(joined.points[nodes] + 0.5, np.subtract(raster.shape, 0.5) - joined.points[nodes])
    return nodes[inset.min(axis=1) > _AT_THE_EDGE]
