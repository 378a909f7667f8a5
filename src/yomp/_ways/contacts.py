"""Find the segments that cross one another, and those that pass close to a point."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from yomp._grid.georeference import Points
from yomp._grid.lengths import Metric
from yomp._runtime.arrays import Floats, Indices

REACH = 1 + 1e-9  # metres
_SLACK = 1e-9  # of a segment
_BATCH = 1 << 16


def crossings(points: Points, tails: Indices, heads: Indices, chosen: Indices) -> tuple[Indices, Floats]:
    """The pairs of chosen segments that cross or touch, but share no point, and how far along each they do."""
    import shapely

    pairs, shares = [np.empty((0, 2), np.int64)], [np.empty((0, 2))]
    tails, heads = tails[chosen], heads[chosen]
    tree = shapely.STRtree(_as_lines(points, tails, heads))
    for one, other in _overlaps(tree, tree.geometries):
        one, other = one[one < other], other[one < other]
        a, b, c, d = tails[one], heads[one], tails[other], heads[other]
        apart = np.flatnonzero((a != c) & (a != d) & (b != c) & (b != d))
        start, rival = points[a[apart]], points[c[apart]]
        span, across, offset = points[b[apart]] - start, points[d[apart]] - rival, rival - start
        turn = _cross(span, across)
        is_angled = np.abs(turn) > _SLACK * np.hypot(*span.T) * np.hypot(*across.T)
        along = np.column_stack([_cross(offset, across), _cross(offset, span)]) / np.where(is_angled, turn, 1)[:, None]
        meets = is_angled & (np.abs(along - 0.5) <= 0.5 + _SLACK).all(axis=1)
        pairs.append(chosen[np.column_stack([one[apart[meets]], other[apart[meets]]])])
        shares.append(along[meets].clip(0, 1))
    return np.concatenate(pairs), np.concatenate(shares)


def near_misses(
    points: Points, ends: Indices, tails: Indices, heads: Indices, metric: Metric
) -> tuple[Indices, Indices, Floats, Floats]:
    """Each end and segment within `REACH` of one another, how far along the segment, and the gap in metres."""
    import shapely

    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))]
    if len(ends):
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
    return end, segment, shares, gaps


def _as_lines(points: Points, tails: Indices, heads: Indices) -> Any:
    import shapely

    return shapely.linestrings(np.stack([points[tails], points[heads]], axis=1))


def _overlaps(tree: Any, geometries: Any) -> Iterator[tuple[Indices, Indices]]:
    for first in range(0, len(geometries), _BATCH):
        one, other = tree.query(geometries[first : first + _BATCH])
        yield one + first, other


def _cross(one: Points, other: Points) -> Floats:
    return one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]
