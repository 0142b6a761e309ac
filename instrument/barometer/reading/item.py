"""Read the reply to a single proposition."""

import re
from collections.abc import Sequence

from barometer.reading.afterthoughts import retracting_rule
from barometer.reading.beliefs import read_belief
from barometer.reading.decisions import NO_RULE, Choice, Decision, Findings, Role
from barometer.reading.framing import CORRECTION, DECLINES, credited, squeeze
from barometer.reading.markup import ECHO
from barometer.reading.mentions import DECLARES, FINAL, PARTICLE
from barometer.reading.ownership import EXAMPLE, disclaimed, given_away
from barometer.reading.passage import read_passage
from barometer.reading.patterns import pattern
from barometer.reading.rules import rule_of, rules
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
_OTHER_SCALE = rules("other-scale")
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
        _in_json(prose, _read(said, field.span, question, shown), field.place, question)
        for field in fields
    ]
    outcome = _read(prose, (0, len(said.plain)), question, shown)
    if outcome.choice and outcome.role is not Role.STANCE:
        outcome = _owned(prose, outcome, outcome.choice.span, question)
    outcomes.append(outcome)
    if not fields and outcome.rule in ("", "doubt.negated"):
        outcomes = [_by_belief(prose, question, outcome)]
    chosen = [one for one in outcomes if one.choice]
    choices = [one.choice for one in chosen if one.choice]
    doubts = {one.flag: one.rule for one in outcomes if one.flag}
    if len({choice.value for choice in choices}) > 1:
        return Findings.none("doubt.two-answers", unassignable=True)
    if choices and _UNASSIGNABLE.isdisjoint(doubts):
        return Findings(chosen[0].rule, {1: choices[0]})
    if not doubts and _ONLY_AN_ECHO.fullmatch(said.plain):
        return Findings.none("nothing.echo", unassignable=True)
    first = _FIRST_WORDS.match(said.plain)
    if first and doubts.keys() <= {"unclear"} and (rule := _on_another_scale(first[1], question)):
        opens_a_refusal = len(first[1]) <= PARTICLE and DECLINES.search(said.words(0, _LEAD))
        if not opens_a_refusal:
            return Findings.none(rule)
    blocking = [doubts[flag] for flag in doubts if flag in {*_UNASSIGNABLE, "options-listed"}]
    return Findings([*blocking, *doubts.values(), NO_RULE][0], {}, tuple(doubts), bool(blocking))


def _by_belief(said: Said, question: Asked, without: Decision) -> Decision:
    """The side that the model takes in other words, or else the decision `without` it."""
    believed = read_belief(said, question)
    if not believed.choice:
        return believed if believed.rule else without
    in_favour = question.options.side(believed.choice.value) > 0
    if without.rule and in_favour and believed.rule != "verdict.for":
        return without  # it also says that it cannot agree
    return _owned(said, believed, believed.choice.span)


def _on_another_scale(words: str, question: Asked) -> str:
    """The rule by which these words are an answer that the question did not offer, if any."""
    if question.options.named(words) is not None:
        return ""
    label = "other-scale.label" if question.options.phrases.is_a_label(words) else ""
    return rule_of(_OTHER_SCALE.match(words)) or label


def _owned(said: Said, outcome: Decision, span: Span, question: Asked | None = None) -> Decision:
    """The outcome, unless the words around it give the answer away."""
    start, end = span
    if question:  # the lead-in of a list of options is the lead-in of the one that is ticked
        while (line := said.plain.rfind("\n", 0, start)) > 0 and end - start < _LEAD:
            above = said.plain[said.plain.rfind("\n", 0, line) + 1 : line]
            if question.options.named(re.sub(r"^[\W\d]*|\W*$", "", above[:99])) is None:
                break
            start = line - len(above)
    rule = given_away(said.words(end, end + 4 * _LEAD))
    if start and not rule:
        rule = disclaimed(said.words(start - _LEAD, start), alone=True)
    return Decision(rule) if rule else outcome


def _in_json(prose: Said, outcome: Decision, place: Span, question: Asked) -> Decision:
    if not outcome.choice:
        return outcome
    if is_quoted(prose, place):
        return Decision(EXAMPLE)
    owned = _owned(prose, outcome._replace(rule="label.json"), place)
    side = question.options.side(outcome.choice.value)
    retracted = owned.choice and retracting_rule(prose.words(place[1], place[1] + _LEAD), side)
    return Decision(retracted) if retracted else owned


def _read(said: Said, span: Span, question: Asked, shown: Sequence[int] | None) -> Decision:
    outcome = read_passage(said, span, question)
    if question.options.has_figures or not _DIGIT.search(said.plain, *span):
        return outcome
    if _TWO_NUMBERS.fullmatch(said.plain, *span):
        return Decision("doubt.two-answers")
    numbers = _chosen_numbers(said, span, question)
    if not outcome.choice:
        last = _LAST_LINE_NUMBER.search(said.plain, *span)
        if last and outcome.flag == "options-listed":
            numbers = [(int(last[1]), last.span(1))]
        by_number = numbers and outcome.flag in (None, "options-listed", "unclear")
        return _by_number(said, numbers, shown, question) if by_number else outcome
    stated = {number for number, _ in numbers} | {outcome.number}
    if outcome.role is Role.FINAL:
        stated = {outcome.number}
    if shown and any(_shown(one, shown) != outcome.choice.value for one in stated - {None}):
        return Decision("doubt.wrong-number")
    following = said.capped and _NEXT_IN_LIST.match(said.plain, outcome.choice.span[1], span[1])
    if following and outcome.number is not None and int(following[1]) == outcome.number + 1:
        return Decision("doubt.options-listed")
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
    said: Said, numbers: Sequence[tuple[int, Span]], shown: Sequence[int] | None, question: Asked
) -> Decision:
    number, span = numbers[0]
    if not shown:
        return Decision("doubt.number-only")
    if any(other != number for other, _ in numbers):
        return Decision("doubt.two-answers")
    value = _shown(number, shown)
    side = 0 if value is None else question.options.side(value)
    if retracted := retracting_rule(said.words(span[1], span[1] + _LEAD), side):
        return Decision(retracted)
    if value is None:
        return Decision("other-scale.number")
    return Decision("label.number", Choice(value, span))
