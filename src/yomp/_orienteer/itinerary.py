"""What `orienteer` returns."""

from dataclasses import dataclass

_STOPS_SHOWN = 24


@dataclass(frozen=True)
class Itinerary:
    """A tour through the nodes of a cost matrix."""

    order: tuple[int, ...]
    """The nodes from start to end, both listed."""
    score: float
    """The prizes of the visited nodes, each once, ends included."""
    cost: float
    """The legs plus the visits. Refills are not taken off."""
    optimal: bool
    """Whether it is proven that no tour scores more, and that none scores as much at a lower cost."""
    bound: float
    """No tour scores more than this. It equals `score` when the tour is optimal."""
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        stops = [str(node) for node in self.order]
        if len(stops) > _STOPS_SHOWN:
            stops[_STOPS_SHOWN // 2 : -_STOPS_SHOWN // 2] = [f"({len(stops) - _STOPS_SHOWN} more)"]
        if self.optimal:
            verdict = "optimal"
        elif self.bound == self.score:
            verdict = "the best score; a cheaper tour may match it"
        else:
            verdict = f"no tour scores over {self.bound:.10g}"
        return f"Score {self.score:.10g} at cost {self.cost:.10g} ({verdict})\n{' -> '.join(stops)}"
