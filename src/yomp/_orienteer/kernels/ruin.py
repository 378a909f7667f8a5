"""The ways in which the heuristic disturbs a route. They leave sites to try on the route's `wanted` pile."""

import numpy as np

from yomp._orienteer.kernels.problem import Integers, Problem
from yomp._orienteer.kernels.repair import cheapest_gap
from yomp._orienteer.kernels.route import below, close_gaps, evict, insert, push, reverse, uniform, want_nearby
from yomp._orienteer.kernels.workspace import Generator, Route, Workspace
from yomp._runtime.compiler import helper, inline

_STRING = 8
_LONG_STRING_SHARE = 0.02
_FORCE_SHARE = 0.3
_EARLY_REFILL_SHARE = 0.3
_NEARBY = 8
_MOST_SCATTERED = 6
_MOST_IMBALANCE = 20
"""Stops that a transplant may add or remove on balance. More takes long to repair and seldom pays."""
_MOST_BYPASSED = 4


@helper
def scatter(problem: Problem, shop: Workspace, route: Route) -> None:
    """Begin a tour from the required sites and a few random ones, so that members head different ways."""
    sites = len(route.place) - 2
    for site in range(sites):
        if problem.required[site]:
            push(route.wanted, site)
    for _ in range(1 + below(shop.generator, _MOST_SCATTERED)):
        _force(problem, shop, route, below(shop.generator, sites))


@helper
def disturb(problem: Problem, shop: Workspace, route: Route) -> None:
    """Cut strings out of the route, or force in a site or a whole cluster, whatever it costs."""
    generator, neighbours, place = shop.generator, shop.neighbours, route.place
    sites = len(place) - 2
    centre = below(generator, sites)
    forcing = place[centre] < 0 and uniform(generator) < _FORCE_SHARE
    if place[centre] < 0 and not forcing:
        centre = route.order[below(generator, place[-1] + 1)]
    if not forcing or uniform(generator) < 0.5:
        _cut_strings(neighbours, route, generator, centre)
    if forcing:
        for rank in range(-1, int((neighbours.shape[1] + 1.0) ** (uniform(generator) ** 2)) - 1):
            _force(problem, shop, route, centre if rank < 0 else neighbours[centre, rank])
    want_nearby(neighbours, route, centre, _NEARBY)
    if uniform(generator) < 0.5:
        # What is saved here may be better spent somewhere else.
        other = below(generator, sites)
        while other and place[other] >= 0:
            other -= 1
        push(route.wanted, other)
        want_nearby(neighbours, route, other, _NEARBY)


@helper
def _force(problem: Problem, shop: Workspace, route: Route, site: int) -> None:
    if route.place[site] < 0:
        gap = cheapest_gap(problem.costs, shop.neighbours, route, shop.generator, site)[0]
        if problem.refills[site] and uniform(shop.generator) < _EARLY_REFILL_SHARE:
            gap = below(shop.generator, gap + 1)
        insert(route, site, gap)
        shop.favoured[site] = True


@inline
def _cut_strings(neighbours: Integers, route: Route, generator: Generator, centre: int) -> None:
    """Remove up to three strings of stops that pass near `centre`."""
    order, place = route.order, route.place
    end = place[-1]
    strings = 1 + below(generator, 3)
    longest = _STRING if uniform(generator) > _LONG_STRING_SHARE else max(_STRING, end // 4)
    for rank in range(neighbours.shape[1]):
        here = place[neighbours[centre, rank]]
        if here < 0:
            continue
        length = 1 + below(generator, longest)
        first = here - below(generator, length)
        for index in range(max(first, 1), min(first + length, end)):
            evict(route, order[index])
        strings -= 1
        if not strings:
            break
    close_gaps(route)


@helper
def turn_round(route: Route, generator: Generator) -> None:
    """Reverse the route or a part of it, which local search does only where that is shorter at once."""
    end = route.place[-1]
    if end > 2:
        first = 1 if uniform(generator) < 0.5 else 1 + below(generator, end - 2)
        last = end - 1 if uniform(generator) < 0.5 else first + 1 + below(generator, end - 1 - first)
        reverse(route, first, last)


@helper
def wander(problem: Problem, shop: Workspace, route: Route, rate: float) -> None:
    """Leave the route along cheap legs, and rejoin it where that pays best.

    Where legs are missing or one-way, no single site fits between two stops, but a chain of them may.
    """
    costs, order, place = problem.costs, route.order, route.place
    origin = tip = below(shop.generator, place[-1])
    best_tip, best_bypassed, most, gain = origin, 0, -np.inf, 0.0
    while tip < origin + _STRING or most == -np.inf:
        step, least = -1, np.inf
        for rank in range(shop.neighbours.shape[1]):
            near = shop.neighbours[order[tip], rank]
            if place[near] < 0 and costs[order[tip], near] < problem.wall:
                cost = costs[order[tip], near] * (0.3 + uniform(shop.generator))
                if cost < least:
                    step, least = near, cost
        if step < 0:
            break
        gain += problem.worth[step] - rate * (costs[order[tip], step] + problem.visits[step])
        insert(route, step, tip)
        tip += 1
        lost, previous = 0.0, order[origin]
        for bypassed in range(min(_MOST_BYPASSED, place[-1] - tip)):
            stop = order[tip + 1 + bypassed]
            lost -= rate * costs[previous, stop]
            if costs[step, stop] < problem.wall and gain - lost - rate * costs[step, stop] > most:
                best_tip, best_bypassed, most = tip, bypassed, gain - lost - rate * costs[step, stop]
            lost, previous = lost + problem.worth[stop] - rate * problem.visits[stop], stop
    for index in range(best_tip + 1, tip + 1 + best_bypassed):
        evict(route, order[index])
    close_gaps(route)


@helper
def transplant(route: Route, donor: Integers, generator: Generator) -> bool:
    """Go between two stops by the way that another tour does. False if no such difference was found."""
    order, place = route.order, route.place
    end = 1
    while donor[end] != len(place) - 1:
        end += 1
    first = below(generator, end)
    while place[donor[first]] < 0:
        first -= 1
    while first < end and place[donor[first + 1]] >= 0 and abs(place[donor[first + 1]] - place[donor[first]]) == 1:
        first += 1
    if first == end:
        return False
    last = min(end, first + int((end + 1.0) ** uniform(generator)))
    while place[donor[last]] < 0:
        last += 1

    low, high = min(place[donor[first]], place[donor[last]]), max(place[donor[first]], place[donor[last]])
    if abs(high - low - (last - first)) > _MOST_IMBALANCE:
        return False
    forwards = order[low] == donor[first]
    anchor = order[low]
    for index in range(low + 1, high):
        evict(route, order[index])
    for index in range(first + 1, last):
        place[donor[index]] = -1
    close_gaps(route)
    for step in range(1, last - first):
        insert(route, donor[first + step if forwards else last - step], place[anchor] + step - 1)
    return True
