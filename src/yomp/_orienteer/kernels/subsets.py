"""One step of dynamic programming over sets of visited sites.

A label is a path from the start. All labels of a layer have visited equally many sites, and are sorted by
that set. Every path over S + j that ends at j extends a label of the group S, so rivals are produced next to
each other and dominance needs no hash table.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._orienteer.kernels.budget import refilled
from yomp._orienteer.kernels.problem import ROUNDING, Floats, Integers, Problem
from yomp._runtime.compiler import helper, inline, kernel

LABEL = np.dtype(
    [
        ("visited", "i8"),
        ("score", "f8"),
        ("spent", "f8"),
        ("allowance", "f8"),
        ("parent", "i4"),
        ("node", "i4"),
    ]
)
Labels = NDArray[Any]


class Outlook(NamedTuple):
    """Lower bounds on what the rest of a tour costs."""

    home: Floats
    """Per node, the cheapest way to the end."""
    entry: Floats
    """Per node, the cheapest leg into it plus its visit."""
    by_cost: Integers
    """Required sites, then the others by falling worth per unit of `entry`."""
    by_net_cost: Integers
    """The same, with each refill taken off its `entry`."""


@kernel
def close(problem: Problem, labels: Labels, required: int, score: float, cost: float) -> int:
    """The label whose leg to the end makes the best tour, or -1 if none beats `score` and `cost`."""
    end = len(problem.worth) - 1
    best = -1
    for index in range(len(labels)):
        label = labels[index]
        if label["score"] < score or label["visited"] & required != required:
            continue
        spent = label["spent"] + problem.costs[label["node"], end] + problem.visits[end]
        if spent <= label["allowance"] and (label["score"] > score or spent < cost):
            best, score, cost = index, label["score"], spent
    return best


@kernel
def extend(
    problem: Problem,
    outlook: Outlook,
    labels: Labels,
    first: int,
    last: int,
    score: float,
    cost: float,
    children: Labels,
) -> int:
    """Extend the whole groups in `labels[first:last]` by each site, and return the number of `children`.

    Children are left out if they are dominated, or cannot lead to a tour that beats `score` and `cost`.
    """
    count = 0
    for site in range(len(problem.worth) - 2):
        bit = 1 << site
        rivals = count
        for index in range(first, last):
            label = labels[index]
            visited = label["visited"]
            if visited & bit:
                continue
            spent = label["spent"] + problem.costs[label["node"], site] + problem.visits[site]
            if spent <= label["allowance"]:
                child = children[count]
                child["visited"] = visited | bit
                child["score"] = label["score"] + problem.worth[site]
                child["spent"] = spent
                child["allowance"] = refilled(spent, label["allowance"], problem.refills[site], problem.capacity)
                child["parent"] = index
                child["node"] = site
                count = _admit(children, rivals, count)
            if count > rivals and (index + 1 == last or labels[index + 1]["visited"] != visited):
                for rival in range(count - 1, rivals - 1, -1):
                    if not _promising(problem, outlook, children[rival], score, cost):
                        count -= 1
                        children[rival] = children[count]
                rivals = count
    return count


@inline
def _admit(labels: Labels, first: int, new: int) -> int:
    """Merge `labels[new]` into the Pareto front `labels[first:new]`, and return where the front now ends."""
    spent = labels[new]["spent"]
    left = labels[new]["allowance"] - spent
    kept = first
    for index in range(first, new + 1):
        rival = labels[index]
        if index < new:
            rival_left = rival["allowance"] - rival["spent"]
            if rival["spent"] <= spent and rival_left >= left:
                return new
            if spent <= rival["spent"] and left >= rival_left:
                continue
        if kept < index:
            labels[kept] = rival
        kept += 1
    return kept


@inline
def _promising(problem: Problem, outlook: Outlook, label: Any, score: float, cost: float) -> bool:
    """Whether the label might get home with more than `score`, or with as much for less than `cost`."""
    visited, spent = label["visited"], label["spent"]
    allowance = label["allowance"]
    for site in range(len(problem.worth) - 2):
        allowance += problem.refills[site] * (1 - (visited >> site & 1))
    home = spent + outlook.home[label["node"]]
    if home > allowance * (1 + ROUNDING):
        return False
    margin = allowance * ROUNDING
    spent += outlook.entry[-1] - margin
    wanted = score - label["score"]
    gain = _knapsack(problem, outlook.entry, outlook.by_net_cost, visited, label["allowance"] - spent, 1.0)
    if gain < max(wanted, 0.0):
        return False
    if gain >= wanted + 1:
        return True
    return home - margin < cost and (
        _knapsack(problem, outlook.entry, outlook.by_cost, visited, cost - spent, 0.0) >= wanted
    )


@helper
def _knapsack(problem: Problem, entry: Floats, order: Integers, visited: int, room: float, refund: float) -> float:
    """The most worth that fits into `room` if sites can be taken in part; -inf if the required do not fit."""
    gain = 0.0
    for index in range(len(order)):
        site = order[index]
        if visited >> site & 1:
            continue
        size = entry[site] - refund * problem.refills[site]
        if size > max(room, 0.0) and not problem.required[site]:
            return gain + problem.worth[site] * room / size if room >= 0 else -np.inf
        room -= size
        gain += problem.worth[site]
    return gain if room >= 0 else -np.inf
