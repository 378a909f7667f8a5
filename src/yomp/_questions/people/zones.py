"""Districts to count people in: polygons, or a raster of ids."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from yomp._grid.contours import placed, polygons_by_label, polygons_of
from yomp._grid.georeference import Georeference
from yomp._grid.grid import Grid, as_grid
from yomp._grid.pieces import nearest_cells
from yomp._grid.shapes import Geometries, Shape, as_shapes, outlines_in_cells
from yomp._grid.warping import warp
from yomp._grid.window import Window
from yomp._questions.people.population import check_placed
from yomp._runtime.arrays import Floats, Indices
from yomp._runtime.errors import InputError, notice_of, warn
from yomp._runtime.quiet import ignoring
from yomp._text.quantities import plain_text

_MOST_ZONES, _MOST_EDGES = 200_000, 1_000_000  # the latter are those between the cells of a raster of zones
NO_ZONE = np.iinfo(np.int64).max
_NAME_TITLE = re.compile(r"name|^(nom|nombre|nome|label|title|zone|district|region|county|이름)$|^adm\d_[a-z]{2}$")
_ID_TITLE = re.compile(r"(^|_)(id|code|cat)$")
# A sliver is narrower than half a cell or than this share of the smaller zone's width, and takes little of its area.
_SLIVER_WIDTH, _SLIVER_AREA = 0.005, 0.1


@dataclass(frozen=True)
class PolygonZones:
    """A zone's id is its index. The first has any sliver that two share."""

    georef: Georeference
    outlines: Geometries  # x is the column and y the row
    names: Sequence[str]

    def ids_in(self, window: Window, homes: Floats) -> tuple[Indices, Indices]:
        """Zones to list even if nobody lives in them, and the zone of each home in a window."""
        import shapely
        from affine import Affine
        from rasterio.features import rasterize

        tree = shapely.STRtree(self.outlines)
        near = np.sort(tree.query(shapely.box(window.left, window.top, window.right, window.bottom)))[::-1]
        ids, is_centre = np.full(len(homes), NO_ZONE), (homes % 1 == 0).all(axis=1)
        if len(near) and is_centre.any():
            shapes, corner = (
                zip(self.outlines[near], near + 1, strict=True),
                Affine.translation(window.left, window.top),
            )
            with ignoring():  # rasterio changes the warning filters inside
                burnt = rasterize(shapes, window.shape, transform=corner, dtype="int32")
            found = burnt[tuple((nearest_cells(homes[is_centre]) - window.corner).T)].astype(np.int64)
            ids[is_centre] = np.where(found > 0, found - 1, NO_ZONE)
        others = np.flatnonzero(~is_centre)
        points = shapely.STRtree(shapely.points(homes[others, ::-1] + 0.5))
        zones, members = points.query(self.outlines[near], "intersects")
        np.minimum.at(ids, others[members], near[zones])
        return np.arange(len(self.names) * (window.corner == (0, 0))), ids

    def name(self, zone: int) -> str:
        return self.names[zone]

    def polygons(self, ids: Indices) -> list[Any]:
        return [polygons_of(placed(outline, self.georef)) for outline in self.outlines[ids]]


@dataclass(frozen=True)
class RasterZones:
    """Each value is a zone, 0 too."""

    grid: Grid  # on the terrain's cells

    def ids_in(self, window: Window, homes: Floats) -> tuple[Indices, Indices]:
        values = self.grid._read(window)
        distinct = np.unique(values[~np.isnan(values)]).astype(np.float64)
        for value in distinct[(distinct != distinct.round()) | (np.abs(distinct) > 2**53)][:1]:
            raise InputError(
                f"The raster of zones has {value:.10g}, which is no id. Number the zones with whole numbers, "
                "and tag any value that means no data."
            )
        own = values[tuple((nearest_cells(homes) - window.corner).T)]
        return distinct.astype(np.int64), np.where(np.isnan(own), NO_ZONE, np.nan_to_num(own).astype(np.int64))

    def name(self, zone: int) -> str:
        return str(zone)

    def polygons(self, ids: Indices) -> list[Any]:
        values, georef = self.grid.values, self.grid._georef
        labels = np.where(np.isnan(values), -1, np.searchsorted(ids, values))
        return polygons_by_label(labels, georef.window, len(ids), georef)


Zones = PolygonZones | RasterZones


def gather_zones(georef: Georeference, given: Any) -> Zones:
    if isinstance(given, Zones):  # a command checks them before the search
        return given
    if (shapes := as_shapes(given)) is not None:
        return _from_shapes(georef, shapes)
    if hasattr(type(given), "polygons"):
        raise InputError(
            f"zones must be polygons or a raster of ids. Give the .polygons of the {type(given).__name__}."
        )
    if isinstance(given, str | dict) or hasattr(given, "__fspath__") or (isinstance(given, list) and not given):
        raise InputError("zones must be polygons, such as a GeoDataFrame, or a raster of ids. Load a file first.")
    own = (grid := as_grid(given, "zones"))._georef
    check_placed(own, georef, "zones")
    if not (own.placed and georef.placed) or own.matches(georef):
        return RasterZones(grid._with_georef(georef))
    try:
        warped = RasterZones(warp(grid, georef))
    except InputError as error:
        raise InputError(notice_of(error).after("zones: ")) from None
    return _outlined(grid, georef) or warped


def _outlined(grid: Grid, georef: Georeference) -> PolygonZones | None:
    """A raster of ids on a grid of its own, whose zones need not follow the terrain's cells. None if too intricate."""
    import shapely

    own = grid._georef
    if own.window.size <= 16 * _MOST_EDGES:
        ids, _ = (zones := RasterZones(grid)).ids_in(own.window, np.empty((0, 2)))
        edges = sum(np.count_nonzero(np.diff(np.nan_to_num(grid.values, nan=-1), axis=axis)) for axis in (0, 1))
        if edges <= _MOST_EDGES and 0 < len(ids) <= _MOST_ZONES:
            outlines = outlines_in_cells([Shape(polygon, own.crs) for polygon in zones.polygons(ids)], georef)
            outlines = np.array(
                [polygons_of(each) for each in shapely.make_valid(outlines, method="structure")], object
            )
            is_on = shapely.area(shapely.intersection(outlines, shapely.box(0, 0, *georef.shape[::-1]))) > 0
            return PolygonZones(georef, outlines[is_on], list(map(str, ids[is_on])))
    warn(
        "The raster of zones is too large to share people by area, "
        "so each cell of the terrain counts in the zone at its centre.",
        code="zones-by-centre",
    )
    return None


def _from_shapes(georef: Georeference, shapes: Sequence[Shape]) -> PolygonZones:
    import shapely

    if len(shapes) > _MOST_ZONES:
        raise InputError(
            f"There are {len(shapes):,} zones, and the limit is {_MOST_ZONES:,}. Merge them, or give a raster of ids."
        )
    names = zone_names(shapes)
    for name, shape in zip(names, shapes, strict=True):
        if shape.geometry is None or shapely.get_dimensions(shape.geometry) != 2:
            kind = "empty" if shape.geometry is None else f"a {shape.geometry.geom_type}"
            raise InputError(f"The zone {name!r} is {kind}, and must be a polygon. Correct or remove it.")
    valid = shapely.make_valid(outlines_in_cells(shapes, georef), method="structure", keep_collapsed=False)
    outlines = np.array([polygons_of(outline) for outline in valid], object)
    clipped = shapely.intersection(outlines, shapely.box(0, 0, *georef.shape[::-1]))
    areas = shapely.area(clipped)
    if not areas.any():
        raise InputError(f"The zones miss {georef.name}. Check their CRS, and both extents with `yomp info`.")
    if lost := [names[index] for index in np.flatnonzero(areas == 0)]:
        listed = ", ".join(lost[:5]) + ", ..." * (len(lost) > 5)
        warn(
            f"{len(lost):,} of the {len(names):,} zones miss {georef.name}, and are given no people: {listed}.",
            code="zones-outside",
        )
    tree = shapely.STRtree(clipped)  # asked zone by zone, so that a heap of them is refused at the first
    for one, other in (
        (one, other) for one, zone in enumerate(clipped) for other in np.sort(tree.query(zone, "intersects"))
    ):
        if one < other and (common := clipped[one] & clipped[other]).area > 0:
            smaller = min(areas[one], areas[other])
            width = max(0.5, _SLIVER_WIDTH * math.sqrt(smaller))
            if common.area > _SLIVER_AREA * smaller or not common.buffer(-width / 2).is_empty:
                raise InputError(
                    f"The zones {names[one]!r} and {names[other]!r} overlap, by {common.area / smaller:.1%} of the "
                    "smaller, so people would count twice. Give one level of districts, or cut one out of the other."
                )
    return PolygonZones(georef, outlines, names)


def zone_names(shapes: Sequence[Shape]) -> list[str]:
    """From `name`, or else the column that best tells the zones apart: one titled like a name, any text, or an id."""
    ranked = []
    for title in dict.fromkeys(title for shape in shapes for title in shape.attributes):
        values = [shape.attributes.get(title) for shape in shapes]
        distinct = {value for value in values if isinstance(value, str | int | float)}
        is_text = any(isinstance(value, str) for value in distinct)
        is_name = bool(_NAME_TITLE.search(title)) and len(distinct) > len(shapes) / 2
        if title == "name" or is_name or (len(distinct) == len(shapes) and (is_text or _ID_TITLE.search(title))):
            ranked.append(((title == "name" and is_name, is_name, is_text, len(distinct)), values))
    chosen = max(ranked, key=lambda entry: entry[0])[1] if ranked else [None] * len(shapes)
    texts = ("" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value) for value in chosen)
    return [plain_text(text) or f"Zone {at}" for at, text in enumerate(texts, 1)]
