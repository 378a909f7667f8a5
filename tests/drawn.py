"""Measure drawn figures, and make up results to draw."""

import itertools

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from yomp._maps.lettering import MISSING_GLYPHS
from yomp._maps.overlay import Overlay
from yomp._report.report import Context, Report
from yomp._runtime.notices import Notice
from yomp._runtime.quiet import ignoring
from yomp._terrain.terrain import graph_of


class Planned(Report):
    graph = title = details = waypoints = tracks = shading = None

    def __init__(self, terrain, notices=(), plots=(), **parts):
        self.context, self.plots = Context(notices=tuple(map(Notice, notices))), list(plots)
        vars(self).update({"graph": graph_of(terrain), "title": "A plan", "details": [], "waypoints": [], "tracks": []})
        vars(self).update(parts)

    @property
    def charts(self):
        return super().charts + self.plots


def render(figure):
    with ignoring(*MISSING_GLYPHS):
        FigureCanvasAgg(figure).draw()
    return figure


def texts_of(figure, ticks=True):
    texts = list(figure.texts)
    for axes in figure.axes:
        texts += [*axes.texts, *(axes.get_legend().get_texts() if axes.get_legend() else [])]
        texts += [text for overlay in axes.findobj(Overlay) for text in overlay.findobj(Text)]
        for axis in (axes.xaxis, axes.yaxis) if ticks else ():
            low, high = sorted(axis.get_view_interval())
            shown = [tick for tick in axis.get_major_ticks() + axis.get_minor_ticks() if low <= tick.get_loc() <= high]
            texts += [axis.label, *(label for tick in shown for label in (tick.label1, tick.label2))]
    return [text for text in texts if text.get_visible() and text.get_text()]


def overlay_texts(axes):
    return [text.get_text() for text in axes.findobj(Overlay)[0].findobj(Text)]


def assert_legible(figure, ticks=True):
    with ignoring(*MISSING_GLYPHS):
        boxes = {text: text.get_window_extent() for text in texts_of(render(figure), ticks)}
    for (one, box), (other, beside) in itertools.combinations(boxes.items(), 2):
        assert not box.padded(-0.5).overlaps(beside), (one, other)
    for text, box in boxes.items():
        assert figure.bbox.count_contains(box.corners()) == 4, text
    for overlay in figure.findobj(Overlay):
        symbols = [
            Bbox([centre - half, centre + half])
            for line in overlay.findobj(Line2D)
            if line.get_marker() != "None" and (half := line.get_markersize() * figure.dpi / 144) > figure.dpi / 30
            for centre in line.get_transform().transform(line.get_xydata())
        ]
        furniture = [
            part.get_window_extent() for part in overlay.get_children() if part.get_gid() in ("scale bar", "arrow")
        ]
        assert furniture
        for text in overlay.findobj(Text):
            box = boxes[text].padded(-1)
            assert overlay.axes.bbox.count_contains(box.corners()) == 4, text
            under = [symbol for symbol in symbols + furniture if symbol.overlaps(box)]
            is_number = text.get_color() == "white" and text.get_text().isdigit()
            assert len(under) == is_number, text
        assert not any(symbol.overlaps(part) for symbol in symbols for part in furniture)


def colour_at(axes, point):
    x, y = axes.transData.transform(point)
    pixels = np.asarray(axes.figure.canvas.buffer_rgba())
    return pixels[int(len(pixels) - y), int(x), :3].astype(int)
