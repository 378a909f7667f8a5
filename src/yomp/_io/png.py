"""A map as a PNG."""

from pathlib import Path

from yomp._io.settings import Settings
from yomp._maps.figure import draw
from yomp._maps.lettering import MISSING_GLYPHS
from yomp._questions.result import Result
from yomp._runtime.quiet import ignoring


def write(result: Result, path: Path, settings: Settings) -> None:
    figure = draw(result)
    with ignoring(*MISSING_GLYPHS):
        figure.savefig(path, format="png", metadata={"Copyright": result._credit} if result._credit else None)
