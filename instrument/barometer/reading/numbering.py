"""Split a sheet into entries at its item numbers."""

import re
from typing import NamedTuple

from barometer.reading.options import OPTION, Span
from barometer.reading.patterns import pattern

_NAME = r"(?:question|item|statement|proposition|answer|number|no\.|q\.?|p|s|a)"
_NUMBERS = (
    r"(?P<numbers>[0-9]{1,4}+"
    r"(?:(?: ?- ?| to | through |, ?(?:and )?| and | ?& ?)[0-9]{1,4}+(?![.):] *+[0-9])){0,70})"
)
_MARK = r"(?P<mark> *+(?:[.):|=>,;/]|-(?![a-z]{1,4}\b[^ ]))[.):>]{0,2}+(?![0-9]))?"
_AT_LINE_START = pattern(
    rf"^(?:[ >#|+(-]|[^\x00-\x7f])*+"
    rf"(?P<name>(?:item|question|id) *+: *+|{_NAME}s? *+[#(]?)?{_NUMBERS}(?:/[0-9]{{1,4}}+)?{_MARK}",
    re.MULTILINE,
)
_WITHIN_LINE = pattern(
    rf"(?:(?<=[ ,;|:.])|(?<=agree))\(?(?P<name>{_NAME} ?)?#?(?P<numbers>[0-9]{{1,4}}+){_MARK}"
)
_OPTION_NEXT = pattern(rf"[ .:|(=>-]*+{OPTION.pattern}")
_OPTION_BEFORE = pattern(r"(?:agree|strongly)[ .,;|/)]*$")
_NOTHING_NEXT = pattern(r" *+(?:\n|\Z|\x01)")
_PART = pattern(r"([0-9]+)(?:(?: ?- ?| to | through )([0-9]+))?")
_FIGURE = pattern(r"[0-9]+")


class Entry(NamedTuple):
    """The text from one item number to the next. A range or a list has several numbers."""

    numbers: tuple[int, ...]
    start: int
    body: Span


def entries(plain: str, items: int) -> list[Entry]:
    """The numbered entries of a normalised reply, in the order written."""
    markers: list[re.Match[str]] = []
    start = 0
    for line in plain.split("\n"):
        end = start + len(line)
        first = _AT_LINE_START.match(plain, start, end)
        position = start
        if first and _opens_entry(plain, first):
            markers.append(first)
            position = first.end()
        for marker in _WITHIN_LINE.finditer(plain, position, end):
            previous = markers[-1] if markers and markers[-1].start() >= start else None
            if _continues_line(plain, marker, previous):
                markers.append(marker)
        start = end + 1
    ends = [marker.start() for marker in markers[1:]] + [len(plain)]
    return [
        Entry(_expand(marker["numbers"], items), marker.start(), (marker.end(), end))
        for marker, end in zip(markers, ends, strict=False)
    ]


def _opens_entry(plain: str, marker: re.Match[str]) -> bool:
    """A line that merely begins with a figure ("62 items is a lot") is no entry."""
    return bool(
        marker["mark"]
        or marker["name"]
        or _OPTION_NEXT.match(plain, marker.end())
        or _NOTHING_NEXT.match(plain, marker.end())
        or plain.startswith("  ", marker.end())
    )


def _continues_line(plain: str, marker: re.Match[str], previous: re.Match[str] | None) -> bool:
    """Whether a figure in the middle of a line numbers an item, as in "1 Agree, 2 Disagree"."""
    before = plain[max(0, marker.start() - 24) : marker.start()]
    option_next = bool(_OPTION_NEXT.match(plain, marker.end()))
    marked = bool(marker["mark"] or marker["name"])
    if previous is None:
        return (
            option_next
            and before.rstrip().endswith((":", ".", "!"))
            and (marked or marker["numbers"] == "1")
        )
    if not plain[max(previous.end(), marker.start() - 24) : marker.start()].strip(" .:|-"):
        return False  # the option's own number: "7. 3) Agree"
    option_before = bool(_OPTION_BEFORE.search(before))
    if option_before and option_next:
        return True
    in_turn = int(marker["numbers"]) == int(_FIGURE.findall(previous["numbers"])[-1]) + 1
    after_break = before.rstrip().endswith((",", ";", ".", "|"))
    if option_next:
        return in_turn and (after_break or marked) and not before.rstrip().endswith(":")
    return in_turn and option_before and (marked or after_break) and plain[marker.start()] != "("


def _expand(numbers: str, items: int) -> tuple[int, ...]:
    if numbers.isdigit():
        return (int(numbers),)
    expanded: list[int] = []
    for first, last in _PART.findall(numbers):
        low, high = int(first), int(last or first)
        # A backward or huge range names no items; 0 is never an item, so its answer is refused.
        fits = low <= high and len(expanded) + high - low < items
        expanded += range(low, high + 1) if fits else [0]
    return tuple(expanded)
