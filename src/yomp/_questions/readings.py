"""What a result has to say on a page, as data: the values at a place, and tables whose rows have places."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from yomp._grid.window import Window
from yomp._text.quantities import SECONDS


class Reading(NamedTuple):
    """A value for each cell, or an index into `names`."""

    label: str
    read: Callable[[Window], NDArray[Any]]
    unit: str = "cost"
    absent: str = ""  # what to say where there is none
    names: Sequence[str] = ()
    is_sparse: bool = False  # it lies on thin lines, so a sample must be the highest of its cells


class Listing(NamedTuple):
    """Each of `total` rows is a text for each title, and the (row, col) of the places that it tells of, if any.

    The first place is the one to read out. One more is the row's other end, and several more only frame it.
    """

    title: str
    header: Sequence[str]
    rows: Iterable[tuple[Sequence[str], Sequence[Any]]]
    total: int
    is_matrix: bool = False

    @classmethod
    def of(cls, title: str, table: Sequence[Sequence[str]], places: Iterable[Sequence[Any]] = ()) -> "Listing":
        """The table starts with its header. Rows after the last of `places` have none."""
        header, *rows = table
        remaining = iter(places)
        return cls(title, header, [(row, next(remaining, ())) for row in rows], len(rows))


def cost_noun(unit: str) -> str:
    return "Time" if unit == SECONDS else "Cost"
