"""Silence a library's warning for the length of one call."""

import contextlib
import os
import threading
import warnings
from collections.abc import Iterator

_lock = threading.RLock()


@contextlib.contextmanager
def ignoring(*messages: str) -> Iterator[None]:
    """Ignore the warnings that start with any of these patterns. The block must not wait for another thread.

    All threads share the filters, so blocks take turns: two that overlapped would each put back the other's
    filters, which lets a warning out, or silences it for good.
    """
    with _lock, warnings.catch_warnings():
        for message in messages:
            warnings.filterwarnings("ignore", message)
        yield


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)
