"""What programmers of games and robots try first."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import yomp


@pytest.mark.parametrize("layer", ["friction", "toll", "speed", "elevation"])
@pytest.mark.parametrize("has_walls", [True, False])
@pytest.mark.filterwarnings("ignore::yomp.YompWarning")
def test_barriers_open_and_close_as_if_built_so(layer, has_walls):
    rng = np.random.default_rng(0)
    values, walls = rng.uniform(1, 2, (12, 15)), (rng.random((12, 15)) < 0.3) & has_walls
    limits = {"max_slope": 20} if layer == "elevation" else {}
    terrain = yomp.Terrain(**{layer: values}, barriers=walls if has_walls else None, **limits)
    for index, closed in [(np.s_[2:9, 7], True), (np.s_[:, 3:9], rng.random((12, 6)) < 0.2), (np.s_[:5], False)]:
        terrain, walls[index] = terrain.replace(index, barriers=closed), closed
        fresh = yomp.Terrain(**{layer: values}, barriers=walls, **limits)
        start = [fresh.snap((0, 0))]
        assert_array_equal(yomp.surface(terrain, start).values, yomp.surface(fresh, start).values)


def test_a_cost_does_not_open_a_door():
    walled = yomp.Terrain(friction=np.ones((5, 5)), barriers=np.eye(5)[::-1] > 0)
    with pytest.raises(yomp.InputError, match="barriers=False"):
        walled.replace((2, 2), friction=1)
    assert yomp.route(walled.replace((2, 2), friction=1, barriers=False), (0, 0), (4, 4)).cost == pytest.approx(
        4 * 2**0.5
    )


@pytest.mark.parametrize("kind", [bool, "uint8", int, float])
def test_a_map_of_what_is_walkable_is_no_cost(kind):
    with pytest.warns(yomp.YompWarning, match="is a mask"):
        yomp.Terrain(friction=(1 - np.eye(9)).astype(kind))


def test_a_closed_end_spoils_only_its_own_pair():
    terrain = yomp.Terrain(friction=np.ones((5, 5)), barriers=np.eye(5) * [0, 0, 1, 0, 0])
    with pytest.warns(yomp.YompWarning, match="2 pairs of 3"):
        found = yomp.routes(terrain, [((0, 0), (2, 2)), ((0, 0), (0, 4)), ((2, 2), (0, 0))])
    assert [each and each.cost for each in found] == [None, 4, None]
