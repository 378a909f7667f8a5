"""A scene as one web page that needs no network. Users' text reaches it only as JSON, and then as text nodes."""

import base64
import html
import io
import json
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._maps.backdrop import WATER
from yomp._maps.scene import MARKER_STYLES, Scene, compose
from yomp._maps.trails import OFF_WAY, TRAIL
from yomp._maps.view import Floats
from yomp._maps.zones import BORDER
from yomp._questions.result import Result, stretch_label
from yomp._text.quantities import shorten

_PAPER = 20_000  # units across the map, so that whole numbers are fine enough
_NAME_ROOM, _MOST_NAMES = (0.3, 0.04), 30  # the former is across and down, as shares of the map


def page(result: Result) -> str:
    scene = compose(result)
    data = json.dumps(_describe(scene, result), allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    template, script = (
        resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.js")
    )
    head, middle, tail = template.replace("/*script*/", script).replace("/*data*/", "/*title*/").split("/*title*/")
    return head + html.escape(scene.title) + middle + data + tail


def _describe(scene: Scene, result: Result) -> dict[str, Any]:
    view, ground, georef = scene.view, scene.ground, scene.view.graph.georef
    west, south, east, north = view.bounds
    scale = _PAPER / view.size.max() * view.metres * (1, -1)

    def on_paper(points: Floats) -> Any:
        return np.rint((points - (west, north)) * scale).astype(int).tolist()

    def outline(lines: list[Floats]) -> str:
        return "".join("M" + " ".join(f"{x},{y}" for x, y in on_paper(line)) for line in lines)

    (a, c), (b, d) = view.basis * scale[:, None]
    labels, markers = _lettered(scene)
    return {
        "title": scene.title,
        "summary": str(result),
        "warnings": scene.warnings,
        "notes": [note for note in (ground.note, scene.caveat) if note],
        "credit": scene.credit,
        "size": on_paper(np.array([east, south])),
        "metresPerUnit": view.metres[0] / scale[0],
        "inCells": georef.is_bare,
        "unit": view.graph.unit,
        "placing": [a, b, c, d, *on_paper(view.place_samples(np.zeros(2)))],
        "shape": view.shape,
        "ground": {"name": ground.name, "image": _image(ground.pixels, ground.is_smooth), "smooth": ground.is_smooth},
        "barriers": _image(ground.barrier_pixels, False) if ground.barriers.any() else None,
        "contours": outline([contour.points for contour in ground.contours]),
        "colours": {"trail": TRAIL, "offWay": OFF_WAY, "water": WATER, "border": BORDER},
        "hasWater": ground.water is not None and bool(ground.water.any()),
        "trails": outline(scene.trails),
        "borders": outline(scene.borders),
        "labels": [label | {"point": on_paper(label["point"])} for label in labels],
        "thinBands": scene.has_thin_bands,
        "keyTitle": scene.key_title,
        "bands": [{"label": band.label, "colour": band.colour, "path": outline(band.rings)} for band in scene.bands],
        "ways": [
            {
                "name": way.name,
                "colour": way.colour,
                "points": on_paper(way.points),
                "spent": way.spent.round(3).tolist(),
                "offWays": outline([way.points[part] for part in way.off_ways]),
            }
            for way in scene.ways
        ],
        "stretches": [
            {"text": stretch_label(stretch), "start": round(track.departure + stretch.start, 3)}
            for track, stretch in result._stretches()
        ],
        "markers": [marker | {"point": on_paper(marker["point"])} for marker in markers],
        "charts": [
            {
                "x": chart.x_label,
                "y": chart.y_label,
                "along": chart.along,
                "offWays": [{"xs": xs.round(4).tolist(), "ys": ys.round(4).tolist()} for xs, ys in chart.off_ways],
                "series": [
                    {"colour": colour, "xs": xs[known].round(4).tolist(), "ys": ys[known].round(4).tolist()}
                    for colour, xs, ys, *_ in chart.series
                    if (known := np.isfinite(xs + ys)).any()
                ],
            }
            for chart in scene.charts
        ],
    }


def _lettered(scene: Scene) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The labels and markers. A name is shown if no other is near, since its size in a browser is not known."""
    west, south, east, north = scene.view.bounds
    room, taken = np.multiply(_NAME_ROOM, (east - west, north - south)), list[Floats]()

    def claim(point: Floats) -> bool:
        if len(taken) == _MOST_NAMES or (np.abs(np.reshape(taken, (-1, 2)) - point) < room).all(axis=1).any():
            return False
        if not (west <= point[0] <= east and south <= point[1] <= north):
            return False
        taken.append(point)
        return True

    markers = [
        marker._asdict()
        | {"colour": MARKER_STYLES[marker.kind].colour, "name_goes_left": bool(marker.point[0] > east - room[0])}
        | {"shows_name": claim(marker.point)}
        for marker in scene.markers
    ]
    labels = []
    for text, kind, line in scene.labels:
        if (point := next(filter(claim, np.roll(line, len(line) // 2, axis=0)), None)) is not None:
            side = {"is_way": kind in ("way", "zone"), "goes_left": bool(point[0] > east - room[0])}
            labels.append({"text": shorten(text), "point": point} | side)
    return labels, markers


def _image(pixels: NDArray[np.uint8], is_smooth: bool) -> str:
    from PIL import Image

    kind, buffer = "jpeg" if is_smooth else "png", io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, quality=88)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
