"""Measures solving time, leaving out the time that it takes to load and compile kernels."""

import contextlib
import time
from collections.abc import Iterator


class Clock:
    """Runs from its creation."""

    def __init__(self) -> None:
        self._started = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        elapsed = self.elapsed
        yield
        self._started = time.perf_counter() - elapsed
