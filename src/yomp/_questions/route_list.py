"""Routes that have nothing to do with each other, as one result to write or draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from yomp._grid.features import Feature
from yomp._questions.readings import Listing, cost_noun
from yomp._questions.result import FEATURES, MAP, TABLE, TRACKS, Drawn, Table, Track, Waypoint
from yomp._questions.route_result import Route
from yomp._runtime.errors import InputError
from yomp._text.quantities import amount_text, counted, length_text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RouteList(Drawn):
    """Each route keeps its index in the list as `route`, and a None keeps its place as an empty line or row."""

    _routes: tuple[Route | None, ...]
    _OFFERS = frozenset({FEATURES, TRACKS, TABLE, MAP})
    _IN_SEQUENCE = False

    @classmethod
    def of(cls, given: Sequence[Any]) -> "RouteList":
        given = tuple(given)  # a network makes its routes anew each time
        if strangers := [each for each in given if not isinstance(each, Route | None)]:
            raise InputError(
                f"A list must hold only routes and None, not {type(strangers[0]).__name__}. "
                "Write other results one by one, and make a Grid of an array."
            )
        if not (found := [each for each in given if each is not None]):
            raise InputError("The list holds no route, so there is nothing to write. Check that the pairs are joined.")
        first = found[0]._graph
        for graph in {id(each._graph.layers): each._graph for each in found}.values():
            is_alike = graph.unit == first.unit and graph.georef == first.georef
            if not is_alike or (graph.ways and graph.way_graph.layout) is not (first.ways and first.ways.layout):
                raise InputError("The routes differ in their grid, their ways or their unit. Write each kind apart.")
        return cls(_routes=given, _graph=first, _warnings=tuple(w for each in found for w in each.warnings))

    @property
    def found(self) -> dict[int, Route]:
        return {index: route for index, route in enumerate(self._routes) if route is not None}

    @property
    def _inputs(self) -> tuple[Path, ...]:
        return tuple({path for route in self.found.values() for path in route._inputs})

    def _caption(self) -> tuple[str, list[str]]:
        missing = len(self._routes) - len(self.found)
        return counted(len(self.found), "route"), [f"No route for {counted(missing, 'pair')}"] * (missing > 0)

    def _tracks(self) -> list[Track]:
        return [Track(_name(index), route) for index, route in self.found.items()]

    def _listings(self, start: datetime | None) -> list[Listing]:
        rows = [
            [_name(index), amount_text(route.cost, route.unit), length_text(route.length)]
            for index, route in self.found.items()
        ]
        places = ([route._point(0), route._point(-1)] for route in self.found.values())
        return [Listing.of("Routes", [["Route", cost_noun(self._graph.unit), "Length"], *rows], places)]

    def _waypoints(self) -> list[Waypoint]:
        return [
            point._replace(name=f"{_name(index)}: {point.name}")
            for index, route in self.found.items()
            for point in route._waypoints()
        ]

    def _features(self) -> list[Feature]:
        """Only a line for each, so that the file lines up with the list."""
        import shapely

        features = []
        for index, route in enumerate(self._routes):
            line, figures = (shapely.LineString(), {}) if route is None else (route.line, route._figures())
            features.append(Feature(line, {"name": _name(index), "kind": "way", "route": index} | figures))
        return features

    def _table(self) -> Table:
        tables = {index: route._table() for index, route in self.found.items()}
        titles = [*dict.fromkeys(title for header, _ in tables.values() for title in header), "route"]

        def rows() -> Any:
            for index in range(len(self._routes)):
                header, own = tables.get(index, ((), [()]))
                for row in own:
                    record = dict(zip(header, row, strict=True)) | {"leg": _name(index), "route": index}
                    yield [record.get(title) for title in titles]

        return titles, rows()


def _name(index: int) -> str:
    return f"Route {index + 1}"
