"""The best tour so far, which every solver reads and improves."""

import math
from collections.abc import Sequence

from yomp._orienteer.budget import checked_cost
from yomp._orienteer.kernels.problem import Problem


class Incumbent:
    """Scores are sums of the problem's integer prizes. Until there is a tour the score is -1."""

    def __init__(self, problem: Problem, bound: float) -> None:
        self._problem = problem
        self.order: list[int] = []
        self.score = -1.0
        self.cost = math.inf
        self.bound = bound
        self.proven = False

    def offer(self, order: Sequence[int]) -> bool:
        """Keep the tour if it is feasible and better, and say whether it was."""
        problem, stops = self._problem, list(order)
        score = float(problem.prizes[stops].sum())
        if score < self.score or problem.required[stops].sum() < problem.required.sum():
            return False
        cost = checked_cost(problem, stops)
        if cost == math.inf or (score == self.score and cost >= self.cost):
            return False
        self.order, self.score, self.cost = stops, score, cost
        return True

    def tighten_bound(self, bound: float) -> None:
        """Note that no tour scores more than `bound`."""
        self.bound = max(self.score, min(self.bound, bound))
