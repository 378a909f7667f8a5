"""What a move costs: length times friction, the toll of the cell entered, or what a model gives for its slope."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from yomp._grid.moves import EDGE_STEPS
from yomp._grid.window import CellArray, Window
from yomp._terrain.compiled_model import CompiledModel
from yomp._terrain.layers import Layers

FRICTION_RULE, TOLL_RULE, SLOPE_RULE = range(3)  # as the kernels know them


@dataclass(frozen=True)
class StepRule:
    """Its defaults are those of friction, the plainest rule."""

    neighbours: int
    diagonals: str
    unit: str
    max_step: float = math.inf
    compiled: CompiledModel | None = None

    kind: ClassVar[int] = FRICTION_RULE
    weights_name: ClassVar[str] = "friction"
    is_directed: ClassVar[bool] = False  # whether a way can cost more in one direction than in the other

    @property
    def name(self) -> str:
        return self.compiled.model.name if self.compiled else self.weights_name

    @property
    def is_for_walkers(self) -> bool:
        return self.compiled is not None and self.compiled.model.is_for_walkers

    @property
    def halo(self) -> int:
        """The most rows or columns that a move spans."""
        return 2 if self.neighbours == 16 else 1

    def start_costs(self, layers: Layers, cells: CellArray) -> NDArray[np.float64]:
        """What a way that starts in each cell has paid before its first step."""
        return np.zeros(len(cells))

    def start_costs_in(self, layers: Layers, window: Window) -> Any:
        return 0.0

    def least_rates(self, layers: Layers) -> tuple[float, float]:
        """Rates r and c such that no way over R rows and C columns costs less than hypot(r R, c C)."""
        costs = self._least_costs(layers)[: self.neighbours // 2] * layers.least_weight
        if not 0 < costs.min() < math.inf:
            return 0.0, 0.0
        share = (costs / np.hypot(*(EDGE_STEPS[: len(costs)] * costs[:2]).T)).min()
        return float(share * costs[0]), float(share * costs[1])

    def _least_costs(self, layers: Layers) -> NDArray[np.float64]:
        """For each edge, the least that it costs at a weight of 1."""
        return layers.metric.shortest_runs


class TollRule(StepRule):
    """Either way pays the same tolls, since the first cell is paid too."""

    kind, weights_name = TOLL_RULE, "tolls"

    def start_costs(self, layers: Layers, cells: CellArray) -> NDArray[np.float64]:
        return layers.weights_at(cells)

    def start_costs_in(self, layers: Layers, window: Window) -> Any:
        return layers.read(window).weights_in(window)

    def _least_costs(self, layers: Layers) -> NDArray[np.float64]:
        return np.ones(len(EDGE_STEPS))


class SlopeRule(StepRule):
    kind, is_directed = SLOPE_RULE, True

    def _least_costs(self, layers: Layers) -> NDArray[np.float64]:
        assert self.compiled is not None
        return layers.metric.shortest_runs * self.compiled.model.least_per_metre
