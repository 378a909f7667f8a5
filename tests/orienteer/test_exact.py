"""The answers of `orienteer` on small problems, against brute force and by hand."""

import dataclasses
import math

import numpy as np
import pytest
from orienteer.twin import brute_force, evaluate, random_problem

from yomp._orienteer import Itinerary, budget_trail, orienteer
from yomp._runtime.errors import NoRouteError


def line(*positions):
    return np.abs(np.subtract.outer(positions, positions)).astype(float)


@pytest.mark.parametrize("sites", range(8))
def test_agrees_with_brute_force(sites):
    for seed in range(1000 * sites, 1000 * sites + (120 if sites < 7 else 30)):
        problem = random_problem(seed, sites)
        expected = brute_force(problem)
        if expected is None:
            with pytest.raises(NoRouteError, match="No tour exists"):
                orienteer(**problem)
            continue
        found = orienteer(**problem)
        assert evaluate(found.order, **problem) == (found.score, found.cost), seed
        assert (found.score, found.cost) == pytest.approx(expected, rel=1e-12, abs=0), seed
        assert (found.optimal, found.bound) == (True, found.score)


@pytest.mark.parametrize("prize", [1e-300, 1e-12, 1, 1e200])
def test_size_of_prizes_does_not_matter(prize):
    found = orienteer(line(0, 0.4, 0.8), [0, prize, prize], 1.0)
    assert found == Itinerary((0, 1, 0), prize, 0.8, True, prize)


def test_tiny_prize_counts_beside_a_large_one():
    assert orienteer(line(0, 1, 2), [0, 1e9, 1e-9], 4).cost == 4


def test_decimal_prizes_tie_and_the_cheaper_tour_wins():
    assert orienteer(line(0, 2, 2, -1), [0, 0.1, 0.2, 0.3], 4).order == (0, 3, 0)


def test_budget_is_inclusive_to_the_last_bit():
    assert orienteer(line(0, 0.5), [0, 1], 1).score == 1
    assert orienteer(line(0, 0.5), [0, 1], math.nextafter(1, 0)).score == 0


def test_staying_home_ignores_the_diagonal():
    assert orienteer([[np.nan, 9], [9, -1]], [2, 1], 0) == Itinerary((0, 0), 2, 0, True, 2)


def test_site_without_a_prize_is_used_as_a_short_cut():
    costs = [[0, 1, 50], [50, 0, 1], [1, 50, 0]]
    assert orienteer(costs, [0, 0, 1], 100).order == (0, 1, 2, 0)


def test_endless_budget_takes_no_missing_leg():
    costs = [[0, 1, 1], [1, 0, np.inf], [1, np.inf, 0]]
    assert orienteer(costs, [0, 1, 2], math.inf).order == (0, 2, 0)


def test_refill_comes_after_the_visit_and_stops_at_capacity():
    problem = {"costs": line(0, 2), "prizes": [0, 1], "refills": [0, 10]}
    assert orienteer(**problem, budget=2).score == 1
    assert orienteer(**problem, budget=2, visits=[0, 0.5]).score == 0
    assert orienteer(**problem, budget=2, capacity=1.5).score == 0


def test_trail_counts_the_start_once():
    trail = budget_trail(line(0, 2, 5), (0, 1, 2, 0), 6, [1, 1, 0], [2, 9, 0], 8)
    assert trail == [(0, 6, 7), (3, 5, 8), (7, 5, 5), (12, 0, 0)]
    assert budget_trail([[7]], (0, 0), 3) == [(0, 3, 3), (0, 3, 3)]


def test_result_is_frozen_and_prints_well():
    found = orienteer(line(0, 1), [0, 3], 2)
    assert str(found) == "Score 3 at cost 2 (optimal)\n0 -> 1 -> 0"
    assert found.warnings == ()
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.score = 4
    long = str(Itinerary(tuple(range(100)), 5, 1, False, 7))
    assert "no tour scores over 7" in long
    assert "11 -> (76 more) -> 88" in long
