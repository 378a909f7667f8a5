"""A result as the page's answer, with no more in it than the explorer shows, and worded for one start."""

import copy
from typing import Any

from yomp._explore.question import Question
from yomp._maps.web.data import answer_data
from yomp._questions.extents import Extent
from yomp._questions.reach import Reach
from yomp._questions.result import CARD, Result
from yomp._questions.route_result import Route
from yomp._questions.surface import Surface
from yomp._text.quantities import amount_text


def answer_for(question: Question, result: Result, budget: float) -> dict[str, Any]:
    # The route to the pointer stands in for the value of each cell, and a card waits until the route is kept.
    light = copy.copy(result)
    vars(light).update(_readings=list, _OFFERS=result._OFFERS - (set() if question.pointer == "pinned" else {CARD}))
    answer, within = answer_data(light), amount_text(budget, result._graph.unit)
    answer["budget"] = budget
    if isinstance(result, Route):
        return answer | _of_route(question, result, budget, answer["markers"])
    if isinstance(result, Surface):
        title = (
            f"{result._reached.extent(result._graph)} in reach{', there and back,' * question.returns} within {within}"
        )
        answer["shading"]["title"] = answer["shading"]["title"].replace("a source", "the start")
        return answer | {"title": title, "markers": [], "markerKinds": [], "tables": [], "area": title}
    if isinstance(result, Reach):
        turn = amount_text(result.turnaround, result.unit)
        answer["area"] = (
            f"{Extent(result.reachable, result.area_km2)} in reach, there and back. "
            f"The highest point is {result.height:,.0f} m: turn round there after {turn} at the latest."
        )
    return answer


def _of_route(question: Question, route: Route, budget: float, markers: list[dict[str, Any]]) -> dict[str, Any]:
    cost, rest = (amount_text(amount, route.unit) for amount in (route.cost, abs(budget - route.cost)))
    verdict = "over the budget" if route.cost > budget else "to spare"
    title = f"{cost}{' there and back' * question.returns}, {rest} {verdict}"
    return {"title": title, "markers": [markers[0], markers[1] | {"name": cost}]}
