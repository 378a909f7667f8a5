"""NumPy's `.npy`."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Window
from yomp._io.settings import Settings
from yomp._io.stored import Stored
from yomp._report.report import Report
from yomp._runtime.errors import InputError


def open_array(path: Path) -> Stored:
    array = _mapped(path)
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "biuf":
        raise InputError(f"{path.name} holds {array.dtype} of shape {array.shape}. Save one 2-D array of numbers.")
    reader = functools.partial(_read, path.absolute())
    return Stored(path.name, (path.absolute(),), (array.shape[0], array.shape[1]), reader, f"NumPy, {array.dtype}")


def _mapped(path: Path) -> NDArray[Any]:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # a damaged header fails in Python's own tokeniser, under several types
        raise InputError(
            f"{path.name} is damaged, cut off, or not an array of numbers ({error}). Save it again."
        ) from None


def _read(path: Path, window: Window) -> NDArray[Any]:
    return np.array(_mapped(path)[window.slices])


def write(report: Report, path: Path, settings: Settings) -> None:
    with path.open("wb") as file:
        np.save(file, np.ascontiguousarray(settings.array(report)))
