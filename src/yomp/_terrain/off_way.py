"""How much slower the open ground is than the ways."""

import math
from collections.abc import Set
from typing import Any

import numpy as np

from yomp._runtime.errors import InputError
from yomp._terrain.models import Model

_TOBLERS_FACTOR = 0.6
_MOST_PREFERRED = 10_000


def ground_factor(has_ways: bool, off_way: Any, roles: Set[str], model: Model) -> float:
    """What the cost of the ground is multiplied by."""
    if not has_ways:
        if off_way is not None:
            raise InputError("off_way is the speed between ways, and there are none. Give ways, or leave it out.")
        return 1.0
    if "toll" in roles:
        raise InputError("A toll ignores length, so it cannot be combined with ways. Use friction.")
    if off_way is None:
        is_described = bool(roles & {"friction", "speed"}) or model.name.endswith("-offpath")
        off_way = 1.0 if is_described else _TOBLERS_FACTOR
    if not (isinstance(off_way, int | float | np.number) and 0 <= off_way < math.inf):
        raise InputError(f"off_way multiplies speed, so it must be a number, 0 or more, not {off_way!r}.")
    return 1 / float(off_way) if off_way else math.inf


def way_bias(has_ways: bool, prefer_ways: Any, ground: float) -> float:
    """What the cost of the ways is multiplied by while lines are chosen."""
    if prefer_ways is None:
        return 1.0
    if not (isinstance(prefer_ways, int | float | np.number) and 1 <= prefer_ways <= _MOST_PREFERRED):
        raise InputError(
            f"prefer_ways is a factor on cost off the ways, from 1 to {_MOST_PREFERRED:,}, not {prefer_ways!r}.",
            "To keep to them, use {off_way:0}.",
        )
    if not has_ways:
        raise InputError("prefer_ways needs ways, and there are none. Give ways, or leave it out.")
    # Lines whose true costs differ must not tie, as they would with round numbers.
    return 1.0 if prefer_ways == 1 or ground == math.inf else (1 + 1e-10 * math.pi) / float(prefer_ways)
