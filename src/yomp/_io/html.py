"""A map as one self-contained web page."""

from pathlib import Path

from yomp._io.settings import Settings
from yomp._maps.page import page
from yomp._questions.result import Result


def write(result: Result, path: Path, settings: Settings) -> None:
    path.write_text(page(result), encoding="utf-8")
