"""People within each level, as a summary, tables, features and a curve."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.features import Feature
from yomp._questions.areas import FromSources, Isochrones
from yomp._questions.outlines import Outline
from yomp._questions.people.population import people_text
from yomp._questions.people.zones import Zones
from yomp._questions.plots import Curve, Plot
from yomp._questions.readings import Listing, cost_noun
from yomp._questions.result import ARRAY, FEATURES, MAP, RASTER, TABLE, Table
from yomp._runtime.arrays import Floats, Indices
from yomp._text.quantities import SECONDS, aligned, amount_text, counted, shorten, unit_name

_HEADINGS = {"out": "from", "back": "to", "round-trip": "there and back from"}
_MOST_SHOWN = 30


class Tally(NamedTuple):
    """The `total` is those `within` the highest level, those `beyond` it, and the `unreached`."""

    name: str
    total: float
    within: tuple[float, ...]
    beyond: float
    unreached: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Coverage(FromSources):
    """People `within` each of `levels`, `beyond` them all, and `unreached` by the surface, who make up the `total`.

    Those `outside` the raster are among the unreached. Those `moved` count from the nearest open cell. `served` is how
    many of those within each level the sources have room for, or None without capacities. `by_zone` and `by_source`
    have a row for each, in order, with `name`, `total`, `within`, `beyond` and `unreached`.
    """

    unit: str
    direction: str
    levels: tuple[float, ...]
    total: float
    within: tuple[float, ...]
    beyond: float
    unreached: float
    outside: float
    moved: float
    served: tuple[float, ...] | None
    by_zone: tuple[Tally, ...]
    by_source: tuple[Tally, ...]
    _budget: float
    _capacities: Floats | None
    _curve: tuple[Floats, Floats]
    _zones: tuple[Zones, Indices] | None
    _OFFERS = frozenset({RASTER, ARRAY, FEATURES, TABLE, MAP})

    def __str__(self) -> str:
        lines = [super().__str__()]
        for title, rows in (("Zone", self.by_zone), ("Nearest source", self.by_source)):
            if len(rows) > _MOST_SHOWN:
                lines += ["", f"{len(rows):,} rows by {title.lower()}: write them as .csv or .xlsx"]
            elif len(rows) > 1:
                levels = (cell for level in self.levels for cell in (amount_text(level, self.unit), ""))
                table = [[title, "People", *levels]]
                for row in rows:
                    figures = (cell for near in row.within for cell in (people_text(near), _share(near, row.total)))
                    table.append([shorten(row.name), people_text(row.total), *figures])
                lines += ["", *aligned(table)]
        return "\n".join(lines)

    def _caption(self) -> tuple[str, list[str]]:
        def some(people: float) -> str:
            return f"{people_text(people)} ({_share(people, self.total)})"

        lines = []
        for index, level in enumerate(self.levels):
            room = "" if self.served is None else f", with capacity for {some(self.served[index])}"
            lines.append(f"Within {amount_text(level, self.unit)}: {some(self.within[index])}{room}")
        lost = "Cut off" if self._budget == math.inf else f"Cut off, or over {amount_text(self._budget, self.unit)}"
        rest = {"Farther": self.beyond, lost: self.unreached - self.outside, "Off the raster": self.outside}
        lines += [f"{label}: {some(people)}" for label, people in rest.items() if people > 1e-12 * self.total]
        if self.moved:
            start = "cell on a way" if self._graph.keeps_to_ways else "open cell"
            lines.append(f"Counted from the nearest {start}: {some(self.moved)}")
        sources = counted(len(self.by_source), "source")
        by = f"by {cost_noun(self.unit).lower()} {_HEADINGS[self.direction]} {sources}"
        return f"{people_text(self.total)} people, {by}", lines

    def _summary(self) -> dict[str, Any]:
        names = "unit", "direction", "levels", "total", "within", "beyond", "unreached", "outside", "moved", "served"
        rows = {name: [row._asdict() for row in getattr(self, name)] for name in ("by_zone", "by_source")}
        return {name: getattr(self, name) for name in names} | rows

    def _for_levels(self, title: str, values: Sequence[Any]) -> dict[str, Any]:
        names = (f"{level / 60:.10g}min" if self.unit == SECONDS else f"{level:.10g}" for level in self.levels)
        return {f"{title}_{name}": value for name, value in zip(names, values, strict=True)}

    def _record(self, row: Tally) -> dict[str, Any]:
        percents = [100 * people / row.total if row.total else None for people in row.within]
        levels = self._for_levels("within", row.within) | self._for_levels("percent", percents)
        return {"name": row.name, "people": row.total, **levels, "beyond": row.beyond, "unreached": row.unreached}

    def _records(self) -> dict[str, list[dict[str, Any]]]:
        """By kind of row. Those of each kind add up to everybody."""
        whole = self._record(Tally("All", self.total, self.within, self.beyond, self.unreached))
        sources = list(map(self._record, self.by_source))
        if self.served is not None and self._capacities is not None:
            for record, limit in zip([whole, *sources], [self._capacities.sum(), *self._capacities], strict=True):
                record["capacity"] = float(limit) if limit < math.inf else None
            whole |= self._for_levels("served", self.served)
        if self.unreached:
            nobody = (0.0,) * len(self.levels)
            sources.append(self._record(Tally("Not reached", self.unreached, nobody, 0.0, self.unreached)))
        return {"all": [whole], "zone": list(map(self._record, self.by_zone)), "source": sources}

    def _table(self) -> Table:
        return _as_table([{"kind": kind} | record for kind, rows in self._records().items() for record in rows])

    def _sheets(self) -> dict[str, Table]:
        titles = {"all": "All", "zone": "By zone", "source": "By source"}
        return {titles[kind]: _as_table(rows) for kind, rows in self._records().items() if rows}

    @functools.cached_property
    def _zone_polygons(self) -> list[Any]:
        return self._zones[0].polygons(self._zones[1]) if self._zones else []

    def _features(self) -> list[Feature]:
        """A row that has no place, such as that of people in no zone, has an empty geometry."""
        import shapely

        points = shapely.points(self._graph.georef.centres(self._source_cells()))
        places = {"zone": [*self._zone_polygons, *[shapely.MultiPolygon()] * 2], "source": [*points, shapely.Point()]}
        records = self._records()
        return [
            Feature(geometry, record | {"kind": kind})
            for kind, geometries in places.items()
            for geometry, record in zip(geometries, records[kind], strict=False)
        ]

    def _listings(self, start: datetime | None) -> list[Listing]:
        def table(title: str, tallies: Sequence[Tally]) -> list[list[str]]:
            rows = [[title, "People", *(f"Within {amount_text(level, self.unit)}" for level in self.levels)]]
            for name, total, within, *_ in tallies:
                near = (f"{people_text(each)} ({_share(each, total)})" if total else "" for each in within)
                rows.append([name, people_text(total), *near])
            return rows

        def places(zone: Any) -> Any:
            points = [] if zone.is_empty else [*zone.representative_point().coords, *zone.envelope.exterior.coords]
            return self._georef.positions(np.reshape(points, (-1, 2))) - 0.5

        return [
            Listing.of("By zone", table("Zone", self.by_zone), map(places, self._zone_polygons)),
            Listing.of("By nearest source", table("Source", self.by_source), self._source_cells()[:, None]),
        ]

    def _outlined(self) -> list[Outline]:
        zones = zip(self.by_zone, self._zone_polygons, strict=False)
        return [Outline(row.name, polygon, "zone") for row, polygon in zones] + super()._outlined()

    def _shaded(self) -> Isochrones:
        shared: dict[str, Any] = {"_graph": self._graph, "_sources": self._sources, "_field": self._field}
        return Isochrones(
            levels=tuple(sorted(set(self.levels))), _direction=self.direction, _surface=self._surface, **shared
        )

    def _plots(self) -> list[Plot]:
        (costs, people), levels = self._curve, np.array(self.levels)
        per, shown = 1, unit_name(self.unit)
        if self.unit == SECONDS and costs[-1] > 300:
            per, shown = (3600, "hours") if costs[-1] > 4 * 3600 else (60, "minutes")
        curves = [Curve("Within", costs / per, 100 * people / self.total)]
        curves.append(Curve("Levels", levels / per, 100 * np.array(self.within) / self.total, "points"))
        if self.served is not None:
            curves.append(Curve("With capacity", levels / per, 100 * np.array(self.served) / self.total, "points"))
        return [Plot("Cost" if self.unit == "cost" else f"{cost_noun(self.unit)} ({shown})", "People (%)", curves)]


def _share(people: float, total: float) -> str:
    """Only nobody is 0%, and only everybody 100%."""
    if total == 0:
        return ""
    share = people / total
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{share:.1%}"


def _as_table(records: list[dict[str, Any]]) -> Table:
    header = list(dict.fromkeys(title for record in records for title in record))
    return header, [[record.get(title) for title in header] for record in records]
