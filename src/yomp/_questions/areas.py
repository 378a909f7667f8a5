"""Polygons from per-cell results: isochrones and catchments."""

import functools
import itertools
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from yomp._grid.contours import area_within, polygons_by_label, polygons_of
from yomp._grid.features import Feature
from yomp._grid.field import Field
from yomp._grid.window import Positions
from yomp._questions.extents import Extent, tally
from yomp._questions.outlines import Outline, outlines_of
from yomp._questions.readings import Listing, Reading, cost_noun
from yomp._questions.result import ARRAY, FEATURES, MAP, RASTER, Drawn, Raster, Result, Waypoint
from yomp._questions.sources import Sources, middle_cells
from yomp._text.quantities import amount_text, counted, shorten

_MOST_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FromSources(Drawn):
    """A surface, or something made of one."""

    _sources: Sources
    _field: Field
    _surface: Result | None = None  # the one that it was made of
    _OFFERS = frozenset({RASTER, ARRAY, FEATURES, MAP})

    def _raster(self) -> Raster:
        return Raster("cost", self._graph.unit, self._field)

    def _readings(self) -> list[Reading]:
        if self._surface:
            return self._surface._readings()
        return [Reading(cost_noun(self._graph.unit), self._field.over, self._graph.unit, "Not within the budget")]

    def _source_cells(self) -> Positions:
        return middle_cells(self._sources.seeds.positions, self._sources.labels)

    def _outlined(self) -> list[Outline]:
        sources = self._sources
        return outlines_of(self._georef, sources.seeds.positions, sources.labels, "source", sources.names)

    def _waypoints(self) -> list[Waypoint]:
        sources, cells = self._sources, self._sources.seeds.positions
        points = np.flatnonzero(np.bincount(sources.labels)[sources.labels] == 1)[:2000]
        return [Waypoint(sources.name(sources.labels[at]), tuple(cells[at].tolist()), "source") for at in points]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Isochrones(FromSources):
    """For each of `levels`, the area within that cost. Each area holds those of the lower levels."""

    levels: tuple[float, ...]
    _direction: str

    @functools.cached_property
    def polygons(self) -> tuple[Any, ...]:
        """A valid Shapely MultiPolygon for each level, in the grid's own coordinates."""
        areas = (area_within(self._field, level, self._graph.georef) for level in self.levels)
        # Beside a barrier an outline is an estimate, which could put it a hair inside that of a lower level.
        return tuple(itertools.accumulate(areas, lambda lower, area: polygons_of(area | lower)))

    def _caption(self) -> tuple[str, list[str]]:
        return "Areas within " + ", ".join(amount_text(level, self._graph.unit) for level in self.levels), []

    def _features(self) -> list[Feature]:
        unit = self._graph.unit
        return [
            Feature(polygon, {"name": amount_text(level, unit), "level": level, "unit": unit})
            for level, polygon in zip(self.levels, self.polygons, strict=True)
        ]


class Catchments(FromSources):
    """For each source, the cells to which it is the nearest."""

    @functools.cached_property
    def polygons(self) -> tuple[Any, ...]:
        """A Shapely MultiPolygon for each source, in the grid's own coordinates. It may be empty."""
        return tuple(polygons_by_label(self._field.whole(), self._field.window, len(self._sources.names), self._georef))

    @functools.cached_property
    def _extents(self) -> list[Extent]:
        totals = tally(self._graph, self._field, np.asarray, len(self._sources.names))
        return [Extent.of(self._graph, *total) for total in totals]

    def __str__(self) -> str:
        largest = sorted(enumerate(self._extents), key=lambda entry: -entry[1].cells)[:_MOST_SHOWN]
        lines = [f"  {shorten(self._sources.name(label))}: {extent}" for label, extent in largest]
        rest = len(self._extents) - len(largest)
        return "\n".join([self._caption()[0], *lines, *[f"  and {rest:,} smaller"] * (rest > 0)])

    def _caption(self) -> tuple[str, list[str]]:
        return f"Catchments of {counted(len(self._sources.names), 'source')}", []

    def _listings(self, start: datetime | None) -> list[Listing]:
        rows = [[self._sources.name(label), str(extent)] for label, extent in enumerate(self._extents)]
        return [Listing.of("Catchments", [["Source", "Size"], *rows], self._source_cells()[:, None])]

    def _records(self) -> list[dict[str, Any]]:
        name = self._sources.name
        return [{"name": name(label), "source": label} | each._asdict() for label, each in enumerate(self._extents)]

    def _summary(self) -> dict[str, Any]:
        return {"catchments": self._records()}

    def _raster(self) -> Raster:
        return Raster("nearest", None, self._field)

    def _features(self) -> list[Feature]:
        return list(map(Feature, self.polygons, self._records()))
