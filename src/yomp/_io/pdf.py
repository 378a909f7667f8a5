"""PDF output: for a walk its card and maps, and for any other result its picture."""

from pathlib import Path

from matplotlib.backends.backend_pdf import PdfPages

from yomp._io.settings import Settings
from yomp._maps.figure import draw
from yomp._maps.lettering import lettering
from yomp._maps.plan import plan_pages
from yomp._questions.result import CARD, Result

_DPI = 100  # of the relief; lines and text are vectors


def write(result: Result, path: Path, settings: Settings) -> None:
    figures = plan_pages(result, settings.start) if CARD in result._OFFERS else [draw(result)]
    about = {"Title": result._caption()[0], "Creator": "yomp", "Subject": result._credit or None}
    with lettering(), PdfPages(path, metadata=about) as document:
        for figure in figures:
            document.savefig(figure, dpi=_DPI)
