import pytest
from pyproj import Transformer

import yomp
from yomp import XY, InputError
from yomp._grid.point_style import PointStyle


def style(west=0, north=50, size=1):
    return PointStyle(yomp.Grid([[0]], transform=(size, 0, west, 0, -size, north), crs=4326)._georef)


@pytest.mark.parametrize(
    "text",
    [
        "32T 500005 5199975",
        "32 t 0500005 5199975",
        "32N 500005,5199975",
        "32T 500005mE 5199975mN",
        "32 T 500005.00 m E, 5199975.00 m N",
        "32T E 500005 N 5199975",
        "UTM zone 32 north: 500005,0; 5199975,0",
    ],
)
def test_utm(text):
    assert style().parse(text) == XY(500005, 5199975, "EPSG:32632")


def test_the_hemisphere():
    for text in ("56H 334000 6250000", "56S 334000 6250000", "56 south 334000 6250000"):
        assert style().parse(text).crs == "EPSG:32756"
    assert style(126, 38).parse("52S 322000 4160000").crs == "EPSG:32652"  # band S, in Seoul
    assert style(-71, -53).parse("19S 372000 4108000").crs == "EPSG:32719"  # south, in Punta Arenas
    with pytest.raises(InputError, match="either hemisphere"):
        style(-150, 90, 180).parse("19S 372000 4108000")


@pytest.mark.parametrize(
    ("text", "crs", "centre"),
    [
        ("32T NS 00005 99975", 32632, (500005.5, 5199975.5)),
        ("32tns0000599975", 32632, (500005.5, 5199975.5)),
        ("32T NS 000 999", 32632, (500050, 5199950)),
        ("4Q FJ 1234 6789", 32604, (612345, 2367895)),
        ("56H LH 34 52", 32756, (334500, 6252500)),
    ],
)
def test_mgrs_names_the_centre_of_its_square(text, crs, centre):
    place = style().parse(text)
    found = Transformer.from_crs(4326, crs, always_xy=True).transform(place.lon, place.lat)
    assert found == pytest.approx(centre, abs=0.05)


@pytest.mark.parametrize(
    "text", ["61T 500005 5199975", "32T 5199975 500005", "32T NS 0005 999", "32T NS 000 9", "32T AS 00 99", "32TNS123"]
)
def test_bad_references(text):
    with pytest.raises(InputError, match=r"not an? (UTM|MGRS) point"):
        style().parse(text)


def test_on_the_command_line(dem, cli):
    typed = cli("route --elevation dem.tif --json --from 32T 579000 5092000 --to 32T NR 80000 91000").json
    given = cli("route --elevation dem.tif --json --points-crs EPSG:32632 --from 579000,5092000 --to 580000,5091000")
    assert typed["cost"] == given.json["cost"] > 0
