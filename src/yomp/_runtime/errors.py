"""What yomp raises and warns with."""

import inspect
import warnings


class YompError(Exception):
    """The base of every error that yomp raises."""

    __module__ = "yomp"


class InputError(YompError, ValueError):
    """The input cannot be used. The message names the cause and the remedy."""

    __module__ = "yomp"


class NoRouteError(YompError):
    """The input is sound, but no route or tour satisfies it."""

    __module__ = "yomp"


class YompWarning(UserWarning):
    """The result stands, but something about it needs a look."""

    __module__ = "yomp"


def warn(message: str) -> None:
    """Warn, pointing at the nearest line of the caller's own code."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("yomp."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, YompWarning, stacklevel=level)
