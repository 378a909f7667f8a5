"""Cells that hold no data without a nodata value to say so."""

import pickle

import geopandas
import numpy as np
import pytest
import rasterio
import rasterio.shutil
import shapely
from affine import Affine
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.enums import ColorInterp
from rasterio.vrt import WarpedVRT
from samples import LON_LAT, save_tif

import yomp

NAN = np.nan


@pytest.mark.parametrize("nodata", [None, 9])
@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float32", "float64"])
def test_an_alpha_band(here, dtype, count, nodata):
    def describe(dataset):
        dataset.colorinterp = [ColorInterp.gray, *[ColorInterp.undefined] * (count - 2), ColorInterp.alpha]

    bands = np.array([[[0, 0, 5]]] * (count - 1) + [[[0, 255, 1]]], dtype)
    save_tif("a.tif", bands, nodata=nodata)
    with rasterio.open("a.tif", "r+") as dataset:
        describe(dataset)
    assert_array_equal(yomp.read("a.tif", band=1).values, [[NAN, 0, 5]])


def mosaic(path, width, tiles, extra=""):
    """One row, from tiles that are each (name, first column, width)."""
    sources = "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename>'
        f'<SrcRect xOff="0" yOff="0" xSize="{size}" ySize="1"/>'
        f'<DstRect xOff="{left}" yOff="0" xSize="{size}" ySize="1"/>'
        "</SimpleSource>"
        for name, left, size in tiles
    )
    band = f'<VRTRasterBand dataType="Int16" band="1">{extra}{sources}</VRTRasterBand>'
    path.write_text(f'<VRTDataset rasterXSize="{width}" rasterYSize="1">{band}</VRTDataset>')
    return path


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "extra", ["", "<NoDataValue>-1</NoDataValue>", "<NoDataValue>7</NoDataValue><HideNoDataValue>1</HideNoDataValue>"]
)
def test_ground_that_no_tile_covers(tmp_path, monkeypatch, extra):
    monkeypatch.setattr("yomp._io.reading.EAGER_CELLS", 0)
    (tmp_path / "tiles").mkdir()
    save_tif(tmp_path / "tiles/t.tif", np.int16([[0, 7]]))
    inner = mosaic(tmp_path / "tiles/inner.vrt", 5, [("t.tif", 0, 2), ("t.tif", 3, 2)], extra)
    assert_array_equal(pickle.loads(pickle.dumps(yomp.read(inner))).values, [[0, 7, NAN, 0, 7]])
    mosaic(inner, 5, [("t.tif", 0, 2), ("t.tif", 3, 2)])
    outer = mosaic(tmp_path / "outer.vrt", 6, [("tiles/inner.vrt", 1, 5)], extra)
    assert_array_equal(yomp.read(outer).values, [[NAN, 0, 7, NAN, 0, 7]])


def test_a_gap_that_hides_a_tile_is_no_data(here):
    save_tif("t.tif", np.int16([[5, 5]]))
    mosaic(here / "inner.vrt", 3, [("t.tif", 0, 2)])
    outer = mosaic(here / "outer.vrt", 4, [("t.tif", 2, 2), ("inner.vrt", 0, 3)])
    assert_array_equal(yomp.read(outer).values, [[5, 5, NAN, 5]])


def test_ground_beyond_a_warped_tile(here):
    with rasterio.open(save_tif("t.tif", np.int16([[0, 7]]))) as tile:
        wider = {"transform": LON_LAT @ Affine.translation(-1, 0), "width": 4, "height": 1}
        with WarpedVRT(tile, **wider) as warped:
            rasterio.shutil.copy(warped, "a.vrt", driver="VRT")
    assert_array_equal(yomp.read("a.vrt").values, [[NAN, 0, 7, NAN]])


def test_a_tile_index_with_no_nodata_value(here):
    save_tif("t.tif", np.int16([[0, 7]]))
    index = geopandas.GeoDataFrame({"location": ["t.tif"]}, geometry=[shapely.box(10, 45.999, 10.002, 46)], crs=4326)
    index.to_file("a.gti.gpkg")
    with pytest.warns(yomp.YompWarning, match="no tile covers"):
        yomp.read("a.gti.gpkg")


def test_a_mosaic_has_the_unit_of_its_tiles(here):
    save_tif("t.tif", np.int16([[0, 100]]), then=lambda dataset: dataset.set_band_unit(1, "ft"))
    assert_allclose(yomp.read(mosaic(here / "a.vrt", 2, [("t.tif", 0, 2)])).values, [[0, 30.48]])
