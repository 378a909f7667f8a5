"""Networks beside a matrix of the same sites, and the memory of all pairs."""

import functools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasters
from measuring import DATA, Row, compare, run

import yomp

SIDE, SITES = 1000, 1000
_PEAK = """
import networks, rasters, yomp
{}
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 / 1e6)
"""


def sites() -> Any:
    return np.column_stack(np.divmod(np.random.default_rng(0).choice(SIDE**2, SITES, replace=False), SIDE))


def _beside_matrix(name: str, terrain: yomp.Terrain, places: Any, *choices: Any) -> Iterator[Row]:
    matrix = functools.partial(yomp.matrix, terrain, places)
    for links in choices:
        work = {"all": "All pairs with traffic", "tree": "Tree"}.get(links, f"Nearest {links}")
        ours = functools.partial(yomp.network, terrain, places, links=links)
        yield from compare(f"{work}, {name}", ours, {"yomp.matrix": matrix}, 3)


def _peak(question: str) -> float:
    """Of a whole process, in MB. Linux only."""
    code = _PEAK.format(question.format("yomp.Terrain(friction=rasters.noise(networks.SIDE)), networks.sites()"))
    return float(run(sys.executable, "-c", code, cwd=Path(__file__).parent))


def networks() -> Iterator[Row]:
    yield from _beside_matrix("noise", yomp.Terrain(friction=rasters.noise(SIDE)), sites(), "all", "tree", 4)
    # Level ground has the quickest searches, and ways that merge late, so the largest trees.
    yield from _beside_matrix("uniform", yomp.Terrain(friction=np.ones((SIDE, SIDE), np.float32)), sites(), "all")
    if (path := DATA / "ways/andorra.osm.pbf").exists():
        terrain = yomp.Terrain(elevation=yomp.read(DATA / "dem/N42E001.hgt"), ways=yomp.read_ways(path))
        places = [terrain.snap(cell) for cell in sites()[:200] * (260, 400) // SIDE + (420, 500)]
        yield from _beside_matrix("200 sites, Andorra with ways", terrain, places, "all")
    if sys.platform == "linux":
        ours, theirs = _peak("yomp.network({}, links='all').traffic"), _peak("yomp.matrix({})")
        yield Row("Peak memory of all pairs, noise", "yomp.matrix", ours, theirs, theirs / ours, "MB")
