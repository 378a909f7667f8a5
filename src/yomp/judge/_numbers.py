"""Contest input as a stream of whole numbers that remembers their lines."""

import re

import numpy as np

from yomp._runtime.arrays import Indices
from yomp._runtime.errors import InputError
from yomp._runtime.kernel import Kernel
from yomp._runtime.memory import require_memory
from yomp._text.quantities import counted, shorten, tidy

_SCAN = Kernel("judge._scanning.scan_integers")


class Numbers:
    def __init__(self, text: str) -> None:
        require_memory(8 * len(text), "Reading the input", "Give a smaller one.")
        data = ("\n".join(map(tidy, text.split("\n"))) if not text.isascii() else text).encode(errors="replace")
        data += b"" if data.endswith(b"\n") else b"\n"
        letters = np.frombuffer(data, np.uint8)
        values, self._line_ends = (
            np.empty(len(data) // 2, np.int64),
            np.empty(np.count_nonzero(letters == 10), np.int64),
        )
        if (at := _SCAN(letters, len(data), values, self._line_ends)) >= 0:
            line = data.count(b"\n", 0, at) + 1
            word = re.split(rb"\s", data[max(at - 40, 0) : at])[-1] + re.split(rb"\s", data[at : at + 40])[0]
            shown = shorten(word.decode(errors="replace"))
            raise InputError(f"Line {line}: {shown!r} is not a whole number of at most 15 digits.")
        self._values, self._next = values[: self._line_ends[-1]], 0

    @property
    def ended(self) -> bool:
        return self._next == len(self._values)

    def error(self, cause: str, back: int = 1) -> InputError:
        """An error on the line of the number that was taken `back` numbers ago."""
        index = min(self._next - back, len(self._values) - 1)
        return InputError(f"Line {np.searchsorted(self._line_ends, index, 'right') + 1}: {cause}")

    def take(self, name: str, least: int, most: float = np.inf) -> int:
        if self.ended:
            raise self.error(f"the input ends where {name} should follow.")
        value = int(self._values[self._next])
        self._next += 1
        if not least <= value <= most:
            raise self.error(
                f"{name} must be {f'at least {least}' if most == np.inf else f'{least} to {most}'}, not {value}."
            )
        return value

    def take_square(self, side: int, least: float = -np.inf, most: float = np.inf) -> Indices:
        """Lines may hold one row each, or several whole rows, or one number each."""
        start, stop = self._next, min(self._next + side * side, len(self._values))
        ends = self._line_ends[slice(*np.searchsorted(self._line_ends, [start, stop], "right"))] - start
        ends = ends[np.diff(ends, prepend=0) > 0]  # without the empty lines
        if len(ends) and len(ends) != stop - start:
            overrun = self._line_ends[np.searchsorted(self._line_ends, stop)] - start
            ends = np.append(ends, overrun)
            if len(ragged := np.flatnonzero(ends % side)):
                self._next, before = start + int(ends[ragged[0]]), ends[ragged[0] - 1] if ragged[0] else 0
                raise self.error(f"a row needs {side} numbers, but this has {ends[ragged[0]] - before}.")
        self._next = stop
        if stop - start < side * side:
            raise self.error(f"the input ends after {counted((stop - start) // side, 'row')} of {side}.")
        values = self._values[start:stop]
        if values.min() < least or values.max() > most:
            bad = int(np.argmax((values < least) | (values > most)))
            allowed = f"at least {least}" if most == np.inf else f"{least} to {most}"
            raise self.error(f"a cell must be {allowed}, not {values[bad]}.", len(values) - bad)
        return values.reshape(side, side)

    def finish(self) -> None:
        if not self.ended:
            raise self.error("the input goes on past its end. Remove the rest, or correct the size.", 0)
