import json
import os
import subprocess
import zipfile
from pathlib import Path
from types import SimpleNamespace

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine
from samples import hills, save_tif

from yomp._cli import run


class Qgis:
    """A temporary profile that has the plugin, and the two ways into QGIS."""

    def __init__(self, folder):
        self.folder, self.profile = folder, folder / "profiles" / "default"
        self.plugin = self.profile / "python" / "plugins" / "yomp_processing"
        assert run(["qgis-plugin", "-o", str(folder / "yomp.zip")]) == 0
        with zipfile.ZipFile(folder / "yomp.zip") as archive:
            archive.extractall(self.plugin.parent)
        self.set_program("")

    def set_program(self, program):
        for name in ("QGIS3.ini", "QGIS4.ini"):
            (self.profile / "QGIS").mkdir(exist_ok=True)
            settings = f"[PythonPlugins]\nyomp_processing=true\n[Processing]\nConfiguration\\YOMP_PROGRAM={program}\n"
            (self.profile / "QGIS" / name).write_text(settings)

    def describe(self, **changes):
        path = self.plugin / "description.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    def start(self, *command, **variables):
        settings = {"QT_QPA_PLATFORM": "offscreen", "QGIS_CUSTOM_CONFIG_PATH": str(self.folder)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=os.environ | settings | variables, **pipes)

    def start_process(self, algorithm, values, *flags, **variables):
        pairs = [f"{name}={value}" for name, value in values.items()]
        program = os.environ.get("QGIS_PROCESS", "qgis_process")
        return self.start(program, *flags, "run", f"yomp:{algorithm}", "--", *pairs, **variables)

    def process(self, algorithm, values, fails=False, **variables):
        """The results and the log of `qgis_process`, or what it said if it `fails`."""
        process = self.start_process(algorithm, values, *["--json"] * (not fails), **variables)
        out, err = process.communicate(timeout=300)
        assert bool(process.returncode) == fails, out + err
        return out + err if fails else SimpleNamespace(**json.loads(out[out.index("{") :]))

    def desktop(self, scene, *arguments):
        """What a function of desktop.py returns, in QGIS's own Python."""
        python, script = os.environ.get("QGIS_PYTHON", "/usr/bin/python3"), Path(__file__).with_name("desktop.py")
        process = self.start(python, script, self.plugin.parent, scene, json.dumps(arguments, default=str))
        out, err = process.communicate(timeout=300)
        assert process.returncode == 0 and "Traceback" not in err, out + err
        return json.loads(out.splitlines()[-1])


@pytest.fixture
def qgis(here, tmp_path_factory, capsys):
    installed = Qgis(tmp_path_factory.mktemp("qgis"))
    capsys.readouterr()
    return installed


@pytest.fixture
def made_up(dem, here):
    """Hills in lon and lat, whose vectors are in UTM."""
    path, people = here / "land.gpkg", save_tif(here / "people.tif", np.round(hills() / 100))
    points = shapely.points([(10.0205, 45.9795), (10.0505, 45.9895), (10.0705, 45.9595), (10.0305, 45.9395)])
    layers = {
        "facilities": ({"name": ["Mill", "학교", "Ford", "Église"]}, points),
        "zones": ({"name": ["West", "East"]}, shapely.box([10, 10.05], 45.92, [10.05, 10.1], 46)),
        "roads": ({"name": ["Lane"]}, [shapely.LineString([(10.012, 45.99), (10.04, 45.97), (10.06, 45.945)])]),
    }
    for layer, (columns, shapes) in layers.items():
        geopandas.GeoDataFrame(columns, geometry=shapes, crs=4326).to_crs(32632).to_file(path, layer=layer)
    ends = {"start": (10.0105, 45.9905), "goal": (10.0855, 45.9305)}
    return SimpleNamespace(dem=dem, people=people, vectors=path, budget="4h", levels="30min,1h", **ends)


@pytest.fixture
def malawi(data):
    folder, ends = data / "access", {"start": (35.02, -15.79), "goal": (34.53, -15.6)}
    files = {"dem": folder / "dem.tif", "people": folder / "population.tif", "vectors": folder / "malawi.gpkg"}
    return SimpleNamespace(budget="30h", levels="2h,6h", **files, **ends)


@pytest.fixture(params=["made_up", "malawi"])
def land(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["route", "reach", "surface", "tour", "coverage", "network"])
def question(request, land):
    """An algorithm, its values, and the same as a command. Points are as if picked on a web map."""
    sites, levels = (land.vectors, "facilities"), land.levels
    given = {"elevation": land.dem, "ways": (land.vectors, "roads")} | {
        "route": {"from": land.start, "to": land.goal},
        "reach": {"from": land.start, "budget": land.budget},
        "surface": {"sources": sites, "isochrones": levels},
        "tour": {"from": land.start, "sites": sites, "budget": land.budget},
        "coverage": {"sources": sites, "population": land.people, "within": levels, "zones": (land.vectors, "zones")},
        "network": {"sites": sites, "links": "all"},
    }[request.param]
    values, flags = {}, []
    for name, value in given.items():
        shown = typed = value
        if name in ("from", "to"):
            [point] = geopandas.GeoSeries([shapely.Point(value)], crs=4326).to_crs(3857)
            shown, typed = f"{point.x},{point.y} [EPSG:3857]", "{},{}".format(*value)
        elif isinstance(value, tuple):
            shown, typed = "{}|layername={}".format(*value), "{}#{}".format(*value)
        values[name.upper()] = str(shown)
        flags.append(f"--{name}={typed}")
    return SimpleNamespace(name=request.param, values=values, flags=flags)


@pytest.fixture
def slow(here):
    """The values of a surface that takes many seconds."""
    dem = save_tif(here / "large.tif", hills(4000, 4000), Affine(30, 0, 500_000, 0, -30, 5_100_000), "EPSG:32632")
    (here / "out").mkdir()
    outputs = {"OUTPUT": here / "out" / "a.gpkg", "OUTPUT_RASTER": here / "out" / "a.tif"}
    return {"ELEVATION": dem, "FROM": "500100,5099900 [EPSG:32632]", "NEIGHBOURS": "any", "THREADS": 1} | outputs
