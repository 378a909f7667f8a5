"""Turn the user's `f(rise, run)` into one that kernels call: compiled if Numba can, else by NumPy, else step by step.

One that meets a bad cost notes the step's rise and run in its two parameters.
"""

import ctypes
import math
import warnings
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from yomp._runtime.arrays import Floats

StepCost = Callable[[Any, Any], Any]


def compile_function(function: StepCost) -> Any:
    """Gives an object with an `address`, which must be kept alive while a search uses it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return _compiled(function)
        except Exception:
            return _Interpreted(function)


def _compiled(function: StepCost) -> Any:
    step_cost = numba.njit("float64(float64, float64)", boundscheck=True)(getattr(function, "py_func", function))

    @numba.njit
    def guarded(rise: float, run: float) -> float:
        # Left to escape, an exception would be printed and the step would cost nothing.
        try:
            return step_cost(rise, run)
        except Exception:
            return math.nan

    def price(rises: Any, runs: Any, forward: Any, backward: Any, count: int, failed_step: Any) -> int:
        for at in range(count):
            rise, run = rises[at], runs[at]
            if not math.isnan(rise):
                there, back = guarded(rise, run), guarded(0.0 - rise, run)
                backward[at], forward[at] = back, there  # in this order, since they may be one array
                if not (there >= 0 and back >= 0):
                    failed_step[0], failed_step[1] = 0.0 - rise if there >= 0 else rise, run
                    return at
        return -1

    floats = numba.types.CPointer(numba.float64)
    return numba.cfunc(numba.int64(*[floats] * 4, numba.int64, floats), error_model="numpy")(price)


class _Interpreted:
    def __init__(self, function: StepCost) -> None:
        self._function = function
        self._takes_arrays = self._works_on_arrays()
        self.interruption: BaseException | None = None
        self._callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)(self._price)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value

    def _works_on_arrays(self) -> bool:
        """Whether arrays give what single steps give. `max(rise)` or `np.sum` would run, and be wrong."""
        rises, runs = np.array([-3.0, -0.5, 0.0, 0.25, 2.0]), np.array([10.0, 14.0, 30.0, 1.0, 20.0])
        try:
            together = np.asarray(self._function(rises.copy(), runs.copy()), np.float64)
            apart = [self._function(rises[[step]], runs[[step]]) for step in range(len(rises))]
            return together.shape == rises.shape and np.allclose(together, np.ravel(apart), equal_nan=True)
        except Exception:
            return False

    def _price(self, rises: int, runs: int, forward: int, backward: int, count: int, failed_step: int) -> int:
        try:
            steps = np.flatnonzero(~np.isnan(_floats(rises, count)))
            rise, run = _floats(rises, count)[steps], _floats(runs, count)[steps]
            rise, run = np.concatenate([rise, 0.0 - rise]), np.concatenate([run, run])
            costs = self._costs(rise, run)
            if not (costs >= 0).all():
                bad = np.argmin(costs >= 0)
                _floats(failed_step, 2)[:] = rise[bad], run[bad]
                return int(steps[bad % len(steps)])
            _floats(backward, count)[steps] = costs[len(steps) :]
            _floats(forward, count)[steps] = costs[: len(steps)]  # last, since they may be one array
            return -1
        except BaseException as interruption:  # Ctrl-C cannot unwind through compiled code
            self.interruption = interruption
            return 0

    def _costs(self, rises: Floats, runs: Floats) -> Floats:
        if self._takes_arrays:
            try:
                with np.errstate(all="ignore"):
                    return np.asarray(self._function(rises.copy(), runs.copy()), np.float64)
            except Exception:
                pass  # step by step will find which step is at fault
        return np.fromiter(map(self._cost, rises.tolist(), runs.tolist()), np.float64, len(rises))

    def _cost(self, rise: float, run: float) -> float:
        try:
            return float(self._function(rise, run))
        except Exception:
            return math.nan


def _floats(address: int, count: int) -> Floats:
    return np.ctypeslib.as_array((ctypes.c_double * count).from_address(address))
