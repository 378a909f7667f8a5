"""How long ways are, and into what pieces they fall, without a raster."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from yomp._grid.georeference import Georeference, as_crs, counts_degrees
from yomp._grid.lengths import Metric
from yomp._ways.joining import join
from yomp._ways.lines import Lines
from yomp._ways.ways import Ways


class Piece(NamedTuple):
    length: float
    point: tuple[float, float]  # on it: lon, lat where the ways have a CRS
    name: str  # of one of its ways


class Survey(NamedTuple):
    lengths: dict[str, float]  # metres by class, the longest first
    pieces: list[Piece]  # that no way joins to one another, the longest first


def survey(ways: Ways) -> Survey:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    lines = ways.lines
    if lines.is_crs_assumed and (np.abs(lines.coordinates) > (360, 90)).any():
        lines = dataclasses.replace(lines, crs=None)
    georef = _frame(lines)
    metric = Metric.of(georef)
    points, tails, heads, owners = join(lines, metric)
    runs = metric.distances(points[tails], points[heads])
    lengths: dict[str, float] = {}
    for name, length in zip(ways.classes, np.bincount(owners, runs, len(ways.classes)).tolist(), strict=True):
        lengths[name] = lengths.get(name, 0) + length
    links = coo_array((np.ones(len(tails), bool), (tails, heads)), shape=(len(points),) * 2)
    labels = connected_components(links, directed=False)[1][tails]
    named_first = np.argsort((lines.names == "")[owners], kind="stable")
    samples = named_first[np.unique(labels[named_first], return_index=True)[1]]
    places = (georef.lonlats if georef.has_ellipsoid else georef.centres)(points[tails[samples]])
    pieces = map(Piece, np.bincount(labels, runs).tolist(), map(tuple, places.tolist()), lines.names[owners[samples]])
    return Survey(
        dict(sorted(lengths.items(), key=lambda item: -item[1])), sorted(pieces, key=lambda piece: -piece.length)
    )


def _frame(lines: Lines) -> Georeference:
    """A grid of cells of some tens of metres that holds all the lines."""
    crs = None if lines.crs is None else as_crs(lines.crs)
    cell = 2.0**-12 if crs is not None and counts_degrees(crs) else 32.0
    (west, south), (east, north) = lines.coordinates.min(axis=0).tolist(), lines.coordinates.max(axis=0).tolist()
    shape = math.ceil((north - south) / cell) + 2, math.ceil((east - west) / cell) + 2
    return Georeference(shape, (cell, 0, west - cell, 0, -cell, north + cell), crs, crs is not None, lines.source)
