"""Small inputs in metres east and north of one corner, as files for the command."""

from pathlib import Path

import numpy as np
import rasterio
from affine import Affine
from pyproj import Transformer

X0, Y0 = 500000, 5200000
_TO_LONLAT = Transformer.from_crs(32632, 4326, always_xy=True)


def lonlat(x, y):
    return _TO_LONLAT.transform(X0 + x, Y0 + y)


def at(x, y):
    return "{:.7f},{:.7f}".format(*lonlat(x, y))


def tif(name, values, cell=20, **more):
    values = np.asarray(values)
    transform = Affine(cell, 0, X0, 0, -cell, Y0 + cell * len(values))
    with rasterio.open(
        name, "w", "GTiff", *values.shape[::-1], 1, "EPSG:32632", transform, values.dtype, **more
    ) as out:
        out.write(values, 1)
    return name


def flat(cell=20, shape=(50, 100)):
    return tif("flat.tif", np.full(shape, 500.0, "float32"), cell)


def shapes(name, *geometries):
    import geopandas

    geopandas.GeoSeries(geometries, crs=32632).translate(X0, Y0).to_file(name)
    return name


def osm(name, ways, node_tags=None, relations=""):
    """Ways are (points, tags), numbered from 1. Equal points are one node."""
    node_tags = node_tags or {}
    points = dict.fromkeys([*(point for points, _ in ways for point in points), *node_tags])
    ids = {point: number for number, point in enumerate(points, 1)}

    def tags(pairs):
        return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in pairs.items())

    text = '<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">\n'
    for point, number in ids.items():
        lon, lat = lonlat(*point[:2])
        text += (
            f'<node id="{number}" version="1" lon="{lon:.7f}" lat="{lat:.7f}">{tags(node_tags.get(point, {}))}</node>\n'
        )
    for number, (points, pairs) in enumerate(ways, 1):
        nodes = "".join(f'<nd ref="{ids[point]}"/>' for point in points)
        text += f'<way id="{number}" version="1">{nodes}{tags(pairs)}</way>\n'
    Path(name).write_text(text + relations + "</osm>\n", encoding="utf-8")
    return name


def route(cli, start, goal, more="", dem="flat.tif", status=0):
    return cli(f"route --elevation {dem} --from {at(*start)} --to {at(*goal)} {more} --json", status=status)
