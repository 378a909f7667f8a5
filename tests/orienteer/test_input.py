"""What `orienteer` accepts, what it refuses, and what it loads."""

import copy
import subprocess
import sys

import numpy as np
import pytest
from orienteer.twin import mountain_day

from yomp._orienteer import MAX_SITES, check_effort, orienteer
from yomp._runtime.errors import InputError, NoRouteError

SOUND = {"costs": [[0, 1, 2], [1, 0, 1], [2, 1, 0]], "prizes": [0, 1, 1], "budget": 4}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"costs": [[0, 1, 2], [1, 0, 1]]}, "square matrix"),
        ({"costs": np.empty((0, 0))}, "square matrix"),
        ({"costs": [[0, 1], [1]]}, "rows of equal length"),
        ({"costs": [["a"]]}, "real numbers"),
        ({"costs": [[0, 1, 2], [1, 0, -1], [2, 1, 0]]}, r"costs\[1, 2\] is -1"),
        ({"costs": [[0, np.nan, 2], [1, 0, 1], [2, 1, 0]]}, "use inf"),
        ({"prizes": [1, 1]}, "one number for each node"),
        ({"prizes": [0, -1, 1]}, r"prizes\[1\] is -1"),
        ({"prizes": [0, 1, np.inf]}, r"prizes\[2\] is inf"),
        ({"visits": [0, np.nan, 0]}, r"visits\[1\]"),
        ({"refills": [0, 0, -2]}, r"refills\[2\]"),
        ({"budget": -1}, "budget is -1"),
        ({"budget": np.nan}, "budget is nan"),
        ({"budget": "6h"}, "Give a number"),
        ({"capacity": -1}, "capacity"),
        ({"start": 3}, "from 0 to 2"),
        ({"end": -1}, "from 0 to 2"),
        ({"start": 0.5}, "whole number"),
        ({"required": [7]}, "required node is 7"),
        ({"required": 1}, "list of node indices"),
        ({"required": np.array([False, True, False])}, "flatnonzero"),
        ({"time_limit": -1}, "time_limit"),
        ({"iterations": 1.5}, "iterations"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        orienteer(**SOUND | change)


def test_effort_can_be_checked_without_a_problem():
    assert check_effort(np.float32(2), None, np.int8(3)) == (2, None, 3)
    with pytest.raises(InputError, match="iterations is -1"):
        check_effort(2, -1, 3)


def test_too_many_sites_are_refused_before_the_matrix_is_read():
    costs = np.broadcast_to(np.float32(1), (10**6, 10**6))
    with pytest.raises(InputError, match=f"more than the {MAX_SITES:,}"):
        orienteer(costs, 1, 10)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"required": [2], "budget": 3}, "required node 2"),
        ({"end": 2, "budget": 1}, "The cheapest costs 2"),
        ({"visits": [5, 0, 0]}, "visit to the start"),
    ],
)
def test_impossible_tour_is_explained(change, message):
    with pytest.raises(NoRouteError, match=message):
        orienteer(**SOUND | change)


@pytest.mark.parametrize(
    "convert", [np.asfortranarray, np.float32, np.uint8, np.ma.masked_array, lambda costs: np.array(costs, dtype=">f8")]
)
def test_any_kind_of_array_is_taken(convert):
    assert orienteer(**SOUND | {"costs": convert(SOUND["costs"])}, required={np.int8(1)}) == orienteer(**SOUND)


def test_masked_leg_is_missing():
    assert orienteer(**SOUND | {"costs": np.ma.masked_equal(SOUND["costs"], 2)}).order == (0, 1, 0)


@pytest.mark.parametrize("sites", [5, 25])
def test_input_is_left_alone(sites):
    problem = mountain_day(0, sites=sites) | {"refills": np.full(sites + 1, 10.0)}
    before = copy.deepcopy(problem)
    orienteer(**problem, iterations=1000)
    np.testing.assert_equal(problem, before)


def test_numba_loads_late_and_small_problems_load_one_solver():
    script = f"""
import sys
from yomp._orienteer import orienteer
assert "numba" not in sys.modules
orienteer(**{SOUND})
assert not {{"yomp._orienteer.kernels.anneal", "highspy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
