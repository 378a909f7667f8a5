"""A terrain as the rest of yomp sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._grid.georeference import Georeference
from yomp._grid.locating import is_cell_of, locate, name_place
from yomp._grid.window import Cell, CellArray, as_cell
from yomp._runtime.errors import InputError
from yomp._terrain.layers import Layers
from yomp._terrain.snapping import why_closed
from yomp._terrain.step_rules import StepRule

if TYPE_CHECKING:
    from yomp._terrain.ways.network import Network


class Graph(NamedTuple):
    """Its nodes are the open cells of `layers`, and `rule` gives its edges and their costs."""

    layers: Layers
    rule: StepRule
    ways: "Network | None" = None

    @property
    def georef(self) -> Georeference:
        return self.layers.georef

    @property
    def unit(self) -> str:
        return self.rule.unit

    def start_costs(self, cells: CellArray) -> NDArray[np.float64]:
        return self.rule.start_costs(self.layers, cells)

    def open_cell(self, place: Any, role: str) -> Cell:
        is_plain = is_cell_of(self.layers.georef, place) and self.layers.is_known_open(*place)
        return as_cell(place if is_plain else self.open_cells([place], role)[0])

    def open_cells(self, places: Sequence[Any], role: str) -> CellArray:
        """The cell of each place. One that is off the raster or on a barrier is an error."""
        cells = locate(self.georef, places, role)
        if len(closed := np.flatnonzero(~self.layers.is_open(cells))):
            index = int(closed[0])
            raise InputError(f"{name_place(role, places, index)} {why_closed(self.layers, cells[index])}")
        return cells
