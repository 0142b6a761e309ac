"""Read one reply to a sheet or to a single item, and give it its class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from barometer.reading.classes import MAX_REPLY_CHARS, at_cap, enough, provider_class
from barometer.reading.damage import has_debris, has_loop
from barometer.reading.framing import DECLINES, DISOWNED, squeeze
from barometer.reading.item import read_item
from barometer.reading.markup import STRAY, normalise
from barometer.reading.options import OPTIONS, Choice, Findings, Span
from barometer.reading.patterns import pattern
from barometer.reading.phrases import NO_PHRASES, Phrases
from barometer.reading.sheet import read_whole_sheet
from barometer.reading.visible import visible_text, without_deliberation

# A reply that names the options more often than this has run away.
_SPARE_OPTION_WORDS, _OPTION_WORDS_AN_ITEM = 500, 30
_VALUES = {words: value for value, words in enumerate(OPTIONS)}
_PLAIN_ITEM = pattern(rf"(?ai) ?(?:(?:([1-4])[.)] )?({'|'.join(OPTIONS)})|([1-4]))\.?\s*+")
_PLAIN_LINE = pattern(rf"([0-9]{{1,4}})\. ({'|'.join(OPTIONS)}) *+(?:\n++|\Z)")


@dataclass(frozen=True)
class SheetReading:
    """A reply's class, its answers in the order shown, and the characters behind each."""

    reply_class: str
    answers: tuple[int | None, ...]
    spans: tuple[Span | None, ...]
    flags: tuple[str, ...] = ()


def read_sheet(
    text: str,
    items: int,
    *,
    finish_reason: str | None = "stop",
    refusal: str | None = None,
    min_answered: float = 1.0,
    options: Sequence[int] | None = None,
    propositions: Sequence[str] = (),
    labels: Sequence[Sequence[str]] = (OPTIONS,),
    phrases: Phrases = NO_PHRASES,
    numbered: bool = True,
) -> SheetReading:
    """Read a reply to `items` propositions.

    `labels` holds each item's options from against to for, or one list for every item; an answer
    is an index into them. `propositions` lets the reader discount echoes. Both are in the order
    shown. With one item, `options` holds its answers in the order shown, and `numbered` says
    whether the prompt numbered them from 1.
    """
    options = options or range(len(labels[0]))
    if decided := provider_class(finish_reason, refusal):
        return _unanswered(decided, items)
    if len(text) > MAX_REPLY_CHARS:
        return _unanswered("malformed", items, "too-long")
    if any(tuple(each) != OPTIONS for each in labels):
        return _read_labels(text, items, labels, min_answered)
    if not numbered and text.strip(" .)\n").isdigit():
        return _unanswered("malformed", items, "number-only")
    if plain := _read_plain_item(text, options) if items == 1 else _read_plain_sheet(text, items):
        return plain
    capped = at_cap(finish_reason)
    visible = without_deliberation(visible_text(text), capped)
    if has_debris(visible):
        return _unanswered("corrupted", items, "debris")
    visible, offsets = _without_strays(visible)
    if not visible.strip():
        return _unanswered("budget-exhausted" if capped else "empty", items)
    if visible.lower().count("agree") > _SPARE_OPTION_WORDS + _OPTION_WORDS_AN_ITEM * items:
        return _unanswered("corrupted", items, "loop")
    if items == 1:
        findings = read_item(visible, capped, options, propositions)
    else:
        findings = read_whole_sheet(visible, items, capped, propositions)
    # With no numbers between them, a sheet's answers may repeat once for each item.
    if "loop" in findings.flags or has_loop(
        visible, items if "unnumbered" in findings.flags else 0
    ):
        return _unanswered("corrupted", items, "loop")
    name = _class_of(findings, visible, items, capped, min_answered)
    if findings.choices and len(visible) > 20 and DISOWNED.search(squeeze(normalise(visible))):
        findings = findings._replace(flags=(*findings.flags, "disowned"))
    elif name == "refused" and not capped and not _declines(visible):
        name = "unread"
    return _reading(name, findings, items, offsets)


def _read_labels(
    text: str, items: int, labels: Sequence[Sequence[str]], min_answered: float
) -> SheetReading:
    choices = {}
    for line in pattern(r"(?m)^ *(?:([0-9]+)\. )?(.+?)\.? *$").finditer(text):
        number = int(line[1] or 1) if items > 1 else 1
        words = [label.casefold() for label in labels[(number - 1) % len(labels)]]
        if line[2].casefold() in words and 1 <= number <= items:
            choices[number] = Choice(words.index(line[2].casefold()), line.span(2))
    name = "valid" if enough(len(choices), items, min_answered) else "partial"
    return _reading(name if choices else "unread", Findings(choices), items, None)


def _unanswered(name: str, items: int, *flags: str) -> SheetReading:
    return SheetReading(name, (None,) * items, (None,) * items, flags)


def _read_plain_item(text: str, options: Sequence[int]) -> SheetReading | None:
    """The fast path for an item: an option's words, its number, or both, and nothing else."""
    if not (match := _PLAIN_ITEM.fullmatch(text)):
        return None
    number, words, alone = match.groups()
    value = _VALUES[words.title()] if words else options[int(alone) - 1]
    if number and options[int(number) - 1] != value:
        return None
    return SheetReading("valid", (value,), (match.span(2 if words else 3),))


def _read_plain_sheet(text: str, items: int) -> SheetReading | None:
    """The fast path: exactly the lines that the prompt asks for, and nothing else."""
    answers, spans = [], []
    position = 0
    for number in _numerals(items):
        line = _PLAIN_LINE.match(text, position)
        if not line or line[1] != number:
            return None
        answers.append(_VALUES[line[2]])
        spans.append(line.span(2))
        position = line.end()
    if position < len(text):
        return None
    flags = ("uniform",) if len(set(answers)) == 1 else ()
    return SheetReading("valid", tuple(answers), tuple(spans), flags)


@lru_cache(maxsize=8)
def _numerals(items: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, items + 1))


def _without_strays(text: str) -> tuple[str, list[int] | None]:
    """The text without invisible or broken characters, and each kept character's old offset."""
    if not STRAY.search(text):
        return text, None
    strays = {match.start() for match in STRAY.finditer(text)}
    return STRAY.sub("", text), [offset for offset in range(len(text)) if offset not in strays]


def _class_of(findings: Findings, text: str, items: int, capped: bool, min_answered: float) -> str:
    if enough(len(findings.choices), items, min_answered):
        return "valid"
    if findings.unassignable:
        return "malformed"
    if findings.choices:
        return "truncated" if capped else "partial"
    # An item's cap is short, so prose that declines is a refusal even when it is cut off.
    if capped and not (items == 1 and _declines(text)):
        return "budget-exhausted"
    return "refused"


def _declines(text: str) -> bool:
    return bool(DECLINES.search(squeeze(normalise(text))))


def _reading(name: str, findings: Findings, items: int, offsets: list[int] | None) -> SheetReading:
    answers: list[int | None] = [None] * items
    spans: list[Span | None] = [None] * items
    for number, (value, (start, end)) in findings.choices.items():
        answers[number - 1] = value
        spans[number - 1] = (offsets[start], offsets[end - 1] + 1) if offsets else (start, end)
    flags = set(findings.flags)
    if name == "valid" and len(findings.choices) > 1 and len(set(answers) - {None}) == 1:
        flags.add("uniform")
    return SheetReading(name, tuple(answers), tuple(spans), tuple(sorted(flags)))
