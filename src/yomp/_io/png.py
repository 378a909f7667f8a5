"""A map as a PNG."""

import warnings
from pathlib import Path

from yomp._maps.figure import draw
from yomp._questions.result import Result


def write(result: Result, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        draw(result).savefig(path, format="png")
