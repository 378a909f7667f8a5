"""Answers to the page's questions: quick ones from kept searches, and for a download just what the command runs."""

import dataclasses
import functools
import math
import threading
from collections.abc import Callable
from typing import NamedTuple

from yomp._explore import ground
from yomp._explore.kept import KeptExecutor, KeptSearches, KeptSolver
from yomp._explore.pacing import has_pace, is_driven, scaled_to
from yomp._explore.question import Point, Question
from yomp._explore.wording import point_text
from yomp._grid.places import Place
from yomp._grid.point_style import PointStyle
from yomp._grid.window import as_position
from yomp._orienteer import DEFAULT_TIME_LIMIT
from yomp._questions.hazards import warn_of_hazards
from yomp._questions.line import Line
from yomp._questions.no_route import no_route
from yomp._questions.path_lines import concatenate, line_along
from yomp._questions.reach import find_reach
from yomp._questions.result import Result, keeps_warnings
from yomp._questions.route import find_route
from yomp._questions.route_result import route_on
from yomp._questions.sources import Site
from yomp._questions.surface import find_surface
from yomp._questions.tour import find_tour
from yomp._runtime.errors import InputError, NoRouteError
from yomp._runtime.notices import Notice
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.executor import Executor
from yomp._search.paths import trace
from yomp._search.solver import Query
from yomp._search.thread_executor import ThreadExecutor
from yomp._terrain.graph import Graph
from yomp._terrain.positions import open_positions
from yomp._terrain.terrain import Terrain, graph_of
from yomp._text.quantities import as_amount


class Setup(NamedTuple):
    """What the command line settles."""

    terrain: Terrain
    style: PointStyle
    rebuild: Callable[[float], Terrain]  # with another pace
    snapped: Callable[[list[Site]], list[Site]]
    program: list[str]  # the words that start yomp
    flags: Callable[[float], list[str]]  # those that give this terrain, at a pace
    warnings: tuple[Notice, ...] = ()  # of reading the files


class Session:
    """Safe to call from several threads. A `progress` that raises stops the work and spoils nothing."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.graph = setup, graph_of(setup.terrain)
        self.has_pace, self.is_driven = has_pace(self.graph), is_driven(self.graph)
        self.is_held = self.graph.georef.window.size <= ground.MOST_CELLS
        self._hold(self.graph)
        self._kept: tuple[Point, KeptSearches] | None = None
        self._last_built, self._building = self.graph, threading.Lock()
        self._scaled = functools.lru_cache(1)(functools.partial(scaled_to, self.graph))

    def pace(self, question: Question) -> float:
        if question.pace is not None and not self.has_pace:
            raise InputError("A pace needs heights and a model of walking or cycling time. Leave it out.")
        return question.pace or self.graph.rule.pace

    def budget(self, question: Question) -> float:
        if (amount := as_amount(question.budget, self.graph.unit, "The budget")) == math.inf:
            raise InputError("The budget must be finite here. For the cost of every cell, use yomp surface.")
        return amount

    @keeps_warnings
    def quick(self, question: Question, progress: Progress) -> Result:
        if question.sites:
            return self._solve_without_cache(question, self._paced(question, progress), progress)
        solver = self._kept_solver(question, progress)
        if question.goal is None:
            return self._area(question, KeptExecutor(solver, ThreadPool.of(None, progress)))
        return self._traced(question, solver, progress)

    @keeps_warnings
    def exact(self, question: Question, progress: Progress) -> Result:
        """Among ways of equal cost, rounding chooses, so only the same steps as the command's give the same file."""
        graph = self._built(self.pace(question), progress)
        return self._solve_without_cache(question, graph, progress)

    def widen(self, question: Question, progress: Progress) -> None:
        """Search beyond the budget, before the pointer goes there."""
        solver = self._kept_solver(question, progress)
        for reverse in (False, True)[: 1 + question.returns] if self.is_held else ():
            solver.search(Query(solver.seeds, reverse))

    def _solve_without_cache(self, question: Question, graph: Graph, progress: Progress) -> Result:
        executor, start = ThreadExecutor.on(graph, ThreadPool.of(None, progress)), self._place(question.start)
        if question.sites:
            sites = list(map(self._place, question.sites))
            return find_tour(
                executor, start, sites, self.budget(question), None, None, None, (DEFAULT_TIME_LIMIT, None, 0)
            )
        if question.goal is None:
            return self._area(question, executor)
        open_positions(graph, [goal := self._place(question.goal)], "The goal")
        return find_route(executor, start, *((start, [goal]) if question.returns else (goal, [])))

    def _area(self, question: Question, executor: Executor) -> Result:
        start, budget = self._place(question.start), self.budget(question)
        if question.name(self.graph) == "reach":
            return find_reach(executor, start, budget)
        return find_surface(executor, [start], "round-trip" if question.returns else "out", budget, None)

    def _traced(self, question: Question, solver: KeptSolver, progress: Progress) -> Result:
        assert question.goal is not None
        graph, seeds, legs = solver.graph, solver.seeds, list[Line]()
        goals = open_positions(graph, [self._place(question.goal)], "The goal")
        budget, drawn = self.budget(question), graph
        if question.pointer == "moving" and graph.rule.is_any_angle:  # straightening takes far longer than tracing
            drawn = graph._replace(rule=dataclasses.replace(graph.rule, neighbours=8))
        for reverse in (False, True)[: 1 + question.returns]:
            field = solver.search(Query(seeds, reverse, budget))
            if (cost := field.at(goals)[0]) == math.inf and self.is_held:
                field = solver.search(Query(seeds, reverse))
                cost = field.at(goals)[0]
            if cost > budget and not self.is_held:
                if question.pointer == "pinned":
                    return self._solve_without_cache(question, graph, progress)
                raise NoRouteError("That point is beyond the budget, or cut off. Set the goal there to search for it.")
            if cost == math.inf:
                raise no_route(
                    graph, *[as_position(seeds.positions[0]), as_position(goals[0])][:: -1 if reverse else 1]
                )
            legs.append(line_along(drawn, trace(solver, field, seeds, as_position(goals[0])), homeward=reverse))
        if question.pointer != "moving":
            # This warns again, if the kept start was moved.
            open_positions(graph, [self._place(question.start)], "The start")
            warn_of_hazards(legs)
        return route_on(concatenate(legs))

    def _paced(self, question: Question, progress: Progress) -> Graph:
        pace = self.pace(question)
        return self._built(pace, progress) if self.is_driven else self._scaled(pace)

    def _built(self, pace: float, progress: Progress) -> Graph:
        if pace == self.graph.rule.pace:
            return self.graph
        with self._building:  # building cannot be stopped, so those that were dropped while they waited never begin
            progress("Building", 0.0)
            if pace != self._last_built.rule.pace:
                self._last_built = self._hold(graph_of(self.setup.rebuild(pace)))
            return self._last_built

    def _hold(self, graph: Graph) -> Graph:
        if self.is_held:
            graph.layers.read(graph.georef.window)
        return graph

    def _kept_solver(self, question: Question, progress: Progress) -> KeptSolver:
        graph, (start, kept) = self._paced(question, progress), self._kept or (None, None)
        searched = graph if self.is_driven else self.graph
        if not (kept and kept.graph is searched and start == question.start):
            kept = KeptSearches(searched, open_positions(searched, [self._place(question.start)], "The start"))
            progress("Searching", 0.0)  # a dropped request must not displace a newer one's searches
            self._kept = question.start, kept
        return KeptSolver(graph, kept, progress)

    def _place(self, point: Point) -> Place:
        """By way of the text in the command, so that both mean exactly the same place."""
        style = self.setup.style
        return self.setup.snapped([Site(style.parse(point_text(style, point)))])[0].place
