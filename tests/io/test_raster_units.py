"""The units of a raster's values, and heights packed into colours."""

import numpy as np
import pytest
import rasterio
import rioxarray
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from samples import hills, save_tif

import yomp
from yomp import Grid, InputError, Terrain, YompWarning

UTM, FEET_UP = Affine(30, 0, 320_000, 0, -30, 4_903_000), "EPSG:26919+6360"
ONES = np.ones((3, 11), np.float32)


def tagged(values, unit=None, crs="EPSG:26919", name="a.tif"):
    return save_tif(name, values, UTM, crs, then=lambda dataset: unit and dataset.set_band_unit(1, unit))


def across(**layers):
    return yomp.route(Terrain(**layers), (0, 0), (0, 10)).cost


@pytest.mark.parametrize(
    ("unit", "crs", "metres"),
    [
        ("centimeters", 26919, 0.01),
        (None, FEET_UP, 1200 / 3937),
        (None, "EPSG:29902+5754", 0.3048007491),
        ("unspecified", 26919, 1),
    ],
)
def test_a_unit_counts_in_a_file_and_in_its_data_array(here, unit, crs, metres):
    tagged(ONES, unit, crs)
    for grid in (yomp.read("a.tif"), yomp.read("a.tif", crs=32619), Grid(rioxarray.open_rasterio("a.tif"))):
        assert_allclose(grid.values, metres, rtol=1e-9)


def test_a_unit_among_the_other_tags(here):
    save_tif("a.tif", ONES, then=lambda dataset: dataset.update_tags(units="ft"))
    assert_allclose(yomp.read("a.tif").values, 0.3048)


def test_heights_in_doubt_are_not_taken_as_metres(here):
    with pytest.raises(InputError, match=r"'furlong'.*z_unit="):
        across(elevation=yomp.read(tagged(ONES, "furlong")))
    with pytest.raises(InputError, match=r"'furlong'.*attrs"):
        across(elevation=rioxarray.open_rasterio("a.tif"))
    assert across(elevation=yomp.read("a.tif", z_unit="m")) == pytest.approx(214.4, abs=0.1)
    assert across(friction=yomp.read("a.tif")) == 300
    with pytest.raises(InputError, match="'m', but its CRS counts heights in 'US survey foot'"):
        across(elevation=yomp.read(tagged(ONES, "m", FEET_UP)))
    with pytest.warns(YompWarning, match="taken as metres, but its CRS"):
        across(elevation=Grid(ONES, transform=UTM, crs=FEET_UP))


@pytest.mark.parametrize("lazily", [False, True])
@pytest.mark.parametrize("load", [yomp.read, lambda name: Grid(rioxarray.open_rasterio(name))])
@pytest.mark.parametrize(("unit", "crs"), [("ft", 26919), (None, FEET_UP)])
def test_a_unit_of_height_scales_nothing_else(here, monkeypatch, unit, crs, load, lazily):
    if lazily:
        monkeypatch.setattr("yomp._io.reading.EAGER_CELLS", 0)
    grid = load(tagged(ONES * 3, unit, crs))
    assert [across(friction=grid), across(toll=grid), across(speed=grid)] == pytest.approx([900, 33, 360])
    assert across(speed=grid.reclassify({3: 3.6})) == pytest.approx(300)
    assert yomp.surface(Terrain(friction=grid), grid)._detail.sources.names == ["3"]


def test_the_command_line_scales_only_heights(here, cli):
    tagged(ONES * 41, crs=FEET_UP)
    save_tif("bare.tif", ONES, None, None, then=lambda dataset: dataset.set_band_unit(1, "ft"))
    (here / "classes.csv").write_text("class,friction\n41,2\n")
    ask = "route --cells --from 0,0 --to 0,10 --json"
    assert cli(f"{ask} --landcover a.tif --classes classes.csv").json["cost"] == 600
    assert cli(f"{ask} --friction bare.tif --cell-size 5").json["cost"] == 50


def test_speeds_are_read_in_their_unit(here):
    assert across(speed=yomp.read(tagged(ONES, "m s-1"))) == pytest.approx(300)
    assert across(speed=rioxarray.open_rasterio("a.tif")) == pytest.approx(300)
    assert across(speed=yomp.read("a.tif").reclassify({1: 1})) == pytest.approx(1080)
    with pytest.raises(InputError, match=r"'min/km'.*friction"):
        across(speed=yomp.read(tagged(ONES, "min/km")))


def packed(heights, encoding, **profile):
    number = np.round((heights + 10_000) * 10 if encoding == "terrain-rgb" else (heights + 32_768) * 256).astype(int)
    return save_tif("a.tif", np.uint8([number >> 16, number >> 8 & 255, number & 255]), **profile)


@pytest.mark.parametrize("encoding", ["terrain-rgb", "terrarium"])
def test_packed_heights(here, cli, encoding):
    heights = hills().astype(float).round()
    expected = np.where(np.arange(100) == 7, np.nan, heights)
    heights[:, 7] = {"terrain-rgb": -10_000, "terrarium": -32_768}[encoding]
    assert_array_equal(yomp.read(packed(heights, encoding, nodata=0), z_unit=encoding).values, expected)
    assert cli(f"info a.tif --json --z-unit {encoding}").json["highest"] == np.nanmax(expected)
    packed(heights, encoding, then=lambda dataset: dataset.update_tags(encoding=encoding))
    assert_array_equal(yomp.read("a.tif").values, expected)


def test_an_encoding_is_found_only_beyond_doubt(here):
    assert_allclose(yomp.read(packed(hills().astype(float), "terrarium")).values, hills(), atol=1 / 256)
    with pytest.raises(InputError, match=r"1 to 1 m.*z_unit='terrarium'"):
        yomp.read(packed(ONES, "terrarium"))
    with pytest.raises(InputError, match="z_unit='terrain-rgb'"):
        yomp.read(packed(hills(), "terrain-rgb"))
    with pytest.raises(InputError, match="colour picture"):
        yomp.read(save_tif("grey.tif", np.random.default_rng(0).integers(120, 140, (3, 50, 50), np.uint8)))
    with pytest.raises(InputError, match="JPEG"):
        yomp.read(packed(hills(), "terrarium", compress="jpeg"), z_unit="terrarium")
    with pytest.raises(InputError, match="three bands"):
        yomp.read(tagged(ONES), z_unit="terrarium")


def test_gdals_settings_are_left_as_they_were(here):
    save_tif("a.tif", ONES)
    size = rasterio.env.get_gdal_config("GDAL_CACHEMAX")
    for options in ({}, {"GDAL_CACHEMAX": 7 << 20}):
        with rasterio.Env(**options):
            before = rasterio.env.getenv(), rasterio.env.get_gdal_config("GDAL_CACHEMAX")
            yomp.read("a.tif")
            assert (rasterio.env.getenv(), rasterio.env.get_gdal_config("GDAL_CACHEMAX")) == before
        assert rasterio.env.get_gdal_config("GDAL_CACHEMAX") == size
