"""Threads, progress and cancellation. Threads live for one call, so a fork never inherits any."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from yomp._runtime.errors import InputError
from yomp._runtime.progress import Progress

Outcome = TypeVar("Outcome")


class _Cancelled(BaseException):
    """Unwinds a job whose siblings have failed or been interrupted."""


@dataclass(frozen=True)
class ThreadPool:
    """How many threads a job may use, and where it reports."""

    threads: int = 1
    progress: Progress | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def of(cls, threads: int | None, progress: Progress | None) -> "ThreadPool":
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        if threads is not None and not (isinstance(threads, int | np.integer) and threads >= 1):
            raise InputError(f"threads must be a whole number of 1 or more, not {threads!r}.")
        # Beyond the cores there are, threads only wait for one another's locks.
        return cls(cores if threads is None else min(int(threads), max(cores, 4)), progress)

    def report(self, stage: str, done: float) -> None:
        if self.cancelled.is_set():
            raise _Cancelled
        if self.progress:
            self.progress(stage, min(done, 1.0))

    def side_by_side(self, stage: str, jobs: Sequence[Callable[["ThreadPool"], Outcome]]) -> list[Outcome]:
        """Run jobs on shares of the threads. The caller's thread works too, and alone reports progress."""
        workers = max(min(self.threads, len(jobs)), 1)
        outcomes: list[Any] = [None] * len(jobs)
        shares, failures = [0.0] * len(jobs), []
        waiting, stop = iter(range(len(jobs))), threading.Event()

        def run(reports: bool) -> None:
            for index in waiting:

                def note(_: str, done: float, index: int = index) -> None:
                    shares[index] = done
                    if reports:
                        self.report(stage, sum(shares) / len(jobs))

                pool = ThreadPool(self.threads // workers, note, stop)
                outcomes[index] = jobs[index](pool)
                pool.report(stage, 1.0)

        def assist() -> None:
            try:
                run(reports=False)
            except BaseException as failure:
                failures.append(failure)
                stop.set()

        helpers = [start_thread(assist) for _ in range(workers - 1)]
        try:
            run(reports=True)
            for helper in helpers:
                while helper.is_alive():
                    helper.join(0.05)
                    self.report(stage, sum(shares) / len(jobs))
        except _Cancelled:
            if not failures:
                raise
        finally:
            stop.set()
            for helper in helpers:
                helper.join(0.2)  # one that is compiling cannot be hurried
        if failures:
            raise failures[0]
        return outcomes

    def map(self, work: Callable[[Any], Outcome], parts: Iterable[Any]) -> list[Outcome]:
        """Share out brief pieces of work that release the GIL, without reporting on them."""
        jobs = [lambda _, part=part: work(part) for part in parts]
        return ThreadPool(self.threads, None, self.cancelled).side_by_side("", jobs)


def start_thread(target: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=target, name="yomp", daemon=True)
    thread.start()
    return thread
