"""Grids in text: plain tables of numbers, XYZ lists, ESRI ASCII grids and Moving AI maps."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine

from yomp._io import xyz_lists
from yomp._io.files import read_text
from yomp._io.stored import Stored
from yomp._io.text_side_files import described_beside
from yomp._runtime.arrays import Floats
from yomp._runtime.errors import InputError, notice_of
from yomp._text.quantities import counted, decimal_mark, parse_number, shorten, tidy

Lines = list[tuple[int, str]]  # numbered from 1
_NO_DATA_WORDS = {"nan", "na", "n/a", "#n/a", "null", "x", "*"}
_ESRI_KEYS = {
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
}
_ESRI_NODATA = -9999.0  # where the header names none
_FILLER = ",; \t"
_UNBROKEN_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))")
_QUOTED_COMMAS = re.compile(r'"[-+]?(?:[\d. ]*,\d+|\d{1,3}(?:,\d{3})+(?:\.\d*)?)"')
_SPACED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d*)?")
_MAP_FRICTION = dict.fromkeys(".GS", 1.0) | dict.fromkeys("@OTW", math.inf)


def open_text(path: Path) -> Stored:
    every_line = list(enumerate(map(_tidy_line, read_text(path, 12).split("\n")), 1))
    lines = [(number, line.strip()) for number, line in every_line if _is_filled(line)]
    if not lines:
        raise InputError(f"{path.name} holds no numbers. Save it again.")
    first = lines[0][1].lower().split()[0]
    try:
        if first in _ESRI_KEYS:
            values, details = _esri(lines, path)
        elif first == "type":
            values, details = _moving_ai(lines), {"kind": "Moving AI map"}
        elif first.startswith("["):  # pasted from Python or JSON
            rows = [(number, row) for number, line in lines for part in line.split("]") if (row := part.strip("[, "))]
            values, details = _table(rows), {"kind": "text table"}
        else:
            values, details = _plain(every_line[: lines[-1][0]], path)
    except InputError as error:
        raise InputError(notice_of(error).after(f"{path.name}: ")) from None
    shape = values.shape[0], values.shape[1]
    return Stored(path.name, (path.absolute(),), shape, lambda window: values[window.slices], in_memory=True, **details)


def _tidy_line(line: str) -> str:
    """Tabs at either end stay, since they mark empty cells."""
    if line.isascii():
        return line
    if re.search(r"\d[ \t;]+[-+\d]", line):  # values are split by something else
        line = _UNBROKEN_THOUSANDS.sub("", line)
    return tidy(f"|{line}|")[1:-1]


def _is_filled(line: str) -> bool:
    return bool(line.strip(_FILLER).strip())


def _plain(lines: Lines, path: Path) -> tuple[Floats, dict[str, Any]]:
    lines = [(number, line) for number, line in lines if not line.lstrip().startswith(("# ", "sep="))]
    filled = [(number, line) for number, line in lines if _is_filled(line)]
    order = xyz_lists.xyz_order(filled[0][1]) if filled else None
    table = _table(filled[1:] if order else lines)
    if order and table.shape[1] == 3:
        table = table[:, order]
    if placed := xyz_lists.as_grid(table, titled=bool(order)):
        return placed[0], {"kind": "XYZ list", "transform": placed[1]} | described_beside(path)
    return table, {"kind": "text table"}


def _table(lines: Lines) -> Floats:
    filled = [line for _, line in lines if _is_filled(line)]
    unquoted = [_QUOTED_COMMAS.sub("0", line) if '"' in line else line for line in filled]
    separator = _separator(unquoted)
    if separator == "," and unquoted != filled:
        separator = ";"
        lines = [(number, re.sub(r'("[^"]*")|,', lambda found: found[1] or ";", line)) for number, line in lines]
    lines = [(number, line) for number, line in lines if _is_filled(line) or (separator and separator in line)]
    rows = []
    for number, values in _rows(lines, separator):
        rows.append(values)
        if len(values) != len(rows[0]):
            raise InputError(
                f"line {number}: this row has {counted(len(values), 'value')}, but the first has {len(rows[0]):,}. "
                "Give every row the same length, with nan for a cell that has no value."
            )
    if not rows:
        raise InputError("line 1: there are no numbers.")
    return np.stack(rows)


def _separator(lines: list[str]) -> str | None:
    """None stands for any run of white space. Commas that do not split are part of a number."""
    if any(";" in line for line in lines):
        return ";"
    if any("," in line for line in lines) and not any(re.search(r"[^,\s]\s+[^,\s]", line) for line in lines):
        return ","
    if not any("\t" in line.strip() for line in lines):
        return None
    # Spaces within the cells either group thousands, or show that tabs are mere padding.
    cells = (cell.strip(' "') for line in lines if " " in line for cell in line.split("\t"))
    spaced = all(_SPACED_THOUSANDS.fullmatch(cell) for cell in cells if " " in cell)
    return "\t" if spaced and all("\t" in line or " " not in line.strip() for line in lines) else None


def _rows(lines: Lines, separator: str | None) -> Iterator[tuple[int, Floats]]:
    decimal: str | None = "."
    if separator != "," and any("," in line for _, line in lines):
        decimal = decimal_mark(word for _, line in lines for word in line.replace('"', "").split(separator))
    for number, line in lines:
        words = line.replace('"', "").rstrip(_FILLER).split(separator)
        try:
            if "_" in line or (decimal == "," and "." in line):
                raise ValueError
            values = np.array([word.replace(",", ".") for word in words] if decimal == "," else words, np.float64)
        except ValueError:
            values = np.array([_value(word, decimal, number) for word in words])
        yield number, values


def _value(word: str, decimal: str | None, line: int) -> float:
    if not word.strip():
        raise InputError(f"line {line}: a cell is empty. Write a number in it, or nan for no data.")
    if word.strip().lower() in _NO_DATA_WORDS:
        return math.nan
    try:
        return parse_number(word, decimal)
    except InputError as error:
        raise InputError(
            f"line {line}: {error} A text grid has only numbers, and nan for no data: remove any title or header. "
            "An XYZ list may have the header x y z."
        ) from None


def _esri(lines: Lines, path: Path) -> tuple[Floats, dict[str, Any]]:
    header: dict[str, float] = {}
    start = 0
    while start < len(lines) and (words := lines[start][1].split())[0].lower() in _ESRI_KEYS:
        word = " ".join(words[1:])
        header[words[0].lower()] = _value(word, "," if "," in word else ".", lines[start][0])
        start += 1
    width, height = (header.get(key, header.get("cellsize", math.nan)) for key in ("dx", "dy"))
    west = header.get("xllcorner", header.get("xllcenter", math.nan) - width / 2)
    south = header.get("yllcorner", header.get("yllcenter", math.nan) - height / 2)
    sizes = [header.get(key, math.nan) for key in ("nrows", "ncols")]
    if not (all(size >= 1 and size % 1 == 0 for size in sizes) and width > 0 < height and math.isfinite(west + south)):
        raise InputError(
            f"line {lines[min(start, len(lines) - 1)][0]}: the header needs ncols, nrows, xllcorner, yllcorner and "
            "cellsize, with whole counts and a positive size."
        )
    rows, cols = map(int, sizes)

    # The format lets a row run over several lines; where it does not, each line can be checked.
    separator = ";" if any(";" in line for _, line in lines[start:]) else None
    parsed, count = list(_rows(lines[start:], separator)), 0
    one_row_a_line = len(parsed) == rows or (len(parsed) > 0 and len(parsed[0][1]) == cols)
    for number, values in parsed:
        count += len(values)
        if one_row_a_line and len(values) != cols:
            raise InputError(
                f"line {number}: this row has {len(values):,} values, but ncols is {cols:,}. Export it again."
            )
        if count > rows * cols:
            raise InputError(f"line {number}: there are more than nrows x ncols values. Correct the header.")
    if count < rows * cols:
        raise InputError(
            f"line {lines[-1][0]}: the grid ends after {count:,} of its {rows * cols:,} values. "
            "It was cut off: copy or export it again."
        )
    transform = Affine(width, 0, west, 0, -height, south + rows * height)
    details = {"kind": "ESRI ASCII grid", "transform": transform, "nodata": header.get("nodata_value", _ESRI_NODATA)}
    return np.concatenate([values for _, values in parsed]).reshape(rows, cols), details | described_beside(path)


def _moving_ai(lines: Lines) -> Floats:
    header = re.fullmatch(
        r"type \w+ height (\d{1,9}) width (\d{1,9}) map", " ".join(" ".join(line for _, line in lines[:4]).split())
    )
    if not header or 0 in (sizes := [int(size) for size in header.groups()]):
        raise InputError(f"line {lines[0][0]}: a Moving AI map starts with the lines type, height, width and map.")
    rows, cols = sizes
    for number, line in lines[4:]:
        if stray := set(line) - _MAP_FRICTION.keys():
            raise InputError(f"line {number}: {shorten(min(stray))!r} is no map symbol. Use . G S (open) or @ O T W.")
        if len(line) != cols:
            raise InputError(f"line {number}: this row has {len(line):,} cells, but the width is {cols:,}.")
    if len(lines) - 4 != rows:
        raise InputError(
            f"line {lines[-1][0]}: the map has {counted(len(lines) - 4, 'row')}, but the height is {rows:,}."
        )
    friction = np.zeros(128)
    friction[[ord(symbol) for symbol in _MAP_FRICTION]] = list(_MAP_FRICTION.values())
    return friction[np.frombuffer("".join(line for _, line in lines[4:]).encode(), np.uint8)].reshape(rows, cols)
