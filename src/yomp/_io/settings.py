"""How times are written: the clock that they start from, and their unit."""

import dataclasses
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from numpy.typing import NDArray

from yomp._grid.features import Feature
from yomp._grid.field import MappedField
from yomp._questions.matrix import Matrix
from yomp._questions.result import RASTER, TRACKS, Raster, Result, Table
from yomp._runtime.errors import InputError
from yomp._text.clock import iso_text, parse_time
from yomp._text.quantities import SECONDS, TIME_UNITS, unit_name

_UNITS = {1: (SECONDS, "seconds"), 60: ("min", "minutes"), 3600: ("h", "hours")}
_CLOCKS = {"seconds": "clock", "arrival": "clock", "start": "clock", "turnaround": "turnaround_clock"}


@dataclasses.dataclass(frozen=True)
class Settings:
    """Every writer gets one, and reads a result's numbers through it."""

    start: datetime | None = None  # in the zone that was given; with none, local time
    seconds_per_unit: int = 1

    @classmethod
    def of(cls, start_time: Any, time_unit: Any, unit: str) -> "Settings":
        """From what the user gave, for costs in `unit`."""
        start = None if start_time is None else parse_time(start_time, "start time")
        seconds = 1 if time_unit is None else TIME_UNITS.get(str(time_unit).strip().lower())
        if seconds not in _UNITS:
            raise InputError(f"The time unit must be s, min or h, not {time_unit!r}.")
        if unit != SECONDS and (start or seconds != 1):
            subject = "A start time" if start else "A time unit"
            raise InputError(f"{subject} needs costs in seconds, and these are in {unit_name(unit)}. Leave it out.")
        return cls(start, seconds)

    @property
    def time_unit(self) -> str:
        return _UNITS[self.seconds_per_unit][0]

    def scaled(self, seconds: Any) -> Any:
        return seconds if seconds is None or self.seconds_per_unit == 1 else seconds / self.seconds_per_unit

    def raster(self, result: Result) -> Raster:
        name, unit, field = raster = result._raster()
        is_scaled = unit == SECONDS != self.time_unit
        return Raster(name, self.time_unit, MappedField(field, self.scaled)) if is_scaled else raster

    def array(self, result: Result) -> NDArray[Any]:
        is_time = RASTER not in result._OFFERS or result._raster().unit == SECONDS
        return self.scaled(result._array()) if is_time else result._array()

    def features(self, result: Result, features: list[Feature]) -> list[Feature]:
        return [Feature(shape, self._record(result, properties)) for shape, properties in features]

    def table(self, result: Result, table: Table) -> Table:
        """New columns come last."""
        header, rows = table
        if self == Settings():
            return table
        if isinstance(result, Matrix):  # its columns are places
            corner = header[0] + f" ({self.time_unit})" * (self.time_unit != SECONDS)
            return [corner, *header[1:]], ([name, *map(self.scaled, costs)] for name, *costs in rows)

        def record(row: Sequence[Any]) -> dict[str, Any]:
            return self._record(result, dict(zip(header, row, strict=True)))

        titles = [{"seconds": _UNITS[self.seconds_per_unit][1]}.get(key, key) for key in record([None] * len(header))]
        return titles, (list(record(row).values()) for row in rows)

    def _record(self, result: Result, record: dict[str, Any]) -> dict[str, Any]:
        costs = [key for key in record if key in result._COSTS]
        changed = dict(record)
        if self.start and TRACKS in result._OFFERS:
            changed |= {_CLOCKS[key]: iso_text(self.start, record[key]) for key in costs if key in _CLOCKS}
        if costs and self.time_unit != SECONDS:
            changed |= {key: self.scaled(record[key]) for key in costs} | {"unit": self.time_unit}
        return changed
