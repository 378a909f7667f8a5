"""The heuristic: simulated annealing on a shrinking population of tours, with crossover."""

from collections.abc import Iterator

import numpy as np

from yomp._orienteer.clock import Clock
from yomp._orienteer.incumbent import Incumbent
from yomp._orienteer.kernels import ANNEAL
from yomp._orienteer.kernels.problem import Problem
from yomp._orienteer.kernels.workspace import ArrayTour, TourPool, Workspace
from yomp._orienteer.limit import Limit
from yomp._orienteer.reduction import Reduction
from yomp._runtime.abi import Packed
from yomp._runtime.kernel import load

_NEIGHBOURS = 48
_SLICE = 200
"""Moves per kernel call."""
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 0.5, 0.03
_MOST_MEMBERS, _LAST_MEMBERS = 32, 2
_ISOLATION = 0.1
"""The share of a cooling without crossover, so that members come to differ."""
_COOLING_MOVES = 3000
"""Per node. A longer search starts afresh, and cools twice as slowly each time."""
_MEMBER_MOVES = 10
"""Per node, the fewest moves per member of the population."""
_ROWS_AT_ONCE = 256


def search_heuristically(
    reduction: Reduction, best: Incumbent, clock: Clock, limit: Limit, seed: int, trial: int = 0
) -> Iterator[None]:
    """Improve `best` without end, yielding after each slice. A cooling that would overrun `limit` is shortened.

    `trial` is the number of moves in a quick first cooling.
    """
    with clock.paused():
        load(ANNEAL)

    problem = reduction.problem
    count = len(problem.prizes)
    workspace = _workspace(problem, seed)
    tour = ArrayTour(*(np.zeros(size, dtype=np.int64) for size in (count, count, 2 * count + 1, 2 * count + 1)))
    length = trial or _COOLING_MOVES * count
    while True:
        size = int(np.clip(min(length, _moves_left(limit, count)) / (_MEMBER_MOVES * count), 1, _MOST_MEMBERS))
        tours = np.zeros((size, count), dtype=np.int64)
        tours[:, : len(reduction.shortest)] = reduction.shortest
        population = TourPool(tours, np.zeros(size), tours.copy(), np.full(size, -1.0), np.full(size, np.inf))
        scores, costs = population.best_scores, population.best_costs
        alive = np.arange(size)
        shared = [Packed(each) for each in (problem, workspace, tour, population)]
        first_move, first_share, cooled = limit.moves, limit.share_used, 0.0
        while cooled < 1:
            temperature = _FIRST_TEMPERATURE * (_LAST_TEMPERATURE / _FIRST_TEMPERATURE) ** cooled
            donors = alive[(scores[alive] >= 0) & (cooled > _ISOLATION)]
            for member in alive.tolist():
                ANNEAL(*shared, member, donors, limit.take(_SLICE), temperature)
                if (scores[member], -costs[member]) > (best.score, -best.cost):
                    order = population.best_tours[member].tolist()
                    best.offer(order[: order.index(count - 1) + 1])
                yield
            limit_share = (limit.share_used - first_share) / max(1 - first_share, 1e-9)
            cooled = max((limit.moves - first_move) / length, limit_share)
            survivors = round(size * min(_LAST_MEMBERS / size, 1) ** cooled)
            alive = alive[np.lexsort((costs[alive], -scores[alive]))[:survivors]]
        length = max(2 * length, _COOLING_MOVES * count)


def _moves_left(limit: Limit, count: int) -> float:
    """A rough guess, where the limit is a time: a move takes 10 microseconds, and longer on long tours."""
    allowed = limit.seconds * 1e5 * min(1, 400 / count) if limit.iterations is None else limit.iterations
    return allowed * (1 - limit.share_used)


def _workspace(problem: Problem, seed: int) -> Workspace:
    costs, count = problem.costs, len(problem.prizes)
    width = min(_NEIGHBOURS, count - 1)
    neighbours = np.empty((count, width), dtype=np.int64)
    directed, one_way = False, 0
    for first in range(0, count, _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        leaving, entering = costs[rows], costs[:, rows].T.copy()
        directed = directed or bool((leaving != entering)[: max(count - 2 - first, 0), :-2].any())
        distance = np.minimum(leaving, entering)
        np.fill_diagonal(distance[:, first:], np.inf)
        nearest = np.sort(np.argpartition(distance, width - 1)[:, :width])
        near = np.take_along_axis(distance, nearest, axis=1)
        neighbours[rows] = np.take_along_axis(nearest, np.argsort(near, kind="stable"), axis=1)
        far = np.maximum(*(np.take_along_axis(legs, nearest, axis=1) for legs in (leaving, entering)))
        one_way += int(((far > 3 * near) | (near == problem.big_m)).sum())
    return Workspace(
        neighbours=neighbours,
        directed=directed,
        refilling=bool(problem.refills.any()),
        # Sites can be inserted one by one only where neighbours are near each other both ways.
        chain_share=one_way / neighbours.size / 2,
        generator=np.random.default_rng(seed).integers(2**63, size=1, dtype=np.uint64),
        reversal=np.zeros(count),
        net=np.zeros(count),
        last_adjacent=np.full(count, -1),
        forced=np.zeros(count, dtype=np.bool_),
    )
