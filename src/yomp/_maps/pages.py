"""Sheets of paper that are filled from the top down. Lengths are in points."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from yomp._maps.lettering import FAINT, INK, wrap

# A4, with margins that also leave everything on US Letter when it is printed at full size.
WIDTH, HEIGHT = 595.3, 841.9
LEFT, RIGHT, TOP, BOTTOM = 34.0, WIDTH - 34.0, 46.0, HEIGHT - 60.0
LEADING = 1.28


class Pages:
    """`top` is how far down the last page has been filled."""

    def __init__(self) -> None:
        self.figures: list[Figure] = []
        self.turn()

    def turn(self) -> None:
        self.figures.append(Figure((WIDTH / 72, HEIGHT / 72), dpi=72, facecolor="white"))
        self.top = TOP

    def make_room(self, height: float) -> bool:
        """Whether the page had to be turned."""
        if is_full := self.top + height > BOTTOM:
            self.turn()
        return is_full

    def text(self, left: float, top: float, words: str, size: float, **style: Any) -> None:
        figure = self.figures[-1]
        looks: dict[str, Any] = {"color": INK, "size": size} | style
        for number, line in enumerate(words.splitlines()):
            figure.text(left, top + size * (1 + LEADING * number), line, transform=_from_top(figure), **looks)

    def paragraph(self, words: str, size: float = 9, weight: str = "normal", colour: str = INK) -> None:
        if lines := wrap(words, RIGHT - LEFT, size, weight, most=5):
            self.make_room(height := len(lines.splitlines()) * size * LEADING + 2)
            self.text(LEFT, self.top, lines, size, weight=weight, color=colour)
            self.top += height

    def band(self, top: float, height: float, colour: str) -> None:
        figure = self.figures[-1]
        looks: dict[str, Any] = {"transform": _from_top(figure), "facecolor": colour, "linewidth": 0, "zorder": 0}
        figure.add_artist(Rectangle((LEFT, top), RIGHT - LEFT, height, **looks))

    def axes(self, left: float, top: float, width: float, height: float) -> Any:
        return self.figures[-1].add_axes((left / WIDTH, 1 - (top + height) / HEIGHT, width / WIDTH, height / HEIGHT))

    def finish(self, footer: str) -> list[Figure]:
        for number, figure in enumerate(self.figures, 1):
            looks: dict[str, Any] = {"transform": _from_top(figure), "size": 7, "color": FAINT}
            figure.text(LEFT, BOTTOM + 14, wrap(footer, RIGHT - LEFT - 70, 7, most=1), **looks)
            figure.text(RIGHT, BOTTOM + 14, f"Page {number} of {len(self.figures)}", ha="right", **looks)
        return self.figures


def _from_top(figure: Figure) -> Any:
    return Affine2D().scale(1 / WIDTH, -1 / HEIGHT).translate(0, 1) + figure.transFigure
