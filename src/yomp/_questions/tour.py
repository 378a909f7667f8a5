"""Which sites can I collect on my budget, with refills, and get home?"""

import dataclasses
import functools
import itertools
import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.locating import cells_of_places, why_outside
from yomp._grid.places import Place, place_text
from yomp._grid.shapes import as_shapes
from yomp._grid.window import CellArray
from yomp._orienteer import DEFAULT_TIME_LIMIT, MAX_SITES, budget_trail, orienteer
from yomp._questions.matrix import costs_between
from yomp._questions.result import as_cell, check_terrain, warn_of_no_move
from yomp._questions.route import find_leg, no_route, warn_of_steep_ground
from yomp._questions.sources import Site, as_list, as_site
from yomp._questions.tour_result import Leg, Skipped, Tour, site_name
from yomp._runtime.errors import InputError, NoRouteError, warn
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.in_memory import out_and_back, start_from, tolls_at
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import amount_text, as_amount

Floats = NDArray[np.float64]
_ROUNDING = 1 + 1e-9  # a bound that is summed in another order must not rule out a tour that just fits


def tour(
    terrain: Terrain,
    home: Place,
    sites: Any,
    budget: Any,
    *,
    end: Place | None = None,
    capacity: Any = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Tour:
    """The sites of most worth that fit `budget`, in order, from `home` back to it or on to `end`.

    Each site is a place or a `Site`. The budget falls by each leg and visit, never below 0, and after a visit
    rises by the site's refill, up to `capacity`. The best score wins, then the lower cost. `time_limit`,
    `iterations` and `seed` are as for `orienteer`. Raises `NoRouteError` if a required site or the end is
    out of reach.
    """
    check_terrain(terrain)
    pool, unit, listed = ThreadPool.of(threads, progress), terrain.unit, _as_sites(sites, terrain.unit)
    limit = as_amount(budget, unit, "The budget")
    tank = None if capacity is None else as_amount(capacity, unit, "The capacity")
    if tank is not None and tank < limit:
        warn(f"The budget starts above the capacity of {amount_text(tank, unit)}, which only limits refills.")
    effort: dict[str, Any] = {"time_limit": time_limit, "iterations": iterations, "seed": seed}
    orienteer([[0.0]], [0.0], 0.0, **effort)  # checks the settings before the long work
    ends = terrain._open_cells([home], "The start")
    if end is not None:
        ends = np.concatenate([ends, terrain._open_cells([end], "The end")])
    cells = cells_of_places(terrain._georef, [site.place for site in listed], "Site")
    most = limit + sum(site.refill for site in listed)

    from_home, reasons = _screen(terrain, ends, listed, cells, most, pool)
    began = time.monotonic()
    candidates = [index for index in range(len(listed)) if index not in reasons]
    stops, chosen = np.concatenate([ends, cells[candidates]]), [listed[index] for index in candidates]
    spent_before = np.concatenate([np.zeros(len(ends)), from_home[candidates]])
    longest_legs = np.minimum(most - spent_before, math.inf if tank is None else max(tank, limit))
    costs = _leg_costs(terrain, stops, longest_legs, pool)

    prizes, visits, refills = (
        np.array([0.0] * len(ends) + [getattr(site, name) for site in chosen]) for name in ("prize", "visit", "refill")
    )
    visits[0] = tolls_at(terrain, ends[:1])[0]
    # Pricing the legs counts against the limit, but may not starve the solver.
    effort["time_limit"] = max(time_limit - (time.monotonic() - began), time_limit / 4)
    required = [node for node, site in enumerate(chosen, len(ends)) if site.required]
    terms: dict[str, Any] = {"visits": visits, "refills": refills, "capacity": tank}
    best = orienteer(
        costs,
        prizes,
        limit,
        end=None if end is None else 1,
        required=required,
        progress=progress,
        **terms,
        **effort,
    )

    order = tuple(candidates[node - len(ends)] for node in best.order[1:-1])
    path = [as_cell(cell) for cell in stops[list(best.order)]]
    jobs = [functools.partial(find_leg, terrain, *pair) for pair in itertools.pairwise(path)]
    routes = pool.side_by_side("Tracing", jobs)
    warn_of_steep_ground(routes)
    trail = budget_trail(costs, best.order, limit, **terms)[1:]
    names = [site_name(listed, index) for index in order] + ["Home" if end is None else "End"]
    legs = (
        Leg(site=site, name=name, route=way, arrival=arrival, left=left, leaving=leaving)
        for site, name, way, (arrival, left, leaving) in zip([*order, None], names, routes, trail, strict=True)
    )
    for index in set(candidates) - set(order):
        reasons[index] = "does not fit in with the sites chosen" if listed[index].prize else "has no prize"
    return Tour(
        order=order,
        score=best.score,
        cost=best.cost,
        optimal=best.optimal,
        bound=best.bound,
        unit=unit,
        budget=limit,
        legs=tuple(legs),
        skipped=tuple(Skipped(index, site_name(listed, index), reasons[index]) for index in sorted(reasons)),
        _sites=tuple(listed),
        _site_cells=cells,
        _terrain=terrain,
    )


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
    terrain: Terrain, ends: CellArray, sites: Sequence[Site], cells: CellArray, most: float, pool: ThreadPool
) -> tuple[Floats, dict[int, str]]:
    """The cost from home to each site, and why some could be in no tour, even with every refill."""
    georef, unit = terrain._georef, terrain.unit
    out, back = out_and_back(
        terrain, start_from(terrain, ends[:1]), start_from(terrain, ends[-1:]), pool, most * _ROUNDING
    )
    if out.at(ends[-1:])[0] == math.inf:
        if most == math.inf:
            raise no_route(terrain, as_cell(ends[0]), as_cell(ends[-1]))
        raise NoRouteError(f"The end cannot be reached within {amount_text(most, unit)}. Raise the budget.")
    if np.count_nonzero(out.array < math.inf) == 1 < georef.window.size:
        warn_of_no_move(terrain, most)

    inside = georef.window.holds(cells)
    if len(sites) and not inside.any():
        place = sites[0].place
        raise InputError(f"No site is on the raster: the first, {place_text(place)}, {why_outside(georef, place)}")
    is_open = inside.copy()
    is_open[inside] = terrain._is_open(cells[inside])
    from_home = out.at(cells)
    trips = from_home + back.at(cells)
    trips[is_open] -= tolls_at(terrain, cells[is_open]) if is_open.any() else 0.0
    alone = trips + [site.visit for site in sites]

    reasons = {}
    for index, site in enumerate(sites):
        if not inside[index]:
            reasons[index] = why_outside(georef, site.place).removesuffix(".")
        elif not is_open[index]:
            reasons[index] = "is on a barrier"
        elif trips[index] > most * _ROUNDING or trips[index] == math.inf:
            reasons[index] = "is out of reach: too far for the budget, or cut off by barriers"
        elif alone[index] > most * _ROUNDING:
            reasons[index] = f"is out of reach: with its visit, it alone would take {amount_text(alone[index], unit)}"
        if site.required and index in reasons:
            raise NoRouteError(f"{site_name(sites, index)} is required, but {reasons[index]}.")
    return from_home, reasons


def _leg_costs(terrain: Terrain, stops: CellArray, longest_legs: Floats, pool: ThreadPool) -> Floats:
    """A leg does not pay again for the toll of the cell that it starts in."""
    tolls = tolls_at(terrain, stops)
    jobs = [
        functools.partial(
            costs_between,
            terrain,
            cell,
            stops,
            budget=(max(longest, 0) + toll) * _ROUNDING + longest_legs[0] * 1e-9,
        )
        for cell, longest, toll in zip(stops, longest_legs, tolls, strict=True)
    ]
    return np.stack(pool.side_by_side("Pricing legs", jobs)) - tolls[:, None]
