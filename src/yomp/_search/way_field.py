"""A finished search of ground and ways."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Position, Positions
from yomp._runtime.arrays import Flags
from yomp._search.solver import CostField, SearchPath, Seeds
from yomp._search.way_tracing import trace_back
from yomp._search.way_values import WayValues
from yomp._terrain.access import access_of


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


class TrueCostField(CostField):
    """The true costs along the paths of a search that preferred the ways."""

    def __init__(self, chosen: WayField, true: WayField) -> None:
        self._chosen, self._true, self.seeds, self.values = chosen, true, chosen.seeds, true.values

    def __reduce__(self) -> tuple[Any, ...]:
        return TrueCostField, (self._chosen, self._true)

    @property
    def chosen(self) -> WayField:
        return self._chosen

    def at(self, positions: Positions) -> NDArray[Any]:
        chosen, true = self._chosen, self._true
        costs, inside = np.full(len(positions), math.inf), true.ways.graph.georef.window.holds(positions + 0.5)
        goals = access_of(true.ways.graph, positions[inside])
        (points, biased), (_, options) = (each.ways.options(goals, each.ground.at) for each in (chosen, true))
        is_chosen = biased == chosen.ways.least(len(goals.points), points, biased)[points]
        costs[inside] = true.ways.least(len(goals.points), points[is_chosen], options[is_chosen])
        return costs

    def are_unbeaten(self, seeds: Seeds) -> Flags:
        return self._chosen.are_unbeaten(seeds._replace(values=seeds.values * self._chosen.ways.bias))

    def descend(self, position: Position) -> SearchPath:
        return self._chosen.descend(position)
