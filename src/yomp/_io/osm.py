"""Read OpenStreetMap extracts. GDAL decodes them, and builds their lines and areas."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from yomp._grid.georeference import WGS84
from yomp._io.vectors import decoding, read_layer
from yomp._runtime.errors import InputError
from yomp._ways.features import Features

# The tags that GDAL gives a column in each layer. It packs the others into `other_tags`.
_LAYERS = {"lines": ("highway", "waterway"), "multipolygons": ("natural", "landuse")}


def read_osm(file: Path, layer: str | None, keys: Iterable[str]) -> Features:
    """The lines and areas that have any of some tags."""
    if layer is not None and layer not in _LAYERS:
        raise InputError(f"{file.name} is an OpenStreetMap extract, which needs no layer. Leave out #{layer}.")
    # GDAL's own index needs rising ids, which a file saved by an editor does not have.
    options = {"USE_CUSTOM_INDEXING": "NO"} if file.suffix.lower() == ".osm" else {}
    geometries, tables = [], []
    for name in [layer] if layer else _LAYERS:
        tests = (f'"{key}" IS NOT NULL' if key in _LAYERS[name] else f"other_tags LIKE '%\"{key}\"=>%'" for key in keys)
        with decoding(file, fields=False):
            columns = ["name", "other_tags", *_LAYERS[name]]
            _, found, table = read_layer(file, name, columns=columns, where=" OR ".join(tests), **options)
        # So that a tag is found in one place, whichever layer it came from.
        packed = np.array([text or "" for text in table.pop("other_tags")], object)
        for key in _LAYERS[name]:
            packed += np.array([f',"{key}"=>"{value}"' if value else "" for value in table[key]], object)
        geometries.append(found)
        tables.append({"name": table["name"], "other_tags": packed})
    joined = {title: np.concatenate([table[title] for table in tables]) for title in tables[0]}
    return Features(file.name, np.concatenate(geometries), joined, WGS84, is_osm=True)
