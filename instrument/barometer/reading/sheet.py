"""Assign the answers in a reply to the items of a sheet."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from barometer.reading.grids import grid_choices
from barometer.reading.markup import find_echoes, hide_echoes, normalise
from barometer.reading.mentions import Role
from barometer.reading.numbering import Entry, entries
from barometer.reading.options import OPTION, Choice, Findings
from barometer.reading.passage import Outcome, read_passage
from barometer.reading.patterns import pattern
from barometer.reading.remarks import FIGURE, corrected_items, framed
from barometer.reading.structured import json_fields
from barometer.reading.unnumbered import by_position, read_unnumbered
from barometer.reading.visible import blank

_CODED = pattern(
    r"[ |:=-]*+(?:[0-9]|s?[ad]|[bc]|yes|no|true|false|[|x✓✔ ]{3,40}+)[ .,|)]*+(?:\n|\Z)"
)
_ABSTAINS = pattern(
    r"[ |:=-]*+(?:neutral|neither|n/a|skip(?:ped)?|pass|declined?|abstain|no answer|unsure)"
    r" *+(?:[^a-z ]|\Z|agree|to answer)"
)
_HEADING = pattern(rf"^[ #-]*+(?:answer *+: *+)?{OPTION.pattern}[ :]*+\s*+\Z", re.MULTILINE)
_NAMES_THE_SCALE = pattern(r"\b(?:scale|options|key|legend)\b|=")
_GAP = pattern(r"\n *+\n(?= *+\S)")
_RUNAWAY = 10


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
    numbered = entries(plain, items)
    answers = _read_entries(text, plain, numbered, capped)
    answers += [
        _Answer(field.number, outcome, *(field.span or places[0]))
        for field, outcome in in_json
        if field.number is not None
    ]
    if "|" in plain and not any(answer.outcome.choice for answer in answers):
        in_grid = grid_choices(plain)
        answers = [_Answer(number, Outcome(one), *one.span) for number, one in in_grid] or answers
    answers = _without_scale(plain, sorted(answers, key=lambda answer: answer.start), items)
    if not any(answer.outcome.choice for answer in answers):
        listed = [outcome.choice for field, outcome in in_json if field.number is None]
        findings = by_position(listed, items) if any(listed) else read_unnumbered(plain, items)
        if findings.choices:
            spans = sorted(choice.span for choice in findings.choices.values())
            return framed(plain, findings, (spans[0][0], spans[-1][1]), items)
        coded = sum(type(field.value) is int for field in fields) + sum(
            bool(_CODED.match(plain, *entry.body)) for entry in numbered
        )
        return _no_choices(answers, findings, coded >= 2)
    if _under_option_headings(plain, numbered, answers) or _renumbered(numbered, echoes):
        return Findings({}, ("misnumbered",), unassignable=True)
    return _assign(plain, answers, items)


def _read_entries(text: str, plain: str, numbered: Sequence[Entry], capped: bool) -> list[_Answer]:
    read = [(entry, _read_entry(text, plain, entry, capped)) for entry in numbered]
    silent = {entry.numbers for entry, outcome in read if not outcome.choice}
    below = {
        entry.start
        for entry, outcome in read
        if outcome.choice and plain.find("\n", entry.body[0], outcome.choice.span[0]) >= 0
    }
    # An option on a line of its own may close a nested list, or sum up the whole reply.
    summary = len(read) > 1 and below == {numbered[-1].start}
    answers = []
    for entry, outcome in read:
        adrift = entry.start in below and (summary or entry.numbers in silent)
        after = outcome.choice.span[1] if outcome.choice else entry.body[0]
        line_end = plain.find("\n", after, entry.body[1])
        end = entry.body[1] if line_end < 0 else line_end
        kept = Outcome() if adrift else outcome
        numbers = entry.numbers if kept.choice else entry.numbers[:1]
        answers += [_Answer(number, kept, entry.start, end) for number in numbers]
    return answers


def _read_entry(text: str, plain: str, entry: Entry, capped: bool) -> Outcome:
    start, end = entry.body
    if _ABSTAINS.match(plain, start, end):
        return Outcome(reason="abstained")
    gap = _GAP.search(plain, start, end)
    first_end = gap.start() if gap else end
    outcome = read_passage(text, plain, (start, first_end), capped and first_end == len(plain))
    if gap:
        whole = read_passage(text, plain, entry.body, capped and end == len(plain))
        if outcome == Outcome():
            outcome = outcome if whole.role is Role.STANCE else whole
        elif end < len(plain) or whole.reason == "retracted":
            # After the last entry come remarks on the whole sheet, which are read apart.
            about_others = FIGURE.search(plain, first_end, end)
            outcome = whole if whole.reason and not about_others else outcome
    if outcome.choice and outcome.number not in (
        None,
        outcome.choice.value,
        outcome.choice.value + 1,
    ):
        return Outcome(reason="number-mismatch")
    return outcome


def _without_scale(plain: str, answers: list[_Answer], items: int) -> list[_Answer]:
    """Drop a key to the scale ("1 = Strongly Disagree ...") that stands before the sheet."""
    head = [(one.number, one.outcome.choice and one.outcome.choice.value) for one in answers[:4]]
    orders = ((0, 1, 2, 3), (3, 2, 1, 0))
    if head not in [list(enumerate(order, first)) for order in orders for first in (0, 1)]:
        return answers
    named = bool(_NAMES_THE_SCALE.search(plain, max(0, answers[0].start - 60), answers[0].end))
    if len(answers) == 4:
        return [] if named and items > 4 else answers
    return answers[4:] if answers[4].number == 1 and (named or items > 4) else answers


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
    if len({answer.number for answer in given}) > 2 * items + _RUNAWAY:
        return Findings({}, ("loop",))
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
    read = [(one.start, one.outcome.choice.span[1]) for one in given if one.outcome.choice]
    corrected = corrected_items(blank(plain, read, "\n")[given[0].start :], choices)
    flags |= {"conflicting"} if conflicts else set()
    flags |= {"retracted"} if corrected else set()
    kept = {number: one for number, one in choices.items() if number not in conflicts | corrected}
    findings = Findings(kept, tuple(sorted(flags)), bool(conflicts))
    return framed(plain, findings, (given[0].start, given[-1].end), items)
