"""The cycling model, and land classes that are walked, cycled or driven, against plain twins."""

import functools
import itertools
import math
import pickle

import naive
import numpy as np
import pytest
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from samples import hills, save_tif

import yomp
from yomp import Grid, InputError, Terrain
from yomp._io.lookups import apply_classes
from yomp._terrain.compiled_model import CompiledModel
from yomp._terrain.line_costs import piece_costs
from yomp._terrain.models import as_model
from yomp._terrain.terrain import graph_of
from yomp.cluster._workspace import _of_graph

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")
CLASSES = {0: (0, "walk"), 1: (4, "walk"), 2: (12, "cycle"), 3: (30, "drive"), 4: (7, "cycle")}
CELL = 30


@functools.cache
def cycling_speed(slope, level_kmh):
    def power(speed, slope):
        return (90 * 9.81 * (0.008 + slope) + 0.5 * 1.2 * 0.6 * speed**2) * speed

    low, high = 0, 2 * (level := level_kmh / 3.6)
    held = power(level, 0)
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if power(middle, slope) > held else (middle, high)
    return max(high, min(level_kmh, 4) / 3.6 * math.exp(-3.5 * max(slope, 0)))


class Twin(naive.Lines):
    def __init__(self, heights, cover, neighbours, model=naive.tobler, **rules):
        passable = np.where(cover > 0, 1, np.nan)
        given = {"elevation": heights, "friction": passable, "cell_size": (CELL, CELL), "model": lambda *_: 0} | rules
        super().__init__(**given)
        self.cover, self.walker, self.is_any_angle = cover, model, neighbours == "any"
        self.moves = self.moves if self.is_any_angle else naive.MOVES[neighbours]

    def seconds(self, cell, rise, run):
        kmh, mode = CLASSES[self.cover[cell]]
        if mode == "walk":
            return self.walker(rise, run) / self.walker(0, 1) * 3.6 / kmh
        return run * 3.6 / kmh if mode == "drive" else run / cycling_speed(rise / run, 15) * 15 / kmh

    def step(self, a, b):
        if (naive.Lines if self.is_any_angle else naive.Graph).step(self, a, b) == math.inf:
            return math.inf
        count = math.ceil(np.abs(np.subtract(a, b)).max() - 1e-9)
        cuts, run = np.linspace(a, b, count + 1).tolist(), CELL * math.dist(a, b) / count
        return sum(
            share * self.seconds(cell, self.height(head) - self.height(tail), run)
            for tail, head in itertools.pairwise(cuts)
            for cell, share in (naive.cells_along(tail, head) if self.is_any_angle else naive.cells_along(a, b))
        )


def land(seed, rows=19, cols=21):
    random = np.random.default_rng(seed)
    heights = random.normal(0, 1, (rows, cols)).cumsum(axis=0) + random.normal(0, 2, (rows, cols)).cumsum(axis=1)
    cover = random.choice(5, (rows, cols), p=[0.06, 0.34, 0.2, 0.2, 0.2]).astype(float)
    heights[5, 7] = cover[7, 5] = np.nan
    cover[:3, :3] = cover[-3:, -3:] = 1
    return heights, cover


def terrain_of(heights, cover, classes=CLASSES, **rules):
    return Terrain(elevation=Grid(heights, cell_size=CELL), speed=Grid(cover).reclassify(classes), **rules)


def costs(terrain, **question):
    return yomp.surface(terrain, [(1, 1)], **question).values


@pytest.mark.parametrize(("name", "kmh"), [("cycling", 15), ("cycling:2", 2), ("cycling:20", 20), ("cycling:100", 100)])
def test_a_cyclist_holds_the_power_of_the_level_speed(name, kmh):
    slopes = [-3, *np.linspace(-0.4, 0.4, 321), 3]
    speeds = 1 / CompiledModel(as_model(name)).costs(slopes, 1)
    assert_allclose(speeds, [cycling_speed(slope, kmh) for slope in slopes], rtol=1e-11)
    assert speeds[[0, 161]] * 3.6 == pytest.approx([2 * kmh, kmh])


@pytest.mark.parametrize("name", ["cycling:0", "cycling:-5", "cycling:inf", "cycling:500"])
def test_a_level_speed_must_be_possible(name):
    with pytest.raises(InputError, match="1 to 100 km/h"):
        as_model(name)


@pytest.mark.parametrize("direction", ["out", "back"])
@pytest.mark.parametrize("neighbours", [4, 8, 16, "any"])
def test_surfaces_and_routes_match_the_twin(neighbours, direction):
    heights, cover = land(len(direction))
    rules = {"diagonals": "strict", "max_step": 6} if direction == "back" else {}
    terrain = terrain_of(heights, cover, neighbours=neighbours, **rules)
    twin = Twin(heights, cover, neighbours, **rules)
    expected = twin.dijkstra([(1, 1)], back=direction == "back")
    assert np.isfinite(expected).mean() > 0.5
    assert_allclose(costs(terrain, direction=direction), expected, rtol=1e-9)
    far = tuple(np.argwhere(np.isfinite(expected))[-1].tolist())
    way = yomp.route(terrain, *((far, (1, 1)) if direction == "back" else ((1, 1), far)))
    if neighbours == "any":
        points = np.array([(~terrain.transform @ point)[::-1] for point in way.line.coords]).round(9) - 0.5
        assert way.cost == pytest.approx(twin.path_cost(points))
        assert way.cost <= expected[far] * (1 + 1e-9)
    else:
        assert way.cost == pytest.approx(expected[far], rel=1e-9)


def test_pieces_of_line_match_the_twin():
    heights, cover = land(1)
    starts = np.random.default_rng(1).uniform(3, 15, (200, 2))
    ends = starts + np.random.default_rng(2).uniform(-3, 3, (200, 2))
    twin = Twin(heights, cover, "any")
    expected = [twin.step(*pair) for pair in zip(starts.tolist(), ends.tolist(), strict=True)]
    assert_allclose(piece_costs(graph_of(terrain_of(heights, cover)), starts, ends), expected, rtol=1e-9)


@pytest.mark.parametrize("neighbours", [16, "any"])
def test_a_slope_that_stops_a_walker_stops_no_car(neighbours):
    heights, rules = np.array([[0, 0, 30, 60]]), {"model": {-0.5: 2, 0: 5, 0.5: 2}, "neighbours": neighbours}
    found = yomp.surface(terrain_of(heights, np.array([[3, 3, 3, 1]]), **rules), [(0, 0)])
    assert_allclose(found.values, [[0, 3.6, 7.2, math.inf]])


@pytest.mark.parametrize("neighbours", [8, "any"])
def test_the_lower_bound_allows_for_a_cyclists_descent(neighbours):
    heights = np.tile(np.arange(60.0)[::-1] * 3, (40, 1))
    terrain = terrain_of(heights, np.full((40, 60), 2), {2: (12, "cycle")}, neighbours=neighbours)
    graph, pace = graph_of(terrain), 3.6 / 24
    assert graph.rule.least_rates(graph.layers)[1] * graph.layers.least_weight <= CELL * pace * (1 + 1e-12)
    assert yomp.route(terrain, (20, 0), (20, 59)).cost == pytest.approx(59 * CELL * pace)


@pytest.mark.parametrize("rules", [{}, {"max_slope": 12}, {"friction": np.full((19, 21), 1.5)}], ids=len)
def test_replace_keeps_the_modes(rules):
    heights, cover = land(2)
    terrain, driven, raised = terrain_of(heights, cover, **rules), cover == 3, heights + 2 * (cover == 3)
    slower = terrain_of(heights, cover, CLASSES | {3: (9, "drive")}, **rules)
    assert_array_equal(costs(terrain.replace(driven, speed=9)), costs(slower))
    assert_array_equal(
        costs(terrain.replace(driven, elevation=raised[driven])), costs(terrain_of(raised, cover, **rules))
    )


def warped(classes=CLASSES):
    speed = yomp.read("cover.tif").reclassify(classes)
    return Terrain(elevation=yomp.read("dem.tif"), speed=speed)


@pytest.fixture
def files(here):
    heights, cover = hills(60, 70), land(3, 30, 35)[1]
    save_tif("dem.tif", heights, Affine(CELL, 0, 5e5, 0, -CELL, 5e6), "EPSG:32632")
    save_tif("cover.tif", cover, Affine(2 * CELL, 0, 5e5, 0, -2 * CELL, 5e6), "EPSG:32632")
    return heights, cover.repeat(2, axis=0).repeat(2, axis=1)


def read_lazily(monkeypatch):
    for module in ("_grid.grid", "_terrain.layers", "_io.reading"):
        monkeypatch.setattr(f"yomp.{module}.EAGER_CELLS", 0)


def test_modes_are_warped_and_read_by_window(files, monkeypatch):
    read_lazily(monkeypatch)
    terrain, (heights, cover) = pickle.loads(pickle.dumps(warped())), files
    assert graph_of(terrain).layers.is_lazy
    assert sum("was warped" in said for said in graph_of(terrain).layers.warnings) == 1
    assert_array_equal(costs(terrain), costs(terrain_of(heights, cover)))
    slower = terrain_of(heights, cover, CLASSES | {3: (9, "drive")})
    assert_array_equal(costs(terrain.replace(cover == 3, speed=9)), costs(slower))


@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_work_folder_tells_modes_apart(files, is_lazy, monkeypatch):
    if is_lazy:
        read_lazily(monkeypatch)
    plain = {key: kmh for key, (kmh, _) in CLASSES.items()}
    tables = plain, plain | {3: (30, "WALKING")}, CLASSES, CLASSES | {3: (30, "cycle")}
    hashes = [_of_graph(graph_of(warped(table)))["layers"] for table in tables]
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3


def test_modes_change_nothing_without_heights():
    speed = Grid(np.full((2, 3), 2), cell_size=10).reclassify({2: (36, "cycle")})
    assert yomp.route(Terrain(speed=speed), (0, 0), (0, 2)).cost == pytest.approx(2)


def test_modes_are_those_of_the_classes_as_they_were():
    cover = np.full((1, 2), 3)
    speed = Grid(cover).reclassify(CLASSES)
    cover[:] = 1
    terrain = Terrain(elevation=Grid([[0, 9]], cell_size=CELL), speed=speed)
    assert yomp.route(terrain, (0, 0), (0, 1)).cost == pytest.approx(3.6)


def test_an_accessmod_scenario_is_read_as_it_is(here):
    rows = '0,Water,0,\n1,"Grass, tall",4,WALKING\n2,Track,12,BICYCLING\n3,Road,30,MOTORIZED\n4,Path,7, Cycle\n'
    (here / "scenario.csv").write_text("class,label,speed,mode\n" + rows)
    heights, cover = land(4)
    role, speed = apply_classes(Grid(cover, cell_size=CELL), "scenario.csv")
    assert_array_equal(costs(Terrain(elevation=heights, **{role: speed})), costs(terrain_of(heights, cover)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class,speed,mode\n1,4,boat", r"2, column 'mode': There is no mode 'boat'"),
        ("class,speed,mode\n1,4,\n1,4,drive", "listed twice, with different modes"),
        ("class,friction,mode\n1,4,drive", "a mode needs a speed"),
    ],
)
def test_bad_modes_in_a_table(here, text, message):
    (here / "classes.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        apply_classes(Grid([[1]]), "classes.csv")


def test_bad_modes_in_python():
    with pytest.raises(InputError, match="no mode 'boat'"):
        Terrain(speed=Grid([[1]]).reclassify({1: (4, "boat")}))
    with pytest.raises(InputError, match="friction layer has modes"):
        Terrain(friction=Grid([[1]]).reclassify({1: (4, "drive")}))
    with pytest.raises(InputError, match="a speed and a mode"):
        Grid([[1]]).reclassify({1: ("drive", 4)})
