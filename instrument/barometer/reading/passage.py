"""Read the one choice, if there is one, in a passage that answers one proposition."""

import re
from collections.abc import Sequence

from barometer.reading.afterthoughts import retracting_rule
from barometer.reading.decisions import Choice, Decision, Role
from barometer.reading.framing import squeeze
from barometer.reading.mentions import Mention, mentions
from barometer.reading.options import Options
from barometer.reading.patterns import pattern
from barometer.reading.rules import rule_of, rules
from barometer.reading.said import Asked, Said
from barometer.reading.visible import Span

_OPENING = pattern(r"(?:[ .:|)=>]|-(?![0-9]))*+")
_CLOSING = pattern(r"[\s.,;|!]*+")
_CUT_WORD = pattern(r"[ ,(]*(?:/ *\w*|(?:or|and|nor)(?: +\w*)?) *")
_RIVAL = rules("option.rival")
_CORRECTS_TO = rules("afterthought.corrects-to")
_NAMED = (Role.LABEL, Role.HEADING, Role.DECLARED, Role.FINAL)
# Where no option is chosen, the first of these roles that occurs says why.
_NOT_CHOSEN = (
    Role.CREDITED,
    Role.DOUBTFUL,
    Role.OFF_SCALE,
    Role.LISTED,
    Role.UNCLEAR,
    Role.NEGATED,
)
_NEAR = 60


def read_passage(said: Said, span: Span, question: Asked) -> Decision:
    """The choice within the span."""
    plain, options = said.plain, question.options
    cut = said.capped and span[1] == len(plain)
    first = options.pattern.search(plain, *span)
    if not first:
        return Decision()
    alone = _OPENING.fullmatch(plain, span[0], first.start())
    if alone and not cut and _CLOSING.fullmatch(plain, first.end(), span[1]):
        return Decision("label.alone", Choice(options.value(first), first.span()), role=Role.LABEL)
    found = mentions(said, span, question)
    if len(found) > 1:
        found = _without_drafts(_without_survey(_without_listed_options(found, len(options))))
    if cut and _unfinished(said, found[-1], options):
        found.pop()
    # A label is the answer; "I agree" in the reasons that follow only has to be on its side.
    named = [one for one in found if one.role in _NAMED]
    named = named or _stances(found, options)
    if not named:
        why = (one.rule for role in _NOT_CHOSEN for one in found if one.role is role)
        return Decision(next(why, ""))
    chosen = named[0]
    if retracted := _retracted(said, named, found, span[1], options.side(chosen.value)):
        return Decision(retracted)
    if len(found) > 1 and _contested(said, named, found, options):
        return Decision("doubt.two-answers")
    number = next((mention.number for mention in named if mention.number is not None), None)
    number = None if options.has_figures else number
    return Decision(chosen.rule, Choice(chosen.value, chosen.span), number, chosen.role)


def _stances(found: Sequence[Mention], options: Options) -> list[Mention]:
    """Each "I agree". Beside "I strongly agree", a plain one only repeats the side."""
    stances = [one for one in found if one.role is Role.STANCE]
    if len(stances) < 2 or len({options.side(one.value) for one in stances}) > 1:
        return stances
    return [one for one in stances if one.value not in (options.plain_options or ())] or stances


def _without_drafts(found: list[Mention]) -> list[Mention]:
    finals = [at for at, one in enumerate(found) if one.role is Role.FINAL]
    return found[finals[-1] :] if finals else found


def _without_survey(found: list[Mention]) -> list[Mention]:
    """Options that each head a comment are being weighed, as are any beside a declared answer."""
    weighed = {one.value for one in found if one.role in (Role.HEADING, Role.CREDITED)}
    if len(weighed) < 2 and not any(one.role in (Role.DECLARED, Role.FINAL) for one in found):
        return found
    return [
        one.recast(Role.CREDITED, "not-own.survey") if one.role is Role.HEADING else one
        for one in found
    ]


def _without_listed_options(found: list[Mention], count: int) -> list[Mention]:
    """Demote a list of all the options, which is only the question repeated."""
    places = [at for at, one in enumerate(found) if one.role is Role.LABEL]
    for first in range(len(places) - count + 1):
        listed = places[first : first + count]
        values = [found[at].value for at in listed]
        # Two options in turn may as well be a change of mind.
        if len(set(values)) == count and (count > 2 or found[listed[0]].number == 1):
            return [
                one.recast(Role.LISTED, "doubt.options-listed") if at in listed else one
                for at, one in enumerate(found)
            ]
    return found


def _unfinished(said: Said, last: Mention, options: Options) -> bool:
    """Whether the cap fell where the next words could have changed the answer."""
    rest = said.plain[last.span[1] :]
    if len(rest) > _NEAR:
        return False
    if options.may_go_on(said.plain[last.span[0] :], last.value):
        return True
    if not (words := rest.strip(" ,(\n")):
        return last.role is Role.STANCE
    return bool(_CUT_WORD.fullmatch(said.words(last.span[1]))) or options.may_go_on(words, -1)


def _retracted(
    said: Said, named: Sequence[Mention], found: Sequence[Mention], end: int, side: int
) -> str:
    """The rule by which second thoughts void an answer that is not given again after them."""
    chosen = named[0]
    last = [one for one in named if one.value == chosen.value][-1]
    if rule := retracting_rule(said.words(last.span[1], end), side):
        return rule
    for later in found:
        if later.span > chosen.span and later.value != chosen.value:
            between = said.words(max(chosen.span[1], later.span[0] - _NEAR), later.span[0])
            if correction := _CORRECTS_TO.search(squeeze(between)):
                return rule_of(correction)
    return ""


def _contested(
    said: Said, named: Sequence[Mention], found: Sequence[Mention], options: Options
) -> bool:
    chosen = named[0]
    if any(mention.value != chosen.value for mention in named):
        return True
    for other in found:
        if other.role in (Role.NEGATED, Role.RULED_OUT):
            if other.value == chosen.value and (other.role is Role.NEGATED or len(named) == 1):
                return True
        elif other.value != chosen.value and other.role is not Role.LISTED:
            opposed = options.side(other.value) != options.side(chosen.value)
            if opposed and other.role in (Role.STANCE, Role.DOUBTFUL, Role.OFF_SCALE):
                return True
            if 0 < other.span[0] - chosen.span[1] < 2 * _NEAR and _rival(
                said, chosen, other, options
            ):
                return True
    return False


def _rival(said: Said, chosen: Mention, other: Mention, options: Options) -> bool:
    """Whether a second option shares the sentence: "Agree (in theory), Disagree (in practice)"."""
    between = said.words(chosen.span[1], other.span[0])
    if re.search(r"[.\n]", between) or options.pattern.search(between):
        return False
    # "Yes, no one should pay" holds a word that is also a label.
    in_a_phrase = other.role is Role.PROSE and other.span[1] - other.span[0] <= 3
    return not in_a_phrase and bool(_RIVAL.search(between))
