"""A finished search of ground and ways."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._search.solver import CellValues, CostField
from yomp._search.way_tracing import trace_back
from yomp._search.way_values import WayValues
from yomp._terrain.ways.places import access_of


class WayField(CostField):
    """It can be asked about any point that a place stands on."""

    def __init__(self, ground: CostField, ways: WayValues, seeds: CellValues) -> None:
        self.ground, self.ways, self.seeds, self.values = ground, ways, seeds, ground.values

    def __reduce__(self) -> tuple[Any, ...]:
        return WayField, (self.ground, self.ways, self.seeds)

    def at(self, cells: NDArray[Any]) -> NDArray[Any]:
        costs, inside = np.full(len(cells), math.inf), self.ways.graph.georef.window.holds(cells + 0.5)
        costs[inside] = self.ways.arrivals(access_of(self.ways.graph, cells[inside]), self.ground.at)
        return costs

    def descend(self, cell: Any) -> CellValues:
        return trace_back(self.ground, self.ways, self.ways.settled, np.array(cell))
