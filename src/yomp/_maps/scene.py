"""What a map shows of each kind of result, in paper coordinates."""

import functools
import itertools
import math
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.window import Window
from yomp._maps.backdrop import Backdrop, backdrop
from yomp._maps.shading import Band, shading_of
from yomp._maps.trails import Label, labels_of, trails_in
from yomp._maps.view import Floats, View
from yomp._questions.climb import Climb
from yomp._questions.result import Result, Track, Waypoint
from yomp._questions.tour_result import Tour
from yomp._runtime.errors import InputError
from yomp._terrain.graph import Graph
from yomp._text.quantities import SECONDS, unit_name

OUT, BACK = "#c81e3c", "#1f4fb4"
MARKER_STYLES = {  # the name in the key, Matplotlib's symbol, the colour, and the size in points
    "skipped": ("Skipped", "o", "#7b848f", 7),
    "source": ("Source", "o", "#1c2128", 8),
    "via": ("Via", "D", "#1c2128", 8),
    "stop": ("Stop", "o", "#8c1029", 15),
    "start": ("Start", "s", "#1c2128", 10),
    "end": ("End", "P", "#1c2128", 12),
    "summit": ("High point", "^", "#1c2128", 13),
}
_MOST_NAMES = 20


class Way(NamedTuple):
    name: str
    colour: str
    points: Floats
    distances: Floats  # metres from the start of the first way
    heights: Floats | None
    spent: Floats
    off_ways: list[slice]  # the points of each stretch that is off the ways


class Marker(NamedTuple):
    kind: str
    point: Floats
    name: str
    shows_name: bool
    name_goes_left: bool
    number: int | None


class Chart(NamedTuple):
    x_label: str
    y_label: str
    series: list[tuple[str, Floats, Floats]]  # colour, xs, ys
    off_ways: tuple[tuple[Floats, Floats], ...] = ()


@dataclass
class Scene:
    view: View
    ground: Backdrop
    title: str
    details: list[str]
    ways: list[Way]
    markers: list[Marker]
    warnings: tuple[str, ...]
    key_title: str = ""
    bands: list[Band] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    caveat: str = ""
    credit: str = ""
    trails: list[Floats] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    @property
    def has_thin_bands(self) -> bool:
        """On the ways alone, bands are a cell wide, and must be drawn boldly to be seen."""
        return self.view.graph.rule.ground == math.inf


def compose(result: Any) -> Scene:
    if not isinstance(result, Result):
        raise InputError(f"draw takes a result on a grid, such as a Route or a Surface, not {type(result).__name__}.")
    graph, tracks, waypoints = result._graph, result._tracks(), result._waypoints()
    cells = np.concatenate(
        [np.reshape([point.cell for point in waypoints], (-1, 2)), *(track.line.cells for track in tracks)]
    )
    extents = [Window.around(cells.astype(np.int64))] if len(cells) else []
    if shading := shading_of(result._shaded()):
        extents.extend(shading.extents())
    view = View.around(graph, functools.reduce(Window.union, extents or [graph.georef.window]))

    ways = _ways(view, tracks)
    scene = Scene(view, backdrop(view), *result._caption(), ways, _markers(view, waypoints, ways), result.warnings)
    if shading:
        scene.key_title, scene.bands = shading.title, shading.bands(view)
    scene.charts = _charts(result, scene.ways)
    scene.caveat, scene.credit = _caveat(graph), result._credit and f"Map data {result._credit}"
    scene.trails = trails_in(view)
    named = [marker.point for marker in scene.markers if marker.shows_name]
    scene.labels = labels_of(view, [stretch for _, stretch in result._stretches()], named)
    return scene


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
    if math.isfinite(graph.rule.ground) and not layers.has_weights:
        lacking += ["undergrowth", "fences"] if has_barriers else ["water off the ways", "undergrowth"]
    return f"Planned on the ways given: it knows nothing of {', '.join([*lacking, 'closures'])} or weather."


def _ways(view: View, tracks: list[Track]) -> list[Way]:
    ways, walked = [], 0.0
    for name, way, departure in tracks:
        colour, points = BACK if name == "Back" else OUT, view.place_cells(way._vertices)
        is_off = np.zeros(0, bool) if way._ways is None else way._ways < 0
        edges = np.flatnonzero(np.diff(np.r_[False, is_off, False])).reshape(-1, 2).tolist()
        off_ways = [slice(first, last + 1) for first, last in edges]
        ways.append(Way(name, colour, points, walked + way._distances, way._heights, departure + way._spent, off_ways))
        walked += way.length
    return ways


def _markers(view: View, waypoints: list[Waypoint], ways: list[Way]) -> list[Marker]:
    west, _, east, _ = view.bounds
    margin, numbers, markers = (east - west) / 6, itertools.count(1), []
    has_room = sum(point.kind != "skipped" for point in waypoints) <= _MOST_NAMES
    drawn = np.concatenate([np.empty((0, 2)), *(way.points for way in ways)])
    for name, cell, kind, _ in waypoints:
        point = view.place_cells(np.array(cell))
        shows_name = len(waypoints) <= _MOST_NAMES if kind == "skipped" else has_room
        shows_name &= not re.fullmatch(r"Site \d+", name)  # it would be mistaken for the number of the stop
        # A name goes on the side that has less of the route, unless it would run off the map.
        offsets = drawn - point if shows_name else drawn[:0]
        crowding = np.sign(offsets[(np.abs(offsets) < (margin, margin / 4)).all(axis=1), 0]).sum()
        goes_left = point[0] > east - margin or (crowding > 0 and point[0] > west + margin)
        markers.append(
            Marker(kind, point, name, shows_name, bool(goes_left), next(numbers) if kind == "stop" else None)
        )
    return markers


def _charts(result: Result, ways: list[Way]) -> list[Chart]:
    if not ways:
        return []
    unit = result._graph.unit
    metres, distance = (1000, "Distance (km)") if ways[-1].distances[-1] >= 2000 else (1, "Distance (m)")
    per, shown = 1, unit_name(unit)
    if unit == SECONDS and ways[-1].spent[-1] > 300:
        per, shown = (3600, "hours") if ways[-1].spent[-1] > 7200 else (60, "minutes")
    if isinstance(result, Climb):
        return [Chart("Moves", "Height", [(OUT, ways[0].spent, result.heights)])]
    if ways[0].heights is not None:
        label, profiles = "Height (m)", [np.asarray(way.heights) for way in ways]
    else:
        label, profiles = "Cost so far" if unit == "cost" else f"So far ({shown})", [way.spent / per for way in ways]
    lines = [(way.colour, way.distances / metres, profile) for way, profile in zip(ways, profiles, strict=True)]
    off_ways = ((xs[part], ys[part]) for way, (_, xs, ys) in zip(ways, lines, strict=True) for part in way.off_ways)
    charts = [Chart(distance, label, lines, tuple(off_ways))]
    if isinstance(result, Tour) and math.isfinite(result.budget):
        series = []
        for way, leg in zip(ways, result.legs, strict=True):
            visit = 0.0 if leg.site is None else result._sites[leg.site].visit
            left = np.append(leg.left + way.spent[-1] - way.spent, [leg.left - visit, leg.leaving])
            series.append((BACK, np.pad(way.distances, (0, 2), "edge") / metres, left / per))
        charts.append(Chart(distance, "Budget left" if unit == "cost" else f"Left ({shown})", series))
    return charts
