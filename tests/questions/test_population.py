import pickle

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine

import yomp
from yomp._grid.point_style import PointStyle
from yomp._io.population import read_population
from yomp._questions.people import population, starting_cells
from yomp._questions.people.population import gather_population
from yomp._terrain.terrain import graph_of

UTM, CORNER = "EPSG:32636", Affine(100, 0, 600_000, 0, -100, 5_000_000)


def ground(friction, **rules):
    return graph_of(yomp.Terrain(friction=yomp.Grid(friction, transform=CORNER, crs=UTM), **rules))


def on_cells(graph, people):
    cells, counts, totals = pickle.loads(pickle.dumps(gather_population(graph, people))).census(graph)
    array = np.zeros(graph.georef.shape)
    array[tuple(cells.T)] = counts
    return array, totals


def cell_polygons(shape, transform, crs):
    boxes = [shapely.box(col, row, col + 1, row + 1) for row, col in np.ndindex(shape)]
    return geopandas.GeoSeries(boxes).affine_transform(transform.to_shapely()).set_crs(crs).to_crs(UTM).to_numpy()


@pytest.mark.filterwarnings("ignore:.*live off")
@pytest.mark.parametrize(
    ("transform", "crs", "error"),
    [
        (Affine(37, 0, 600_210, 0, -53, 4_999_800), UTM, 1e-5),
        (Affine(330, 0, 599_900, 0, 270, 4_998_100), UTM, 1e-5),
        (Affine(170, 0, 600_700, 0, -170, 4_999_900) @ Affine.rotation(30), UTM, 0.03),
        (Affine(0.0004, 0, 34.276, 0, -0.0004, 45.143), "EPSG:4326", 0.01),
        (Affine(0.004, 0, 34.27, 0, -0.003, 45.148), "EPSG:4326", 0.01),
    ],
)
def test_another_grid_is_shared_by_area_whatever_the_blocks(transform, crs, error, monkeypatch):
    graph, counts = ground(np.ones((20, 21))), np.random.default_rng(1).uniform(0, 9, (8, 9))
    given = yomp.Grid(counts, transform=transform, crs=crs)
    sources, targets = cell_polygons(counts.shape, transform, crs), cell_polygons((20, 21), CORNER, UTM)
    shares = shapely.area(shapely.intersection(targets[:, None], sources)) / shapely.area(sources)
    expected = (shares @ counts.ravel()).reshape(20, 21)
    whole, totals = on_cells(graph, given)
    assert np.abs(whole - expected).sum() < error * expected.sum()
    assert whole.sum() + totals.outside == pytest.approx(counts.sum(), rel=1e-12)
    assert (totals.outside == 0) == (shares.sum(axis=0).min() > 0.999)
    monkeypatch.setattr(population, "BLOCK_SIDE", 6)
    assert on_cells(graph, given)[0] == pytest.approx(whole)


def test_nobody_is_lost_at_the_date_line():
    graph = graph_of(
        yomp.Terrain(friction=yomp.Grid(np.ones((40, 40)), transform=Affine(2e4, 0, 4e5, 0, -2e4, 8.5e6), crs=32760))
    )
    counts = np.zeros((180, 360))
    counts[106, [0, 359]] = 5, 7
    array, totals = on_cells(graph, yomp.Grid(counts, transform=Affine(1, 0, -180, 0, -1, 90), crs=4326))
    assert (array.sum(), totals.outside) == (pytest.approx(12), 0)


@pytest.mark.filterwarnings("ignore:.*deep in barriers")
@pytest.mark.parametrize("seed", range(4))
def test_people_on_barriers_count_from_the_nearest_open_cell(seed, monkeypatch):
    random = np.random.default_rng(seed)
    is_open, counts = random.random((30, 40)) < [0.01, 0.6][seed % 2], random.integers(0, 3, (30, 40))
    graph = graph_of(yomp.Terrain(friction=yomp.Grid(np.where(is_open, 1, np.nan), cell_size=(10, 25))))
    people = gather_population(graph, counts).in_block(graph, graph.georef.window)
    distances = np.linalg.norm((people.homes[:, None] - np.argwhere(is_open)) * (10, 25), axis=2)
    assert is_open[tuple(people.cells.T)].all()
    assert people.moves == pytest.approx(distances.min(axis=1))
    whole, totals = on_cells(graph, counts)
    assert (whole.sum(), totals.moved) == (counts.sum(), counts[~is_open].sum())
    monkeypatch.setattr(population, "BLOCK_SIDE", 7)
    monkeypatch.setattr(starting_cells, "_TILE", 5)
    assert (on_cells(graph, counts)[0] == whole).all()


def test_kept_to_the_ways_people_count_from_the_nearest():
    graph = ground(np.ones((9, 9)), ways=[shapely.LineString([CORNER @ (0.5, 2.5), CORNER @ (8.5, 2.5)])], off_way=0)
    with pytest.warns(yomp.YompWarning, match="keeps to the ways, so 5 people .* up to 600 m"):
        array, _ = on_cells(graph, [yomp.Site((8, 4), 5), (2, 1)])
    assert (array[2, 4], array[2, 1]) == (5, 1)


def test_points_keep_to_their_bank_and_those_outside_are_reported(tmp_path):
    friction = np.ones((5, 5))
    friction[:, 2] = np.nan
    graph, points = ground(friction), [CORNER @ place for place in [(2.1, 1.5), (2.9, 1.5), (9, 9), (0.5, 0.5)]]
    frame = geopandas.GeoDataFrame({"Pop_2020": [3, 4, 5, None]}, geometry=shapely.points(points), crs=UTM).to_crs(4326)
    frame.to_file(tmp_path / "people.gpkg")
    frame.assign(lon=frame.geometry.x, lat=frame.geometry.y).drop(columns="geometry").to_csv(tmp_path / "people.csv")
    style = PointStyle.of(graph.georef, False, None)
    for given in (frame, *(read_population(tmp_path / name, style) for name in ("people.gpkg", "people.csv"))):
        with pytest.warns(yomp.YompWarning, match="5 of the 12 people"):
            array, totals = on_cells(graph, given)
        assert (array[1, 1], array[1, 3], totals[:3]) == (3, 4, (12, 5, 7))


@pytest.mark.parametrize(
    ("people", "message"),
    [
        (np.where(np.eye(3), -9999, 1), r"negative.*nodata.*nodata=-9999"),
        (np.full((3, 3), np.inf), "so large"),
        (np.full((3, 3), np.nan), "nobody"),
        ([], "nobody"),
        (np.ones((4, 4)), "shape"),
        ([yomp.Site((0, 0), -2)], "point 1 cannot be negative"),
        ([shapely.box(0, 0, 1, 1)], "Polygon"),
        ([(7, 7)], "Nobody .* lives on"),
        (yomp.Grid(np.ones((2, 2)), transform=CORNER), "no CRS"),
        ("people.tif", "yomp.read"),
    ],
)
def test_bad_people_are_refused(people, message):
    with pytest.raises(yomp.InputError, match=message):
        on_cells(ground(np.ones((3, 3))), people)
