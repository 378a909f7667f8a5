"""Timing in rounds, so that yomp and its peers meet the same noise, and the rows of the report."""

import importlib
import importlib.metadata
import math
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
ROUNDS = 5


class Row(NamedTuple):
    """`ratio` is the median over rounds of the other's figure divided by yomp's. It is NaN for a missing peer."""

    work: str
    other: str
    ours: float = math.nan
    theirs: float = math.nan
    ratio: float = math.nan
    unit: str = "s"


def optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def labelled(package: str) -> str:
    try:
        return f"{package} {importlib.metadata.version(package)}"
    except importlib.metadata.PackageNotFoundError:
        return package


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(
    work: str, ours: Callable[[], object], others: dict[str, Callable[[], object] | None], rounds: int = ROUNDS
) -> list[Row]:
    """Warm yomp up, then run everyone once a round."""
    ours()
    present = {name: other for name, other in others.items() if other}
    times = [[seconds(each) for each in (ours, *present.values())] for _ in range(rounds)]
    own, *theirs = zip(*times, strict=True)
    rows = {name: Row(work, name, statistics.median(own)) for name in others}
    for name, column in zip(present, theirs, strict=True):
        ratio = statistics.median(other / mine for other, mine in zip(column, own, strict=True))
        rows[name] = rows[name]._replace(theirs=statistics.median(column), ratio=ratio)
    return list(rows.values())


def geometric_means(work: str, rows: Sequence[Row]) -> list[Row]:
    means = []
    for name in dict.fromkeys(row.other for row in rows):
        columns = zip(*(row[2:5] for row in rows if row.other == name), strict=True)
        means.append(Row(work, name, *(math.prod(column) ** (1 / len(column)) for column in columns)))
    return means


def run(*command: object, **options: Any) -> str:
    finished = subprocess.run([str(part) for part in command], capture_output=True, text=True, check=False, **options)
    if finished.returncode:
        raise RuntimeError(f"{command} failed:\n{finished.stderr}")
    return finished.stdout
