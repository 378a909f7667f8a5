"""A `Grid`, as the raster writers see a result."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.field import Field
from yomp._grid.georeference import Georeference
from yomp._grid.grid import Grid, float_type
from yomp._grid.window import CellArray, Window
from yomp._questions.result import ARRAY, RASTER, Raster, Result
from yomp._text.quantities import SECONDS, TIME_UNITS


class GridField(Field):
    """Reads a large file window by window. No whole number is set aside to mean no value."""

    def __init__(self, grid: Grid) -> None:
        given = grid._read(Window(0, 0, 1, 1)).dtype
        self.dtype = float_type(given) if given.kind == "f" else np.dtype("u1" if given.kind == "b" else given.name)
        self._grid, self.window = grid, grid._georef.window
        self.missing, self.has_gaps = (math.nan, True) if given.kind == "f" else (0, False)

    def over(self, window: Window) -> NDArray[Any]:
        values, common = np.full(window.shape, self.missing, self.dtype), window.intersection(self.window)
        values[common.within(window)] = self._grid._read(common)
        return values

    def blocks(self) -> Iterable[Window]:
        return self.window.blocks(2048)

    def at(self, cells: CellArray) -> NDArray[Any]:
        return np.array([self.over(Window.around(cell[None])).item() for cell in cells], self.dtype)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GridResult(Result):
    grid: Grid
    _graph: Any = None  # it is on no terrain
    _OFFERS = frozenset({RASTER, ARRAY})

    @property
    def _credit(self) -> str:
        return ""

    @property
    def _georef(self) -> Georeference:
        return self.grid._georef

    @property
    def _inputs(self) -> tuple[Path, ...]:
        return self.grid._provenance.paths

    def _raster(self) -> Raster:
        unit = self.grid._provenance.unit
        name = "m" if unit.metres else SECONDS if TIME_UNITS.get(unit.other or "") == 1 else unit.other
        return Raster("value", name, GridField(self.grid))
