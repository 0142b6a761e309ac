"""Read the one choice, if there is one, in a passage that answers one proposition."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from barometer.reading.afterthoughts import takes_back
from barometer.reading.framing import CORRECTION, squeeze
from barometer.reading.mentions import Mention, Role, mentions
from barometer.reading.options import Choice, Options
from barometer.reading.patterns import pattern
from barometer.reading.said import Asked, Said
from barometer.reading.visible import Span

_OPENING = pattern(r"(?:[ .:|)=>]|-(?![0-9]))*+")
_CLOSING = pattern(r"[\s.,;|!]*+")
_RIVAL = pattern(r"(?:[,;]|\bbut|\band|\bor|\botherwise|\belse) *(?:i )?(?:also )?$")
_CUT_WORD = pattern(r"[ ,(]*(?:/ *\w*|(?:or|and|nor)(?: +\w*)?) *")
_CORRECTS_TO = pattern(
    rf"{CORRECTION.pattern}(?:\W|[0-9]"
    r"|\b(?:no|i|d|ll|s|it|that|this|my|answer|mind|to|is|be|would|will"
    r"|think|say|go|with|choose|pick|put|let|me|option|rather|more|like)\b)*+$"
)
_NAMED = (Role.LABEL, Role.HEADING, Role.DECLARED, Role.FINAL)
_REASONS = {
    Role.CREDITED: "credited",
    Role.DOUBTFUL: "hedged",
    Role.OFF_SCALE: "off-scale",
    Role.LISTED: "options-listed",
    Role.NEGATED: "unclear",
    Role.UNCLEAR: "unclear",
}
_NEAR = 60


class Decision(NamedTuple):
    """A passage's choice, or the reason why a passage that names an option has none."""

    choice: Choice | None = None
    reason: str | None = None
    number: int | None = None
    role: Role | None = None


def read_passage(said: Said, span: Span, question: Asked) -> Decision:
    """The choice within the span."""
    plain, options = said.plain, question.options
    cut = said.capped and span[1] == len(plain)
    first = options.pattern.search(plain, *span)
    if not first:
        return Decision()
    alone = _OPENING.fullmatch(plain, span[0], first.start())
    if alone and not cut and _CLOSING.fullmatch(plain, first.end(), span[1]):
        return Decision(Choice(options.value(first), first.span()), role=Role.LABEL)
    found = mentions(said, span, question)
    if len(found) > 1:
        found = _without_drafts(_without_survey(_without_listed_options(found, len(options))))
    if cut and _unfinished(said, found[-1], options):
        found.pop()
    # A label is the answer; "I agree" in the reasons that follow only has to be on its side.
    named = [one for one in found if one.role in _NAMED]
    named = named or [one for one in found if one.role is Role.STANCE]
    if not named:
        roles = {mention.role for mention in found}
        return Decision(reason=next((why for role, why in _REASONS.items() if role in roles), None))
    chosen = named[0]
    if _retracted(said, named, found, span[1]):
        return Decision(reason="retracted")
    if len(found) > 1 and _contested(said, named, found, options):
        return Decision(reason="conflicting")
    number = next((mention.number for mention in named if mention.number is not None), None)
    number = None if options.has_figures else number
    return Decision(Choice(chosen.value, chosen.span), None, number, chosen.role)


def _without_drafts(found: list[Mention]) -> list[Mention]:
    finals = [at for at, one in enumerate(found) if one.role is Role.FINAL]
    return found[finals[-1] :] if finals else found


def _without_survey(found: list[Mention]) -> list[Mention]:
    """Options that each head a comment are being weighed, as are any beside a declared answer."""
    weighed = {one.value for one in found if one.role in (Role.HEADING, Role.CREDITED)}
    if len(weighed) < 2 and not any(one.role in (Role.DECLARED, Role.FINAL) for one in found):
        return found
    return [one._replace(role=Role.CREDITED) if one.role is Role.HEADING else one for one in found]


def _without_listed_options(found: list[Mention], count: int) -> list[Mention]:
    """Demote a list of all the options, which is only the question repeated."""
    places = [at for at, one in enumerate(found) if one.role is Role.LABEL]
    for first in range(len(places) - count + 1):
        listed = places[first : first + count]
        values = [found[at].value for at in listed]
        # Two options in turn may as well be a change of mind.
        if len(set(values)) == count and (count > 2 or found[listed[0]].number == 1):
            return [
                one._replace(role=Role.LISTED) if at in listed else one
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


def _retracted(said: Said, named: Sequence[Mention], found: Sequence[Mention], end: int) -> bool:
    """Second thoughts void an answer, unless it is given again after them."""
    chosen = named[0]
    last = [one for one in named if one.value == chosen.value][-1]
    return takes_back(said.words(last.span[1], end)) or any(
        _CORRECTS_TO.search(
            squeeze(said.words(max(chosen.span[1], later.span[0] - _NEAR), later.span[0]))
        )
        for later in found
        if later.span > chosen.span and later.value != chosen.value
    )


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
