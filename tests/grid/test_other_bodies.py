"""Rasters of the Moon and Mars, and coordinates that do not fit their CRS."""

import numpy as np
import pyproj
import pytest
from affine import Affine
from samples import save_tif

import yomp
from yomp import Grid, InputError, LonLat, Terrain, YompWarning

MOON, MARS = pyproj.Geod(a=1_737_400, b=1_737_400), pyproj.Geod(a=3_396_190, b=3_376_200)


def planetographic(latitude):
    return np.degrees(np.arctan(np.tan(np.radians(latitude)) * (MARS.a / MARS.b) ** 2))


@pytest.mark.parametrize(
    ("code", "body", "latitude"), [(30100, MOON, 50), (49901, MARS, 50), (49902, MARS, planetographic(50))]
)
def test_lengths_are_on_the_bodys_own_ellipsoid(code, body, latitude):
    terrain = Terrain(
        friction=Grid(np.ones((3, 11)), transform=(0.01, 0, 9.995, 0, -0.01, 50.015), crs=f"IAU_2015:{code}")
    )
    way = yomp.route(terrain, LonLat(10, 50), LonLat(10.1, 50))
    assert way.cost == pytest.approx(body.inv(10, latitude, 10.1, latitude)[2], rel=1e-6)
    with pytest.raises(InputError, match=r"lon 9\.995 to 10\.105.*did you mean"):
        yomp.route(terrain, LonLat(50, 10), (0, 0))


@pytest.mark.parametrize("code", [49910, 49912])
def test_a_projection_of_mars(code):
    crs, y = f"IAU_2015:{code}", np.radians(60) * MARS.a
    terrain = Terrain(friction=Grid(np.ones((3, 11)), transform=(100, 0, -50, 0, -100, y + 150), crs=crs))
    assert terrain.snap(LonLat(0, 60 if code == 49910 else np.degrees(np.arctan(3**0.5 * (MARS.b / MARS.a) ** 2)))) == (
        1,
        0,
    )
    assert yomp.route(terrain, (1, 0), (1, 10)).cost == pytest.approx(500, rel=0.01)


def test_commands_on_the_moon(here, cli):
    save_tif("moon.tif", np.zeros((20, 20), "f4"), Affine(5, 0, 1000, 0, -5, 1000), "IAU_2015:30135")
    outputs = "-o a.csv -o a.png -o a.html -o a.gpkg -o a.tif -o a.geojson"
    assert cli(f"route --elevation moon.tif --cells --from 0,0 --to 0,10 --json {outputs}").json["length"] == 50
    assert cli("info moon.tif --json").json["cell_size"] == [5, 5]
    cli("route --elevation moon.tif --cells --from 0,0 --to 0,10 -o a.gpx", status=2)


def test_degrees_under_a_projected_crs():
    def terrain(size, crs):
        return Terrain(speed=Grid(np.ones((5, 5)), transform=(size, 0, 36.9, 0, -size, -0.4), crs=crs))

    for crs in (32737, 3857):
        with pytest.raises(InputError, match=r"look like degrees.*crs="):
            terrain(1 / 1200, crs)
    for size, crs in ((0.25, 32737), (0.25, None), (0.02, "+proj=tmerc +lon_0=9 +lat_0=46")):
        with pytest.warns(YompWarning, match=r"look like degrees.*crs="):
            terrain(size, crs)
