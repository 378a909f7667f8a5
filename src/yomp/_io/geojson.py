"""GeoJSON output."""

import json
from pathlib import Path

from yomp._io.settings import Settings
from yomp._report.report import Report
from yomp._runtime.errors import warn


def write(report: Report, path: Path, settings: Settings) -> None:
    georef = report.georef
    if not georef.is_on_earth:
        warn(
            f"{georef.name} has no CRS on the earth, so {path.name} holds the grid's own x and y, not WGS 84.",
            code="not-wgs84",
        )
    collection = report.collection(settings.features(report, report.features))
    path.write_text(json.dumps(collection, allow_nan=False) + "\n", encoding="utf-8")
