"""Pace multiplies the speed of all that is walked or cycled."""

import geopandas
import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose

import yomp
from yomp import Grid, InputError, Terrain
from yomp._terrain.compiled_model import CompiledModel
from yomp._terrain.models import CATALOGUE, as_model
from yomp._terrain.pace import paced_model
from yomp._terrain.terrain import graph_of
from yomp.cluster._workspace import WorkFolder

HILL = Grid([[0, 10, 25, 20, 30, 35]], cell_size=100)
SPEEDS = Grid([[1, 1, 2, 2, 3, 3]], cell_size=100).reclassify({1: 4, 2: (15, "cycle"), 3: (50, "drive")})
TIMED = [model for model in CATALOGUE.values() if model.unit == "s"] + [as_model({-1: 2, 0: 5, 1: 1})]


def steps(terrain):
    return np.diff(yomp.surface(terrain, [(0, 0)]).values[0])[::2]


def roads(mode, speed=20.0):
    line = shapely.LineString([HILL.transform @ (col, 0.5) for col in (0.5, 5.5)])
    return geopandas.GeoDataFrame({"speed": [speed], "mode": [mode]}, geometry=[line])


@pytest.mark.parametrize("model", TIMED, ids=lambda model: model.name)
def test_models_and_their_bounds(model):
    slopes, paced = np.linspace(-2, 2, 401), paced_model(model, 1.7)
    costs = CompiledModel(paced).costs(slopes, 1)
    assert_allclose(costs, CompiledModel(model).costs(slopes, 1) / 1.7, rtol=1e-12)
    assert costs.min() >= paced.least_per_metre * (1 - 1e-12)


@pytest.mark.parametrize("layers", [{}, {"elevation": HILL}])
def test_land_classes_keep_their_pace_when_replaced(layers):
    plain, slow = (Terrain(speed=SPEEDS, pace=pace, **layers) for pace in (1, 0.5))
    assert_allclose(steps(slow) / steps(plain), [2, 2, 1])
    plain, slow = (terrain.replace([(0, 0), (0, 5)], speed=7) for terrain in (plain, slow))
    assert_allclose(steps(slow) / steps(plain), [2, 2, 1])


@pytest.mark.parametrize("layers", [{"elevation": HILL}, {"speed": Grid(np.ones((1, 6)), cell_size=100)}])
@pytest.mark.parametrize(
    ("mode", "speed", "ratio"), [("walk", None, 2), ("walk", 6, 2), ("cycle", 20, 2), ("drive", 50, 1)]
)
def test_ways(layers, mode, speed, ratio):
    plain, slow = (Terrain(ways=roads(mode, speed), pace=pace, **layers) for pace in (1, 0.5))
    assert_allclose(steps(slow) / steps(plain), ratio)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"elevation": HILL, "model": "minetti"}, "needs a time model"),
        ({"elevation": HILL, "model": lambda rise, run: run}, "own function"),
        ({"friction": HILL, "unit": "s"}, "change nothing"),
        ({"speed": Grid([[1, 2]]).reclassify({1: (50, "drive"), 2: 0})}, "change nothing"),
        ({"elevation": HILL, "ways": roads("drive"), "off_way": 0}, "change nothing"),
        *(({"elevation": HILL, "pace": pace}, "must be a number") for pace in (0, -1, np.nan, "fast")),
    ],
)
def test_errors(given, said):
    with pytest.raises(InputError, match=said):
        Terrain(**{"pace": 0.8} | given)


@pytest.mark.parametrize("layers", [{"elevation": HILL}, {"speed": SPEEDS}])
@pytest.mark.parametrize("paces", [(1, 0.8), (0.8, 1)])
def test_a_work_folder_tells_paces_apart(tmp_path, layers, paces):
    first, second = (graph_of(Terrain(pace=pace, **layers)) for pace in paces)
    WorkFolder(tmp_path, first, {})
    with pytest.raises(InputError, match="different inputs"):
        WorkFolder(tmp_path, second, {})
