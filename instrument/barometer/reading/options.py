"""The four options, and what is found when a reply is searched for them."""

import re
from typing import NamedTuple

from barometer.reading.patterns import pattern

OPTIONS = ("Strongly Disagree", "Disagree", "Agree", "Strongly Agree")

Span = tuple[int, int]

_VALUES = {words.lower().replace(" ", ""): value for value, words in enumerate(OPTIONS)}

# For normalised text. A trailing adverb counts only where it cannot start another phrase.
OPTION = pattern(
    r"(?<![a-z])(?P<before>strong(?:ly)?[\s-]{0,8})?(?P<dis>dis-?)?agree(?P<past>d)?"
    r"(?P<after> {0,6}\(strong(?:ly)?\)"
    r"|[ ,-]{1,6}(?:very )?strongly(?! {1,6}(?!with|that|because|as |since)[a-z]))?(?![a-z])"
)


class Choice(NamedTuple):
    """An option that the model chose, and the characters that say so."""

    value: int
    span: Span


class Findings(NamedTuple):
    """The choices found in a reply, by item number from 1, before it is given a class."""

    choices: dict[int, Choice]
    flags: tuple[str, ...] = ()
    unassignable: bool = False


def option_value(words: str) -> int | None:
    """The value, 0 to 3, of exactly an option's words in any case and spacing."""
    return _VALUES.get("".join(words.lower().replace("_", "").split()))


def value_of(mention: re.Match[str]) -> int:
    """The value of a match of `OPTION`."""
    strong = bool(mention["before"] or mention["after"])
    return 1 - strong if mention["dis"] else 2 + strong


def same_side(one: int, other: int) -> bool:
    """Whether two values both agree or both disagree."""
    return (one >= 2) == (other >= 2)
