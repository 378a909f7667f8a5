"""Why a tour leaves sites out, and how a long list of them is summed up."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from yomp._grid.window import Positions
from yomp._questions.matrix import costs_between
from yomp._runtime.arrays import Floats
from yomp._runtime.errors import InputError
from yomp._search.executor import Executor
from yomp._text.quantities import amount_text, counted, shorten

NO_ROOM, NO_PRIZE, ON_BARRIER = "does not fit in with the sites chosen", "has no prize", "is on a barrier"
_UNSETTLED = "is too far or cut off: there is not the memory to find out which"
_HEADINGS = {  # by how a reason starts
    NO_ROOM: "left out for lack of budget",
    _UNSETTLED: "too far or cut off",
    "is too far": "too far, even alone",
    "is cut off": "cut off",
    ON_BARRIER: "on a barrier",
    "is outside": "off the raster",
    NO_PRIZE: "with no prize",
}
_MOST_LISTED, _MOST_NAMED = 8, 3
_LARGE_RASTER, _FEW_SITES = 1 << 25, 16


class Skipped(NamedTuple):
    """A site that the tour leaves out, by its index into the sites."""

    site: int
    name: str
    reason: str


def too_far(alone: float, unit: str) -> str:
    return f"is too far: it alone would take {amount_text(alone, unit)}"


def why_unreached(executor: Executor, ends: Positions, cells: Positions, visits: Floats) -> list[str]:
    """For open cells that a search within the budget missed. Only one with no budget can tell far from cut off."""
    if len(cells) == 0:
        return []
    graph, sides = executor.graph, [(ends[0], False), (ends[-1], True)]
    sides = sides[: 1 + bool(graph.is_directed or (ends[0] != ends[-1]).any())]
    # One search serves all sites, but floods the raster if any is cut off. From an island, one ends at the shore.
    if graph.georef.window.size > _LARGE_RASTER and len(cells) <= _FEW_SITES:
        searches = [(cell, end[None], not reverse) for end, reverse in sides for cell in cells]
    else:
        searches = [(end, cells, reverse) for end, reverse in sides]
    jobs = [functools.partial(costs_between, seed, goals, reverse=reverse) for seed, goals, reverse in searches]
    try:
        costs = np.concatenate(executor.run("Checking far sites", jobs)).reshape(len(sides), -1)
    except (InputError, MemoryError):  # the tour itself may still fit
        return [_UNSETTLED] * len(cells)
    trips = costs[0] + costs[-1] - graph.start_costs(cells) + visits
    return [
        too_far(trip, graph.unit) if trip < math.inf else f"is cut off: no way leads {way}"
        for trip, way in zip(trips, np.where(costs[0] < math.inf, "back from it", "to it"), strict=True)
    ]


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    if not skipped:
        return []
    title = f"Skipped {counted(len(skipped), 'site')}"
    if len(skipped) <= _MOST_LISTED:
        return [f"{title}:", *(f"  {name} {reason}" for _, name, reason in skipped)]
    groups = defaultdict(list)
    for _, name, reason in skipped:
        groups[next(start for start in _HEADINGS if reason.startswith(start))].append(shorten(name))
    lines = [f"{title} (--json and a CSV list them all):"]
    for start, heading in _HEADINGS.items():
        if names := groups[start]:
            rest = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
            lines.append(f"  {len(names):,} {heading}: {', '.join(names[:_MOST_NAMED])}{rest}")
    return lines
