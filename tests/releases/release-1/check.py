#!/usr/bin/env python3
"""Checks the installed yomp against release 1 (commit 78e2656): its names, flags, answers and work folders.

python check.py            prints what no longer holds, and exits 1 if there is any
python check.py --record   rewrites the record; only ever with that commit installed
"""

import inspect
import json
import math
import os
import re
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import rasterio

import yomp
import yomp.cluster

HERE = Path(__file__).resolve().parent
GROUND = "--elevation dem.tif --cells"
CLUSTER = "--cluster local --workers 1 --block-size 32"
COMMANDS = [
    f"route {GROUND} --from 2,3 --to 60,50 --via 30,5 --neighbours 16 --model naismith",
    f"route {GROUND} --friction friction.tif --from 2,3 --to 60,50 --max-slope 40 --diagonals strict",
    "route --toll friction.tif --cells --neighbours 4 --from 0,0 --to 63,63",
    f"reach {GROUND} --from 30,30 --budget 40min",
    f"surface {GROUND} --speed friction.tif --from 2,3 --from 50,50 --direction round-trip --budget 1h",
    f"matrix {GROUND} --sources sites.csv",
    f"corridor {GROUND} --from 2,3 --to 60,50",
    f"tour {GROUND} --from 30,30 --sites sites.csv --budget 90min --visit 5min",
    f"climb {GROUND} --from 30,30",
]
STORED = {
    "work-slope": f"surface {GROUND} --friction friction.tif --from 2,3 --from 50,50 --direction back {CLUSTER}",
    "work-trips": f"surface {GROUND} --model grass --from 2,3 --from 50,50 --direction round-trip {CLUSTER}",
    "work-friction": f"surface --friction friction.tif --cells --neighbours 16 --from 9,9 {CLUSTER}",
}


def make_inputs():
    rows, cols = np.indices((64, 64))
    layers = {"dem": 500 + (rows * 7 + cols * 3) % 11 + 3 * abs(rows - 20) + cols, "friction": 1 + (rows * cols) % 5}
    for name, values in layers.items():
        transform = rasterio.Affine(30, 0, 5e5, 0, -30, 5e6)
        with rasterio.open(f"{name}.tif", "w", "GTiff", 64, 64, 1, "EPSG:32633", transform, "float32") as file:
            file.write(values.astype("float32"), 1)
    Path("sites.csv").write_text("name,row,col,prize\nA,5,5,3\nB,10,55,4\nC,58,12,2\nD,44,40,7\n")


def run(words):
    done = subprocess.run([sys.executable, "-m", "yomp", *shlex.split(words), "--json"], capture_output=True, text=True)
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr.strip()


def resume(name):
    answer = run(f"{STORED[name]} --work-dir {name} -o {name}.npy --nearest {name}-nearest.npy")
    if isinstance(answer, str):
        return answer
    return [float(np.load(f"{name}.npy").sum()), int(np.load(f"{name}-nearest.npy").sum())]


def names():
    """Each public name, attribute and parameter; positional parameters with their positions."""
    found = {f"yomp.{name}": getattr(yomp, name) for name in yomp.__all__}
    found |= {f"yomp.cluster.{name}": getattr(yomp.cluster, name) for name in ("surface", "route", "matrix")}
    found["yomp.judge.solve"] = yomp.judge.solve
    for name, thing in list(found.items()):
        if inspect.isclass(thing) and not issubclass(thing, Exception):
            members = {*dir(thing), *(key for base in thing.__mro__ for key in getattr(base, "__annotations__", ()))}
            found |= {f"{name}.{key}": getattr(thing, key, None) for key in members if not key.startswith("_")}
    listed = set(found)
    for name, thing in found.items():
        if inspect.isfunction(thing) or thing in (yomp.Grid, yomp.Terrain, yomp.Site, yomp.LonLat, yomp.XY):
            for position, parameter in enumerate(inspect.signature(thing).parameters.values()):
                listed.add(f"{name}({parameter.name})")
                if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                    listed.add(f"{name}({parameter.name} at {position})")
    return listed


def flags():
    wide = os.environ | {"COLUMNS": "250", "NO_COLOR": "1"}
    for command in ("demo", "route", "reach", "surface", "matrix", "corridor", "tour", "climb", "judge", "info"):
        text = subprocess.check_output([sys.executable, "-m", "yomp", command, "--help"], env=wide, text=True)
        yield from (f"yomp {command} {flag}" for flag in re.findall(r"--[a-z][a-z-]*", text))


def keeps(new, old):
    """Whether `new` holds all that `old` did. It may hold more keys."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and keeps(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(keeps, new, old))
    if isinstance(old, float):
        return isinstance(new, int | float) and math.isclose(new, old, rel_tol=1e-6)
    return new == old


def without_cells(answer):
    """Ways of equal cost may differ between releases, and so may what is measured along them."""
    if isinstance(answer, dict):
        loose = ("cells", "length", "ascent", "descent", "steepest")
        return {key: without_cells(value) if key not in loose else None for key, value in answer.items()}
    return [without_cells(item) for item in answer] if isinstance(answer, list) else answer


def main():
    recording = "--record" in sys.argv
    make_inputs()
    if not recording:
        with tarfile.open(HERE / "work-format-1.tar.gz") as archive:
            archive.extractall()
    offered = names() | set(flags())
    answers = {words: without_cells(run(words)) for words in COMMANDS} | {name: resume(name) for name in STORED}
    if recording:
        (HERE / "record.json").write_text(json.dumps({"offered": sorted(offered), "answers": answers}, indent=0))
        with tarfile.open(HERE / "work-format-1.tar.gz", "w:gz") as archive:
            for name in STORED:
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
