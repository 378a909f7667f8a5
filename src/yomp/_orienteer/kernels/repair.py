"""The recreate step: inserts the profitable sites, then drops what does not fit.

`rate` is the budget's Lagrange multiplier. It lets a tour with budget to spare compete with a fuller one.
"""

import numpy as np

from yomp._orienteer.kernels.budget import refilled
from yomp._orienteer.kernels.local_search import local_search
from yomp._orienteer.kernels.problem import ROUNDING, Problem
from yomp._orienteer.kernels.tour import add_candidates, below, compact, exponential, insert, mark_removed, pop, uniform
from yomp._orienteer.kernels.workspace import ArrayTour, Generator, Workspace
from yomp._runtime.abi import FlagVector, FloatVector, IntegerVector
from yomp._runtime.compiler import helper, inline

REFILL_CREDIT = 0.5
"""A refill may come too late or overflow, so it counts for less than the same saving in cost."""

_NEAR_STOPS = 4
_FULL_SCAN_SHARE = 0.05
_BLINK_SHARE = 0.02
_GROWTH = 3
_OVERSHOOT = 4.0
"""How far filling goes over the budget on average, in mean legs."""
_FORCED_PENALTY = 1e20


@helper
def repair(
    problem: Problem, workspace: Workspace, tour: ArrayTour, rate: float, threshold: float, mean_leg: float
) -> tuple[float, float, float, float]:
    """Overfill, shorten and trim the tour, then top it up. Returns the first four figures of `evaluate`.

    Trimming seldom raises a tour's value, so it gives up on one that is below `threshold` already.
    `mean_leg` is the cost of a mean leg.
    """
    generator = workspace.generator
    room = max(-evaluate(problem, tour, workspace.net)[3], 0.0) + mean_leg * _OVERSHOOT * exponential(generator)
    if threshold == -np.inf:
        room = np.inf
    _fill(problem, workspace.neighbours, tour, generator, rate * (0.3 + 0.9 * uniform(generator)), room)
    strings = uniform(generator) < 0.5
    # The shortest order may run out of budget before a refill, so tours with refills are not always shortened.
    reorder = not workspace.refilling or uniform(generator) < 0.5
    topped_up = False
    while True:
        if reorder:
            local_search(problem.costs, workspace, tour, ROUNDING * problem.big_m)
        score, cost, gained, excess, first, last = evaluate(problem, tour, workspace.net)
        if excess > 0:
            value = score - rate * (cost - REFILL_CREDIT * gained - mean_leg / 2)
            if value < threshold and cost < problem.big_m:
                break
            if not _drop(problem, tour, workspace.net, workspace.forced, rate, excess, first, last, strings):
                break
        elif topped_up or not tour.candidates[0]:
            break
        else:
            _fill(problem, workspace.neighbours, tour, generator, 0.0, -excess)
            topped_up = True
    for worklist in (tour.active, tour.candidates):
        while worklist[0]:
            pop(worklist, worklist[0])
    for site in range(len(workspace.forced)):
        workspace.forced[site] = False
    return score, cost, gained, excess


@helper
def cheapest_gap(
    costs: FloatVector, neighbours: IntegerVector, tour: ArrayTour, generator: Generator, site: int
) -> tuple[int, float]:
    """The stop after which `site` adds least, and what it adds. Mostly tries only beside its neighbours."""
    order, position = tour.order, tour.position
    end = position[-1]
    best, least = -1, np.inf
    if uniform(generator) > _FULL_SCAN_SHARE:
        found = 0
        for rank in range(neighbours.shape[1]):
            here = position[neighbours[site, rank]]
            if here < 0:
                continue
            for gap in range(max(here - 1, 0), min(here + 1, end)):
                left, right = order[gap], order[gap + 1]
                detour = costs[left, site] + costs[site, right] - costs[left, right]
                if detour < least and uniform(generator) > _BLINK_SHARE:
                    best, least = gap, detour
            found += 1
            if found == _NEAR_STOPS:
                break
    if best < 0:
        for gap in range(end):
            left, right = order[gap], order[gap + 1]
            detour = costs[left, site] + costs[site, right] - costs[left, right]
            if detour < least:
                best, least = gap, detour
    return best, least


@helper
def _fill(
    problem: Problem, neighbours: IntegerVector, tour: ArrayTour, generator: Generator, rate: float, room: float
) -> None:
    """Insert candidates in random order: the required, and the profitable that fit `room`."""
    candidates = tour.candidates
    while candidates[0]:
        site = pop(candidates, 1 + below(generator, candidates[0]))
        if tour.position[site] >= 0:
            continue
        gap, detour = cheapest_gap(problem.costs, neighbours, tour, generator, site)
        size = detour + problem.visits[site] - REFILL_CREDIT * problem.refills[site]
        if problem.required[site] or (size <= max(room, 0.0) and rate * size <= problem.prizes[site]):
            insert(tour, site, gap)
            room -= size
            # A site on the tour makes its neighbours cheap, so the tour can grow into a cluster.
            add_candidates(neighbours, tour, site, _GROWTH)


@helper
def evaluate(problem: Problem, tour: ArrayTour, net: FloatVector) -> tuple[float, float, float, float, int, int]:
    """The score, the cost, the refills gained, the worst excess over the budget, and the span of stops that causes it.

    A negative excess is budget to spare at the end. Sets `net` to the cost less refills up to each stop.
    """
    order = tour.order
    score = spent = offered = 0.0
    allowance = problem.budget
    excess, full, first, last, is_late = 0.0, 1, 1, 0, False
    for index in range(tour.position[-1] + 1):
        node = order[index]
        if index:
            spent += problem.costs[order[index - 1], node]
        spent += problem.visits[node]
        score += problem.prizes[node]
        if spent - allowance > excess:
            excess, first, last, is_late = spent - allowance, full, index, allowance == problem.deadline
        refill = problem.refills[node]
        if refill:
            if allowance + refill > spent + problem.capacity and spent <= allowance:
                # Whatever is saved before a refill that overflows is lost.
                full = max(index, 1)
            allowance = refilled(problem, spent, allowance, refill)
            offered += refill
        net[index] = spent - offered
    if is_late and offered:
        # No refill helps against the deadline, so every stop counts for its whole cost.
        first, offered = 1, 0.0
        for index in range(tour.position[-1] + 1):
            offered += problem.refills[order[index]]
            net[index] += offered
    return score, spent, allowance - problem.budget, excess or spent - allowance, first, last


@inline
def _drop(
    problem: Problem,
    tour: ArrayTour,
    net: FloatVector,
    forced: FlagVector,
    rate: float,
    excess: float,
    first: int,
    last: int,
    strings: bool,
) -> bool:
    """Remove the stop in `first..last` that loses least per unit of excess cleared. False if none helps.

    With `strings`, each shortest string of stops that clears all of it competes too: that is how a whole
    cluster goes, none of whose sites saves much alone.
    """
    order = tour.order
    last = min(last, tour.position[-1] - 1)
    best_head, best_tail, least = 0, -1, np.inf
    tail, string_score = first - 1, 0.0
    for head in range(first, last + 1):
        site = order[head]
        if problem.required[site] or forced[site]:
            tail, string_score = head, 0.0
            if problem.required[site]:
                continue
        saving = _saving(problem, order, net, head, head)
        if saving > 0:
            loss = (problem.prizes[site] - rate * max(saving - excess, 0.0)) / min(saving, excess)
            if forced[site]:
                loss = _FORCED_PENALTY * (problem.prizes[site] + 1) / saving
            if loss < least:
                best_head, best_tail, least = head, head, loss
        if not strings or forced[site]:
            continue
        saving = _saving(problem, order, net, head, tail) if tail >= head else 0.0
        while saving < excess and tail < last:
            if problem.required[order[tail + 1]] or forced[order[tail + 1]]:
                break
            tail += 1
            string_score += problem.prizes[order[tail]]
            saving = _saving(problem, order, net, head, tail)
        if saving > 0:
            loss = (string_score - rate * max(saving - excess, 0.0)) / min(saving, excess)
            if loss < least:
                best_head, best_tail, least = head, tail, loss
        string_score -= problem.prizes[site]
    for index in range(best_head, best_tail + 1):
        mark_removed(tour, order[index])
    compact(tour)
    return best_tail >= 0


@inline
def _saving(problem: Problem, order: IntegerVector, net: FloatVector, head: int, tail: int) -> float:
    after = order[tail + 1]
    return net[tail] - net[head - 1] + problem.costs[order[tail], after] - problem.costs[order[head - 1], after]
