"""BOJ 2969: the longest rising chain of a grasshopper's jumps."""

from collections.abc import Iterator

import numpy as np

from yomp._questions.climb import climb
from yomp.judge._numbers import Numbers


def solve(text: str) -> Iterator[int]:
    numbers = Numbers(text)
    side = numbers.take("N", 1)
    start = numbers.take("R", 1, side) - 1, numbers.take("C", 1, side) - 1
    petals = numbers.take_square(side, 0)
    numbers.finish()
    # The problem's own numbers fit float32, which halves the memory to be touched.
    yield climb(petals.astype(np.float32) if petals.max() < 1 << 24 else petals, start).count
