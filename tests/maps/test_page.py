"""The web page, in a real browser with no network."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from samples import LON_LAT, hills, save_town

import yomp

HOSTILE = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def show(browser, here):
    page, trouble = browser.new_context(offline=True).new_page(), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request))

    def load(result):
        yomp.write(result, "a.html")
        page.goto((here / "a.html").as_uri())
        return page

    yield load
    assert trouble == []


@pytest.fixture(scope="module")
def terrain():
    return yomp.Terrain(elevation=yomp.Grid(hills(), transform=LON_LAT, crs=4326))


def test_pan_zoom_and_layer_switches(show, terrain):
    page = show(yomp.reach(terrain, (40, 50), "1h"))
    out = page.locator("[data-layer=Out]")
    first = out.bounding_box()
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(350, 330)
    page.mouse.up()
    assert (out.bounding_box()["x"] - first["x"], out.bounding_box()["y"] - first["y"]) == pytest.approx(
        (50, 30), abs=0.1
    )
    page.mouse.wheel(0, -500)
    page.click("#zoom-in")
    assert out.bounding_box()["width"] > 3 * first["width"]
    page.click("#fit")
    assert out.bounding_box() == pytest.approx(first)
    page.get_by_label("Out", exact=True).uncheck()
    assert out.is_hidden()
    assert page.locator("[data-layer=Back]").is_visible()


def test_the_profile_is_linked_to_the_route(show, terrain):
    page = show(yomp.route(terrain, (40, 5), (40, 95)))
    chart, places = page.locator("#charts svg"), []
    for share in (0.1, 0.9):
        chart.hover(position={"x": chart.bounding_box()["width"] * share, "y": 50})
        places.append((page.locator("#cursor").bounding_box(), page.inner_text("#readout")))
    assert places[1][0]["x"] > places[0][0]["x"] + 300
    assert "Height (m)" in places[0][1] != places[1][1]
    box = places[0][0]
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert page.inner_text("#readout") == places[0][1]


def test_names_stay_text(show, terrain):
    sites = [yomp.Site((30, 40), name=HOSTILE), (50, 50)]
    for result in (
        yomp.tour(terrain, (40, 50), sites, "2h"),
        yomp.surface(terrain, sites).catchments(),
        yomp.matrix(terrain, sites),
    ):
        page = show(result)
        assert HOSTILE in page.locator("#map .name").all_text_contents()
        assert page.locator("img").count() == 0


def test_stretches_are_named_as_text_and_credited(show, here):
    ways = yomp.read_ways(save_town(here / "town.osm", HOSTILE))
    terrain = yomp.Terrain(elevation=yomp.Grid(hills(), transform=LON_LAT, crs=4326), ways=ways)
    page = show(yomp.route(terrain, (39, 10), (59, 80)))
    assert page.locator("#pins .way").text_content().startswith(HOSTILE[:15])
    assert "OpenStreetMap" in page.inner_text("#credit")
    assert page.locator(".off-way").count() == 1
    box = page.locator("#charts svg").bounding_box()
    for share, name in ((0.3, HOSTILE), (0.95, "Off the ways")):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 50)
        assert name in page.inner_text("#readout")
