"""Draw a scene with Matplotlib."""

import functools
import textwrap
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from yomp._maps.backdrop import BARRIER, WATER
from yomp._maps.scene import MARKER_STYLES, Chart, Scene, compose
from yomp._maps.trails import OFF_WAY, TRAIL
from yomp._questions.matrix import Matrix
from yomp._questions.result import Result
from yomp._runtime.quiet import ignoring
from yomp._text.quantities import counted, length_text, round_levels, shorten, unit_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INK, _FAINT, _WARNING = "#1c2128", "#5a636e", "#9a3b00"
_MARGIN, _KEY_WIDTH, _CHART_HEIGHT, _TALLEST_MAP, _MAP_WIDTHS = 0.35, 2.0, 1.75, 7.5, (6.5, 8.3)  # inches
_BAND_OPACITY = 0.5
_MOST_AT_FULL_SIZE, _MOST_WARNINGS = 100, 4
_MOST_IN_KEY = _MOST_NUMBERED = 16
_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK KR",
    "Malgun Gothic",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "NanumGothic",
)


def draw(result: Result) -> "Figure":
    """A map of a result, as a Matplotlib figure that needs no screen."""
    import matplotlib as mpl
    from matplotlib.figure import Figure

    scene = compose(result)
    west, south, east, north = scene.view.bounds
    aspect = (east - west) / (north - south)
    map_width = float(np.clip(_TALLEST_MAP * aspect, *_MAP_WIDTHS))
    map_height = float(np.clip(map_width / aspect, 3.2, _TALLEST_MAP))
    width = map_width + 2 * _MARGIN + _KEY_WIDTH
    lines = [(" ".join(detail.split()), _FAINT) for detail in scene.details]
    for warning in scene.warnings[:_MOST_WARNINGS]:
        lines += [(line, _WARNING) for line in textwrap.wrap(f"Warning: {warning}", int(13 * width), max_lines=3)]
    if (others := len(scene.warnings) - _MOST_WARNINGS) > 0:
        lines.append((f"And {counted(others, 'more warning')}", _WARNING))
    heading = 0.72 + 0.22 * len(lines)
    below = 4.2 if isinstance(result, Matrix) else _CHART_HEIGHT * len(scene.charts)
    notes = "  ·  ".join(filter(None, [scene.ground.note, scene.caveat]))
    footer = [*textwrap.wrap(notes, int(15 * width)), *filter(None, [scene.credit])]
    height = heading + map_height + below + 0.27 + 0.18 * max(len(footer), 1)

    # Names come from users' files: a dollar sign in one is not mathematics.
    style: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 9.5, "font.family": _fonts()}
    with ignoring(), mpl.rc_context(style):  # threads share Matplotlib's settings too, so they take turns
        figure = Figure((width, height), dpi=130, facecolor="white")

        def box(left: float, top: float, across: float, down: float) -> Any:
            return figure.add_axes((left / width, 1 - (top + down) / height, across / width, down / height))

        def caption(top: float, text: str, **style: Any) -> None:
            figure.text(_MARGIN / width, 1 - top / height, text, va="baseline", **style)

        caption(0.47, scene.title, size=min(16, 100 * width / len(scene.title)), weight="bold", color=_INK)
        for line, (detail, colour) in enumerate(lines):
            caption(0.76 + 0.22 * line, detail, color=colour)
        for line, note in enumerate(reversed(footer)):
            caption(height - 0.15 - 0.18 * line, note, size=8.5, color=_FAINT)
        axes = box(_MARGIN, heading, map_width, map_height)
        _draw_ground(axes, scene)
        _draw_journey(axes, scene)
        _draw_scale(axes, scene)
        _draw_key(axes, scene)
        top = heading + map_height + 0.2
        for index, chart in enumerate(scene.charts):
            _draw_chart(box(_MARGIN + 0.6, top + index * _CHART_HEIGHT, map_width - 0.6, _CHART_HEIGHT - 0.6), chart)
        if isinstance(result, Matrix):
            _draw_costs(box(_MARGIN + 1.4, top, map_width - 1.4, 3.1), result)
    return figure


@functools.cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    return ["DejaVu Sans", *sorted(set(_WIDE_FONTS) & set(get_font_names()))]


def _draw_ground(axes: Any, scene: Scene) -> None:
    from matplotlib.collections import LineCollection
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path
    from matplotlib.transforms import Affine2D

    view, ground = scene.view, scene.ground
    (a, c), (b, d) = view.basis * view.step
    placing = {
        "transform": Affine2D.from_values(a, b, c, d, 0, 0) + axes.transData,
        "extent": (0, view.shape[1], view.shape[0], 0),
    }
    axes.imshow(ground.pixels, interpolation="bilinear" if ground.is_smooth else "nearest", **placing)
    opacity = 1.0 if scene.has_thin_bands else _BAND_OPACITY
    # Each band outlines those inside it too, so with bold outlines the innermost must come last.
    for band in scene.bands[:: -1 if scene.has_thin_bands else 1]:
        if band.rings:
            path = Path.make_compound_path(*(Path(ring, closed=True) for ring in band.rings))
            look: Any = (
                {"linewidth": 1.5, "joinstyle": "round", "zorder": 3.7}
                if scene.has_thin_bands
                else {"linewidth": 0, "zorder": 1}
            )
            axes.add_artist(PathPatch(path, color=band.colour, alpha=opacity, **look))
    axes.add_collection(LineCollection(ground.contours, colors="#4a3a22", linewidths=0.4, alpha=0.4, zorder=2))
    if ground.barriers.any():
        axes.imshow(ground.barrier_pixels, interpolation="nearest", zorder=3, **placing)
    axes.add_collection(LineCollection(scene.trails, colors=TRAIL, linewidths=0.8, alpha=0.75, zorder=3.5))
    west, south, east, north = view.bounds
    axes.set(xlim=(west, east), ylim=(south, north), xticks=[], yticks=[], aspect="equal", anchor="NW")
    axes.spines[:].set_color(_FAINT)
    if ground.values is not None and max(view.shape) <= _MOST_NUMBERED:
        for (row, col), value in np.ndenumerate(ground.values):
            if not ground.barriers[row, col]:
                corner = view.place_samples(np.array([col + 0.06, row + 0.06]))
                axes.text(*corner, f"{value:.3g}", size=7.5, color=_INK, va="top", zorder=3)


def _draw_journey(axes: Any, scene: Scene) -> None:
    from matplotlib.patheffects import withStroke

    halo = [withStroke(linewidth=3, foreground="white")]
    width = 2.2 if sum(len(way.points) for way in scene.ways) < 3000 else 1.0
    for way in scene.ways:
        axes.plot(*way.points.T, color="white", linewidth=width * 1.9, solid_capstyle="round", zorder=4)
        axes.plot(
            *way.points.T, color=way.colour, linewidth=width, dashes=(2.2, 1.3) if way.name == "Back" else (), zorder=5
        )
        for part in way.off_ways:
            axes.plot(*way.points[part].T, color=OFF_WAY, linewidth=width * 1.5, zorder=5.1)
            axes.plot(*way.points[part].T, color=_INK, linewidth=width * 0.6, dashes=(1, 2), zorder=5.2)
    for text, point, is_way, goes_left, goes_below in scene.labels:
        look: dict[str, Any] = {"color": _INK, "style": "italic"} if is_way else {"color": _WARNING, "weight": "bold"}
        look |= {"ha": "right" if goes_left else "left", "va": "center", "path_effects": halo, "size": 8.5}
        leader = {"arrowstyle": "-", "color": look["color"], "linewidth": 0.7, "shrinkB": 0, "relpos": (goes_left, 0.5)}
        offset = (-20 if goes_left else 20, -14 if goes_below else 4)
        axes.annotate(text, point, offset, textcoords="offset points", arrowprops=leader, zorder=5.4, **look)
    _, south, _, north = scene.view.bounds
    for way in scene.ways:
        if way.name == "Chain" and len(way.points) <= 200:
            axes.plot(*way.points.T, "o", color=way.colour, markersize=5, zorder=5)
    counts = Counter(marker.kind for marker in scene.markers)
    for kind, (_, symbol, colour, size) in MARKER_STYLES.items():
        if points := [marker.point for marker in scene.markers if marker.kind == kind]:
            style: dict[str, Any] = {
                "marker": symbol,
                "color": colour,
                "markersize": size * (1 if counts[kind] <= _MOST_AT_FULL_SIZE else 0.45),
                "markeredgecolor": "white",
            }
            axes.plot(*np.transpose(points), linestyle="", zorder=6, **style)
    for marker in scene.markers:
        if marker.number and counts["stop"] <= _MOST_AT_FULL_SIZE:
            axes.text(
                *marker.point,
                marker.number,
                color="white",
                size=7.5,
                weight="bold",
                ha="center",
                va="center_baseline",
                zorder=7,
            )
        if marker.shows_name:
            is_left, is_faint = marker.name_goes_left, marker.kind == "skipped"
            offset = (-9 if is_left else 9, -14 if marker.point[1] > north - (north - south) / 15 else 6)
            style = {"color": _FAINT, "size": 8} if is_faint else {"color": _INK, "size": 9, "weight": "bold"}
            style |= {"ha": "right" if is_left else "left", "path_effects": halo, "textcoords": "offset points"}
            axes.annotate(shorten(marker.name), marker.point, offset, zorder=5.5, **style)


def _draw_scale(axes: Any, scene: Scene) -> None:
    from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

    west, south, east, north = scene.view.bounds
    georef = scene.view.graph.georef
    in_cells = georef.is_bare
    length = max(round_levels(east - west, "m", most=9)[0], 1 if in_cells else 0)
    label = f"{length:g} cell{'s' * (length != 1)}" if in_cells else length_text(length).replace(".0 km", " km")
    bar = AnchoredSizeBar(
        axes.transData, length, label, "lower left", 0.35, 0.6, 3, size_vertical=(north - south) / 200
    )
    bar.patch.set(alpha=0.8, linewidth=0)
    axes.add_artist(bar)
    if georef.is_on_earth:
        arrow = {"arrowstyle": "-|>", "color": _INK, "linewidth": 1.4}
        axes.annotate(
            "N",
            (0.965, 0.98),
            (0, -32),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="center",
            weight="bold",
            arrowprops=arrow,
            zorder=9,
        )


def _draw_key(axes: Any, scene: Scene) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    entries: list[tuple[Any, str]] = []
    for way in scene.ways if len(scene.ways) <= 2 else [scene.ways[0]._replace(name="Route")]:
        entries.append(
            (Line2D([], [], color=way.colour, linewidth=2.2, dashes=(2.2, 1.3) if way.name == "Back" else ()), way.name)
        )
    if any(way.off_ways for way in scene.ways):
        band, dots = Line2D([], [], color=OFF_WAY, linewidth=3.3), Line2D([], [], color=_INK, dashes=(1, 2))
        entries.append(((band, dots), "Off the ways"))
    if scene.trails:
        entries.append((Line2D([], [], color=TRAIL, linewidth=0.8), "Trail or road"))
    for kind, (name, symbol, colour, size) in MARKER_STYLES.items():
        if names := [marker.name for marker in scene.markers if marker.kind == kind]:
            name = names[0] if names[0] in ("Home", "Goal") and kind in ("start", "end") else name
            entries.append((Line2D([], [], marker=symbol, color=colour, markersize=min(size, 9), linestyle=""), name))
    water = np.False_ if scene.ground.water is None else scene.ground.water
    if water.any():
        entries.append((Patch(color=WATER), "Water or other barrier"))
    if (scene.ground.barriers & ~water).any():
        names = (
            ["Barrier or no data", "Too steep, or a barrier"]
            if scene.ground.water is None
            else ["No data", "Too steep, or no data"]
        )
        entries.append((Patch(color=BARRIER), names[scene.view.graph.layers.max_slope is not None]))
    heading = len(entries) + 1
    if 0 < len(scene.bands) <= _MOST_IN_KEY:
        entries += [(Patch(visible=False), ""), (Patch(visible=False), scene.key_title)]
        entries += [
            (
                Patch(facecolor=band.colour, alpha=1 if scene.has_thin_bands else _BAND_OPACITY + 0.15),
                shorten(band.label)[:22],
            )
            for band in scene.bands
        ]
    if entries:
        key = axes.legend(
            *zip(*entries, strict=True), loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, borderaxespad=0
        )
        for text in key.get_texts()[heading : heading + 1]:
            text.set(weight="bold", position=(-48, 0), size=9)


def _draw_chart(axes: Any, chart: Chart) -> None:
    for colour, xs, ys in chart.series:
        axes.plot(xs, ys, color=colour, linewidth=1.6)
    floor, ceiling = axes.get_ylim()
    for xs, ys in chart.off_ways:
        axes.plot(xs, ys, color=OFF_WAY, linewidth=2.6)
        axes.fill_between(xs, floor, ys, color=OFF_WAY, alpha=0.4, linewidth=0)
    for colour, xs, ys in chart.series:
        axes.fill_between(xs, floor, ys, color=colour, alpha=0.12, linewidth=0)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, ylim=(floor, ceiling), xlim=(0, chart.series[-1][1][-1] or 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def _draw_costs(axes: Any, matrix: Matrix) -> None:
    per, unit = (3600, "hours") if matrix.unit == "s" else (1, unit_name(matrix.unit))
    image = axes.imshow(
        np.ma.masked_invalid(matrix.costs / per), cmap="viridis_r", aspect="auto", interpolation="nearest"
    )
    axes.figure.colorbar(image, ax=axes, label=unit, pad=0.02)
    axes.set(xlabel="To", ylabel="From")
    for axis, ends in ((axes.yaxis, matrix._origins), (axes.xaxis, matrix._destinations)):
        if len(ends.names) <= 16:
            slant = {"rotation": 25, "ha": "right"} if axis is axes.xaxis else {}
            axis.set_ticks(range(len(ends.names)), [name[:16] for name in ends.names], size=8, **slant)
