"""A linear program that gains and loses rows, and whose bounds hold in spite of rounding."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from yomp._orienteer.clock import Clock
from yomp._runtime.arrays import Flags, Floats, Indices

_PIVOT_LIMIT = 3000
"""Pivots after which the method is taken to be cycling."""
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "parallel": "off",
    "simplex_scale_strategy": 0,  # the rows are scaled already
    "simplex_dual_edge_weight_strategy": 1,  # Devex
}
_DUALITY_GAP = 1e-7
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Solution:
    """Nothing feasible has an objective below `bound`."""

    bound: float
    values: Floats
    reduced: Floats
    """Per column, how much the bound rises per unit that the column rises."""
    duals: Floats
    """The same per row."""


class LinearProgram:
    """Minimises `objective @ x`, within bounds on `x` and on each row of `matrix @ x`.

    HiGHS only proposes multipliers for the rows. Each bound is worked out from those and the original matrix,
    so its tolerances can weaken a bound but cannot make it wrong.
    """

    def __init__(self, objective: Floats, most_rows: int, clock: Clock) -> None:
        with clock.paused():
            import highspy

        self._highs, self._status, self._objective = highspy.Highs(), highspy.HighsModelStatus, objective
        self.columns, self.rows = len(objective), 0
        self._matrix = np.zeros((most_rows, self.columns))
        self.lower, self.upper = np.zeros(self.columns + most_rows), np.ones(self.columns + most_rows)
        """Bounds on the columns, then on the rows."""
        self._sent = np.array([self.lower, self.upper])
        for name, value in (_OPTIONS | {"simplex_iteration_limit": _PIVOT_LIMIT}).items():
            self._highs.setOptionValue(name, value)
        self._highs.addCols(self.columns, objective, *self._sent[:, : self.columns], 0, [], [], [])

    @property
    def free_rows(self) -> int:
        return len(self._matrix) - self.rows

    def add_row(self, coefficients: Floats, lower: float, upper: float) -> None:
        variable, self._matrix[self.rows] = self.columns + self.rows, coefficients
        self._sent[:, variable] = self.lower[variable], self.upper[variable] = lower, upper
        self.rows += 1

    def drop_slack_rows(self, first: int) -> None:
        """Forget the rows from `first` on whose slack is basic."""
        slacks = -1 - self._highs.getBasicVariables()[1]
        rows = np.sort(slacks[slacks >= first])
        self._highs.deleteRows(len(rows), rows)
        kept = np.delete(self._matrix[: self.rows], rows, axis=0)
        self._matrix[: len(kept)], self.rows = kept, len(kept)
        self._delete_bounds(self.columns + rows)

    def drop_columns(self, unwanted: Flags) -> Flags:
        """Fix columns at 0 for good. Those that are not basic are removed; returns which columns remain."""
        self.upper[: self.columns][unwanted] = 0
        remaining = ~unwanted | np.isin(np.arange(self.columns), self._highs.getBasicVariables()[1])
        self._highs.deleteCols(len(columns := np.flatnonzero(~remaining)), columns)
        self._matrix, self._objective = self._matrix.compress(remaining, axis=1), self._objective[remaining]
        self.columns = len(self._objective)
        self._delete_bounds(columns)
        return remaining

    def solve(self, cutoff: float) -> Generator[None, None, Solution]:
        """Solve, or stop early with a bound above `cutoff`. Yields after each run of HiGHS."""
        self._send_changes()
        for objective_bound in (cutoff + _DUALITY_GAP, math.inf):
            self._highs.setOptionValue("objective_bound", objective_bound)
            self._highs.run()
            yield
            found, status = self._highs.getSolution(), self._highs.getModelStatus()
            bound, reduced = self._bound(self._objective, duals := np.resize(found.row_dual, self.rows))
            if status == self._status.kInfeasible and self._bound(0.0, self._highs.getDualRay()[2])[0] > 0:
                bound = math.inf  # the ray is a Farkas certificate
            if bound > cutoff or status == self._status.kOptimal:
                break
        return Solution(bound, np.resize(found.col_value, self.columns), reduced, duals)

    def _bound(self, objective: Floats | float, duals: Floats) -> tuple[float, Floats]:
        """The Lagrangian bound, which holds for any `duals`, and the reduced costs."""
        used = np.flatnonzero(duals)
        reduced = objective - np.einsum("r,rc", duals[used], self._matrix[used])  # unlike BLAS, on one thread
        weights = np.append(reduced, duals)
        terms = np.minimum(weights * self.lower[: len(weights)], weights * self.upper[: len(weights)])
        return float(terms.sum() - _ROUNDING * (np.abs(duals).sum() + np.abs(terms).sum())), reduced

    def _send_changes(self) -> None:
        """Pass on the new rows in one sparse batch, and only the bounds that have changed."""
        highs, known = self._highs, self._highs.getNumRow()
        if len(new := self._matrix[known : self.rows]):
            (rows, columns), bounds = np.nonzero(new), self._sent[:, self.columns + known : self.columns + self.rows]
            starts = np.searchsorted(rows, np.arange(len(new)))
            highs.addRows(len(new), *bounds, len(rows), starts, columns, new[rows, columns])
        changed = (self._sent[0] != self.lower) | (self._sent[1] != self.upper)
        if len(columns := np.flatnonzero(changed[: self.columns])):
            highs.changeColsBounds(len(columns), columns, self.lower[columns], self.upper[columns])
        for row in np.flatnonzero(changed[self.columns :]).tolist():
            highs.changeRowBounds(row, self.lower[self.columns + row], self.upper[self.columns + row])
        self._sent[:] = self.lower, self.upper

    def _delete_bounds(self, variables: Indices) -> None:
        for array in (self.lower, self.upper, *self._sent):
            array[: len(array) - len(variables)] = np.delete(array, variables)
