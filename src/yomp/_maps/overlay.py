"""All that keeps its size on a map: markers, labels, the scale bar and the arrow."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist

from yomp._maps.furniture import credit_line, north_arrow, scale_bar
from yomp._maps.labels import Labels
from yomp._maps.lettering import INK, lettering
from yomp._maps.pen import Pen
from yomp._maps.placer import Spots
from yomp._maps.scene import Scene
from yomp._runtime.arrays import Floats

_MOST_AVOIDED = 400  # lines


class Tag(NamedTuple):
    text: str
    box: Floats  # [[west, south], [east, north]]
    near: Floats


class Overlay(Artist):
    """It is laid out as it is drawn, so nothing overlaps however the axes are resized or zoomed afterwards.

    Each of `tags` is written within its box. Labels keep off the journey and off `lines` where they can.
    """

    def __init__(
        self, scene: Scene, *, scale: str = "", credit: str = "", tags: Sequence[Tag] = (), lines: Sequence[Floats] = ()
    ) -> None:
        super().__init__()
        self.set(zorder=6, in_layout=False)
        self._scene, self._scale, self._credit, self._tags = scene, scale, credit, tags
        self._lines = [*(way.points for way in scene.tracks[:_MOST_AVOIDED]), *lines]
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
        for line in self._lines:
            pen.placer.avoid(pen.on_paper(line))
        labels = Labels(pen, scene)
        labels.symbols()
        labels.numbers()
        scale_bar(pen, scene.view, self._scale)
        north_arrow(pen, scene.view)
        if self._credit:
            credit_line(pen, self._credit)
        for tag in self._tags:
            _write_tag(pen, tag)
        labels.names()
        labels.values()
        return pen.artists


def _write_tag(pen: Pen, tag: Tag) -> None:
    text, size = pen.measure(tag.text, halo=0, size=8.5, weight="bold", color="white")
    size, (low, high) = size + 4, pen.on_paper(tag.box)
    shares = np.stack(np.meshgrid(*[np.linspace(0, 1, 13)] * 2), axis=-1).reshape(-1, 2)
    centres = low + size / 2 + 2 + shares * (high - low - size - 4)
    if spot := pen.placer.place(size, Spots(centres, np.hypot(*(centres - pen.on_paper(tag.near)).T) / 5)):
        pen.box(spot.centre, size, facecolor=INK)
        pen.write(text, spot)
