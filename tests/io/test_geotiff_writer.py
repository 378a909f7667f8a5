"""The tiles that yomp encodes itself, and what writing leaves behind in the process."""

import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal
from PIL import Image
from rasterio.env import get_gdal_config
from samples import LON_LAT

import yomp
from yomp import Grid, Terrain
from yomp._io import tiff_tiles

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")

FORKS = """
import multiprocessing, numpy, yomp
result = yomp.surface(yomp.Terrain(friction=numpy.ones((600, 1100))), [(0, 0)])
yomp.write(result, "parent.tif")
child = multiprocessing.get_context("fork").Process(target=yomp.write, args=(result, "child.tif"), daemon=True)
child.start()
child.join(30)
raise SystemExit(child.exitcode != 0)
"""


@pytest.mark.parametrize("shape", [(1, 1), (64, 64), (1, 2100), (65, 130), (513, 2049), (2049, 3)])
def test_every_value_is_read_back_exactly(here, shape):
    rng = np.random.default_rng(0)
    terrain = Terrain(friction=Grid(10 ** rng.uniform(-3, 3, shape), transform=LON_LAT, crs=4326))
    found = yomp.surface(terrain, [(0, 0), (shape[0] - 1, shape[1] - 1)], budget=1e5)
    yomp.write(found, "costs.tif")
    yomp.write(found.catchments(), "nearest.tif")
    with rasterio.open("costs.tif") as dataset:
        assert dataset.compression.name == "deflate"
        assert_array_equal(dataset.read(1), np.where(np.isinf(found.values), np.nan, found.values))
    with Image.open("nearest.tif") as image:  # a reader other than GDAL
        assert_array_equal(np.asarray(image), found.catchments()._report().array)


@pytest.mark.parametrize("bigtiff", ["yes", "no"])
@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int32"])
def test_tiles_of_any_bits_in_any_order(here, bigtiff, count, dtype):
    dtype = np.dtype(dtype)
    values = np.frombuffer(np.random.default_rng(0).bytes(256 * count * dtype.itemsize), dtype).reshape(-1, 16)
    options = tiff_tiles.creation_options(16, dtype) | {"bigtiff": bigtiff}
    rasterio.open("a.tif", "w", "GTiff", 16, 16 * count, 1, 4326, LON_LAT, dtype, **options).close()
    tiff_tiles.append(here / "a.tif", count, [*enumerate(map(tiff_tiles.encode, np.split(values, count)))][::-1])
    with rasterio.open("a.tif") as dataset:
        assert dataset.read(1).tobytes() == values.tobytes()


def test_a_forked_child_writes_after_its_parent(here):
    subprocess.run([sys.executable, "-c", FORKS], env=os.environ | {"GDAL_NUM_THREADS": "4"}, check=True)
    assert (here / "child.tif").read_bytes() == (here / "parent.tif").read_bytes()


@pytest.mark.parametrize("own", [{}, {"GDAL_NUM_THREADS": "2", "GDAL_PAM_ENABLED": "NO"}])
def test_gdals_settings_stay_the_callers(here, own):
    def settings():
        return [get_gdal_config(key) for key in ("GDAL_CACHEMAX", "GDAL_NUM_THREADS", "GDAL_PAM_ENABLED")]

    result, outside = yomp.surface(Terrain(friction=[[1, 2]]), [(0, 0)]).catchments(), settings()
    with rasterio.Env(**own):
        inside = settings()
        for name in ("a.tif", "a.gpkg", "a.html"):
            yomp.write(result, name)
        assert settings() == inside
    assert settings() == outside


def test_threads_that_write_let_no_warning_out_and_silence_none(here):
    import matplotlib

    def write(name):
        yomp.write(yomp.surface(terrain, [(0, 0), (4, 4)]).catchments(), name)

    terrain, names = Terrain(friction=np.ones((5, 5))), ["a.png", "a.html", "a.tif", "a.gpkg"]
    for name in names:  # libraries add filters as they are imported
        write(name)
    interval, font_size = sys.getswitchinterval(), matplotlib.rcParams["font.size"]
    with warnings.catch_warnings(record=True) as caught, ThreadPoolExecutor(4) as pool:
        warnings.simplefilter("always")
        filters = list(warnings.filters)
        sys.setswitchinterval(1e-5)
        try:
            list(pool.map(write, [f"{turn}{name}" for turn, name in enumerate(names[:1] * 3 + names[1:] * 30)]))
        finally:
            sys.setswitchinterval(interval)
        assert (caught, warnings.filters, matplotlib.rcParams["font.size"]) == ([], filters, font_size)
