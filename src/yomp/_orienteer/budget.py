"""The rule by which a tour spends and regains its budget."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from yomp._orienteer.checks import Request
from yomp._orienteer.kernels.problem import Problem
from yomp._runtime.arrays import Floats


def budget_trail(
    costs: ArrayLike,
    order: Sequence[int],
    budget: float,
    visits: ArrayLike | None = None,
    refills: ArrayLike | None = None,
    capacity: float | None = None,
) -> list[tuple[float, float, float]]:
    """Per stop of `order`: the cost spent on arrival, and the budget left on arrival and on leaving.

    The last stop of a closed tour has no visit and no refill: they were counted at the first.
    """
    matrix = np.asarray(costs)
    per_node = [
        np.broadcast_to(np.asarray(0.0 if values is None else values, dtype=np.float64), len(matrix))
        for values in (visits, refills)
    ]
    limit = math.inf if capacity is None else float(capacity)
    return [
        (arrival, before - arrival, after - departure)
        for arrival, departure, before, after in _stops(matrix, order, float(budget), per_node[0], per_node[1], limit)
    ]


def checked_cost(problem: Problem | Request, order: Sequence[int]) -> float:
    """The cost of the tour, or inf if it exceeds the budget anywhere, or the deadline."""
    spent = 0.0
    stops = _stops(problem.costs, order, problem.budget, problem.visits, problem.refills, problem.capacity)
    for _, spent, allowance, _ in stops:
        if spent > min(allowance, problem.deadline):
            return math.inf
    return spent


def _stops(
    costs: Floats, order: Sequence[int], budget: float, visits: Floats, refills: Floats, capacity: float
) -> Iterator[tuple[float, float, float, float]]:
    """Per stop: the cost spent before and after the visit, and the allowance before and after the refill."""
    spent, allowance = 0.0, budget
    for index, node in enumerate(order):
        if index and order[index - 1] != node:
            spent += float(costs[order[index - 1], node])
        arrival, before = spent, allowance
        if index == 0 or node != order[0]:
            spent += float(visits[node])
            allowance = max(allowance, min(allowance + float(refills[node]), spent + capacity))
        yield arrival, spent, before, allowance
