"""The kernels, straight pieces and ways each price a step. They must agree."""

import geopandas
import numpy as np
import pytest
import shapely

import yomp
from yomp._terrain.line_costs import piece_costs
from yomp._terrain.models import CYCLING_KMH
from yomp._terrain.terrain import graph_of

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")


@pytest.mark.parametrize("neighbours", [4, 8, 16, "any"])
@pytest.mark.parametrize(
    ("mode", "model"), [("walk", "tobler"), ("walk", "naismith"), ("cycle", "tobler"), ("drive", "tobler")]
)
@pytest.mark.parametrize("seed", range(2))
def test_a_row_costs_the_same_by_each(seed, mode, model, neighbours):
    heights = yomp.Grid(np.random.default_rng(seed).uniform(0, 6, (1, 40)), cell_size=30)
    # The ground scales the curve of this speed to any other, where a way has a curve of its own.
    speed = yomp.Grid(np.ones((1, 40)), cell_size=30).reclassify({1: (CYCLING_KMH, mode)})
    rules = {"elevation": heights, "model": model, "neighbours": neighbours}
    ground = yomp.Terrain(speed=speed, **rules)
    searched = yomp.surface(ground, [(0, 0)]).values[0, -1]
    priced = piece_costs(graph_of(ground), np.array([[0.0, 0]]), np.array([[0.0, 39]]))[0]
    line = shapely.LineString([heights.transform @ (col + 0.5, 0.5) for col in range(40)])
    ways = geopandas.GeoDataFrame({"speed": [CYCLING_KMH], "mode": [mode]}, geometry=[line])
    by_way = yomp.route(yomp.Terrain(ways=ways, off_way=0, **rules), (0, 0), (0, 39)).cost
    assert [priced, by_way] == pytest.approx([searched] * 2, rel=1e-6)
