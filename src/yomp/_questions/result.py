"""What every result offers to the writers and the maps."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from yomp._grid.coordinates import coordinate_columns
from yomp._grid.features import Feature, feature_collection
from yomp._grid.field import ArrayField, Field
from yomp._grid.georeference import Georeference
from yomp._grid.pieces import nearest_cells
from yomp._questions.line import Line
from yomp._questions.outlines import Outline
from yomp._questions.plots import Plot
from yomp._questions.readings import Listing, Reading
from yomp._runtime.errors import WarningLog
from yomp._runtime.memory import require_memory
from yomp._terrain.graph import Graph
from yomp._terrain.models import as_model
from yomp._text.quantities import SECONDS, length_text
from yomp._ways.modes import WALK

RASTER, ARRAY, FEATURES, TRACKS, TABLE, MAP = "raster", "array", "features", "tracks", "table", "map"
CARD = "card"  # its tracks are one walk, and `card_of` it is worth showing
SLIGHT = 1.0  # metres; a shorter stretch only joins a place to the way that it is on
Table = tuple[Sequence[str], Iterable[Sequence[Any]]]


class Raster(NamedTuple):
    name: str
    unit: str | None
    field: Field


class Track(NamedTuple):
    name: str
    line: Line
    departure: float = 0.0  # the cost spent before it starts


class Waypoint(NamedTuple):
    name: str
    cell: tuple[float, float]  # on a way, it need not be a cell's centre
    kind: str  # start, end, via, summit, stop, skipped or source
    arrival: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    _graph: Graph
    _warnings: tuple[str, ...] = ()
    _OFFERS: ClassVar[frozenset[str]] = frozenset({RASTER, ARRAY, FEATURES, TRACKS, TABLE, MAP})
    # The columns of its table and the properties of its features that hold costs, and so follow the time unit.
    _COSTS: ClassVar[frozenset[str]] = frozenset({"cost", "seconds", "start", "arrival", "left", "turnaround", "level"})
    _IN_SEQUENCE: ClassVar[bool] = True  # whether its tracks follow one another, as one journey with a profile
    _OPEN_GROUND: ClassVar[str] = "Cross-country"  # what a card calls a stretch, where no ways are given

    @property
    def warnings(self) -> tuple[str, ...]:
        """What yomp warned of in making this answer, and the terrain that it is on."""
        return tuple(dict.fromkeys(self._graph.layers.warnings + self._warnings))

    @property
    def _credit(self) -> str:
        """What the licences of the terrain's data ask every output to say."""
        ways = self._graph.ways
        credits = (ways.layout.lines.credit if ways else "", self._graph.layers.credit)
        return "; ".join(dict.fromkeys(filter(None, credits)))

    @property
    def _georef(self) -> Georeference:
        return self._graph.georef

    @property
    def _inputs(self) -> tuple[Path, ...]:
        """The files that an output may not replace."""
        return self._graph.layers.paths

    @property
    def _assumption(self) -> str:
        """A sentence for a walk that was timed by the default model and pace; else empty."""
        layers, rule, _ = self._graph
        model = rule.compiled and rule.compiled.model  # a pace is in its parameters
        if CARD not in self._OFFERS or model != as_model("tobler") or "speed" in layers.roles:
            return ""
        taken = (line._ways[line._ways >= 0] for _, line, _ in self._tracks() if line._ways is not None)
        if any((self._graph.way_graph.lines.modes[lines] != WALK).any() for lines in taken):
            return ""
        return "Times assume a fit walker who never stops: correct them with --pace (such as 0.7) or yomp fit."

    def __str__(self) -> str:
        title, details = self._caption()
        return "\n".join([title, *details])

    def _timed(self, start: datetime | None) -> str:
        """The summary, for a result that has clock times to add to it."""
        return str(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {str(self).splitlines()[0]}>"

    def _warned(self, warnings: Iterable[str]) -> Self:
        """Only for a result that has not yet been handed to the user."""
        object.__setattr__(self, "_warnings", (*self._warnings, *warnings))
        return self

    def _caption(self) -> tuple[str, list[str]]:
        """The title of a map, and the lines under it."""
        raise NotImplementedError

    def _summary(self) -> dict[str, Any]:
        """The attributes that are not per-cell arrays."""
        raise NotImplementedError

    def _table(self) -> Table:
        """A row for each vertex. Distance and cost run on from one track to the next."""
        georef, pieces, walked = self._graph.georef, [], 0.0
        for name, line, departure in self._tracks():
            cells = line._vertices
            columns: dict[str, Any] = {"leg": np.full(len(cells), name)} | coordinate_columns(georef, cells)
            columns["distance"] = walked + line._distances
            columns["seconds" if line.unit == SECONDS else "cost"] = departure + line._spent
            if line._heights is not None:
                rises, runs = (np.diff(part, prepend=part[0]) for part in (line._heights, line._distances))
                columns["height"], columns["ground_slope"] = (
                    line._heights,
                    self._graph.layers.slopes_at(nearest_cells(cells)),
                )
                columns["step_slope"] = np.degrees(np.arctan2(rises, runs))
            if ways := self._graph.ways:
                steps = line._ways if line._ways is not None and len(line._ways) else np.full(1, -1)
                arrivals = np.r_[steps[0], steps][: len(cells)]  # each row tells of the step that ends there
                columns["on_way"], columns["way"] = (arrivals >= 0).astype(int), np.full(len(cells), "", object)
                columns["way"][arrivals >= 0] = ways.layout.lines.names[arrivals[arrivals >= 0]]
            pieces.append(zip(*(column.tolist() for column in columns.values()), strict=True))
            walked += line.length
        return list(columns), itertools.chain(*pieces)

    def _last_columns(self) -> dict[str, list[Any]]:
        """More of the table. They come after the credit, so that the columns before them keep their numbers."""
        return {}

    def _sheets(self) -> dict[str, Table]:
        """Its tables by title, for a workbook."""
        (header, rows), last = self._table(), self._last_columns()
        whole = ([*row, *more] for row, *more in zip(rows, *last.values(), strict=True))
        return {type(self).__name__: ([*header, *last], whole)}

    def _raster(self) -> Raster:
        raise NotImplementedError

    def _array(self) -> NDArray[Any]:
        """The raster, filled out to the whole grid."""
        field, georef = self._raster().field, self._georef
        if not (isinstance(field, ArrayField) and field.window.covers(georef.window)):
            remedy = "Write it as a GeoTIFF, which needs only the part that was reached."
            require_memory(georef.window.size * field.dtype.itemsize, f"An array over all of {georef.name}", remedy)
        return frozen(field.over(georef.window))

    def _shaded(self) -> "Result":
        """The result whose areas colour this one's map."""
        return self

    def _outlined(self) -> list[Outline]:
        """The zones and areas to draw round."""
        return []

    def _plots(self) -> list[Plot]:
        """Besides the profile of its tracks."""
        return []

    def _readings(self) -> list[Reading]:
        """What pointing at its shading tells."""
        return []

    def _listings(self, start: datetime | None) -> list[Listing]:
        """Its tables as people read them, besides the route card."""
        return []

    def _tracks(self) -> list[Track]:
        return []

    def _stretches(self) -> list[tuple[Track, Any]]:
        """Those of every track. There are none on a terrain without ways."""
        tracks = self._tracks() if self._graph.ways else []
        return [(track, stretch) for track in tracks for stretch in track.line.stretches]

    def _waypoints(self) -> list[Waypoint]:
        return []

    def _turnarounds(self) -> dict[int, float]:
        """By index in `_waypoints`: the most that may be spent before heading straight for the end from there."""
        return {}

    def _features(self) -> list[Feature]:
        import shapely

        features = [
            Feature(way.line, {"name": name, "kind": "way"} | way._figures()) for name, way, _ in self._tracks()
        ]
        for (leg, _, departure), stretch in self._stretches():
            naming = {"name": stretch.name, "kind": "stretch", "leg": leg, "on_way": int(stretch.is_way)}
            features.append(
                Feature(stretch.line, naming | {"start": departure + stretch.start} | stretch.route._figures())
            )
        turnarounds = self._turnarounds()
        for index, (name, cell, kind, arrival) in enumerate(self._waypoints()):
            turn = {"turnaround": turnarounds[index]} if index in turnarounds else {}
            point = shapely.Point(self._graph.georef.centres(np.array(cell)))
            features.append(Feature(point, {"name": name, "kind": kind, "arrival": arrival} | turn))
        return features


class Drawn(Result):
    """A result with geometry and a value per cell."""

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A GeoJSON FeatureCollection: in WGS 84, or in the grid's own coordinates if it has no CRS."""
        return self._collection(self._features())

    def _collection(self, features: list[Feature]) -> dict[str, Any]:
        credit = {"attribution": self._credit} if self._credit else {}
        return feature_collection(features, self._graph.georef) | credit

    def to_xarray(self) -> Any:
        """The value of each cell, as an `xarray.DataArray` with coordinates and CRS."""
        from yomp._grid.data_arrays import to_data_array

        name, unit, _ = self._raster()
        array = to_data_array(self._array(), self._graph.georef, name, unit)
        return array.assign_attrs(attribution=self._credit) if self._credit else array


Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer", bound=Result)


def keeps_warnings(question: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Have a question's result carry the warnings that were given on the way to it."""

    @functools.wraps(question)
    def ask(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        with WarningLog() as log:
            result = question(*arguments, **keywords)
        return result._warned(log) if log else result

    return ask


def stretch_label(stretch: Any) -> str:
    if stretch.is_way:
        return stretch.name or "Unnamed way"
    slope = "" if stretch.steepest is None else f", up to {stretch.steepest:.0f}°"
    return f"Off the ways for {length_text(stretch.length)}{slope}"


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    if not array.flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view
