"""A network, and what it offers to the writers and the maps."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.features import Feature
from yomp._grid.field import Field
from yomp._questions.ends import Ends
from yomp._questions.networks.network_links import Links
from yomp._questions.outlines import Outline
from yomp._questions.readings import Listing, Reading
from yomp._questions.result import Drawn, Raster, Table, Track, Waypoint
from yomp._questions.route_result import Route
from yomp._runtime.arrays import Floats, Indices
from yomp._runtime.errors import InputError
from yomp._text.quantities import aligned, amount_text, counted, shorten

MAX_LINES = 20_000
_MOST_SHOWN = 12
_COLUMNS = "from", "to", "cost", "cost_out", "cost_back", "unit", "from_index", "to_index"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Network(Drawn):
    """Link k joins the sites `links[k]`, the lower index first. `routes[k]` runs from the first to the second."""

    links: Indices
    costs: Floats  # the mean of each link's two directions
    unit: str
    routes: Sequence[Route]
    _choice: str | int
    _links: Links
    _ends: Ends
    _traffic: Field
    _COSTS = frozenset({"cost", "cost_out", "cost_back"})
    _IN_SEQUENCE = False

    @property
    def cost(self) -> float:
        return float(self.costs.sum())

    @property
    def sites(self) -> list[str]:
        """The name of each site, or its number from 1."""
        return list(self._ends.names)

    @functools.cached_property
    def traffic(self) -> NDArray[np.int32]:
        """For each cell, the routes that pass it."""
        return self._array()

    def __str__(self) -> str:
        title, details = self._caption()
        if not 0 < len(self.links) <= _MOST_SHOWN:
            return "\n".join([title, *details])
        table = [[_name_of(*map(shorten, row[:2])), amount_text(row[2], self.unit)] for row in self._rows()]
        return "\n".join([title, *details, *aligned(table)])

    def _caption(self) -> tuple[str, list[str]]:
        kinds: dict[Any, str] = {"tree": "Cheapest tree", "all": "All pairs"}
        kind = kinds.get(self._choice, f"The nearest {self._choice} to each")
        total = f"{'cost ' if self.unit == 'cost' else ''}{amount_text(self.cost, self.unit)}"
        busiest = f"the busiest cell carries {counted(int(self._traffic.whole().max()), 'route')}"
        return f"{kind} of {len(self._ends):,} sites", [
            f"{counted(len(self.links), 'link')}, {total} in all; {busiest}"
        ]

    def _summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("cost", "unit", "sites", "links", "costs")}

    def _raster(self) -> Raster:
        return Raster("traffic", "routes", self._traffic)

    def _table(self) -> Table:
        return _COLUMNS, self._rows()

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        names, units = np.array(self._ends.names, object)[self.links.T], np.full(len(self.links), self.unit, object)
        columns = *names, self.costs, self._links.out, self._links.back, units, *self.links.T
        return zip(*(column.tolist() for column in columns), strict=True)

    def _listings(self, start: datetime | None) -> list[Listing]:
        rows = (
            ([_name_of(*row[:2]), *(amount_text(cost, self.unit) for cost in row[2:5])], self._ends.centres[link])
            for row, link in zip(self._rows(), self.links, strict=True)
        )
        return [Listing("Links", ["Link", "Mean", "Out", "Back"], rows, len(self.links))]

    def _readings(self) -> list[Reading]:
        return [Reading("Routes that pass", self._traffic.over, is_sparse=True)]

    def _tracks(self) -> list[Track]:
        return self._lines

    @functools.cached_property
    def _lines(self) -> list[Track]:
        require_few_lines(len(self.links))
        return [Track(_name_of(*row[:2]), route) for row, route in zip(self._rows(), self.routes[:], strict=True)]

    def _stretches(self) -> list[tuple[Track, Any]]:
        return []  # links share their ways, and would repeat one another's

    def _waypoints(self) -> list[Waypoint]:
        return self._ends.waypoints("site")

    def _outlined(self) -> list[Outline]:
        return self._ends.outlines(self._graph, "site")

    def _features(self) -> list[Feature]:
        features = super()._features()
        for feature, row in zip(features, self._rows(), strict=False):  # the lines come first
            feature.properties.update(zip(_COLUMNS, row, strict=True))
        for feature in features[len(self.links) :]:
            del feature.properties["arrival"]  # a site has none
        return features


def require_few_lines(count: int) -> None:
    if count > MAX_LINES:
        raise InputError(
            f"{count:,} links are too many to write as lines: the limit is {MAX_LINES:,}.",
            "Write the traffic (.tif) and the costs (.csv), or link each site to its nearest few, as with {links:4}.",
        )


def _name_of(first: str, second: str) -> str:
    return f"{first} to {second}"
