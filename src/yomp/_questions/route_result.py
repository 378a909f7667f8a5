"""A route, and how one is made from a search's path or from legs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from yomp._questions.ends import Ends
from yomp._questions.line import Line
from yomp._questions.outlines import Outline
from yomp._questions.result import CARD, Drawn, Raster, Track, Waypoint, frozen
from yomp._questions.stretch_text import stretch_table
from yomp._search.solver import SearchPath
from yomp._terrain.graph import Graph
from yomp._text.quantities import amount_text, length_text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Route(Line, Drawn):
    """A way over the ground, as a `line` and as the `cells` that it goes through."""

    _vias: tuple[int, ...] = ()  # indices of vertices
    _ends: tuple[Ends, ...] = ()  # the start and the goal, if either is an area
    _OFFERS = Drawn._OFFERS | {CARD}

    def __str__(self) -> str:
        return "\n".join(filter(None, [self._outline(), self._assumption]))

    def _outline(self) -> str:
        return "\n".join([self._headline(), *(stretch_table(self) if self._graph.ways else ())])

    def _headline(self) -> str:
        cost = amount_text(self.cost, self.unit)
        text = f"{'cost ' if self.unit == 'cost' else ''}{cost} over {length_text(self.length)}"
        off_ways = 0.0 if self._ways is None else float(np.diff(self._distances)[self._ways < 0].sum())
        if self._ways is not None:
            text += f" ({length_text(off_ways)} off the ways)" if off_ways else " (all on ways)"
        if self._heights is None:
            return text
        text += f", {self.ascent:,.0f} m up and {self.descent:,.0f} m down"
        text += f", steepest ground {self.steepest_anywhere:.0f}°"
        if off_ways and round(self.steepest or 0) < round(self.steepest_anywhere or 0):
            text += f" ({self.steepest:.0f}° off the ways)"
        return text + f", grade T{self.grade}" * bool(self.grade)

    def _caption(self) -> tuple[str, list[str]]:
        return "Cheapest route", [self._headline()]

    def _summary(self) -> dict[str, Any]:
        names = (
            "name",
            "is_way",
            "start",
            "cost",
            "length",
            "ascent",
            "descent",
            "steepest",
            "steepest_anywhere",
            "grade",
        )
        stretches = (
            [{name: getattr(each, name) for name in names} for each in self.stretches] if self._graph.ways else None
        )
        return self._figures() | {"cells": self.cells} | ({} if stretches is None else {"stretches": stretches})

    def _raster(self) -> Raster:
        return Raster("cost", self.unit, self._costs_by_cell())

    def _tracks(self) -> list[Track]:
        return [Track("Route", self)]

    def _outlined(self) -> list[Outline]:
        return [
            each
            for end, kind in zip(self._ends, ("start", "goal"), strict=False)
            for each in end.outlines(self._graph, kind)
        ]

    def _waypoints(self) -> list[Waypoint]:
        vias = [(f"Via {number}", "via", index) for number, index in enumerate(self._vias, 1)]
        stops = [("Start", "start", 0), *vias, ("Goal", "end", -1)]
        return [Waypoint(name, self._point(at), kind, float(self._spent[at])) for name, kind, at in stops]


def route_along(graph: Graph, path: SearchPath, *, homeward: bool = False) -> Route:
    """Along a path or, if `homeward`, against it."""
    if graph.ways:
        from yomp._questions.way_lines import line_over_ways

        return Route(_graph=graph, **line_over_ways(graph, path, homeward))
    cells, spent, cost = path.positions, path.costs, path.costs.item(-1)
    if homeward:
        cells = cells[::-1].copy()
        spent = cost - spent[::-1] + graph.start_costs(cells)
    if not graph.rule.is_any_angle or len(cells) == 1:
        return Route(cost=cost, _graph=graph, _vertices=frozen(cells), _spent=spent)
    from yomp._questions.straightening import straight_parts

    vertices, spent, is_turn = straight_parts(graph, cells, spent)
    vertices, turns = frozen(np.concatenate([vertices, cells[-1:]])), np.flatnonzero(np.r_[is_turn, True])
    return Route(cost=float(spent[-1]), _graph=graph, _vertices=vertices, _spent=spent, _turns=turns)


def concatenate(legs: Sequence[Route], *, pay_twice: bool = False) -> Route:
    """One route of legs that meet end to end. The start cost where they meet is not paid, unless `pay_twice`."""
    if len(legs) == 1:
        return legs[0]
    graph, vertices, spent, vias, cost = legs[0]._graph, [legs[0]._vertices], [legs[0]._spent], [], legs[0].cost
    for leg in legs[1:]:
        vias.append(sum(map(len, vertices)) - 1)
        before = cost - (0.0 if pay_twice else float(graph.start_costs(leg.cells[:1])[0]))
        vertices.append(leg._vertices[1:])
        spent.append(before + leg._spent[1:])
        cost = before + leg.cost
    more: dict[str, Any] = {"_vias": tuple(vias)}
    if turns := [at + leg._turns for at, leg in zip([0, *vias], legs, strict=True) if leg._turns is not None]:
        more["_turns"] = np.unique(np.concatenate(turns))
    if ways := [leg._ways for leg in legs if leg._ways is not None]:
        more["_ways"] = np.concatenate(ways)
        if heights := [leg._heights for leg in legs if leg._heights is not None]:
            more["_way_heights"] = np.concatenate([heights[0][:1], *(each[1:] for each in heights)])
    joined = frozen(np.concatenate(vertices))
    return Route(cost=cost, _graph=graph, _vertices=joined, _spent=np.concatenate(spent), **more)
