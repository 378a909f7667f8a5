"""Share the people of the cells that a border crosses among the zones, by area on the population's own grid."""

import numpy as np

from yomp._grid.pieces import nearest_cells
from yomp._grid.shapes import Geometries
from yomp._grid.window import Window
from yomp._questions.people.population import People, Population
from yomp._questions.people.zones import NO_ZONE, PolygonZones, Zones
from yomp._runtime.arrays import Floats, Indices
from yomp._runtime.quiet import ignoring
from yomp._terrain.graph import Graph

_MOST_VERTICES = 64  # of a piece of a zone; each box is cut by whole pieces
_SLIGHT = 1e-6  # as a share of a box; so little is only rounding


def shares_in(
    graph: Graph, window: Window, population: Population, people: People, zones: Zones
) -> tuple[Indices, Indices, Indices, Floats]:
    """Zones to list even if they are empty; and for each share, its home among the people, its zone and its count."""
    import shapely
    from affine import Affine
    from rasterio.features import rasterize

    listed, ids = zones.ids_in(window, people.homes)
    homes = np.arange(len(ids))
    if not (isinstance(zones, PolygonZones) and population.is_raster and len(ids)):
        return listed, homes, ids, people.counts
    frame = shapely.box(window.left - 1, window.top - 1, window.right + 1, window.bottom + 1)
    near = np.flatnonzero(shapely.intersects(zones.outlines, frame))
    if not len(near):
        return listed, homes, ids, people.counts
    with ignoring():  # rasterio changes the warning filters inside
        corner = Affine.translation(window.left, window.top)
        is_crossed = (
            rasterize(shapely.boundary(zones.outlines[near]), window.shape, transform=corner, all_touched=True) > 0
        )
    home_of = np.full(window.shape, -1)
    home_of[at := tuple((nearest_cells(people.homes) - window.corner).T)] = homes
    found = [(homes[whole := ~is_crossed[at]], ids[whole], people.counts[whole])]
    pieces, owners = _pieces(shapely.intersection(zones.outlines[near], frame), near)
    shapely.prepare(pieces)
    for cells, edges, counts in population.parts_of(graph, window, is_crossed & (home_of >= 0)):
        boxes, own = shapely.box(*edges.T[[1, 0, 3, 2]]), home_of[tuple((cells - window.corner).T)]
        piece, box = shapely.STRtree(boxes).query(pieces, "intersects")
        shares, cut = np.ones(len(box)), ~shapely.contains(pieces[piece], boxes[box])
        shares[cut] = shapely.area(shapely.intersection(pieces[piece[cut]], boxes[box[cut]])) / shapely.area(
            boxes[box[cut]]
        ).clip(min=1e-300)
        shares[shares < _SLIGHT] = 0
        totals = np.bincount(box, shares, len(boxes))
        rest = np.where(totals < 1 - 4 * _SLIGHT, 1 - totals, 0)
        shares /= (totals + rest)[box]  # zones may overlap by a sliver
        found += [(own[box], owners[piece], counts[box] * shares), (own, np.full(len(own), NO_ZONE), counts * rest)]
    homes, ids, counts = map(np.concatenate, zip(*found, strict=True))
    return listed, homes[counts > 0], ids[counts > 0], counts[counts > 0]


def _pieces(shapes: Geometries, owners: Indices) -> tuple[Geometries, Indices]:
    """Halve the shapes until each is simple."""
    import shapely

    done = []
    while len(shapes):
        shapes, within = shapely.get_parts(shapes, return_index=True)
        owners, (west, north, east, south) = owners[within], shapely.bounds(shapes).T
        is_large = (shapely.get_num_coordinates(shapes) > _MOST_VERTICES) & (
            np.maximum(east - west, south - north) > 0.01
        )
        done.append((shapes[is_small := ~is_large & (shapely.area(shapes) > 0)], owners[is_small]))
        is_wide, x, y = east - west > south - north, (west + east) / 2, (north + south) / 2
        first = shapely.box(west, north, np.where(is_wide, x, east), np.where(is_wide, south, y))
        second = shapely.box(np.where(is_wide, x, west), np.where(is_wide, north, y), east, south)
        shapes = np.concatenate([shapely.intersection(shapes[is_large], half[is_large]) for half in (first, second)])
        owners = np.tile(owners[is_large], 2)
    pieces, whose = map(np.concatenate, zip(*done, strict=True))
    return pieces, whose
