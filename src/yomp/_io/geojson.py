"""GeoJSON output."""

import json
from pathlib import Path

from yomp._io.settings import Settings
from yomp._questions.result import Drawn
from yomp._runtime.errors import warn


def write(result: Drawn, path: Path, settings: Settings) -> None:
    georef = result._graph.georef
    if not georef.is_on_earth:
        warn(
            f"{georef.name} has no CRS on the earth, so {path.name} holds the grid's own x and y, not WGS 84.",
            code="not-wgs84",
        )
    collection = result._collection(settings.features(result, result._features()))
    path.write_text(json.dumps(collection, allow_nan=False) + "\n", encoding="utf-8")
