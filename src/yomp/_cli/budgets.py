"""Budgets, levels and time limits, as they are typed."""

import re
from datetime import UTC

from yomp._runtime.errors import InputError
from yomp._text.clock import parse_time
from yomp._text.quantities import SECONDS, as_amount


def settle_budget(budget: str | None, back_by: str | None, start_time: str | None) -> str | float:
    """For a question with one limit."""
    if budget is not None and back_by is not None:
        raise InputError("--back-by sets the budget, so --budget cannot be given too. Leave one out.")
    return settle_deadline(budget, back_by, start_time) or budget or ""


def settle_deadline(budget: str | None, back_by: str | None, start_time: str | None) -> float | None:
    """The seconds until --back-by, if that is given."""
    if back_by is None:
        if budget is None:
            raise InputError("Give --budget, or --back-by with --start-time.")
        return None
    if start_time is None:
        raise InputError("--back-by needs the time of setting out. Add it, as in --start-time 08:00.")
    if re.fullmatch(r"\s*\d{4}-?\d\d-?\d\d\s*", back_by) or re.fullmatch(r"\s*\d{4}-?\d\d-?\d\d\s*", start_time):
        raise InputError("--start-time and --back-by each need a time of day, as in 2027-06-21T17:30.")
    start = parse_time(start_time, "start time")
    end = parse_time(back_by, "time to be back by", start)
    seconds = (end.astimezone(UTC) - start.astimezone(UTC)).total_seconds()  # the clocks may change in between
    if seconds <= 0:
        raise InputError(
            f"--back-by ({end:%Y-%m-%d %H:%M}) is not after --start-time ({start:%Y-%m-%d %H:%M}). "
            "Write an afternoon like 17:30 or 5:30pm, and a later day with its date, like 2027-06-22T02:00."
        )
    return seconds


def as_time_limit(text: str) -> float:
    """A bare number is seconds, with no warning that it is brief."""
    return as_amount(text + "s" * text.replace(".", "").isdigit(), SECONDS, "--time-limit")


def split_levels(text: str, flag: str) -> list[str]:
    """At commas or, so that numbers can hold those, at semicolons."""
    if ";" in text:
        return [level for level in text.split(";") if level.strip()]
    if re.search(r"\d,0\d\d", text):
        raise InputError(f"{flag} {text}: commas part the levels, so write numbers without them, like 1000,5000.")
    return text.split(",")
