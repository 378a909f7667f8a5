"""Geometries with their attributes, column by column, before they are understood as ways."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._runtime.errors import InputError

Texts = NDArray[np.object_]
_PAIR = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')


@dataclass(frozen=True, eq=False)
class Features:
    source: str
    geometries: NDArray[np.object_]
    columns: Mapping[str, NDArray[Any]]  # by lower-case title
    crs: Any = None

    def __len__(self) -> int:
        return len(self.geometries)

    def texts(self, title: str) -> Texts:
        """The cells as text, and "" for those that are blank or absent."""
        if title not in self.columns:
            return np.full(len(self), "", object)
        return self._distinct(title, as_text, object)

    def words(self, title: str) -> Texts:
        return self.converted(title, str.casefold, object)

    def converted(self, title: str, convert: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        """Convert the text of each cell. An error names the first feature at fault."""
        if title not in self.columns:
            return np.full(len(self), convert(""), dtype)
        return self._distinct(title, lambda cell: convert(as_text(cell)), dtype)

    def _distinct(self, title: str, convert: Callable[[Any], Any], dtype: Any) -> NDArray[Any]:
        cells = self.columns[title].tolist()
        try:
            known = dict.fromkeys(cells)
        except TypeError:  # lists, as GeoJSON allows
            known = dict.fromkeys(cells := [cell if cell is None else str(cell) for cell in cells])
        for cell in known:
            try:
                known[cell] = convert(cell)
            except InputError as error:
                raise InputError(f"{self.label(cells.index(cell))}, column {title!r}: {error}") from None
        return np.fromiter(map(known.__getitem__, cells), dtype, len(cells))

    def label(self, index: int) -> str:
        name = as_text(self.columns["name"][index]) if "name" in self.columns else ""
        return f"{self.source}, feature {index + 1}" + (f" ({name})" if name else "")


def as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return "" if cell is None else " ".join(str(cell).split())


def by_title(source: str, titles: Any, arrays: Any) -> dict[str, NDArray[Any]]:
    """Columns by lower-case title."""
    columns: dict[str, NDArray[Any]] = {}
    for given, array in zip(titles, arrays, strict=True):
        title = str(given).strip().casefold()
        if title in columns and title in ("speed", "friction", "mode", "bridge", "tunnel", "oneway"):
            raise InputError(f"{source} has two columns for {title}. Remove or rename one.")
        columns.setdefault(title, array)
    return columns


def with_tags(features: Features, wanted: Any) -> Features:
    """Give a column to each wanted tag that GDAL has packed into `other_tags`."""
    unpacked: dict[str, NDArray[Any]] = {}
    for index, packed in enumerate(features.columns.get("other_tags", ())):
        for key, value in _PAIR.findall(packed) if isinstance(packed, str) else ():
            if key in wanted and key not in features.columns:
                if key not in unpacked:
                    unpacked[key] = np.full(len(features), None, object)
                unpacked[key][index] = value
    return Features(features.source, features.geometries, {**features.columns, **unpacked}, features.crs)
