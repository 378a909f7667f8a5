"""Find the segments that cross one another, and those that pass close to a point."""

from typing import Any

import numpy as np

from yomp._grid.georeference import Points
from yomp._grid.lengths import Metric
from yomp._grid.ranges import members_of_ranges
from yomp._runtime.arrays import Floats, Indices
from yomp._runtime.errors import InputError
from yomp._runtime.memory import require_memory

REACH = 1 + 1e-9  # metres
_SLACK = 1e-9  # of a segment
_BATCH, _SAMPLE = 1 << 16, 256  # segments
_MOST_AT_ONCE, _MOST_OVERLAPS, _USUAL_OVERLAPS = 1 << 20, 50_000_000, 50  # pairs; the last is for each segment
_FEW = 8  # copies of a segment or an end
_BYTES_A_JUNCTION = 1000


def crossings(points: Points, tails: Indices, heads: Indices, chosen: Indices) -> tuple[Indices, Floats]:
    """The pairs of chosen segments that cross or touch, but share no point, and how far along each they do.

    Where many segments lie on one another, each is paired with just one of those that cross them.
    """
    tails, heads = tails[chosen], heads[chosen]
    order, firsts, ends = _bundles(np.minimum(tails, heads).astype(np.int64) * len(points) + np.maximum(tails, heads))
    distinct = order[firsts]
    pairs, shares = _distinct_crossings(points, tails[distinct], heads[distinct])
    found = [(distinct[pairs], shares)]
    for side in (0, 1):
        crossing, members = members_of_ranges(firsts[pairs[:, side]] + 1, ends[pairs[:, side]])
        copies, along = distinct[pairs[crossing]], shares[crossing]
        is_reversed = tails[order[members]] != tails[copies[:, side]]
        copies[:, side], along[is_reversed, side] = order[members], 1 - along[is_reversed, side]
        found.append((copies, along))
    pairs, shares = map(np.concatenate, zip(*found, strict=True))
    return chosen[pairs], shares


def _bundles(keys: Indices) -> tuple[Indices, Indices, Indices]:
    """An order, and the ranges of it that hold equal keys, by their first members.

    A few are left apart: the numbering of the nodes follows from this, and work folders know the ways by it.
    """
    order = np.argsort(keys, kind="stable")
    is_first = np.diff(keys[order], prepend=-1) != 0
    groups = is_first.cumsum()
    firsts = np.flatnonzero(is_first | (np.bincount(groups)[groups] <= _FEW))
    rank = np.argsort(order[firsts])
    return order, firsts[rank], np.append(firsts[1:], len(order))[rank]


def _distinct_crossings(points: Points, tails: Indices, heads: Indices) -> tuple[Indices, Floats]:
    import shapely

    tree = shapely.STRtree(_as_lines(points, tails, heads))

    def meeting(some: Indices) -> tuple[int, Indices, Floats]:
        """How many boxes overlap theirs, and their crossings with later segments."""
        one, other = tree.query(tree.geometries[some])
        count, one, other = len(one), some[one[is_later := some[one] < other]], other[is_later]
        a, b, c, d = tails[one], heads[one], tails[other], heads[other]
        apart = np.flatnonzero((a != c) & (a != d) & (b != c) & (b != d))
        start, rival = points[a[apart]], points[c[apart]]
        span, across, offset = points[b[apart]] - start, points[d[apart]] - rival, rival - start
        turn = _cross(span, across)
        is_angled = np.abs(turn) > _SLACK * np.hypot(*span.T) * np.hypot(*across.T)
        along = np.column_stack([_cross(offset, across), _cross(offset, span)]) / np.where(is_angled, turn, 1)[:, None]
        meets = is_angled & (np.abs(along - 0.5) <= 0.5 + _SLACK).all(axis=1)
        return count, np.column_stack([one[apart[meets]], other[apart[meets]]]), along[meets].clip(0, 1)

    every = np.arange(len(tails))
    sample = np.random.default_rng(0).choice(every, min(len(every), _SAMPLE), replace=False)
    overlaps, crossed, _ = meeting(sample)
    scale = len(every) / max(len(sample), 1)
    _require_room(overlaps * scale, len(crossed) * scale, len(every))
    batches = np.array_split(every, 1 + int(max(overlaps * scale / _MOST_AT_ONCE, len(every) / _BATCH)))
    found = [meeting(batch)[1:] for batch in batches]
    return np.concatenate([pairs for pairs, _ in found]), np.concatenate([shares for _, shares in found])


def _require_room(overlaps: float, junctions: float, segments: int) -> None:
    """By estimates, before the work is done."""
    remedy = "Merge the lines that run together, or clip them to a smaller area."
    require_memory(int(junctions * _BYTES_A_JUNCTION), f"Joining ways at about {junctions:,.0f} places", remedy)
    if overlaps > _MOST_OVERLAPS + _USUAL_OVERLAPS * segments:
        raise InputError(
            f"The ways crowd together so that about {overlaps:,.0f} pairs of segments would have to be compared.",
            remedy,
            code="too-large",
        )


def near_misses(
    points: Points, ends: Indices, tails: Indices, heads: Indices, metric: Metric
) -> tuple[Indices, Indices, Floats, Floats]:
    """Each end and segment within `REACH` of one another, how far along the segment, and the gap in metres."""
    import shapely

    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))]
    order, firsts, lasts = _bundles(ends)  # many lines may end at one point
    if len(ends := ends[order[firsts]]):
        places = points[ends]
        sizes = metric.runs_at(np.round(places).astype(np.int64))[:, :2]
        reach = 2 * REACH / sizes  # with room for skewed cells
        tree = shapely.STRtree(shapely.box(*(places - reach).T, *(places + reach).T))
        for first in range(0, len(tails), _BATCH):
            batch = np.s_[first : first + _BATCH]
            segment, end = tree.query(_as_lines(points, tails[batch], heads[batch]))
            segment += first
            apart = (tails[segment] != ends[end]) & (heads[segment] != ends[end])
            segment, end = segment[apart], end[apart]
            start = points[tails[segment]]
            span, offset = (points[heads[segment]] - start) * sizes[end], (places[end] - start) * sizes[end]
            shares = ((span * offset).sum(axis=1) / (span * span).sum(axis=1).clip(min=1e-300)).clip(0, 1)
            close = np.flatnonzero(np.hypot(*(offset - shares[:, None] * span).T) <= 2 * REACH)
            segment, end, shares, start = segment[close], end[close], shares[close], start[close]
            gaps = metric.distances(places[end], start + shares[:, None] * (points[heads[segment]] - start))
            within = gaps <= REACH
            found.append((end[within], segment[within], shares[within], gaps[within]))
    end, segment, shares, gaps = map(np.concatenate, zip(*found, strict=True))
    firsts, lasts = firsts[end], lasts[end]
    _require_room(0, float((lasts - firsts).sum()) / 4, len(tails))
    pairs, members = members_of_ranges(firsts, lasts)
    return order[members], segment[pairs], shares[pairs], gaps[pairs]


def _as_lines(points: Points, tails: Indices, heads: Indices) -> Any:
    import shapely

    return shapely.linestrings(np.stack([points[tails], points[heads]], axis=1))


def _cross(one: Points, other: Points) -> Floats:
    return one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]
