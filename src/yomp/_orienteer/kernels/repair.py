"""Brings a disturbed route back: inserts the sites that pay their way, then drops what does not fit.

`rate` is the worth of one unit of cost. It lets a route with budget to spare compete with a fuller one.
"""

import numpy as np

from yomp._orienteer.kernels.budget import refilled
from yomp._orienteer.kernels.problem import ROUNDING, Flags, Floats, Integers, Problem
from yomp._orienteer.kernels.route import below, close_gaps, evict, exponential, insert, pop, uniform, want_nearby
from yomp._orienteer.kernels.shorten import shorten
from yomp._orienteer.kernels.workspace import Generator, Route, Workspace
from yomp._runtime.compiler import helper, inline

REFILL_CREDIT = 0.5
"""A refill may come too late or overflow, so it counts for less than the same saving in cost."""

_NEAR_STOPS = 4
_FULL_SCAN_SHARE = 0.05
_BLINK_SHARE = 0.02
_GROWTH = 3
_OVERSHOOT = 4.0
"""How far filling goes over the budget on average, in mean legs."""
_LAST_RESORT = 1e20


@helper
def repair(
    problem: Problem, shop: Workspace, route: Route, rate: float, floor: float, stride: float
) -> tuple[float, float, float, float]:
    """Overfill, shorten and trim the route, then top it up. Returns the first four figures of `walk`.

    Trimming seldom raises a route's value, so it gives up on one that is below `floor` already.
    `stride` is the cost of a mean leg.
    """
    generator = shop.generator
    room = max(-walk(problem, route, shop.net)[3], 0.0) + stride * _OVERSHOOT * exponential(generator)
    if floor == -np.inf:
        room = np.inf
    _fill(problem, shop.neighbours, route, generator, rate * (0.3 + 0.9 * uniform(generator)), room)
    strings = uniform(generator) < 0.5
    # The shortest order may run dry before a refill, so routes with refills are not always shortened.
    reorder = not shop.refilling or uniform(generator) < 0.5
    topped_up = False
    while True:
        if reorder:
            shorten(problem.costs, shop, route, ROUNDING * problem.wall)
        score, cost, gained, overdraft, first, last = walk(problem, route, shop.net)
        if overdraft > 0:
            value = score - rate * (cost - REFILL_CREDIT * gained - stride / 2)
            if value < floor and cost < problem.wall:
                break
            if not _drop(problem, route, shop.net, shop.favoured, rate, overdraft, first, last, strings):
                break
        elif topped_up or not route.wanted[0]:
            break
        else:
            _fill(problem, shop.neighbours, route, generator, 0.0, -overdraft)
            topped_up = True
    for pile in (route.touched, route.wanted):
        while pile[0]:
            pop(pile, pile[0])
    for site in range(len(shop.favoured)):
        shop.favoured[site] = False
    return score, cost, gained, overdraft


@helper
def cheapest_gap(
    costs: Floats, neighbours: Integers, route: Route, generator: Generator, site: int
) -> tuple[int, float]:
    """The stop after which `site` adds least, and what it adds. Mostly tries only beside its neighbours."""
    order, place = route.order, route.place
    end = place[-1]
    best, least = -1, np.inf
    if uniform(generator) > _FULL_SCAN_SHARE:
        found = 0
        for rank in range(neighbours.shape[1]):
            here = place[neighbours[site, rank]]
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
def _fill(problem: Problem, neighbours: Integers, route: Route, generator: Generator, rate: float, room: float) -> None:
    """Insert wanted sites in random order: the required, and those worth their cost that fit `room`."""
    wanted = route.wanted
    while wanted[0]:
        site = pop(wanted, 1 + below(generator, wanted[0]))
        if route.place[site] >= 0:
            continue
        gap, detour = cheapest_gap(problem.costs, neighbours, route, generator, site)
        size = detour + problem.visits[site] - REFILL_CREDIT * problem.refills[site]
        if problem.required[site] or (size <= max(room, 0.0) and rate * size <= problem.worth[site]):
            insert(route, site, gap)
            room -= size
            # A site on the route makes its neighbours cheap, so the route can grow into a cluster.
            want_nearby(neighbours, route, site, _GROWTH)


@helper
def walk(problem: Problem, route: Route, net: Floats) -> tuple[float, float, float, float, int, int]:
    """The score, the cost, the refills gained, the worst overdraft, and the span of stops that causes it.

    A negative overdraft is budget to spare at the end. Sets `net` to the cost less refills up to each stop.
    """
    order = route.order
    score = spent = offered = 0.0
    allowance = problem.budget
    overdraft, full, first, last = 0.0, 1, 1, 0
    for index in range(route.place[-1] + 1):
        node = order[index]
        if index:
            spent += problem.costs[order[index - 1], node]
        spent += problem.visits[node]
        score += problem.worth[node]
        if spent - allowance > overdraft:
            overdraft, first, last = spent - allowance, full, index
        refill = problem.refills[node]
        if refill:
            if allowance + refill > spent + problem.capacity and spent <= allowance:
                # Whatever is saved before a refill that overflows is lost.
                full = max(index, 1)
            allowance = refilled(spent, allowance, refill, problem.capacity)
            offered += refill
        net[index] = spent - offered
    return score, spent, allowance - problem.budget, overdraft or spent - allowance, first, last


@inline
def _drop(
    problem: Problem,
    route: Route,
    net: Floats,
    favoured: Flags,
    rate: float,
    overdraft: float,
    first: int,
    last: int,
    strings: bool,
) -> bool:
    """Remove the stop in `first..last` that loses least per unit of overdraft cleared. False if none helps.

    With `strings`, each shortest string of stops that clears all of it competes too: that is how a whole
    cluster goes, none of whose sites saves much alone.
    """
    order = route.order
    last = min(last, route.place[-1] - 1)
    best_head, best_tail, least = 0, -1, np.inf
    tail, string_worth = first - 1, 0.0
    for head in range(first, last + 1):
        site = order[head]
        if problem.required[site] or favoured[site]:
            tail, string_worth = head, 0.0
            if problem.required[site]:
                continue
        saving = _saving(problem, order, net, head, head)
        if saving > 0:
            loss = (problem.worth[site] - rate * max(saving - overdraft, 0.0)) / min(saving, overdraft)
            if favoured[site]:
                loss = _LAST_RESORT * (problem.worth[site] + 1) / saving
            if loss < least:
                best_head, best_tail, least = head, head, loss
        if not strings or favoured[site]:
            continue
        saving = _saving(problem, order, net, head, tail) if tail >= head else 0.0
        while saving < overdraft and tail < last:
            if problem.required[order[tail + 1]] or favoured[order[tail + 1]]:
                break
            tail += 1
            string_worth += problem.worth[order[tail]]
            saving = _saving(problem, order, net, head, tail)
        if saving > 0:
            loss = (string_worth - rate * max(saving - overdraft, 0.0)) / min(saving, overdraft)
            if loss < least:
                best_head, best_tail, least = head, tail, loss
        string_worth -= problem.worth[site]
    for index in range(best_head, best_tail + 1):
        evict(route, order[index])
    close_gaps(route)
    return best_tail >= 0


@inline
def _saving(problem: Problem, order: Integers, net: Floats, head: int, tail: int) -> float:
    after = order[tail + 1]
    return net[tail] - net[head - 1] + problem.costs[order[tail], after] - problem.costs[order[head - 1], after]
