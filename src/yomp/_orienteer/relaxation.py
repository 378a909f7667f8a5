"""A tour as a linear programme: how much each site is visited, and how much each leg is used."""

import math
from collections.abc import Generator

import numpy as np

from yomp._orienteer.clock import Clock
from yomp._orienteer.kernels.problem import ROUNDING, Flags, Floats
from yomp._orienteer.linear_program import LinearProgram, Solution
from yomp._orienteer.reduction import Reduction

_CUT_ROUNDS = 100
_VIOLATION = 1e-3


def usable_legs(reduction: Reduction, most: float = math.inf) -> Flags:
    """The legs that some tour might afford, without spending over `most`."""
    problem = reduction.problem
    through = reduction.outward[:, None] + problem.costs + problem.visits + reduction.home
    return through <= min(most, problem.budget + problem.refills.sum()) * (1 + ROUNDING)


class Relaxation:
    """The cheapest fractional tour that scores at least a target. The columns are the nodes, then the legs.

    Refills are treated as if all came at the start. With `net`, they are taken off the objective.
    """

    def __init__(self, reduction: Reduction, clock: Clock, net: bool, most: float) -> None:
        with clock.paused():
            from yomp._orienteer.kernels.flow import find_subtours

        self._find_subtours, self._clock = find_subtours, clock
        problem = self._problem = reduction.problem
        count = self.nodes = len(problem.worth)
        self.sources, self.targets = np.nonzero(usable_legs(reduction, most))
        legs = problem.costs[self.sources, self.targets]
        costs, net_costs = np.append(problem.visits, legs), np.append(problem.visits - problem.refills, legs)
        self.scale = float(np.abs(net_costs if net else costs).max()) or 1.0
        """The cost that one unit of the objective stands for."""
        self.worth_scale = float(problem.worth.max()) or 1.0
        self._target = 0.0

        programme = self.programme = LinearProgram((net_costs if net else costs) / self.scale, 7 * count + 20, clock)
        programme.lower[:count] = problem.required
        programme.lower[count - 2 : count] = 1
        programme.add_row(np.append(problem.worth / self.worth_scale, np.zeros(len(legs))), 0, count)
        for ends, without in ((self.sources, count - 1), (self.targets, count - 2)):
            for node in set(range(count)) - {without}:
                programme.add_row(np.append(-1.0 * (np.arange(count) == node), ends == node), 0, 0)
        if not net and problem.refills.any():
            scale = float(np.abs(net_costs).max()) or 1.0
            programme.add_row(net_costs / scale, -count, (problem.budget + ROUNDING * problem.wall) / scale)
        self._lasting_rows = programme.rows

    def aim(self, target: float) -> None:
        """Ask for at least this score. It may never fall, since cuts are derived from it."""
        self._target = target
        row = self.programme.columns
        self.programme.lower[row] = target / self.worth_scale * (1 - ROUNDING)

    def solve(self, cutoff: float) -> Generator[None, None, Solution]:
        """Solve in slices, adding the cuts that each solution violates."""
        for _ in range(_CUT_ROUNDS):
            solution = yield from self.programme.solve(cutoff)
            if solution.bound > cutoff:
                break
            cuts = self._subtour_cuts(solution.values) + self._score_cuts(solution.values)
            if not cuts:
                break
            if self.programme.rows + len(cuts) > self._lasting_rows + 2 * self.nodes:
                self.programme.drop_slack_rows(self._lasting_rows)
            for cut in cuts[: self.programme.free_rows]:
                self.programme.add_row(*cut)
        return solution

    def drop_legs(self, unwanted: Flags) -> None:
        remaining = self.programme.drop_columns(np.append(np.zeros(self.nodes, dtype=np.bool_), unwanted))
        self.sources, self.targets = (
            self.sources[remaining[self.nodes :]],
            self.targets[remaining[self.nodes :]],
        )

    def flow(self, values: Floats) -> Floats:
        """The use of each leg, as a square matrix."""
        flow = np.zeros((self.nodes, self.nodes))
        flow[self.sources, self.targets] = values[self.nodes :]
        return flow

    def _subtour_cuts(self, values: Floats) -> list[tuple[Floats, float, float]]:
        """A group of sites must be entered at least as much as any one of them is visited."""
        count = self.nodes
        groups = np.zeros((2 * count, count), dtype=np.bool_)
        scratch = np.empty((count, count)), np.empty((count + 3, count), dtype=np.int64)
        self._clock.call(self._find_subtours, self.flow(values), values, *scratch, groups)
        cuts: dict[bytes, tuple[Floats, float, float]] = {}
        for group in groups[groups.any(axis=1)]:
            row = np.zeros(len(values))
            row[count:] = group[self.targets] & ~group[self.sources]
            row[(values[:count] * group).argmax()] = -1
            cuts[group.tobytes()] = row, 0, count
        return list(cuts.values())

    def _score_cuts(self, values: Floats) -> list[tuple[Floats, float, float]]:
        """If a set of sites scores too little, one outside it must be visited.

        This is what tells the target from a score just below it when the two differ by less than rounding.
        """
        order = np.argsort(-values[: self.nodes], kind="stable")
        others = order[np.cumsum(self._problem.worth[order]) >= self._target]
        others = others[self._problem.worth[others] > 0]
        if self._target <= 0 or values[others].sum() > 1 - _VIOLATION:
            return []
        row = np.zeros(len(values))
        row[others] = 1
        return [(row, 1, self.nodes)]
