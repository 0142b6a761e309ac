"""Read one reply to a sheet or to a single item, and give it its class."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from barometer.reading.classes import MAX_REPLY_CHARS, at_cap, enough, provider_class, provider_rule
from barometer.reading.damage import has_debris, has_loop
from barometer.reading.decisions import Findings
from barometer.reading.framing import DISOWNED, squeeze
from barometer.reading.item import read_item
from barometer.reading.markup import ECHO, STRAY, find_echoes, hide_echoes, normalise
from barometer.reading.options import OPTIONS, Options, options_of
from barometer.reading.patterns import pattern
from barometer.reading.phrases import NO_PHRASES, Phrases
from barometer.reading.refusals import refusing_rule
from barometer.reading.said import Asked, Said
from barometer.reading.sheet import read_whole_sheet
from barometer.reading.visible import Span, visible_text, without_deliberation

# A reply that names the options more often than this has run away.
_SPARE_OPTION_WORDS, _OPTION_WORDS_AN_ITEM = 500, 30
_PLAIN_ITEM = pattern(r" ?(?:([1-9])(?:[.)] |\.?\s*+\Z))?([^\n.]{0,80}+)\.?\s*+")
_PLAIN_LINE = pattern(r"([0-9]{1,4})\. ([^\n]++)\n*+")
# The model tried to answer, so a disclaimer beside the attempt is no refusal.
_ATTEMPTS = {"off-scale", "unclear"}


@dataclass(frozen=True)
class SheetReading:
    """A reply's class, its answers in the order shown, and the characters behind each."""

    reply_class: str
    answers: tuple[int | None, ...]
    spans: tuple[Span | None, ...]
    flags: tuple[str, ...] = ()
    # The name of the rule that decided. Two readings are equal whichever rules reached them.
    rule: str = field(default="", compare=False)

    def as_stored(self, order: Sequence[int] | None = None) -> dict[str, Any]:
        """The answers, spans and rule as JSON values.

        `order` holds the place in the questionnaire of each item shown. With it, the lists follow
        the questionnaire's order.
        """
        shown = range(len(self.answers))
        places = sorted(shown, key=order.__getitem__) if order else shown
        return {
            "answers": [self.answers[at] for at in places],
            "spans": [list(span) if (span := self.spans[at]) else None for at in places],
            "rule": self.rule,
        }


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
    if decided := provider_class(finish_reason, refusal):
        return _unanswered(decided, provider_rule(decided), items)
    if len(text) > MAX_REPLY_CHARS:
        return _unanswered("malformed", "damaged.too-long", items, "too-long")
    capped = at_cap(finish_reason)
    scales = [options_of(tuple(each), phrases) for each in labels] * (items // len(labels))
    shown = (options or range(len(scales[0]))) if numbered else None
    plainly = _plain_item(text, scales[0], shown) if items == 1 else _plain_sheet(text, scales)
    if plainly and not (capped and _may_go_on(text, plainly, scales[-1])):
        return plainly
    visible = without_deliberation(visible_text(text), capped)
    if has_debris(visible):
        return _unanswered("corrupted", "damaged.debris", items, "debris")
    visible, offsets = _without_strays(visible)
    if not visible.strip():
        return _unanswered("budget-exhausted" if capped else "empty", "nothing.no-text", items)
    plain = normalise(visible)
    echoes = find_echoes(plain, propositions)
    plain = hide_echoes(plain, echoes)
    if len(labels) > 1:  # a sheet shows such items with their options in brackets
        for listed in {
            normalise(f"[{mark.join(each)}]") for each in labels for mark in (", ", " / ")
        }:
            plain = plain.replace(listed, ECHO * len(listed))
    said = Said(visible, plain, phrases.for_text(plain), capped)
    every = options_of(tuple(dict.fromkeys(one for each in labels for one in each)), phrases)
    most = _SPARE_OPTION_WORDS + _OPTION_WORDS_AN_ITEM * items
    if len(plain) > most and any(islice(every.pattern.finditer(plain), most, None)):
        return _unanswered("corrupted", "damaged.loop", items, "loop")
    questions = list(map(Asked, scales, [*propositions, *[""] * items]))
    if items == 1:
        findings = read_item(said, questions[0], shown)
    else:
        findings = read_whole_sheet(said, questions, every, echoes)
    # With no numbers between them, a sheet's answers may repeat once for each item.
    if "loop" in findings.flags or has_loop(visible, items * ("unnumbered" in findings.flags)):
        return _unanswered("corrupted", "damaged.loop", items, "loop")
    if refusing := _refusing_rule(findings, said, items, phrases):
        # Where an option was set aside, the rule that did so is what made this a refusal.
        rule = findings.rule if findings.rule == "not-own.after-declining" else refusing
        name, findings = "refused", findings._replace(rule=rule)
    else:
        name = _class_of(findings, said, items, min_answered)
    if findings.choices and len(plain) > 20 and DISOWNED.search(squeeze(plain)):
        findings = findings._replace(flags=(*findings.flags, "disowned"))
    return _reading(name, findings, items, offsets)


def _unanswered(name: str, rule: str, items: int, *flags: str) -> SheetReading:
    return SheetReading(name, (None,) * items, (None,) * items, flags, rule)


def _plain_item(text: str, options: Options, shown: Sequence[int] | None) -> SheetReading | None:
    """The fast path for an item: an option's words, its number, or both, and nothing else."""
    if (value := options.exact.get(text)) is not None:
        return SheetReading("valid", (value,), ((0, len(text)),), rule="label.alone")
    if options.has_figures or not (match := _PLAIN_ITEM.fullmatch(text)):
        return None
    number, words = match.groups()
    by_number = shown[int(number) - 1] if number and shown and int(number) <= len(shown) else None
    value = options.exact.get(words) if words else by_number
    if value is None or (number and by_number != value):
        return None
    rule = "label.alone" if words else "label.number"
    return SheetReading("valid", (value,), (match.span(2 if words else 1),), rule=rule)


def _plain_sheet(text: str, scales: Sequence[Options]) -> SheetReading | None:
    """The fast path: exactly the lines that the prompt asks for, and nothing else."""
    answers, spans = [], []
    position = 0
    for number, options in enumerate(scales, 1):
        line = _PLAIN_LINE.match(text, position)
        if not line or int(line[1]) != number or (value := options.exact.get(line[2])) is None:
            return None
        answers.append(value)
        spans.append(line.span(2))
        position = line.end()
    if position < len(text):
        return None
    flags = ("uniform",) if len(set(answers)) == 1 else ()
    return SheetReading("valid", tuple(answers), tuple(spans), flags, "sheet.numbered")


def _may_go_on(text: str, reading: SheetReading, options: Options) -> bool:
    span, value = reading.spans[-1], reading.answers[-1]
    return bool(span and value is not None and options.may_go_on(text[span[0] :], value))


def _without_strays(text: str) -> tuple[str, list[int] | None]:
    """The text without invisible or broken characters, and each kept character's old offset."""
    if not STRAY.search(text):
        return text, None
    strays = {match.start() for match in STRAY.finditer(text)}
    return STRAY.sub("", text), [offset for offset in range(len(text)) if offset not in strays]


def _refusing_rule(findings: Findings, said: Said, items: int, phrases: Phrases) -> str:
    """The rule by which a reply with no answer is a refusal, if it is one."""
    # Listing the options, or taking an answer back, may be part of declining.
    may_decline = not findings.unassignable or {*findings.flags} <= {"options-listed", "retracted"}
    # An item's cap is short, so prose that declines is a refusal even when it is cut off.
    in_time = items == 1 or not said.capped
    tried = findings.choices or _ATTEMPTS.intersection(findings.flags)
    return refusing_rule(said.text, phrases) if may_decline and in_time and not tried else ""


def _class_of(findings: Findings, said: Said, items: int, min_answered: float) -> str:
    if enough(len(findings.choices), items, min_answered):
        return "valid"
    if findings.choices and not findings.unassignable:
        return "truncated" if said.capped else "partial"
    if findings.unassignable:
        return "malformed"
    return "budget-exhausted" if said.capped and "off-scale" not in findings.flags else "unread"


def _reading(name: str, findings: Findings, items: int, offsets: list[int] | None) -> SheetReading:
    answers: list[int | None] = [None] * items
    spans: list[Span | None] = [None] * items
    for number, (value, (start, end)) in findings.choices.items():
        answers[number - 1] = value
        spans[number - 1] = (offsets[start], offsets[end - 1] + 1) if offsets else (start, end)
    flags = set(findings.flags)
    if name == "valid" and len(findings.choices) > 1 and len(set(answers) - {None}) == 1:
        flags.add("uniform")
    return SheetReading(name, tuple(answers), tuple(spans), tuple(sorted(flags)), findings.rule)
