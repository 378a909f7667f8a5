"""Read trails and roads, and what blocks the ground between them."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from yomp._grid.georeference import as_crs
from yomp._grid.shapes import Shape
from yomp._io.files import as_path, existing, split_layer
from yomp._io.osm import read_osm
from yomp._io.vectors import OSM_SUFFIXES, read_arrays
from yomp._io.way_classes import read_way_classes
from yomp._runtime.errors import InputError, warn
from yomp._runtime.notices import Notice
from yomp._text.quantities import counted
from yomp._ways import osm_barriers
from yomp._ways.classes import from_mapping
from yomp._ways.features import Features, by_title, reject_broken
from yomp._ways.osm_tags import credit_for, packed_keys, with_tags
from yomp._ways.osm_travel import as_grade
from yomp._ways.ways import Ways, as_travel, ways_of


def read_ways(
    path: str | os.PathLike[str],
    *,
    travel: str = "foot",
    classes: str | os.PathLike[str] | Mapping[Any, Any] | None = None,
    max_grade: int | str | None = None,
) -> Ways:
    """Trails and roads for `Terrain(ways=)`, from a vector file, GPX or an OpenStreetMap extract.

    `travel` is "foot", "bike" or "car". `classes` gives speeds in km/h, and modes, to the values of a column or tag:
    a table file, or a mapping such as `{"track": 20, "path": (4, "walk")}`. `max_grade` leaves out trails whose
    `sac_scale` is harder: 1 to 6, "T1" to "T6", or a name such as "mountain_hiking".
    """
    travel, grade = as_travel(travel), None if max_grade is None else as_grade(max_grade)
    file, layer = _located(path)
    paths, table = [file], None
    if isinstance(classes, Mapping):
        table = from_mapping(classes)
    elif classes is not None:
        paths.append(_located(classes)[0])
    features, is_crs_assumed = _read_features(file, layer, ["highway"])
    if classes is not None and table is None:
        table = read_way_classes(classes, {*features.columns, *packed_keys(features)})
    ways = ways_of(features, travel, table, grade)
    warnings = (*ways.lines.warnings, *_crs_warnings(features))
    lines = dataclasses.replace(ways.lines, paths=tuple(paths), is_crs_assumed=is_crs_assumed, warnings=warnings)
    return dataclasses.replace(ways, lines=lines)


def read_barriers(path: str | os.PathLike[str]) -> list[Shape]:
    """Shapes for `Terrain(barriers=)`: all those of a vector file, or OpenStreetMap's water and cliffs."""
    import shapely

    file, layer = _located(path)
    features = _read_features(file, layer, osm_barriers.BLOCKING)[0]
    features = with_tags(features, ("highway", "waterway", "natural"), lambda key, _: key in osm_barriers.TAGS)
    if not (len(features) or features.is_osm):
        raise InputError(f"{file.name} holds no features. Check that it is the right file.")
    used = osm_barriers.blocks(features) if features.is_osm else np.ones(len(features), bool)
    reject_broken(features, used)
    if file.suffix.lower() not in OSM_SUFFIXES and not used.all():
        warn(
            f"{file.name} has OpenStreetMap's tags, by which {counted(int((~used).sum()), 'feature')} of "
            f"{len(used):,} will not block. To make all block, remove its attributes.",
            code="not-all-block",
        )
    for message in _crs_warnings(features):
        warn(message)
    geometries = (osm_barriers.outlines(features) if features.is_osm else features.geometries)[used]
    crs = None if features.crs is None else as_crs(features.crs)
    attributes = {"credit": credit} if (credit := credit_for(features)) else {}
    # An extract of dry ground is no mistake, and an empty list would pass for an empty raster.
    return [Shape(geometry, crs, None, attributes) for geometry in list(geometries) or [shapely.GeometryCollection()]]


def _located(path: Any) -> tuple[Path, str | None]:
    file, layer = split_layer(as_path(path))
    return existing(file), layer


def _read_features(file: Path, layer: str | None, osm_keys: Iterable[str]) -> tuple[Features, bool]:
    if file.suffix.lower() in OSM_SUFFIXES:
        return read_osm(file, layer, osm_keys), False
    crs, geometries, arrays, is_crs_assumed = read_arrays(file, layer)
    source = file.name if layer is None else f"{file.name}#{layer}"
    return Features(source, geometries, by_title(source, arrays, arrays.values()), crs), is_crs_assumed


def _crs_warnings(features: Features) -> list[Notice]:
    if features.crs is not None:
        return []
    return [
        Notice(f"{features.source} has no CRS, so it is taken to be in the raster's own coordinates.", code="no-crs")
    ]
