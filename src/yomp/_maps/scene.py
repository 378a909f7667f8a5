"""What a map shows of each kind of result, in the raster's coordinates."""

import functools
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.window import Window
from yomp._maps.backdrop import Backdrop, backdrop, barriers_in
from yomp._maps.charts import Chart, charts_of
from yomp._maps.shading import Band, Counts, Shading, shading_of
from yomp._maps.trails import Label, Way, stretch_labels, trails_in, ways_of
from yomp._maps.view import View
from yomp._maps.zones import borders_in, zone_extents
from yomp._questions.outlines import Outline
from yomp._questions.result import Result, Track, Waypoint
from yomp._questions.tour_result import Tour
from yomp._runtime.arrays import Floats
from yomp._runtime.errors import InputError
from yomp._terrain.graph import Graph
from yomp._text.quantities import counted


class MarkerStyle(NamedTuple):
    name: str  # in the key
    symbol: str  # Matplotlib's
    colour: str
    size: float  # points
    is_numbered: bool = False


MARKER_STYLES = {  # from the least important to the most
    "skipped": MarkerStyle("Skipped", "o", "#7b848f", 7),
    "source": MarkerStyle("Source", "o", "#1c2128", 8),
    "site": MarkerStyle("Site", "o", "#1c2128", 8),
    "via": MarkerStyle("Via", "D", "#1c2128", 8),
    "stop": MarkerStyle("Stop", "o", "#8c1029", 14, is_numbered=True),
    "new": MarkerStyle("New site", "s", "#c2185b", 14, is_numbered=True),
    "start": MarkerStyle("Start", "s", "#1c2128", 10),
    "end": MarkerStyle("End", "P", "#1c2128", 12),
    "summit": MarkerStyle("High point", "^", "#1c2128", 13),
}


class Marker(NamedTuple):
    kind: str
    point: Floats
    name: str
    number: int | None


@dataclass
class Scene:
    view: View
    title: str
    details: list[str]
    ways: list[Way]
    markers: list[Marker]  # those beyond the view too
    warnings: tuple[str, ...]
    key_title: str = ""
    bands: list[Band] = field(default_factory=list)
    unshaded: str = ""  # what open ground outside the bands is, if any is in view
    charts: list[Chart] = field(default_factory=list)
    caveat: str = ""
    credit: str = ""
    borders: list[Floats] = field(default_factory=list)
    border_name: str = ""  # in the key
    labels: list[Label] = field(default_factory=list)  # the most important first
    in_sequence: bool = True
    skipped_off_map: int = 0
    scale: float | None = None
    shows_trails: bool = True

    @functools.cached_property
    def ground(self) -> Backdrop:
        return backdrop(self.view, self.scale)

    @functools.cached_property
    def trails(self) -> list[Floats]:
        return trails_in(self.view) if self.shows_trails else []

    @property
    def marker_names(self) -> dict[str, str]:
        """What the key calls each kind that there is."""
        entries = {}
        for kind in dict.fromkeys(["start", *reversed(MARKER_STYLES)]):
            first = next((marker.name for marker in self.markers if marker.kind == kind), None)
            if kind == "skipped" and self.skipped_off_map:
                entries[kind] = f"Skipped: {counted(self.skipped_off_map, 'site')} off the map"
            elif first is not None:
                is_own = first in ("Home", "Goal") and kind in ("start", "end")
                entries[kind] = first if is_own else MARKER_STYLES[kind].name
        return entries


def compose(result: Any, view: View | None = None, scale: float | None = None) -> Scene:
    """All of a result, or what lies in `view`. Contours suit the `scale`, if the map is to be printed at one."""
    shading, tracks, waypoints, zones = parts = _parts(result)
    view = view or _frame(result, *parts)
    ways, markers = ways_of(view, tracks), _markers(view, waypoints)
    title, details = result._caption()
    scene = Scene(view, title, details, ways, markers, result.warnings, scale=scale)
    if shading:
        scene.key_title = shading.title
        scene.bands, is_shaded = shading.bands(view)
        scene.unshaded = shading.rest if (~is_shaded & ~barriers_in(view)).any() else ""
    scene.charts, scene.in_sequence = charts_of(result, ways), result._IN_SEQUENCE
    scene.caveat, scene.credit = _caveat(view.graph), result._credit and f"Map data {result._credit}"
    if scene.in_sequence:
        scene.labels = stretch_labels(view, [stretch for _, stretch in result._stretches()])
    if zones:
        scene.borders, names = borders_in(view, zones)
        scene.border_name = f"{' or '.join(dict.fromkeys(zone.kind for zone in zones)).capitalize()} outline"
        scene.labels += names
    skipped = np.reshape([point.cell for point in waypoints if point.kind == "skipped"], (-1, 2))
    in_all = len(result.skipped) if isinstance(result, Tour) else len(skipped)  # some may be off the raster
    scene.skipped_off_map = in_all - int(view.window.holds(skipped + 0.5).sum())
    return scene


def view_of(result: Result) -> View:
    """What a map of all of it shows."""
    parts = _parts(result)
    return _frame(result, *parts)


def _parts(result: Any) -> tuple[Shading | None, list[Track], list[Waypoint], list[Outline]]:
    if not isinstance(result, Result):
        raise InputError(f"draw takes a result on a grid, such as a Route or a Surface, not {type(result).__name__}.")
    shading = shading_of(result._shaded())
    # Counts of tracks stand for the tracks, which would hide them, and may be far too many to trace.
    return shading, [] if isinstance(shading, Counts) else result._tracks(), result._waypoints(), result._outlined()


def _frame(
    result: Result, shading: Shading | None, tracks: list[Track], waypoints: list[Waypoint], zones: list[Outline]
) -> View:
    graph = result._graph
    places = np.reshape([point.cell for point in waypoints if point.kind != "skipped"], (-1, 2))
    cells = np.concatenate([places, *(track.line._vertices for track in tracks)])
    extents = [Window.around((cells + 0.5).astype(np.int64))] if len(cells) else []
    extents.extend(shading.extents() if shading else [])
    extents.extend([] if tracks else zone_extents(graph.georef, zones))  # a journey may end at a huge area
    return View.around(graph, functools.reduce(Window.union, extents or [graph.georef.window]))


def _markers(view: View, waypoints: list[Waypoint]) -> list[Marker]:
    counts: Counter[str] = Counter()
    markers = []
    for name, cell, kind, *_ in waypoints:
        counts[kind] += 1
        number = counts[kind] if MARKER_STYLES[kind].is_numbered else None
        markers.append(Marker(kind, view.place_cells(np.array(cell)), name, number))
    return markers


def _caveat(graph: Graph) -> str:
    """What this plan does not know."""
    layers = graph.layers
    has_barriers = "barriers" in layers.roles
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
