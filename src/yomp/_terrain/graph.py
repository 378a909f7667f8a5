"""A terrain as the rest of yomp sees it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._grid.georeference import Georeference
from yomp._grid.locating import is_cell_of, locate, name_place, points_of_places
from yomp._grid.window import Cell, CellArray, as_cell, as_point
from yomp._runtime.errors import InputError
from yomp._terrain.layers import Layers
from yomp._terrain.snapping import why_closed
from yomp._terrain.step_rules import StepRule


class Graph(NamedTuple):
    """Its nodes are the open cells of `layers`, and `rule` gives its edges and their costs."""

    layers: Layers
    rule: StepRule
    ways: Any = None  # a `Network`

    @property
    def georef(self) -> Georeference:
        return self.layers.georef

    @property
    def unit(self) -> str:
        return self.rule.unit

    @property
    def is_directed(self) -> bool:
        return self.rule.is_directed or bool(self.ways and self.ways.is_directed)

    def start_costs(self, cells: CellArray) -> NDArray[np.float64]:
        return self.rule.start_costs(self.layers, cells)

    def open_cell(self, place: Any, role: str) -> Cell:
        is_plain = not self.ways and is_cell_of(self.layers.georef, place) and self.layers.is_known_open(*place)
        return as_cell(place) if is_plain else as_point(self.open_cells([place], role)[0])

    def stand(self, places: Sequence[Any], cells: CellArray, role: str) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Where places stand, given their cells, and whether they can. With ways that may be anywhere in a cell."""
        can_stand = self.georef.window.holds(cells)
        if not self.ways:
            can_stand[can_stand] = self.layers.is_open(cells[can_stand])
            return cells, can_stand
        points, inside = cells.astype(np.float64), np.flatnonzero(can_stand)
        points[inside], can_stand[inside] = self.ways.settle(self, points_of_places(self.georef, places, role)[inside])
        return points, can_stand

    def open_cells(self, places: Sequence[Any], role: str) -> CellArray:
        """Where each place stands. One that is off the raster or on a barrier is an error."""
        points, can_stand = self.stand(places, cells := locate(self.georef, places, role), role)
        if len(closed := np.flatnonzero(~can_stand)):
            index = int(closed[0])
            raise InputError(f"{name_place(role, places, index)} {why_closed(self.layers, cells[index])}")
        return points
