"""A route says when a way takes it through ground that is closed, and how steep all of its ground is."""

import numpy as np
import pytest
import shapely
from metres import flat, osm, route, shapes, tif

A, B = (110, 310), (1910, 310)
PATH = {"highway": "path"}


@pytest.fixture
def face(here):
    """A band of 42 degrees, 300 m wide."""
    return tif("face.tif", np.tile(500 + 0.9 * np.clip((np.arange(100) + 0.5) * 20 - 900, 0, 300), (50, 1)))


def test_a_way_over_ground_that_is_too_steep(cli, face):
    osm("path.osm", [([A, B], PATH | {"sac_scale": "mountain_hiking"})])
    done = route(cli, A, B, "--ways path.osm --max-slope 25", face)
    assert "--avoid-slope 25" in done.err
    assert "as steep as 42°" in done.err
    for figures in (done.json, max(done.json["stretches"], key=lambda each: each["length"]), done.json["card"][1]):
        assert (round(figures["steepest_anywhere"]), figures["grade"]) == (42, 2)


@pytest.mark.parametrize(
    ("width", "tags", "is_warned"), [(900, {}, True), (900, {"tunnel": "yes"}, False), (15, {}, False)]
)
def test_a_way_through_a_barrier(cli, width, tags, is_warned):
    flat()
    osm("path.osm", [([A, B], PATH | tags)])
    shapes("closure.gpkg", shapely.box(602, 100, 602 + width, 600))
    assert ("use --avoid." in route(cli, A, B, "--ways path.osm --barriers closure.gpkg").err) == is_warned


@pytest.mark.parametrize(("gradient", "said"), [(0.65, "33°"), (0.55, "")])
def test_open_ground_over_30_degrees(cli, gradient, said):
    tif("bank.tif", np.tile(500 + gradient * np.arange(50.0)[:, None] * 20, (1, 100)))
    warnings = route(cli, A, B, dem="bank.tif").json["warnings"]
    assert [said in warning for warning in warnings] == [True] * bool(said)
