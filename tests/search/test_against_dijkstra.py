"""Seeded random terrains under every rule, against a plain Dijkstra."""

import math

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage.graph import MCP, MCP_Geometric

import yomp
from yomp._search import in_memory as search
from yomp._search import search as flood

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")


def random_terrain(seed, largest=45, kinds=("friction", "toll", "elevation", "both")):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, largest, 2)
    weights = [
        rng.uniform(0.1, 10, shape),
        rng.integers(0, 3, shape).astype(float),
        10 ** rng.uniform(-6, 9, shape),
        rng.uniform(1, 2, shape).astype(np.float32),
    ][rng.integers(4)]
    heights = rng.normal(0, 2, shape).cumsum(axis=0)
    kind = rng.choice(kinds)
    layers = {"both": {"friction": weights, "elevation": heights}, "elevation": {"elevation": heights}}.get(
        kind, {str(kind): weights}
    )
    closed = rng.random(shape) < rng.choice([0, 0.1, 0.35])
    closed.flat[rng.integers(closed.size)] = False
    next(iter(layers.values()))[closed] = rng.choice([np.nan, np.inf])
    rules = {
        "neighbours": int(rng.choice([4, 8, 16])),
        "diagonals": str(rng.choice(["watertight", "strict", "any"])),
    }
    if "elevation" in layers and rng.random() < 0.4:
        rules["max_step"] = 6.0
    cell_size = tuple(rng.uniform(20, 40, 2))
    ground = naive.Ground(**layers, **rules, cell_size=cell_size)
    grids = {role: yomp.Grid(layer, cell_size=cell_size) for role, layer in layers.items()}
    cells = sorted(ground.open)
    return yomp.Terrain(**grids, **rules), ground, [cells[at] for at in rng.integers(len(cells), size=4)], rng


@pytest.fixture(params=["whole", "growing"])
def windows(request, monkeypatch):
    """With no margin, even small searches outgrow their first window."""
    if request.param == "growing":
        monkeypatch.setattr(search, "_GOAL_MARGIN", 0)
        monkeypatch.setattr(search, "_BUDGET_MARGIN", 0)


@pytest.mark.parametrize("seed", range(90))
def test_surface_nearest_and_routes(seed):
    terrain, ground, cells, rng = random_terrain(seed, 36)
    sources, starts = cells[:3], rng.choice([0.0, 50.0], 3)
    direction = ["out", "back", "round-trip"][seed % 3]
    ways = {"out": [False], "back": [True], "round-trip": [False, True]}[direction]
    each = np.array([sum(ground.dijkstra([cell], back=back) for back in ways) for cell in sources])
    each += starts[:, None, None]

    found = yomp.surface(terrain, sources, direction=direction, start_costs=starts)

    assert_allclose(found.values, each.min(axis=0), rtol=1e-9)
    reached = np.isfinite(found.values)
    assert_array_equal(found.nearest >= 0, reached)
    assert_allclose(np.take_along_axis(each, found.nearest[None], 0)[0][reached], found.values[reached], rtol=1e-9)
    if reached[cells[3]]:
        way, source = found.route_to(cells[3]), found.nearest[cells[3]]
        turn = ground.toll[cells[3]] if direction == "round-trip" and ground.toll is not None else 0
        assert way.cost == pytest.approx(found.values[cells[3]], rel=1e-9)
        assert ground.path_cost(way.cells) + starts[source] + turn == pytest.approx(way.cost, rel=1e-9)
        assert tuple(way.cells[0 if direction == "out" else -1]) == sources[source]


@pytest.mark.parametrize("seed", range(100, 160))
def test_routes_budgets_matrices_and_corridors(seed, windows):
    terrain, ground, cells, _ = random_terrain(seed, 70)
    start, goal = cells[:2]
    expected = ground.dijkstra([start])

    budget = np.quantile(expected[np.isfinite(expected)], 0.3) * (1 + 1e-7)
    within = yomp.surface(terrain, [start], budget=budget)
    assert_allclose(within.values, np.where(expected <= budget, expected, math.inf), rtol=1e-9)

    wanted = [expected[cell] for cell in cells]
    assert_allclose(yomp.matrix(terrain, [start], cells).costs, [wanted], rtol=1e-9)
    assert_allclose(yomp.matrix(terrain, cells, [goal]).costs[0], [expected[goal]], rtol=1e-9)

    if expected[goal] == math.inf:
        with pytest.raises(yomp.NoRouteError):
            yomp.route(terrain, start, goal)
        return
    way = yomp.route(terrain, start, goal)
    assert (tuple(way.cells[0]), tuple(way.cells[-1])) == (start, goal)
    assert way.cost == pytest.approx(expected[goal], rel=1e-9)
    assert ground.path_cost(way.cells) == pytest.approx(way.cost, rel=1e-9)
    through = yomp.corridor(terrain, start, goal).values
    assert through.min() == pytest.approx(way.cost, rel=1e-6)
    if math.isfinite(through[cells[2]]):
        via = yomp.route(terrain, start, goal, via=[cells[2]])
        assert via.cost == pytest.approx(ground.path_cost(via.cells), rel=1e-9)
        assert via.cost == pytest.approx(through[cells[2]], rel=1e-9)


@pytest.mark.parametrize("seed", range(200, 225))
def test_reach(seed, windows):
    terrain, ground, (home, *_), _ = random_terrain(seed, kinds=("elevation", "both"))
    trips = ground.dijkstra([home]) + ground.dijkstra([home], back=True)
    budget = np.median(trips[np.isfinite(trips)]) * (1 + 1e-7)
    in_reach = [tuple(cell) for cell in np.argwhere(trips <= budget).tolist()]

    found = yomp.reach(terrain, home, budget)

    assert found.summit == max(in_reach, key=lambda cell: ground.elevation[cell])
    assert found.reachable == len(in_reach) == (found.spare >= 0).sum()
    assert found.cost == pytest.approx(trips[found.summit], rel=1e-9)
    for way, ends in ((found.out, (home, found.summit)), (found.back, (found.summit, home))):
        assert (tuple(way.cells[0]), tuple(way.cells[-1])) == ends
        assert ground.path_cost(way.cells) == pytest.approx(way.cost, rel=1e-9)


@pytest.mark.parametrize("seed", range(300, 340))
def test_going_cell_by_cell_changes_no_bit(seed, windows, monkeypatch):
    terrain, _, cells, _ = random_terrain(seed, 150, kinds=("friction", "toll"))

    def ask():
        whole = yomp.surface(terrain, cells[:2]).values
        budget = np.median(whole[np.isfinite(whole)])
        return (
            whole,
            yomp.surface(terrain, cells[:2], budget=budget).values,
            yomp.matrix(terrain, cells).costs,
        )

    by_tiles = ask()
    for name, value in {"_FIRST_STINT": 20, "_WINDING": 1000, "_FIRST_SLICE": 2}.items():
        monkeypatch.setattr(flood, name, value)
    for expected, found in zip(by_tiles, ask(), strict=True):
        assert_array_equal(found, expected)


def test_friction_and_tolls_agree_with_scikit_image():
    rng = np.random.default_rng(0)
    weights = np.where(rng.random((300, 400)) < 0.2, np.inf, rng.uniform(1, 10, (300, 400)))
    weights[7, 9] = 2
    for role, peer in (("friction", MCP_Geometric), ("toll", MCP)):
        found = yomp.surface(yomp.Terrain(**{role: weights}, diagonals="any"), [(7, 9)])
        assert_allclose(found.values, peer(weights).find_costs([(7, 9)])[0], rtol=1e-12)
