#!/usr/bin/env python3
"""Checks the installed yomp against release 2 (commit 07c8b4c): its names, flags, answers, columns and stored files.

    python check.py            prints what no longer holds, and exits 1 if there is any
    python check.py --record   rewrites the record; only ever with that commit installed

Costs may move by 2%, since lines at any angle and joins to ways may become truer. Release 1 has the exact ones.
"""

import csv
import importlib.util
import inspect
import json
import math
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pyproj
import rasterio

import yomp
import yomp.cluster

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
_spec = importlib.util.spec_from_file_location("release_1", HERE.parent / "release-1" / "check.py")
first = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(first)

GROUND = "--elevation dem.tif --cells"
WAYS = f"{GROUND} --ways ways.geojson"
COMMANDS = [
    f"route {GROUND} --from 2,3 --to 60,50 --neighbours any --pace 0.8 --smooth 60",
    f"route {WAYS} --from 5,5 --to 58,58 --off-way 0.3 --start-time 2027-06-21T07:30+02:00",
    f"route {WAYS} --from 5,5 --to 58,58 --off-way 0",
    f"route {GROUND} --from 2,3 --to 60,50 --model pace.csv",
    f"reach {WAYS} --from 5,5 --start-time 2027-06-21T07:30+02:00 --back-by 08:30",
    f"tour {WAYS} --from 30,30 --sites sites.csv --budget 3h --visit 5min",
    f"follow {GROUND} --track walk.gpx",
    f"coverage {GROUND} --sources sites.csv --population people.tif --within 10min,20min",
    f"locate {GROUND} --population people.tif --count 2 --budget 10min --candidates sites.csv",
    f"network {GROUND} --sites sites.csv --links all",
]
STORED = {
    "work-any": f"surface {GROUND} --neighbours any --pace 0.8 --from 2,3 --from 50,50 {first.CLUSTER}",
    "work-ways": f"surface {WAYS} --from 5,5 --from 50,50 {first.CLUSTER}",
}
SUBCOMMANDS = (
    "demo explore route reach surface matrix network corridor coverage tour follow fit locate climb "
    "judge qgis-plugin info"
)
EXACT_KEYS = ("unit", "kind", "direction", "order", "links", "candidates", "optimal", "levels")
CLOSE_KEYS = ("cost", "costs", "score", "height", "total", "within", "covered", "gains", "elapsed")


def make_inputs():
    first.make_inputs()
    with rasterio.open("dem.tif") as dem, rasterio.open("people.tif", "w", **dem.profile) as people:
        rows, cols = np.indices(dem.shape)
        people.write(((rows * 5 + cols * 3) % 7).astype("float32"), 1)
    to_degrees = pyproj.Transformer.from_crs(32633, 4326, always_xy=True).transform

    def position(row, col):
        return [round(part, 7) for part in to_degrees(5e5 + 30 * (col + 0.5), 5e6 - 30 * (row + 0.5))]

    lines = {"Ridge path": [(5, 5), (20, 12), (22, 40)], "Valley path": [(22, 40), (40, 44), (58, 58)]}
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {"type": "LineString", "coordinates": [position(*at) for at in line]},
        }
        for name, line in lines.items()
    ]
    Path("ways.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    points = "".join(
        '<trkpt lon="{}" lat="{}"><time>2027-06-21T07:{:02}:00Z</time></trkpt>'.format(
            *position(2 + step, 4 + 0.8 * step), step
        )
        for step in range(58)
    )
    head = '<gpx version="1.1" creator="check" xmlns="http://www.topografix.com/GPX/1/1">'
    Path("walk.gpx").write_text(f"{head}<trk><trkseg>{points}</trkseg></trk></gpx>")


def names():
    listed = first.names()
    for name in ("reach", "corridor", "network", "tour"):
        listed |= {f"yomp.cluster.{name}({key})" for key in inspect.signature(getattr(yomp.cluster, name)).parameters}
    wide = os.environ | {"COLUMNS": "250", "NO_COLOR": "1"}
    for command in SUBCOMMANDS.split():
        text = subprocess.check_output([sys.executable, "-m", "yomp", command, "--help"], env=wide, text=True)
        listed |= {f"yomp {command} {flag}" for flag in re.findall(r"--[a-z][a-z-]*", text)}
    return listed


def ask(words):
    """The keys of the JSON, its main values, and the columns of the CSV in their order."""
    answer = first.run(f"{words} -o table.csv --overwrite")
    if isinstance(answer, str):
        return answer
    with Path("table.csv").open(encoding="utf-8-sig") as table:
        columns = next(csv.reader(table))
    values = {key: answer[key] for key in (*EXACT_KEYS, *CLOSE_KEYS) if key in answer}
    return {
        "keys": dict.fromkeys(answer, True),
        "values": values,
        "columns": dict(zip(map(str, range(99)), columns, strict=False)),
    }


def keeps(new, old):
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and keeps(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(keeps, new, old))
    if isinstance(old, float):
        return isinstance(new, int | float) and math.isclose(new, old, rel_tol=0.02)
    return new == old


def resume(name):
    answer = first.run(f"{STORED[name]} --work-dir {name} -o {name}.npy")
    return answer if isinstance(answer, str) else float(np.load(f"{name}.npy").sum())


def main():
    recording = "--record" in sys.argv
    make_inputs()
    if recording:
        first.run(f"fit {GROUND} walk.gpx -o pace.csv")
    else:
        with tarfile.open(HERE / "stored.tar.gz") as archive:
            archive.extractall()
    offered = names()
    answers = {words: ask(words) for words in COMMANDS} | {name: resume(name) for name in STORED}
    if recording:
        (HERE / "record.json").write_text(json.dumps({"offered": sorted(offered), "answers": answers}, indent=0))
        with tarfile.open(HERE / "stored.tar.gz", "w:gz") as archive:
            for name in (*STORED, "pace.csv"):
                archive.add(name)
        return 0
    record = json.loads((HERE / "record.json").read_text())
    broken = [f"gone: {name}" for name in record["offered"] if name not in offered]
    broken += [
        f"differs: {key}: {answers[key]}" for key, old in record["answers"].items() if not keeps(answers[key], old)
    ]
    print(*broken, f"{len(broken)} broken of {len(record['offered'])} names and {len(answers)} answers.", sep="\n")
    return bool(broken)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(main())
