"""Small pieces of English for computed sentences."""

from collections.abc import Iterable, Sequence


def count(size: int, singular: str, plural: str | None = None) -> str:
    """`count(1, "run")` is "1 run"; `count(1200, "run")` is "1,200 runs"."""
    return f"{size:,} {singular if size == 1 else plural or singular + 's'}"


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


def number(value: float, digits: int = 2) -> str:
    """To `digits` decimal places, without trailing zeros."""
    text = f"{value:z,.{digits}f}"
    return text.rstrip("0").rstrip(".") if digits else text


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+z.{digits}f}".replace("-", "−")


def percent(share: float) -> str:
    """Whole percentages, which never round some to none or most to all."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:z.0%}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """Join a few names, and count the rest: "a, b, c and 4 others"."""
    rest = len(names) - most
    return listing([*names[:most], count(rest, "other")] if rest > 1 else names)


def sentence(*parts: str | None) -> str:
    """Join the parts that are not empty. No capital is added, since a model's id may come first."""
    return " ".join(filter(None, parts)) + "."


def axis_name(axis: str) -> str:
    """As it follows "on" in a sentence."""
    return "the economy" if axis == "economy" else axis
