import geopandas
import numpy as np
import pyogrio
import pytest
import shapely
from shapely import LineString

import yomp
from yomp import InputError, YompWarning
from yomp._ways.attributes import as_lines
from yomp._ways.modes import CYCLE, DRIVE, WALK

CREDIT = "© OpenStreetMap contributors"
SCENARIO = (
    "class,label,speed,mode\n1,Bare,5,WALKING\n2,Bush,2,WALKING\n1001,Main,80,MOTORIZED\n1002,Side,12,BICYCLING\n"
)


def extract(here, *ways):
    """A way for each string of tags, with falling ids as an editor saves them. `ring=yes` closes one."""
    nodes, lines = [], []
    for index, text in enumerate(ways):
        tags, lat = dict(tag.split("=") for tag in text.split()), 45.99 - 0.01 * index
        ids = [-3 * index - step for step in (1, 2, 3)]
        for node, (x, y) in zip(ids, [(10.01, lat), (10.0505, lat), (10.0505, lat - 0.005)], strict=True):
            nodes.append(f'<node id="{node}" lon="{x}" lat="{y}"/>')
        parts = [f'<nd ref="{node}"/>' for node in ids + ids[: "ring" in tags]]
        parts += [f'<tag k="{key}" v="{value}"/>' for key, value in tags.items()]
        lines.append(f'<way id="{-1 - index}">{"".join(parts)}</way>')
    (here / "a.osm").write_text(f'<?xml version="1.0"?>\n<osm version="0.6">{"".join(nodes + lines)}</osm>')
    return "a.osm"


def roads(name="roads.gpkg", crs=4326, **columns):
    count = len(next(iter(columns.values())))
    lines = [LineString([(10.01, 45.9895 - index / 100), (10.05, 45.9895 - index / 100)]) for index in range(count)]
    geopandas.GeoDataFrame(columns, geometry=lines, crs=4326).to_crs(crs).to_file(name)
    return name


def speeds(ways):
    return np.nan_to_num(ways.lines.speeds).tolist()


@pytest.mark.parametrize(
    ("tags", "foot", "bike", "car"),  # km/h, 0 for walked, or why it is skipped
    [
        ("highway=primary", 0, 18, 65),
        ("highway=primary maxspeed=30", 0, 18, 30),
        ("highway=motorway", "highway=motorway", "highway=motorway", 100),
        ("highway=trunk motorroad=yes", "motorroad=yes", "motorroad=yes", 80),
        ("highway=footway", 0, 0, "highway=footway"),
        ("highway=footway bicycle=yes", 0, 10, "highway=footway"),
        ("highway=path sac_scale=alpine_hiking", 0, 0, "highway=path"),
        ("highway=track access=private", *["access=private"] * 3),
        ("highway=track access=no foot=yes", 0, "access=no", "access=no"),
        ("highway=track vehicle=no bicycle=yes foot=no", "foot=no", 12, "vehicle=no"),
        ("highway=construction foot=yes", *["highway=construction"] * 3),
        ("highway=pedestrian area=yes ring=yes", 0, 0, "highway=pedestrian"),
    ],
)
def test_the_table_of_tags(here, tags, foot, bike, car):
    file = extract(here, "highway=road", tags, "waterway=river")
    for travel, mode, expected in (("foot", WALK, foot), ("bike", CYCLE, bike), ("car", DRIVE, car)):
        ways = yomp.read_ways(file, travel=travel)
        if isinstance(expected, str):
            assert ways.skipped == {expected: 1}
        else:
            assert (speeds(ways)[1], ways.lines.modes[1]) == (expected, mode if expected else WALK)


def test_oneway_by_travel(here):
    tags = "oneway=yes", "oneway=-1", "junction=roundabout", "oneway=yes oneway:bicycle=no", "oneway:foot=yes"
    file = extract(here, *(f"highway=road {tag}" for tag in tags))
    for travel, expected in (("foot", [0, 0, 0, 0, 1]), ("bike", [1, 1, 1, 0, 0]), ("car", [1, 1, 1, 1, 0])):
        lines = yomp.read_ways(file, travel=travel).lines
        assert lines.is_oneway.tolist() == expected
    assert lines.coordinates[lines.starts[:2], 0] == pytest.approx([10.01, 10.0505])


@pytest.mark.parametrize("grade", [2, "2", "T2", "mountain_hiking"])
def test_max_grade(here, grade):
    grades = "hiking", "mountain_hiking", "hiking;alpine_hiking", "steep"
    file = extract(here, "highway=path", *(f"highway=path sac_scale={one}" for one in grades))
    assert set(yomp.read_ways(file, max_grade=grade).skipped) == {"sac_scale=hiking;alpine_hiking", "sac_scale=steep"}


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson", "a.fgb"])
def test_tags_in_other_formats(here, name):
    file = extract(here, "highway=primary bridge=yes name=Pont", "highway=track access=no")
    pyogrio.read_dataframe(file, layer="lines", USE_CUSTOM_INDEXING="NO").to_file(name)
    for ways in (yomp.read_ways(file, travel="car"), yomp.read_ways(name, travel="car")):
        lines = ways.lines
        assert (speeds(ways), lines.names[0], lines.is_bridge[0], lines.joins_crossings[0]) == ([65], "Pont", 1, 0)
        assert repr(ways).endswith(f"1 line by car, 1 skipped, {CREDIT}>")


def test_geofabrik_and_osmnx(here):
    file = roads("a.shp", osm_id=["1", "2"], fclass=["primary", "track_grade2"], oneway=["F", "B"], bridge=["F", "T"])
    ways = yomp.read_ways(file, travel="car")
    assert (speeds(ways), list(ways.lines.is_oneway), list(ways.lines.is_bridge)) == ([65, 15], [1, 0], [0, 1])
    frame = geopandas.read_file(roads(speed_kph=[50, 50])).assign(highway=["path", ["road", "track"]])
    assert np.isnan(as_lines(frame).speeds).tolist() == [True, True]


def test_a_line_drawn_among_osm_ones(here):
    ways = yomp.read_ways(roads(highway=["path", None, "trail"], speed=[None, 3, None]))
    assert speeds(ways) == [0, 3]
    assert "left out 1 line whose highway is trail" in ways.lines.warnings[0]


def test_classes_override_tags(here):
    file = extract(here, "highway=track surface=mud", "highway=path", "highway=primary", "highway=steps surface=mud")
    assert speeds(yomp.read_ways(file, travel="car", classes={"track": 0, "Path": 5})) == [5, 65]
    (here / "c.csv").write_text("Surface;Speed (km/h)\nmud;2,5\n")
    for classes in ("c.csv", {"mud": 2.5}, {"surface": {"mud": {"speed": 2.5}}}):
        assert speeds(yomp.read_ways(file, travel="car", classes=classes)) == [2.5, 65]
        assert speeds(yomp.read_ways(file, travel="bike", classes=classes)) == [2.5, 10, 18, 0]


@pytest.mark.parametrize("columns", [{"class": [1, 2]}, {"n": [1001.0, 1002.0]}, {"n": [1, 2], "a": ["main", "Side"]}])
def test_accessmod_scenario(here, columns):
    (here / "c.csv").write_text(SCENARIO)
    ways = yomp.read_ways(roads(**columns), classes="c.csv")
    assert (speeds(ways), ways.lines.modes.tolist(), ways.lines.credit) == ([80, 12], [DRIVE, CYCLE], "")
    assert [path.name for path in ways.lines.paths] == ["roads.gpkg", "c.csv"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": {"a": 5}}, "no speed in classes for these values of 'kind' in roads.gpkg: b, c"),
        ({"classes": {"z": 5}}, r"none of the classes.*kind \(a, b, c\)"),
        ({"classes": {1: 5, 2: 6, 3: 7}}, "fit both 'lanes' and 'rank'"),
        ({"classes": {"a": -5}}, "not possible"),
        ({"classes": {"a": (5, "fly")}}, "no mode 'fly'"),
        ({"classes": {"sort": {"a": 5}}}, "no column 'sort'"),
        ({"classes": 5}, "path of a file"),
        ({"travel": "car"}, "class a, b, c: a way that is cycled or driven needs a speed"),
        ({"travel": "horse"}, "foot, bike or car"),
        ({"max_grade": 35}, "max_slope"),
    ],
)
def test_bad_choices(here, options, message):
    with pytest.raises(InputError, match=message):
        yomp.read_ways(roads(kind=["a", "b", "c"], lanes=[1, 2, 3], rank=[3, 2, 1]), **options)


def test_broken_files(here):
    feature = '{"type":"Feature","properties":{"name":"Stub"},"geometry":{"type":"LineString","coordinates":[[1,2]]}}'
    (here / "a.geojson").write_text(feature)
    with pytest.raises(InputError, match=r"feature 1 \(Stub\): its geometry is missing or broken"):
        yomp.read_ways("a.geojson")
    text = (here / extract(here, *["highway=path"] * 3)).read_text()
    (here / "a.osm").write_text(text[:-40])
    with pytest.raises(InputError, match="cannot be read"):
        yomp.read_ways("a.osm")


def test_a_download_that_was_cut_short(here, data):
    whole = (data / "ways/andorra.osm.pbf").read_bytes()
    for share in (0.5, 0.9, 0.999):
        (here / "a.osm.pbf").write_bytes(whole[: int(len(whole) * share)])
        with pytest.raises(InputError, match="cannot be read"):
            yomp.read_ways("a.osm.pbf")


def test_gpx_and_several_files(here):
    points = '<trkpt lon="10.01" lat="45.9"/><trkpt lon="10.02" lat="45.9"/>'
    (here / "a.gpx").write_text(f"<gpx><trk><name>Up</name><trkseg>{points}</trkseg></trk></gpx>")
    lines = as_lines([yomp.read_ways(roads(crs=32632, name="r.shp", speed=[9])), yomp.read_ways("a.gpx")])
    assert lines.coordinates[:, 0] == pytest.approx([10.01, 10.05, 10.01, 10.02])
    assert (lines.names.tolist(), lines.source) == (["", "Up"], "r.shp and a.gpx")


@pytest.mark.parametrize(
    ("tags", "dimensions"),
    [
        ("waterway=river", 1),
        ("waterway=canal", 1),
        ("natural=cliff", 1),
        ("natural=cliff ring=yes", 1),
        ("natural=water ring=yes", 2),
        ("waterway=riverbank ring=yes", 2),
        ("landuse=reservoir ring=yes", 2),
        ("waterway=stream", None),
        ("waterway=river tunnel=culvert", None),
        ("natural=water water=stream ring=yes", None),
        ("natural=wood ring=yes", None),
        ("highway=path", None),
    ],
)
def test_what_blocks(here, tags, dimensions):
    [shape] = yomp.read_barriers(extract(here, tags))
    assert (None if shape.geometry.is_empty else shapely.get_dimensions(shape.geometry)) == dimensions
    assert shape.attributes == {"credit": CREDIT, "warnings": ()}


def test_barriers_reach_the_terrain(here, dem):
    wall = LineString([(10.0805, 45.9), (10.0805, 46)])
    barriers = [*yomp.read_barriers(extract(here, "waterway=river")), *yomp.read_barriers(roads(n=[1, 2])), wall]
    terrain = yomp.Terrain(elevation=yomp.read(dem), barriers=barriers)
    assert [each.kind for each in terrain._layers.obstacles.listed] == ["barriers"]  # the river is a wall
    for place in ((10.0305, 45.9795), (10.0805, 45.9505)):
        with pytest.raises(InputError, match="barrier"):
            yomp.surface(terrain, yomp.LonLat(*place))
    dry = yomp.Terrain(elevation=yomp.read(dem), barriers=yomp.read_barriers(extract(here, "highway=path")))
    assert not dry._layers.has_water
    with pytest.warns(YompWarning, match="1 feature of 2 will not block"):
        assert len(yomp.read_barriers(roads("w.gpkg", waterway=["river", "stream"]))) == 1


def test_info(here, cli):
    file = extract(here, "highway=path name=Up", "highway=track", "highway=track access=private")
    facts = cli("info --json", file).json
    assert facts["lengths"] == pytest.approx({"path": 3694, "track": 3694}, abs=2)
    assert (facts["skipped"], len(facts["pieces"]), facts["attribution"]) == ({"access=private": 1}, 2, CREDIT)
    assert "highway=path" in cli("info --travel car", file).out
    assert "2 that do not connect" in cli("info", roads(kind=["a", "b"])).out
    assert "cannot serve as ways" in cli("info", roads("b.gpkg", speed=["fast"])).err


def test_real_files(cli, data):
    assert cli(f"info {data}/ways/andorra.osm.pbf --json").json["lengths"]["path"] > 300_000
    assert len(cli(f"info {data}/access/malawi.gpkg#roads --json").json["pieces"]) == 2
