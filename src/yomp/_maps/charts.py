"""The charts that go with a map: the profile of a journey, and a result's own plots."""

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from yomp._maps.trails import BACK, OUT, Way
from yomp._questions.climb import Climb
from yomp._questions.plots import Plot
from yomp._questions.result import Result
from yomp._questions.tour_result import Tour
from yomp._runtime.arrays import Floats
from yomp._text.quantities import SECONDS, unit_name

_COLOURS = (OUT, BACK, "#1c2128", "#1a7f4b", "#b86e00", "#7b3fc4", "#0f8b9c", "#8c564b")


class Series(NamedTuple):
    colour: str
    xs: Floats
    ys: Floats
    name: str = ""
    style: str = "area"  # or that of a Curve


class Chart(NamedTuple):
    """Those that are `along` the ways share their x axis, and the first of them has a point for each of theirs."""

    x_label: str
    y_label: str
    series: list[Series]
    off_ways: tuple[tuple[Floats, Floats], ...] = ()
    along: bool = True


def charts_of(result: Result, ways: list[Way]) -> list[Chart]:
    if not (ways and result._IN_SEQUENCE and (length := sum(track.line.length for track in result._tracks()))):
        return [chart._replace(along=False) for chart in as_charts(result._plots())]
    if isinstance(result, Climb):
        return [Chart("Moves", "Height", [Series(OUT, ways[0].spent, result.heights)])]
    metres, distance = (1000, "Distance (km)") if length >= 2000 else (1, "Distance (m)")
    if result._graph.georef.is_bare:
        metres, distance = 1, "Distance (cells)"
    charts = _profiles(result, ways, metres, distance)
    for chart in as_charts(result._plots()):
        scaled = [series._replace(xs=series.xs / metres) for series in chart.series]
        charts.append(chart._replace(x_label=distance, series=scaled) if chart.along else chart)
    return charts


def as_charts(plots: Iterable[Plot]) -> list[Chart]:
    """Curves and plots with nothing to show are left out."""
    charts = []
    for x_label, y_label, curves, along in plots:
        series = [
            Series(colour, np.asarray(xs, float), np.asarray(ys, float), name, style)
            for (name, xs, ys, style), colour in zip(curves, itertools.cycle(_COLOURS))
            if (np.isfinite(xs) & np.isfinite(ys)).sum() > (style != "points")
        ]
        if series:
            charts.append(Chart(x_label, y_label, series, along=along))
    return charts


def _profiles(result: Result, ways: list[Way], metres: float, distance: str) -> list[Chart]:
    unit, lines = result._graph.unit, [track.line for track in result._tracks()]
    per, shown = 1, unit_name(unit)
    if unit == SECONDS and ways[-1].spent[-1] > 300:
        per, shown = (3600, "hours") if ways[-1].spent[-1] > 7200 else (60, "minutes")
    if lines[0]._heights is not None:
        label, profiles = "Height (m)", [np.asarray(line._heights) for line in lines]
    else:
        label, profiles = "Cost so far" if unit == "cost" else f"So far ({shown})", [way.spent / per for way in ways]
    starts = itertools.accumulate((line.length for line in lines), initial=0.0)
    series = [
        Series(way.colour, (start + line._distances) / metres, profile)
        for way, line, profile, start in zip(ways, lines, profiles, starts, strict=False)
    ]
    off_ways = ((one.xs[part], one.ys[part]) for way, one in zip(ways, series, strict=True) for part in way.off_ways)
    charts = [Chart(distance, label, series, tuple(off_ways))]
    if isinstance(result, Tour) and math.isfinite(result.budget):
        budgets = []
        for way, one, leg in zip(ways, series, result.legs, strict=True):
            visit = 0.0 if leg.site is None else result._sites[leg.site].visit
            left = np.append(leg.left + way.spent[-1] - way.spent, [leg.left - visit, leg.leaving])
            budgets.append(Series(BACK, np.pad(one.xs, (0, 2), "edge"), left / per))
        charts.append(Chart(distance, "Budget left" if unit == "cost" else f"Left ({shown})", budgets))
    return charts
