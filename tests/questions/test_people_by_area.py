"""People in the unit that their raster names, shared among zones by area."""

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from metres import X0, Y0, tif

import yomp

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.filterwarnings("ignore::yomp.YompWarning")]


def times(cell):
    return yomp.surface(
        yomp.Terrain(elevation=yomp.read(tif("flat.tif", np.zeros((4000 // cell,) * 2), cell))), [(0, 0)]
    )


@pytest.mark.parametrize(
    ("unit", "total", "is_doubted"),
    [
        *(
            (unit, 16_000, False)
            for unit in ("persons per km2", "people/km²", "hab km-2", "People per sq. km", "1/km^2")
        ),
        ("people per hectare", 1_600_000, False),
        ("per square mile", 16_000 / 2.589988, False),
        ("people per pixel", 1_600_000, False),
        ("thousands of people", 1_600_000_000, False),
        ("density", 1_600_000, True),
    ],
)
def test_a_band_names_its_unit(unit, total, is_doubted):
    with rasterio.open(tif("people.tif", np.full((40, 40), 1000.0), 100), "r+") as file:
        file.units = [unit]
    found = yomp.coverage(times(200), yomp.read("people.tif"), "9h")
    assert found.within[0] == pytest.approx(total, rel=1e-3) and bool(found.warnings) == is_doubted


@pytest.mark.parametrize("cell", [1000, 100, 40])
def test_zones_get_their_share_of_each_cell_of_people(cell):
    rng = np.random.default_rng(cell)
    people = rng.integers(0, 50, (40, 40)).astype(float)
    seeds = shapely.MultiPoint(rng.uniform(0, 4000, (30, 2)))
    wards = shapely.get_parts(shapely.voronoi_polygons(seeds)) & shapely.Point(2000, 2000).buffer(1900, quad_segs=200)
    wards = wards[shapely.area(wards) > 0]
    rows, cols = np.indices(people.shape).reshape(2, -1)
    boxes = shapely.box(100 * cols, 3900 - 100 * rows, 100 * cols + 100, 4000 - 100 * rows)
    expected = [shapely.area(boxes & ward) @ people.ravel() / 1e4 for ward in wards]
    zones = geopandas.GeoSeries(wards, crs=32632).translate(X0, Y0)
    found = yomp.coverage(times(cell), yomp.read(tif("people.tif", people, 100)), "30min", zones=zones)
    assert [row.total for row in found.by_zone] == pytest.approx([*expected, people.sum() - sum(expected)], abs=0.01)
    assert sum(row.within[0] for row in found.by_zone) == pytest.approx(found.within[0])


def test_a_raster_of_zones_keeps_its_own_cells():
    ids = np.ones((40, 40), "int16")
    ids[12:15, 11:14] = 7
    people, zones = (
        yomp.read(tif(name, values, 100)) for name, values in (("p.tif", np.full((40, 40), 10.0)), ("z.tif", ids))
    )
    found = yomp.coverage(times(1000), people, "1h", zones=zones)
    assert {row.name: row.total for row in found.by_zone} == pytest.approx({"1": 15_910, "7": 90})


def test_too_many_levels_and_a_heap_of_zones_are_refused():
    surface = times(200)
    with pytest.raises(yomp.InputError, match="over 1,000 levels"):
        surface.isochrones(range(1, 10**12))
    with pytest.raises(yomp.InputError, match="overlap"):
        yomp.coverage(surface, np.ones((20, 20)), "1h", zones=[shapely.box(X0, Y0, X0 + 900, Y0 + 900)] * 20_000)
