"""Which sites can I collect on my budget, with refills, and get home?"""

import dataclasses
import functools
import itertools
import math
import time
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from yomp._grid.arguments import Amount, Places
from yomp._grid.locating import cells_of_places, why_outside
from yomp._grid.places import Place, as_list, place_text
from yomp._grid.shapes import as_shapes
from yomp._grid.window import Positions, as_position
from yomp._orienteer import DEFAULT_TIME_LIMIT, MAX_SITES, budget_trail, check_effort, orienteer
from yomp._questions.budgets import Reached, out_and_back, warn_of_budget
from yomp._questions.hazards import warn_of_hazards
from yomp._questions.matrix import costs_between
from yomp._questions.no_route import no_route
from yomp._questions.result import keeps_warnings
from yomp._questions.route import find_legs
from yomp._questions.route_result import route_on
from yomp._questions.skipped import NO_PRIZE, NO_ROOM, ON_BARRIER, Skipped, off_raster, too_far, why_unreached
from yomp._questions.sources import Site, as_site
from yomp._questions.tour_result import Leg, Tour, TourDetail, site_name
from yomp._runtime.arrays import Floats
from yomp._runtime.errors import InputError, NoRouteError, warn
from yomp._runtime.notices import Notice
from yomp._runtime.progress import Progress
from yomp._search.executor import Executor
from yomp._search.solver import seeds_at
from yomp._search.thread_executor import on_threads
from yomp._terrain.positions import open_positions, positions_of
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, as_amount

_ROUNDING = 1 + 1e-9  # a bound that is summed in another order must not rule out a tour that just fits


def tour(
    terrain: Terrain,
    home: Place,
    sites: Places,
    budget: Amount | None = None,
    *,
    end: Place | None = None,
    capacity: Amount | None = None,
    deadline: Amount | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Tour:
    """The best-scoring sites that fit `budget`, in order, from `home` back to it or on to `end`.

    Each site is a place or a `Site`. The budget falls by each leg and visit, never below 0, and after a visit
    rises by the site's refill, up to `capacity`. No refill moves `deadline`, the most that legs and visits may take
    in all. Give either limit, or both. The best score wins, then the lower cost. `time_limit`, `iterations` and
    `seed` are as for `orienteer`. Raises `NoRouteError` if a required site or the end is out of reach.
    """
    executor, effort = on_threads(terrain, threads, progress), (time_limit, iterations, seed)
    return find_tour(executor, home, sites, budget, end, capacity, deadline, effort)


@keeps_warnings
def find_tour(
    executor: Executor,
    home: Place,
    sites: Any,
    budget: Any,
    end: Place | None,
    capacity: Any,
    deadline: Any,
    effort: tuple[Any, ...],
) -> Tour:
    graph, unit, listed = executor.graph, executor.graph.unit, _as_sites(sites, executor.graph.unit)
    latest = math.inf if deadline is None else as_amount(deadline, unit, "The deadline")
    if budget is None:
        listed, capacity = _without_refills(listed, deadline), None
    limit = latest if budget is None else as_amount(budget, unit, "The budget")
    tank = None if capacity is None else as_amount(capacity, unit, "The capacity")
    if tank is not None and tank < limit:
        warn(
            f"The budget starts above the capacity of {amount_text(tank, unit)}, which only limits refills.",
            code="above-capacity",
        )
    time_limit, iterations, seed = check_effort(*effort)
    ends = open_positions(graph, [home], "The start")
    if end is not None:
        ends = np.concatenate([ends, open_positions(graph, [end], "The end")])
    places = [site.place for site in listed]
    cells, is_open = positions_of(graph, places, cells_of_places(graph.georef, places, "Site"), "Site")
    most = min(limit + sum(cast(float, site.refill) for site in listed), latest)

    executor.begin(tour=ends.tolist(), budget=most)
    from_home, reasons = _screen(executor, ends, listed, cells, is_open, most)
    began = time.monotonic()
    candidates = [index for index in range(len(listed)) if index not in reasons]
    stops, chosen = np.concatenate([ends, cells[candidates]]), [listed[index] for index in candidates]
    spent_before = np.concatenate([np.zeros(len(ends)), from_home[candidates]])
    longest_legs = np.minimum(most - spent_before, math.inf if tank is None else max(tank, limit))
    costs = _leg_costs(executor, stops, longest_legs)

    prizes, visits, refills = (
        np.array([0.0] * len(ends) + [getattr(site, name) for site in chosen]) for name in ("prize", "visit", "refill")
    )
    visits[0] = graph.start_costs(ends[:1])[0]
    # Pricing the legs counts against the limit, but may not starve the executor.
    time_left = max(time_limit - (time.monotonic() - began), time_limit / 4)
    required = [node for node, site in enumerate(chosen, len(ends)) if site.required]
    terms: dict[str, Any] = {"visits": visits, "refills": refills, "capacity": tank}
    search: dict[str, Any] = {
        "time_limit": time_left,
        "iterations": iterations,
        "seed": seed,
        "progress": executor.progress,
        "deadline": latest,
    }
    best = orienteer(costs, prizes, limit, end=None if end is None else 1, required=required, **terms, **search)

    order = tuple(candidates[node - len(ends)] for node in best.order[1:-1])
    routes = find_legs(executor, [as_position(cell) for cell in stops[list(best.order)]], "Tracing")
    warn_of_hazards(routes)
    # A straightened line may cost less than the path that the tour was planned on.
    taken = best.order[:-1], best.order[1:]
    savings = np.maximum(costs[taken] - [way.cost for way in routes], 0)
    costs[taken] -= savings
    trail = budget_trail(costs, best.order, limit, **terms)[1:]
    homeward = [0.0]
    for here, onward in list(itertools.pairwise(best.order))[:0:-1]:  # so going on may be the cheapest way home
        homeward.append(float(min(costs[here, best.order[-1]], costs[here, onward] + homeward[-1])))
    names = [site_name(listed, index) for index in order] + ["Home" if end is None else "End"]
    legs = tuple(
        Leg(site=site, name=name, route=route_on(line), arrival=arrival, left=left, leaving=leaving)
        for site, name, line, (arrival, left, leaving) in zip([*order, None], names, routes, trail, strict=True)
    )
    turnarounds = [
        _turnaround(leg, cast(float, listed[site].visit), way_home, latest, best.cost)
        for site, leg, way_home in zip(order, legs, homeward[:0:-1], strict=False)
    ]
    for index in set(candidates) - set(order):
        reasons[index] = NO_ROOM if listed[index].prize else NO_PRIZE
    return Tour(
        order=order,
        score=best.score,
        cost=best.cost - float(savings.sum()),
        optimal=best.optimal,
        bound=best.bound,
        unit=unit,
        budget=limit,
        deadline=None if deadline is None else latest,
        legs=legs,
        skipped=tuple(Skipped(index, site_name(listed, index), reasons[index]) for index in sorted(reasons)),
        _detail=TourDetail(tuple(listed), cells, (*turnarounds, None), is_loop=end is None),
        _graph=graph,
    )


def _turnaround(leg: Leg, visit: float, way_home: float, deadline: float, whole: float) -> float | None:
    """Refills so far count. A stop from which the end can only be reached by way of another refill has none."""
    departure = leg.arrival + visit
    left = min(leg.leaving, deadline - departure)
    return departure + max(left - way_home, 0.0) if way_home <= left + 1e-9 * whole < math.inf else None


def _without_refills(sites: list[Site], deadline: Any) -> list[Site]:
    """For a tour with no budget, which only its deadline limits."""
    if deadline is None:
        raise InputError("A tour needs a limit. Give a budget, a deadline, or both.")
    if any(site.refill for site in sites):
        warn(
            "Refills are not counted: they add to a budget, and never move a deadline. To use them, give a budget too.",
            code="refills-unused",
        )
    return [dataclasses.replace(site, refill=0.0) for site in sites]


def _as_sites(given: Any, unit: str) -> list[Site]:
    entries = as_shapes(given) or as_list(given)
    if len(entries) > MAX_SITES:
        raise InputError(
            f"There are {len(entries):,} sites, and the limit is {MAX_SITES:,}. Split the area, or drop some."
        )
    sites = []
    for index, site in enumerate(map(as_site, entries)):
        name = site.name or f"site {index + 1}"
        if not (isinstance(site.prize, int | float | np.number) and 0 <= site.prize < math.inf):
            raise InputError(f"The prize of {name} must be a finite number, 0 or more, not {site.prize!r}.")
        if site.required not in (True, False):
            raise InputError(f"Whether {name} is required must be True or False, not {site.required!r}.")
        amounts: dict[str, Any] = {
            key: as_amount(getattr(site, key), unit, f"The {key} of {name}") for key in ("visit", "refill")
        }
        sites.append(dataclasses.replace(site, **amounts))
    return sites


def _screen(
    executor: Executor, ends: Positions, sites: Sequence[Site], cells: Positions, is_open: Any, most: float
) -> tuple[Floats, dict[int, Notice]]:
    """The cost from home to each site, and why some could be in no tour, even with every refill."""
    graph, georef, unit = executor.graph, executor.graph.georef, executor.graph.unit
    out, back = out_and_back(executor, seeds_at(graph, ends[:1]), seeds_at(graph, ends[-1:]), most * _ROUNDING)
    if out.chosen.at(ends[-1:])[0] == math.inf:
        if most == math.inf:
            raise no_route(graph, as_position(ends[0]), as_position(ends[-1]))
        raise NoRouteError(f"The end cannot be reached within {amount_text(most, unit)}. Allow more, or move it.")
    # Ground beyond the edge holds no site, so only a budget that is too small is worth a word.
    warn_of_budget(graph, most, Reached.of(executor, out.values)._replace(touches_edge=False), starts=1)

    inside = georef.window.holds(cells + 0.5)
    if len(sites) and not inside.any():
        place = sites[0].place
        raise InputError(
            why_outside(georef, place).after(f"No site is on the raster: the first, {place_text(place)}, ")
        )
    # Where ways are preferred, going by other sites may truly cost less than the line chosen, but not less than this.
    from_home = out.chosen.at(cells)
    trips = from_home + back.chosen.at(cells)
    trips[is_open] -= graph.start_costs(cells[is_open])
    visits = np.array([site.visit for site in sites])

    least = trips if out.chosen is out else trips + visits
    missed = np.flatnonzero(is_open & ((least > most * _ROUNDING) | (trips == math.inf)))
    reasons = dict(zip(missed.tolist(), why_unreached(executor, ends, cells[missed], visits[missed]), strict=True))
    for index, site in enumerate(sites):
        if not inside[index]:
            reasons[index] = off_raster(why_outside(georef, site.place))
        elif not is_open[index]:
            reasons[index] = ON_BARRIER
        elif index not in reasons and (alone := trips[index] + site.visit) > most * _ROUNDING:
            reasons[index] = too_far(alone, unit)
        if site.required and index in reasons:
            raise NoRouteError(f"{site_name(sites, index)} is required, but {reasons[index].text.rstrip('.')}.")
    return from_home, reasons


def _leg_costs(executor: Executor, stops: Positions, longest_legs: Floats) -> Floats:
    """A leg does not pay the start cost of the cell that it leaves from: the leg before it has."""
    paid = executor.graph.start_costs(stops)
    budgets = (np.maximum(longest_legs, 0) + paid) * _ROUNDING + longest_legs[0] * 1e-9
    jobs = [functools.partial(costs_between, cell, stops, budget=budgets[at]) for at, cell in enumerate(stops)]
    return np.stack(executor.gather("Pricing legs", jobs)) - paid[:, None]
