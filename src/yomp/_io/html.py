"""A map as one self-contained web page."""

from pathlib import Path

from yomp._io.settings import Settings
from yomp._maps.web.data import page_data
from yomp._maps.web.document import document
from yomp._questions.result import Result


def write(result: Result, path: Path, settings: Settings) -> None:
    path.write_bytes(document(page_data(result, settings.start)).encode(errors="replace"))
