"""Recognise OpenStreetMap's tags in whatever format they come, and give each a column."""

import dataclasses
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._ways.features import Features
from yomp._ways.osm_travel import HIGHWAYS

CREDIT = "© OpenStreetMap contributors"
_PAIR = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')
_TELLING = {
    "highway": HIGHWAYS,
    "waterway": {"river", "stream", "canal", "riverbank", "ditch", "drain"},
    "natural": {"water", "cliff", "coastline"},
}
_GEOFABRIK = {
    "highway": {kind: kind for kind in HIGHWAYS} | {f"track_grade{grade}": "track" for grade in range(1, 6)},
    "waterway": {kind: kind for kind in _TELLING["waterway"]},
    "natural": {"water": "water", "reservoir": "water", "dock": "water", "cliff": "cliff"},
}


def packed_keys(features: Features) -> set[str]:
    """The tags that GDAL has packed into `other_tags`."""
    return {key for packed in set(features.texts("other_tags")) for key, _ in _PAIR.findall(packed)}


def with_tags(features: Features, telling: tuple[str, ...], is_wanted: Callable[[str, str], bool]) -> Features:
    """Unpack the tags whose key and value are wanted. The data is OpenStreetMap's if a `telling` tag shows it."""
    columns = dict(features.columns)
    if "osm_id" in columns and "fclass" in columns:
        columns = _from_geofabrik(features) | {
            title: column for title, column in columns.items() if title not in ("oneway", "bridge", "tunnel")
        }
    unpacked: dict[str, NDArray[Any]] = {}
    for index, packed in enumerate(columns.pop("other_tags", ())):
        for key, value in _PAIR.findall(packed) if isinstance(packed, str) else ():
            if key not in columns and is_wanted(key, value):
                if key not in unpacked:
                    unpacked[key] = np.full(len(features), None, object)
                unpacked[key][index] = value
    tagged = dataclasses.replace(features, columns=columns | unpacked)
    is_osm = features.is_osm or any(tagged.are(key, _TELLING[key]).any() for key in telling)
    return dataclasses.replace(tagged, is_osm=is_osm)


def credit_for(features: Features) -> str:
    return CREDIT if features.is_osm or {"osm_id", "osm_way_id", "osmid"} & features.columns.keys() else ""


def _from_geofabrik(features: Features) -> dict[str, NDArray[Any]]:
    """Its Shapefiles have one `fclass` for the main tag, and letters for the rest."""

    def mapped(title: str, values: dict[str, str]) -> NDArray[Any]:
        return features.converted(title, lambda text: values.get(text, ""), object)

    return {key: mapped("fclass", values) for key, values in _GEOFABRIK.items()} | {
        "oneway": mapped("oneway", {"F": "yes", "T": "-1", "B": "no"}),
        "bridge": mapped("bridge", {"T": "yes"}),
        "tunnel": mapped("tunnel", {"T": "yes"}),
    }
