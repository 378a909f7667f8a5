"""New sites, and the people that they bring within a budget."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.contours import labelled_areas, placed, polygons_of
from yomp._grid.coordinates import coordinate_columns
from yomp._grid.features import Feature
from yomp._grid.field import ArrayField, Field
from yomp._grid.window import CellArray, Window, as_position
from yomp._questions.areas import Isochrones
from yomp._questions.outlines import Outline, outlines_of
from yomp._questions.people.population import people_text
from yomp._questions.people.siting.sites import Sites
from yomp._questions.readings import Listing, Reading
from yomp._questions.result import Drawn, Raster, Table, Waypoint
from yomp._runtime.arrays import Floats
from yomp._text.quantities import aligned, amount_text, counted, shorten

_SHOWN_POSITIONS = (("lon", "lat"), 5), (("x", "y"), 2), (("row", "col"), 0)  # with their decimals
_INSET = 1e-3  # cells; the outline of an area, read back, must not touch the cells beside it


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Locations(Drawn):
    """`gains` are the people that each site adds to those before it. No choice covers more people than `bound`."""

    cells: CellArray
    names: tuple[str, ...]
    candidates: tuple[int, ...] | None  # the index of each among the candidates, if there were any
    gains: Floats
    covered: float
    covered_before: float
    total: float
    optimal: bool
    bound: float
    unit: str
    budget: float
    direction: str
    _new: Sites
    _area: Isochrones
    _before: Field | None  # costs with only the existing sites

    def __str__(self) -> str:
        (title, details), table = self._caption(), self._site_table()
        return "\n".join([title, details[0], *aligned([[shorten(name), *rest] for name, *rest in table]), details[1]])

    def _listings(self, start: datetime | None) -> list[Listing]:
        return [Listing.of("New sites", self._site_table(), self._points()[:, None])]

    def _site_table(self) -> list[list[str]]:
        columns = self._positions()
        axes, digits = next(each for each in _SHOWN_POSITIONS if each[0][0] in columns)
        table = [["Site", *map(str.capitalize, axes), "Gain", "Covered"]]
        for at, covered in enumerate(self._running()):
            place = [f"{columns[axis][at]:.{digits}f}" for axis in axes]
            gain = people_text(self.gains[at]) if self.gains[at] else "nobody"
            table.append([self.names[at], *place, gain, f"{covered / self.total:.1%}"])
        return table

    def _caption(self) -> tuple[str, list[str]]:
        gain, within = people_text(self.covered - self.covered_before), amount_text(self.budget, self.unit)
        brings = "brings" if len(self.cells) == 1 else "bring"
        title = f"{counted(len(self.cells), 'new site')} {brings} {gain} people within {within}"
        before, after, bound = (
            f"{people_text(people)} ({people / self.total:.1%})"
            for people in (self.covered_before, self.covered, self.bound)
        )
        proof = "Proven optimal" if self.optimal else f"Not proven optimal: no choice covers over {bound}"
        title += " there and back" * (self.direction == "round-trip")
        return title, [f"Covered: {before} before and {after} after, of {people_text(self.total)}", proof]

    def _summary(self) -> dict[str, Any]:
        names = ("cells", "names", "candidates", "gains", "covered", "covered_before", "total", "optimal", "bound")
        header, rows = self._table()
        sites = [dict(zip(header, row, strict=True)) for row in rows]
        return {name: getattr(self, name) for name in (*names, "unit", "budget", "direction")} | {"sites": sites}

    def _table(self) -> Table:
        columns = self._positions() | self._figures()
        return ["name", *columns], zip(self.names, *(column.tolist() for column in columns.values()), strict=True)

    def _raster(self) -> Raster:
        return self._area._raster()

    def _readings(self) -> list[Reading]:
        return self._area._readings()

    def _newness(self) -> Field:
        """0 where a cell was covered before, 1 where it is newly, and -1 elsewhere."""
        costs = self._area._field
        were_covered = self._before is not None and self._before.over(costs.window) < np.inf
        return ArrayField(costs.window, (costs.whole() < np.inf) * np.int8(2) - were_covered - 1, -1)

    def _outlined(self) -> list[Outline]:
        sources = self._area._sources
        names = [*sources.names[: -len(self.cells)], *[None] * len(self.cells)]  # markers name the new ones
        return outlines_of(self._georef, sources.seeds.positions, sources.labels, "site", names)

    def _waypoints(self) -> list[Waypoint]:
        are_points = np.bincount(self._area._sources.labels)[: -len(self.cells)] == 1
        existing = self._area._waypoints()[: are_points.sum()]
        return existing + [
            Waypoint(name, as_position(at), "new") for name, at in zip(self.names, self._points(), strict=True)
        ]

    def _features(self) -> list[Feature]:
        import shapely

        features, new, georef, columns = [], self._new, self._graph.georef, self._figures()
        for at, point in enumerate(georef.centres(self._points())):
            cells = new.seeds.positions[new.firsts[at] : new.firsts[at + 1]]
            shape = shapely.Point(point) if len(cells) == 1 else polygons_of(placed(_outline(cells), georef))
            figures = {name: float(column[at]) for name, column in columns.items()}
            features.append(Feature(shape, {"name": self.names[at], "kind": "new"} | figures))
        return features

    def _running(self) -> Floats:
        return self.covered_before + self.gains.cumsum()

    def _points(self) -> NDArray[Any]:
        """With ways, a site need not be at its cell's centre."""
        is_area = np.diff(self._new.firsts) > 1
        return np.where(is_area[:, None], self.cells, self._new.seeds.positions[self._new.firsts[:-1]])

    def _positions(self) -> dict[str, NDArray[Any]]:
        return coordinate_columns(self._graph.georef, self._points()) | dict(
            zip(("row", "col"), self.cells.T, strict=True)
        )

    def _figures(self) -> dict[str, Floats]:
        delays = self._new.start_costs[self._new.firsts[:-1]]
        return {"gain": self.gains, "covered": self._running()} | ({"start_cost": delays} if delays.any() else {})


def _outline(cells: NDArray[Any]) -> Any:
    import shapely

    window = Window.around(cells := cells.astype(np.int64))
    labels = np.full(window.shape, -1)
    labels[tuple((cells - window.corner).T)] = 0
    whole = shapely.MultiPolygon([polygon for _, polygon in labelled_areas(labels, window)])
    return whole.buffer(-_INSET, join_style="mitre")
