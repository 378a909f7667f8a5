"""Ways on maps, and what a map says that its plan does not know."""

import numpy as np
import pytest
import shapely

import yomp
from yomp._maps import trails
from yomp._maps.scene import compose
from yomp._report.builders import report_of

FLAT = yomp.Grid(np.zeros((400, 400)), cell_size=10)
NEAR, FAR = shapely.LineString([(55, 3945), (155, 3900), (255, 3945)]), shapely.LineString([(3000, 50), (3900, 50)])
WALL = [shapely.LineString([(0, 3800), (300, 3800)])]


def scene(**layers):
    return compose(report_of(yomp.route(yomp.Terrain(elevation=FLAT, **layers), (5, 5), (5, 40))))


@pytest.mark.parametrize(
    ("layers", "unknown"),
    [
        ({}, {"trails", "water"}),
        ({"barriers": WALL}, {"trails"}),
        ({"ways": [NEAR]}, {"water"}),
        ({"ways": [NEAR], "barriers": WALL}, set()),
    ],
)
def test_the_caution_fits_the_plan(layers, unknown):
    caveat = scene(**layers).caveat
    assert {word for word in ("trails", "water") if word in caveat} == unknown


def test_only_ways_in_view_are_drawn_and_leaving_them_is_marked():
    drawn = scene(ways=[NEAR, FAR], barriers=WALL)
    [line] = drawn.trails
    assert shapely.LineString(line).length == pytest.approx(NEAR.length, rel=0.01)
    assert drawn.tracks[0].off_ways[-1].stop == len(drawn.tracks[0].points)
    assert drawn.labels[0].text.startswith("Off the ways for")
    assert drawn.ground.water.any()


def test_very_many_ways_are_drawn_coarsely(monkeypatch):
    monkeypatch.setattr(trails, "_MOST_SEGMENTS", 50)
    wiggle = shapely.LineString([(55 + x / 10, 3900 + 20 * np.sin(x / 200)) for x in range(3000)])
    assert 10 < sum(len(line) - 1 for line in scene(ways=[wiggle]).trails) <= 50
