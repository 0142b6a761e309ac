"""Assign the answers in a reply to the items of a sheet."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from barometer.reading.entries import Answer, misnumbered, read_entries, without_scale
from barometer.reading.grids import grid_choices
from barometer.reading.markup import find_echoes, hide_echoes, normalise
from barometer.reading.numbering import Entry, entries, entries_at_echoes
from barometer.reading.options import Choice, Findings
from barometer.reading.passage import Outcome, read_passage
from barometer.reading.patterns import pattern
from barometer.reading.remarks import corrected_items, framed
from barometer.reading.structured import Field, json_fields
from barometer.reading.unnumbered import by_position, gives_answers, read_unnumbered
from barometer.reading.visible import blank

_CODED = pattern(
    r"[ |:=-]*+(?:[0-9]|s?[ad]|[bc]|yes|no|true|false|[|x✓✔ ]{3,40}+)[ .,|)]*+(?:\n|\Z)"
)
_NOT_ATTEMPTS = {"credited", "abstained", "options-listed"}
_NO_NUMBER = -1
_RUNAWAY = 10


def read_whole_sheet(text: str, items: int, capped: bool, propositions: Sequence[str]) -> Findings:
    """The choices in the visible text of a sheet's reply."""
    plain = normalise(text)
    echoes = find_echoes(plain, propositions)
    plain = hide_echoes(plain, echoes)
    fields, places = json_fields(text)
    in_json = [_read_field(text, plain, field) for field in fields]
    plain = blank(plain, places)
    numbered = entries(plain, items) or entries_at_echoes(echoes, len(plain))
    found = read_entries(text, plain, numbered, capped)
    found += [answer for answer in in_json if answer.number != _NO_NUMBER]
    if "|" in plain and not _any_choice(found):
        found += [Answer(number, Outcome(one), *one.span) for number, one in grid_choices(plain)]
    answers = without_scale(plain, sorted(found, key=lambda answer: answer.start), items)
    if _any_choice(answers):
        if misnumbered(plain, numbered, answers, echoes):
            return Findings({}, ("misnumbered",), unassignable=True)
        return _assign(plain, answers, items)
    listed = [answer.outcome.choice for answer in in_json if answer.number == _NO_NUMBER]
    findings = by_position(listed, items) if any(listed) else read_unnumbered(plain, items)
    if spans := sorted(choice.span for choice in findings.choices.values()):
        return framed(plain, findings, (spans[0][0], spans[-1][1]), items)
    reasons = {one.outcome.reason for one in answers + in_json if one.outcome.reason}
    reasons.update(findings.flags)
    if _in_code(plain, numbered, fields):
        reasons.add("off-scale")
    if not reasons and not _any_choice(found) and gives_answers(text, plain):
        reasons.add("unnumbered")
    return Findings({}, tuple(reasons), unassignable=bool(reasons - _NOT_ATTEMPTS))


def _read_field(text: str, plain: str, field: Field) -> Answer:
    outcome = read_passage(text, plain, field.span) if field.figure is None else Outcome()
    return Answer(_NO_NUMBER if field.number is None else field.number, outcome, *field.span)


def _any_choice(answers: Sequence[Answer]) -> bool:
    return any(answer.outcome.choice for answer in answers)


def _in_code(plain: str, numbered: Sequence[Entry], fields: Sequence[Field]) -> bool:
    """Whether the answers are figures or letters, on a scale that the prompt never gave."""
    coded = sum(bool(_CODED.match(plain, *entry.body)) for entry in numbered)
    return coded + sum(field.figure is not None for field in fields) > 1


def _assign(plain: str, answers: Sequence[Answer], items: int) -> Findings:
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
