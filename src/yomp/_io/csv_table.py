"""CSV output: a result's table or, if it has none, its grid of values."""

import csv
import io
import itertools
from pathlib import Path
from typing import Any

from yomp._io.settings import Settings
from yomp._questions.matrix import Matrix
from yomp._questions.result import TABLE, Result


def write(result: Result, path: Path, settings: Settings) -> None:
    if TABLE not in result._OFFERS:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(row.tolist() for row in settings.array(result))
        return
    header, rows = result._table()
    credit = result._credit.replace("©", "(c)")  # which alone should not bring a byte order mark
    if credit and isinstance(result, Matrix):  # another column would be taken for a place
        header = [f"{header[0]} ({credit})", *header[1:]]
    elif credit:
        header, rows = [*header, "attribution"], ([*row, "" if index else credit] for index, row in enumerate(rows))
    if last := result._last_columns():
        header, rows = [*header, *last], ([*row, *more] for row, *more in zip(rows, *last.values(), strict=True))
    header, rows = settings.table(result, (header, rows))
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in itertools.chain([header], rows))
    # Excel needs a byte order mark to see UTF-8, and other programs dislike one, so it is added only at need.
    path.write_bytes(text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace"))


def _inert(value: Any) -> Any:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
