import itertools

import naive
import numpy as np
import pytest

import yomp

RULES = {
    "grasshopper": None,
    4: naive.STRAIGHT,
    "8": naive.MOVES[8],
    "knight": naive.KNIGHT,
    None: [(0, 3), (1, -1), (-2, 0)],
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(24))
def test_against_brute_force(rule, seed):
    rng = np.random.default_rng(seed)
    shape, falling = rng.integers(1, 12, 2), seed % 2 == 1
    heights = rng.integers(-3, rng.choice([2, 9, 200]), shape) * [1.0, 0.1, 1 + 1e-12][seed % 3]
    closed = rng.random(shape) < 0.2
    closed[0, 0] = False
    can_move = (lambda *step: step in RULES[rule]) if RULES[rule] else naive.is_grasshopper_jump
    signed = np.where(closed, np.nan, -heights if falling else heights)
    counts = naive.longest_chains(signed, can_move)
    best = min(counts, key=lambda cell: (-counts[cell], cell))

    for start, first in ((None, best), ((0, 0), (0, 0))):
        found = yomp.climb(np.ma.array(heights, mask=closed), start, moves=rule or RULES[rule], falling=falling)
        cells = [tuple(cell) for cell in found.cells.tolist()]
        assert (found.count, len(cells), cells[0]) == (counts[first], counts[first], first)
        assert all(signed[b] > signed[a] and can_move(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(cells))


def test_a_barriers_layer_is_honoured():
    assert yomp.climb([[1, 2, 3, 4, 5]], moves=4, barriers=[[0, 1, 0, 0, 0]]).cells.tolist() == [[0, 2], [0, 3], [0, 4]]


@pytest.mark.parametrize("moves", ["bishop", 5, [], [(1, 2, 3)], [(0.5, 1)], None])
def test_bad_moves_are_refused(moves):
    with pytest.raises(yomp.InputError, match="moves must be"):
        yomp.climb([[1, 2]], moves=moves)
