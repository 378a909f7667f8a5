"""The installed plugin, through `qgis_process`."""

import os
import signal
import sys

import geopandas
import numpy as np
import psutil
import pyogrio
import pytest
import rasterio
from samples import hills, save_tif

pytestmark = pytest.mark.qgis


@pytest.fixture
def walk(dem):
    return {"ELEVATION": dem, "FROM": "10.0105,45.9905 [EPSG:4326]", "TO": "10.0855,45.9305 [EPSG:4326]"}


def stand_in(folder, script):
    """A program named yomp."""
    folder.mkdir(exist_ok=True)
    (folder / "yomp").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "yomp").chmod(0o755)
    return folder / "yomp"


def test_layers_are_the_commands_own_and_lie_on_the_raster(qgis, cli, here, land, question):
    outputs = {"OUTPUT": here / "q.gpkg", "OUTPUT_RASTER": here / "q.tif", "OUTPUT_FILE": here / "q.kml"}
    results = qgis.process(question.name, question.values | outputs).results
    assert results["SUMMARY"] == cli(question.name, *question.flags, "-o", "c.gpkg", "-o", "c.tif").out.strip()
    assert (here / "q.kml").stat().st_size
    with (
        rasterio.open(results["OUTPUT_RASTER"]) as ours,
        rasterio.open("c.tif") as theirs,
        rasterio.open(land.dem) as dem,
    ):
        assert (ours.crs, ours.transform, ours.shape) == (dem.crs, dem.transform, dem.shape)
        np.testing.assert_allclose(ours.read(), theirs.read(), rtol=1e-6, atol=1e-3)
    for layer, _ in pyogrio.list_layers("c.gpkg"):
        assert results[f"OUTPUT_{layer.upper()}"] == f"{here / 'q.gpkg'}|layername={layer}"
        ours, theirs = (geopandas.read_file(name, layer=layer) for name in ("q.gpkg", "c.gpkg"))
        assert ours.crs == dem.crs and ours["name"].equals(theirs["name"])
        np.testing.assert_allclose(ours.bounds, theirs.bounds, rtol=0, atol=dem.res[0] / 1000)


def test_a_walk_on_openstreetmap(qgis, cli, here, data):
    dem, osm = data / "dem" / "N42E001.hgt", data / "ways" / "andorra.osm.pbf"
    values = {"ELEVATION": dem, "OSM": osm, "FROM": "1.5211,42.51", "TO": "1.525,42.502", "MODEL": "naismith"}
    results = qgis.process("route", values | {"PACE": 0.75, "SNAP": "true", "NEIGHBOURS": 16}).results
    line = "route --from 1.5211,42.51 --to 1.525,42.502 --model naismith --pace 0.75 --snap --neighbours 16"
    assert results["SUMMARY"] == cli(line, "--elevation", dem, "--osm", osm).out.strip()


def test_tables_are_read_as_the_command_reads_them(qgis, cli, here, data):
    (here / "land.csv").write_text("Speeds\n\nclass;speed\n1;4,5\n2;5\n3;2,5\n")
    (here / "sites.csv").write_text("name,lon,lat\nMarket,35.1,-15.7\nWell,34.95,-15.85\n")
    cover = data / "access" / "landcover.tif"
    values = {"LANDCOVER": cover, "CLASSES": here / "land.csv", "SITES": here / "sites.csv", "BUDGET": "20h"}
    results = qgis.process("tour", values | {"FROM": "35.02,-15.79 [EPSG:4326]"}).results
    line = "tour --classes land.csv --sites sites.csv --budget 20h --from 35.02,-15.79 --landcover"
    assert results["SUMMARY"] == cli(line, cover).out.strip()


def test_another_kind_of_value_stands_in_for_the_usual_one(qgis, cli, made_up, walk):
    roads = {"TO_VECTOR": f"{made_up.vectors}|layername=roads", "MODEL_TEXT": "cycling:20"}
    assert 'Give only one of "To" or' in qgis.process("route", walk | roads, fails=True)
    del walk["TO"]
    assert 'Give "To" or' in qgis.process("route", walk, fails=True)
    line = "route --elevation dem.tif --from 10.0105,45.9905 --to land.gpkg#roads --model cycling:20"
    assert qgis.process("route", walk | roads).results["SUMMARY"] == cli(line).out.strip()


def test_errors_are_in_yomps_words_and_write_nothing(qgis, cli, here, walk):
    said = qgis.process("route", walk | {"MAX_GRADE": "T2", "OUTPUT": here / "a.gpkg"}, fails=True)
    words = cli("route --elevation dem.tif --from 10.01,45.99 --to 10.02,45.98 --max-grade T2", status=2).err
    assert words.removeprefix("error: ") in said and "Traceback" not in said
    assert "is outside dem.tif" in qgis.process("route", walk | {"TO": "11,45 [EPSG:4326]"}, fails=True)
    assert "must end in .gpkg" in qgis.process("route", walk | {"OUTPUT": here / "a.csv"}, fails=True)
    assert not list(here.glob("a.*"))


def test_the_notes_of_a_waypoint_are_not_lost(qgis, here, dem):
    waypoint = '<wpt lat="45.98" lon="10.02"><name>Mill</name><desc>prize=5</desc></wpt>'
    (here / "a.gpx").write_text(f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{waypoint}</gpx>')
    values = {"ELEVATION": dem, "FROM": "10.0105,45.9905", "BUDGET": "3h", "SITES": "a.gpx|layername=waypoints"}
    assert qgis.process("tour", values).results["SUMMARY"].startswith("Score 5 ")


def test_an_input_is_never_replaced_though_yomp_sees_a_copy(qgis, made_up, walk):
    before = made_up.vectors.read_bytes()
    values = walk | {"WAYS": f"{made_up.vectors}|layername=roads", "OUTPUT": made_up.vectors}
    assert "is an input" in qgis.process("route", values, fails=True)
    assert made_up.vectors.read_bytes() == before


def test_warnings_and_another_version_are_told(qgis, here, walk):
    qgis.describe(version="0.0.1")
    save_tif(here / "dem.tif", [hills(), hills()])
    version, bands = qgis.process("route", walk).log["warning"]
    assert "written by yomp 0.0.1" in version and bands.startswith("dem.tif has 2 bands")


def test_yomp_is_found_by_setting_then_writer_then_path(qgis, here, walk):
    def started(**variables):
        return qgis.process("route", walk, **variables).log["info"][0].split()[0]

    on_path, chosen = (stand_in(here / name, f'exec "{sys.executable}" -m yomp "$@"') for name in ("bin", "chosen"))
    path = f"{on_path.parent}:{os.environ['PATH']}"
    assert started(PATH=path) == sys.executable
    qgis.set_program(chosen)
    assert started(PATH=path) == str(chosen)
    qgis.set_program("")
    qgis.describe(launcher=[str(here / "gone")])
    assert started(PATH=path) == str(on_path)


def test_a_missing_yomp_says_how_to_install_it(qgis, here, walk):
    qgis.describe(launcher=[str(here / "gone")])
    path = ":".join(folder for folder in os.get_exec_path() if not os.access(f"{folder}/yomp", os.X_OK))
    assert "`pip install .` in a clone" in qgis.process("route", walk, fails=True, PATH=path)
    qgis.set_program(here / "moved")
    assert "moved does not run as yomp" in qgis.process("route", walk, fails=True)


def test_qgis_keeps_its_environment_to_itself(qgis, here, walk):
    qgis.set_program(stand_in(here / "bin", f'env > "{here}/env"; exec "{sys.executable}" -m yomp "$@"'))
    names = "PYTHONPATH", "GDAL_DRIVER_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "GEOTIFF_CSV"
    qgis.process("route", walk, KEPT="yes", **dict.fromkeys(names, str(here / "bin")))
    seen = {line.partition("=")[0] for line in (here / "env").read_text().splitlines()}
    assert "KEPT" in seen and not seen & {*names, "GDAL_DATA", "PROJ_LIB", "PROJ_DATA", "PYTHONHOME"}


def test_ctrl_c_ends_yomp_and_leaves_nothing(qgis, here, slow):
    process = qgis.start_process("surface", slow)
    next(line for line in process.stdout if line.startswith("Searching"))
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    assert "Cancelled" in "".join(process.communicate(timeout=60))
    assert children and not any(child.is_running() for child in children)
    assert not list((here / "out").iterdir())
