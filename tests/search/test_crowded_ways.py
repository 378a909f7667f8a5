"""Ways that overlap, share an end, or each have their own speed."""

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from samples import hills, ways_of

import yomp
from yomp._terrain.compiled_model import CompiledModel, cycling_costs
from yomp._terrain.models import cycling_model
from yomp._ways import contacts

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")


@pytest.mark.parametrize("seed", range(2))
def test_bundles_of_copies_join_as_single_lines_do(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    lines = [shapely.LineString(rng.uniform(0, 600, (3, 2))) for _ in range(5)]
    lines += [shapely.LineString([(300, 300), (end.x + 0.3, end.y)]) for end in (each.centroid for each in lines)]
    lines += [shapely.LineString([(5, 5), lines[0].interpolate(0.3, normalized=True).coords[0]])]
    copies = [
        (each.reverse() if rng.random() < 0.5 else each, {"friction": rng.uniform(0.1, 1), "oneway": True})
        for each in lines * 9
    ]
    compared = []
    find = contacts._distinct_crossings
    monkeypatch.setattr(contacts, "_distinct_crossings", lambda *given: compared.append(len(given[1])) or find(*given))

    def costs():
        terrain = yomp.Terrain(friction=yomp.Grid(np.ones((20, 20)), cell_size=30), ways=ways_of(copies), off_way=0)
        return yomp.matrix(terrain, [shapely.Point(each.coords[-1]) for each in lines]).costs

    bundled = costs()
    monkeypatch.setattr(contacts, "_FEW", 1000)
    assert_allclose(bundled, costs(), atol=1)  # a bundle may join a line twice within a metre
    assert compared[1] == 9 * compared[0] and np.isfinite(bundled).mean() > 0.5


def test_lines_that_crowd_together_are_refused_before_they_are_compared():
    angles = np.linspace(0, 1.5, 12_000)
    star = shapely.linestrings(np.stack([np.zeros((len(angles), 2)), np.c_[np.cos(angles), np.sin(angles)] * 9], 1) + 1)
    with pytest.raises(yomp.InputError, match="crowd together"):
        yomp.Terrain(elevation=hills(12, 12), ways=list(star))


def test_each_cyclist_is_priced_as_by_the_model_of_that_speed():
    rng = np.random.default_rng(0)
    rises, runs, speeds = rng.normal(0, 3, 37), rng.uniform(5, 30, 37), rng.uniform(2, 40, 37)
    alone = [CompiledModel(cycling_model(kmh)).costs(*step)[0] for kmh, *step in zip(speeds, rises, runs, strict=True)]
    assert cycling_costs(rises, runs, speeds).tolist() == alone
