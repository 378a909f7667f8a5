"""The network command, and files of areas as the ends of ways."""

import csv

import geopandas
import gpxpy
import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_array_equal

import yomp
from yomp._text.quantities import listed_levels

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")


@pytest.fixture
def sites(dem):
    shapes = [shapely.box(10.01, 45.98, 10.02, 45.99), shapely.Point(10.0805, 45.9505), shapely.Point(10.0305, 45.9305)]
    table = geopandas.GeoDataFrame({"name": ["Wood", "=Hut", "Tarn"]}, geometry=shapes, crs=4326)
    table.to_crs(32632).to_file("sites.gpkg")
    table.iloc[:1].to_file("old wood.geojson")
    return geopandas.read_file("sites.gpkg")


def test_every_output(cli, sites):
    outputs = " ".join(f"-o net.{suffix}" for suffix in ("tif", "csv", "geojson", "gpkg", "gpx", "kml", "png", "html"))
    said = cli(f"network --elevation dem.tif --sites sites.gpkg --links all --json {outputs}").json
    terrain = yomp.Terrain(elevation=yomp.read("dem.tif"))
    found, costs = yomp.network(terrain, sites, links="all"), yomp.matrix(terrain, sites).costs
    assert (said["links"], said["costs"], said["cost"]) == (found.links.tolist(), found.costs.tolist(), found.cost)
    with rasterio.open("net.tif") as raster:
        assert (raster.descriptions, raster.nodata) == (("traffic",), 0)
        assert_array_equal(raster.read(1), found.traffic)
    with open("net.csv", newline="") as file:  # noqa: PTH123
        header, first, *rest = csv.reader(file)
    assert header == ["from", "to", "cost", "cost_out", "cost_back", "unit", "from_index", "to_index"]
    assert (first[:2], len(rest)) == (["Wood", "'=Hut"], 2)
    assert first[2:] == list(map(str, [found.costs[0], costs[0, 1], costs[1, 0], "s", 0, 1]))
    yomp.write(found, "hours.gpkg", time_unit="h")
    assert geopandas.read_file("hours.gpkg", layer="ways")["cost_back"][0] == pytest.approx(costs[1, 0] / 3600)
    for lines in (geopandas.read_file("net.geojson")[:3], geopandas.read_file("net.gpkg", layer="ways")):
        assert lines["to"].tolist() == ["=Hut", "Tarn", "Tarn"]
        assert np.allclose(lines["cost"], found.costs) and lines.geometry[0].equals_exact(found.routes[0].line, 1e-6)
    with open("net.gpx") as file:  # noqa: PTH123
        walk = gpxpy.parse(file)
    assert (sum(len(track.segments) for track in walk.tracks), len(walk.waypoints)) == (3, 3)


def test_too_many_lines_are_refused_before_any_search(cli, dem, here, monkeypatch):
    cells = [(row, col) for row in range(20) for col in range(50)]
    (here / "many.csv").write_text("row,col\n" + "".join(f"{row},{col}\n" for row, col in cells))
    found = yomp.network(yomp.Terrain(friction=np.ones((5, 50))), cells[:201], links="all")
    monkeypatch.setattr("yomp._search.in_memory.Search", None)
    said = cli("network --elevation dem.tif --sites many.csv --links all -o net.gpkg", status=2).err
    assert "499,500 links are too many to write as lines" in said and "--links 4" in said
    with pytest.raises(yomp.InputError, match="20,100 links are too many"):
        yomp.write(found, "net.geojson")
    for name in ("net.png", "net.html", "net.csv"):
        yomp.write(found, name)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("--links 0", "links must be tree, all, or a whole number"),
        ("--links some", "not 'some'"),
        ("--cluster local --block-size 64", "takes no --block-size"),
        ("-o sites.gpkg --overwrite", "input"),
    ],
)
def test_refusals(cli, sites, more, said):
    assert said in cli(f"network --elevation dem.tif --sites sites.gpkg {more}", status=2).err


def test_files_as_ends(cli, sites):
    costs = cli("matrix --elevation dem.tif --sources sites.gpkg --json").json["costs"]
    for command in ("route", "corridor"):
        way = cli(f"{command} --elevation dem.tif --json --from 10.0805,45.9505 --to old wood.geojson").json
        assert way["cost"] == pytest.approx(costs[1][0], rel=0.03)  # its sides are on the edges of cells
    assert cli("route --elevation dem.tif --json --from sites.gpkg#sites --to 10.0305,45.9305").json["cost"] == 0
    assert "wod.gpkg" in cli("route --elevation dem.tif --from wod.gpkg --to 10.0305,45.9305", status=2).err
    overwriting = "route --elevation dem.tif --from sites.gpkg --to 10.03,45.93 -o sites.gpkg --overwrite"
    assert "input" in cli(overwriting, status=2).err


def test_sites_from_a_raster(cli, dem):
    grid = yomp.read("dem.tif")
    ids = np.zeros(grid.shape, np.int32)
    ids[5:9, 5:9], ids[30:34, 40:50] = 3, 7
    yomp.write(yomp.Grid(ids, transform=grid.transform, crs=grid.crs), "ids.tif")
    said = cli("network --elevation dem.tif --sites ids.tif --json -o net.geojson").json
    costs = cli("matrix --elevation dem.tif --sources ids.tif --json").json["costs"]
    assert (said["sites"], said["cost"]) == (["3", "7"], pytest.approx(np.sum(costs) / 2))


def test_thousands_in_levels_are_not_taken_for_more_levels():
    assert listed_levels("1,000;2,000", commas_part=True) == ["1,000", "2,000"]
    with pytest.raises(yomp.InputError, match="commas part the levels"):
        listed_levels("1,000", commas_part=True)
