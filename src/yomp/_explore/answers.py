"""A result as the page's answer, with no more in it than the explorer shows, and worded for one start."""

import copy
from typing import Any

import numpy as np

from yomp._explore.question import Question
from yomp._maps.view import View
from yomp._maps.web.data import answer_data
from yomp._questions.extents import Extent
from yomp._questions.reach import Reach
from yomp._questions.result import CARD, Result
from yomp._questions.route_result import Route
from yomp._questions.surface import Surface
from yomp._text.quantities import amount_text, length_text

_DRAFT_VERTICES = 300


def answer_for(question: Question, result: Result, budget: float, whole: View) -> dict[str, Any]:
    """`area` is a sentence that stays when a route is shown over the area. The `whole` raster saves framing a draft."""
    answer = answer_data(_lightened(result, question.pointer), view=whole if question.pointer == "moving" else None)
    names = [label for label in answer["labels"] if label["kind"] == "way"]
    answer |= {"budget": budget, "labels": names, "charts": answer["charts"][:1]}
    if isinstance(result, Route):
        return answer | _of_route(answer, result, question.returns, budget)
    if isinstance(result, Surface):
        trip = ", there and back," * question.returns
        title = f"{result._reached.extent(result._graph)} in reach{trip} within {amount_text(budget, result.unit)}"
        answer["shading"]["title"] = answer["shading"]["title"].replace("a source", "the start")
        return answer | {"title": title, "markers": [], "markerKinds": [], "tables": [], "area": title}
    if isinstance(result, Reach):
        turn = amount_text(result.turnaround, result.unit)
        answer["area"] = (
            f"{Extent(result.reachable, result.area_km2)} in reach, there and back. The highest point is "
            f"{result.height:,.0f} m: turn round there after {turn} at the latest."
        )
    return answer


def _lightened(result: Result, pointer: str) -> Result:
    """A copy with less to draw and send. A moving pointer gets only a draft, and a card waits for a click."""
    light = copy.copy(result)
    vars(light).update(_readings=list)  # the route to the pointer stands in for the value of each cell
    if pointer != "pinned":
        vars(light).update(_OFFERS=result._OFFERS - {CARD})
    if pointer == "moving" and isinstance(result, Route):
        count, ways = len(result._vertices), result._ways
        joins = np.flatnonzero(np.diff(ways < 0)) + 1 if ways is not None else np.zeros(0, int)
        kept = np.unique(np.r_[0 : count : 1 + count // _DRAFT_VERTICES, joins, count - 1]).astype(int)
        for name in ("_vertices", "_spent", "_distances", "_heights"):
            vars(light)[name] = None if (values := getattr(result, name)) is None else values[kept]
        vars(light).update(_ways=None if ways is None else ways[kept[:-1]], _stretches=list)
        climb = "" if result._heights is None else f", {result.ascent:,.0f} m up and {result.descent:,.0f} m down"
        headline = f"{amount_text(result.cost, result.unit)} over {length_text(result.length)}{climb}"
        vars(light).update(_headline=lambda: headline, _waypoints=result._waypoints)  # of the whole route
    return light


def _of_route(answer: dict[str, Any], route: Route, returns: bool, budget: float) -> dict[str, Any]:
    cost, rest = (amount_text(amount, route.unit) for amount in (route.cost, abs(budget - route.cost)))
    start, goal, *_ = answer["markers"]
    return {
        "title": f"{'Cost ' * (route.unit == 'cost')}{cost} {'there and back' if returns else 'to get there'}",
        "details": [f"{rest} {'over the budget' if route.cost > budget else 'to spare'}", *answer["details"]],
        "markers": [start, {"kind": "end", "name": cost, "cell": goal["cell"]}],
        "markerKinds": [kind for kind in answer["markerKinds"] if kind["kind"] != "via"],
    }
