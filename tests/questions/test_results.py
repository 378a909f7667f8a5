"""What all results share."""

import io

import numpy as np
import pandas
import pytest
import shapely
from numpy.testing import assert_allclose
from samples import LON_LAT, hills, save_tif

import yomp

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")


def test_a_route_is_a_line_through_its_cells():
    terrain = yomp.Terrain(friction=yomp.Grid(np.ones((3, 4)), transform=(10, 0, 100, 0, -10, 50)))
    way = yomp.route(terrain, (0, 0), (0, 3), via=[(1, 1)])
    assert (way.line.coords[0], way.line.coords[1], way.line.coords[-1]) == ((105, 45), (115, 35), (135, 45))
    assert_allclose([way.line.length, way.length], way.cost)
    assert list(yomp.route(terrain, (0, 0), (0, 0)).line.coords) == [(105, 45)] * 2


def test_a_result_carries_its_own_warnings_and_its_terrains(here):
    two_bands = yomp.read(save_tif("a.tif", np.stack([hills(), hills()])))
    terrain = yomp.Terrain(elevation=two_bands, barriers=np.zeros((80, 100)))
    of_terrain = yomp.route(terrain, (0, 0), (0, 0)).warnings
    assert [said[:17] for said in of_terrain] == ["a.tif has 2 bands", "The barriers clos"]
    times = yomp.surface(terrain, [(0, 0)], budget="1h")
    for result in (times, times.isochrones("1h"), times.catchments(), yomp.reach(terrain, (0, 0), "1h")):
        assert result.warnings[:2] == of_terrain
        assert result.warnings[2].startswith("The edge of a.tif lies within the budget")
    assert yomp.matrix(terrain, [(0, 0)]).warnings == of_terrain
    assert yomp.route(yomp.Terrain(friction=[[1]]), (0, 0), (0, 0)).warnings == ()


def test_warnings_reach_json_and_maps(cli, dem, here):
    (here / "sites.csv").write_text("lon,lat,prize\n10.002,45.998,\n")
    said = cli("tour --elevation dem.tif --from 10.001,45.999 --sites sites.csv --budget 1h --json -o a.html")
    assert [f"warning: {line}" for line in said.json["warnings"]] == [
        line for line in said.err.splitlines() if "warning" in line
    ]
    assert "empty prize" in said.json["warnings"][0]
    assert "empty prize" in (here / "a.html").read_text()
    trip = yomp.reach(yomp.Terrain(elevation=yomp.Grid(hills(), transform=LON_LAT, crs=4326)), (0, 0), "1h")
    texts = [text.get_text() for text in yomp.draw(trip).texts]
    assert texts[0] == f"Up to {trip.height:,.0f} m and back within 1 h"
    assert any(text.startswith("Warning: The edge of") for text in texts)


def test_a_corridors_map_has_no_table_in_its_caption():
    terrain = yomp.Terrain(
        speed=yomp.Grid(np.ones((9, 30)), cell_size=10), ways=[shapely.LineString([(50, 45), (250, 45)])], off_way=0.2
    )
    found = yomp.corridor(terrain, (0, 0), (8, 29))
    assert "unnamed way" in str(found) and "unnamed way" not in found._report().details[0]


@pytest.mark.filterwarnings("ignore::yomp.YompWarning")
def test_a_corridor_warns_of_steep_ground_as_a_route_does():
    terrain = yomp.Terrain(elevation=yomp.Grid(np.tile(np.arange(9.0) * 30, (3, 1)), cell_size=30))
    [warning] = yomp.corridor(terrain, (1, 0), (1, 8)).warnings
    assert "as steep as 45°" in warning


def test_a_data_frame_is_the_table_of_the_csv(tmp_path):
    terrain, places = yomp.Terrain(friction=np.arange(1.0, 31).reshape(5, 6)), [(0, 0), (4, 5), (2, 1)]
    surface = yomp.surface(terrain, places)
    for result in (
        yomp.route(terrain, *places[:2]),
        yomp.matrix(terrain, places),
        yomp.network(terrain, places),
        yomp.tour(terrain, places[0], places[1:], 60),
        yomp.coverage(surface, np.ones((5, 6)), [10, 20]),
    ):
        yomp.write(result, tmp_path / "a.csv")
        assert result.to_dataframe().shape[0] > 1
        written, given = pandas.read_csv(tmp_path / "a.csv"), io.StringIO(result.to_dataframe().to_csv(index=False))
        pandas.testing.assert_frame_equal(pandas.read_csv(given), written)
    with pytest.raises(yomp.InputError, match="to_xarray"):
        surface.to_dataframe()
