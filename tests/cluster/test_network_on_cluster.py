"""Networks and areas on a real cluster, against the search in memory."""

import numpy as np
import pytest
import shapely
from numpy.testing import assert_array_equal
from samples import hills

import yomp

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")


@pytest.mark.parametrize("ways", [None, [shapely.LineString([(100, 100), (1500, 2000), (2900, 300)])]])
def test_networks_and_areas(client, ways):
    friction = np.ones((80, 100))
    friction[50:, 70:] = 0
    terrain = yomp.Terrain(elevation=yomp.Grid(hills(), cell_size=30), friction=friction, ways=ways)
    wood, marsh = shapely.box(200, 1500, 700, 2200), shapely.box(2300, 100, 2800, 700)
    sites = [wood, (70, 5), shapely.Point(1490, 1990), marsh]
    for links in ("tree", "all"):
        found, expected = (
            yomp.cluster.network(terrain, sites, links=links, client=client),
            yomp.network(terrain, sites, links=links),
        )
        for name in ("links", "costs", "traffic"):
            assert_array_equal(getattr(found, name), getattr(expected, name))
        assert [way.line for way in found.routes] == [way.line for way in expected.routes]
    for start in (wood, sites[2]):
        way = yomp.cluster.route(terrain, start, marsh, client=client, block_size=32)
        assert way.line == yomp.route(terrain, start, marsh).line
    corridor = yomp.cluster.corridor(terrain, wood, marsh, client=client, block_size=32)
    assert_array_equal(corridor.values, yomp.corridor(terrain, wood, marsh).values)
