"""A tour as a linear program: how much each site is visited, and how much each leg is used."""

import math
from collections.abc import Generator

import numpy as np

from yomp._orienteer.clock import Clock
from yomp._orienteer.kernels import FIND_SUBTOURS
from yomp._orienteer.kernels.problem import ROUNDING
from yomp._orienteer.linear_program import LinearProgram, Solution
from yomp._orienteer.reduction import Reduction
from yomp._runtime.arrays import Flags, Floats
from yomp._runtime.kernel import load

_CUT_ROUNDS = 100
_VIOLATION = 1e-3

Cut = tuple[Floats, float, float]
"""A row's coefficients, lower bound and upper bound."""


def usable_legs(reduction: Reduction, most: float = math.inf) -> Flags:
    """The legs that some tour might afford, without spending over `most`."""
    problem = reduction.problem
    through = reduction.from_start[:, None] + problem.costs + problem.visits + reduction.to_end
    return through <= min(most, problem.budget + problem.refills.sum(), problem.deadline) * (1 + ROUNDING)


class Relaxation:
    """The cheapest fractional tour that scores at least a target. The columns are the nodes, then the legs.

    Refills are treated as if all came at the start. With `net`, they are taken off the objective.
    """

    def __init__(self, reduction: Reduction, clock: Clock, net: bool, most: float) -> None:
        with clock.paused():
            load(FIND_SUBTOURS)

        problem = self._problem = reduction.problem
        count = self.nodes = len(problem.prizes)
        self.sources, self.targets = np.nonzero(usable_legs(reduction, most))
        legs = problem.costs[self.sources, self.targets]
        costs, net_costs = np.append(problem.visits, legs), np.append(problem.visits - problem.refills, legs)
        self.scale = float(np.abs(net_costs if net else costs).max()) or 1.0
        """The cost that one unit of the objective stands for."""
        self.prize_scale = float(problem.prizes.max()) or 1.0
        self._target = 0.0

        lp = self.lp = LinearProgram((net_costs if net else costs) / self.scale, 7 * count + 20, clock)
        lp.lower[:count] = problem.required
        lp.lower[count - 2 : count] = 1
        lp.add_row(np.append(problem.prizes / self.prize_scale, np.zeros(len(legs))), 0, count)
        for ends, without in ((self.sources, count - 1), (self.targets, count - 2)):
            for node in set(range(count)) - {without}:
                lp.add_row(np.append(-1.0 * (np.arange(count) == node), ends == node), 0, 0)
        if not net and problem.refills.any():
            scale = float(np.abs(net_costs).max()) or 1.0
            lp.add_row(net_costs / scale, -count, (problem.budget + ROUNDING * problem.big_m) / scale)
        if problem.deadline < problem.budget + problem.refills.sum():
            scale = float(costs.max()) or 1.0
            lp.add_row(costs / scale, 0, (problem.deadline + ROUNDING * problem.big_m) / scale)
        self._model_rows = lp.rows

    def set_target(self, target: float) -> None:
        """Ask for at least this score. It may never fall, since cuts are derived from it."""
        self._target = target
        self.lp.lower[self.lp.columns] = target / self.prize_scale * (1 - ROUNDING)

    def solve(self, cutoff: float) -> Generator[None, None, Solution]:
        """Solve in slices, adding the cuts that each solution violates."""
        for _ in range(_CUT_ROUNDS):
            solution = yield from self.lp.solve(cutoff)
            if solution.bound > cutoff:
                break
            cuts = self._subtour_cuts(solution.values) + self._cover_cuts(solution.values)
            if not cuts:
                break
            if self.lp.rows + len(cuts) > self._model_rows + 2 * self.nodes:
                self.lp.drop_slack_rows(self._model_rows)
            for cut in cuts[: self.lp.free_rows]:
                self.lp.add_row(*cut)
        return solution

    def drop_legs(self, unwanted: Flags) -> None:
        remaining = self.lp.drop_columns(np.append(np.zeros(self.nodes, dtype=np.bool_), unwanted))
        legs = remaining[self.nodes :]
        self.sources, self.targets = self.sources[legs], self.targets[legs]

    def flow(self, values: Floats) -> Floats:
        """The use of each leg, as a square matrix."""
        flow = np.zeros((self.nodes, self.nodes))
        flow[self.sources, self.targets] = values[self.nodes :]
        return flow

    def _subtour_cuts(self, values: Floats) -> list[Cut]:
        """A group of sites must be entered at least as much as any one of them is visited."""
        count = self.nodes
        groups = np.zeros((2 * count, count), dtype=np.bool_)
        scratch = np.empty((count, count)), np.empty((count + 3, count), dtype=np.int64)
        FIND_SUBTOURS(self.flow(values), values, *scratch, groups)
        cuts: dict[bytes, Cut] = {}
        for group in groups[groups.any(axis=1)]:
            row = np.zeros(len(values))
            row[count:] = group[self.targets] & ~group[self.sources]
            row[(values[:count] * group).argmax()] = -1
            cuts[group.tobytes()] = row, 0, count
        return list(cuts.values())

    def _cover_cuts(self, values: Floats) -> list[Cut]:
        """If a set of sites scores too little, one outside it must be visited.

        This is what tells the target from a score just below it when the two differ by less than rounding.
        """
        order = np.argsort(-values[: self.nodes], kind="stable")
        others = order[np.cumsum(self._problem.prizes[order]) >= self._target]
        others = others[self._problem.prizes[others] > 0]
        if self._target <= 0 or values[others].sum() > 1 - _VIOLATION:
            return []
        row = np.zeros(len(values))
        row[others] = 1
        return [(row, 1, self.nodes)]
