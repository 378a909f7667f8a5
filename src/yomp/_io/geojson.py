"""GeoJSON output."""

import json
from pathlib import Path

from yomp._questions.result import Drawn
from yomp._runtime.errors import warn


def write(result: Drawn, path: Path) -> None:
    georef = result._graph.georef
    if not georef.is_on_earth:
        warn(f"{georef.name} has no CRS on the earth, so {path.name} holds the grid's own x and y, not WGS 84.")
    path.write_text(json.dumps(result.__geo_interface__, allow_nan=False) + "\n", encoding="utf-8")
