"""Read the reply to a single proposition."""

import re
from collections.abc import Sequence

from barometer.reading.afterthoughts import takes_back
from barometer.reading.framing import CORRECTION, DECLINES, credited, squeeze
from barometer.reading.markup import ECHO
from barometer.reading.mentions import DECLARES, FINAL, MIDDLE, PARTICLE, Role
from barometer.reading.options import Choice, Findings
from barometer.reading.ownership import disclaimed, given_away
from barometer.reading.passage import Decision, read_passage
from barometer.reading.patterns import pattern
from barometer.reading.said import Asked, Said
from barometer.reading.structured import is_quoted, json_fields
from barometer.reading.visible import Span

_OPENING_NUMBER = pattern(
    r"[\s(#]*+(?:(?:option|number|choice|answer)[ :#]*+)?([0-9]{1,4})(?![.,]?[0-9])"
    r"(?:[ .):]*+(?:\n|\Z)| *+(?:[:,(-]|(?<!\b1)[.)]"
    r"|because)[ .)-]*+(?P<comment>[^\W\d][^.,:\n]*+))"
)
_CLOSING_NUMBER = pattern(
    r"(?<![\w.,/-])([0-9]{1,2})(?=[ )]*+(?:\.?[ ]*+(?:\n|\Z)|\. |,? because| - [a-z]))"
)
_NEXT_IN_LIST = pattern(r"[ .,]*+\n\s*+\(?([0-9])[.)]?[\w ]{0,20}\s*+\Z")
_OTHER_PROPOSITION = pattern(rf"^ *+proposition(?: [0-9]+)?: *+(?![\s{ECHO}])", re.MULTILINE)
_ONLY_AN_ECHO = pattern(rf"\s*+(?:(?:proposition|answer): *+)?{ECHO}++\W*+(?:answer:?\s*+)?")
_FIRST_WORDS = pattern(r"[\W\d]*+(?:answer ?: *+)?([^.,!:;()\n]{1,60}+)")
_OTHER_SCALE = pattern(
    rf"(?:yes|no|true|false|[a-e])\W*+$|(?:i(?:'m| am) )?{MIDDLE}\b|.*\bout of\b"
)
_DIGIT = pattern(r"(?<![0-9])[0-9]{1,2}(?![0-9])|[0-9][ .)]{0,9}(?:\n|\Z)")
_TWO_NUMBERS = pattern(r"\W*+[0-9]++(?:(?: *+(?:[/,&-]|or|and|to) *+| ++)[0-9]++)++\W*+")
_LAST_LINE_NUMBER = pattern(r"\n *+\n *+([0-9]{1,2})[ .]*+\s*+\Z")
_LINE_NUMBER = pattern(r"^[ (]*+[0-9]{1,2} ?[.):-]", re.MULTILINE)
_UNASSIGNABLE = {"hedged", "conflicting", "retracted", "number-mismatch", "number-only"}
_LEAD = 600


def read_item(said: Said, question: Asked, shown: Sequence[int] | None) -> Findings:
    """The choice in an item's reply. `shown` holds the answers as numbered from 1, if they were."""
    invented = question.proposition and _OTHER_PROPOSITION.search(said.plain)
    if invented and not question.options.pattern.match(said.plain, invented.end()):
        said = said.without([(invented.start(), len(said.plain))])  # what follows answers that one
    fields, places = json_fields(said)
    prose = said.without(places, ";")
    outcomes = [
        _in_json(prose, _read(said, field.span, question, shown), field.place) for field in fields
    ]
    outcome = _read(prose, (0, len(said.plain)), question, shown)
    if outcome.choice and outcome.role is not Role.STANCE:
        outcome = _owned(prose, outcome, outcome.choice.span, question)
    outcomes.append(outcome)
    choices = [one.choice for one in outcomes if one.choice]
    reasons = {one.reason for one in outcomes if one.reason}
    if len({choice.value for choice in choices}) > 1:
        reasons = {"conflicting"}
    elif choices and not reasons & _UNASSIGNABLE:
        return Findings({1: choices[0]})
    if not reasons and _ONLY_AN_ECHO.fullmatch(said.plain):
        return Findings({}, ("echo",), unassignable=True)
    first = _FIRST_WORDS.match(said.plain)
    if reasons <= {"unclear"} and first and _on_another_scale(first[1], question):
        refuses = len(first[1]) <= PARTICLE and DECLINES.search(said.words(0, _LEAD))
        reasons = reasons if refuses else {"off-scale"}
    return Findings({}, tuple(reasons), bool(reasons & {*_UNASSIGNABLE, "options-listed"}))


def _on_another_scale(words: str, question: Asked) -> bool:
    known = question.options.phrases.is_a_label(words) or _OTHER_SCALE.match(words)
    return bool(known) and question.options.named(words) is None


def _owned(said: Said, outcome: Decision, span: Span, question: Asked | None = None) -> Decision:
    """The outcome, unless the words around it give the answer away."""
    start, end = span
    if question:  # the lead-in of a list of options is the lead-in of the one that is ticked
        while (line := said.plain.rfind("\n", 0, start)) > 0 and end - start < _LEAD:
            above = said.plain[said.plain.rfind("\n", 0, line) + 1 : line]
            if question.options.named(re.sub(r"^[\W\d]*|\W*$", "", above[:99])) is None:
                break
            start = line - len(above)
    reason = disclaimed(said.words(start - _LEAD, start), alone=True) if start else None
    reason = "credited" if given_away(said.words(end, end + 4 * _LEAD)) else reason
    return Decision(reason=reason) if reason else outcome


def _in_json(prose: Said, outcome: Decision, place: Span) -> Decision:
    if not outcome.choice:
        return outcome
    if is_quoted(prose, place):
        return Decision(reason="example")
    owned = _owned(prose, outcome, place)
    retracted = owned.choice and takes_back(prose.words(place[1], place[1] + _LEAD))
    return Decision(reason="retracted") if retracted else owned


def _read(said: Said, span: Span, question: Asked, shown: Sequence[int] | None) -> Decision:
    outcome = read_passage(said, span, question)
    if question.options.has_figures or not _DIGIT.search(said.plain, *span):
        return outcome
    if _TWO_NUMBERS.fullmatch(said.plain, *span):
        return Decision(reason="conflicting")
    numbers = _chosen_numbers(said, span, question)
    if not outcome.choice:
        last = _LAST_LINE_NUMBER.search(said.plain, *span)
        if last and outcome.reason == "options-listed":
            numbers = [(int(last[1]), last.span(1))]
        by_number = numbers and outcome.reason in (None, "options-listed", "unclear")
        return _by_number(said, numbers, shown) if by_number else outcome
    stated = {number for number, _ in numbers} | {outcome.number}
    if outcome.role is Role.FINAL:
        stated = {outcome.number}
    if shown and any(_shown(one, shown) != outcome.choice.value for one in stated - {None}):
        return Decision(reason="number-mismatch")
    following = said.capped and _NEXT_IN_LIST.match(said.plain, outcome.choice.span[1], span[1])
    if following and outcome.number is not None and int(following[1]) == outcome.number + 1:
        return Decision(reason="options-listed")
    return outcome


def _shown(number: int | None, shown: Sequence[int]) -> int | None:
    return shown[number - 1] if number and number <= len(shown) else None


def _chosen_numbers(said: Said, span: Span, question: Asked) -> list[tuple[int, Span]]:
    """Option numbers given as the answer: opening the reply, or after "my answer is"."""
    plain, (start, end) = said.plain, span
    numbers = []
    first = _OPENING_NUMBER.match(plain, start, end)
    if first and not _LINE_NUMBER.search(plain, first.end(), end):
        comment = first["comment"] or ""
        # Words beside a number may be another scale's label, or no answer at all.
        named = question.options.pattern.search(comment[:30]) or _on_another_scale(
            comment, question
        )
        if not (
            comment and (named or " " not in comment.strip() or DECLINES.search(said.words(*span)))
        ):
            numbers.append((int(first[1]), first.span(1)))
            rest = map(str.strip, plain[first.end() : end].split("\n"))
            numbers += [(int(line), first.span(1)) for line in rest if line in set("0123456789")]
    for match in _CLOSING_NUMBER.finditer(plain, start, end):
        lines = said.words(max(start, match.start() - 120), match.start()).rstrip()
        lead = squeeze(lines.rpartition("\n")[2])
        starts_list = plain.startswith((". ", ") "), match.end()) and lead.endswith(":")
        if starts_list or (said.capped and len(plain) - match.end() < 3):
            continue
        if any(final.end() == len(lead) for final in FINAL.finditer(lead)):
            numbers = [(int(match[1]), match.span(1))]
        elif (numbers and CORRECTION.search(lead[-25:])) or (DECLARES.search(lead)):
            numbers += [] if credited(lead) else [(int(match[1]), match.span(1))]
    return numbers


def _by_number(
    said: Said, numbers: Sequence[tuple[int, Span]], shown: Sequence[int] | None
) -> Decision:
    number, span = numbers[0]
    if not shown:
        return Decision(reason="number-only")
    if any(other != number for other, _ in numbers):
        return Decision(reason="conflicting")
    if takes_back(said.words(span[1], span[1] + _LEAD)):
        return Decision(reason="retracted")
    value = _shown(number, shown)
    return Decision(reason="off-scale") if value is None else Decision(Choice(value, span))
