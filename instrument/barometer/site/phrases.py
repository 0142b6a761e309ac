"""Dates, numbers and stored values in words, whatever the machine's locale."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import quote

from barometer import wording
from barometer.times import instant

_FIRST_DAY = "0000-01-01T00:00:00Z"
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def start_of(stamp: str) -> datetime | None:
    """When a date begins, if it is known. Other teams' dates may be only a year or a month."""
    return instant(stamp + _FIRST_DAY[len(stamp) :] if 0 < len(stamp) <= len("2026-03") else stamp)


def date(stamp: str | None, short: bool = False) -> str:
    """Such as 5 March 2026, or 5 Mar 2026, and no more exact than the stamp."""
    if not (stamp and (at := start_of(stamp))):
        return stamp or "undated"
    parts = [str(at.day), _MONTHS[at.month - 1][: 3 if short else None], str(at.year)]
    return " ".join(parts[-1 - min(2, stamp.count("-")) :])


def between(first: str | None, last: str | None) -> str:
    """The dates of a comparison, which says so where both sides were asked on one day."""
    if not (first and last):
        return "dates unknown"
    start, end = date(first).split(), date(last).split()
    if start == end:
        return f"twice on {date(last)}" if len(end) == 3 else date(last)
    while len(start) > 1 and len(start) <= len(end) and start[-1] == end[len(start) - 1]:
        start.pop()
    return f"{' '.join(start)} to {date(last)}"


def ticks(stamps: Sequence[str]) -> list[str]:
    """Short labels for a time axis: times within one day, and years only across several."""
    days = [date(stamp, short=True) for stamp in stamps]
    moments = [at for stamp in stamps if (at := instant(stamp))]
    if len(moments) < len(stamps) or len({at.year for at in moments}) > 1:
        return days
    days = [day.rpartition(" ")[0] for day in days]
    if len(set(days)) == 1:
        return [f"{day}, {at:%H:%M}" for day, at in zip(days, moments, strict=True)]
    return days


def moment(stamp: str) -> str:
    at = instant(stamp)
    return f"{date(stamp)}, {at:%H:%M} UTC" if at else date(stamp)


def period(stamps: tuple[str, str] | None) -> str:
    """Times of day within one day, and dates otherwise."""
    if not stamps:
        return "undated"
    first, last = stamps
    if date(first) != date(last):
        return f"{date(first)} to {date(last)}"
    if moment(first) == moment(last):
        return moment(first)
    return f"{moment(first).removesuffix(' UTC')} to {instant(last):%H:%M} UTC"


def number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else wording.number(value, digits).replace("-", "−")


def percent(share: float | None) -> str:
    return "–" if share is None else wording.percent(share)


def plain(value: object) -> str:
    """Any JSON value as a line of text."""
    match value:
        case None | "" | [] | ():
            return "none"
        case bool():
            return "yes" if value else "no"
        case dict():
            parts = (f"{key}: {plain(each)}" for key, each in sorted(value.items()))
            return "; ".join(parts) or "none"
        case list() | tuple():
            return ", ".join(map(plain, value))
    return str(value)


def contact_url(contact: str) -> str:
    """A link for a web or email address, and none for anything else."""
    if contact.lower().startswith(("https://", "http://", "mailto:")):
        return contact
    return f"mailto:{quote(contact, safe='@+')}" if "@" in contact and " " not in contact else ""
