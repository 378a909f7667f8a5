import datetime
import itertools
import re

import numpy as np
import pytest
import walks
from samples import hills

import yomp
from yomp._maps import plan
from yomp._maps.lettering import lettering
from yomp._maps.pages import HEIGHT, WIDTH
from yomp._questions.card import card_of

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")
NAMES = ["$\\frac{x}$ <b>", "설악산 " * 30, *(f"Top {number}" for number in range(22))]


@pytest.fixture(scope="module")
def tour():
    heights = yomp.Grid(hills(100, 140), transform=(100, 0, walks.WEST, 0, -100, walks.NORTH), crs=walks.CRS)
    cells = np.random.default_rng(0).integers(0, (100, 140), (len(NAMES), 2)).tolist()
    sites = [yomp.Site(tuple(cell), visit=600, name=name) for cell, name in zip(cells, NAMES, strict=True)]
    sites.append(yomp.Site((0, 0), visit="99h", name="Slow"))
    return yomp.tour(yomp.Terrain(elevation=heights), (50, 70), sites, "60h", iterations=200)


def test_a_long_plan_has_every_row_once_and_no_text_collides(tour):
    start = datetime.datetime(2027, 6, 21, 20, tzinfo=datetime.UTC)
    pages, card = plan.plan_pages(tour, start), card_of(tour, start)
    words = [text.get_text() for page in pages for text in page.texts]
    assert [each for each in words if re.fullmatch(r"32T \w\w \d{4} \d{4}", each)] == [
        row.position.mgrs for row in card.rows
    ]
    sheets = {each[-1] for each in words if re.fullmatch("Sheet .", each)}
    assert len(sheets) > 1 and {each for each in words if re.fullmatch("[A-Z]", each)} == sheets
    assert words.count("Bearing") > 1 and "22 Jun" in words and f"Page {len(pages)} of {len(pages)}" in words
    assert any(each.startswith("Slow is too far") for each in words) and any(NAMES[0] in each for each in words)
    with lettering():
        for page in pages[:3]:
            boxes = [text.get_window_extent().padded(-0.8) for text in page.texts]
            assert all(20 < box.x0 < box.x1 < WIDTH - 20 and 25 < box.y0 < box.y1 < HEIGHT - 25 for box in boxes)
            assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_too_many_rows_are_refused(tour, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "MAX_ROWS", 10)
    with pytest.raises(yomp.InputError, match="a PDF takes 10"):
        yomp.write(tour, tmp_path / "plan.pdf")
    assert not list(tmp_path.iterdir())


def test_pages_of_each_kind(cli, dem, here):
    cli("reach --elevation dem.tif --from 10.05,45.96 --start-time 8:00 --back-by 9:00 -o reach.pdf")
    cli("surface --elevation dem.tif --from 10.05,45.96 -o surface.pdf")
    bare = yomp.Terrain(friction=np.ones((5, 5)))
    yomp.write(yomp.route(bare, (0, 0), (4, 3)), "bare.pdf")
    yomp.write(yomp.route(bare, (2, 2), (2, 2)), "still.pdf")
    counts = {path.stem: len(re.findall(rb"/Type /Page\b", path.read_bytes())) for path in here.glob("*.pdf")}
    assert counts == {"reach": 2, "surface": 1, "bare": 2, "still": 2}


def test_a_timed_track_has_its_chart_of_times(tmp_path):
    route = yomp.route(walks.ground(), (50, 50), (70, 80))
    followed = yomp.follow(walks.ground(), walks.save_gpx(tmp_path / "a.gpx", walks.record(route)))
    _, times = plan.plan_pages(followed, None)[0].axes
    assert [text.get_text() for text in times.get_legend().texts] == ["Planned", "Actual", "Moving"]
