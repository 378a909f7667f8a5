"""Ruin and recreate under simulated annealing, on one member of a population of tours."""

import numpy as np

from yomp._orienteer.kernels.problem import Integers, Problem
from yomp._orienteer.kernels.repair import REFILL_CREDIT, repair, walk
from yomp._orienteer.kernels.route import below, exponential, load, store, uniform
from yomp._orienteer.kernels.ruin import disturb, scatter, transplant, turn_round, wander
from yomp._orienteer.kernels.workspace import Population, Route, Workspace
from yomp._runtime.compiler import kernel

_TRANSPLANT_SHARE = 0.1
_TURN_SHARE = 0.01
_RATE_STEP = 1.005
_RATE_RANGE = (1e-4, 0.9)
"""In units of the route's score per cost. At 1 the route would be worth no more than staying at home."""
_OVERDRAFT_HEAT = 0.1


@kernel
def anneal(
    problem: Problem,
    shop: Workspace,
    route: Route,
    population: Population,
    member: int,
    donors: Integers,
    moves: int,
    heat: float,
) -> None:
    """Make `moves` moves. `heat` is the temperature in mean legs, and `donors` are members to copy from.

    Routes are compared by score less rate times cost. The rate falls while the route leaves budget unused and
    rises while it does not, so it settles near what more budget would really buy. A route that required sites
    push over the budget is judged by its overdraft alone.
    """
    generator, tour = shop.generator, population.tours[member]
    rate = population.rates[member]
    load(route, tour)
    score, cost, gained, overdraft, _, _ = walk(problem, route, shop.net)
    stride = cost / route.place[-1]
    for _ in range(moves):
        fresh = rate == 0
        floor = score - rate * (cost - REFILL_CREDIT * gained + heat * stride * exponential(generator))
        if fresh or overdraft > 0:
            floor = -np.inf
        draw = uniform(generator)
        if fresh:
            scatter(problem, shop, route)
        elif draw < _TRANSPLANT_SHARE and len(donors):
            if not transplant(route, population.best_tours[donors[below(generator, len(donors))]], generator):
                continue
        elif draw > 1 - shop.wandering:
            wander(problem, shop, route, rate)
        elif draw > 1 - shop.wandering - _TURN_SHARE and (shop.directed or shop.refilling):
            turn_round(route, generator)
        else:
            disturb(problem, shop, route)
        new_score, new_cost, new_gained, new_overdraft = repair(problem, shop, route, rate, floor, stride)

        lead = new_score - population.best_scores[member]
        if new_overdraft <= 0 and (lead > 0 or (lead == 0 and new_cost < population.best_costs[member])):
            population.best_scores[member], population.best_costs[member] = new_score, new_cost
            store(route, population.best_tours[member])
        allowed = max(overdraft, 0.0) * (1 + _OVERDRAFT_HEAT * exponential(generator))
        value = new_score - rate * (new_cost - REFILL_CREDIT * new_gained)
        if fresh or (new_overdraft <= allowed and value >= floor):
            score, cost, gained, overdraft = new_score, new_cost, new_gained, new_overdraft
            stride = cost / route.place[-1]
            store(route, tour)
        else:
            load(route, tour)

        # Without the floor on cost, staying at home would look too good ever to leave.
        average = (score + 1) / max(cost, problem.wall / 100)
        rate = rate / _RATE_STEP if -overdraft > stride else rate * _RATE_STEP
        rate = average / 2 if fresh else min(max(rate, _RATE_RANGE[0] * average), _RATE_RANGE[1] * average)
    population.rates[member] = rate
