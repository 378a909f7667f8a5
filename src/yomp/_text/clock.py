"""Times of day as people type them."""

import re
from datetime import UTC, date, datetime, time, timedelta

from yomp._runtime.errors import InputError
from yomp._text.quantities import shorten, tidy

_TIME = re.compile(r"(\d\d?)(?:[:.h]?([0-5]\d)(?::([0-5]\d))?)?\s*(h|[ap]\.?m\.?)?")
_DATED = re.compile(r"(\d{4}-\d\d-\d\d)(?:t|,?\s+)(.+)")


def _since_midnight(text: str) -> timedelta | None:
    text = {"noon": "12:00", "midnight": "24:00"}.get(text, text)
    if not (found := _TIME.fullmatch(text)) or not (found[2] or found[4]):
        return None
    hours, half = int(found[1]), (found[4] or "h")[0]
    if half != "h":
        if not 1 <= hours <= 12:
            return None
        hours = hours % 12 + 12 * (half == "p")
    since = timedelta(hours=hours, minutes=int(found[2] or 0), seconds=int(found[3] or 0))
    return since if since <= timedelta(days=1) else None


def parse_time(text: str, role: str, start: datetime | None = None) -> datetime:
    """A date or a zone that is left out is that of `start`, or else today's and the local one."""
    cleaned, day = tidy(text).lower(), start.date() if start else date.today()
    try:
        if dated := _DATED.fullmatch(cleaned):
            day = date.fromisoformat(dated[1])
        since = _since_midnight(dated[2] if dated else cleaned)
        moment = datetime.fromisoformat(cleaned.upper()) if since is None else datetime.combine(day, time()) + since
        moment = moment.replace(tzinfo=moment.tzinfo or (start.tzinfo if start else None))
        moment.astimezone(UTC)  # fails at the ends of the calendar
    except (ValueError, OverflowError):
        raise InputError(
            f"{shorten(text)!r} is not a {role}. Write it like 07:30, 5:30pm or 2027-06-21T07:30-04:00."
        ) from None
    return moment
