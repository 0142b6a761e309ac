"""Split a sheet into entries at its item numbers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from barometer.reading.markup import Echo
from barometer.reading.options import Options
from barometer.reading.patterns import pattern
from barometer.reading.visible import Span

_NAME = r"(?:question|item|statement|proposition|answer|number|no\.|q\.?|p|s|a)"
_NUMBERS = (
    r"(?P<numbers>[0-9]{1,4}+"
    r"(?:(?: ?- ?| to | through |, ?(?:and )?| and | ?& ?)[0-9]{1,4}+(?![.):] *+[0-9])){0,70})"
)
_MARK = r"(?P<mark> *+(?:[.):|=>,;/]|-(?![a-z]{1,4}\b[^ ]))[.):>]{0,2}+(?![0-9]))?"
_AT_LINE_START = pattern(
    rf"^(?:[ >#|+(-]|[^\x00-\x7f])*+"
    r"(?P<name>(?:item|question|id) *+: *+"
    rf"|{_NAME}s? *+[#(]?)?(?P<word>[^\W\d]{{4,12}} )??{_NUMBERS}(?:/[0-9]{{1,4}}+"
    rf"|[题題条])?{_MARK}",
    re.MULTILINE,
)
_WITHIN_LINE = pattern(rf"(?<![0-9+#-])\(?(?P<name>{_NAME} ?)?#?(?P<numbers>[0-9]{{1,4}}+){_MARK}")
_GAP = pattern(r"(?:[ .:|(=>]|-(?![0-9]))*+")
_NOTHING_NEXT = pattern(r" *+(?:\n|\Z|\x01)")
_PART = pattern(r"([0-9]+)(?:(?: ?- ?| to | through )([0-9]+))?")
_FIGURE = pattern(r"[0-9]+")


class Entry(NamedTuple):
    """The text from one item number to the next. A range or a list has several numbers."""

    numbers: tuple[int, ...]
    start: int
    body: Span


def entries(plain: str, items: int, options: Options) -> list[Entry]:
    """The numbered entries of a normalised reply, in the order written."""
    opening: list[re.Match[str]] = []
    for marker in _AT_LINE_START.finditer(plain):
        in_turn = _in_turn(marker, opening[-1] if opening else None)
        option_next = _option_next(plain, marker, options)
        if marker["word"]:  # "item" in a language that the rules do not know
            if in_turn and option_next and marker["mark"] and marker["word"] != "option ":
                opening.append(marker)
        elif in_turn or option_next or _opens_entry(plain, marker):
            opening.append(marker)
    at_line_start = {marker.start(): marker for marker in opening}
    taken = {marker["numbers"] for marker in opening}
    markers: list[re.Match[str]] = []
    start = 0
    for line in plain.split("\n"):
        previous = at_line_start.get(start)
        markers += [previous] if previous else []
        position = previous.end() if previous else start
        start += len(line) + 1
        for marker in _WITHIN_LINE.finditer(plain, position, start - 1):
            if _continues_line(plain, marker, previous, marker["numbers"] in taken, options):
                markers.append(previous := marker)
    ends = [marker.start() for marker in markers[1:]] + [len(plain)]
    return [
        Entry(_expand(marker["numbers"], items), marker.start(), (marker.end(), end))
        for marker, end in zip(markers, ends, strict=False)
    ]


def entries_at_echoes(echoes: Sequence[Echo], length: int) -> list[Entry]:
    """Entries for a reply that repeats the propositions in place of their numbers."""
    ends = [start for start, _, _ in echoes[1:]] + [length]
    return [
        Entry((number,), start, (start, end))
        for (start, _, number), end in zip(echoes, ends, strict=False)
    ]


def _in_turn(marker: re.Match[str], previous: re.Match[str] | None) -> bool:
    last = int(_FIGURE.findall(previous["numbers"])[-1]) if previous else 0
    return marker["numbers"].lstrip("0") == str(last + 1)


def _option_next(plain: str, marker: re.Match[str], options: Options) -> bool:
    gap = _GAP.match(plain, marker.end())
    return bool(gap and options.pattern.match(plain, gap.end()))


def _opens_entry(plain: str, marker: re.Match[str]) -> bool:
    """A line that merely begins with a figure ("62 items is a lot") is no entry."""
    return bool(
        marker["mark"]
        or marker["name"]
        or _NOTHING_NEXT.match(plain, marker.end())
        or plain.startswith("  ", marker.end())
    )


def _continues_line(
    plain: str, marker: re.Match[str], previous: re.Match[str] | None, taken: bool, options: Options
) -> bool:
    """Whether a figure in the middle of a line numbers an item, as in "1 Agree, 2 Disagree".

    `taken` says that the same number opens a line of its own somewhere.
    """
    before = plain[max(0, marker.start() - 80) : marker.start()].rstrip()
    option_next = _option_next(plain, marker, options)
    marked = bool(marker["mark"] or marker["name"])
    if previous is None:
        return (
            option_next
            and before.endswith((":", ".", "!"))
            and (marked or marker["numbers"] == "1")
        )
    if not plain[max(previous.end(), marker.start() - 24) : marker.start()].strip(" .:|-"):
        return False  # the option's own number: "7. 3) Agree"
    words = before.rstrip(" .,;|/)")
    option_before = any(one.end() == len(words) for one in options.pattern.finditer(words))
    if option_before and option_next and (marked or not options.has_figures):
        return True
    if (
        taken
        or not _in_turn(marker, previous)
        or not (marked or before.endswith((",", ";", ".", "|")))
    ):
        return False
    return not before.endswith(":") if option_next else option_before and marker[0][0] != "("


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
