"""GeoPackage output, in the raster's own CRS, with a layer for each kind of geometry."""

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
                if pyogrio.read_info(path, layer=layer)["features"] != len(chosen):
                    raise OSError("not every feature was stored")
            except RuntimeError as error:
                raise OSError(str(error)) from None


def _layer_of(feature: Feature) -> str | None:
    if feature.properties.get("kind") == "stretch":
        return "stretches"
    return next((layer for layer, kind in LAYERS.items() if kind == feature.geometry.geom_type), None)


def _column(values: list[Any]) -> NDArray[Any]:
    if any(isinstance(value, str) for value in values):
        return np.array(values, object)
    return np.array(values, np.int64 if all(isinstance(value, int) for value in values) else np.float64)
