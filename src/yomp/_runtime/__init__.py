"""What all of yomp runs on: errors, progress, threads, memory limits, the compiler and its cache."""

from collections.abc import Callable

compile_listeners: list[Callable[[], None]] = []
"""Each is called just before a kernel that is not in the cache is compiled."""
