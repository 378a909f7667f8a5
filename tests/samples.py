"""Small made-up inputs."""

import warnings
from xml.etree import ElementTree

import naive
import numpy as np
import rasterio
import shapely
from affine import Affine

import yomp

LON_LAT = Affine(0.001, 0, 10, 0, -0.001, 46)


def hills(rows=80, cols=100):
    y, x = np.mgrid[:rows, :cols]
    return (600 + 150 * np.sin(x / 11) * np.cos(y / 14) + 2 * x + y).astype(np.float32)


def save_tif(path, values, transform=LON_LAT, crs="EPSG:4326", then=None, **profile):
    bands = np.reshape(values, (-1, *np.shape(values)[-2:]))
    count, height, width = bands.shape
    profile = {"driver": "GTiff", "count": count, "height": height, "width": width, "dtype": bands.dtype} | profile
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with rasterio.open(path, "w", transform=transform, crs=crs, **profile) as dataset:
            dataset.write(bands)
            if then:
                then(dataset)
    return path


def spiral(side):
    """One corridor that winds in from the top left corner."""
    friction = np.full((side, side), np.inf)
    row = col = 0
    down, across = 0, 1
    for length in [side - 1, *np.repeat(np.arange(side - 1, 0, -2), 2)]:
        for _ in range(length):
            friction[row, col] = 1
            row, col = row + down, col + across
        down, across = across, -down
    return friction


def random_terrain(seed, largest=45, smallest=1, kinds=("friction", "toll", "elevation", "both"), any_angle=False):
    rng = np.random.default_rng(seed)
    shape = rng.integers(smallest, largest, 2)
    weights = [
        rng.uniform(0.1, 10, shape),
        rng.integers(0, 3, shape).astype(float),
        10 ** rng.uniform(-6, 9, shape),
        rng.uniform(1, 2, shape).astype(np.float32),
    ][rng.integers(4)]
    heights = rng.normal(0, 2, shape).cumsum(axis=0)
    kind = rng.choice(kinds)
    layers = {"both": {"friction": weights, "elevation": heights}, "elevation": {"elevation": heights}}.get(
        kind, {str(kind): weights}
    )
    closed = rng.random(shape) < rng.choice([0, 0.1, 0.35])
    closed.flat[rng.integers(closed.size)] = False
    next(iter(layers.values()))[closed] = rng.choice([np.nan, np.inf])
    rules = {"neighbours": int(rng.choice([4, 8, 16])), "diagonals": str(rng.choice(["watertight", "strict", "any"]))}
    if "elevation" in layers and rng.random() < 0.4:
        rules["max_step"] = 6.0
    cell_size = tuple(rng.uniform(20, 40, 2))
    ground = (naive.Lines if any_angle else naive.Graph)(**layers, **rules, cell_size=cell_size)
    rules |= {"neighbours": "any"} if any_angle else {}
    grids = {role: yomp.Grid(layer, cell_size=cell_size) for role, layer in layers.items()}
    cells = sorted(ground.open)
    return yomp.Terrain(**grids, **rules), ground, [cells[at] for at in rng.integers(len(cells), size=4)], rng


def cells_box(terrain, top, left, bottom, right):
    """A polygon over the cells from one corner to the other."""
    corners = np.array(
        [
            rasterio.transform.xy(terrain.transform, *corner, offset="ul")
            for corner in ((top + 0.2, left + 0.2), (bottom + 0.8, right + 0.8))
        ]
    )
    return shapely.box(*corners.min(axis=0), *corners.max(axis=0))


def ways_of(lines):
    """From pairs of a Shapely line and its attributes."""
    import geopandas

    return geopandas.GeoDataFrame([attributes for _, attributes in lines], geometry=[line for line, _ in lines])


def save_town(path, name):
    """OpenStreetMap XML over `hills`: a street from west to east, which bridges a river from north to south."""
    places = [(lon, 45.9605) for lon in (10.0105, 10.049, 10.052, 10.0805)] + [(10.0505, 46.01), (10.0505, 45.9)]
    street = {"highway": "residential", "name": name}
    ways = [((1, 2), street), ((2, 3), street | {"bridge": "yes"}), ((3, 4), street), ((5, 6), {"waterway": "river"})]
    root = ElementTree.Element("osm", version="0.6")
    for number, (lon, lat) in enumerate(places, 1):
        ElementTree.SubElement(root, "node", id=str(number), lon=str(lon), lat=str(lat))
    for number, (nodes, tags) in enumerate(ways, 1):
        way = ElementTree.SubElement(root, "way", id=str(number))
        way.extend(ElementTree.Element("nd", ref=str(node)) for node in nodes)
        way.extend(ElementTree.Element("tag", k=key, v=value) for key, value in tags.items())
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)
    return path
