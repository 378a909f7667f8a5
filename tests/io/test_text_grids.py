"""Cells of text grids, XYZ lists, and the files beside them."""

import numpy as np
import pyproj
import pytest
import rasterio
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal

import yomp
from yomp import InputError, YompWarning
from yomp._grid.georeference import apply

pytestmark = pytest.mark.filterwarnings("error::yomp.YompWarning")
HEIGHTS = 500 + np.arange(20.0).reshape(4, 5)
UTM = Affine(10, 0, 500000, 0, -20, 5200000)
ESRI = "ncols 2\nnrows 1\nxllcorner 320000\nyllcorner 4900000\ncellsize 30\n1000 -9999\n"
ARC_INFO = "Projection UTM\nZone 19\nDatum NAD83\nSpheroid GRS80\nUnits METERS\nZunits {}\nParameters\n"


def read(here, content, name="grid.txt"):
    (here / name).write_bytes(content.encode())
    return yomp.read(name)


def points(transform=UTM):
    return [(*apply(transform, col + 0.5, row + 0.5), HEIGHTS[row, col]) for row, col in np.ndindex(HEIGHTS.shape)]


def listed(rows, separator=" "):
    return "".join(separator.join(f"{number:.6f}" for number in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        "1 200\t1 300\n5\t6",
        "1\u00a0200 1\u202f300\n5 6",
        "1 200,0\t1 300,0\n5\t6",
        "1 200;1 300\n5;6",
        '"1,200.0","1,300.0"\n5,6',
        '"1200,0"\t"1300,0"\n5\t6',
        "1200\t1300\t\t\n\n5\t6\t\t\n\t\t\t\n",
        "\t1200 1300\n\t\n\t5 6",
        "1200,\t1300\n5,\t6",
        "1200\t1300\n5 6",
    ],
)
def test_separators_and_thousands(here, content):
    assert_array_equal(read(here, content).values, [[1200, 1300], [5, 6]])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("1\t\t3\n4\t\t6", 1),
        ("\t2\t3\n4\t5\t", 1),
        ("1,2,3\n,,\n4,5,6", 2),
        (";;\n1;2;3", 1),
        ("1\t2\n\t\n3\t4", 2),
        ("1,5\t\t3\n4\t\t6", 1),
    ],
)
def test_an_empty_cell_moves_no_other(here, content, line):
    with pytest.raises(InputError, match=f"line {line}: a cell is empty"):
        read(here, content)


@pytest.mark.parametrize(
    "content",
    [
        listed(points()),
        listed(sorted(points()), ","),
        listed(np.random.default_rng(0).permutation(points()), "\t"),
        listed(points(), ";").replace(".", ","),
        "X,Y,Z\n" + listed(points(), ","),
        '"northing" "easting" "height"\n' + listed((y, x, z) for x, y, z in points()),
    ],
    ids=["by row", "by column", "shuffled", "decimal commas", "titled", "y first"],
)
def test_an_xyz_list_is_the_grid_that_it_describes(here, content):
    grid = read(here, content)
    assert_array_equal(grid.values, HEIGHTS)
    assert grid.transform == UTM


@pytest.mark.parametrize("transform", [UTM, Affine(1, 0, 0, 0, -1, 4), Affine(1 / 3600, 0, 10, 0, -1 / 3600, 46)])
def test_points_left_out_are_no_data(here, transform):
    (here / "grid.prj").write_text(pyproj.CRS(4326 if transform.a < 1 else 32632).to_wkt())
    grid = read(here, listed(point for point in points(transform) if point[2] not in (500, 507)))
    assert_array_equal(grid.values, np.where(np.isin(HEIGHTS, (500, 507)), np.nan, HEIGHTS))
    assert grid.transform.almost_equals(transform, 1e-6)
    assert grid.crs is not None


def test_other_lists_are_refused_by_name(here):
    scatter = np.random.default_rng(0).random((200, 3))
    for content in (
        listed(scatter * 100 + (500000, 5200000, 0)),
        listed(scatter / 10 + (10, 46, 500)),
        listed([*points(), points()[0]]),
        listed((*point, 7) for point in points()),
        listed((number, *point) for number, point in enumerate(points())),
        "x y z\n" + listed(scatter),
        "0 0 5\n1 0 6\n0 1 7\n1 1 8\n",
    ):
        with pytest.raises(InputError, match="XYZ list"):
            read(here, content)
    with pytest.warns(YompWarning, match="XYZ list"):
        read(here, listed(scatter * 100))


def test_narrow_grids_stay_grids(here):
    rng = np.random.default_rng(0)
    for rows in range(5, 60):
        for values in (
            rng.integers(1, 5, (rows, 3)),
            rng.random((rows, 3)) + 1,
            np.arange(rows * 3).reshape(-1, 3),
            rng.choice([1, 99999], (rows, 3)),
        ):
            assert_allclose(read(here, listed(values)).values, values, atol=1e-6)


def test_the_default_nodata_of_an_esri_grid(here):
    assert_array_equal(read(here, ESRI).values, [[1000, np.nan]])
    assert_array_equal(read(here, ESRI.replace("30\n", "30\nNODATA_value 1000\n")).values, [[np.nan, -9999]])


@pytest.mark.parametrize(
    ("prj", "metres"),
    [
        (ARC_INFO.format("FEET"), 304.8),
        (ARC_INFO.format("NO"), 1000),
        (pyproj.CRS("EPSG:26919+6360").to_wkt("WKT1_ESRI"), 304.8006),
    ],
    ids=["Zunits", "none", "vertical CRS"],
)
def test_the_unit_of_height_in_a_prj(here, prj, metres):
    (here / "a.prj").write_text(prj)
    assert read(here, ESRI, "a.asc").values[0, 0] == pytest.approx(metres)
    assert yomp.read("a.asc", crs=32619).values[0, 0] == pytest.approx(metres)


def test_the_unit_and_scale_that_gdal_keeps_aside(here):
    with rasterio.open("a.asc", "w", "AAIGrid", 2, 1, 1, "EPSG:32632", UTM, "int32") as dataset:
        dataset.write(np.array([[[0, 2000]]]))
        dataset.units, dataset.scales, dataset.offsets = ["ft"], [0.5], [100]
    assert_allclose(yomp.read("a.asc").values, [[30.48, 335.28]])
