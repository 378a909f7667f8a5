"""Limits from the command line, and what the outputs say of them."""

import geopandas
import numpy as np
import pytest
import shapely
from samples import save_tif

import yomp

ENDS = "--cells --from 20,2 --to 20,37"


@pytest.fixture(autouse=True)
def files(here):
    grid = yomp.read(save_tif(here / "dem.tif", np.tile(np.arange(40.0), (40, 1))))

    def save(name, shape):
        placed = shapely.transform(shape, lambda points: np.transpose(grid.transform * tuple(points.T)))
        geopandas.GeoSeries([placed], crs=grid.crs).to_file(here / name)

    save("river.gpkg", shapely.LineString([(20, -1), (20, 41)]))
    save("path.gpkg", shapely.LineString([(2.5, 20.5), (20, 8), (37.5, 20.5)]))
    save("closure.gpkg", shapely.box(15, 5, 25, 12))


def test_a_fee_is_paid_listed_and_drawn(cli, here):
    free = cli(f"route --elevation dem.tif {ENDS} --json").json
    paid = cli(f"route --elevation dem.tif {ENDS} --crossing river.gpkg=10min -o a.png -o a.html --json").json
    assert paid["cost"] == pytest.approx(free["cost"] + 600)
    assert [each["cost"] for each in paid["crossings"]] == [600]
    assert "Line with a cost to cross" in (here / "a.html").read_text()
    assert "which --crossing closes" in cli(f"route --elevation dem.tif {ENDS} --crossing river.gpkg=inf", status=1).err
    assert "a file and a cost" in cli(f"route --elevation dem.tif {ENDS} --crossing river.gpkg", status=2).err


def test_hike_is_short_for_its_parts_and_each_can_be_given_otherwise(cli):
    route, parts = f"route --elevation dem.tif --ways path.gpkg {ENDS} --json", "--neighbours any --max-slope 35"
    hike = cli(f"{route} --hike").json
    assert hike == cli(f"{route} {parts} --prefer-ways 3 --rest 10min/h").json
    assert hike["on_ways"] == pytest.approx(hike["length"]) and not hike["warnings"]
    assert cli(f"{route} --hike --prefer-ways 1 --rest 0").json == cli(f"{route} {parts}").json
    assert cli(f"{route} --hike --avoid closure.gpkg").json["on_ways"] < 0.9 * hike["on_ways"]
    assert cli(f"route --friction dem.tif {ENDS} --hike --json").json["cost"] > 0


def test_the_summary_says_what_the_plan_does_not_know(cli):
    said = cli(f"route --elevation dem.tif {ENDS} --avoid-slope 30 --aspects n,ne --runout 100 --card").out
    assert "no avalanche forecast" in said and "No water is in the data" in said
    assert "water" not in cli(f"route --elevation dem.tif {ENDS} --barriers closure.gpkg").out
