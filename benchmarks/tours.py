"""Compares `orienteer` with PyVRP on a folder of OPLib instances, at the same time limit.

    python benchmarks/tours.py FOLDER [--seconds 2] [--seed 0] [--match TEXT]

A gap is the shortfall from the score in the folder's `optima.csv`, or without one from the better of the two.
"""

import argparse
import importlib.util
import itertools
import statistics
import time
import warnings
from pathlib import Path

from oplib import Instance, read_folder

from yomp._orienteer import orienteer


def score_of(instance: Instance, order: list[int]) -> float:
    """The score of a closed tour, worked out afresh. One that is over the budget scores nothing."""
    cost = sum(instance.costs[leg] for leg in itertools.pairwise(order))
    return float(instance.prizes[list(set(order))].sum()) if cost <= instance.budget else 0.0


def solve_with_pyvrp(instance: Instance, seconds: float, seed: int) -> list[int]:
    import pyvrp
    from pyvrp.stop import MaxRuntime

    # PyVRP minimises distance plus the prizes missed, so prizes are scaled up to come first.
    weight = max(1, round(10 * instance.budget / instance.prizes.mean() / len(instance.prizes)))
    model = pyvrp.Model()
    places = [model.add_location(0, 0) for _ in instance.prizes]
    model.add_depot(places[0])
    for place, prize in zip(places[1:], instance.prizes[1:], strict=True):
        model.add_client(place, prize=int(prize) * weight, required=False)
    model.add_vehicle_type(1, max_distance=int(instance.budget))
    data = model.data().replace(
        distance_matrices=[instance.costs.astype(int)], duration_matrices=[0 * instance.costs.astype(int)]
    )
    with warnings.catch_warnings(action="ignore"):
        result = pyvrp.solve(data, MaxRuntime(seconds), seed=seed, collect_stats=False)
    return [0, *(stop.idx + 1 for route in result.best.routes() for stop in route if stop.is_client()), 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=2.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--match", default="", help="only the instances with this in their name")
    options = parser.parse_args()
    instances = [instance for instance in read_folder(options.folder) if options.match in instance.name]
    if not instances:
        parser.error(f"{options.folder} holds no matching .oplib files")
    has_peer = importlib.util.find_spec("pyvrp") is not None

    # The first run of each kernel compiles it, outside the time limit.
    orienteer(instances[0].costs, instances[0].prizes, instances[0].budget, time_limit=options.seconds)
    print(f"{'instance':22}{'reference':>10}{'yomp':>8}{'gap':>8}{'seconds':>9}{'bound':>8}{'PyVRP':>9}{'gap':>8}")
    gaps: dict[str, list[float]] = {"yomp": [], "PyVRP": []}
    for instance in instances:
        began = time.perf_counter()
        found = orienteer(
            instance.costs, instance.prizes, instance.budget, time_limit=options.seconds, seed=options.seed
        )
        seconds = time.perf_counter() - began
        scores = {"yomp": score_of(instance, list(found.order))}
        if has_peer:
            scores["PyVRP"] = score_of(instance, solve_with_pyvrp(instance, options.seconds, options.seed))
        reference = instance.optimum or max(scores.values())
        for solver, score in scores.items():
            gaps[solver].append(1 - score / reference)
        bound = "proven" if found.optimal else f"{found.bound:g}"
        peer = f"{scores['PyVRP']:9g}{gaps['PyVRP'][-1]:8.2%}" if has_peer else f"{'missing':>9}"
        ours = f"{scores['yomp']:8g}{gaps['yomp'][-1]:8.2%}{seconds:9.2f}{bound:>8}"
        print(f"{instance.name:22}{reference:10g}{ours}{peer}", flush=True)
    for solver, values in gaps.items():
        summary = f"mean gap {statistics.mean(values):.2%}, worst {max(values):.2%}" if values else "missing"
        print(f"{solver}: {summary}")


if __name__ == "__main__":
    main()
