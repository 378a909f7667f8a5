"""Searches that other tools get wrong."""

import math

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import LON_LAT, hills, save_tif, spiral

import yomp
from yomp import Grid, InputError, NoRouteError, Terrain, YompWarning

X = math.inf


def cost(friction, start, goal, **rules):
    return yomp.route(Terrain(friction=friction, **rules), start, goal).cost


def test_no_squeezing_between_two_barriers():
    with pytest.raises(NoRouteError):
        cost([[1, X], [X, 1]], (0, 0), (1, 1))
    assert cost([[1, X], [X, 1]], (0, 0), (1, 1), diagonals="any") == pytest.approx(2**0.5)


def test_a_knight_jumps_no_wall():
    with pytest.raises(NoRouteError):
        cost([[1, X, 1], [1, X, 1]], (0, 0), (1, 2), neighbours=16)


def test_a_knight_pays_for_a_ridge():
    ridge = Terrain(elevation=Grid([[0, 10, 0], [0, 10, 0]], cell_size=100), neighbours=16)
    way, half = yomp.route(ridge, (0, 0), (1, 2)), 100 * 5**0.5 / 2
    assert way.cost == pytest.approx(naive.tobler(10, half) + naive.tobler(-10, half))
    assert (way.ascent, way.descent) == (10, 10)


def test_every_kind_of_wall_is_alike(here):
    wall = np.zeros((5, 5), bool)
    wall[:4, 2] = True
    declared = yomp.read(save_tif("a.tif", np.where(wall, -9999.0, 1), None, None, nodata=-9999))
    walls = [np.where(wall, np.nan, 1), np.where(wall, X, 1), np.ma.array(np.ones((5, 5), int), mask=wall), declared]
    costs = [cost(friction, (0, 0), (0, 4)) for friction in walls] + [cost(wall * 0 + 1, (0, 0), (0, 4), barriers=wall)]
    assert costs == [pytest.approx(4 + 4 * 2**0.5)] * 5


def test_an_untagged_nodata_cost_is_named():
    with pytest.raises(InputError, match=r"-9999 at cell \(0, 1\) \(1 such cell.*nodata=-9999"):
        Terrain(friction=[[1, -9999, 1]])


def test_a_point_on_a_barrier_moves_only_on_request():
    terrain = Terrain(friction=Grid([[X, X, 1, 1]], cell_size=30))
    for ends in (((0, 0), (0, 3)), ((0, 3), (0, 0))):
        with pytest.raises(InputError, match=r"nearest open cell is \(0, 2\), 60 m"):
            yomp.route(terrain, *ends)
    with pytest.warns(YompWarning, match="moved 60 m"):
        assert terrain.snap((0, 0)) == (0, 2)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ((-1, 0), "rows 0 to 79, columns 0 to 99"),
        ((90, 5), r"did you mean \(5, 90\)"),
        (yomp.LonLat(9.99999, 45.95), "lon 10 to 10.1, lat 45.92 to 46"),
        (yomp.LonLat(45.95, 10.05), "did you mean 10.05,45.95"),
        (yomp.XY(0, 0, "EPSG:32632"), "outside"),
        ((1.5, 2), "not a place"),
        ("10,46", "not a place"),
        (None, "not a place"),
    ],
)
def test_a_bad_place_is_explained(place, message):
    with pytest.raises(InputError, match=message):
        yomp.route(Terrain(elevation=Grid(hills(), transform=LON_LAT, crs=4326)), place, (0, 0))


def test_start_equals_goal():
    assert cost([[3]], (0, 0), (0, 0)) == 0
    assert yomp.route(Terrain(toll=[[3, 4]]), (0, 1), (0, 1)).cost == 4


def test_unsigned_values_do_not_wrap():
    values = np.array([[1, 255, 3]], np.uint8)
    assert cost(values, (0, 0), (0, 2)) == cost(values, (0, 2), (0, 0)) == 257
    assert yomp.route(Terrain(elevation=values, model="squared-climb"), (0, 1), (0, 2)).cost == 1


def test_a_free_plateau_is_crossed_straight():
    way = yomp.route(Terrain(friction=np.zeros((3, 7))), (1, 0), (1, 6))
    assert (way.cost, way.cells.tolist()) == (0, [[1, col] for col in range(7)])


def test_diagonals_and_knights():
    assert cost([[1, 9, 1], [1, 1, 1]], (0, 0), (0, 2)) == pytest.approx(2.828, abs=1e-3)
    assert cost(np.ones((2, 3)), (0, 0), (1, 2)) == pytest.approx(2.414, abs=1e-3)
    way = yomp.route(Terrain(friction=np.ones((2, 3)), neighbours=16), (0, 0), (1, 2))
    assert way.cost == pytest.approx(2.236, abs=1e-3)
    assert np.isfinite(way.to_xarray()).any(axis=0).all()


@pytest.mark.parametrize(("neighbours", "bias"), [(4, 0.415), (8, 0.0824), (16, 0.028)])
def test_the_bias_of_each_neighbourhood(neighbours, bias):
    found = yomp.surface(Terrain(friction=np.ones((201, 201)), neighbours=neighbours), [(100, 100)]).values
    ratios = found / np.hypot(*np.mgrid[-100:101, -100:101]).clip(min=1)
    assert 1 + bias * 0.97 < ratios.max() <= 1 + bias


def test_budgets_are_inclusive_and_results_stay_put():
    friction = np.ones((1, 6))
    terrain = Terrain(friction=friction)
    friction[:] = 9
    with pytest.warns(YompWarning, match="may be cut off"):
        first = yomp.surface(terrain, [(0, 0)], budget=2)
    yomp.surface(terrain, [(0, 5)])
    assert first.values.tolist() == [[0, 1, 2, X, X, X]]
    assert first.nearest.tolist() == [[0, 0, 0, -1, -1, -1]]
    assert not first.values.flags.writeable
    with pytest.raises(AttributeError):
        first.budget = 3


def test_up_and_down_differ():
    terrain = Terrain(elevation=Grid([[0, 10]], cell_size=100))
    costs = [yomp.surface(terrain, [(0, 0)], direction=way).values[0, 1] for way in ("out", "back", "round-trip")]
    assert_allclose(costs, [101.4, 71.5, 172.9], atol=0.05)


@pytest.mark.parametrize("size", [1, 10])
def test_cell_size_does_not_change_a_ramp(size):
    ramp = Grid([np.arange(0, 101, size) / 10], cell_size=size)
    assert yomp.route(Terrain(elevation=ramp), (0, 0), (0, 100 // size)).cost == pytest.approx(101.4, abs=0.05)


def test_small_costs_steer_beside_huge_ones():
    way = yomp.route(Terrain(friction=[[1e-6, 9e-6, 1e-6], [1e-6, 1e-6, 1e-6], [1e9, 1e9, 1e9]]), (0, 0), (0, 2))
    assert way.cells.tolist() == [[0, 0], [1, 1], [0, 2]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (20, 30)])
def test_any_array_layout(shape):
    plain = np.random.default_rng(0).uniform(1, 9, shape)
    locked = plain.copy()
    locked.flags.writeable = False
    strided, flipped = np.repeat(plain, 2, axis=1)[:, ::2], plain[::-1, ::-1].copy()[::-1, ::-1]
    expected = naive.Graph(friction=plain).dijkstra([(0, 0)])
    for array in (np.asfortranarray(plain), strided, flipped, locked, plain.astype(">f8"), plain.tolist()):
        assert_allclose(yomp.surface(Terrain(friction=array), [(0, 0)]).values, expected, rtol=1e-12)


def test_crowded_sources_and_a_winding_corridor():
    rng = np.random.default_rng(1)
    friction = rng.uniform(1, 9, (60, 70))
    sources = [tuple(cell) for cell in np.argwhere(rng.random(friction.shape) < 0.4).tolist()]
    for values, cells in ((friction, sources), (spiral(91), [(0, 0)])):
        expected = naive.Graph(friction=values).dijkstra(cells)
        assert_allclose(yomp.surface(Terrain(friction=values), cells).values, expected, rtol=1e-12)


def test_two_sources_in_one_cell_are_both_kept():
    found = yomp.surface(Terrain(friction=np.ones((1, 5))), [(0, 0), (0, 0), (0, 4)], start_costs=[1, 0, 0])
    assert found.nearest.tolist() == [[1, 1, 1, 2, 2]]
    assert len(found.catchments().polygons) == 3


def test_reach_breaks_ties_by_cost_then_by_row():
    terrain = Terrain(elevation=[[2, 0, 0], [0, 0, 2], [0, 2, 0]], model="squared-climb", neighbours=4)
    with pytest.warns(YompWarning, match="may be cut off"):
        found = yomp.reach(terrain, (1, 1), 100)
    assert (found.summit, found.cost, found.turnaround) == ((1, 2), 5, 99)


@pytest.mark.filterwarnings("error")
def test_only_a_budget_that_goes_nowhere_or_to_the_edge_warns():
    terrain = Terrain(elevation=Grid(hills(), cell_size=100))
    assert yomp.reach(terrain, (40, 50), "30min").reachable > 1
    with pytest.warns(YompWarning, match="6 seconds is too small to leave the first cell"):
        assert yomp.reach(terrain, (40, 50), 6).reachable == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"friction": [1, 2]},
        {"friction": [[1], [1, 2]]},
        {"friction": [["a"]]},
        {"friction": np.ones((0, 3))},
        {"friction": [[1j]]},
        {"friction": [[-X]]},
        {"friction": [[1]], "toll": [[1]]},
        {"friction": [[1]], "elevation": [[1, 2]]},
        {"friction": [[1]], "neighbours": 6},
        {"friction": [[1]], "diagonals": "some"},
        {"friction": [[1]], "max_step": 1},
        {"friction": [[1]], "model": "naismith"},
        {"elevation": [[1]], "model": "tobbler"},
        {"elevation": [[1]], "max_slope": 91},
        {"elevation": [[1]], "max_step": math.nan},
        {"elevation": [[1]], "speed": [[1]], "model": "minetti"},
        {"elevation": [[1]], "unit": "min"},
        {"elevation": "dem.tif"},
    ],
)
def test_bad_terrains_are_refused(arguments):
    with pytest.raises(InputError):
        Terrain(**arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        {"sources": []},
        {"sources": 3},
        {"budget": -1},
        {"budget": math.nan},
        {"budget": "6h"},
        {"budget": [1]},
        {"direction": "up"},
        {"start_costs": [1, 2]},
        {"start_costs": [-1]},
        {"threads": 0},
    ],
)
def test_bad_questions_are_refused(arguments):
    with pytest.raises(InputError):
        yomp.surface(Terrain(friction=np.ones((3, 3))), **{"sources": [(0, 0)]} | arguments)


def test_inputs_are_never_changed():
    layers = {"elevation": hills(), "speed": np.full((80, 100), 4.0), "barriers": hills() > 900}
    copies = {role: layer.copy() for role, layer in layers.items()}
    yomp.corridor(Terrain(**layers, max_slope=89), (0, 0), (5, 5))
    for role, layer in layers.items():
        assert_array_equal(layer, copies[role])
        assert layer.flags.writeable


def test_likely_mistakes_warn():
    with pytest.warns(YompWarning, match="barriers=~mask"):
        Terrain(friction=np.eye(3) == 0)
    with pytest.warns(YompWarning, match="goes round the world"):
        Terrain(friction=Grid(np.ones((18, 36)), transform=(10, 0, -180, 0, -10, 90), crs=4326))
    with pytest.warns(YompWarning, match="Convert degrees"):
        Terrain(elevation=[[0]], model={-30: 2, 0: 5, 30: 1})
    with pytest.warns(YompWarning, match="cell_size="):
        yomp.route(Terrain(elevation=hills()), (0, 0), (5, 5))
    with pytest.warns(YompWarning, match="is 15 seconds"):
        yomp.surface(Terrain(speed=[[5]]), [(0, 0)]).isochrones(["15"])
    with pytest.raises(InputError, match="GDAL's order"):
        Grid([[1]], transform=(500000, 30, 0, 4000000, 0, -30))
    with pytest.raises(InputError, match="ranks"):
        yomp.climb([[2**60, 2**60 + 1]])
