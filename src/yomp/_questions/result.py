"""What every result has. A result is data: all that is said or drawn of it comes from its `Report`."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from numpy.typing import NDArray

from yomp._grid.field import ArrayField, Field
from yomp._grid.georeference import Georeference
from yomp._runtime.errors import InputError, WarningLog
from yomp._runtime.memory import require_memory
from yomp._runtime.notices import Notice
from yomp._terrain.graph import Graph

if TYPE_CHECKING:
    import pandas
    import xarray

    from yomp._report.report import Report


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    _graph: Graph
    _warnings: tuple[Notice, ...] = ()

    @property
    def warnings(self) -> tuple[Notice, ...]:
        """What yomp warned of in making this answer, and the terrain that it is on. Each is a string."""
        return tuple(dict.fromkeys(self._graph.layers.warnings + self._warnings))

    def to_dataframe(self) -> "pandas.DataFrame":
        """The table that a CSV file of it holds."""
        import pandas

        if (table := self._report().credited_table()) is None:
            raise InputError(f"A {type(self).__name__} has a value for each cell, not a table. Use to_xarray().")
        return pandas.DataFrame(list(map(tuple, table.rows)), columns=list(table.header))

    def __str__(self) -> str:
        return self._report().text

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {str(self).splitlines()[0]}>"

    def _report(self) -> "Report":
        from yomp._report.builders import report_of

        return report_of(self)


class Drawn(Result):
    """A result with geometry and a value per cell."""

    @property
    def __geo_interface__(self) -> dict[str, object]:
        """A GeoJSON FeatureCollection: in WGS 84, or in the grid's own coordinates if it has no CRS."""
        report = self._report()
        return report.collection(report.features)

    def to_xarray(self) -> "xarray.DataArray":
        """The value of each cell, with coordinates and CRS."""
        from yomp._grid.data_arrays import to_data_array

        report = self._report()
        array = to_data_array(report.array, report.georef, report.raster.name, report.raster.unit)
        return array.assign_attrs(attribution=report.credit) if report.credit else array


Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer", bound=Result)


def keeps_warnings(question: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Have a question's result carry the warnings that were given on the way to it."""

    @functools.wraps(question)
    def ask(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        with WarningLog() as log:
            result = question(*arguments, **keywords)
        if log:  # the result is frozen, but nobody else holds it yet
            object.__setattr__(result, "_warnings", (*result.warnings, *log))
        return result

    return ask


def filled_out(field: Field, georef: Georeference) -> NDArray[Any]:
    """A read-only array over the whole grid."""
    if not (isinstance(field, ArrayField) and field.window.covers(georef.window)):
        remedy = "Write it as a GeoTIFF, which needs only the part that was reached."
        require_memory(georef.window.size * field.dtype.itemsize, f"An array over all of {georef.name}", remedy)
    return frozen(field.over(georef.window))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    if not array.flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view
