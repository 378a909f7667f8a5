import naive
import numpy as np
import pytest
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from samples import hills, save_tif

import yomp
from yomp import Grid, InputError, Terrain, YompWarning
from yomp._grid.window import Window
from yomp._terrain.smoothing import smoothed
from yomp._terrain.terrain import graph_of


def on_cells(heights, size=1):
    return Grid(heights, transform=Affine(size, 0, 5e5, 0, -size, 5e6), crs=32632)


def ramp(slope, riser=1):
    return np.tile(np.round(np.arange(601) * slope / riser) * riser + 500, (5, 1))


def smooth(grid, metres):
    return smoothed(grid, graph_of(Terrain(elevation=grid, smooth=0)).layers.metric, metres)


@pytest.mark.parametrize(("slope", "riser"), [(0.03, 1), (0.1, 1), (0.05, 0.3048)])
def test_terraces_are_named_and_the_remedy_works(slope, riser):
    with pytest.warns(YompWarning, match=rf"rounded to {riser:.2g} m.*smooth=") as said:
        rough = Terrain(elevation=on_cells(ramp(slope, riser).astype(np.float32)))
    advised = float(str(said[0].message).split("smooth=")[1].split(",")[0])
    truth = naive.tobler(600 * slope, 600)
    assert yomp.matrix(rough, [(2, 0)], [(2, 600)]).costs[0, 0] > 1.02 * truth
    way = yomp.route(Terrain(elevation=on_cells(ramp(slope, riser)), smooth=advised), (2, 0), (2, 600))
    assert (way.cost, way.warnings) == (pytest.approx(truth, rel=0.02), ())


@pytest.mark.parametrize(
    "grid",
    [on_cells(hills()), on_cells(hills().round(), 30), on_cells(ramp(1)), on_cells(np.zeros((9, 9))), Grid(ramp(0.1))],
    ids=["exact", "large cells", "a true ramp", "flat", "a bare array"],
)
def test_other_heights_get_no_warning(grid):
    assert yomp.matrix(Terrain(elevation=grid), [(0, 0)]).warnings == ()


def test_against_a_plain_mean_in_any_window():
    rng = np.random.default_rng(0)
    heights = np.where(rng.random((20, 530)) < 0.1, np.nan, rng.normal(size=(20, 530)))
    expected = heights
    for radius in (2.5, 5):
        given, expected = expected, expected.copy()
        for row, col in np.ndindex(given.shape):
            offsets = [k for k in range(-4, 5) if abs(k) < radius and abs(k) <= row < len(given) - abs(k)]
            offsets = [k for k in offsets if k == 0 or np.isfinite(given[row + k, col] + given[row - k, col])]
            expected[row, col] = np.average(given[np.add(row, offsets), col], weights=1 - np.abs(offsets) / radius)
        expected = expected.T
    found = smooth(Grid(heights, cell_size=(4, 2)), 10)
    assert_allclose(found.values, expected, atol=1e-12)
    assert_array_equal(found._reader(Window(3, 500, 9, 520)), found.values[3:9, 500:520])


def test_bad_smoothing(cli, here):
    save_tif("a.tif", np.where(np.eye(9), -9999, 100).astype(np.int16), Affine(1, 0, 5e5, 0, -1, 5e6), 32632)
    assert "nodata value" in cli("route --elevation a.tif --cells --from 0,1 --to 0,2 --smooth 5", status=2).err
    for settings, message in (({"smooth": 201}, "limit is 200"), ({"smooth": -1}, "0 or more")):
        with pytest.raises(InputError, match=message):
            Terrain(elevation=on_cells(hills()), **settings)
    with pytest.raises(InputError, match="needs an elevation"):
        Terrain(friction=[[1]], smooth=5)
    with pytest.warns(YompWarning, match="changes nothing"):
        Terrain(elevation=on_cells(hills(), 30), smooth=20)
