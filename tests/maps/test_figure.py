"""Coordinates, shading and charts."""

import math

import numpy as np
import pytest
from affine import Affine
from drawn import Planned, assert_legible, colour_at, render, texts_of
from matplotlib.figure import Figure
from samples import LON_LAT, hills

import yomp
from yomp._grid.field import ArrayField
from yomp._grid.window import Window
from yomp._maps import view
from yomp._maps.colouring import colours_of
from yomp._maps.scene import compose
from yomp._maps.web.data import page_data
from yomp._report.builders import report_of
from yomp._report.charts import Axis, Series, chart_of
from yomp._report.network import count_shading
from yomp._report.parts import CHARTS, Track

TERRAIN = yomp.Terrain(elevation=yomp.Grid(hills(), transform=LON_LAT, crs=4326))
XS = np.linspace(0, 3000, 20)
PLACINGS = {
    "bare": {},
    "oblong": {"cell_size": (10, 25)},
    "lon/lat": {"transform": LON_LAT, "crs": 4326},
    "south up": {"transform": Affine(30, 0, 5e5, 0, 30, 5e6), "crs": 32632},
    "rotated": {"transform": Affine.translation(5e5, 5e6) @ Affine.rotation(30) @ Affine.scale(30, -30), "crs": 32632},
}


def words(figure):
    return [" ".join(text.get_text().split()) for text in texts_of(render(figure))]


@pytest.mark.parametrize("placing", PLACINGS)
@pytest.mark.parametrize("has_axes", [False, True])
def test_the_map_is_in_the_rasters_coordinates(placing, has_axes):
    friction = np.ones((20, 30))
    friction[3:6, 20:23] = np.inf
    terrain = yomp.Terrain(friction=yomp.Grid(friction, **PLACINGS[placing]))
    route, given = yomp.route(terrain, (10, 4), (10, 26)), Figure((12, 5)).subplots(1, 2)[1] if has_axes else None
    figure = yomp.draw(route, given)
    axes = given or figure.axes[0]
    axes.get_legend().remove()
    assert axes.figure is render(figure)
    red, green, _ = colour_at(axes, route.line.interpolate(0.5, normalized=True).coords[0])
    assert red > 180 and green < 110
    assert colour_at(axes, terrain.transform @ (21.5, 4.5)).max() < 110
    assert colour_at(axes, terrain.transform @ (15.5, 14.5)).min() > 200
    assert axes.get_aspect() == pytest.approx(1 / math.cos(math.radians(46)) if placing == "lon/lat" else 1, rel=0.005)


def test_other_things_are_not_taken_for_axes():
    with pytest.raises(yomp.InputError, match="ax must be one"):
        yomp.draw(yomp.route(TERRAIN, (0, 0), (5, 5)), Figure().subplots(2))


def test_relief_shows_through_closed_ground_and_unreached_ground_is_in_the_key():
    closed = np.zeros((80, 100), bool)
    closed[:, 40:70] = True
    terrain = yomp.Terrain(elevation=yomp.Grid(hills(), cell_size=30), barriers=closed)
    times = yomp.surface(terrain, [(5, 5), (70, 30)])
    opacity = compose(report_of(times)).ground.barrier_pixels[..., 3] / 255
    assert 0.1 < opacity[opacity > 0].mean() < 0.3
    for result, entry in (
        (times, "Cut off"),
        (times.isochrones(["10min"]), "Over 10 min, or cut off"),
        (times.catchments(), "Not reached"),
        (yomp.reach(terrain, (40, 20), "5min"), "Out of reach"),
    ):
        assert {entry, "Barrier"} <= {text.get_text() for text in yomp.draw(result).axes[0].get_legend().get_texts()}
    assert not compose(report_of(yomp.surface(TERRAIN, [(5, 5)]))).unshaded


@pytest.mark.parametrize("count", [5, 17, 60, 400])
def test_neighbours_differ_in_colour(count):
    rng = np.random.default_rng(count)
    seeds = rng.uniform(0, 60, (count, 2))
    nearest = np.linalg.norm(Window(0, 0, 60, 60).cells()[..., None, :] - seeds, axis=-1).argmin(axis=-1)
    for labels in (nearest, rng.integers(-1, count, (60, 60))):
        colours = colours_of(labels)
        for row, col in np.ndindex(59, 59):
            block = set(labels[row : row + 2, col : col + 2].ravel()) - {-1}
            assert len({colours[label] for label in block}) == len(block)


def test_traffic_a_cell_wide_survives_a_coarse_map(monkeypatch):
    monkeypatch.setattr(view, "_MOST_SAMPLES", 100)
    counts = np.zeros((800, 800), np.int32)
    counts[201, 50:750], counts[np.arange(300, 700), np.arange(300, 700)] = 1, 4000
    traffic = count_shading("Routes", ArrayField(Window(0, 0, 800, 800), counts, 0))
    result = Planned(yomp.Terrain(friction=np.ones((800, 800))), shading=traffic)
    figure = yomp.draw(result)
    assert {"1 to 9", "10 to 99", "1,000 to 4,000"} <= set(words(figure))
    light, heavy, none = (colour_at(figure.axes[0], (x, 800 - row)) for x, row in ((400, 202), (500, 500), (200, 600)))
    assert heavy.sum() < light.sum() < none.sum() - 200


def test_tracks_that_are_not_in_sequence_have_no_profile():
    routes = yomp.routes(TERRAIN, [((row, 0), (79 - row, 99)) for row in range(80)] * 3)
    figure = yomp.draw([*routes, None])
    assert len(figure.axes) == 1
    assert len(figure.axes[0].get_children()) < 30


def test_plots_along_a_track_share_the_profiles_axis():
    curves = [
        Series(XS / 1e3, XS / 4000, "Planned"),
        Series(XS / 1e3, np.where(XS > 99, XS, np.nan), "Actual", "dashed"),
    ]
    plots = chart_of(Axis("Distance", "km"), Axis("Hours"), curves, along=True)
    result = Planned(TERRAIN, tracks=[Track("Route", yomp.route(TERRAIN, (0, 0), (0, 40))._line)], plots=plots)
    figure = yomp.draw(result)
    assert_legible(figure)
    _, profile, times = figure.axes
    assert times.get_xlim() == profile.get_xlim()
    assert times.lines[0].get_xdata()[-1] == 3
    assert times.bbox.y1 < profile.bbox.y0
    assert {"Planned", "Actual"} <= set(words(figure))
    assert page_data(result)["answer"]["charts"][1]["y"]["title"] == "Hours"


def test_a_plot_without_tracks_is_beside_the_map_and_none_is_empty():
    plots = chart_of(Axis("Minutes"), Axis("People"), [Series(XS, XS * 1400)])
    assert chart_of(Axis("x"), Axis("y"), [Series(XS[:0], XS[:0])]) == []
    figure = yomp.draw(Planned(TERRAIN, plots=plots))
    assert_legible(figure)
    ground, chart = figure.axes
    assert chart.bbox.x0 > ground.bbox.x1
    assert len(yomp.draw(yomp.route(TERRAIN, (3, 3), (3, 3))).axes) == 1


def test_plots_without_a_map():
    curves = [Series(XS, XS**0.5, "Measured " * 20, "points"), Series(XS, XS / 60, "Fitted")]
    plots = chart_of(Axis("Slope", "%"), Axis("Speed", "km/h"), curves)
    figure = yomp.draw(Planned(TERRAIN, plots=plots, title="A pace", details=["From 4 tracks"], offers={CHARTS}))
    assert_legible(figure)
    assert {"A pace", "From 4 tracks", "Fitted", "Slope (%)"} <= set(words(figure))


def test_a_grid_is_drawn_by_its_values(tmp_path):
    values = np.add.outer(np.arange(60.0), np.arange(80.0)) - 20
    values[:5, :5] = np.nan
    figure = yomp.draw(yomp.Grid(values, cell_size=10))
    assert_legible(figure)
    assert {"60 x 80 cells, from -15 to 118", "up to 0", "up to 120"} <= set(words(figure))
    assert {"3", "7"} <= set(words(yomp.draw(yomp.Grid(np.where(values > 40, 7, 3)))))
    for name in ("a.png", "a.html", "a.pdf"):
        yomp.write(yomp.Grid(values), tmp_path / name)
        assert (tmp_path / name).stat().st_size > 10_000
