"""BOJ 2969: the longest rising chain of a grasshopper's jumps."""

from collections.abc import Iterator

from yomp._questions.climb import climb
from yomp.judge._numbers import Numbers


def solve(text: str) -> Iterator[int]:
    numbers = Numbers(text)
    side = numbers.take("N", 1)
    start = numbers.take("R", 1, side) - 1, numbers.take("C", 1, side) - 1
    petals = numbers.take_square(side, 0)
    numbers.finish()
    yield climb(petals, start).count
