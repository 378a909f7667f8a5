"""Ten new sites among 300,000 cells. Each case runs in its own process: `python benchmarks/siting.py 0 3`."""

import json
import resource
import sys
import time
import warnings
from collections.abc import Iterator

import numpy as np
import shapely
from measuring import Row, run
from scipy.ndimage import gaussian_filter

import yomp
from yomp._questions.people.locate import DEFAULT_TIME_LIMIT

SIDE, COUNT = 548, 10
# People, roads, budget, and how many candidates there are.
CASES = (
    ("even", False, "20min", None),
    ("even", False, "1h", None),
    ("even", False, "3h", None),
    ("clustered", False, "20min", None),
    ("clustered", False, "1h", None),
    ("clustered", False, "3h", None),
    ("even", True, "20min", None),
    ("even", True, "1h", None),
    ("clustered", True, "20min", None),
    ("clustered", True, "1h", None),
    ("clustered", True, "1h", 200),
    ("even", False, "1h", 2000),
)


def region(people: str, has_roads: bool) -> tuple[yomp.Terrain, np.ndarray]:
    """Hills in cells of 100 m, with sixty towns and a road at 20 km/h from each to its three nearest."""
    rng, shape = np.random.default_rng(0), (SIDE, SIDE)
    heights = gaussian_filter(rng.normal(size=shape), 12)
    grid = yomp.Grid(120 * heights / heights.std(), cell_size=100)
    towns, cells = rng.uniform(0, SIDE - 1, (60, 2)), np.stack(np.mgrid[:SIDE, :SIDE], axis=-1)
    density = np.full(shape, 5.0 if people == "even" else 0.3)
    for town in towns if people == "clustered" else ():
        density += rng.lognormal(3, 1) * np.exp(-np.hypot(*(cells - town).T).T / rng.uniform(2, 10))
    nearest = np.linalg.norm(towns[:, None] - towns, axis=-1).argsort()[:, 1:4]
    pairs = sorted({tuple(sorted((one, other))) for one, others in enumerate(nearest) for other in others})
    roads = None
    if has_roads:
        import geopandas

        lines = shapely.linestrings(grid._georef.centres(towns)[np.array(pairs)])
        roads = geopandas.GeoDataFrame({"speed": 20, "mode": "drive"}, range(len(pairs)), geometry=lines)
    return yomp.Terrain(elevation=grid, ways=roads), rng.poisson(density)


def measure(people: str, has_roads: bool, budget: str, candidates: int | None) -> dict[str, float]:
    terrain, population = region(people, has_roads)
    places = candidates and np.random.default_rng(1).integers(SIDE, size=(candidates, 2))
    yomp.locate(terrain, population, 1, budget, candidates=[(0, 0)])  # compiles, on a first run
    began = time.perf_counter()
    found = yomp.locate(terrain, population, COUNT, budget, candidates=places)
    return {
        "seconds": time.perf_counter() - began,
        "MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
        "share": found.covered / found.total,
        "of_bound": found.covered / found.bound,
        "is_cut_short": any("time limit" in warning for warning in found.warnings),
    }


def siting() -> Iterator[Row]:
    for index, (people, has_roads, budget, candidates) in enumerate(CASES):
        figures = json.loads(run(sys.executable, __file__, index))
        among = f"{candidates:,} candidates" if candidates else "300,000 cells"
        work = f"{COUNT} sites among {among}, {people} people, {'roads' if has_roads else 'no roads'}, {budget}"
        outcome = "{MB:.0f} MB; covers {share:.1%}, which is {of_bound:.1%} of the bound".format(**figures)
        work += f" ({outcome}{'; cut short' * figures['is_cut_short']})"
        yield Row(
            work, "yomp's time limit", figures["seconds"], DEFAULT_TIME_LIMIT, DEFAULT_TIME_LIMIT / figures["seconds"]
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", yomp.YompWarning)
    for argument in sys.argv[1:]:
        print(json.dumps(measure(*CASES[int(argument)])))
