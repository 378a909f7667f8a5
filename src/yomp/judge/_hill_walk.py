"""BOJ 1486: the greatest height on a round trip, where a climb costs its square."""

import re
import string
import warnings
from collections.abc import Iterator

import numpy as np

from yomp._questions.reach import reach
from yomp._runtime.errors import InputError, YompWarning
from yomp._terrain.terrain import Terrain
from yomp._text.quantities import counted, shorten, tidy

_HEIGHTS = bytes.maketrans((string.ascii_uppercase + string.ascii_lowercase).encode(), bytes(range(52)))


def solve(text: str) -> Iterator[int]:
    words = [(line, word) for line, content in enumerate(text.split("\n"), 1) for word in tidy(content).split()]
    last_line = words[-1][0] if words else 1
    if len(words) < 4:
        raise InputError(f"Line {last_line}: the input ends before N, M, T and D are all given.")
    for name, least, (line, word) in zip("NMTD", (1, 1, 0, 0), words, strict=False):
        if not re.fullmatch(r"[0-9]{1,15}", word) or int(word) < least:
            raise InputError(f"Line {line}: {name} must be a whole number of at least {least}, not {shorten(word)!r}.")
    rows, cols, max_step, budget = (int(word) for _, word in words[:4])
    for line, word in words[4 : 4 + rows]:
        if stray := re.search("[^A-Za-z]", word):
            raise InputError(f"Line {line}: {stray[0]!r} is not a height. Use the letters A-Z and a-z.")
        if len(word) != cols:
            raise InputError(f"Line {line}: a row needs {cols} letters, but this has {len(word)}.")
    if len(words) < 4 + rows:
        raise InputError(f"Line {last_line}: the input ends after {counted(len(words) - 4, 'row')} of {rows}.")
    if len(words) > 4 + rows:
        raise InputError(f"Line {words[4 + rows][0]}: the input goes on past its end. Remove the rest, or correct N.")

    letters = "".join(word for _, word in words[4:]).encode()
    heights = np.frombuffer(letters.translate(_HEIGHTS), np.uint8).reshape(rows, cols)
    terrain = Terrain(elevation=heights, model="squared-climb", neighbours=4, max_step=max_step)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", YompWarning)  # here the map's edge really is the end of the world
        height = reach(terrain, (0, 0), budget, threads=1).height
    yield round(height)
