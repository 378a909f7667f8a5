"""A walker's pace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from yomp._questions.result import Result
from yomp._runtime.arrays import Floats


class TrackFit(NamedTuple):
    """Seconds that a track took, that the terrain's model gave, and that a fit to the other tracks gives."""

    name: str
    length: float
    actual: float
    planned: float
    predicted: float | None


class FitDetail(NamedTuple):
    speeds: dict[float, float]
    model: tuple[Floats, Floats]  # slopes and speeds, of the terrain's model
    samples: tuple[Floats, Floats]  # and of pieces of the tracks


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Result, Mapping[float, float]):
    """Speed in km/h by slope, which serves as a `model`.

    `pace` is the one factor on the model that comes nearest, and `stopped` the share of the time spent standing.
    """

    pace: float
    stopped: float
    moving: bool
    tracks: tuple[TrackFit, ...]
    _detail: FitDetail

    @property
    def error(self) -> float | None:
        """The mean error, as a share, in the time of each track when it is left out. None with a single track."""
        errors = [abs(track.predicted / track.actual - 1) for track in self.tracks if track.predicted]
        return sum(errors) / len(errors) if errors else None

    def __getitem__(self, slope: float) -> float:
        return self._detail.speeds[slope]

    def __iter__(self) -> Iterator[float]:
        return iter(self._detail.speeds)

    def __len__(self) -> int:
        return len(self._detail.speeds)
