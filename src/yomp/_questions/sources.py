"""The places, shapes and rasters that searches start from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.grid import MAX_SIDE, Grid, as_grid, marked
from yomp._grid.places import XY, LonLat, Place
from yomp._grid.shapes import Shape, as_shapes, cells_under
from yomp._grid.warping import warp
from yomp._grid.window import CellArray
from yomp._runtime.errors import InputError
from yomp._search.solver import CellValues, seeds_at
from yomp._terrain.graph import Graph
from yomp._text.quantities import as_amount

MAX_SOURCE_CELLS = 50_000_000


@dataclass(frozen=True)
class Site:
    """A place worth visiting. `visit` is the cost of stopping there, and `refill` the budget gained after it."""

    place: Place
    prize: float = 1
    visit: Any = 0
    refill: Any = 0
    required: bool = False
    name: str | None = None


@dataclass(frozen=True)
class Sources:
    """Every cell of every source, with the index of the source that it belongs to."""

    seeds: CellValues
    labels: NDArray[np.int64]
    names: Sequence[str | None]
    start_costs: NDArray[np.float64]

    @property
    def cell_count(self) -> int:
        return len(np.unique(self.seeds.cells @ (MAX_SIDE, 1)))

    def of(self, label: int) -> CellValues:
        return self.seeds.where(self.labels == label)

    def name(self, label: int) -> str:
        return self.names[label] or f"Source {label + 1}"


def as_list(places: Any) -> Sequence[Any]:
    """A sequence of places. One place alone is taken as a list of one."""
    if isinstance(places, LonLat | XY | Site):
        return [places]
    if isinstance(places, str | bytes | dict) or not hasattr(places, "__iter__"):
        raise InputError(
            f"Expected a list of places, such as [(0, 0)] or [yomp.LonLat(-71.25, 44.26)], not {places!r}."
        )
    listed: Any = places if isinstance(places, np.ndarray) and places.ndim else list(places)
    return (
        [tuple(listed)] if len(listed) == 2 and all(isinstance(part, int | np.integer) for part in listed) else listed
    )


def named_places(given: Any) -> tuple[Sequence[Any], list[str | None]]:
    """Places and their names, from places, sites and point geometries."""
    entries = as_shapes(given) or as_list(given)
    if isinstance(entries, np.ndarray):
        return entries, [None] * len(entries)
    return [_place_of(entry) for entry in entries], [_name_of(entry) for entry in entries]


def as_site(entry: Any) -> Site:
    """A row of a GeoDataFrame brings the columns that are named like a site's fields."""
    if isinstance(entry, Site):
        return entry
    given = entry.attributes if isinstance(entry, Shape) else {}
    fields = {key: given[key] for key in ("prize", "visit", "refill", "required") if key in given}
    return Site(_place_of(entry), name=_name_of(entry), **fields)


def _place_of(entry: Any) -> Any:
    if isinstance(entry, Shape) and getattr(entry.geometry, "geom_type", "") == "Point" and not entry.geometry.is_empty:
        return XY(entry.geometry.x, entry.geometry.y, entry.crs)
    return entry.place if isinstance(entry, Site) else entry


def _name_of(entry: Any) -> str | None:
    return entry.name if isinstance(entry, Site | Shape) else None


def gather_sources(graph: Graph, given: Any, start_costs: Any) -> Sources:
    is_mask = (
        isinstance(given, np.ndarray)
        and given.shape == graph.georef.shape
        and (given.dtype == bool or given.shape[1] != 2)
    )
    if is_mask or isinstance(given, Grid) or hasattr(type(given), "dims"):
        cells, labels, names = _from_raster(graph, as_grid(given, "sources"))
    else:
        cells, labels, names = _from_list(graph, given)
    costs = np.zeros(len(names))
    if start_costs is None and hasattr(type(given), "total_bounds"):
        start_costs = [shape.attributes.get("start_cost", 0) for shape in as_shapes(given) or ()]
    if start_costs is not None:
        if np.ndim(start_costs) != 1 or len(start_costs) != len(names):
            raise InputError(f"start_costs must be a list with one cost for each of the {len(names):,} sources.")
        costs = np.array([as_amount(cost, graph.unit, "A start cost") for cost in start_costs])
        if math.inf in costs:
            raise InputError("A start cost must be finite. Leave that source out instead.")
    return Sources(seeds_at(graph, cells, costs[labels]), labels, names, costs)


def _from_list(graph: Graph, given: Any) -> tuple[CellArray, NDArray[np.int64], list[str | None]]:
    places, names = named_places(given)
    if len(places) == 0:
        raise InputError("There are no sources. Give at least one place.")
    _limit_cells(len(places))
    is_plain = isinstance(places, np.ndarray) or all(isinstance(place, tuple | LonLat | XY) for place in places)
    if is_plain:
        return graph.open_cells(places, "Source"), np.arange(len(places)), names
    groups = []
    for number, place in enumerate(places, 1):
        role = f"Source {names[number - 1] or number}"
        if shapes := as_shapes(place):
            cells = np.concatenate([cells_under(shape, graph.georef) for shape in shapes])
            groups.append(_open_part(graph, cells, role))
        else:
            groups.append(graph.open_cells([place], role))
    _limit_cells(sum(map(len, groups)))
    return np.concatenate(groups), np.repeat(np.arange(len(groups)), [len(group) for group in groups]), names


def _from_raster(graph: Graph, grid: Grid) -> tuple[CellArray, NDArray[np.int64], list[str | None]]:
    """Each distinct value, but for 0 and no data, is one source."""
    own, georef = grid._georef, graph.georef
    if not own.placed and own.shape != georef.shape:
        raise InputError(f"The sources have shape {own.shape}, and the terrain {georef.shape}. Make them the same.")
    found, values = [], []
    for cells, marks in _marks_by_strip(grid):
        found.append(cells)
        values.append(marks)
        _limit_cells(sum(map(len, found)))
    if own.placed and not own.matches(georef):
        # A source keeps the cell under its own centre, and gains every cell whose centre it covers.
        warped = warp(grid, georef)
        found = [georef.cells_at(own.centres(cells), own.crs) for cells in found]
        for cells, marks in _marks_by_strip(warped):
            found.append(cells)
            values.append(marks)
    cells, (distinct, labels) = np.concatenate(found), np.unique(np.concatenate(values), return_inverse=True)
    usable = georef.window.holds(cells)
    usable[usable] = graph.layers.is_open(cells[usable])
    if len(distinct) == 0:
        raise InputError(f"The sources ({own.name}) are all 0 or no data. Mark each source with another value.")
    if len(lost := np.setdiff1d(np.arange(len(distinct)), labels[usable])):
        raise InputError(
            f"Source {distinct[lost[0]]:.10g} of {own.name} covers no open cell of {georef.name}. Remove it."
        )
    return cells[usable], labels[usable], [f"{value:.10g}" for value in distinct]


def _marks_by_strip(grid: Grid) -> Iterator[tuple[CellArray, NDArray[Any]]]:
    for strip in grid._georef.window.strips():
        is_marked = marked(band := grid._read(strip))
        yield np.argwhere(is_marked) + strip.corner, band[is_marked]


def _open_part(graph: Graph, cells: CellArray, role: str) -> CellArray:
    if len(cells) == 0:
        raise InputError(f"{role} lies outside {graph.georef.name}. Remove it, or check its CRS.")
    if not (is_open := graph.layers.is_open(cells)).any():
        raise InputError(f"{role} covers only barriers. Remove it, or open the ground under it.")
    return cells[is_open]


def _limit_cells(count: int) -> None:
    if count > MAX_SOURCE_CELLS:
        raise InputError(f"The sources cover over {MAX_SOURCE_CELLS:,} cells, the limit. Give their outlines instead.")
