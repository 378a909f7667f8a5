"""Find the open cell nearest to one that is on a barrier."""

import math

import numpy as np

from yomp._grid.window import Cell, CellArray, Window
from yomp._runtime.notices import Notice
from yomp._terrain.layers import Layers
from yomp._text.quantities import length_text

_FARTHEST_SNAP = 2048  # cells


def why_closed(layers: Layers, cell: CellArray) -> Notice:
    """To follow the name of a place."""
    (nearest, distance), georef = nearest_open(layers, cell), layers.georef
    if nearest is None:
        return Notice(f"is on a barrier, and {georef.name} has no open cell near it.", "Check the layers and {nodata}.")
    steep = "" if layers.max_slope is None else f", or on ground steeper than the limit of {layers.max_slope:g}°"
    lonlat = ", at {:.5f},{:.5f}".format(*georef.lonlats(np.array(nearest))) if georef.has_ellipsoid else ""
    text = f"is on a barrier{steep}. The nearest open cell is {nearest}, {length_text(distance)} away{lonlat}."
    return Notice(text, "Use it, or let {snap} move the point.", code="on-barrier", nearest=nearest, distance=distance)


def nearest_open(layers: Layers, cell: CellArray) -> tuple[Cell | None, float]:
    runs = layers.metric.runs_at(cell[None])[0]
    radius = 4
    while True:
        window = Window.around(cell[None]).grown(radius).intersection(layers.georef.window)
        is_open = layers.read(window).open_in(window)
        is_last = window == layers.georef.window or radius >= _FARTHEST_SNAP
        if is_open.any():
            candidates = np.argwhere(is_open) + window.corner
            down, across = (candidates - cell).T
            skew = (runs[2] ** 2 - runs[3] ** 2) / 2
            distances = np.sqrt(np.abs((down * runs[0]) ** 2 + (across * runs[1]) ** 2 + skew * down * across))
            best = int(np.argmin(distances))
            if is_last or distances[best] <= radius * runs[:4].min() / 2:
                return (int(candidates[best, 0]), int(candidates[best, 1])), float(distances[best])
        if is_last:
            return None, math.inf
        radius *= 2
