"""Excel output, with a sheet for each of a result's tables."""

import itertools
from pathlib import Path
from typing import Any

from yomp._grid.features import plain
from yomp._io.settings import Settings
from yomp._report.report import Report
from yomp._runtime.errors import InputError

_MOST_ROWS, _MOST_COLUMNS = 1 << 20, 1 << 14


def write(report: Report, path: Path, settings: Settings) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def as_cell(sheet: Any, value: Any) -> Any:
        if isinstance(value := plain(value), str):
            cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
            cell.data_type = "s"  # else a name that starts with = is a formula
            return cell
        return value

    sheets = {title: settings.table(report, table) for title, table in report.sheets().items()}
    tables = {title: [header, *itertools.islice(rows, _MOST_ROWS)] for title, (header, rows, *_) in sheets.items()}
    if any(len(rows) > _MOST_ROWS or len(rows[0]) > _MOST_COLUMNS for rows in tables.values()):
        raise InputError(f"A sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns, too few for this. Use .csv.")
    notes = [["warning", warning] for warning in report.warnings] + [["attribution", report.credit]] * bool(
        report.credit
    )
    book = openpyxl.Workbook(write_only=True)
    for title, rows in (tables | ({"Notes": [["kind", "note"], *notes]} if notes else {})).items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, column in enumerate(zip(*rows[:200], strict=True), 1):
            longest = max([10, *(len(value) for value in column if isinstance(value, str))])
            sheet.column_dimensions[get_column_letter(number)].width = min(longest, 60) + 2
        for row in rows:
            sheet.append([as_cell(sheet, value) for value in row])
    book.save(path)
