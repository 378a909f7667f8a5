"""The entry point: checks the input, chooses the solvers and re-checks their answer."""

import math
from collections.abc import Iterable

from numpy.typing import ArrayLike

from yomp._orienteer.bounds import score_bound
from yomp._orienteer.budget import checked_cost
from yomp._orienteer.checks import Request, check_effort, check_request
from yomp._orienteer.clock import Clock
from yomp._orienteer.incumbent import Incumbent
from yomp._orienteer.itinerary import Itinerary
from yomp._orienteer.limit import Limit
from yomp._orienteer.portfolio import run_portfolio
from yomp._orienteer.reduction import Reduction, reduce
from yomp._runtime.errors import NoRouteError
from yomp._runtime.progress import Progress

DEFAULT_TIME_LIMIT = 10.0
"""Seconds."""


def orienteer(
    costs: ArrayLike,
    prizes: ArrayLike,
    budget: float,
    *,
    start: int = 0,
    end: int | None = None,
    visits: ArrayLike | None = None,
    refills: ArrayLike | None = None,
    capacity: float | None = None,
    deadline: float | None = None,
    required: Iterable[int] | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    iterations: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Itinerary:
    """Choose the nodes to visit, and their order, for the best score within a budget; then the lowest cost.

    The budget falls by each leg and each visit, and may reach 0 but not go below. After a visit it rises by
    the node's refill, up to `capacity`. No node is visited twice. The start's prize, visit and refill count
    on departure, and those of a different end on arrival.

    With up to 20 sites (nodes other than the ends) the answer is always optimal, whatever the limits. With
    more, the search stops at a proof or at the limit, and the result says which.

    Args:
        costs: A square matrix: `costs[i, j]` is the leg from i to j, inf where there is none. It need not be
            symmetric or obey the triangle inequality. The diagonal is ignored.
        prizes: The score for visiting each node, 0 or more.
        budget: What there is to spend at the start.
        start: The first node.
        end: The last node. Without it the tour returns to `start`.
        visits: The cost of stopping at each node.
        refills: What each node adds to the budget.
        capacity: The level above which a refill adds nothing.
        deadline: The most that the legs and visits may cost in all. No refill moves it.
        required: The indices of nodes that the tour must visit.
        time_limit: Seconds to search for, not counting the compilation of kernels on first use.
        iterations: Search for this many moves instead of `time_limit`, which makes the run repeatable.
        seed: Seeds the search's random choices.
        progress: Called now and then with the name of a stage and the share of it done.

    Raises:
        InputError: An argument cannot be used, or there are more than 5,000 sites.
        NoRouteError: No tour fits the budget, or none was found within the limit. The message says which.
    """
    clock = Clock()
    request = check_request(costs, prizes, budget, start, end, visits, refills, capacity, required, deadline)
    time_limit, iterations, seed = check_effort(time_limit, iterations, seed)

    reduction = reduce(request)
    best = Incumbent(reduction.problem, score_bound(reduction.problem))
    best.offer(reduction.shortest)
    run_portfolio(reduction, best, clock, Limit(clock, time_limit, iterations), seed, progress)
    if not best.order:
        raise NoRouteError(_no_tour(request, best.proven))
    return _itinerary(request, reduction, best)


def _itinerary(request: Request, reduction: Reduction, best: Incumbent) -> Itinerary:
    order = reduction.nodes[best.order].tolist()
    cost = checked_cost(request, order)
    if cost == math.inf or len(set(best.order)) < len(order):
        raise AssertionError(f"The solver's tour {order} fails its re-check. This is a bug in yomp.")
    score = math.fsum(request.prizes[sorted(set(order))])
    gap = 0.0 if best.proven else max(best.bound - best.score, 0.0) * reduction.unit
    return Itinerary(tuple(order), score, cost, best.proven, score + gap)


def _no_tour(request: Request, proven: bool) -> str:
    wanted = f"from node {request.start} to node {request.end}"
    remedy = "raise the budget"
    if request.required.any():
        wanted += " by way of every required node"
        remedy += " or require fewer nodes"
    if proven:
        return f"No tour exists {wanted} within {request.limits}. {remedy.capitalize()}."
    return f"No tour {wanted} was found within {request.limits}, though one may exist. Search for longer, {remedy}."
