"""The heuristic's perturbations. They leave the sites to try inserting in `tour.candidates`."""

import numpy as np

from yomp._orienteer.kernels.problem import Problem
from yomp._orienteer.kernels.repair import cheapest_gap
from yomp._orienteer.kernels.tour import add_candidates, below, compact, insert, mark_removed, push, reverse, uniform
from yomp._orienteer.kernels.workspace import ArrayTour, Generator, Workspace
from yomp._runtime.abi import IntegerVector
from yomp._runtime.compiler import helper, inline

_STRING = 8
_LONG_STRING_SHARE = 0.02
_FORCE_SHARE = 0.3
_EARLY_REFILL_SHARE = 0.3
_NEARBY = 8
_MOST_SEEDS = 6
_MOST_IMBALANCE = 20
"""Stops that a crossover may add or remove on balance. More takes long to repair and seldom pays."""
_MOST_BYPASSED = 4


@helper
def construct(problem: Problem, workspace: Workspace, tour: ArrayTour) -> None:
    """Begin a tour from the required sites and a few random ones, so that members head different ways."""
    sites = len(tour.position) - 2
    for site in range(sites):
        if problem.required[site]:
            push(tour.candidates, site)
    for _ in range(1 + below(workspace.generator, _MOST_SEEDS)):
        _force(problem, workspace, tour, below(workspace.generator, sites))


@helper
def ruin(problem: Problem, workspace: Workspace, tour: ArrayTour) -> None:
    """Cut strings out of the tour, or force in a site or a whole cluster, whatever it costs."""
    generator, neighbours, position = workspace.generator, workspace.neighbours, tour.position
    sites = len(position) - 2
    centre = below(generator, sites)
    forcing = position[centre] < 0 and uniform(generator) < _FORCE_SHARE
    if position[centre] < 0 and not forcing:
        centre = tour.order[below(generator, position[-1] + 1)]
    if not forcing or uniform(generator) < 0.5:
        _cut_strings(neighbours, tour, generator, centre)
    if forcing:
        for rank in range(-1, int((neighbours.shape[1] + 1.0) ** (uniform(generator) ** 2)) - 1):
            _force(problem, workspace, tour, centre if rank < 0 else neighbours[centre, rank])
    add_candidates(neighbours, tour, centre, _NEARBY)
    if uniform(generator) < 0.5:
        # What is saved here may be better spent somewhere else.
        other = below(generator, sites)
        while other and position[other] >= 0:
            other -= 1
        push(tour.candidates, other)
        add_candidates(neighbours, tour, other, _NEARBY)


@helper
def _force(problem: Problem, workspace: Workspace, tour: ArrayTour, site: int) -> None:
    if tour.position[site] < 0:
        gap = cheapest_gap(problem.costs, workspace.neighbours, tour, workspace.generator, site)[0]
        if problem.refills[site] and uniform(workspace.generator) < _EARLY_REFILL_SHARE:
            gap = below(workspace.generator, gap + 1)
        insert(tour, site, gap)
        workspace.forced[site] = True


@inline
def _cut_strings(neighbours: IntegerVector, tour: ArrayTour, generator: Generator, centre: int) -> None:
    """Remove up to three strings of stops that pass near `centre`."""
    order, position = tour.order, tour.position
    end = position[-1]
    strings = 1 + below(generator, 3)
    longest = _STRING if uniform(generator) > _LONG_STRING_SHARE else max(_STRING, end // 4)
    for rank in range(neighbours.shape[1]):
        here = position[neighbours[centre, rank]]
        if here < 0:
            continue
        length = 1 + below(generator, longest)
        first = here - below(generator, length)
        for index in range(max(first, 1), min(first + length, end)):
            mark_removed(tour, order[index])
        strings -= 1
        if not strings:
            break
    compact(tour)


@helper
def reverse_segment(tour: ArrayTour, generator: Generator) -> None:
    """Reverse the tour or a part of it, which local search does only where that is shorter at once."""
    end = tour.position[-1]
    if end > 2:
        first = 1 if uniform(generator) < 0.5 else 1 + below(generator, end - 2)
        last = end - 1 if uniform(generator) < 0.5 else first + 1 + below(generator, end - 1 - first)
        reverse(tour, first, last)


@helper
def insert_chain(problem: Problem, workspace: Workspace, tour: ArrayTour, rate: float) -> None:
    """Leave the tour along cheap legs, and rejoin it where that pays best.

    Where legs are missing or one-way, no single site fits between two stops, but a chain of them may.
    """
    costs, order, position = problem.costs, tour.order, tour.position
    origin = tip = below(workspace.generator, position[-1])
    best_tip, best_bypassed, most, gain = origin, 0, -np.inf, 0.0
    while tip < origin + _STRING or most == -np.inf:
        step, least = -1, np.inf
        for rank in range(workspace.neighbours.shape[1]):
            near = workspace.neighbours[order[tip], rank]
            if position[near] < 0 and costs[order[tip], near] < problem.big_m:
                cost = costs[order[tip], near] * (0.3 + uniform(workspace.generator))
                if cost < least:
                    step, least = near, cost
        if step < 0:
            break
        gain += problem.prizes[step] - rate * (costs[order[tip], step] + problem.visits[step])
        insert(tour, step, tip)
        tip += 1
        lost, previous = 0.0, order[origin]
        for bypassed in range(min(_MOST_BYPASSED, position[-1] - tip)):
            stop = order[tip + 1 + bypassed]
            lost -= rate * costs[previous, stop]
            if costs[step, stop] < problem.big_m and gain - lost - rate * costs[step, stop] > most:
                best_tip, best_bypassed, most = tip, bypassed, gain - lost - rate * costs[step, stop]
            lost, previous = lost + problem.prizes[stop] - rate * problem.visits[stop], stop
    for index in range(best_tip + 1, tip + 1 + best_bypassed):
        mark_removed(tour, order[index])
    compact(tour)


@helper
def crossover(tour: ArrayTour, donor: IntegerVector, generator: Generator) -> bool:
    """Go between two stops by the way that another tour does. False if no such difference was found."""
    order, position = tour.order, tour.position
    end = 1
    while donor[end] != len(position) - 1:
        end += 1
    first = below(generator, end)
    while position[donor[first]] < 0:
        first -= 1
    while (
        first < end
        and position[donor[first + 1]] >= 0
        and abs(position[donor[first + 1]] - position[donor[first]]) == 1
    ):
        first += 1
    if first == end:
        return False
    last = min(end, first + int((end + 1.0) ** uniform(generator)))
    while position[donor[last]] < 0:
        last += 1

    low, high = min(position[donor[first]], position[donor[last]]), max(position[donor[first]], position[donor[last]])
    if abs(high - low - (last - first)) > _MOST_IMBALANCE:
        return False
    forwards = order[low] == donor[first]
    anchor = order[low]
    for index in range(low + 1, high):
        mark_removed(tour, order[index])
    for index in range(first + 1, last):
        position[donor[index]] = -1
    compact(tour)
    for step in range(1, last - first):
        insert(tour, donor[first + step if forwards else last - step], position[anchor] + step - 1)
    return True
