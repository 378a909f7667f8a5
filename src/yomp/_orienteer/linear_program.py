"""A linear programme that gains and loses rows, and whose bounds hold in spite of rounding."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from yomp._orienteer.clock import Clock
from yomp._orienteer.kernels.problem import Flags, Floats

_SLICE = 20_000_000
"""Tableau entries updated per kernel call."""
_PATIENCE = 3000
"""Pivots after which the method is taken to be going round in circles."""
_DRIFT = 1e-7
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Solution:
    """Nothing feasible has an objective below `bound`."""

    bound: float
    values: Floats
    reduced: Floats
    """Per column, how much the bound rises per unit that the column rises."""
    prices: Floats
    """The same per row."""


class LinearProgram:
    """Minimises `objective @ x`, within bounds on `x` and on each row of `matrix @ x`.

    The tableau only proposes multipliers for the rows. Each bound is worked out from those and the original
    matrix, so errors that build up in the tableau can weaken a bound but cannot make it wrong.
    """

    def __init__(self, objective: Floats, most_rows: int, clock: Clock) -> None:
        with clock.paused():
            from yomp._orienteer.kernels import simplex

        self._simplex, self._clock, self._objective = simplex, clock, objective
        self.columns, self.rows = len(objective), 0
        self._matrix = np.zeros((most_rows, self.columns))
        self._entries = np.zeros((most_rows, self.columns))
        self._basic = np.zeros(most_rows, dtype=np.int64)
        self._non_basic, self._reduced = np.arange(self.columns), objective.copy()
        self._values = np.zeros(self.columns + most_rows)
        self.lower, self.upper = np.zeros_like(self._values), np.ones_like(self._values)
        """Bounds on the columns, then on the rows."""

    @property
    def free_rows(self) -> int:
        return len(self._matrix) - self.rows

    def add_row(self, coefficients: Floats, lower: float, upper: float) -> None:
        row, variable = self.rows, self.columns + self.rows
        self._matrix[row] = coefficients
        weights = np.zeros(len(self._values))
        weights[: self.columns] = coefficients
        self._entries[row] = self._plus(weights[self._non_basic], self._entries, weights[self._basic[:row]])
        self._basic[row], self.lower[variable], self.upper[variable] = variable, lower, upper
        self.rows += 1

    def drop_slack_rows(self, first: int) -> None:
        """Forget the rows from `first` on that do not hold the last solution in place."""
        kept = np.ones(self.columns + self.rows, dtype=np.bool_)
        basic = self._basic[: self.rows]
        kept[basic[basic >= self.columns + first]] = False
        self._keep(kept)

    def drop_columns(self, unwanted: Flags) -> Flags:
        """Fix columns at 0 for good. Those that are not basic are removed; returns which columns remain."""
        self.upper[: self.columns][unwanted] = 0
        kept = np.append(~unwanted, np.ones(self.rows, dtype=np.bool_))
        kept[self._basic[: self.rows]] = True
        remaining, non_basic = kept[: self.columns], kept[self._non_basic]
        self._keep(kept)
        self._matrix, self._objective = self._matrix.compress(remaining, axis=1), self._objective[remaining]
        self._entries = self._entries.compress(non_basic, axis=1)
        self._non_basic, self._reduced = self._non_basic[non_basic], self._reduced[non_basic]
        self.columns = len(self._objective)
        return remaining

    def solve(self, cutoff: float) -> Generator[None, None, Solution]:
        """Solve in slices, or stop early with a bound above `cutoff`."""
        for attempt in range(2):
            if attempt:
                self._restart()
            tableau = self._simplex.Tableau(
                self._entries,
                self._reduced,
                self._basic,
                self._non_basic,
                self._values,
                self.lower,
                self.upper,
                np.empty(self.rows, dtype=np.int64),
            )
            pivots = min(_SLICE // (self.rows * self.columns) + 1, _PATIENCE)
            for _ in range(_PATIENCE // pivots):
                status = self._clock.call(self._simplex.minimise, tableau, self.rows, cutoff + _DRIFT, pivots)
                yield
                if status != self._simplex.UNFINISHED:
                    break
            solution = self._solution()
            if status >= 0 and self._contradicts(status):
                return Solution(math.inf, solution.values, solution.reduced, solution.prices)
            drift = (self._objective * solution.values).sum() - solution.bound
            if solution.bound > cutoff or (status == self._simplex.SOLVED and abs(drift) < _DRIFT):
                break
        return solution

    def _solution(self) -> Solution:
        weights = np.zeros(self.columns + self.rows)
        weights[self._non_basic] = self._reduced
        prices = weights[self.columns :]
        bound, reduced = self._bound(self._objective, prices)
        return Solution(bound, self._values[: self.columns].copy(), reduced, prices)

    def _bound(self, objective: Floats, prices: Floats) -> tuple[float, Floats]:
        """The Lagrangian bound, which holds for any `prices`, and the reduced costs."""
        reduced = self._plus(objective.copy(), self._matrix, -prices)
        weights = np.append(reduced, prices)
        terms = np.minimum(weights * self.lower[: len(weights)], weights * self.upper[: len(weights)])
        return float(terms.sum() - _ROUNDING * (np.abs(prices).sum() + np.abs(terms).sum())), reduced

    def _contradicts(self, row: int) -> bool:
        """Whether the row of the tableau proves that 0 is at least something positive."""
        variable = self._basic[row]
        sign = -1.0 if self._values[variable] < self.lower[variable] else 1.0
        weights = np.zeros(self.columns + self.rows)
        weights[self._non_basic], weights[variable] = sign * self._entries[row], -sign
        return self._bound(np.zeros(self.columns), weights[self.columns :])[0] > 0

    def _plus(self, total: Floats, matrix: Floats, weights: Floats) -> Floats:
        self._clock.call(self._simplex.add_rows, total, matrix, weights)
        return total

    def _keep(self, kept: Flags) -> None:
        """Renumber the variables without those that are not `kept`."""
        renumbered = np.cumsum(kept) - 1
        rows, basic = np.flatnonzero(kept[self.columns :]), np.flatnonzero(kept[self._basic[: self.rows]])
        self.rows = len(rows)
        self._matrix[: self.rows], self._entries[: self.rows] = self._matrix[rows], self._entries[basic]
        self._basic[: self.rows], self._non_basic = (
            renumbered[self._basic[basic]],
            renumbered[self._non_basic],
        )
        for array in (self._values, self.lower, self.upper):
            array[: kept.sum()] = array[: len(kept)][kept]

    def _restart(self) -> None:
        """Go back to the basis of rows, which is free of rounding errors."""
        self._entries[: self.rows] = self._matrix[: self.rows]
        self._basic[: self.rows] = self.columns + np.arange(self.rows)
        self._non_basic, self._reduced = np.arange(self.columns), self._objective.copy()
