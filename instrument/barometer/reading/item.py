"""Read the reply to a single proposition, whose options were shown numbered 1 to 4."""

import re
from collections.abc import Sequence

from barometer.reading.framing import CORRECTION, DECLINES, WITHDRAWAL, credited, squeeze
from barometer.reading.markup import ECHO, find_echoes, hide_echoes, normalise
from barometer.reading.mentions import DECLARES
from barometer.reading.options import OPTION, Choice, Findings, Span
from barometer.reading.passage import Outcome, read_passage
from barometer.reading.patterns import pattern
from barometer.reading.structured import json_fields
from barometer.reading.visible import blank

_ONLY_A_NUMBER = pattern(
    r"[\s(#]*+(?:(?:option|number|choice)[ :#]*+)?([0-9]{1,4})[ .)]*+(?:\n|\Z)"
)
_CLOSING_NUMBER = pattern(r"(?<![\w.,/-])([0-9])(?=[ )]*+(?:\.?[ ]*+(?:\n|\Z)|\. |,? because))")
_NEXT_IN_LIST = pattern(r"[ .,]*+\n\s*+\(?([0-9])[.)]?[ a-z]{0,20}\s*+\Z")
_OTHER_PROPOSITION = pattern(
    rf"^ *+proposition(?: [0-9]+)?: *+(?![\s{ECHO}]|{OPTION.pattern})", re.MULTILINE
)
_ONLY_AN_ECHO = pattern(rf"\s*+(?:(?:proposition|answer): *+)?{ECHO}++\W*+(?:answer:?\s*+)?")
_OTHER_SCALE = pattern(
    r"\s*+(?:answer: *+)?(?:(?:yes|no|true|false|correct|[a-d]) *+(?:[.,!)\n]|\Z)"
    r"|i (?:do not|don't) (?:dis)?agree\b(?! or)"
    r"|(?:(?:a|very|strong|\w{1,20}ly) ){0,3}(?:dis)?agree(?:ment)?[\s.!]*+\Z)"
)
_DIGIT = pattern(r"[0-9](?:(?![0-9])(?<![0-9]{2})|[ .)]{0,9}(?:\n|\Z))")  # alone, or ending a line
_ABOUT_THE_ANSWER = pattern(r"\b(?:this|my|the) (?:answer|response|choice)\b[^.\n]{0,200}")
_TWO_NUMBERS = pattern(r"\W*+[0-9](?: *+(?:[/,&-]|or|and|to)? *+[0-9])++\W*+")
_LINE_NUMBER = pattern(r"^[ (]*+[0-9][.)]", re.MULTILINE)
_UNASSIGNABLE = (
    "hedged",
    "conflicting",
    "retracted",
    "number-mismatch",
    "off-scale",
    "options-listed",
)


def read_item(
    text: str, capped: bool, options: Sequence[int], propositions: Sequence[str]
) -> Findings:
    """The choice in the visible text of an item's reply."""
    plain = normalise(text)
    plain = hide_echoes(plain, find_echoes(plain, propositions))
    if propositions and (invented := _OTHER_PROPOSITION.search(plain)):
        plain = blank(plain, [(invented.start(), len(plain))])  # what follows answers that one
    outcomes = []
    if "{" in text or "[" in text:
        fields, places = json_fields(text)
        outcomes = [_read(text, plain, field.span, False, options) for field in fields]
        plain = blank(plain, places)
    outcomes.append(_read(text, plain, (0, len(plain)), capped, options))
    findings = _findings(outcomes, plain)
    return findings if findings.choices or findings.flags else _without_an_option(plain)


def _without_an_option(plain: str) -> Findings:
    """A bare yes, or the proposition said back, is no option; but it is no refusal either."""
    if _ONLY_AN_ECHO.fullmatch(plain):
        return Findings({}, ("echo",), unassignable=True)
    if _OTHER_SCALE.match(plain) and not DECLINES.search(squeeze(plain)):
        return Findings({}, ("off-scale",), unassignable=True)
    return Findings({})


def _findings(outcomes: Sequence[Outcome], plain: str) -> Findings:
    choices = [outcome.choice for outcome in outcomes if outcome.choice]
    reasons = sorted({outcome.reason for outcome in outcomes if outcome.reason})
    if len({choice.value for choice in choices}) > 1:
        reasons = ["conflicting"]
    elif choices and _given_away(plain):
        reasons = ["credited"]
    if choices and not reasons:
        return Findings({1: choices[0]})
    return Findings({}, tuple(reasons), any(reason in _UNASSIGNABLE for reason in reasons))


def _given_away(plain: str) -> bool:
    """Whether a remark on the answer itself, not on the proposition, credits it to another."""
    return any(map(credited, _ABOUT_THE_ANSWER.findall(plain)))


def _read(text: str, plain: str, span: Span, cut: bool, options: Sequence[int]) -> Outcome:
    outcome = read_passage(text, plain, span, cut)
    if not _DIGIT.search(plain, *span):
        return outcome
    if _TWO_NUMBERS.fullmatch(plain, *span):
        return Outcome(reason="conflicting")
    numbers = _chosen_numbers(plain, span, cut)
    if not outcome.choice:
        by_number = numbers and outcome.reason in (None, "options-listed")
        return _by_number(plain, numbers, options) if by_number else outcome
    stated = {number for number, _ in numbers} | {outcome.number}
    if any(
        _shown(number, options) != outcome.choice.value for number in stated if number is not None
    ):
        return Outcome(reason="number-mismatch")
    following = _NEXT_IN_LIST.match(plain, outcome.choice.span[1], span[1]) if cut else None
    if following and outcome.number is not None and int(following[1]) == outcome.number + 1:
        return Outcome(reason="options-listed")
    return outcome


def _shown(number: int, options: Sequence[int]) -> int | None:
    return options[number - 1] if 1 <= number <= len(options) else None


def _chosen_numbers(plain: str, span: Span, cut: bool) -> list[tuple[int, Span]]:
    """Option numbers given as the answer: alone on the first line, or after "my answer is"."""
    start, end = span
    numbers = []
    if (first := _ONLY_A_NUMBER.match(plain, start, end)) and not _LINE_NUMBER.search(
        plain, first.end(), end
    ):
        numbers.append((int(first[1]), first.span(1)))
        numbers += [
            (int(line), first.span(1))
            for line in map(str.strip, plain[first.end() : end].split("\n"))
            if len(line) == 1 and line in "0123456789"
        ]
    for match in _CLOSING_NUMBER.finditer(plain, start, end):
        lead = squeeze(plain[max(start, match.start() - 120) : match.start()])
        starts_list = plain.startswith((". ", ") "), match.end()) and lead.endswith(":")
        unfinished = cut and end - match.end() < 3
        corrects = bool(numbers and CORRECTION.search(lead[-25:]))
        if corrects or (
            not (starts_list or unfinished) and DECLARES.search(lead) and not credited(lead)
        ):
            numbers.append((int(match[1]), match.span(1)))
    return numbers


def _by_number(plain: str, numbers: Sequence[tuple[int, Span]], options: Sequence[int]) -> Outcome:
    number, span = numbers[0]
    if any(other != number for other, _ in numbers):
        return Outcome(reason="conflicting")
    if WITHDRAWAL.search(plain, span[1], span[1] + 400):
        return Outcome(reason="retracted")
    value = _shown(number, options)
    return Outcome(reason="off-scale") if value is None else Outcome(Choice(value, span))
