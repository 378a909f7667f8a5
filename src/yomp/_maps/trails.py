"""The ways on a map: those of the terrain, and the stretches of a route on and off them."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from yomp._maps.view import Floats, View
from yomp._questions.result import SLIGHT, stretch_label
from yomp._text.quantities import shorten

TRAIL, OFF_WAY = "#6b4a2b", "#f08a00"
_MOST_SEGMENTS, _FINEST = 60_000, 8000  # the latter is steps across the map
_MOST_LABELS = 10
_LABEL_ROOM = (0.4, 0.04)  # across and down, as shares of the map
_SHORTEST = 0.02  # of the map's width, for a way to have a label
_STEEP = 30.0  # degrees; such a stretch is labelled even if short


class Label(NamedTuple):
    text: str
    point: Floats
    is_way: bool
    goes_left: bool
    goes_below: bool


def trails_in(view: View) -> list[Floats]:
    """The ways in view, as lines on the paper. Where there are very many, they are drawn more coarsely."""
    if not (ways := view.graph.ways):
        return []
    layout, window = ways.layout, view.window.grown(1)
    sides = np.packbits(
        np.hstack([layout.points < window.corner, layout.points > (window.bottom, window.right)]), axis=1
    )[:, 0]
    seen = (sides[layout.tails] & sides[layout.heads]) == 0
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


def labels_of(view: View, stretches: list[Any], taken: list[Floats]) -> list[Label]:
    """As many as have room beside the points that are `taken`: the steepest off the ways first, and names last."""
    west, south, east, north = view.bounds
    room, shortest = np.multiply(_LABEL_ROOM, (east - west, north - south)), _SHORTEST * (east - west)
    labels: dict[str, Label] = {}
    worthy = [stretch for stretch in stretches if _is_worth_a_label(stretch, shortest)]
    taken = list(taken)
    for stretch in sorted(worthy, key=lambda stretch: (stretch.is_way, -(stretch.steepest or 0), -stretch.length)):
        line, text = stretch.route, shorten(stretch.name) if stretch.is_way else stretch_label(stretch)
        if text in labels or sum(label.is_way == stretch.is_way for label in labels.values()) == _MOST_LABELS:
            continue
        along = np.array([0.5, 0.3, 0.7, 0.1, 0.9]) * line.length
        spots = view.place_cells(np.stack([np.interp(along, line._distances, axis) for axis in line._vertices.T], -1))
        # Where the route leaves the ways matters enough to be said under a marker's name.
        for drop, point in itertools.product([0] if stretch.is_way else [0, 1.01], spots):
            place = point - (0, drop * room[1])
            if place[1] > south and not (np.abs(np.reshape(taken, (-1, 2)) - place) < room).all(axis=1).any():
                goes_left = bool(point[0] > east - room[0])
                labels[text] = Label(text, point, stretch.is_way, goes_left, bool(drop))
                taken.append(place)
                break
    return list(labels.values())


def _is_steep(stretch: Any) -> bool:
    return not stretch.is_way and (stretch.steepest or 0) >= _STEEP


def _is_worth_a_label(stretch: Any, shortest: float) -> bool:
    if stretch.is_way:
        return bool(stretch.name) and stretch.length >= shortest
    return stretch.length >= (SLIGHT if _is_steep(stretch) else shortest / 4)
