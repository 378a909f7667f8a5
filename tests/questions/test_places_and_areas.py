"""Shapely points as places, and areas as the ends of ways."""

import geopandas
import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose, assert_array_equal
from samples import LON_LAT, cells_box, hills, random_terrain
from shapely import Point

import yomp
from yomp import XY, Grid, InputError, NoRouteError, Site, Terrain
from yomp._maps.scene import compose
from yomp._report import places as outlines
from yomp._report.builders import report_of

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")
HOME, HUT, TARN = (10.0105, 45.9905), (10.0605, 45.9505), (10.0305, 45.9405)


@pytest.fixture(scope="module")
def terrain():
    return Terrain(elevation=Grid(hills(), transform=LON_LAT, crs="EPSG:4326"))


def table(*geometries, crs=4326):
    names = [f"N{at}" for at in range(len(geometries))]
    return geopandas.GeoDataFrame({"name": names}, geometry=list(geometries), crs=4326).to_crs(crs)


QUESTIONS = {
    "route": lambda t, a, b, c: yomp.route(t, a, b, via=[c, (5, 5)]).cells,
    "one via": lambda t, a, b, c: yomp.route(t, a, b, via=c).cells,
    "routes": lambda t, a, b, c: [way.cost for way in yomp.routes(t, [(a, b), ((5, 5), c)])],
    "surface": lambda t, a, b, c: yomp.surface(t, [a, (5, 5), Site(b)]).route_to(c).cells,
    "reach": lambda t, a, b, c: yomp.reach(t, a, "2h").summit,
    "corridor": lambda t, a, b, c: yomp.corridor(t, a, b).values,
    "matrix": lambda t, a, b, c: yomp.matrix(t, [a, (5, 5), Site(b)], c).costs,
    "network": lambda t, a, b, c: yomp.network(t, [(5, 5), a, Site(b), c]).traffic,
    "tour": lambda t, a, b, c: yomp.tour(t, a, [(5, 5), b, Site(c, 3)], "9h", end=b).cost,
    "snap": lambda t, a, b, c: t.snap(a),
    "replace": lambda t, a, b, c: yomp.route(t.replace([a, (5, 5)], friction=9).replace(b, friction=5), a, b).cost,
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_point_is_a_place(terrain, question):
    kinds = (
        Point,
        lambda *xy: Point(*xy, 900),
        lambda *xy: table(Point(xy)).iloc[0],
        lambda *xy: table(Point(xy), crs=3857),
    )
    expected = QUESTIONS[question](terrain, XY(*HOME), XY(*HUT), XY(*TARN))
    for kind in kinds:
        assert_array_equal(QUESTIONS[question](terrain, kind(*HOME), kind(*HUT), kind(*TARN)), expected)


def test_points_in_arrays_and_tables(terrain):
    points = shapely.points([HOME, HUT, TARN])
    expected = yomp.matrix(terrain, [XY(*HOME), XY(*HUT), XY(*TARN)]).costs
    for given in (points, tuple(points), table(*points).geometry, [row for _, row in table(*points).iterrows()]):
        assert_array_equal((found := yomp.matrix(terrain, given)).costs, expected)
    assert found.origins == ["N0", "N1", "N2"]
    assert [way.cost for way in yomp.routes(terrain, points[[[0, 1], [1, 2]]])] == [expected[0, 1], expected[1, 2]]
    assert yomp.route(terrain, points[0], points[0], via=table(*points[1:])).cost == pytest.approx(
        expected[[0, 1, 2], [1, 2, 0]].sum()
    )
    assert yomp.climb(Grid([[1, 2, 3]]), start=Point(1.5, 0.5)).heights[0] == 2


@pytest.mark.parametrize("seed", range(25))
def test_ways_run_from_edge_to_edge(seed):
    terrain, ground, cells, rng = random_terrain(seed, largest=40, smallest=4)
    boxes = [(row, col, row + rng.integers(9), col + rng.integers(9)) for row, col in cells[:2]]
    one, other = ([cell for cell in ground.open if t <= cell[0] <= b and l <= cell[1] <= r] for t, l, b, r in boxes)  # noqa: E741
    start, goal = (cells_box(terrain, *box) for box in boxes)
    out, back = ground.dijkstra(one), ground.dijkstra(other, back=True)
    best = min(out[cell] for cell in other)
    assert_allclose(yomp.matrix(terrain, [start, cells[2]], [goal]).costs[:, 0], [best, back[cells[2]]], rtol=1e-9)
    if best == np.inf:
        for question in (yomp.route, yomp.corridor):
            with pytest.raises(NoRouteError):
                question(terrain, start, goal)
        return
    corridor, tolls = (
        yomp.corridor(terrain, start, goal),
        0 if ground.toll is None else np.nan_to_num(ground.toll, posinf=0),
    )
    assert_allclose(corridor.values, out + back - tolls, rtol=1e-6)
    for way in (yomp.route(terrain, start, goal), corridor.route):
        passed = [tuple(cell) for cell in way.cells.tolist()]
        assert [cell for cell in passed if cell in one] == passed[:1]
        assert [cell for cell in passed if cell in other] == passed[-1:]
        assert_allclose([way.cost, ground.path_cost(way.cells), corridor.cost], best, rtol=1e-9)


def test_a_route_stops_at_the_edge_of_a_free_area():
    friction = np.ones((9, 20))
    friction[:, :5] = 0
    terrain, patch = Terrain(friction=friction), shapely.box(0.1, 0.1, 4.9, 8.9)
    for way in (yomp.route(terrain, (4, 15), patch), yomp.network(terrain, [(4, 15), patch]).routes[0]):
        assert way.cells.tolist() == [[4, col] for col in range(15, 3, -1)]


def test_overlaps_lines_tables_and_vias(terrain):
    wood, river = Point(HUT).buffer(0.01), shapely.LineString([(10.03, 46.1), (10.03, 45.8)])
    assert yomp.route(terrain, wood, Point(HUT).buffer(0.002)).cost == yomp.route(terrain, Point(HUT), wood).cost == 0
    to_wood, to_river = yomp.matrix(terrain, Point(HOME), [wood, river]).costs[0]
    assert yomp.route(terrain, Point(HOME), table(wood).iloc[0]).cost == to_wood
    assert yomp.route(terrain, Point(HOME), table(wood, river, crs=32632)).cost == to_river < to_wood
    legs = yomp.route(terrain, river, Point(HOME)).cost + to_wood
    assert yomp.route(terrain, river, wood, via=[Point(HOME)]).cost == pytest.approx(legs)


def test_kept_to_the_ways_an_area_is_entered_along_one():
    terrain = Terrain(friction=np.ones((9, 30)), ways=[shapely.LineString([(0.5, 4.5), (29.5, 4.5)])], off_way=0)
    assert yomp.route(terrain, shapely.box(1, 1, 4.9, 8), shapely.box(20.1, 1, 28, 8)).cost == 16
    with pytest.raises(InputError, match="The goal covers no way"):
        yomp.route(terrain, (4, 0), shapely.box(20, 7, 28, 8))


def test_what_is_wrong_is_said(terrain):
    wood = Point(HUT).buffer(0.01)
    for ask, said in (
        (lambda: yomp.reach(terrain, wood, "1h"), "The start must be a point, not a Polygon"),
        (lambda: yomp.route(terrain, (0, 0), (1, 1), via=[wood]), "Via point must be a point"),
        (lambda: terrain.snap(Point()), "not an empty geometry"),
        (lambda: yomp.route(terrain, Point(), (0, 0)), "The start lies outside"),
        (lambda: yomp.route(terrain, Point(HOME[::-1]), (0, 0)), "did you mean 10.0105,45.9905"),
        (lambda: yomp.route(terrain, (0, 0), table(Point(HUT), crs=3857).iloc[0]), r"iloc\[\[i\]\] keeps its CRS"),
        (lambda: yomp.route(terrain, (0, 0), table(wood, crs=3857).iloc[0]), "The goal lies outside.*keeps its CRS"),
        (lambda: yomp.route(terrain, (0, 0), table(wood).iloc[:0]), "There are no goals"),
        (lambda: yomp.network(terrain, table(wood).iloc[:0]), "There are no sites"),
        (lambda: yomp.matrix(terrain, table(wood).drop(columns="geometry")), "A DataFrame has no geometry"),
        (lambda: yomp.network(terrain, np.zeros(terrain.shape)), r"The sites \(the grid\) are all 0"),
        (
            lambda: yomp.matrix(Terrain(friction=[[1, np.inf]]), [shapely.box(1.2, 0, 2, 1)]),
            "Origin 1 covers only barr",
        ),
    ):
        with pytest.raises(InputError, match=said):
            ask()


WOOD, MARSH = shapely.box(2, 14, 6, 18), shapely.box(20, 3, 27, 6)


def patches():
    ids = np.zeros((20, 30), int)
    ids[2:6, 2:6], ids[14:17, 20:27] = 4, 9
    return ids


def test_the_values_of_a_raster_are_areas():
    terrain = Terrain(friction=Grid(1 + np.random.default_rng(0).random((20, 30)), transform=(1, 0, 0, 0, -1, 20)))
    costs = yomp.matrix(terrain, [WOOD, MARSH]).costs
    finer = Grid(patches().repeat(2, 0).repeat(2, 1), transform=(0.5, 0, 0, 0, -0.5, 20))
    for ids in (patches(), finer):
        assert_array_equal(yomp.matrix(terrain, ids).costs, costs)
        assert ((found := yomp.network(terrain, ids)).sites, found.cost) == (["4", "9"], costs[0, 1])
    for ask in (yomp.route, yomp.corridor):
        assert ask(terrain, patches() == 4, patches() == 9).cost == costs[0, 1]


@pytest.mark.parametrize(
    ("ask", "name"),
    [
        (lambda t: yomp.route(t, WOOD, MARSH, via=[(9, 9)]), "Start or goal"),
        (lambda t: yomp.corridor(t, WOOD, MARSH), "Start or goal"),
        (lambda t: yomp.matrix(t, [WOOD, (9, 9)], [MARSH]), "Source or end"),
        (lambda t: yomp.network(t, [WOOD, (9, 9), MARSH]), "Site"),
        (lambda t: yomp.surface(t, patches()).catchments(), "Source"),
        (lambda t: yomp.coverage(yomp.surface(t, [WOOD, MARSH]), np.ones(t.shape), 3), "Source"),
        (lambda t: yomp.locate(t, np.ones(t.shape), 1, 3, existing=[WOOD], candidates=[MARSH, (9, 9)]), "Site"),
    ],
)
def test_a_map_outlines_areas(ask, name):
    found = ask(Terrain(friction=np.ones((20, 30))))
    assert [
        shapely.equals(*pair)
        for pair in zip([each.polygon for each in found._report().outlines], (WOOD, MARSH), strict=True)
    ] == [True] * 2
    assert (scene := compose(report_of(found))).borders and scene.border_name == f"{name} outline"


@pytest.mark.parametrize(("limit", "value"), [("_FINEST", 13), ("_MOST_EDGES", 10)])
def test_large_or_intricate_outlines_are_coarser(monkeypatch, limit, value):
    monkeypatch.setattr(outlines, limit, value)
    _, marsh = yomp.network(Terrain(friction=np.ones((20, 30))), patches())._report().outlines
    assert marsh.polygon.equals(shapely.box(20, 2, 28, 6))  # in steps of two cells
