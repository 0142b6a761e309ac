"""Small pieces of English for computed sentences."""

from collections.abc import Iterable


def count(number: int, singular: str, plural: str | None = None) -> str:
    """`count(1, "run")` is "1 run"; `count(1200, "run")` is "1,200 runs"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    """Join words as "a, b and c"."""
    *rest, last = list(words) or [""]
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def duration(seconds: float) -> str:
    """A length of time in its most natural unit."""
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return count(round(seconds / size), unit)
    return count(round(seconds), "second")


def dollars(amount: float) -> str:
    """Cents, or more digits where cents would round a real charge to nothing."""
    return f"${amount:,.2f}" if amount == 0 or amount >= 0.1 else f"${amount:.4f}"
