"""The report on a matrix of costs."""

from collections.abc import Iterator

import numpy as np

from yomp._questions.ends import Ends
from yomp._questions.matrix import Matrix
from yomp._report.parts import ARRAY, MAP, TABLE, Heatmap, Listing, Outline, Table, Waypoint, attributes, cost_noun
from yomp._report.places import end_outlines, end_waypoints
from yomp._report.report import ResultReport
from yomp._runtime.arrays import Floats
from yomp._text.quantities import SECONDS, aligned, amount_text, counted, shorten, unit_name

_LARGEST_SHOWN = 8


class MatrixReport(ResultReport[Matrix]):
    offers = frozenset({ARRAY, TABLE, MAP})

    @property
    def title(self) -> str:
        rows, cols = self.array.shape
        return f"Costs from {counted(rows, 'origin')} to {counted(cols, 'destination')}"

    @property
    def text(self) -> str:
        lines = [self.title]
        if cut_off := int(np.isinf(self.array).sum()):
            lines.append(f"No route for {counted(cut_off, 'pair')}")
        if max(self.array.shape) <= _LARGEST_SHOWN:
            rows = ([shorten(name), *costs] for name, *costs in self._texts())
            lines += aligned([["from \\ to", *map(shorten, self._result.destinations)], *rows])
        return "\n".join(lines)

    @property
    def figures(self) -> dict[str, object]:
        return attributes(self._result, "costs", "unit", "origins", "destinations")

    def table(self) -> Table:
        rows = ([name, *costs.tolist()] for name, costs in zip(self._result.origins, self.array, strict=True))
        return Table(["from", *self._result.destinations], rows, is_matrix=True)

    def listings(self) -> list[Listing]:
        rows = zip(self._texts(), self._result._detail[0].centres[:, None], strict=True)
        header = ["From \\ to", *self._result.destinations]
        return [Listing(f"{cost_noun(self.unit)}s", header, rows, len(self.array), is_matrix=True)]

    @property
    def array(self) -> Floats:
        return self._result.costs

    @property
    def heatmap(self) -> Heatmap:
        per, unit = (3600, "hours") if self.unit == SECONDS else (1, unit_name(self.unit))
        return Heatmap(self.array / per, unit, self._result.origins, self._result.destinations)

    @property
    def waypoints(self) -> list[Waypoint]:
        return [waypoint for kind, ends in self._sides().items() for waypoint in end_waypoints(ends, kind)]

    @property
    def outlines(self) -> list[Outline]:
        return [outline for kind, ends in self._sides().items() for outline in end_outlines(self.georef, ends, kind)]

    def _sides(self) -> dict[str, Ends]:
        origins, destinations = self._result._detail
        return {"source": origins} | ({} if destinations is origins else {"end": destinations})

    def _texts(self) -> Iterator[list[str]]:
        for name, costs in zip(self._result.origins, self.array, strict=True):
            yield [name, *(amount_text(cost, self.unit) for cost in costs)]
