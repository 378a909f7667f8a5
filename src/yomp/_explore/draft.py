"""A route with few vertices, which is quick to send and draw while the pointer moves."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from yomp._questions.result import Track, Waypoint
from yomp._questions.route_result import Route
from yomp._runtime.arrays import Floats, Indices
from yomp._text.quantities import amount_text, length_text

_VERTICES = 300


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Draft(Route):
    """Its figures are those of the whole route, less the ones that read the slope of every cell."""

    _whole: Route
    _kept: Indices

    @classmethod
    def of(cls, route: Route) -> "Draft":
        count, ways = len(route._vertices), route._ways
        joins = np.zeros(0, int) if ways is None else np.flatnonzero(np.diff(ways < 0)) + 1
        kept = np.unique(np.r_[0 : count : 1 + count // _VERTICES, joins, count - 1]).astype(np.intp)
        return cls(
            cost=route.cost,
            _graph=route._graph,
            _warnings=route.warnings,
            _vertices=route._vertices[kept],
            _spent=route._spent[kept],
            _turns=np.arange(len(kept)),
            _ways=None if ways is None else ways[kept[:-1]],
            _whole=route,
            _kept=kept,
        )

    @functools.cached_property
    def _distances(self) -> Floats:
        return self._whole._distances[self._kept]

    @functools.cached_property
    def _heights(self) -> Floats | None:
        return None if self._whole._heights is None else self._whole._heights[self._kept]

    def _headline(self) -> str:
        whole = self._whole
        climb = "" if whole._heights is None else f", {whole.ascent:,.0f} m up and {whole.descent:,.0f} m down"
        return f"{amount_text(whole.cost, whole.unit)} over {length_text(whole.length)}{climb}"

    def _stretches(self) -> list[tuple[Track, Any]]:
        return []

    def _waypoints(self) -> list[Waypoint]:
        return self._whole._waypoints()
