"""A tour, leg by leg."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from yomp._grid.coordinates import Coordinates, coordinates_of
from yomp._grid.locating import points_of_places
from yomp._grid.window import Positions, as_position
from yomp._questions.line import Line
from yomp._questions.readings import Listing
from yomp._questions.result import CARD, SLIGHT, Drawn, Raster, Table, Track, Waypoint, stretch_label
from yomp._questions.route_result import Route
from yomp._questions.skipped import Skipped, skipped_lines
from yomp._questions.sources import Site
from yomp._text.clock import clock_text
from yomp._text.quantities import aligned, amount_text, counted, length_text, shorten


@dataclass(frozen=True, kw_only=True)
class Leg:
    """The way to one stop. `site` is its index into the sites, or None for the last leg."""

    site: int | None
    name: str
    route: Route
    arrival: float  # the cost spent so far
    left: float  # the budget left on arrival
    leaving: float  # and after the visit and the refill

    @property
    def cost(self) -> float:
        return self.route.cost

    @property
    def length(self) -> float:
        return self.route.length

    @property
    def ascent(self) -> float:
        return self.route.ascent


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tour(Drawn):
    """`order` holds indices into the sites. `cost` is legs plus visits. No tour scores more than `bound`."""

    order: tuple[int, ...]
    score: float
    cost: float
    optimal: bool
    bound: float
    unit: str
    budget: float
    deadline: float | None  # the most that legs and visits may take, whatever the refills
    legs: tuple[Leg, ...]
    skipped: tuple[Skipped, ...]
    _sites: tuple[Site, ...]
    _site_cells: Positions
    _costs_home: tuple[float, ...]  # from each stop straight to the end
    _OFFERS = Drawn._OFFERS | {CARD}

    def __str__(self) -> str:
        return self._timed(None)

    def _timed(self, start: datetime | None) -> str:
        header, *rows = self._stops(start)
        for number, (row, leg) in enumerate(zip(rows, self.legs, strict=True), 1):
            row[0] = f"   {leg.name}" if leg.site is None else f"{number:>2} {shorten(leg.name)}"
        lines = [f"{self._caption()[0]} ({self._proof()})", *aligned([header, *rows]), *skipped_lines(self.skipped)]
        return "\n".join(filter(None, [*lines, self._assumption]))

    def _stops(self, start: datetime | None) -> list[list[str]]:
        turnarounds = self._turnarounds()
        clocks = ["Clock", *["Turn by"] * bool(turnarounds)] if start else []
        table = [["Stop", "Prize", "Arrival", "Left", "Length", "Ascent", *clocks]]
        for number, leg in enumerate(self.legs, 1):
            stop, prize = leg.name, ""
            if leg.site is not None:
                stop, prize = f"{number}. {leg.name}", f"{self._sites[leg.site].prize:.6g}"
            times = [amount_text(amount, self.unit) if amount < math.inf else "" for amount in (leg.arrival, leg.left)]
            watch = [clock_text(start, cost) for cost in (leg.arrival, turnarounds.get(number))][: len(clocks)]
            table.append([stop, prize, *times, length_text(leg.length), f"{leg.ascent:,.0f} m", *watch])
        return table

    def _listings(self, start: datetime | None) -> list[Listing]:
        rows = [[name, f"{self._sites[site].prize:.6g}", reason] for site, name, reason in self.skipped]
        cells = self._site_cells[[entry.site for entry in self.skipped]]
        places = (
            [cell] * bool(holds) for cell, holds in zip(cells, self._georef.window.holds(cells + 0.5), strict=True)
        )
        return [
            Listing.of("Stops", self._stops(start), ([leg.route._point(-1)] for leg in self.legs)),
            Listing.of("Skipped", [["Site", "Prize", "Why"], *rows], places),
        ]

    def _proof(self) -> str:
        return "proven optimal" if self.optimal else f"not proven optimal: no tour scores over {self.bound:,.6g}"

    def _caption(self) -> tuple[str, list[str]]:
        visited, cost = f"{len(self.order):,} of {counted(len(self._sites), 'site')}", amount_text(self.cost, self.unit)
        return f"Score {self.score:,.10g} from {visited} in {cost}", [self._proof().capitalize()]

    def _summary(self) -> dict[str, Any]:
        names = ("order", "score", "cost", "optimal", "bound", "unit", "budget", "deadline")
        of_legs = ("site", "name", "arrival", "left", "leaving", "cost", "length", "ascent")
        legs = [{name: getattr(leg, name) for name in of_legs} for leg in self.legs]
        skipped = [entry._asdict() for entry in self.skipped]
        return {name: getattr(self, name) for name in names} | {"legs": legs, "skipped": skipped}

    def _table(self) -> Table:
        figures = ("arrival", "left", "cost", "length", "ascent")
        rows: list[list[Any]] = []
        for number, leg in enumerate(self.legs, 1):
            prize = None if leg.site is None else self._sites[leg.site].prize
            rows.append([number, leg.site, leg.name, prize, *(getattr(leg, name) for name in figures), None])
        for site, name, reason in self.skipped:
            rows.append([None, site, name, self._sites[site].prize, *[None] * len(figures), reason])
        titles = ["stop", "site", "name", "prize", *figures, "skipped"]
        if not self._graph.ways:
            return titles, rows
        for row, leg in itertools.zip_longest(rows, self.legs):
            labels = leg and "; ".join(stretch_label(each) for each in leg.route.stretches if each.length >= SLIGHT)
            row += [leg and leg.route.on_ways, labels]
        return [*titles, "on_ways", "stretches"], rows

    def _last_columns(self) -> dict[str, list[Any]]:
        georef, left_out = self._graph.georef, [entry.site for entry in self.skipped]
        cells = self._site_cells[left_out]
        given = points_of_places(georef, [self._sites[site].place for site in left_out], "Site")
        skipped = np.where(georef.window.holds(cells + 0.5)[:, None], cells, given)
        points = np.concatenate([[leg.route._vertices[-1] for leg in self.legs], skipped])
        points[~np.isfinite(points)] = np.nan  # a place that the raster's projection cannot hold
        positions, turnarounds = coordinates_of(georef, points), self._turnarounds()
        columns = {
            name: [None if value != value else value for value in values]
            for name, values in zip(Coordinates._fields, zip(*positions, strict=True), strict=True)
            if values[0] is not None
        }
        for name in ("row", "col"):
            columns[name] = [
                int(value) if value is not None and value.is_integer() else value for value in columns[name]
            ]
        return columns | {"turnaround": [turnarounds.get(number) for number in range(1, len(points) + 1)]}

    def _raster(self) -> Raster:
        tracks = self._tracks()
        vertices = np.concatenate([way._vertices for _, way, _ in tracks])
        spent = np.concatenate([departure + way._spent for _, way, departure in tracks])
        turns = np.arange(len(vertices)) if self._graph.rule.is_any_angle or self._graph.ways else None
        whole = Line(cost=self.cost, _graph=self._graph, _vertices=vertices, _spent=spent, _turns=turns)
        return Raster("cost", self.unit, whole._costs_by_cell())

    def _tracks(self) -> list[Track]:
        return [Track(f"To {leg.name}", leg.route, max(leg.arrival - leg.cost, 0.0)) for leg in self.legs]

    def _waypoints(self) -> list[Waypoint]:
        points = [Waypoint("Home", self.legs[0].route._point(0), "start", 0.0)]
        for leg in self.legs:
            if leg.site is not None or leg.name == "End":
                kind = "end" if leg.site is None else "stop"
                points.append(Waypoint(leg.name, leg.route._point(-1), kind, leg.arrival))
        on_raster = self._graph.georef.window.holds(self._site_cells + 0.5)
        skipped = (entry for entry in self.skipped if on_raster[entry.site])
        return points + [Waypoint(name, as_position(self._site_cells[site]), "skipped") for site, name, _ in skipped]

    def _turnarounds(self) -> dict[int, float]:
        """Refills so far count. A stop from which the end can only be reached by way of another refill has none."""
        latest, deadline = {}, math.inf if self.deadline is None else self.deadline
        for number, (site, leg, home) in enumerate(zip(self.order, self.legs, self._costs_home, strict=False), 1):
            departure = leg.arrival + self._sites[site].visit
            if home <= (left := min(leg.leaving, deadline - departure)) + 1e-9 * self.cost < math.inf:
                latest[number] = departure + max(left - home, 0.0)
        return latest


def site_name(sites: Sequence[Site], index: int) -> str:
    return str(sites[index].name or f"Site {index + 1}")
