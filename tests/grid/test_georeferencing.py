"""Ground lengths, warping and vector barriers."""

import geopandas
import numpy as np
import pyproj
import pytest
import shapely
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from samples import LON_LAT, hills

import yomp
from yomp import Grid, InputError, LonLat, Terrain, YompWarning

GEOD = pyproj.Geod(ellps="WGS84")


def centred(crs, lon, lat, side, width, height=None, angle=0):
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(lon, lat)
    scaled = Affine.rotation(angle) @ Affine.scale(width, height or -width)
    return Affine.translation(x, y) @ scaled @ Affine.translation(-side / 2, -side / 2)


def step_lengths(transform, crs):
    terrain = Terrain(friction=Grid(np.ones((3, 3)), transform=transform, crs=crs))
    return yomp.surface(terrain, [(1, 1)]).values[[1, 0], [2, 1]]


def test_known_lengths():
    assert_allclose(step_lengths(centred(4326, 10, 60, 3, 0.001), 4326), [55.80, 111.41], atol=0.005)
    assert_allclose(step_lengths(centred(3857, 10, 60, 3, 100), 3857), [50, 50], rtol=3e-3)
    assert_allclose(step_lengths(centred(2263, -74, 40.7, 3, 100), 2263), [30.48006] * 2, rtol=1e-6)
    assert_allclose(step_lengths(centred(32632, 9, 46, 3, 30, 20, angle=25), 32632), [30, 20], rtol=1e-12)


@pytest.mark.parametrize(
    ("crs", "lon", "lat", "cell", "angle"),
    [("ESRI:54008", 100, 50, 2000, 0), ("EPSG:3413", -40, 55, 3000, 0), ("EPSG:4326", 5, 65, 0.02, 30)],
)
def test_lengths_that_vary_from_cell_to_cell(crs, lon, lat, cell, angle):
    transform = centred(crs, lon, lat, 150, cell, angle=angle)
    terrain = Terrain(
        friction=Grid(
            np.random.default_rng(0).choice([1, np.inf], (150, 150), p=[0.9, 0.1]), transform=transform, crs=crs
        )
    )
    way = yomp.route(terrain, terrain.snap((3, 3)), terrain.snap((140, 146)))
    lons, lats = np.transpose(way.__geo_interface__["features"][0]["geometry"]["coordinates"])
    assert way.cost == pytest.approx(GEOD.line_length(lons, lats), rel=2e-5) == way.length


def test_a_world_map_with_corners_off_the_earth():
    world = Grid(np.ones((90, 180)), transform=(200400, 0, -18036000, 0, -200400, 9018000), crs="ESRI:54009")
    assert yomp.route(Terrain(friction=world), LonLat(0, 1), LonLat(90, 1)).cost == pytest.approx(1e7, rel=0.03)


@pytest.mark.parametrize(
    ("crs", "width", "height", "angle"),
    [(32618, 30, None, 0), (2263, 100, None, 0), (3857, 40, None, 0), (32618, 30, 30, 0), (32618, 25, -32, 20)],
)
def test_one_landscape_on_any_grid(crs, width, height, angle):
    def times(crs, transform):
        cols, rows = np.meshgrid(np.arange(400) + 0.5, np.arange(400) + 0.5)
        lons, lats = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*(transform @ (cols, rows)))
        heights = Grid(300 * np.sin((lons + 74) * 50) * np.cos((lats - 40.7) * 60), transform=transform, crs=crs)
        places = [LonLat(-74.03, 40.68), LonLat(-73.97, 40.725), LonLat(-73.975, 40.68)]
        return yomp.matrix(Terrain(elevation=heights, neighbours=16, model="rees"), places).costs

    expected = times(4326, centred(4326, -74, 40.7, 400, 0.00036, -0.00027))
    # Turning the grid changes which headings its moves favour.
    assert_allclose(
        times(crs, centred(crs, -74, 40.7, 400, width, height, angle)), expected, rtol=0.05 if angle else 0.02
    )


def test_degrees_without_a_crs_are_not_walked_in():
    with pytest.raises(InputError, match="crs='EPSG:4326'"):
        Terrain(elevation=Grid(hills(), transform=LON_LAT))
    with pytest.raises(InputError, match="pass 90"):
        Terrain(elevation=Grid(hills(), transform=(30, 0, 5e5, 0, -30, 5e6), crs=4326))


def test_longitudes_from_0_to_360_and_failed_transforms():
    terrain = Terrain(friction=Grid(np.ones((9, 9)), transform=(1, 0, 280, 0, -1, 50), crs=4326))
    way = yomp.route(terrain, LonLat(-79.5, 49.5), LonLat(281.5, 49.5))
    assert_allclose(way.__geo_interface__["features"][0]["geometry"]["coordinates"], [[-79.5, 49.5], [-78.5, 49.5]])
    utm = Terrain(friction=Grid(np.ones((9, 9)), transform=centred(32632, 9, 46, 9, 30), crs=32632))
    with pytest.raises(InputError, match="outside"):
        yomp.route(utm, LonLat(9, 146), (0, 0))


def test_classes_are_warped_without_inventing_any():
    classes = np.where(np.arange(400) < 200, 11, 41) * np.ones((400, 1))
    cover = Grid(classes, transform=centred(32632, 10.05, 45.96, 400, 30), crs=32632)
    with pytest.raises(InputError, match="lacks: 41"):
        cover.reclassify({11: 1})
    with pytest.warns(YompWarning, match="warped .* nearest neighbour"):
        terrain = Terrain(
            elevation=Grid(hills() * 0, transform=LON_LAT, crs=4326), friction=cover.reclassify({11: 1, 41: 5})
        )
    west, east = (yomp.route(terrain, (40, col), (40, col + 45)).cost for col in (2, 52))
    assert east == pytest.approx(5 * west)


def test_a_thin_wall_survives_warping_to_coarser_cells():
    wall = Grid(np.arange(1000) == 503 * np.ones((800, 1)), transform=LON_LAT @ Affine.scale(0.1), crs=4326)
    with pytest.warns(YompWarning, match="warped"):
        terrain = Terrain(elevation=Grid(hills(), transform=LON_LAT, crs=4326), barriers=wall)
    assert yomp.surface(terrain, [(0, 0)]).reachable == 80 * 50


@pytest.mark.parametrize("neighbours", [8, 16])
@pytest.mark.parametrize("seed", range(12))
def test_a_barrier_line_cannot_be_crossed_even_at_corners(seed, neighbours):
    rng = np.random.default_rng(seed)
    bends = rng.integers(4, 26, (3, 2)) + (rng.random((3, 2)) if seed % 2 else 0)
    wall = shapely.LineString([(-1, -1), (31, 31)] if seed == 0 else [(-1, -1), *np.sort(bends, axis=0), (31, 31)])
    terrain = Terrain(friction=np.ones((30, 30)), barriers=wall, diagonals="any", neighbours=neighbours)
    assert yomp.surface(terrain, [(0, 0)]).values[29, 29] == np.inf


@pytest.mark.parametrize("seed", range(20))
def test_a_polygon_closes_exactly_the_cells_it_enters(seed):
    corners = np.random.default_rng(seed).uniform(1, 25, (3, 2))
    polygon = shapely.Polygon(corners.round() if seed % 2 else corners) if seed else shapely.box(3, 3, 6, 9)
    rows, cols = np.mgrid[:20, :20]
    expected = shapely.area(shapely.box(cols, 19 - rows, cols + 1, 20 - rows) & polygon) > 1e-12
    found = yomp.surface(Terrain(friction=np.ones((20, 20))), [polygon])
    assert_array_equal(found.values == 0, expected)


def test_sources_from_geopandas_and_rasters():
    terrain = Terrain(friction=Grid(np.ones((80, 100)), transform=LON_LAT, crs=4326))
    shapes = [shapely.Point(10.0055, 45.9945), shapely.LineString([(10.0905, 45.9), (10.0905, 46.1)])]
    from_shapes = yomp.surface(terrain, geopandas.GeoDataFrame(geometry=shapes, crs=4326).to_crs(32632))
    marks = np.zeros((80, 100))
    marks[5, 5], marks[:, 90] = 7, 9
    from_raster = yomp.surface(terrain, Grid(marks))
    assert_array_equal(from_shapes.values, from_raster.values)
    assert_array_equal(from_shapes.nearest, from_raster.nearest)
    assert from_raster.nearest[5, [5, 95]].tolist() == [0, 1]


def test_xarray_both_ways():
    found = yomp.surface(Terrain(elevation=Grid(hills(), transform=LON_LAT, crs=4326)), [(3, 4)])
    array = found.to_xarray()
    assert array.sel(x=10.0045, y=45.9965, method="nearest") == 0
    again = Terrain(friction=array[10:, 20:].T)
    assert again.crs == "EPSG:4326"
    assert again.transform.almost_equals(LON_LAT @ Affine.translation(20, 10))
    assert Grid(array).transform.almost_equals(LON_LAT)


def test_a_geodataframe_brings_its_columns():
    terrain = Terrain(speed=Grid(np.full((80, 100), 4), transform=LON_LAT, crs=4326))
    columns = {"Name": ["A", None], "prize": [3, 4], "visit": ["5min", None], "start_cost": [600, np.nan]}
    points = geopandas.GeoDataFrame(columns, geometry=shapely.points([[10.0005, 45.9995], [10.05, 45.95]]), crs=4326)
    tour = yomp.tour(terrain, (9, 9), points, "8h")
    assert (tour.score, {leg.name for leg in tour.legs}) == (7, {"A", "Site 2", "Home"})
    assert tour.cost == pytest.approx(sum(leg.cost for leg in tour.legs) + 300)
    assert yomp.surface(terrain, points).values[0, 0] == 600
    assert yomp.orienteer(yomp.matrix(terrain, points.geometry), 1, 1e6).score == 2


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        (4326, (0.1, 0, 100, 0, -0.1, 11)),
        (4326, (0.1, 0, 280, 0, -0.1, 11)),
        (32632, (11_000, 0, 390_000, 0, -11_000, 1_215_500)),
    ],
)
def test_a_barrier_that_spans_the_world(crs, transform):
    band = geopandas.GeoSeries([shapely.box(-180, 9.95, 180, 10.05)], crs=4326)
    terrain = Terrain(friction=Grid(np.ones((20, 20)), transform=transform, crs=crs), barriers=band)
    assert yomp.surface(terrain, [(0, 0)]).reachable == 9 * 20


@pytest.mark.parametrize("crs", [4326, 3857])
def test_shapes_that_miss_the_raster(crs):
    friction = Grid(np.ones((80, 100)), transform=LON_LAT, crs=4326)
    far = geopandas.GeoSeries([shapely.box(50, 5, 51, 6)], crs=4326).to_crs(crs)
    with pytest.warns(YompWarning, match="close no cell"):
        terrain = Terrain(friction=friction, barriers=far)
    with pytest.raises(InputError, match="lies outside"):
        yomp.surface(terrain, far)
