"""A map as a PNG."""

from pathlib import Path

from yomp._io.settings import Settings
from yomp._maps.figure import draw
from yomp._maps.lettering import MISSING_GLYPHS
from yomp._report.report import Report
from yomp._runtime.quiet import ignoring


def write(report: Report, path: Path, settings: Settings) -> None:
    figure = draw(report)
    with ignoring(*MISSING_GLYPHS):
        figure.savefig(path, format="png", metadata={"Copyright": report.credit} if report.credit else None)
