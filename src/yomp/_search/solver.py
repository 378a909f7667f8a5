"""Recover a cheapest way from a finished search."""

import numpy as np

from yomp._grid.window import Cell, CellArray
from yomp._runtime.errors import InputError
from yomp._runtime.threads import ThreadPool
from yomp._search.layout import LENGTHS, cells_of
from yomp._search.search import Flood, field_along
from yomp._search.tiled import Field, Seeds, new_scratch

_SLICE = 1 << 16  # cells


def way_to(field: Field, seeds: Seeds, cell: Cell, pool: ThreadPool) -> CellArray:
    """The cells from one of `seeds` to a reached cell, in the order that the search went."""
    seeds = seeds.where(field.at(seeds.cells) == seeds.values)
    way = descend_from(field, cell)
    if not starts_at(way, seeds):
        # The walk met a plateau of free steps, or chose another seed in a tie. A second search, which
        # measures length along the cheapest ways alone, falls strictly all the way, and by a short line.
        flood = Flood(field_along(field, LENGTHS, pool), goals=np.array([cell]))
        flood.seed(Seeds(seeds.cells, np.zeros(len(seeds.cells))))
        flood.run(pool, "Tracing")
        way = descend_from(flood.field, cell)
        if not starts_at(way, seeds):
            raise InputError("The model gave different costs for the same step. Make it depend on rise and run alone.")
    return way


def starts_at(way: CellArray, seeds: Seeds) -> bool:
    return bool((seeds.cells == way[0]).all(axis=1).any())


def descend_from(field: Field, cell: Cell) -> CellArray:
    """The way down to a cell from as far back as values strictly fall."""
    from yomp._search.kernels.tracing import descend

    parameters, scratch = field.new_parameters(), new_scratch()
    ground, values = field.ground(parameters), cells_of(field.array)
    pieces = [np.array([cell]) - field.padded.corner]
    length = _SLICE
    while length == _SLICE:
        piece = np.empty((_SLICE, 2), np.int64)
        piece[0] = pieces[-1][-1]
        length = descend(ground, values, scratch.ctypes.data, *field.array.shape, piece)
        pieces.append(piece[1:length])
    return np.concatenate(pieces)[::-1] + field.padded.corner
