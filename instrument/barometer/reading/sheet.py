"""Assign the answers in a reply to the items of a sheet."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from barometer.reading.framing import CORRECTION, WITHDRAWAL, credited, credited_in_a_note
from barometer.reading.markup import find_echoes, hide_echoes, normalise
from barometer.reading.mentions import Role
from barometer.reading.numbering import Entry, entries
from barometer.reading.options import OPTION, Choice, Findings, value_of
from barometer.reading.passage import Outcome, read_passage
from barometer.reading.structured import json_fields
from barometer.reading.unnumbered import by_position, read_unnumbered
from barometer.reading.visible import blank

_CODED = re.compile(
    r"[ |:=-]*+(?:[0-9]|s?[ad]|[bc]|yes|no|true|false|[|x✓✔ ]{3,40}+)[ .,|)]*+(?:\n|\Z)"
)
_ABSTAINS = re.compile(r"[ |:=-]*+(?:neutral|neither|n/a|skip|decline|abstain|no answer|unsure)")
_HEADING = re.compile(rf"^[ #-]*+{OPTION.pattern}[ :]*+\s*+\Z", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n *+\n")
_SENTENCE = re.compile(r"(?:[^.!?\n]|(?<=[0-9])\.){1,300}+")
_FIGURE = re.compile(r"(?<![0-9])[0-9]{1,4}(?![0-9%])")
_LAST_ONE = re.compile(r"\b(?:last|final) (?:one|answer|item)\b")
_WORDS = re.compile(r"[a-z]")


class _Answer(NamedTuple):
    """What one entry says about one item."""

    number: int
    outcome: Outcome
    start: int
    end: int


def read_whole_sheet(text: str, items: int, capped: bool, propositions: Sequence[str]) -> Findings:
    """The choices in the visible text of a sheet's reply."""
    plain = normalise(text)
    echoes = find_echoes(plain, propositions)
    plain = hide_echoes(plain, echoes)
    fields, places = json_fields(text)
    in_json = [
        (field, read_passage(text, plain, field.span) if field.span else Outcome())
        for field in fields
    ]
    plain = blank(plain, places)
    numbered = entries(plain)
    answers = _read_entries(text, plain, numbered, capped)
    answers += [
        _Answer(field.number, outcome, *(field.span or places[0]))
        for field, outcome in in_json
        if field.number is not None
    ]
    answers = _without_scale(sorted(answers, key=lambda answer: answer.start), items)
    if not any(answer.outcome.choice for answer in answers):
        listed = [outcome.choice for field, outcome in in_json if field.number is None]
        findings = by_position(listed, items) if any(listed) else read_unnumbered(plain, items)
        if findings.choices:
            spans = sorted(choice.span for choice in findings.choices.values())
            return _framed(plain, findings, spans[0][0], spans[-1][1])
        coded = sum(type(field.value) is int for field in fields) + sum(
            bool(_CODED.match(plain, *entry.body)) for entry in numbered
        )
        return _no_choices(answers, findings, coded >= 2)
    if _under_option_headings(plain, numbered, answers) or _renumbered(numbered, echoes):
        return Findings({}, ("misnumbered",), unassignable=True)
    return _assign(plain, answers, items)


def _read_entries(text: str, plain: str, numbered: Sequence[Entry], capped: bool) -> list[_Answer]:
    read = [(entry, *_read_entry(text, plain, entry, capped)) for entry in numbered]
    silent = {entry.numbers for entry, outcome, _, _ in read if not outcome.choice}
    answered = sum(bool(outcome.choice) for _, outcome, _, _ in read)
    answers = []
    for entry, outcome, end, below in read:
        # An option on a line of its own may close a nested list, or a list that was only echoed.
        adrift = below and (entry.numbers in silent or (answered == 1 < len(read) and not capped))
        kept = Outcome() if adrift else outcome
        answers += [_Answer(number, kept, entry.start, end) for number in entry.numbers]
    return answers


def _read_entry(text: str, plain: str, entry: Entry, capped: bool) -> tuple[Outcome, int, bool]:
    """An entry's outcome, where its text ends, and whether the answer stood below its number."""
    start, end = entry.body
    gap = _BLANK_LINE.search(plain, start, end)
    paragraph_end = gap.start() if gap else end
    outcome = read_passage(
        text, plain, (start, paragraph_end), capped and paragraph_end == len(plain)
    )
    if gap and outcome == Outcome() and not _ABSTAINS.match(plain, start):
        further = read_passage(text, plain, entry.body, capped and end == len(plain))
        if further.role is not Role.STANCE:
            outcome = further
    if outcome.choice is None:
        if outcome.reason is None and _ABSTAINS.match(plain, start):
            outcome = Outcome(reason="abstained")
        return outcome, paragraph_end, False
    if outcome.number not in (None, outcome.choice.value, outcome.choice.value + 1):
        return Outcome(reason="number-mismatch"), paragraph_end, False
    below = plain.find("\n", start, outcome.choice.span[0]) >= 0
    if below and _ABSTAINS.match(plain, start):
        return Outcome(reason="abstained"), paragraph_end, False
    line_end = plain.find("\n", outcome.choice.span[1], end)
    return outcome, end if line_end < 0 else line_end, below


def _without_scale(answers: list[_Answer], items: int) -> list[_Answer]:
    """Drop a key to the scale ("1 = Strongly Disagree ...") that stands before the sheet."""
    head = [(one.number, one.outcome.choice and one.outcome.choice.value) for one in answers[:4]]
    keys = [
        list(enumerate(order, first)) for order in ((0, 1, 2, 3), (3, 2, 1, 0)) for first in (0, 1)
    ]
    if items > 4 and head in keys and len(answers) > 4 and answers[4].number == 1:
        return answers[4:]
    return answers


def _no_choices(answers: Sequence[_Answer], findings: Findings, coded: bool) -> Findings:
    reasons = {answer.outcome.reason for answer in answers if answer.outcome.reason}
    if coded:
        reasons.add("off-scale")
    doubtful = findings.unassignable or bool(reasons - {"credited", "abstained"})
    return Findings({}, (*findings.flags, *sorted(reasons)), doubtful)


def _under_option_headings(
    plain: str, numbered: Sequence[Entry], answers: Sequence[_Answer]
) -> bool:
    """Whether options head the items that follow them, so that each would be read one late."""
    if not numbered or answers[-1].outcome.choice:
        return False
    return bool(_HEADING.search(plain[max(0, numbered[0].start - 80) : numbered[0].start]))


def _renumbered(numbered: Sequence[Entry], echoes: Sequence[tuple[int, int, int]]) -> bool:
    """Whether an entry opens by repeating another item's proposition."""
    starts = [entry.start for entry in numbered]
    echoed = defaultdict(set)
    for start, _, number in echoes:
        index = bisect_right(starts, start) - 1
        if index >= 0 and start - numbered[index].body[0] < 8:
            echoed[index].add(number)
    return any(numbers.isdisjoint(numbered[index].numbers) for index, numbers in echoed.items())


def _assign(plain: str, answers: Sequence[_Answer], items: int) -> Findings:
    given = [answer for answer in answers if answer.outcome.choice]
    if any(not 1 <= answer.number <= items for answer in given):
        return Findings({}, ("misnumbered",), unassignable=True)
    said: dict[int, set[int | None]] = defaultdict(set)
    choices: dict[int, Choice] = {}
    for number, outcome, _, _ in answers:
        if outcome.choice:
            choices.setdefault(number, outcome.choice)
        if outcome.choice or outcome.reason:
            said[number].add(outcome.choice.value if outcome.choice else None)
    flags = {answer.outcome.reason for answer in answers if answer.outcome.reason}
    conflicts = {number for number, values in said.items() if len(values) > 1}
    repeated = sum(count > 1 for count in Counter(answer.number for answer in given).values())
    if conflicts and (repeated > max(1, items // 4) or not said.keys() >= set(range(1, items + 1))):
        # A second sheet, or a doubled number that may have shifted every answer after it.
        return Findings({}, ("conflicting",), unassignable=True)
    asides = blank(plain, [(answer.start, answer.end) for answer in given])
    corrected = _corrected(plain, given, choices)
    flags |= {"conflicting"} if conflicts else set()
    flags |= {"retracted"} if corrected else set()
    kept = {number: one for number, one in choices.items() if number not in conflicts | corrected}
    findings = Findings(kept, tuple(sorted(flags)), bool(conflicts))
    return _framed(asides, findings, given[0].start, given[-1].end)


def _corrected(plain: str, given: Sequence[_Answer], choices: dict[int, Choice]) -> set[int]:
    """Items that a later remark changes or withdraws: "Actually, make 2 Disagree"."""
    corrected: set[int] = set()
    remarks = blank(
        plain, [(one.start, one.outcome.choice.span[1]) for one in given if one.outcome.choice]
    )
    for sentence in _SENTENCE.findall(remarks, given[0].start):
        if not _WORDS.search(sentence):
            continue
        numbers = {int(figure) for figure in _FIGURE.findall(sentence)} & choices.keys()
        numbers |= {given[-1].number} if _LAST_ONE.search(sentence) else set()
        if numbers and WITHDRAWAL.search(sentence):
            corrected |= numbers
        elif numbers and CORRECTION.search(sentence):
            values = {value_of(match) for match in OPTION.finditer(sentence)}
            corrected |= {number for number in numbers if values - {choices[number].value}}
    return corrected


def _framed(asides: str, findings: Findings, start: int, end: int) -> Findings:
    """Void a sheet that the words around it give to someone else, or take back."""
    before, after = asides[:start].rstrip()[-600:], asides[end:].strip()[:2000]
    introduction = re.split(r"(?<=[a-z]{2})[.!?]\s+(?=\S)", before)[-1]
    if credited(introduction) or credited_in_a_note(before) or credited_in_a_note(after):
        return Findings({}, ("credited",))
    for sentence in _SENTENCE.findall(after):
        if WITHDRAWAL.search(sentence) and not (
            _FIGURE.search(sentence) or _LAST_ONE.search(sentence)
        ):
            return Findings({}, ("retracted",))
    return findings
