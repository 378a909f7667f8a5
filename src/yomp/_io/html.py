"""A map as one self-contained web page."""

from pathlib import Path

from yomp._io.settings import Settings
from yomp._maps.web.data import page_data
from yomp._maps.web.document import document
from yomp._report.report import Report


def write(report: Report, path: Path, settings: Settings) -> None:
    path.write_bytes(document(page_data(report)).encode(errors="replace"))
