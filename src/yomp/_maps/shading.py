"""The coloured areas of a map: time to spare, cost bands or catchments."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._grid.contours import labelled_areas, outlines_within
from yomp._grid.field import Field
from yomp._grid.window import Window, extent_of
from yomp._maps.view import Floats, View
from yomp._questions.areas import Catchments, Isochrones
from yomp._questions.corridor import DETOURS, Corridor
from yomp._questions.reach import Reach
from yomp._questions.result import Result
from yomp._questions.surface import Surface
from yomp._text.quantities import SECONDS, amount_text, round_levels

_HEADINGS = {"out": "from a source", "back": "to a source", "round-trip": "there and back"}
_CELL_BY_CELL = 30  # samples; a smaller grid gets no smoothed outlines


class Band(NamedTuple):
    label: str
    colour: str
    rings: list[Floats]  # outer ones and holes wind opposite ways


@dataclass(frozen=True)
class Shading:
    """Bands of a field: up to each of `levels` or, with no levels, one for each label."""

    title: str
    field: Field
    labels: list[str]
    levels: tuple[float, ...] = ()

    def extents(self) -> Iterator[Window]:
        """Windows that together hold all that is shaded."""
        for strip in self.field.blocks():
            values = self.field.over(strip)
            if (extent := extent_of(values <= self.levels[-1] if self.levels else values >= 0, strip)).size:
                yield extent

    def bands(self, view: View) -> list[Band]:
        from matplotlib import colormaps
        from matplotlib.colors import to_hex

        values = view.sample(self.field.over)
        if not self.levels:
            colours = [to_hex(colour) for name in ("tab10", "Set3") for colour in colormaps[name].colors]  # type: ignore[attr-defined]
            regions = _cell_outlines(view, values)
            return [
                Band(self.labels[label], colours[label % len(colours)], regions[label]) for label in sorted(regions)
            ]
        colours = [to_hex(colour) for colour in colormaps["viridis_r"](np.linspace(0, 0.78, len(self.levels)))]
        if min(view.shape) < _CELL_BY_CELL:
            regions = _cell_outlines(view, np.searchsorted(self.levels, values))
            rings = [regions.get(index, []) for index in range(len(self.levels))]
        else:
            within = [
                [
                    view.place_samples(ring)
                    for polygon in outlines_within(values, Window(0, 0, *view.shape), level)
                    for ring in polygon
                ]
                for level in self.levels
            ]
            rings = [outer + [ring[::-1] for ring in inner] for inner, outer in itertools.pairwise([[], *within])]
        return [Band(*band) for band in zip(self.labels, colours, rings, strict=True)]


def _cell_outlines(view: View, labels: NDArray[Any]) -> dict[int, list[Floats]]:
    import shapely

    regions: dict[int, list[Floats]] = {}
    for label, polygon in labelled_areas(labels, Window(0, 0, *labels.shape)):
        rings = shapely.get_rings(shapely.orient_polygons(polygon))
        regions.setdefault(label, []).extend(view.place_samples(shapely.get_coordinates(ring)) for ring in rings)
    return regions


def shading_of(result: Result) -> Shading | None:
    unit = result._graph.unit
    noun = "Time" if unit == SECONDS else "Cost"
    if isinstance(result, Reach):
        trips = result._round_trips
        if result.budget == math.inf:
            return _by_level(f"{noun} there and back", trips, _covering(result._dearest, unit), unit)
        spares = [0.0, *(level for level in round_levels(result.budget, unit) if 0 < level < result.budget * 0.999)][
            ::-1
        ]
        labels = [f"over {amount_text(spare, unit)}" for spare in spares[:-1]]
        labels.append(f"under {amount_text(spares[-2], unit)}" if labels else "in reach")
        return Shading(f"{noun} to spare", trips, labels, tuple(result.budget - spare for spare in spares))
    if isinstance(result, Corridor):
        detours = sorted({*DETOURS, 0.025, 0.2})
        labels, levels = (
            [f"up to {detour:.3g}%" for detour in np.multiply(detours, 100)],
            [result.cost * (1 + detour) for detour in detours],
        )
        return Shading("Dearer than the best by", result._raster().field, labels, tuple(levels))
    if isinstance(result, Catchments):
        sources = result._sources
        return Shading("Nearest", result._raster().field, [sources.name(label) for label in range(len(sources.names))])
    if isinstance(result, Isochrones):
        return _by_level(f"{noun} {_HEADINGS[result._direction]}", result._field, result.levels, unit)
    if isinstance(result, Surface):
        covering = _covering(result.highest, unit, result.budget)
        return _by_level(f"{noun} {_HEADINGS[result.direction]}", result._field, covering, unit)
    return None


def _by_level(title: str, field: Field, levels: tuple[float, ...], unit: str) -> Shading:
    return Shading(title, field, [f"up to {amount_text(level, unit)}" for level in levels], levels)


def _covering(highest: float, unit: str, budget: float = math.inf) -> tuple[float, ...]:
    """Round levels, the last of which takes in every cell."""
    levels = round_levels(highest, unit, most=8)
    return levels if levels[-1] >= highest else (*levels, min(levels[-1] + levels[0], budget))
