"""Grids in text: plain tables of numbers, ESRI ASCII grids and Moving AI maps."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from yomp._grid.georeference import as_crs
from yomp._io.files import read_text
from yomp._io.stored import Stored
from yomp._runtime.errors import InputError
from yomp._text.quantities import counted, decimal_mark, parse_number, shorten, tidy

Lines = list[tuple[int, str]]  # numbered from 1, without the blank ones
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
_MAP_FRICTION = dict.fromkeys(".GS", 1.0) | dict.fromkeys("@OTW", math.inf)


def open_text(path: Path) -> Stored:
    text = read_text(path, 12)
    lines = [(number, tidied) for number, line in enumerate(text.split("\n"), 1) if (tidied := _tidy_line(line))]
    if not lines:
        raise InputError(f"{path.name} holds no numbers. Save it again.")
    first = lines[0][1].lower().split()[0]
    try:
        if first in ("ncols", "nrows"):
            values, details = _esri(lines, path)
        elif first == "type":
            values, details = _moving_ai(lines), {"kind": "Moving AI map"}
        else:
            values, details = _plain(lines), {"kind": "text table"}
    except InputError as error:
        raise InputError(f"{path.name}, {error}") from None
    shape = values.shape[0], values.shape[1]
    return Stored(path.name, (path.absolute(),), shape, lambda window: values[window.slices], in_memory=True, **details)


def _tidy_line(line: str) -> str:
    return tidy(line) if line.strip(",; \t") else ""


def _plain(lines: Lines) -> NDArray[np.float64]:
    if lines[0][1].startswith("["):  # pasted from Python or JSON
        lines = [(number, row) for number, line in lines for part in line.split("]") if (row := part.strip("[, "))]
    lines = [(number, line) for number, line in lines if not line.startswith(("# ", "sep="))]
    rows = []
    for number, values in _rows(lines):
        rows.append(values)
        if len(values) != len(rows[0]):
            raise InputError(
                f"line {number}: this row has {counted(len(values), 'value')}, but the first has {len(rows[0]):,}. "
                "Give every row the same length, with nan for a cell that has no value."
            )
    if not rows:
        raise InputError("line 1: there are no numbers.")
    return np.stack(rows)


def _rows(lines: Lines, *, spaced: bool = False) -> Iterator[tuple[int, NDArray[np.float64]]]:
    """Values are split at semicolons, else at white space, else at commas. In the first two, commas are decimal."""
    separator = None
    if any(";" in line for _, line in lines):
        separator = ";"
    elif not spaced and any("," in line for _, line in lines):
        separator = None if any(re.search(r"[^,\s]\s+[^,\s]", line) for _, line in lines) else ","
        if separator and any('"' in line and re.search(r'"[-+\d.]*,\d+"', line) for _, line in lines):
            lines = [
                (number, re.sub(r'"[^"]*"|,', lambda found: ";" if found[0] == "," else found[0], line))
                for number, line in lines
            ]
            separator = ";"
    decimal: str | None = "."
    if separator != "," and any("," in line for _, line in lines):
        decimal = decimal_mark(word for _, line in lines for word in line.replace('"', "").split(separator))
    for number, line in lines:
        words = line.replace('"', "").rstrip(",; \t").split(separator)
        try:
            if "_" in line or (decimal == "," and "." in line):
                raise ValueError
            yield (
                number,
                np.array([word.replace(",", ".") for word in words] if decimal == "," else words, np.float64),
            )
        except ValueError:
            yield number, np.array([_value(word, decimal, number) for word in words])


def _value(word: str, decimal: str | None, line: int) -> float:
    if word.strip().lower() in _NO_DATA_WORDS:
        return math.nan
    try:
        return parse_number(word, decimal)
    except InputError as error:
        raise InputError(
            f"line {line}: {error} A text grid has only numbers, and nan for no data: remove any title or header. "
            "A list of x, y, z points needs the extension .xyz."
        ) from None


def _esri(lines: Lines, path: Path) -> tuple[NDArray[np.float64], dict[str, Any]]:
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
    parsed, count = list(_rows(lines[start:], spaced=True)), 0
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
    details = {"kind": "ESRI ASCII grid", "transform": transform, "nodata": header.get("nodata_value")}
    return np.concatenate([values for _, values in parsed]).reshape(rows, cols), details | _projection(path)


def _projection(path: Path) -> dict[str, Any]:
    for file in (path.with_suffix(".prj"), path.with_suffix(".PRJ")):
        if file.is_file():
            text = read_text(file, 1)
            try:
                return {"crs": as_crs(text.strip())}
            except InputError:
                import rasterio

                try:  # GDAL also knows ArcInfo's older form
                    with rasterio.open(path) as dataset:
                        return {"crs": as_crs(dataset.crs.to_wkt())}
                except Exception:
                    raise InputError(f"its {file.name} names no known CRS. Remove it, and give --crs.") from None
    return {}


def _moving_ai(lines: Lines) -> NDArray[np.float64]:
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
