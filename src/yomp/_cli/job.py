"""The steps that every planning command shares: check the outputs, load, place points, deliver."""

import dataclasses
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from yomp._cli.loading import load_terrain, other_inputs
from yomp._cli.options import Layers, Outputs, Points, Reading
from yomp._grid.features import plain
from yomp._grid.locating import cells_of_places
from yomp._grid.places import Place
from yomp._io.files import split_layer
from yomp._io.staging import check_target
from yomp._io.writing import as_start_time, check_format, write_all
from yomp._questions.result import Result
from yomp._questions.sources import Site
from yomp._runtime.errors import InputError
from yomp._terrain.terrain import Terrain
from yomp._text.points import PointStyle


class Job:
    """Every output is checked here, before any search starts."""

    def __init__(
        self,
        kind: type[Result],
        terrain: Terrain,
        points: Points,
        outputs: Outputs,
        inputs: Sequence[Any] = (),
        also_writes: Sequence[tuple[type[Result], Path]] = (),
    ) -> None:
        self.terrain, self._snap, self._outputs = terrain, points.snap, outputs
        self.style = PointStyle.of(terrain._georef, points.cells, points.points_crs)
        targets = [*((kind, path) for path in outputs.output or ()), *also_writes]
        sources = [*terrain._paths, *(split_layer(path)[0] for path in inputs if path)]
        if len({path.resolve() for _, path in targets}) < len(targets):
            raise InputError("Two outputs have the same name. Give each its own.")
        for result_type, path in targets:
            check_format(path, result_type, terrain)
            check_target(path, sources, overwrite=outputs.overwrite)
        self._start_time = as_start_time(outputs.start_time, terrain)

    @classmethod
    def load(
        cls,
        kind: type[Result],
        layers: Layers,
        reading: Reading,
        points: Points,
        outputs: Outputs,
        *inputs: Any,
        **more: Any,
    ) -> "Job":
        for path in outputs.output or ():
            check_format(path, kind, None)
        return cls(
            kind,
            load_terrain(layers, reading, points),
            points,
            outputs,
            [*other_inputs(layers), *inputs],
            **more,
        )

    def place(self, text: str, flag: str) -> Place:
        try:
            place = self.style.parse(text)
        except InputError as error:
            raise InputError(f"{flag}: {error}") from None
        place = self._snapped(place)
        self.terrain._open_cells([place], flag)
        return place

    def snapped(self, entries: Any) -> Any:
        """With --snap, move each site of a list off its barrier."""
        if not (self._snap and isinstance(entries, list)):
            return entries
        return [
            dataclasses.replace(entry, place=self._snapped(entry.place)) if isinstance(entry, Site) else entry
            for entry in entries
        ]

    def deliver(self, result: Result, written: Result | None = None, also: Sequence[tuple[Result, Path]] = ()) -> None:
        """Write the outputs, of `written` if that is given, and print the result."""
        outputs = [*((written or result, path) for path in self._outputs.output or ()), *also]
        write_all(outputs, self._start_time)
        print(json.dumps(plain(result._summary())) if self._outputs.json else result, flush=True)
        if outputs:
            print(f"Wrote {', '.join(str(path) for _, path in outputs)}", file=sys.stderr)

    def _snapped(self, place: Place) -> Place:
        georef = self.terrain._georef
        return (
            self.terrain.snap(place)
            if self._snap and georef.window.holds(cells_of_places(georef, [place], "The point"))[0]
            else place
        )
