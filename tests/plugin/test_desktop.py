"""The installed plugin as QGIS's window uses it, through PyQGIS. Pictures are left in pytest's temporary folder."""

import geopandas
import psutil
import pytest
from affine import Affine
from samples import hills, save_tif

pytestmark = pytest.mark.qgis

# From the top, each layer with some of its legend.
STACKS = {
    "route": {"Route: points": "Start", "Route: stretches": "Off the ways", "Route: ways": ""},
    "reach": {"Reach: points": "Summit", "Reach: stretches": "Off the ways", "Reach: ways": "Back", "Reach: areas": ""},
    "surface": {"Surface": "", "Surface raster": "0 min"},
    "tour": {"Tour: points": "Stop", "Tour: stretches": "Off the ways", "Tour: ways": ""},
    "coverage": {"Coverage: points": "Source", "Coverage: areas": "80 to 100% within", "Coverage raster": "0 min"},
    "network": {"Network: points": "Site", "Network: ways": "", "Network raster": "1 route"},
}


def test_outputs_are_styled_stacked_and_drawn_over_the_raster(qgis, question):
    stack = STACKS[question.name]
    outputs = ["OUTPUT", *["OUTPUT_RASTER"] * (f"{question.name.title()} raster" in stack)]
    layers = qgis.desktop("draw", question.name, question.values, outputs, "map.png")
    assert [layer["name"] for layer in layers] == list(stack)
    assert all(layer["drawn"] and stack[layer["name"]] in " ".join(layer["legend"]) for layer in layers), layers


@pytest.mark.parametrize("output", ["NEAREST", "NEAREST_RASTER"])
def test_each_catchment_has_a_colour(qgis, made_up, output):
    values = {"ELEVATION": made_up.dem, "SOURCES": f"{made_up.vectors}|layername=facilities"}
    [layer] = qgis.desktop("draw", "surface", values, [output], "map.png")
    assert layer["drawn"] and layer["legend"][-4:] in (["Mill", "학교", "Ford", "Église"], list("0123"))


@pytest.mark.parametrize("land", ["made_up"], indirect=True)
def test_the_dialog_as_it_opens_adds_nothing_to_the_command(qgis, cli, question):
    summary = qgis.desktop("dialog", question.name, question.values, "dialog.png")
    assert summary == cli(question.name, *question.flags).out.strip()


def test_places_may_be_any_layer(qgis, cli, made_up):
    sites = geopandas.read_file(made_up.vectors, layer="facilities")[:3].to_crs(4326)
    sites.to_file("three.geojson")
    values = {"ELEVATION": made_up.dem, "FROM": "10.0105,45.9905 [EPSG:4326]", "BUDGET": "9h"}
    found = qgis.desktop("places_from_any_layer", values, f"{made_up.vectors}|layername=facilities")
    assert "has no features to use" in found.pop("nothing") and "cannot be opened" in found.pop("lost")
    line, vias = "--elevation dem.tif --from 10.0105,45.9905", [f"--via={site.x},{site.y}" for site in sites.geometry]
    assert found.pop("via") == cli(f"route {line} --to 10.0105,45.9905", *vias).out.strip()
    tour = cli(f"tour {line} --budget 9h --sites three.geojson").out.strip()
    assert found == dict.fromkeys(["selection", "filter", "unsaved", "text"], tour)


def test_a_model_can_take_one_layer_of_an_output(qgis, dem):
    values = {"ELEVATION": dem, "FROM": "10.0105,45.9905 [EPSG:4326]", "TO": "10.0855,45.9305 [EPSG:4326]"}
    assert qgis.desktop("in_a_model", values) == [["Route"]]


@pytest.mark.parametrize(("stored", "assigned"), [(None, "EPSG:32632"), ("EPSG:32633", "EPSG:32632"), (None, "")])
def test_a_raster_is_where_qgis_has_it(qgis, here, stored, assigned):
    dem = save_tif(here / "dem.tif", hills(), Affine(30, 0, 500_000, 0, -30, 5_100_000), stored)
    ends = {"FROM": "500315,5099685 [EPSG:32632]", "TO": "502115,5098185 [EPSG:32632]"}
    qgis.desktop("with_assigned_crs", {"ELEVATION": dem, "OUTPUT": here / "a.gpkg"} | ends, assigned)
    points = geopandas.read_file("a.gpkg", layer="points")
    assert points.crs == (assigned or None)
    assert points.get_coordinates().to_numpy().tolist() == [[500315, 5099685], [502115, 5098185]]


@pytest.mark.parametrize("when", ["", "out/.yomp-partial-*/a.*"], ids=["searching", "writing"])
def test_cancelling_ends_yomp_and_leaves_nothing(qgis, here, slow, when):
    found = qgis.desktop("cancel", slow | ({"NEIGHBOURS": "8"} if when else {}), when)
    assert "Cancelled" in found["log"] and found["stages"] and 0 < max(found["shares"]) <= 100
    assert not list((here / "out").iterdir())
    assert not [each for each in psutil.process_iter(["cmdline"]) if str(here) in " ".join(each.info["cmdline"] or ())]


def test_a_yomp_that_will_not_stop_is_killed_and_cleared_up_after(qgis, here, dem):
    script = "[ $1 = --version ] && echo yomp 0 && exit\ntrap '' TERM\nmkdir -p .yomp-partial-1 .yomp-partial-2\n"
    (here / "yomp").write_text(f"#!/bin/sh\n{script}touch .yomp-partial-2/other.tif .yomp-partial-1/a.tif\nsleep 600\n")
    (here / "yomp").chmod(0o755)
    qgis.describe(launcher=[str(here / "yomp")])
    found = qgis.desktop("cancel", {"ELEVATION": dem, "OUTPUT_RASTER": here / "a.tif"}, ".yomp-partial-1/a.tif")
    assert "Cancelled" in found["log"]
    assert [path.name for path in here.glob(".yomp-partial-*")] == [".yomp-partial-2"]
