"""The dual simplex method on a dense tableau, for linear programmes whose variables all have two bounds.

Variables are the columns of the constraint matrix, then one per row that equals the row's value. With two
bounds on each, any basis turns dual feasible once every non-basic variable sits at the bound that its reduced
cost favours. So one tableau serves a whole search tree, in any order, and there is no first phase.
"""

from typing import NamedTuple

import numpy as np

from yomp._orienteer.kernels.problem import Floats, Integers
from yomp._runtime.compiler import helper, kernel

SOLVED, CUT_OFF, UNFINISHED = -1, -2, -3

_FEASIBLE = 1e-8
_SMALLEST_PIVOT = 1e-7
_DUAL_SLACK = 1e-11
_NEGLIGIBLE = 1e-13


class Tableau(NamedTuple):
    """The basic variables as linear functions of the non-basic ones."""

    entries: Floats
    reduced: Floats
    """The objective as a function of the non-basic variables."""
    basic: Integers
    non_basic: Integers
    values: Floats
    lower: Floats
    upper: Floats
    scratch: Integers


@kernel
def minimise(tableau: Tableau, rows: int, cutoff: float, pivots: int) -> int:
    """Return SOLVED, CUT_OFF, UNFINISHED after that many `pivots`, or a row that cannot be satisfied."""
    entries, reduced, basic, non_basic, values, lower, upper, _ = tableau
    objective = 0.0
    for row in range(rows):
        values[basic[row]] = 0.0
    for column in range(len(reduced)):
        variable = non_basic[column]
        was_high = values[variable] >= upper[variable]
        high = was_high if abs(reduced[column]) <= 2 * _DUAL_SLACK else reduced[column] < 0
        value = values[variable] = upper[variable] if high else lower[variable]
        if value:
            objective += reduced[column] * value
            for row in range(rows):
                values[basic[row]] += entries[row, column] * value

    for _ in range(pivots):
        if objective > cutoff:
            return CUT_OFF
        row = _leaving(tableau, rows)
        if row < 0:
            return SOLVED
        leaving = basic[row]
        shortfall = min(max(values[leaving], lower[leaving]), upper[leaving]) - values[leaving]
        column = _entering(tableau, row, 1.0 if shortfall > 0 else -1.0)
        if column < 0:
            return row
        entering, pivot = non_basic[column], entries[row, column]
        step = shortfall / pivot
        objective += reduced[column] * step
        values[entering] += step
        values[leaving] = lower[leaving] if shortfall > 0 else upper[leaving]
        basic[row], non_basic[column] = entering, leaving

        solved = entries[row]
        for other in range(len(solved)):
            solved[other] /= -pivot
        solved[column] = 1 / pivot
        _substitute(reduced, solved, column)
        for other in range(rows):
            if other != row:
                values[basic[other]] += entries[other, column] * step
                _substitute(entries[other], solved, column)
    return UNFINISHED


@kernel
def add_rows(total: Floats, matrix: Floats, weights: Floats) -> None:
    """Add `weights @ matrix` to `total`, on one thread and skipping zeros, which most weights are."""
    for row in range(len(weights)):
        if weights[row]:
            _add_multiple(total, matrix[row], weights[row])


@helper
def _add_multiple(total: Floats, row: Floats, factor: float) -> None:
    for column in range(len(total)):
        total[column] += factor * row[column]


@helper
def _substitute(row: Floats, solved: Floats, column: int) -> None:
    factor = row[column]
    row[column] = 0.0
    if abs(factor) > _NEGLIGIBLE:
        _add_multiple(row, solved, factor)


@helper
def _leaving(tableau: Tableau, rows: int) -> int:
    """The steepest edge: the row furthest out of bounds for the length of its part of the inverse basis."""
    entries, non_basic, inverse = tableau.entries, tableau.non_basic, tableau.scratch
    count = 0
    for column in range(len(non_basic)):
        if non_basic[column] >= len(non_basic):
            inverse[count] = column
            count += 1
    best, steepest = -1, 0.0
    for row in range(rows):
        variable = tableau.basic[row]
        value = tableau.values[variable]
        violation = max(tableau.lower[variable] - value, value - tableau.upper[variable])
        if violation > _FEASIBLE:
            length = 1.0 if variable >= len(non_basic) else _NEGLIGIBLE
            for index in range(count):
                length += entries[row, inverse[index]] ** 2
            if violation**2 > steepest * length:
                best, steepest = row, violation**2 / length
    return best


@helper
def _entering(tableau: Tableau, row: int, direction: float) -> int:
    """Harris's ratio test: the largest pivot among the columns that nearly tie for the shortest dual step."""
    entries, reduced, _, non_basic, values, lower, upper, _ = tableau
    best, largest, longest = -1, 0.0, np.inf
    for choosing in range(2):
        for column in range(len(reduced)):
            entry = entries[row, column] * direction
            size = abs(entry)
            if size <= _SMALLEST_PIVOT or abs(reduced[column]) > longest * size + _DUAL_SLACK:
                continue
            variable = non_basic[column]
            if values[variable] == (upper[variable] if entry > 0 else lower[variable]):
                continue
            cost = max(reduced[column] if entry > 0 else -reduced[column], 0.0)
            if not choosing:
                longest = min(longest, (cost + _DUAL_SLACK) / size)
            elif size > largest and cost <= longest * size:
                best, largest = column, size
    return best
