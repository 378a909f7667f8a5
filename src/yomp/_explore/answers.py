"""Reports as the explorer shows them: with no more in them than the page needs, and worded for one start."""

import functools
from dataclasses import dataclass
from typing import Any

from yomp._explore.question import Question
from yomp._maps.scene import compose
from yomp._maps.view import View
from yomp._maps.web.data import answer_data
from yomp._questions.line import Section
from yomp._questions.result import Result
from yomp._report.card import Card
from yomp._report.journeys import headline
from yomp._report.parts import Readout, Shading, Track, Waypoint, cost_noun
from yomp._report.reach import ReachReport
from yomp._report.report import Context, ResultReport
from yomp._report.route import RouteReport
from yomp._report.surface import SurfaceReport
from yomp._report.tour import TourReport
from yomp._text.quantities import SECONDS, amount_text, counted, length_text

_VERTICES = 300  # of a route that follows the pointer


def answer_for(question: Question, result: Result, budget: float, whole: View) -> dict[str, Any]:
    """`area` and `areaWarnings` stay when a route is shown over the area. The `whole` raster saves framing a draft."""
    name, is_moving = question.name(whole.graph), question.pointer == "moving"
    builder = _Draft if is_moving and name == "route" else _BUILDERS[name]
    report = builder(result, Context(audience="shell"), question, budget)
    answer = answer_data(report, compose(report, whole if is_moving else None), has_card=question.pointer == "pinned")
    return answer | {
        "budget": budget,
        "labels": [label for label in answer["labels"] if label["kind"] in ("way", "peaks", "huts")],
        "charts": answer["charts"][:1],
        "area": report.area,
        "areaWarnings": [report.worded(each) for each in report.notices if each.code.startswith("budget-")],
    }


@dataclass(frozen=True, eq=False)
class _Explored(ResultReport):
    _question: Question
    _budget: float

    @property
    def area(self) -> str:
        return ""

    @property
    def readouts(self) -> list[Readout]:
        return []  # the route to the pointer stands in for the value of each cell


class _Route(_Explored, RouteReport):
    @property
    def title(self) -> str:
        trip = "there and back" if self._question.returns else "to get there"
        return f"{'Cost ' if self.unit == 'cost' else ''}{amount_text(self._result.cost, self.unit)} {trip}"

    @property
    def details(self) -> list[str]:
        spare = self._budget - self._result.cost
        return [
            f"{amount_text(abs(spare), self.unit)} {'over the budget' if spare < 0 else 'to spare'}",
            self._outline(),
        ]

    @property
    def waypoints(self) -> list[Waypoint]:
        start, goal, *_ = super().waypoints
        return [start, Waypoint(amount_text(self._result.cost, self.unit), goal.cell, "end")]

    @functools.cached_property
    def card(self) -> Card:
        return RouteReport(self._result, self.context).card

    def _outline(self) -> str:
        return headline(self._line)


class _Draft(_Route):
    """Quick to send and to draw: it has few vertices, and no figure that reads the slope of every cell."""

    @functools.cached_property
    def tracks(self) -> list[Track]:
        return [Track("Route", self._line.thinned(_VERTICES))]

    @property
    def stretches(self) -> list[tuple[Track, Section]]:
        return []

    def _outline(self) -> str:
        line = self._line
        climb = "" if line.heights is None else f", {line.ascent:,.0f} m up and {line.descent:,.0f} m down"
        return f"{amount_text(line.cost, self.unit)} over {length_text(line.length)}{climb}"


class _Tour(_Explored, TourReport):
    @property
    def title(self) -> str:
        """Prizes are equal, so the score says nothing."""
        cost = f"{'in' if self.unit == SECONDS else 'at a cost of'} {amount_text(self._result.cost, self.unit)}"
        return f"{len(self._result.order)} of {counted(len(self._question.sites), 'site')} {cost}"

    @property
    def skipped(self) -> list[str]:
        return []  # no site is off this map


class _Surface(_Explored, SurfaceReport):
    @property
    def area(self) -> str:
        trip = ", there and back," if self._question.returns else ""
        return f"{self._costs.reached.extent(self.graph)} in reach{trip} within {amount_text(self._budget, self.unit)}"

    @property
    def title(self) -> str:
        return self.area

    @property
    def shading(self) -> Shading:
        trip = "there and back" if self._question.returns else "from the start"
        return super().shading._replace(title=f"{cost_noun(self.unit)} {trip}")

    @property
    def waypoints(self) -> list[Waypoint]:
        return []


class _Reach(_Explored, ReachReport):
    @property
    def area(self) -> str:
        return (
            f"{self._extent} in reach, there and back. The highest point is {self._result.height:,.0f} m: "
            f"turn round there after {amount_text(self._result.turnaround, self.unit)} at the latest."
        )


_BUILDERS: dict[str, type[_Explored]] = {"route": _Route, "tour": _Tour, "surface": _Surface, "reach": _Reach}
