"""Tracks as devices save them, with their faults, and files for devices to follow."""

import gzip
import struct
from datetime import datetime, timedelta
from pathlib import Path

import fitdecode
import gpxpy
import numpy as np
import pytest
from metres import flat, lonlat, tif

import yomp

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.filterwarnings("ignore::yomp.YompWarning")]
START = datetime(2025, 6, 1, 8)
WALK = [(*lonlat(110 + 5 * step, 310), START + timedelta(seconds=5 * step)) for step in range(601)]


def gpx(*segments, timed=True):
    def point(x, y, time):
        return f'<trkpt lat="{y}" lon="{x}">' + f"<time>{time.isoformat()}Z</time>" * timed + "</trkpt>"

    body = "".join(f"<trkseg>{''.join(point(*each) for each in segment)}</trkseg>" for segment in segments)
    return f'<gpx version="1.1" creator="t"><trk>{body}</trk></gpx>'.encode()


def tcx(fixes):
    place = "<Position><LatitudeDegrees>{1}</LatitudeDegrees><LongitudeDegrees>{0}</LongitudeDegrees></Position>"
    points = "".join(
        f"<Trackpoint><Time>{each[2].isoformat()}Z</Time>{place.format(*each)}</Trackpoint>" for each in fixes
    )
    lap = f"<Lap><Track><Trackpoint><Time>{START.isoformat()}Z</Time></Trackpoint>{points}</Track></Lap>"
    return f'   <?xml version="1.0"?><T xmlns="urn:t"><Activities><Activity>{lap}</Activity></Activities></T>'.encode()


def fit(fixes):
    body = struct.pack("<BBBHB", 0x41, 0, 0, 20, 3) + bytes([253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85])
    for x, y, time in [(180 - 1e-7, 180 - 1e-7, START), *fixes]:  # the first has no fix yet
        seconds = int((time - datetime(1989, 12, 31)).total_seconds())
        body += struct.pack("<BIii", 1, seconds, round(y * 2**31 / 180), round(x * 2**31 / 180))
    data = struct.pack("<BBHI4s", 12, 16, 2100, len(body), b".FIT") + body
    return data + struct.pack("<H", fitdecode.utils.compute_crc(data))


def follow(name, content):
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return yomp.follow(yomp.Terrain(elevation=yomp.read(flat(shape=(50, 200)))), name)


@pytest.mark.parametrize("ending", ["", ".gz"])
@pytest.mark.parametrize("kind", [gpx, tcx, fit])
def test_each_format(kind, ending):
    found = follow(f"a.{kind.__name__.upper()}{ending}", kind(WALK))
    assert (found.length, found.elapsed) == pytest.approx((3000, 3000), rel=0.002) and not found.warnings


def test_damaged_files():
    cut = follow("a.fit", fit(WALK)[:4000])
    assert 1400 < cut.length < 1600 and cut.warnings[0].code == "track-cut"
    for name, content, message in [
        ("a.fit", b"no", "as FIT"),
        ("a.fit", fit([]), "no positions"),
        ("a.tcx", b"<", "as TCX"),
    ]:
        with pytest.raises(yomp.InputError, match=message):
            follow(name, content)


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("where", [(0, 0), (9.0, 146.9), lonlat(40_000, 9000)])
@pytest.mark.parametrize(("lost", "length"), [(range(30), 2850), (range(300, 400), 3000), (range(571, 601), 2850)])
def test_a_run_of_bad_fixes_is_left_out(lost, length, where, timed):
    found = follow(
        "a.gpx", gpx([(*where, each[2]) if at in lost else each for at, each in enumerate(WALK)], timed=timed)
    )
    assert found.length == pytest.approx(length, rel=0.01) and found.warnings[0].code.startswith("fixes-")


def test_minutes_beside_the_track_are_left_out_but_a_ride_is_not():
    shifted = [(x, y + 0.004 * (200 <= at < 290), time) for at, (x, y, time) in enumerate(WALK)]
    assert follow("a.gpx", gpx(shifted)).length == pytest.approx(3000, rel=0.01)
    metres = np.r_[0, np.repeat([5, 100, 5, -100, 5], [50, 20, 50, 20, 50]).cumsum()]
    ridden = [(*lonlat(110 + x, 310), each[2]) for x, each in zip(metres, WALK, strict=False)]
    assert follow("a.gpx", gpx(ridden)).length == pytest.approx(4750, rel=0.02)


@pytest.mark.parametrize(
    "content",
    [gpx(WALK, WALK), gpx(WALK + WALK), gpx(WALK[:400], WALK[200:]), gpx(WALK, WALK, timed=False)],
    ids=range(4),
)
def test_repeated_data_counts_once(content):
    found = follow("a.gpx", content)
    assert found.length == pytest.approx(3000, rel=0.01) and found.warnings[0].code == "fixes-repeated"


def test_a_latitude_that_cannot_be_gives_no_nan():
    dem = yomp.Grid(
        500 + np.arange(400.0).reshape(20, 20) / 4, transform=(0.001, 0, 10, 0, -0.001, 46), crs="EPSG:4326"
    )
    Path("t.csv").write_text("lon,lat\n10.0015,45.9985\n10.0035,45.9975\n10.0055,45.9965\n10.0075,145.9955\n")
    found = yomp.follow(yomp.Terrain(elevation=dem), "t.csv")
    assert found.length == pytest.approx(381, abs=2) and found.warnings[0].code == "fixes-lost"


def test_gpx_has_only_the_points_that_the_line_needs():
    def points(heights, *places):
        terrain = yomp.Terrain(elevation=yomp.read(tif("lidar.tif", heights, cell=1)))
        yomp.write(yomp.route(terrain, places[0], places[-1], via=places[1:-1]), "a.gpx")
        return gpxpy.parse(Path("a.gpx").read_text()).tracks[0].segments[0].points

    level = np.full((3, 12001), 100.0)
    assert len(points(level, (1, 0), (1, 12000))) < 10
    assert len(points(level, (1, 0), (1, 600), (1, 300), (1, 900))) == 4
    assert (
        max(each.elevation for each in points(level + 50 - abs(np.arange(12001) - 3333) / 100, (1, 0), (1, 12000)))
        == 150
    )
    walls = np.where(np.indices((2, 30001)).sum(axis=0) % 2, np.nan, 100.0)
    terrain = yomp.Terrain(elevation=yomp.read(tif("zigzag.tif", walls, cell=1)), diagonals="any")
    yomp.write(yomp.route(terrain, (0, 0), (0, 30000)), "a.gpx")
    assert Path("a.gpx").read_text().count("<trkpt") <= 10_000


def test_a_fit_course_holds_the_route_and_its_stops():
    terrain = yomp.Terrain(elevation=yomp.read(flat()))
    tour = yomp.tour(terrain, (5, 5), [yomp.Site((40, 80), name="Refugi de l'Àliga")], "9h")
    yomp.write(tour, "walk.fit", start_time="2027-06-21T08:00Z")
    with fitdecode.FitReader("walk.fit", check_crc=fitdecode.CrcCheck.RAISE) as reader:
        frames = [each for each in reader if isinstance(each, fitdecode.FitDataMessage)]
    assert frames[0].get_value("type") == "course"
    assert [each.get_value("name") for each in frames if each.name == "course_point"] == [
        "Home",
        "Refugi de l'Àliga",
        "Home",
    ]
    last = [each for each in frames if each.name == "record"][-1]
    assert last.get_value("timestamp").timestamp() == pytest.approx(1813564800 + tour.cost, abs=1)
    assert yomp.follow(terrain, "walk.fit").cost == pytest.approx(tour.cost, rel=1e-3)
