"""Vector geometry as input: which cells it covers."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from yomp._grid.georeference import Georeference, apply, as_crs, reproject
from yomp._grid.grid import Grid, Provenance
from yomp._grid.window import CellArray, Window
from yomp._runtime.errors import InputError

_PIECES = 200  # a long straight side is bent into about this many when the CRS changes


@dataclass(frozen=True)
class Shape:
    """A Shapely geometry in `crs`, or in the grid's own coordinates if that is None."""

    geometry: Any
    crs: Any = None
    name: str | None = None
    attributes: dict[str, Any] = field(default_factory=dict)  # by lower-case title, without the empty ones


def as_shapes(given: Any) -> list[Shape] | None:
    """The shapes of a geometry, a GeoDataFrame or a list of geometries. None for anything else."""
    if isinstance(given, Shape):
        return [given]
    if isinstance(given, list | tuple):
        parts = [as_shapes(part) for part in given] if given and as_shapes(given[0]) else [None]
        return None if None in parts else [shape for part in parts for shape in part or ()]
    if hasattr(type(given), "total_bounds"):  # GeoPandas
        return list(_from_geopandas(given))
    if hasattr(type(given), "geom_type"):
        return [Shape(given)]
    return None


def _from_geopandas(given: Any) -> Iterator[Shape]:
    table = given if hasattr(given, "columns") else given.to_frame()
    for geometry, row, filled in zip(table.geometry, table.to_dict("records"), table.notna().to_numpy(), strict=True):
        attributes = {str(title).lower(): row[title] for title in table.columns[filled]}
        yield Shape(geometry, table.crs, str(attributes["name"]) if "name" in attributes else None, attributes)


def burn(shapes: list[Shape], georef: Georeference) -> Grid:
    """A grid that is true in every cell that a shape touches."""
    import shapely

    outlines = np.array([_in_cells(shape, georef) for shape in shapes], object)
    reader = functools.partial(_touched, outlines[~shapely.is_empty(outlines)])
    return Grid._from_reader(georef, reader, Provenance())


def cells_under(shape: Shape, georef: Georeference) -> CellArray:
    outline = _in_cells(shape, georef)
    if outline.is_empty:
        return np.empty((0, 2), np.int64)
    left, top, right, bottom = np.floor(outline.bounds).astype(int).tolist()
    window = Window(top, left, bottom + 1, right + 1).grown(1).intersection(georef.window)
    outlines = np.array([outline], object)
    found = [np.argwhere(_touched(outlines, strip)) + strip.corner for strip in window.strips(1 << 24)]
    return np.concatenate(found) if found else np.empty((0, 2), np.int64)


def transformed(geometry: Any, source: Any, target: Any) -> Any:
    """A geometry in another CRS, its long straight sides bent as they should be."""
    import shapely

    west, south, east, north = geometry.bounds
    if 0 < (span := max(east - west, north - south)) < math.inf:
        geometry = shapely.segmentize(geometry, span / _PIECES)
    return shapely.transform(geometry, lambda points: reproject(points, source, target))


def _in_cells(shape: Shape, georef: Georeference) -> Any:
    """The geometry with x as column and y as row."""
    import shapely

    geometry = shape.geometry
    if geometry is None or geometry.is_empty:
        return shapely.GeometryCollection()
    if shape.crs is not None and georef.crs is not None and not georef.crs.equals(as_crs(shape.crs), True):
        crs = as_crs(shape.crs)
        geometry = transformed(_near(geometry, crs, georef), crs, georef.crs)
    if georef.is_geographic:
        geometry = _on_the_same_turn(geometry, georef)
    inverse = ~georef.transform
    outline = shapely.transform(geometry, lambda points: np.column_stack(apply(inverse, *points.T)))
    if not np.isfinite(shapely.get_coordinates(outline)).all():
        raise InputError(f"A shape cannot be placed in the CRS of {georef.name}. Check its CRS, or clip it first.")
    return outline


def _near(geometry: Any, crs: Any, georef: Georeference) -> Any:
    """Cut away what lies far from the raster, where its projection may fold or fail, as on a world's coastline."""
    import shapely

    west, south, east, north = georef.bounds(crs)
    if not (math.isfinite(west + south + east + north) and west < east) or (georef.is_geographic and crs.is_geographic):
        return geometry
    box = shapely.box(west, south, east, north).buffer(max(east - west, north - south) / 10, join_style="mitre")
    if box.covers(geometry.envelope) or (crs.is_geographic and geometry.bounds[2] > 180):
        return geometry
    return shapely.make_valid(geometry) & box


def _on_the_same_turn(geometry: Any, georef: Georeference) -> Any:
    """Shift whole parts by 360 degrees to wherever they meet the raster. Shifting points would tear wide shapes."""
    import shapely
    from shapely.affinity import translate

    west, _, east, _ = georef.bounds()
    return shapely.GeometryCollection(
        [
            translate(part, shift)
            for part in shapely.get_parts(geometry)
            for shift in (-360, 0, 360)
            if not (part.bounds[0] + shift > east or part.bounds[2] + shift < west) or math.inf in part.bounds
        ]
    )


def _touched(outlines: NDArray[Any], window: Window) -> NDArray[np.bool_]:
    """GDAL fills the insides. Edges are walked here, as GDAL lets a line through a cell's corner leak."""
    import shapely
    from rasterio.features import rasterize

    touched = np.zeros(window.shape, bool)
    left, top, right, bottom = shapely.bounds(outlines).T
    near = (right >= window.left) & (left <= window.right) & (bottom >= window.top) & (top <= window.bottom)
    parts = shapely.get_parts(shapely.get_parts(outlines[near]))
    dimensions = shapely.get_dimensions(parts)
    polygons = parts[(dimensions == 2) & ~shapely.is_empty(parts)]
    if len(polygons) and window.size:
        corner = Affine.translation(window.left, window.top)
        touched |= rasterize(polygons, window.shape, transform=corner, dtype="uint8").view(bool)
    lines = np.concatenate([parts[dimensions == 1], shapely.get_rings(polygons)])
    points, line_of = shapely.get_coordinates(lines, return_index=True)
    starts, ends = points[:-1, ::-1], points[1:, ::-1]
    joined, is_wall = line_of[:-1] == line_of[1:], line_of[:-1] < np.count_nonzero(dimensions == 1)
    spots = np.floor(shapely.get_coordinates(parts[dimensions == 0])[:, ::-1])
    walls = _cells_crossed(starts[joined & is_wall], ends[joined & is_wall], window)
    rims = _cells_crossed(starts[joined & ~is_wall], ends[joined & ~is_wall], window, interiors_only=True)
    cells = np.concatenate([spots, walls, rims])
    touched[tuple((cells[window.holds(cells)] - window.corner).astype(np.int64).T)] = True
    return touched


def _cells_crossed(starts: NDArray[Any], ends: NDArray[Any], window: Window, interiors_only: bool = False) -> Any:
    """The cells on both sides of each place where a segment crosses a grid line.

    Unless `interiors_only`, they join side to side, so that not even `diagonals="any"` slips through.
    With it, a polygon whose rim runs along grid lines claims no cell outside itself.
    """
    tiny = 1e-9
    found = [] if interiors_only else [np.floor(starts), np.floor(ends)]
    if interiors_only:
        found.append(np.floor(starts[(np.abs(starts - np.round(starts)) > tiny).all(axis=1)]))
    for axis, (low, high) in enumerate(((window.top, window.bottom), (window.left, window.right))):
        first = np.maximum(np.floor(np.minimum(starts, ends)[:, axis]) + 1, low)
        last = np.minimum(np.floor(np.maximum(starts, ends)[:, axis]), high)
        counts = np.maximum(last - first + 1, 0).astype(np.int64)
        segment = np.repeat(np.arange(len(starts)), counts)
        line = first[segment] + np.arange(len(segment)) - np.repeat(np.cumsum(counts) - counts, counts)
        start, span = starts[segment], (ends - starts)[segment]
        share = (line - start[:, axis]) / span[:, axis]
        across = start[:, 1 - axis] + share * span[:, 1 - axis]
        for side in (-1, 0):
            if interiors_only:
                nudge = (side + 0.5) * 1e-6 / span[:, axis]
                inside = start + (share + nudge)[:, None] * span
                clear = (np.abs(inside - np.round(inside)) > tiny).all(axis=1) & (np.abs(share + nudge - 0.5) < 0.5)
                found.append(np.floor(inside[clear]))
            else:
                for slack in (-tiny, tiny):
                    cells = np.stack([line + side, np.floor(across + slack)], axis=1)
                    found.append(cells[:, ::-1] if axis else cells)
    return np.concatenate(found)
