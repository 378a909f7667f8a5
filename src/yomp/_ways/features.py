"""Geometries with their attributes, column by column, before they are understood as ways."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yomp._runtime.arrays import Flags
from yomp._runtime.errors import InputError
from yomp._runtime.notices import Notice
from yomp._text.quantities import plain_text

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Features:
    source: str
    geometries: NDArray[np.object_]
    columns: Mapping[str, NDArray[Any]]  # by lower-case title
    crs: Any = None
    is_osm: bool = False
    warnings: tuple[Notice, ...] = ()

    def __len__(self) -> int:
        return len(self.geometries)

    def texts(self, title: str) -> Texts:
        """The cells as text, and "" for those that are blank or absent."""
        if title not in self.columns:
            return np.full(len(self), "", object)
        return self._distinct(title, as_text, object)

    def words(self, title: str) -> Texts:
        return self.converted(title, str.casefold, object)

    def are(self, title: str, words: Container[str]) -> Flags:
        return self.converted(title, lambda text: text.casefold() in words, bool)

    def has_any(self, table: Mapping[str, Container[str]]) -> Flags:
        """Whether each has one of the words for one of the titles."""
        return np.any([self.are(title, words) for title, words in table.items()], axis=0)

    def converted(self, title: str, convert: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        """Convert the text of each cell. An error names the first feature at fault."""
        if title not in self.columns:
            return np.full(len(self), convert(""), dtype)
        return self._distinct(title, lambda cell: convert(as_text(cell)), dtype)

    def _distinct(self, title: str, convert: Callable[[Any], Any], dtype: Any) -> NDArray[Any]:
        cells = self.columns[title].tolist()
        try:
            known = dict.fromkeys(cells)
        except TypeError:  # lists, as from GeoJSON or OSMnx
            known = dict.fromkeys(cells := list(map(as_text, cells)))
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
    if isinstance(cell, list | np.ndarray):  # as OpenStreetMap writes several values
        return ";".join(map(as_text, cell))
    if isinstance(cell, str) and re.fullmatch(r"\['.*'\]", cell):  # a list as OSMnx saves it
        return ";".join(re.findall(r"'([^']*)'", cell))
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return "" if cell is None else plain_text(cell)


def by_title(source: str, titles: Any, arrays: Any) -> dict[str, NDArray[Any]]:
    """Columns by lower-case title."""
    columns: dict[str, NDArray[Any]] = {}
    for given, array in zip(titles, arrays, strict=True):
        title = str(given).strip().casefold()
        if title in columns and title in ("speed", "friction", "mode", "bridge", "tunnel", "oneway"):
            raise InputError(f"{source} has two columns for {title}. Remove or rename one.")
        columns.setdefault(title, array)
    return columns


def reject_broken(features: Features, used: Flags) -> None:
    import shapely

    geometries = features.geometries
    is_lacking = used & (shapely.is_missing(geometries) | shapely.is_empty(geometries))
    if is_lacking.any():
        raise InputError(
            f"{features.label(int(is_lacking.argmax()))}: its geometry is missing or broken. Redraw or remove it."
        )
    coordinates, owners = shapely.get_coordinates(geometries[used], return_index=True)
    if len(faulty := owners[~np.isfinite(coordinates).all(axis=1)]):
        raise InputError(
            f"{features.label(np.flatnonzero(used)[faulty[0]])}: a coordinate is not a number. Correct or remove it."
        )
