"""GeoPackage output, in the raster's own CRS, with a layer for each kind of geometry."""

import contextlib
import errno
import sqlite3
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._grid.features import Feature
from yomp._io.settings import Settings
from yomp._report.report import Report
from yomp._runtime.quiet import ignoring

LAYERS = {"ways": "LineString", "stretches": "LineString", "areas": "MultiPolygon", "points": "Point"}


def write(report: Report, path: Path, settings: Settings) -> None:
    import pyogrio
    import shapely

    features, crs = settings.features(report, report.features), report.georef.crs
    for layer, kind in LAYERS.items():
        if chosen := [feature for feature in features if _layer_of(feature) == layer]:
            fields = list(dict.fromkeys(key for feature in chosen for key in feature.properties))
            columns = [_column([feature.properties.get(field) for feature in chosen]) for field in fields]
            geometries = shapely.to_wkb([feature.geometry for feature in chosen])
            try:
                with ignoring("'crs' was not provided"):
                    options: dict[str, Any] = {
                        "layer": layer,
                        "geometry_type": kind,
                        "crs": crs and crs.to_wkt(),
                        "driver": "GPKG",
                    }
                    if report.credit:
                        options["layer_metadata"] = {"DESCRIPTION": report.credit}
                    pyogrio.raw.write(path, geometries, columns, fields, dataset_options={"VERSION": "1.3"}, **options)
                _check_layer(path, layer, chosen, bool(report.credit))
            except (RuntimeError, sqlite3.Error) as error:
                raise OSError(str(error)) from None


def _check_layer(path: Path, layer: str, features: list[Feature], has_credit: bool) -> None:
    """GDAL only logs a failure to write what it adds on closing: the index, its triggers and the extent."""
    placed = sum(not feature.geometry.is_empty for feature in features)
    wanted = {
        layer: len(features),
        f"rtree_{layer}_geom": placed,
        f"sqlite_master where name in ('rtree_{layer}_geom_delete', 'trigger_delete_feature_count_{layer}')": 2,
        f"gpkg_contents where table_name = '{layer}' and min_x is not null": int(placed > 0),
        f"gpkg_ogr_contents where table_name = '{layer}' and feature_count = {len(features)}": 1,
    }
    if has_credit:
        wanted[f"gpkg_contents where table_name = '{layer}' and description != ''"] = 1
    with contextlib.closing(sqlite3.connect(path)) as database:
        if any(
            database.execute(f"select count(*) from {rows}").fetchone()[0] != count for rows, count in wanted.items()
        ):
            raise OSError(errno.ENOSPC, "not all of it was stored")


def _layer_of(feature: Feature) -> str | None:
    if feature.properties.get("kind") == "stretch":
        return "stretches"
    return next((layer for layer, kind in LAYERS.items() if kind == feature.geometry.geom_type), None)


def _column(values: list[Any]) -> NDArray[Any]:
    if any(isinstance(value, str) for value in values):
        return np.array(values, object)
    return np.array(values, np.int64 if all(isinstance(value, int) for value in values) else np.float64)
