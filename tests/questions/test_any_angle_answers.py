"""Each question and output at any angle, and routes against the true shortest lines."""

import itertools

import numpy as np
import pytest
import shapely
from numpy.testing import assert_array_equal
from samples import LON_LAT, hills
from scipy.sparse.csgraph import dijkstra

import yomp
from yomp import Grid, Site, Terrain

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")


@pytest.fixture(scope="module")
def terrain():
    lake = np.zeros((80, 100), bool)
    lake[30:45, 35:50] = True
    return Terrain(elevation=Grid(hills(), transform=LON_LAT, crs="EPSG:4326"), barriers=lake, neighbours="any")


def test_reach_keeps_to_its_budget(terrain):
    trip = yomp.reach(terrain, (50, 30), "2h")
    assert trip.cost == trip.out.cost + trip.back.cost <= trip.budget - trip.spare[trip.summit] + 1e-9
    assert trip.out.ascent - trip.out.descent == pytest.approx(trip.height - hills()[50, 30])
    assert_array_equal(trip.back.cells[[0, -1]], [trip.summit, (50, 30)])


def test_a_route_turns_at_its_via_points(terrain):
    stops = [(10, 10), (60, 40), (60, 40), (20, 70)]
    way = yomp.route(terrain, stops[0], stops[-1], via=stops[1:-1])
    legs = yomp.routes(terrain, itertools.pairwise(stops))
    assert way.cost == pytest.approx(sum(leg.cost for leg in legs))
    assert way.line.coords[:] == legs[0].line.coords[:] + legs[2].line.coords[1:]
    assert len(way.cells) == len(legs[0].cells) + len(legs[2].cells) - 1


def test_a_tour_adds_up(terrain):
    sites = [Site(cell, visit=60) for cell in [(20, 20), (60, 60), (25, 60), (50, 30)]]
    best = yomp.tour(terrain, (50, 30), sites, "8h")
    assert len(best.order) == 4
    assert best.cost == pytest.approx(sum(leg.cost for leg in best.legs) + 240)
    assert best.legs[-1].arrival == pytest.approx(best.cost)


def test_a_corridor_holds_its_cheapest_cells(terrain):
    found = yomp.corridor(terrain, (10, 10), (60, 70))
    assert found.values.min() == pytest.approx(found.cost)
    assert 0.98 * found.cost < found.route.cost <= found.cost


@pytest.mark.parametrize("suffix", ["gpx", "csv", "geojson", "tif", "html"])
def test_outputs(terrain, suffix, tmp_path):
    way = yomp.route(terrain, (10, 10), (60, 70))
    for name, result in {"way": way, "tour": yomp.tour(terrain, (50, 30), [(20, 20), (50, 30)], "8h")}.items():
        yomp.write(result, tmp_path / f"{name}.{suffix}")
        assert (tmp_path / f"{name}.{suffix}").stat().st_size
    if suffix == "tif":
        costs = yomp.read(tmp_path / "way.tif").values
        assert (np.isfinite(costs).sum(), np.nanmax(costs)) == (len(way.cells), pytest.approx(way.cost))


def true_lengths(walls, pairs):
    """By a visibility graph over the barriers' corners."""
    solid = shapely.union_all(
        [shapely.box(row - 0.5, col - 0.5, row + 0.5, col + 0.5) for row, col in np.argwhere(walls)]
    )
    corners = np.unique(shapely.get_coordinates(solid.simplify(0)), axis=0)
    points = np.concatenate([pairs.reshape(-1, 2), corners])
    lines = shapely.linestrings(np.stack(np.broadcast_arrays(points[:, None], points[None]), axis=2).reshape(-1, 2, 2))
    shapely.prepare(inside := solid.buffer(-1e-6))
    lengths = np.where(shapely.intersects(inside, lines), 0, shapely.length(lines)).reshape(len(points), -1)
    starts = np.arange(0, 2 * len(pairs), 2)
    return dijkstra(lengths, indices=starts)[np.arange(len(pairs)), starts + 1]


@pytest.mark.parametrize("seed", range(3))
def test_routes_among_walls_are_nearly_the_shortest(seed):
    rng, walls = np.random.default_rng(seed), np.zeros((200, 200), bool)
    for (row, col), (rows, cols) in zip(rng.integers(8, 160, (50, 2)), rng.integers(1, 30, (50, 2)), strict=True):
        walls[row : row + rows, col : col + cols] = True
    pairs = np.stack([[np.full(20, 2), rng.integers(200, size=20)], [np.full(20, 197), rng.integers(200, size=20)]])
    pairs = pairs.transpose(2, 0, 1)
    ways = yomp.routes(Terrain(barriers=walls, neighbours="any", diagonals="any"), pairs)
    excess = np.array([way.cost for way in ways]) / true_lengths(walls, pairs) - 1
    assert excess.min() > -1e-9
    assert excess.mean() < 0.002
