"""Turns prizes into integers, so that ties are exact and bounds can be rounded down."""

import math
from fractions import Fraction

import numpy as np

from yomp._runtime.arrays import Floats

_EXACT_SUM = 2.0**52
_FINEST_DIVISION = 10**6


def integer_prizes(prizes: Floats) -> tuple[Floats, float]:
    """The prizes as multiples of the largest unit that they share, and that unit.

    Prizes of 0.1, 0.2 and 0.3 become 1, 2 and 3, so the first two tie with the third. Prizes that share no
    unit are rounded to the precision of their total, but never to nothing.
    """
    total = float(prizes.sum())
    if total == 0:
        return np.zeros_like(prizes), 1.0
    if total <= _EXACT_SUM and (prizes == np.rint(prizes)).all():
        unit = float(np.gcd.reduce(prizes.astype(np.int64)))
        return prizes / unit, unit
    unit = _shared_unit(np.unique(prizes[prizes > 0]), total) or max(total / _EXACT_SUM, math.ulp(0.0))
    return np.maximum(np.rint(prizes / unit), prizes > 0), unit


def _shared_unit(values: Floats, total: float) -> float | None:
    smallest = float(values[0])
    divisions = 1
    for value in values.tolist():
        if divisions > _FINEST_DIVISION or total / smallest * divisions > _EXACT_SUM:
            return None
        multiple = value / smallest * divisions
        fraction = Fraction(multiple).limit_denominator(_FINEST_DIVISION)
        if abs(fraction - multiple) > 4 * math.ulp(multiple):
            return None
        divisions *= fraction.denominator
    return smallest / divisions if total / smallest * divisions <= _EXACT_SUM else None
