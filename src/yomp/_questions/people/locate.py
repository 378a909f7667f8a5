"""Where should new sites go, to bring the most people within a budget of one?"""

import math
import numbers
from typing import Any

import numpy as np

from yomp._grid.arguments import Amount, Places
from yomp._orienteer.checks import check_effort
from yomp._questions.budgets import Reached, warn_of_budget
from yomp._questions.people.locate_result import LocateDetail, Locations
from yomp._questions.people.population import gather_population, people_text
from yomp._questions.people.siting.finishing import Plan
from yomp._questions.people.siting.quadtree import SUM_RUNS, Quadtree
from yomp._questions.people.siting.sites import Sites, Trips, gather_candidates
from yomp._questions.people.siting.solve import Choice, choose_sites
from yomp._questions.people.siting.watch import Watch
from yomp._questions.result import frozen, keeps_warnings
from yomp._questions.sources import Sources, gather_sources
from yomp._questions.surface import check_direction
from yomp._runtime.errors import InputError, warn
from yomp._runtime.kernel import load
from yomp._runtime.progress import Progress
from yomp._search.solver import Seeds
from yomp._search.space import kernels_for
from yomp._search.thread_executor import on_threads
from yomp._terrain.graph import Graph
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import as_amount, counted

DEFAULT_TIME_LIMIT = 60.0


@keeps_warnings
def locate(
    terrain: Terrain,
    population: Places,
    count: int,
    budget: Amount,
    *,
    existing: Places = (),
    candidates: Places | None = None,
    direction: str = "back",
    time_limit: float = DEFAULT_TIME_LIMIT,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Locations:
    """The `count` new sites that, with the `existing` ones, bring the most people within `budget` of a site.

    `population` is a raster of people in each cell, or points. `existing` and `candidates` are given like the
    sources of `surface`, and `direction` is as there: `back` is the way to a site. Among candidates the answer is
    exact, if `time_limit` seconds are enough. Without them any open cell may be chosen, and `.optimal` says whether
    the answer was proven.
    """
    check_direction(direction)
    watch = Watch(check_effort(time_limit, None, 0)[0], progress)
    executor = on_threads(terrain, threads, watch)
    graph, count = executor.graph, as_count(count)
    trips = Trips(direction, as_amount(budget, graph.unit, "The budget"))
    if trips.budget == math.inf:
        raise InputError("The budget must be finite, such as 1h: it is how far people may be from a site.")
    old = _gather_existing(graph, existing)
    listed = (
        candidates if candidates is None or isinstance(candidates, Sources) else gather_candidates(graph, candidates)
    )
    sites = Sites.of(listed) if listed else Sites.anywhere(graph)
    if count > len(sites.cells):
        choices = counted(len(sites.cells), "candidate" if listed else "open cell")
        raise InputError(f"{counted(count, 'site')} cannot be chosen from {choices}. Lower the count.")
    census = gather_population(graph, population).census(graph)
    load(*kernels_for(graph.rule), SUM_RUNS)
    watch.start()

    old_costs = trips.from_nearest(Sites.of(old), executor) if old else None
    is_left = np.ones(len(census.counts), bool) if old_costs is None else old_costs.at(census.cells) == math.inf
    homes, people = census.cells[is_left] @ (graph.georef.shape[1], 1), census.counts[is_left]
    solution = Choice(np.zeros(0, np.int64), 0.0, True)
    if len(homes):
        solution = choose_sites(Quadtree(executor, sites, trips, homes), people, count, bool(listed), watch)
    watch.report("Mapping", 1.0)
    plan = Plan(executor, sites, trips, homes, people)
    plan.add(solution.sites.tolist())
    if not listed:
        plan.centre()
    plan.pad(count, census)
    chosen, gains = plan.by_gain()

    names = [
        (listed.names[site] or f"Candidate {site + 1}") if listed else f"New site {number}"
        for number, site in enumerate(chosen, 1)
    ]
    new = sites.taken(chosen)
    everyone = _joined(old, new.as_sources(names)) if old else new.as_sources(names)
    costs = trips.from_nearest(Sites.of(everyone), executor)
    covered, before = (math.fsum(census.counts[each]) for each in (costs.at(census.cells) < math.inf, ~is_left))
    found = Locations(
        cells=frozen(new.cells),
        names=tuple(names),
        candidates=tuple(chosen.tolist()) if listed else None,
        gains=frozen(gains),
        covered=covered,
        covered_before=before,
        total=census.totals.total,
        optimal=solution.is_optimal,
        bound=covered if solution.is_optimal else max(before + solution.bound, covered),
        unit=graph.unit,
        budget=trips.budget,
        direction=direction,
        _graph=graph,
        _detail=LocateDetail(new, everyone, costs, old_costs),
    )
    warn_of_budget(graph, trips.budget, Reached.of(executor, costs)._replace(touches_edge=False), everyone.cell_count)
    _warn_of_shortfalls(found, watch.was_cut_short, time_limit)
    return found


def as_count(count: Any) -> int:
    if isinstance(count, bool) or not isinstance(count, numbers.Real) or count < 1 or count % 1 != 0:
        raise InputError(f"The count of new sites must be a whole number of 1 or more, not {count!r}.")
    return int(float(count))


def _gather_existing(graph: Graph, existing: Any) -> Sources | None:
    if existing is None or (hasattr(existing, "__len__") and len(existing) == 0):
        return None
    return existing if isinstance(existing, Sources) else gather_sources(graph, existing, None)


def _joined(old: Sources, new: Sources) -> Sources:
    labels, costs = np.r_[old.labels, new.labels + len(old.names)], np.r_[old.start_costs, new.start_costs]
    return Sources(
        Seeds(*map(np.concatenate, zip(old.seeds, new.seeds, strict=True))), labels, [*old.names, *new.names], costs
    )


def _warn_of_shortfalls(found: Locations, was_cut_short: bool, time_limit: float) -> None:
    if idle := int(np.count_nonzero(found.gains == 0)):
        cause = "everybody is covered" if found.covered >= found.total * (1 - 1e-9) else "no other would do better"
        needed = f"{len(found.gains) - idle:,} would do as well" if idle < len(found.gains) else "none is needed"
        warn(f"{counted(idle, 'new site')} would gain nobody, as {cause}: {needed}.", code="idle-sites")
    gap = f"Other sites may cover up to {people_text(found.bound - found.covered)} more people."
    if was_cut_short and not found.optimal:
        warn(
            f"The time limit of {time_limit:g} s cut the search short. {gap}", "Raise {time_limit}.", code="time-limit"
        )
    elif found.candidates and not found.optimal:
        warn(
            f"There are too many candidates alike to prove this choice. {gap} Give fewer, or coarsen the raster.",
            code="not-proven",
        )
