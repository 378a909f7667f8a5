"""All that can be shown of a result. Text, JSON, files, maps and the explorer are made from this alone."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from numpy.typing import NDArray

from yomp._grid.features import Feature, feature_collection
from yomp._grid.georeference import Georeference
from yomp._questions.line import Section
from yomp._questions.result import Result, filled_out
from yomp._report.charts import Chart, profile
from yomp._report.journeys import journey_features, vertex_table
from yomp._report.parts import (
    ARRAY,
    CARD,
    FEATURES,
    MAP,
    RASTER,
    TABLE,
    TRACKS,
    Heatmap,
    Listing,
    Outline,
    Raster,
    Readout,
    Shading,
    Table,
    Track,
    Waypoint,
)
from yomp._runtime.notices import Audience, Notice
from yomp._terrain.graph import Graph
from yomp._terrain.layers import Layers
from yomp._terrain.models import as_model
from yomp._ways.modes import WALK

if TYPE_CHECKING:
    from yomp._report.card import Card

_ASSUMPTION = Notice(
    "Times assume a fit walker who never stops:",
    "correct them with {pace} (such as 0.7) or yomp fit.",
    code="fit-walker",
)
_NO_WATER = Notice("No water is in the data, so this may cross lakes and rivers.", code="no-water")
_NO_FORECAST = "Slope from a coarse elevation model is no avalanche forecast."
Subject = TypeVar("Subject", bound=Result)


class Context(NamedTuple):
    """Whom a report is for."""

    start: datetime | None = None  # gives clock times
    audience: Audience = "python"
    notices: tuple[Notice, ...] = ()  # warnings besides those of the result


class Report:
    """It cannot be changed, and each part is worked out only when it is asked for: a raster traces no polygons.

    Each result has a subclass, which says what it `offers` and gives those parts.
    """

    offers: ClassVar[frozenset[str]] = frozenset({RASTER, ARRAY, FEATURES, TRACKS, TABLE, MAP})
    # The columns of its table and the properties of its features that hold costs, and so follow the time unit.
    cost_keys: ClassVar = frozenset({"cost", "seconds", "start", "arrival", "left", "turnaround", "level"})
    in_sequence: ClassVar[bool] = True  # whether its tracks follow one another, as one journey with a profile
    open_ground: ClassVar[str] = "Cross-country"  # what a card calls a stretch, where no ways are given

    context: Context

    # What it is on

    @property
    def graph(self) -> Graph:
        raise NotImplementedError

    @property
    def georef(self) -> Georeference:
        return self.graph.georef

    @property
    def unit(self) -> str:
        return self.graph.unit

    @property
    def credit(self) -> str:
        return self.graph.credit

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that an output may not replace."""
        return self.graph.layers.paths

    # Words and figures

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def details(self) -> list[str]:
        """The lines under the title."""
        return []

    @property
    def text(self) -> str:
        """The summary for a terminal."""
        return "\n".join([self.title, *self.details])

    @property
    def figures(self) -> dict[str, object]:
        """For JSON: the attributes that are not a value for each cell."""
        raise NotImplementedError

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.context.notices

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(map(self.worded, self.notices)))

    def worded(self, notice: Notice) -> str:
        return notice.worded(self.context.audience)

    @property
    def assumption(self) -> str:
        """A sentence for a walk that was timed by the default model and pace; else empty."""
        layers, rule, _ = self.graph
        model = rule.compiled and rule.compiled.model  # a pace is in its parameters
        if CARD not in self.offers or model != as_model("tobler") or "speed" in layers.roles:
            return ""
        taken = (line.ways[line.ways >= 0] for _, line, *_ in self.tracks if line.ways is not None)
        is_ridden = any(
            ((ways := self.graph.way_graph.lines).modes[each] != WALK)[~ways.is_ferry[each]].any() for each in taken
        )
        return "" if is_ridden else self.worded(_ASSUMPTION)

    @property
    def caveat(self) -> str:
        """What the plan does not know."""
        return f"{self._unknowns} {self.avalanche_note}".strip()

    @property
    def avalanche_note(self) -> str:
        return _NO_FORECAST if self.graph.layers.sources.avoid_slope else ""

    @property
    def water_note(self) -> str:
        """For the summary of a journey on foot over open ground, where nothing says where water is."""
        graph = self.graph
        is_blind = graph.rule.is_for_walkers and not (graph.layers.has_weights or _has_barriers(graph.layers))
        is_blind = is_blind and graph.georef.is_on_earth and not graph.keeps_to_ways
        return self.worded(_NO_WATER) if is_blind else ""

    @property
    def _unknowns(self) -> str:
        graph, layers = self.graph, self.graph.layers
        has_barriers = _has_barriers(layers)
        if not graph.ways:
            if not graph.rule.is_for_walkers or layers.has_weights:
                return ""
            if has_barriers:
                return "Planned from heights and barriers: it knows nothing of trails, bridges or weather."
            return "Planned from heights alone: it knows nothing of trails, water or weather."
        lacking = [] if layers.has_heights else ["slopes"]
        if not graph.keeps_to_ways and not layers.has_weights:
            lacking += ["undergrowth", "fences"] if has_barriers else ["water off the ways", "undergrowth"]
        return f"Planned on the ways given: it knows nothing of {', '.join([*lacking, 'closures'])} or weather."

    # Tables

    def table(self) -> Table:
        return vertex_table(self.graph, self.tracks)

    def credited_table(self) -> Table | None:
        """As a CSV holds it."""
        if TABLE not in self.offers:
            return None
        table, credit = self.table(), self.credit.replace("©", "(c)")  # which alone should not bring a byte order mark
        header, cut = table.header, len(table.header) - table.late
        if not credit:
            return table
        if table.is_matrix:  # another column would be taken for a place
            return table._replace(header=[f"{header[0]} ({credit})", *header[1:]])
        rows = ([*row[:cut], "" if index else credit, *row[cut:]] for index, row in enumerate(table.rows))
        return Table([*header[:cut], "attribution", *header[cut:]], rows)

    def sheets(self) -> dict[str, Table]:
        """By title, for a workbook."""
        return {type(self).__name__.removesuffix("Report"): self.table()}

    def listings(self) -> list[Listing]:
        """Besides the card."""
        return []

    @functools.cached_property
    def card(self) -> "Card":
        from yomp._report.card import card_of

        return card_of(self.graph, self.tracks, self.waypoints, self.open_ground, self.context.start)

    @property
    def card_details(self) -> list[str]:
        """The lines above a printed card."""
        return self.details

    @property
    def skipped(self) -> list[str]:
        """A sentence for each place that it leaves out."""
        return []

    # A value for each cell

    @property
    def raster(self) -> Raster:
        raise NotImplementedError

    @property
    def array(self) -> NDArray[Any]:
        return filled_out(self.raster.field, self.georef)

    @property
    def shading(self) -> Shading | None:
        return None

    @property
    def readouts(self) -> list[Readout]:
        """Of its shading."""
        return []

    # Geometry

    @property
    def tracks(self) -> Sequence[Track]:
        return []

    @property
    def stretches(self) -> list[tuple[Track, Section]]:
        """Of all its tracks, in order. A terrain without ways has none."""
        return [(track, each) for track in (self.tracks if self.graph.ways else ()) for each in track.line.sections]

    @property
    def waypoints(self) -> Sequence[Waypoint]:
        return []

    @property
    def outlines(self) -> list[Outline]:
        """The zones and areas to draw round."""
        return []

    @property
    def features(self) -> list[Feature]:
        return journey_features(self.georef, self.tracks, self.stretches, self.waypoints)

    def collection(self, features: list[Feature]) -> dict[str, Any]:
        """As GeoJSON."""
        return feature_collection(features, self.georef) | ({"attribution": self.credit} if self.credit else {})

    # Charts

    @property
    def charts(self) -> list[Chart]:
        has_profile = self.in_sequence and any(track.line.length for track in self.tracks)
        return [profile(self.graph, self.tracks)] if has_profile else []

    @property
    def heatmap(self) -> Heatmap | None:
        return None


@dataclass(frozen=True, eq=False)
class ResultReport(Report, Generic[Subject]):
    _result: Subject
    context: Context

    @property
    def graph(self) -> Graph:
        return self._result._graph

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self._result.warnings + self.context.notices


def _has_barriers(layers: Layers) -> bool:
    return "barriers" in layers.roles or layers.has_water or "crossings" in layers.limits
