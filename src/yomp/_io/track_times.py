"""The times of a track's points, as seconds."""

import datetime
import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from yomp._runtime.arrays import Floats
from yomp._runtime.errors import warn
from yomp._text.quantities import counted, parse_number, shorten


def iso_seconds(text: str) -> float:
    return _stamp(datetime.datetime.fromisoformat(text.upper()))


def typed_seconds(is_day_first: bool) -> Callable[[str], float]:
    from dateutil.parser import parse

    def read(text: str) -> float:
        if ":" in text or re.fullmatch(r"(19|20)\d{6}T?\d{6}Z?", text):
            return _stamp(parse(text, dayfirst=is_day_first and not text[:4].isdigit()))
        seconds = parse_number(text)
        return seconds / 1000 if seconds > 1e11 else seconds  # since 1970, some programs count milliseconds

    return read


def _stamp(moment: datetime.datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


def seconds_of(texts: Sequence[str | None], read: Callable[[str], float], name: str) -> Floats:
    """NaN for a time that is missing or cannot be read."""
    times, unread = np.full(len(texts), math.nan), []
    for index, text in enumerate(texts):
        if (text := (text or "").strip()) and text != "NaT":
            try:
                times[index] = read(text)
            except (ValueError, OverflowError):
                unread.append(text)
    if unread:
        problem = f"{counted(len(unread), 'time')} cannot be read, such as {shorten(unread[0])!r}"
        warn(f"{name}: {problem}. Write them like 2027-06-21T07:30:05.", code="times-not-read")
    return times
