"""Find the report for a result."""

import importlib
from collections.abc import Sequence
from datetime import datetime

from yomp._catalogue import QUESTIONS
from yomp._grid.grid import Grid
from yomp._questions.result import Result
from yomp._report.report import Context, Report, ResultReport
from yomp._runtime.errors import InputError
from yomp._runtime.notices import Audience, Notice

_MODULES = {result: name for name, question in QUESTIONS.items() for result in question.results}


def report_class(result_name: str) -> type[ResultReport]:
    return getattr(importlib.import_module(f"yomp._report.{_MODULES[result_name]}"), f"{result_name}Report")


def report_of(
    given: object, start: datetime | None = None, audience: Audience = "python", notices: Sequence[Notice] = ()
) -> Report:
    """Of a result, a `Grid` or a list of routes. `notices` are warnings besides its own."""
    context = Context(start, audience, tuple(notices))
    if isinstance(given, Report):
        return given
    if isinstance(given, Result):
        return report_class(type(given).__name__)(given, context)
    if isinstance(given, Grid):
        from yomp._report.grid import GridReport

        return GridReport(given, context)
    if isinstance(given, Sequence) and not isinstance(given, str):
        from yomp._report.routes import RoutesReport

        return RoutesReport.of(given, context)
    raise InputError(
        "Give a result on a grid, such as a Route or a Surface, a Grid or a list of routes, "
        f"not {type(given).__name__}."
    )
