"""The flags for trails and roads, and what outputs say of them."""

import csv
import json

import gpxpy
import numpy as np
import pyogrio
import pytest
import rasterio
from pages import data_in
from samples import save_town

ROUTE = "route --elevation dem.tif --from 10.0105,45.9605 --to 10.0805,45.9405"
NAME = "=Rue <b>$1$"


@pytest.fixture
def town(dem):
    return save_town(dem.with_name("town.osm"), NAME)


@pytest.mark.parametrize("flag", ["--off-way 0", "--travel car", "--max-grade 2", "--way-classes a.csv"])
def test_flags_for_ways_need_ways(cli, dem, flag):
    assert f"{flag.split()[0]} needs ways" in cli(f"{ROUTE} {flag}", status=2).err


def test_osm_is_short_for_ways_and_barriers(cli, town):
    short = cli(f"{ROUTE} --osm town.osm --json").json
    assert short == cli(f"{ROUTE} --ways town.osm --barriers town.osm --json").json
    assert 0 < short["on_ways"] < short["length"]
    cli(f"{ROUTE} --barriers town.osm", status=1)


def test_a_car_keeps_to_the_ways_unless_told_otherwise(cli, town):
    kept = cli(f"{ROUTE} --osm town.osm --travel car --json").json
    assert kept["on_ways"] == pytest.approx(kept["length"])
    free = cli(f"{ROUTE} --osm town.osm --travel car --off-way 1 --json").json
    assert free["on_ways"] < free["length"] - 1000


def test_files_of_ways_are_never_replaced(cli, dem, here):
    (here / "a.geojson").write_text('{"type": "LineString", "coordinates": [[10.01, 45.96], [10.08, 45.96]]}')
    assert "input" in cli(f"{ROUTE} --ways a.geojson -o a.geojson --overwrite", status=2).err
    assert "OpenStreetMap" not in cli(f"{ROUTE} --ways a.geojson").out


def test_outputs_name_the_stretches_and_give_credit(cli, town, here):
    outputs = " ".join(f"-o a.{kind}" for kind in ("csv", "gpx", "geojson", "gpkg", "tif", "png", "html"))
    assert cli(f"{ROUTE} --osm town.osm {outputs}").out.count("OpenStreetMap") == 1
    rows = list(csv.DictReader((here / "a.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["on_way"], row["way"]) for row in rows} == {("1", f"'{NAME}"), ("0", "")}
    track = gpxpy.parse((here / "a.gpx").read_text("utf-8"))
    assert NAME in [point.name for point in track.waypoints]
    assert track.waypoints[-1].name.startswith("Off the ways for")
    collection = json.loads((here / "a.geojson").read_text())
    whole, *others = (feature["properties"] for feature in collection["features"])
    stretches = [entry for entry in others if entry["kind"] == "stretch"]
    assert np.sum([entry["cost"] for entry in stretches]) == pytest.approx(whole["cost"])
    layer = pyogrio.read_info("a.gpkg", layer="stretches")
    assert layer["features"] == len(stretches)
    with rasterio.open("a.tif") as raster:
        tags = raster.tags()
    credits = rows[0]["attribution"], track.copyright_author, collection["attribution"], layer["layer_metadata"], tags
    for credit in (*credits, (here / "a.png").read_bytes(), (here / "a.html").read_text("utf-8")):
        assert "OpenStreetMap" in str(credit)


def test_barriers_alone_are_credited(cli, town):
    found = cli("route --elevation dem.tif --barriers town.osm --from 10.01,45.96 --to 10.02,45.95 --json").json
    assert "OpenStreetMap" in found["attribution"]


@pytest.mark.parametrize(
    "question",
    [
        "reach --from 10.0105,45.9605 --budget 2h -o a.gpx",
        "surface --from 10.0105,45.9605 -o a.tif",
        "matrix --sources sites.csv",
        "corridor --from 10.0105,45.9605 --to 10.0805,45.9405 -o a.gpx",
        "tour --from 10.0105,45.9605 --sites sites.csv --budget 12h -o a.gpx -o a.gpkg",
    ],
)
def test_every_question_maps_the_ways(cli, town, here, question):
    (here / "sites.csv").write_text("lon,lat\n10.03,45.95\n10.07,45.9605\n")
    cli(f"{question} --elevation dem.tif --osm town.osm -o a.html -o a.csv")
    assert data_in(here / "a.html")["ground"]["trails"]["lines"]


@pytest.mark.parametrize(("tags", "status"), [({"waterway": "stream"}, 0), ({"waterway": "river"}, 1), ({"a": 1}, 1)])
def test_barriers_follow_openstreetmap_tags_in_any_format(cli, dem, here, tags, status):
    line = {"type": "LineString", "coordinates": [[10.05, 46.1], [10.05, 45.8]]}
    (here / "a.geojson").write_text(json.dumps({"type": "Feature", "properties": tags, "geometry": line}))
    found = cli(f"{ROUTE} --barriers a.geojson", status=status)
    assert "no route" in found.err if status else "OpenStreetMap" in found.out


def test_snap_leaves_a_point_beside_a_way_where_it_is(cli, town):
    line = "route --elevation dem.tif --osm town.osm --from 10.0491,45.9605 --to 10.0102,45.9605 --json"
    assert cli(f"{line} --snap").json == cli(line).json


def test_pace_slows_ways_and_ground_alike(cli, town):
    plain, slow = (cli(f"{ROUTE} --osm town.osm --pace {pace} --json").json["cost"] for pace in (1, 0.5))
    assert slow == pytest.approx(2 * plain)
