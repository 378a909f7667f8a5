"""What travel at any angle costs in time and memory."""

import functools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import rasters
from measuring import DATA, Row, compare, labelled, optional
from searches import SIDE, peak

import yomp

skfmm = optional("skfmm")


def _surface(layers: dict[str, Any], source: tuple[int, int], neighbours: Any) -> Any:
    return yomp.surface(yomp.Terrain(**layers, neighbours=neighbours), [source]).values


def fast_marching(friction: Any, source: tuple[int, int]) -> Any:
    outside = np.ones(friction.shape)
    outside[source] = 0
    return skfmm.travel_time(outside, 1 / friction.astype(float))


def any_angle() -> Iterator[Row]:
    grounds = {name: ({"friction": make(SIDE)}, (SIDE // 2, SIDE // 2)) for name, make in rasters.TYPICAL.items()}
    if (path := DATA / "dem/N44W072.hgt").exists():
        grounds["Tobler"] = {"elevation": yomp.read(path)}, (891, 896)
    for name, (layers, source) in grounds.items():
        ours, eight = (functools.partial(_surface, layers, source, neighbours) for neighbours in ("any", 8))
        assert (ours() <= eight() * (1 + 1e-6)).all()
        peers: dict[str, Any] = {"yomp, 8 neighbours": eight}
        if "friction" in layers:
            peers[labelled("scikit-fmm")] = skfmm and functools.partial(fast_marching, layers["friction"], source)
        yield from compare(f"Any angle, {name}", ours, peers)
    if sys.platform == "linux":
        used = peak("yomp.surface(yomp.Terrain(friction=friction, neighbours='any'), [(0, 0)]).values")
        theirs = peak("__import__('any_angle').fast_marching(friction + 1, (0, 0))") if skfmm else np.nan
        yield Row("Memory at any angle", labelled("scikit-fmm"), used, theirs, theirs / used, "bytes a cell")
