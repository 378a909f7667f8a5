"""A walker's pace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from yomp._questions.plots import PLOTS, Curve, Plot
from yomp._questions.result import TABLE, Result, Table
from yomp._text.quantities import SECONDS, aligned, amount_text, counted, length_text, shorten


class TrackFit(NamedTuple):
    """Seconds that a track took, that the terrain's model gave, and that a fit to the other tracks gives."""

    name: str
    length: float
    actual: float
    planned: float
    predicted: float | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Result, Mapping[float, float]):
    """Speed in km/h by slope, which serves as a `model`.

    `pace` is the one factor on the model that comes nearest, and `stopped` the share of the time spent standing.
    """

    pace: float
    stopped: float
    moving: bool
    tracks: tuple[TrackFit, ...]
    _speeds: dict[float, float]
    _model: Curve
    _samples: Curve
    _OFFERS = frozenset({TABLE, PLOTS})

    @property
    def error(self) -> float | None:
        """The mean error, as a share, in the time of each track when it is left out. None with a single track."""
        errors = self._errors()
        return sum(errors) / len(errors) if errors else None

    def __getitem__(self, slope: float) -> float:
        return self._speeds[slope]

    def __iter__(self) -> Iterator[float]:
        return iter(self._speeds)

    def __len__(self) -> int:
        return len(self._speeds)

    def __str__(self) -> str:
        rows = [["Track", "Length", "Moving" if self.moving else "Took", self._model.name, "Fitted to the others"]]
        for name, length, actual, *estimates in self.tracks:
            cells = [f"{amount_text(each, SECONDS)} ({each / actual - 1:+.0%})" if each else "" for each in estimates]
            rows.append([shorten(name), length_text(length), amount_text(actual, SECONDS), *cells])
        return "\n".join([super().__str__(), *aligned([row[: 5 if self._errors() else 4] for row in rows])])

    def _errors(self) -> list[float]:
        return [abs(track.predicted / track.actual - 1) for track in self.tracks if track.predicted]

    def _caption(self) -> tuple[str, list[str]]:
        stops = "left out" if self.moving else "included"
        speeds = f"{self[0]:.1f} km/h on the level, {self[0.2]:.1f} up a slope of 20% and {self[-0.2]:.1f} down it"
        tested = "Its error is not known: that takes two tracks or more"
        if self.error is not None:
            tested = f"Error on a track left out: {self.error:.0%} on average, {max(self._errors()):.0%} at worst"
        title = f"Pace from {counted(len(self.tracks), 'track')}: {self.pace:.2f} of {self._model.name}, stops {stops}"
        return title, [speeds, f"Stopped for {self.stopped:.0%} of the time", tested]

    def _summary(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("pace", "error", "stopped", "moving")}
        return figures | {"tracks": [track._asdict() for track in self.tracks], "speeds": list(self.items())}

    def _table(self) -> Table:
        return ["slope_ratio", "speed_kmh"], self.items()

    def _plots(self) -> list[Plot]:
        fitted = Curve("Fitted" if self.moving else "Fitted, with stops", *np.array(list(self.items())).T)
        widest = max(np.abs(self._samples.xs).max(), 0.3) + 0.05
        curves = [(curve, np.abs(curve.xs) <= widest) for curve in (fitted, self._model, self._samples)]
        shown = [curve._replace(xs=100 * curve.xs[chosen], ys=curve.ys[chosen]) for curve, chosen in curves]
        return [Plot("Slope (%)", "Speed (km/h)", shown)]
