"""The route along a given line, with the times that were recorded on it."""

import functools
import itertools
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.ranges import true_runs
from yomp._grid.window import CellArray
from yomp._questions.line import Stretch
from yomp._questions.plots import Curve, Plot
from yomp._questions.readings import Listing
from yomp._questions.result import Table, Track, frozen
from yomp._questions.route_result import Route
from yomp._questions.tracks.timing import Timing
from yomp._runtime.arrays import Flags, Floats
from yomp._text.quantities import SECONDS, aligned, amount_text, length_text, round_levels

_SPLITS = ["After", "Planned", "Actual", "Moving"]


class Gap(NamedTuple):
    """A stretch that could not be priced or timed as it stands. `start` and `length` are in metres."""

    kind: str  # outside, barrier, unrecorded, jump or ridden
    start: float
    length: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FollowedRoute(Route):
    _OPEN_GROUND = "Along the line"  # which may well be a trail

    gaps: tuple[Gap, ...]
    _name: str
    _is_jump: Flags  # by step; a jump has no length and no cost
    _is_sound: Flags  # in no gap
    _timing: Timing | None

    @property
    def elapsed(self) -> float | None:
        """The seconds that the timed part of the track took, stops included. None if it has no times."""
        return self._timing and float(self._clocks["Actual"][-1])

    @property
    def moving(self) -> float | None:
        return self._timing and float(self._clocks["Moving"][-1])

    @property
    def planned(self) -> float | None:
        """The cost of the timed part."""
        return self._timing and float(self._clocks["Planned"][-1])

    @functools.cached_property
    def line(self) -> Any:
        """A Shapely LineString in the grid's own coordinates, or a MultiLineString if the track jumps."""
        import shapely

        lines = [track.line.line for track in self._tracks()] if self._is_jump.any() else []
        return shapely.MultiLineString(lines) if lines else super().line

    @functools.cached_property
    def stretches(self) -> tuple[Stretch, ...]:
        if not self._is_jump.any():
            return super().stretches
        parts = ((each, departure) for _, line, departure in self._tracks() for each in line.stretches)
        return tuple(Stretch(each.name, each.is_way, departure + each.start, each.route) for each, departure in parts)

    def __str__(self) -> str:
        lines = [super().__str__(), *self._verdict()]
        if splits := self._splits():
            lines += aligned([[f"  {first}", *rest] for first, *rest in [_SPLITS, *splits.values()]])
        return "\n".join(lines)

    def _splits(self) -> dict[float, list[str]]:
        """A row of text for each of some round distances."""
        if not (self._timing and self.unit == SECONDS):
            return {}
        marks = [mark for mark in round_levels(self.length, "m", most=7) if mark < self.length * 0.97]
        rows = {}
        for mark in [*marks, self.length]:
            times = (np.interp(mark, self._distances, clock) for clock in self._clocks.values())
            rows[mark] = [length_text(mark), *(amount_text(float(time), SECONDS) for time in times)]
        return rows

    def _listings(self, start: datetime | None) -> list[Listing]:
        splits = self._splits()
        places = ([[np.interp(mark, self._distances, axis) for axis in self._vertices.T]] for mark in splits)
        return [Listing.of("Planned and actual", [_SPLITS, *splits.values()], places)]

    def _verdict(self) -> list[str]:
        if not (self._timing and self.elapsed and self.moving is not None and self.planned):
            return []
        timed = np.diff(self._distances)[self._timing.is_timed].sum()
        subject = "It" if timed > 0.98 * self.length else f"The {length_text(timed)} with times"
        text = f"{subject} took {amount_text(self.elapsed, SECONDS)}, {amount_text(self.moving, SECONDS)} of it moving"
        if self.unit != SECONDS:
            return [text]
        return [f"{text}: {self.planned / self.elapsed:.2f} of the planned pace, stops included"]

    @functools.cached_property
    def _clocks(self) -> dict[str, Floats]:
        """Time so far at each vertex. All of them stand still where the track has no times."""
        assert self._timing is not None
        seconds, stopped, _ = self._timing
        steps = {"Planned": np.diff(self._spent), "Actual": seconds, "Moving": seconds - stopped}
        return {name: np.r_[0, np.where(np.isnan(seconds), 0, each).cumsum()] for name, each in steps.items()}

    @functools.cached_property
    def _distances(self) -> Floats:
        return np.r_[0, np.where(self._is_jump, 0, np.diff(super()._distances)).cumsum()]

    @functools.cached_property
    def _rises(self) -> Floats:
        return np.zeros(0) if self._heights is None else np.where(self._is_jump, 0, np.diff(self._heights))

    @functools.cached_property
    def _crossed(self) -> tuple[CellArray, Floats]:
        if not self._is_jump.any():
            return super()._crossed
        parts = [(line._crossed[0], departure + line._crossed[1]) for _, line, departure in self._tracks()]
        cells, spent = map(np.concatenate, zip(*parts, strict=True))
        return frozen(cells), spent

    def _spans(self) -> list[list[int]]:
        """The first and last vertex of each part between jumps."""
        return true_runs(~self._is_jump)

    def _tracks(self) -> list[Track]:
        if not self._is_jump.any():
            return [Track("Track", self)]
        return [
            Track(f"Part {number}", self._between(first, last), float(self._spent[first]))
            for number, (first, last) in enumerate(self._spans(), 1)
        ]

    def _caption(self) -> tuple[str, list[str]]:
        return f"Along {self._name}", [self._headline(), *self._verdict()]

    def _summary(self) -> dict[str, Any]:
        times = {name: getattr(self, name) for name in ("elapsed", "moving", "planned")}
        return super()._summary() | times | {"gaps": [gap._asdict() for gap in self.gaps]}

    def _table(self) -> Table:
        titles, rows = super()._table()
        if not self._timing:
            return titles, rows
        times = np.column_stack([self._clocks["Actual"], self._clocks["Moving"]]).tolist()
        more = itertools.chain.from_iterable(times[first : last + 1] for first, last in self._spans())
        return [*titles, "actual_seconds", "moving_seconds"], ([*a, *b] for a, b in zip(rows, more, strict=True))

    def _plots(self) -> list[Plot]:
        if not self._timing:
            return []
        per, unit = (3600, "hours") if self._clocks["Actual"][-1] > 7200 else (60, "minutes")
        curves = [
            Curve(name, self._distances, clock / per, "dashed" if name == "Moving" else "line")
            for name, clock in self._clocks.items()
            if name != "Planned" or self.unit == SECONDS
        ]
        return [Plot("Distance", f"Time ({unit})", curves, along=True)]
