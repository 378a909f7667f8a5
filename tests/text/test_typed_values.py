from datetime import timedelta

import pytest

from yomp import InputError
from yomp._text.points import parse_pair
from yomp._text.quantities import as_amount


@pytest.mark.parametrize(
    "text",
    [
        "-71.2533,44.2572",
        " -71.2533 , 44.2572 ",
        "-71.2533 44.2572",
        "(-71.2533, 44.2572)",
        "[-71.2533,44.2572]",
        "POINT (-71.2533 44.2572)",
        "\u221271.2533,\u00a044.2572",
        "-71,2533; 44,2572",
        "-71,2533 44,2572",
        "-71,2533, 44,2572",
        "-7.12533e1,4.42572E1",
        "44.2572 N, 71.2533 W",
        "71.2533W 44.2572N",
        "44.2572° n 71.2533° w",
        "44,2572° N, 71,2533° W",
        "N44.2572 W71.2533",
        "W 71.2533, N 44.2572",
        "44.2572 north, 71.2533 west",
        "44°15'25.92\"N 71°15'11.88\"W",
        "44º 15\u2032 25.92\u2033 N, 71º 15\u2032 11.88\u2033 W",
        "44 15 25.92 N 71 15 11.88 W",
        "44:15:25.92N 71:15:11.88W",
        "44d15m25.92sN 71d15m11.88sW",
        "N44°15.432' W071°15.198'",
        "N44 15.432 W71 15.198",
        "-71°15'11.88\", 44°15'25.92''",
    ],
)
def test_points(text):
    assert [coordinate.value for coordinate in parse_pair(text)] == pytest.approx([-71.2533, 44.2572], abs=1e-9)


def test_south_and_less_than_a_degree():
    assert [coordinate.value for coordinate in parse_pair("0°30'S 5°E")] == [5, -0.5]
    assert [coordinate.value for coordinate in parse_pair("-0°30', 1°")] == [-0.5, 1]


@pytest.mark.parametrize(
    "text",
    ["", "44", "1,2,3", "1, 2, 3", "-71,2533,44,2572", "44N 71N", "44N -71W", "44°75'N 1E", "nan,1", "inf,1", "a,b"],
)
def test_bad_points(text):
    with pytest.raises(InputError):
        parse_pair(text)


@pytest.mark.parametrize(
    "given",
    [
        *("1h30m", "1h 30m", "1 h 30 min", "1h30", "1 hour and 30 minutes", "1 hr, 30 mins", "90min", "90 Minutes"),
        *(
            "1.5h",
            "1,5 h",
            "1.5 hours",
            "1:30",
            "01:30:00",
            "5400",
            "5400s",
            "0.0625 days",
            5400,
            timedelta(minutes=90),
        ),
    ],
)
def test_durations(given):
    assert as_amount(given, "s", "budget") == 5400


@pytest.mark.parametrize("text", ["", "soon", "-1h", "1:75", "30m 1h", "1h 1h", "6 km", "1,500", "1½h", "nan", "6 6"])
def test_bad_durations(text):
    with pytest.raises(InputError):
        as_amount(text, "s", "budget")
