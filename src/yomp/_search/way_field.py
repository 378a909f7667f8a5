"""A finished search of ground and ways."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Position, Positions
from yomp._search.solver import CostField, SearchPath, Seeds
from yomp._search.way_tracing import trace_back
from yomp._search.way_values import WayValues
from yomp._terrain.positions import access_of


class WayField(CostField):
    """It can be asked about any point that a place stands on."""

    def __init__(self, ground: CostField, ways: WayValues, seeds: Seeds) -> None:
        self.ground, self.ways, self.seeds, self.values = ground, ways, seeds, ground.values

    def __reduce__(self) -> tuple[Any, ...]:
        return WayField, (self.ground, self.ways, self.seeds)

    def at(self, positions: Positions) -> NDArray[Any]:
        costs, inside = np.full(len(positions), math.inf), self.ways.graph.georef.window.holds(positions + 0.5)
        costs[inside] = self.ways.arrivals(access_of(self.ways.graph, positions[inside]), self.ground.at)
        return costs

    def descend(self, position: Position) -> SearchPath:
        return trace_back(self.ground, self.ways, self.ways.settled, np.array(position))
