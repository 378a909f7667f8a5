"""KML, clock times and time units in files, and writing grids and lists of routes."""

import csv
from datetime import datetime
from pathlib import Path

import geopandas
import gpxpy
import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_allclose, assert_array_equal
from samples import LON_LAT, hills

import yomp
from yomp import Grid, InputError, LonLat, Site, Terrain

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")
START, NAME = "2027-06-21T07:30-04:00", "Col <b>&</b> 峠 ]]>"


@pytest.fixture(scope="module")
def terrain():
    heights = hills()
    heights[:, 95] = heights[36:39, 44:47] = np.nan
    return Terrain(elevation=Grid(heights, transform=LON_LAT, crs=4326))


@pytest.fixture(scope="module")
def tour(terrain):
    return yomp.tour(terrain, (40, 50), [Site((30, 40), name=NAME, visit=600), (0, 0), LonLat(12, 47)], "2h")


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_kml_holds_what_geojson_does(here, terrain, tour):
    for result in (yomp.reach(terrain, (40, 50), "1h"), yomp.surface(terrain, [(4, 5), (60, 9)]).catchments(), tour):
        yomp.write(result, "a.kml", start_time=START)
        kml, wanted = geopandas.read_file("a.kml"), geopandas.GeoDataFrame.from_features(result)
        assert list(kml["Name"]) == list(wanted["name"])
        assert (shapely.hausdorff_distance(kml.geometry.values, wanted.geometry.values) < 1e-6).all()
    text = Path("a.kml").read_text("utf-8")
    assert all(part in text for part in ("<when>2027-06-21T07:30:00-04:00", "Turn round by 09:", "&amp;lt;b&amp;gt;"))
    with pytest.raises(InputError, match="KML needs WGS 84"):
        yomp.write(yomp.route(Terrain(friction=[[1, 1]]), (0, 0), (0, 1)), "b.kml")


def test_a_tours_table_gains_columns_at_its_end(here, tour):
    yomp.write(tour, "a.csv", start_time=START)
    stop, home, far, outside = rows_of("a.csv")
    old = "stop site name prize arrival left cost length ascent skipped"
    assert " ".join(stop) == f"{old} row col lon lat mgrs turnaround clock turnaround_clock"
    assert (stop["row"], far["col"], far["clock"]) == ("30", "0", "")
    assert [float(outside[key]) for key in ("lon", "lat")] == pytest.approx([12, 47])
    assert (datetime.fromisoformat(home["clock"]) - datetime.fromisoformat(START)).seconds == round(tour.cost)


def test_time_units(here, terrain, tour):
    found, way = yomp.surface(terrain, [(4, 5), (60, 9)]), tour.legs[0].route
    for name in ("a.tif", "a.npy", "a.gpkg"):
        yomp.write(found, name, time_unit="min")
    with rasterio.open("a.tif") as dataset:
        assert dataset.units == ("min",)
        assert_allclose(np.nan_to_num(dataset.read(1), nan=np.inf), found.values / 60)
    assert_allclose(np.load("a.npy"), found.values / 60)
    assert geopandas.read_file("a.gpkg").set_index("name").loc["30 min", ["level", "unit"]].tolist() == [30, "min"]
    yomp.write(found.catchments(), "a.npy", time_unit="min")
    assert_array_equal(np.load("a.npy"), found.nearest)
    yomp.write(way, "a.csv", time_unit="h", start_time=START)
    assert float(rows_of("a.csv")[-1]["hours"]) == way.cost / 3600
    yomp.write(tour, "a.csv", time_unit="minutes")
    assert [rows_of("a.csv")[1][key] for key in ("arrival", "unit")] == [str(tour.legs[-1].arrival / 60), "min"]
    yomp.write(costs := yomp.matrix(terrain, [(1, 1), (9, 9)]), "a.csv", time_unit="min")
    assert rows_of("a.csv")[0] == {"from (min)": "1", "1": "0.0", "2": str(costs.costs[0, 1] / 60)}
    for result, unit, said in ((way, "d", "s, min or h"), (Grid([[1]]), "h", "needs costs in seconds")):
        with pytest.raises(InputError, match=said):
            yomp.write(result, "a.tif", time_unit=unit)


@pytest.mark.parametrize("suffix", ["tif", "zarr", "npy"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", ">f8"])
def test_a_grid_comes_back_as_it_was(here, suffix, dtype):
    values = (np.arange(70 * 90).reshape(70, 90) % 256).astype(dtype)
    if values.dtype.kind == "f":
        values[1, :2] = np.nan, np.inf
    yomp.write(Grid(values, transform=LON_LAT, crs=4326), f"a.{suffix}")
    assert_array_equal((grid := yomp.read(f"a.{suffix}")).values, values)
    assert suffix == "npy" or (grid.transform.almost_equals(LON_LAT) and grid.crs.to_epsg() == 4326)
    with pytest.raises(InputError, match="is an input"):
        yomp.write(grid, f"a.{suffix}")


def test_a_list_of_routes(here, terrain):
    found = yomp.routes(terrain, [((1, 1), (1, 99)), ((1, 1), (20, 20)), ((50, 50), (70, 10))])
    for suffix in ("geojson", "gpkg", "kml", "gpx", "csv", "html"):
        yomp.write(found, f"a.{suffix}", start_time=START)
    for name in ("a.geojson", "a.gpkg"):
        assert_allclose(geopandas.read_file(name)["cost"], [np.nan, found[1].cost, found[2].cost])
    assert list(geopandas.read_file("a.kml")["Name"])[-2:] == ["Route 2", "Route 3"]
    assert [track.name for track in gpxpy.parse(Path("a.gpx").read_text()).tracks] == ["Route 2", "Route 3"]
    last = {row["route"]: row["distance"] for row in rows_of("a.csv")}
    assert last == {"0": "", "1": str(found[1].length), "2": str(found[2].length)}
    other = yomp.route(Terrain(friction=[[1, 1]]), (0, 0), (0, 1))
    for wrong, said in (([None], "no route"), ([[1, 2]], "only routes"), ([*found, other], "differ")):
        with pytest.raises(InputError, match=said):
            yomp.write(wrong, "b.csv")
