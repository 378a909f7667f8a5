"""Checks the arguments of `orienteer`, once."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from yomp._runtime.arrays import Flags, Floats
from yomp._runtime.errors import InputError

MAX_SITES = 5000
"""The most nodes, other than the start and the end, that `orienteer` takes."""

_LARGEST = 1e290
"""Sums of thousands of larger numbers would overflow."""


@dataclass(frozen=True)
class Request:
    """Sound arguments, in the caller's numbering. The arrays may be the caller's own: never write to them."""

    costs: Floats
    prizes: Floats
    visits: Floats
    refills: Floats
    required: Flags
    budget: float
    capacity: float
    deadline: float
    start: int
    end: int

    @property
    def limits(self) -> str:
        """The budget and any deadline, for messages."""
        return f"the budget of {self.budget:g}" + (
            f" and the deadline of {self.deadline:g}" if self.deadline < math.inf else ""
        )


def check_request(
    costs: Any,
    prizes: Any,
    budget: Any,
    start: Any,
    end: Any,
    visits: Any,
    refills: Any,
    capacity: Any,
    required: Any,
    deadline: Any = None,
) -> Request:
    """Raise `InputError` for the first argument that cannot be used."""
    matrix = _array("costs", costs)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"costs has shape {matrix.shape}. Give a square matrix with a row and a column for each node.")
    count = len(matrix)
    start = _node("start", start, count)
    end = start if end is None else _node("end", end, count)
    sites = count - len({start, end})
    if sites > MAX_SITES:
        raise InputError(
            f"{sites:,} sites are more than the {MAX_SITES:,} that a tour can choose from. "
            "Merge sites that lie close together, or split the area."
        )
    return Request(
        costs=_legs(matrix),
        prizes=_per_node("prizes", prizes, count),
        visits=_per_node("visits", 0 if visits is None else visits, count),
        refills=_per_node("refills", 0 if refills is None else refills, count),
        required=_required(required, count),
        budget=_amount("budget", budget),
        capacity=math.inf if capacity is None else _amount("capacity", capacity),
        deadline=math.inf if deadline is None else _amount("deadline", deadline),
        start=start,
        end=end,
    )


def check_effort(time_limit: Any, iterations: Any, seed: Any) -> tuple[float, int | None, int]:
    """The three settings as plain numbers. Raise `InputError` for the first that cannot be used."""
    return (
        _amount("time_limit", time_limit),
        None if iterations is None else _count("iterations", iterations),
        _count("seed", seed),
    )


def _amount(name: str, value: Any) -> float:
    """A number from 0 to inf."""
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, numbers.Real) or not float(value) >= 0:
        raise InputError(f"{name} is {value!r}. Give a number that is 0 or more.")
    return float(value)


def _count(name: str, value: Any) -> int:
    """A whole number from 0 up."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < 0:
        raise InputError(f"{name} is {value!r}. Give a whole number that is 0 or more.")
    return int(value)


def _array(name: str, values: Any) -> Any:
    try:
        array = values if np.ma.isMaskedArray(values) else np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers. Give numbers, in rows of equal length.") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds values of type {array.dtype}. Give real numbers.")
    return array


def _legs(matrix: Any) -> Floats:
    legs = np.asarray(np.ma.filled(matrix.astype(np.float64, copy=False), np.inf))
    bad = ~(legs >= 0)
    np.fill_diagonal(bad, False)
    if bad.any():
        row, col = np.unravel_index(bad.argmax(), bad.shape)
        raise InputError(f"costs[{row}, {col}] is {legs[row, col]:g}. A leg costs 0 or more; use inf for no leg.")
    return legs


def _per_node(name: str, values: Any, count: int) -> Floats:
    array = np.ma.filled(_array(name, values).astype(np.float64), np.nan)
    if array.shape not in ((), (count,)):
        raise InputError(
            f"{name} has shape {array.shape}, but costs has {count} nodes. "
            "Give one number for each node, the start and the end included."
        )
    array = np.broadcast_to(array, count)
    bad = np.flatnonzero(~((array >= 0) & (array <= _LARGEST)))
    if len(bad):
        raise InputError(f"{name}[{bad[0]}] is {array[bad[0]]:g}. Give a number from 0 to {_LARGEST:g}.")
    return array


def _node(name: str, value: Any, count: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not 0 <= int(value) < count:
        raise InputError(f"{name} is {value}. Give the index of a node, a whole number from 0 to {count - 1}.")
    return int(value)


def _required(required: Any, count: int) -> Flags:
    flags = np.zeros(count, dtype=np.bool_)
    if required is None:
        return flags
    if not isinstance(required, Iterable) or getattr(required, "ndim", 1) != 1:
        raise InputError(f"required is {required!r}. Give a list of node indices, such as [2, 5].")
    for node in required:
        if isinstance(node, bool | np.bool_):
            raise InputError("required holds booleans. Give node indices, such as numpy.flatnonzero(mask).")
        flags[_node("A required node", node, count)] = True
    return flags
