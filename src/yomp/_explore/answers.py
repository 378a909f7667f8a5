"""A result as the page's answer, with no more in it than the explorer shows, and worded for one start."""

from typing import Any

from yomp._explore.draft import Draft
from yomp._explore.question import Question
from yomp._maps.view import View
from yomp._maps.web.data import answer_data
from yomp._questions.extents import Extent
from yomp._questions.reach import Reach
from yomp._questions.result import Result
from yomp._questions.route_result import Route
from yomp._questions.surface import Surface
from yomp._questions.tour_result import Tour
from yomp._text.quantities import SECONDS, amount_text, counted


def answer_for(question: Question, result: Result, budget: float, whole: View) -> dict[str, Any]:
    """`area` is a sentence that stays when a route is shown over the area. The `whole` raster saves framing a draft."""
    is_moving = question.pointer == "moving"
    shown = Draft.of(result) if is_moving and isinstance(result, Route) else result
    # The route to the pointer stands in for the value of each cell, and a card waits for a click.
    answer = answer_data(shown, view=whole if is_moving else None, values=False, card=question.pointer == "pinned")
    names = [label for label in answer["labels"] if label["kind"] == "way"]
    answer |= {"budget": budget, "labels": names, "charts": answer["charts"][:1]}
    if isinstance(result, Route):
        return answer | _of_route(answer, result, question.returns, budget)
    if isinstance(result, Tour):
        return answer | _of_tour(answer, result, len(question.sites))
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


def _of_route(answer: dict[str, Any], route: Route, returns: bool, budget: float) -> dict[str, Any]:
    cost, rest = (amount_text(amount, route.unit) for amount in (route.cost, abs(budget - route.cost)))
    start, goal, *_ = answer["markers"]
    return {
        "title": f"{'Cost ' * (route.unit == 'cost')}{cost} {'there and back' if returns else 'to get there'}",
        "details": [f"{rest} {'over the budget' if route.cost > budget else 'to spare'}", *answer["details"]],
        "markers": [start, {"kind": "end", "name": cost, "cell": goal["cell"]}],
        "markerKinds": [kind for kind in answer["markerKinds"] if kind["kind"] != "via"],
    }


def _of_tour(answer: dict[str, Any], tour: Tour, sites: int) -> dict[str, Any]:
    """Prizes are equal, so the score says nothing, and no site is off this map."""
    cost = f"{'in' if tour.unit == SECONDS else 'at a cost of'} {amount_text(tour.cost, tour.unit)}"
    kinds = [kind | {"name": "Skipped"} if kind["kind"] == "skipped" else kind for kind in answer["markerKinds"]]
    return {"title": f"{sites - len(tour.skipped)} of {counted(sites, 'site')} {cost}", "markerKinds": kinds}
