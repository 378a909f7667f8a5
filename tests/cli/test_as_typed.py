"""Tables, names and options as people give them, and messages that name the true cause."""

import resource
import sqlite3
from contextlib import closing
from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely
from metres import at, flat, shapes, tif

import yomp

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.filterwarnings("ignore::yomp.YompWarning")]


@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("tour --from 0,0 --budget 3h --sites", "name;row;col;prize;visit (min)\nHut;3;4;2.5;10\nLake;7;2;1.5;7.5\n"),
        ("surface --sources", "name;row;col;delay (min)\nA;3;4;2.5\nB;7;2;10\n"),
    ],
)
def test_decimal_commas_under_a_unit(cli, command, table):
    answers = []
    for text in (table, table.replace(".", ",")):
        Path("t.csv").write_text(text)
        answers.append(cli(f"{command} t.csv --cells --elevation {flat()} --json").json)
    assert answers[0] == answers[1]


def test_several_files_are_one_list(cli):
    rows = [f"{name},{at(x, 300)},5\n" for name, x in zip("ABC", (300, 900, 1500), strict=True)]
    for name, some in {"a": rows[:1], "b": rows[1:], "all": rows}.items():
        Path(f"{name}.csv").write_text("name,lon,lat,capacity\n" + "".join(some))
    people = f"--population {tif('people.tif', np.ones((50, 100)))}"
    for line in (
        "surface --sources {}",
        "matrix --sources {0} --destinations {0}",
        "network --sites {}",
        f"tour --from {at(50, 50)} --budget 2h --sites {{}}",
        f"coverage {people} --within 5min --sources {{}}",
        f"locate {people} --count 2 --budget 5min --candidates {{}}",
    ):
        apart, whole = (
            cli(f"{line.format(files)} --elevation {flat()} --json").json for files in ("a.csv b.csv", "all.csv")
        )
        assert apart | {"warnings": []} == whole | {"warnings": []}
    assert "Give it alone" in cli("surface --elevation flat.tif --sources a.csv people.tif", status=2).err


def test_reclassify_takes_a_table():
    Path("classes.csv").write_text("Class;Speed\n1;4,5\n2;0\n")
    assert yomp.Grid([[1, 2]]).reclassify("classes.csv").values.tolist() == [[4.5, 0]]


def test_no_name_reaches_a_terminal_with_its_control_characters():
    name, grid = "a\x1b[31mb\x9b", yomp.Grid(np.full((20, 20), 3.0), cell_size=10)
    ends, line = shapely.points([(15, 15), (185, 185)]), shapely.LineString([(15, 15), (185, 185)])
    terrain = yomp.Terrain(speed=grid, ways=geopandas.GeoDataFrame({"name": [name]}, geometry=[line]))
    with pytest.raises(yomp.InputError) as raised:
        yomp.read(f"{name}.tif")
    for said in (
        yomp.matrix(terrain, geopandas.GeoDataFrame({"name": [name, "c"]}, geometry=ends)),
        yomp.tour(terrain, (0, 0), [yomp.Site((5, 5), name=name)], "1h"),
        yomp.route(terrain, *ends),
        raised.value,
    ):
        assert "a [31mb" in str(said) and "\x9b" not in str(said)


def test_a_geopackage_is_whole_or_refused():
    def contents():
        with closing(sqlite3.connect("o.gpkg")) as database:
            names = database.execute("select name, type from sqlite_master order by 1").fetchall()
            return names, [
                database.execute(f'select count(*) from "{name}"').fetchone() for name, kind in names if kind == "table"
            ]

    found = yomp.network(
        yomp.Terrain(friction=yomp.read(flat())), [(7 * at, 23 * at % 60) for at in range(7)], links="all"
    )
    yomp.write(found, "o.gpkg")
    size, whole, limits, refusals = (
        Path("o.gpkg").stat().st_size,
        contents(),
        resource.getrlimit(resource.RLIMIT_FSIZE),
        0,
    )
    for limit in range(size - 4096, size - 12 * 4096, -4096):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
        try:
            yomp.write(found, "o.gpkg")
        except yomp.InputError:
            refusals += 1
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert contents() == whole
    assert refusals


def test_messages_name_the_true_cause(cli):
    ramp = yomp.Grid(np.tile(np.arange(30.0) * 2, (30, 1)), cell_size=10)
    table = {-0.09: 0, -0.08: 4, 0.08: 4, 0.09: 0}
    with pytest.raises(yomp.NoRouteError, match=r"too few headings.*neighbours='any'"):
        yomp.route(yomp.Terrain(elevation=ramp, model=table), (15, 0), (15, 29))
    assert yomp.route(yomp.Terrain(elevation=ramp, model=table, neighbours="any"), (15, 0), (15, 29)).cost > 0
    woods = shapes("woods.gpkg", shapely.box(100, 100, 200, 200), shapely.box(900, 500, 990, 600))
    assert "use network" in cli(f"corridor --elevation {flat()} --from {woods} --to {woods}").err
    said = cli(f"info {woods} --max-grade 8%", status=2).err
    assert "--max-grade is a grade of the SAC hiking scale" in said and "slope table" in said
