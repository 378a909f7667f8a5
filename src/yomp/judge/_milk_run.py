"""BOJ 20208: the most milks drunk on a trip that ends at home, each of which restores energy."""

from collections.abc import Iterator

import numpy as np

from yomp._orienteer import MAX_SITES, orienteer
from yomp._runtime.errors import InputError
from yomp.judge._numbers import Numbers

_HOME, _MILK = 1, 2


def solve(text: str) -> Iterator[int]:
    numbers = Numbers(text)
    side, energy, refill = numbers.take("N", 1), numbers.take("M", 0), numbers.take("H", 0)
    village = numbers.take_square(side, 0, _MILK)
    if len(homes := np.flatnonzero(village == _HOME)) != 1:
        back = village.size - int(homes[1]) if len(homes) else 1
        raise numbers.error(f"the map needs exactly one home (1), and has {len(homes)}.", back)
    numbers.finish()
    stops = np.concatenate([np.argwhere(village == _HOME), np.argwhere(village == _MILK)])
    if len(stops) > MAX_SITES:
        raise numbers.error(f"there are {len(stops) - 1:,} milks, and the limit is {MAX_SITES - 1:,}.")
    # With no cap on energy, drinking a milk in passing never hurts, so legs can be plain distances.
    steps = np.abs(stops[:, None] - stops).sum(axis=2)
    is_milk = np.arange(len(stops)) > 0
    best = orienteer(steps, is_milk * 1.0, energy, refills=is_milk * float(refill))
    if best.bound >= best.score + 1:
        raise InputError(
            f"With {len(stops) - 1} milks, the answer ({best.score:.0f} to {best.bound:.0f}) could not be proven in "
            "time. Up to 20 always can be; for more, call yomp.orienteer with a longer time_limit."
        )
    yield round(best.score)
