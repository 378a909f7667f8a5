"""The ground under a map: shaded relief with contours, or the cost of each cell, and the barriers."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._maps.view import Floats, View
from yomp._text.quantities import round_levels

BARRIER, WATER = "#3d4450", "#5f9fd0"
_SMOOTH_FROM = 30  # samples; a smaller grid is shown cell by cell
_PIXELS = 1400
_SUN = np.array([-0.5, 0.5, math.sqrt(0.5)])  # east, north, up: from the north-west


@dataclass(frozen=True)
class Backdrop:
    name: str
    pixels: NDArray[np.uint8]  # RGB, over the view
    is_smooth: bool
    barriers: NDArray[np.bool_]
    contours: list[Floats]
    note: str
    values: NDArray[Any] | None = None  # where it is shown cell by cell
    water: NDArray[np.bool_] | None = None  # those of the barriers that were given as such, on a map of ways

    @property
    def barrier_pixels(self) -> NDArray[np.uint8]:
        """RGBA, over the view."""
        colours = np.array([[0] * 4, *([*bytes.fromhex(colour[1:]), 215] for colour in (BARRIER, WATER))], np.uint8)
        return colours[self.barriers.astype(int) + (0 if self.water is None else self.water)]


def backdrop(view: View) -> Backdrop:
    ground, layers = _ground(view), view.graph.layers
    # Where there are weights, a void in them cannot be told from a barrier.
    if "barriers" not in layers.roles or layers.has_weights or not view.graph.ways:
        return ground
    water = ground.barriers.copy()
    if layers.has_heights and water.any():
        water &= np.isfinite(view.sample(lambda strip: layers.read(strip).heights_in(strip)))
    if layers.max_slope is not None and water.any():
        cells = np.minimum(np.argwhere(water) * view.step + view.step // 2, np.subtract(view.window.shape, 1))
        water[water.copy()] = ~(layers.slopes_at((cells + view.window.corner).astype(np.int64)) > layers.max_slope)
    return replace(ground, water=water)


def _ground(view: View) -> Backdrop:
    layers, rule, georef = view.graph.layers, view.graph.rule, view.graph.georef
    barriers = ~view.sample(lambda strip: layers.read(strip).open_in(strip))
    if not layers.has_heights:
        weights = view.sample(lambda strip: layers.read(strip).weights_in(strip))
        note = f"Darker ground has higher {rule.name}" if not barriers.all() and np.ptp(weights[~barriers]) > 0 else ""
        return Backdrop(rule.name.capitalize(), _ranked(weights), False, barriers, [], note, weights)
    heights = view.sample(lambda strip: layers.read(strip).heights_in(strip)).astype(np.float64)
    known, is_landscape = np.isfinite(heights), georef.placed or rule.is_for_walkers
    if min(heights.shape) < _SMOOTH_FROM or not known.any() or not is_landscape:
        return Backdrop("Heights", _ranked(heights), False, barriers, [], "Darker ground is higher", heights)
    fine = _enlarged(_filled(heights, known), max(_PIXELS // max(heights.shape), 1))
    contours, interval = _contours(view, fine, heights[known])
    note = f"Contours every {interval:g} m" if contours else ""
    return Backdrop("Relief", _relief(view, fine), True, barriers, contours, note)


def _ranked(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Grey by rank, which shows costs that span orders of magnitude as well as those that do not."""
    distinct = np.unique(values[np.isfinite(values)])
    shares = np.searchsorted(distinct, values).clip(max=max(len(distinct) - 1, 0)) / max(len(distinct) - 1, 1)
    return (np.array([250, 249, 244]) - shares[..., None] * 100).astype(np.uint8)


def _filled(heights: Floats, known: NDArray[np.bool_]) -> Floats:
    """Carry heights a little way into voids, so that their rims are not shaded as cliffs."""
    heights = np.where(known, heights, np.nan)
    for _ in range(0 if known.all() else 3):
        padded = np.pad(heights, 1, mode="edge")
        for beside in (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]):
            heights = np.where(np.isnan(heights), beside, heights)
    return np.nan_to_num(heights, nan=float(np.nanmean(heights)))


def _enlarged(heights: Floats, factor: int) -> Floats:
    from PIL import Image

    size = heights.shape[1] * factor, heights.shape[0] * factor
    return np.asarray(Image.fromarray(heights.astype(np.float32)).resize(size, Image.Resampling.LANCZOS), np.float64)


def _relief(view: View, heights: Floats) -> NDArray[np.uint8]:
    per_pixel = view.basis * view.step * view.shape[0] / heights.shape[0]
    gradient = np.stack([np.gradient(heights, axis=axis) for axis in (1, 0)], axis=-1) @ np.linalg.inv(per_pixel)
    # Gentle country is exaggerated until its shape shows.
    gradient *= np.clip(0.55 / max(np.quantile(np.hypot(*gradient[::4, ::4].T), 0.95), 1e-9), 0, 8)
    light = (_SUN[2] - gradient @ _SUN[:2]) / np.sqrt(1 + (gradient**2).sum(axis=-1))
    share = ((heights - heights.min()) / max(np.ptp(heights), 1e-9))[..., None]
    tint = np.array([226, 234, 218]) * (1 - share) + np.array([255, 251, 244]) * share
    return (tint * (0.42 + 0.72 * light.clip(0, 1))[..., None]).clip(0, 255).astype(np.uint8)


def _contours(view: View, fine: Floats, heights: Floats) -> tuple[list[Floats], float]:
    import contourpy

    interval = round_levels(float(np.ptp(heights)), "m", most=18)[0]
    if interval == 0:
        return [], 0.0
    thinned = fine[::2, ::2]
    xs, ys = ((np.arange(count) * 2 + 0.5) * view.shape[0] / fine.shape[0] for count in thinned.shape[::-1])
    generator = contourpy.contour_generator(xs, ys, thinned, line_type="Separate")
    levels = np.arange(math.ceil(heights.min() / interval), heights.max() / interval) * interval
    lines: list[Any] = [line for level in levels for line in generator.lines(level) if len(line) > 12]
    is_noise = sum(map(len, lines)) > thinned.size // 2
    return [] if is_noise else [view.place_samples(line) for line in lines], interval
