"""All that keeps its size on a map: markers, labels, the scale bar and the arrow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist

from yomp._maps.furniture import credit_line, north_arrow, scale_bar
from yomp._maps.labels import Labels
from yomp._maps.lettering import INK, lettering
from yomp._maps.pen import Pen
from yomp._maps.placer import Spots
from yomp._maps.scene import Scene
from yomp._maps.view import Floats

_MOST_AVOIDED = 400  # lines


class Overlay(Artist):
    """It is laid out as it is drawn, so nothing overlaps however the axes are resized or zoomed afterwards.

    `frames` are the outlines of other maps, to be lettered in order.
    """

    def __init__(
        self, scene: Scene, *, scale: str = "", credit: str = "", frames: Sequence[tuple[str, Floats]] = ()
    ) -> None:
        super().__init__()
        self.set(zorder=6, in_layout=False)
        self._scene, self._scale, self._credit, self._frames = scene, scale, credit, frames
        self._artists: list[Any] = []

    def get_children(self) -> list[Any]:
        return list(self._artists)

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        with lettering():
            self._artists = sorted(self._lay_out(renderer), key=Artist.get_zorder)
            for artist in self._artists:
                artist.draw(renderer)

    def _lay_out(self, renderer: Any) -> list[Any]:
        axes: Any = self.axes
        pen, scene = Pen(axes, renderer), self._scene
        if (key := axes.get_legend()) and key.get_visible():
            corners = pen.from_pixels(key.get_window_extent(renderer).get_points())
            pen.placer.block(corners.mean(axis=0), corners[1] - corners[0])
        for way in scene.ways[:_MOST_AVOIDED]:
            pen.placer.avoid(pen.on_paper(way.points))
        labels = Labels(pen, scene)
        labels.symbols()
        labels.numbers()
        scale_bar(pen, scene.view, self._scale)
        north_arrow(pen, scene.view)
        if self._credit:
            credit_line(pen, self._credit)
        for name, ring in self._frames:
            _letter_frame(pen, name, pen.on_paper(ring))
        labels.names()
        labels.values()
        return pen.artists


def _letter_frame(pen: Pen, name: str, ring: Floats) -> None:
    """As near to its top left corner as there is room."""
    text, size = pen.measure(name, halo=0, size=10, weight="bold", color="white")
    size += 4
    shares = np.stack(np.meshgrid(*[np.linspace(0, 1, 9)] * 2), axis=-1).reshape(-1, 2)
    centres = ring.min(axis=0) + size / 2 + shares * (np.ptp(ring, axis=0) - size)
    if spot := pen.placer.place(size, Spots(centres, 20 * np.abs(shares - (0, 1)).sum(axis=1))):
        pen.box(spot.centre, size, facecolor=INK)
        pen.write(text, spot)
