"""The outlines that a map draws round zones, and round sites, sources and ends that are areas."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.contours import labelled_areas, placed
from yomp._grid.georeference import Georeference
from yomp._grid.pieces import nearest_cells
from yomp._grid.window import Positions, Window
from yomp._runtime.arrays import Indices

_FINEST, _MOST_EDGES = 4000, 50_000  # steps across all the areas, and along their outlines


class Outline(NamedTuple):
    name: str  # empty where a marker names it
    polygon: Any
    kind: str  # in the key


def outlines_of(
    georef: Georeference, cells: Positions, owners: Indices, kind: str, names: Sequence[str | None] = ()
) -> list[Outline]:
    """For the owners of several cells. They are only for drawing: one has any cell that two share."""
    import shapely

    if not (in_area := np.bincount(owners)[owners] > 1).any():
        return []
    cells, owners = nearest_cells(cells[in_area]), owners[in_area]
    step = -(-max(Window.around(cells).shape) // _FINEST)
    while True:  # speckled areas would take minutes to draw
        labels = np.full((window := Window.around(coarse := cells // step)).shape, -1, np.int32)
        labels[tuple((coarse - window.corner).T)] = owners
        if sum(np.count_nonzero(np.diff(labels, axis=axis)) for axis in (0, 1)) <= _MOST_EDGES:
            break
        step *= 2
    parts: dict[int, list[Any]] = {}
    for owner, patch in labelled_areas(labels, window):
        parts.setdefault(owner, []).append(shapely.transform(patch, lambda points: points * step))
    return [
        Outline(names[owner] or "" if names else "", placed(shapely.MultiPolygon(parts[owner]), georef), kind)
        for owner in sorted(parts)
    ]
