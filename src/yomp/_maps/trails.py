"""The ways on a map: those of the terrain, and the stretches of a route on and off them."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from yomp._grid.ranges import true_runs
from yomp._maps.view import View
from yomp._questions.result import SLIGHT, Track, stretch_label
from yomp._runtime.arrays import Flags, Floats

OUT, BACK, TRAIL, OFF_WAY = "#c81e3c", "#1f4fb4", "#6b4a2b", "#f08a00"
_MOST_SEGMENTS, _FINEST = 60_000, 8000  # the latter is steps across the map
_MOST_NAMED = 120
_SHORTEST = 0.02  # of the map's width, for a way to have a label
_STEEP = 30.0  # degrees; such a stretch is labelled even if short


class Way(NamedTuple):
    name: str
    colour: str
    points: Floats
    spent: Floats
    off_ways: list[slice]  # the points of each stretch that is off the ways


class Label(NamedTuple):
    """What may be written by a line: a `steep` or other `off-way` stretch, a `way` taken, a `trail` or a `contour`."""

    text: str
    kind: str
    line: Floats


def ways_of(view: View, tracks: list[Track]) -> list[Way]:
    ways = []
    for name, line, departure in tracks:
        colour, points = BACK if name == "Back" else OUT, view.place_cells(line._vertices)
        is_off = np.zeros(0, bool) if line._ways is None else line._ways < 0
        edges = true_runs(is_off)
        ways.append(Way(name, colour, points, departure + line._spent, [slice(a, b + 1) for a, b in edges]))
    return ways


def trails_in(view: View) -> list[Floats]:
    """The ways in view, as lines on the paper. Where there are very many, they are drawn more coarsely."""
    if not (ways := view.graph.ways):
        return []
    layout, window, seen = ways.layout, view.window.grown(1), _segments_in(view, ways.layout)
    ends = np.stack([layout.points[layout.tails[seen]], layout.points[layout.heads[seen]]], axis=1) - window.corner
    step = max(window.shape) / _FINEST
    ends = np.rint(ends / step).astype(np.int64).clip(-_FINEST, 2 * _FINEST)
    while True:
        ends = ends[(ends[:, 0] != ends[:, 1]).any(axis=1)]
        keys = (ends.reshape(-1, 4) + _FINEST) @ (1 << np.arange(0, 60, 15))
        ends = ends[np.sort(np.unique(keys, return_index=True)[1])]
        if len(ends) <= _MOST_SEGMENTS:
            break
        ends, step = np.rint(ends / 2).astype(np.int64), 2 * step
    breaks = np.flatnonzero((ends[1:, 0] != ends[:-1, 1]).any(axis=1)) + 1
    runs = np.split(view.place_cells(ends * step + window.corner), breaks) if len(ends) else []
    return [np.concatenate([run[:1, 0], run[:, 1]]) for run in runs]


def trail_names(view: View) -> list[Label]:
    """Those of the ways in view, the longest first."""
    import shapely

    if not (ways := view.graph.ways):
        return []
    layout, seen = ways.layout, np.flatnonzero(_segments_in(view, ways.layout))
    by_name = defaultdict(list)
    for run in np.split(seen, np.flatnonzero(np.diff(layout.line_of[seen])) + 1) if len(seen) else []:
        if name := layout.lines.names[layout.line_of[run[0]]]:
            by_name[name].append(run)
    segments = {name: np.concatenate(runs) for name, runs in by_name.items()}
    labels = []
    for name in sorted(segments, key=lambda name: -len(segments[name]))[:_MOST_NAMED]:
        ends = layout.points[np.stack([layout.tails[segments[name]], layout.heads[segments[name]]], axis=1)]
        for part in sorted(shapely.get_parts(shapely.line_merge(shapely.multilinestrings(ends))), key=shapely.length)[
            :-3:-1
        ]:
            labels.append(Label(name, "trail", view.place_cells(shapely.get_coordinates(part))))
    return labels


def _segments_in(view: View, layout: Any) -> Flags:
    window = view.window.grown(1)
    is_beyond = np.hstack([layout.points < window.corner, layout.points > (window.bottom, window.right)])
    sides = np.packbits(is_beyond, axis=1)[:, 0]
    return (sides[layout.tails] & sides[layout.heads]) == 0


def stretch_labels(view: View, stretches: list[Any]) -> list[Label]:
    """Those in view that are worth one: the steepest off the ways first, and names last."""
    labels, shortest = [], _SHORTEST * view.size[0]
    worthy = [stretch for stretch in stretches if _is_worth_a_label(stretch, shortest)]
    for stretch in sorted(worthy, key=lambda stretch: (stretch.is_way, -(stretch.steepest or 0), -stretch.length)):
        if view.window.holds(stretch.route._vertices).any():
            kind = "way" if stretch.is_way else "steep" if _is_steep(stretch) else "off-way"
            labels.append(Label(stretch_label(stretch), kind, view.place_cells(stretch.route._vertices)))
    return labels


def _is_steep(stretch: Any) -> bool:
    return not stretch.is_way and (stretch.steepest or 0) >= _STEEP


def _is_worth_a_label(stretch: Any, shortest: float) -> bool:
    if stretch.is_way:
        return bool(stretch.name) and stretch.length >= shortest
    return stretch.length >= (SLIGHT if _is_steep(stretch) else shortest / 4)
