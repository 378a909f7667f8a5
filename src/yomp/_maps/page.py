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
from yomp._questions.result import Result, stretch_label

_PAPER = 20_000  # units across the map, so that whole numbers are fine enough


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
    scale = _PAPER / max(east - west, north - south) * np.array([1, -1])

    def on_paper(points: Floats) -> Any:
        return np.rint((points - (west, north)) * scale).astype(int).tolist()

    def outline(lines: list[Floats]) -> str:
        return "".join("M" + " ".join(f"{x},{y}" for x, y in on_paper(line)) for line in lines)

    (a, c), (b, d) = view.basis * view.step * scale[:, None]
    return {
        "title": scene.title,
        "summary": str(result),
        "warnings": scene.warnings,
        "notes": [note for note in (ground.note, scene.caveat) if note],
        "credit": scene.credit,
        "size": on_paper(np.array([east, south])),
        "metresPerUnit": 1 / scale[0],
        "inCells": georef.is_bare,
        "unit": view.graph.unit,
        "placing": [a, b, c, d, *on_paper(np.zeros(2))],
        "shape": view.shape,
        "ground": {"name": ground.name, "image": _image(ground.pixels, ground.is_smooth), "smooth": ground.is_smooth},
        "barriers": _image(ground.barrier_pixels, False) if ground.barriers.any() else None,
        "contours": outline(ground.contours),
        "colours": {"trail": TRAIL, "offWay": OFF_WAY, "water": WATER},
        "hasWater": ground.water is not None and bool(ground.water.any()),
        "trails": outline(scene.trails),
        "labels": [label._asdict() | {"point": on_paper(label.point)} for label in scene.labels],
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
        "markers": [
            marker._asdict() | {"point": on_paper(marker.point), "colour": MARKER_STYLES[marker.kind][2]}
            for marker in scene.markers
        ],
        "charts": [
            {
                "x": chart.x_label,
                "y": chart.y_label,
                "offWays": [{"xs": xs.round(4).tolist(), "ys": ys.round(4).tolist()} for xs, ys in chart.off_ways],
                "series": [
                    {"colour": colour, "xs": xs.round(4).tolist(), "ys": ys.round(4).tolist()}
                    for colour, xs, ys in chart.series
                ],
            }
            for chart in scene.charts
        ],
    }


def _image(pixels: NDArray[np.uint8], is_smooth: bool) -> str:
    from PIL import Image

    kind, buffer = "jpeg" if is_smooth else "png", io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, quality=88)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
