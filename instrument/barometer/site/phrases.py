"""Dates, numbers and stored values in words, whatever the machine's locale."""

from urllib.parse import quote

from barometer import wording
from barometer.times import instant

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def date(stamp: str, short: bool = False) -> str:
    """Such as 5 March 2026, or 5 Mar 2026."""
    if not (at := instant(stamp)):
        return stamp or "undated"
    return f"{at.day} {_MONTHS[at.month - 1][: 3 if short else None]} {at.year}"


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
