"""--back-by in place of a budget."""

import numpy as np
import pytest

from yomp import InputError
from yomp._cli.budgets import settle_budget
from yomp._cli.options import Outputs

PLACE = "--elevation dem.tif --from 10.0105,45.9605"


@pytest.mark.parametrize("start", ["8:00", "8am", "2027-06-21T08:00-04:00", "2027-06-21 8:00"])
@pytest.mark.parametrize("end", ["17:30", "17.30", "1730", "17h30", "5:30pm", " 5.30 P.M. ", "17:30:00"])
def test_times_as_people_type_them(start, end):
    assert settle_budget(None, end, Outputs(start_time=start)) == 9.5 * 3600


@pytest.mark.parametrize(("end", "hours"), [("2027-06-22T02:00", 18), ("midnight", 16), ("2027-06-21T14:00Z", 2)])
def test_days_and_zones(end, hours):
    assert settle_budget(None, end, Outputs(start_time="2027-06-21T08:00-04:00")) == hours * 3600


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ((None, "5:30", "8:00"), "is not after"),
        ((None, "8:00", "8:00"), "is not after"),
        (("1h", "17:30", "8:00"), "Leave one out"),
        ((None, "17:30", None), "--start-time"),
        ((None, None, None), "--budget"),
        ((None, "25:00", "8:00"), "is not a time"),
        ((None, "17", "8:00"), "is not a time"),
        ((None, "17:30", "2027-06-21"), "time of day"),
    ],
)
def test_errors(given, said):
    with pytest.raises(InputError, match=said):
        settle_budget(*given[:2], Outputs(start_time=given[2]))


@pytest.mark.parametrize("command", ["reach", "tour --sites sites.csv"])
def test_it_stands_for_a_budget(cli, dem, here, command):
    (here / "sites.csv").write_text("lon,lat\n10.0125,45.9595\n")
    timed = cli(f"{command} {PLACE} --start-time 8am --back-by 9:30 --json").json
    assert timed.pop("deadline", 5400) == 5400
    assert timed.items() <= cli(f"{command} {PLACE} --start-time 8am --budget 90min --json").json.items()


@pytest.mark.parametrize(
    ("limits", "score", "turn"),
    [
        ("--back-by 10:00", 1, 5200),
        ("--budget 30min --back-by 10:00", 1, 5200),
        ("--budget 2h --back-by 13:00", 10, 9000),
    ],
)
def test_no_refill_moves_the_deadline(cli, here, limits, score, turn):
    np.save("speed.npy", np.full((1, 100), 3.6))
    (here / "sites.csv").write_text("name,row,col,prize,refill\nSpring,0,10,0,4h\nNear,0,20,1,\nFar,0,90,9,\n")
    done = cli(f"tour --speed speed.npy --cell-size 100 --from 0,0 --sites sites.csv --start-time 8am {limits} --json")
    assert done.json["score"] == score
    assert done.json["cost"] <= done.json["deadline"]
    assert min(row["turnaround"] or np.inf for row in done.json["card"]) == pytest.approx(turn)
    assert ("Refills are not counted" in done.err) == ("--budget" not in limits)
