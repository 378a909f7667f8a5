"""Whether reading takes time and memory in proportion to size: a file ten times the usual, against ten usual ones."""

import functools
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from measuring import Row, compare

import yomp
from yomp._grid.point_style import PointStyle
from yomp._io.sites import read_sites
from yomp.judge._numbers import Numbers


def _grid(path: Path, rows: int) -> None:
    header = f"ncols 1000\nnrows {rows}\nxllcorner 0\nyllcorner 0\ncellsize 30" if path.suffix == ".asc" else ""
    np.savetxt(path, np.random.default_rng(0).uniform(0, 999, (rows, 1000)), "%.0f", header=header, comments="")


def _sites(path: Path, rows: int) -> None:
    table = [
        ("name", "lon", "lat", "prize"),
        *((f"Site {row}", 10 + row / 1e6, 46 - row / 1e6, row % 9) for row in range(rows)),
    ]
    if path.suffix == ".csv":
        path.write_text("".join(";".join(map(str, row)).replace(".", ",") + "\n" for row in table))
        return
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in table:
        sheet.append(row)
    book.save(path)


def _peak(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def reading() -> Iterator[Row]:
    style = PointStyle(yomp.Grid([[0]], transform=(1, 0, 10, 0, -1, 46), crs=4326)._georef)
    as_sites = functools.partial(read_sites, style=style, unit="s", visit=0)
    cases = (
        ("10 million cells of text", ".txt", _grid, 1000, lambda path: yomp.read(path).values),
        ("10 million cells of ESRI ASCII", ".asc", _grid, 1000, lambda path: yomp.read(path).values),
        ("10 million contest numbers", ".in", _grid, 1000, lambda path: Numbers(path.read_text())),
        ("50,000 sites from CSV", ".csv", _sites, 5000, as_sites),
        ("50,000 sites from .xlsx", ".xlsx", _sites, 5000, as_sites),
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, suffix, make, size, read in cases:
            usual, large = Path(folder, f"usual{suffix}"), Path(folder, f"large{suffix}")
            make(usual, size)
            make(large, 10 * size)
            one, ten, other = (
                functools.partial(read, usual),
                functools.partial(read, large),
                "yomp, a tenth of it, times ten",
            )
            yield from compare(f"Reading {name}", ten, {other: lambda one=one: [one() is None for _ in range(10)]}, 3)
            ours, theirs = _peak(ten), 10 * _peak(one)
            yield Row(f"Reading {name}, memory", other, ours, theirs, theirs / ours, "MB")
