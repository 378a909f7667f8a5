"""The coloured areas of a map: time to spare, cost bands, catchments or traffic."""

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
from yomp._maps.colouring import colours_of
from yomp._maps.view import View
from yomp._questions.areas import Catchments, Isochrones
from yomp._questions.corridor import DETOURS, Corridor
from yomp._questions.people.locate_result import Locations
from yomp._questions.reach import Reach
from yomp._questions.result import RASTER, Result
from yomp._questions.surface import Surface
from yomp._runtime.arrays import Flags, Floats
from yomp._text.quantities import SECONDS, amount_text, round_levels

_HEADINGS = {"out": "from a source", "back": "to a source", "round-trip": "there and back"}
_CELL_BY_CELL = 30  # samples; a smaller grid gets no smoothed outlines
_THIN = 1.5  # points
_MOST_CLASSES = 6


class Band(NamedTuple):
    label: str
    colour: str
    rings: list[Floats]  # outer ones and holes wind opposite ways
    outline: float = 0  # points. A band that may be only a cell wide is opaque, with a bold edge, over those after it


@dataclass(frozen=True)
class Shading:
    """Bands of a field: up to each of `levels` or, with no levels, one for each label."""

    title: str
    field: Field
    labels: list[str]
    levels: tuple[float, ...] = ()
    rest: str = ""  # what the ground in no band is

    def extents(self) -> Iterator[Window]:
        """Windows that together hold all that is shaded."""
        for strip in self.field.blocks():
            if (extent := extent_of(self._is_shaded(self.field.over(strip)), strip)).size:
                yield extent

    def bands(self, view: View) -> tuple[list[Band], Flags]:
        """With the samples that they cover."""
        values = view.sample(self.field.over)
        bands = self._by_level(view, values) if self.levels else self._by_label(view, values)
        outline = _THIN if view.graph.keeps_to_ways else 0  # on the ways alone
        return [band._replace(outline=outline) for band in bands], self._is_shaded(values)

    def _is_shaded(self, values: NDArray[Any]) -> Flags:
        return values <= self.levels[-1] if self.levels else values >= 0

    def _by_label(self, view: View, values: NDArray[Any]) -> list[Band]:
        regions, colours = _cell_outlines(view, values), colours_of(values)
        return [Band(self.labels[label], colours[label], regions[label]) for label in sorted(regions)]

    def _by_level(self, view: View, values: NDArray[Any]) -> list[Band]:
        colours = _ramp("viridis_r", 0, 0.78, len(self.levels))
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


class Counts(Shading):
    """Classes that start at each of `levels`, from the highest down. 0 is blank."""

    @classmethod
    def of(cls, title: str, field: Field) -> "Counts":
        blocks = (_as_counts(field.over(block)) for block in field.blocks())
        highest = int(max((block.max(initial=0) for block in blocks), default=0))
        ladders = [[factor * 10**power for power in range(19) for factor in each] for each in ((1, 2, 5), (1, 3), (1,))]
        ladders += [[base**power for power in range(_MOST_CLASSES + 1)] for base in (100, 10_000)]
        floors = [floor for floor in next(one for one in ladders if one[_MOST_CLASSES] > highest) if floor <= highest]
        ranges = [(low, above - 1) for low, above in itertools.pairwise([*floors, highest + 1])]
        labels = [f"{low:,}" if low == high else f"{low:,} to {high:,}" for low, high in ranges]
        return cls(title, field, labels[::-1], tuple(floors[::-1]))

    def bands(self, view: View) -> tuple[list[Band], Flags]:
        import contourpy

        counts = view.sample(lambda strip: _as_counts(self.field.over(strip)), highest=True)
        bands, count = [], len(self.levels)
        colours, outlines = (
            _ramp("inferno", 0.12, 0.7, count),
            np.linspace(2.2, max(2.2 - 0.45 * count, 0.4), count).tolist(),
        )
        for label, floor, colour, outline in zip(self.labels, self.levels, colours, outlines, strict=True):
            # Just under a half, so that cells that touch at a corner make one line.
            rings: Any = contourpy.contour_generator(z=np.pad(counts >= floor, 1), line_type="Separate").lines(0.49)
            bands.append(Band(label, colour, [view.place_samples(ring - 0.5) for ring in rings], outline))
        return bands, counts > 0

    def _is_shaded(self, values: NDArray[Any]) -> Flags:
        return _as_counts(values) > 0


def _as_counts(values: NDArray[Any]) -> NDArray[Any]:
    return np.nan_to_num(values, posinf=0)


def _ramp(name: str, first: float, last: float, count: int) -> list[str]:
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    return [to_hex(colour) for colour in colormaps[name](np.linspace(first, last, count))]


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
            return _by_level(f"{noun} there and back", trips, _covering(result._dearest, unit), unit, "Cut off")
        spares = [0.0, *(level for level in round_levels(result.budget, unit) if 0 < level < result.budget * 0.999)][
            ::-1
        ]
        labels = [f"over {amount_text(spare, unit)}" for spare in spares[:-1]]
        labels.append(f"under {amount_text(spares[-2], unit)}" if labels else "in reach")
        return Shading(
            f"{noun} to spare", trips, labels, tuple(result.budget - spare for spare in spares), "Out of reach"
        )
    if isinstance(result, Corridor):
        detours = sorted({*DETOURS, 0.025, 0.2})
        labels, levels = (
            [f"up to {detour:.3g}%" for detour in np.multiply(detours, 100)],
            [result.cost * (1 + detour) for detour in detours],
        )
        return Shading("Dearer than the best by", result._raster().field, labels, tuple(levels), "more, or cut off")
    if isinstance(result, Catchments):
        names = [result._sources.name(label) for label in range(len(result._sources.names))]
        return Shading("Nearest", result._raster().field, names, rest="Not reached")
    if isinstance(result, Locations):
        title = f"Within {amount_text(result.budget, unit)}"
        return Shading(title, result._newness(), ["Covered before", "Newly covered"], rest="Not covered")
    if isinstance(result, Isochrones):
        title = f"{noun} {_HEADINGS[result._direction]}"
        return _by_level(title, result._field, result.levels, unit, _beyond(result.levels[-1], unit))
    if isinstance(result, Surface):
        title, covering = f"{noun} {_HEADINGS[result.direction]}", _covering(result.highest, unit, result.budget)
        return _by_level(title, result._field, covering, unit, _beyond(result.budget, unit))
    # A journey's raster is only its own line, and is dear to make.
    is_journey = result._IN_SEQUENCE and result._tracks()
    if RASTER in result._OFFERS and not is_journey and (raster := result._raster()).name == "traffic":
        return Counts.of("Routes that pass", raster.field)
    return None


def _by_level(title: str, field: Field, levels: tuple[float, ...], unit: str, rest: str) -> Shading:
    return Shading(title, field, [f"up to {amount_text(level, unit)}" for level in levels], levels, rest)


def _beyond(limit: float, unit: str) -> str:
    return "Cut off" if limit == math.inf else f"Over {amount_text(limit, unit)}, or cut off"


def _covering(highest: float, unit: str, budget: float = math.inf) -> tuple[float, ...]:
    """Round levels, the last of which takes in every cell."""
    levels = round_levels(highest, unit, most=8)
    return levels if levels[-1] >= highest else (*levels, min(levels[-1] + levels[0], budget))
