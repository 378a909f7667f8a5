"""Turn what users give as ways into `Lines`."""

from typing import Any

import numpy as np

from yomp._terrain.modes import as_mode
from yomp._terrain.ways.features import Features, by_title
from yomp._terrain.ways.lines import Lines


def as_lines(given: Any) -> Lines:
    import shapely

    if hasattr(given, "columns"):
        arrays = [given[title].to_numpy(object, na_value=None) for title in given.columns]
        features = Features("the ways", np.asarray(given.geometry), by_title("", given.columns, arrays), given.crs)
    else:
        features = Features("the ways", np.array(given, object).ravel(), {})
    parts, owners = shapely.get_parts(features.geometries, return_index=True)
    number = lambda title: features.converted(title, lambda text: float(text or "nan"), float)[owners]
    flag = lambda title: features.converted(title, lambda text: text.lower() in ("1", "yes", "true"), bool)[owners]
    return Lines(
        coordinates=shapely.get_coordinates(parts),
        starts=np.concatenate([[0], shapely.get_num_coordinates(parts).cumsum()]).astype(np.int64),
        crs=features.crs,
        speeds=number("speed"),
        frictions=number("friction"),
        modes=features.converted("mode", lambda text: as_mode(text or "walk"), np.int8)[owners],
        is_bridge=flag("bridge") | flag("tunnel"),
        is_oneway=flag("oneway"),
        joins_crossings=np.ones(len(parts), bool),
        names=features.texts("name")[owners],
    )
