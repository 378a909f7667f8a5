"""Ranges and runs in flat arrays."""

import numpy as np

from yomp._runtime.arrays import Flags, Floats, Indices


def members_of_ranges(firsts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """Every number in some ranges, in order: the index of its range, and itself."""
    ranges = np.repeat(np.arange(len(firsts)), counts := ends - firsts)
    return ranges, np.arange(len(ranges)) + (ends - counts.cumsum())[ranges]


def firsts_of_least(groups: Indices, values: Floats) -> Indices:
    """The index of the lowest value in each run of equal `groups`."""
    if len(groups) == 0:
        return np.zeros(0, np.int64)
    is_first = np.diff(groups, prepend=groups[0] - 1) != 0
    runs = is_first.cumsum() - 1
    lowest = np.flatnonzero(values == np.minimum.reduceat(values, np.flatnonzero(is_first))[runs])
    return lowest[np.diff(runs[lowest], prepend=-1) != 0]


def true_runs(flags: Flags) -> list[list[int]]:
    """The first index and the end of each."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2).tolist()
