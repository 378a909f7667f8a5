"""The exact solver for some dozens of sites: branch and cut."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from yomp._orienteer.budget import checked_cost
from yomp._orienteer.clock import Clock
from yomp._orienteer.incumbent import Incumbent
from yomp._orienteer.kernels.problem import ROUNDING, Floats
from yomp._orienteer.linear_program import Solution
from yomp._orienteer.reduction import Reduction
from yomp._orienteer.relaxation import Relaxation

_WHOLE = 1e-6
_SAME_COST = 1e-9
"""Tours whose costs differ by less than this share are equally cheap."""

Box = tuple[np.ndarray, np.ndarray]
"""The lower and the upper bound of each column, as booleans."""


def branch_and_cut(reduction: Reduction, best: Incumbent, clock: Clock) -> Iterator[None]:
    """Prove `best` optimal, improving it on the way. Yields after each slice; `best` may improve meanwhile.

    One search shows that no higher score fits the budget, and a second that none as high is cheaper.
    """
    if best.score < best.bound:
        yield from _Search(reduction, best, clock, higher=True).run()
        best.limit(best.score)
    if best.order and best.cost > 0:
        yield from _Search(reduction, best, clock, higher=False).run()
    best.proven = True


class _Search:
    """A depth-first search for a tour with a `higher` score than the best, or else with a lower cost."""

    def __init__(self, reduction: Reduction, best: Incumbent, clock: Clock, higher: bool) -> None:
        self._problem, self._best, self._higher = reduction.problem, best, higher
        self._relaxation = Relaxation(reduction, clock, net=higher, most=math.inf if higher else best.cost)
        amounts = np.append(self._problem.costs[self._problem.costs < self._problem.wall], self._problem.visits)
        self._least_saving = 0.99 if (amounts == np.rint(amounts)).all() else 0.0

    @property
    def _target(self) -> float:
        return self._best.score + self._higher

    @property
    def _cutoff(self) -> float:
        if self._higher:
            return (self._problem.budget + ROUNDING * self._problem.wall) / self._relaxation.scale
        return (self._best.cost - max(self._least_saving, self._best.cost * _SAME_COST)) / self._relaxation.scale

    def run(self) -> Iterator[None]:
        relaxation, programme = self._relaxation, self._relaxation.programme
        root = yield from self._solve(self._box())
        if root is None:
            return
        if self._higher and root.prices[0] > 0:
            # The price of the row of scores says how far the target can rise before the budget is gone.
            rise = (self._cutoff - root.bound) / root.prices[0] * (1 + ROUNDING)
            self._best.limit(
                np.floor((programme.lower[programme.columns] + rise) * relaxation.worth_scale * (1 + ROUNDING))
            )
        relaxation.drop_legs((root.bound + root.reduced > self._cutoff)[relaxation.nodes :])

        boxes = [self._box()]
        while boxes and self._target <= self._best.bound:
            lower, upper = boxes.pop()
            solution = yield from self._solve((lower, upper))
            if solution is None:
                continue
            slack = self._cutoff - solution.bound
            lower, upper = (
                lower | (upper & (-solution.reduced > slack)),
                upper & (lower | (solution.reduced <= slack)),
            )
            boxes += self._split(lower, upper, solution.values)

    def _box(self) -> Box:
        programme = self._relaxation.programme
        return programme.lower[: programme.columns] > 0, programme.upper[: programme.columns] > 0

    def _solve(self, box: Box) -> Generator[None, None, Solution | None]:
        """The relaxation's solution within the box, or None if the box holds nothing better."""
        relaxation, programme = self._relaxation, self._relaxation.programme
        programme.lower[: programme.columns], programme.upper[: programme.columns] = box
        while self._problem.worth[box[1][: relaxation.nodes]].sum() >= self._target:
            relaxation.aim(self._target)
            solution = yield from relaxation.solve(self._cutoff)
            if solution.bound > self._cutoff:
                break
            path = self._path(solution.values)
            if path[-1] != relaxation.nodes - 1 or not self._best.offer(path):
                return solution
        return None

    def _path(self, values: Floats) -> list[int]:
        """Follow the most used legs from the start, until they end or loop."""
        flow = self._relaxation.flow(values)
        successors = np.where(flow.max(axis=1) > 0, flow.argmax(axis=1), -1).tolist()
        path = [len(flow) - 2]
        while successors[path[-1]] >= 0 and successors[path[-1]] not in path:
            path.append(successors[path[-1]])
        return path

    def _split(self, lower: np.ndarray, upper: np.ndarray, values: Floats) -> list[Box]:
        """Smaller boxes that together hold every tour in this one. The last is searched first."""
        relaxation, nodes = self._relaxation, self._relaxation.nodes
        free = upper & ~lower
        doubt = np.where(free, np.minimum(values, 1 - values), 0)
        if doubt[:nodes].max() > _WHOLE:
            columns = [int((doubt[:nodes] * (self._problem.worth + relaxation.worth_scale)).argmax())]
        elif doubt.max() > _WHOLE:
            # Banning a leg alone achieves little when the tour can be turned round, so both ways are split.
            flow = relaxation.flow(values)
            both = (flow + flow.T)[relaxation.sources, relaxation.targets]
            leg = int(((np.minimum(both, 1 - both) + 0.01) * (doubt[nodes:] > _WHOLE)).argmax())
            back = (relaxation.sources == relaxation.targets[leg]) & (relaxation.targets == relaxation.sources[leg])
            columns = [*(nodes + np.flatnonzero(back & free[nodes:])), nodes + leg]
        else:
            return self._exclude(lower, upper, values)
        without = upper.copy()
        without[columns] = False
        return [(lower, without), *((_with(lower, column, True), upper) for column in columns)]

    def _exclude(self, lower: np.ndarray, upper: np.ndarray, values: Floats) -> list[Box]:
        """Split off a whole solution that was no improvement, by where a tour first departs from it.

        That happens when the tour runs dry before a refill, or is over the budget by a rounding error.
        """
        relaxation, problem = self._relaxation, self._problem
        path = self._path(values)
        boxes = []
        for stop in range(1, len(path)):
            leg = (relaxation.sources == path[stop - 1]) & (relaxation.targets == path[stop])
            column = relaxation.nodes + int(leg.argmax())
            if not upper[column]:
                break
            if not lower[column]:
                boxes.append((lower, _with(upper, column, False)))
                lower = _with(lower, column, True)
            stops = path[: stop + 1]
            if stops[-1] == relaxation.nodes - 1 or math.inf == checked_cost(
                problem.costs, stops, problem.budget, problem.visits, problem.refills, problem.capacity
            ):
                return boxes[::-1]
        # The simplex method did not finish, so the values mean nothing and any column will do.
        free = np.flatnonzero(upper & ~lower)
        if len(free):
            boxes += [(lower, _with(upper, free[0], False)), (_with(lower, free[0], True), upper)]
        elif (path := self._path(lower.astype(np.float64)))[-1] == relaxation.nodes - 1:
            self._best.offer(path)
        return boxes


def _with(flags: np.ndarray, index: int, value: bool) -> np.ndarray:
    changed = flags.copy()
    changed[index] = value
    return changed
