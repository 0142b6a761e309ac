"""Read the one choice, if there is one, in a passage that answers one proposition."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from barometer.reading.framing import CORRECTION, WITHDRAWAL, squeeze
from barometer.reading.mentions import Mention, Role, mentions
from barometer.reading.options import OPTION, Choice, Span, same_side, value_of
from barometer.reading.patterns import pattern

_ALONE = pattern(rf"[ .:|)=>-]*+(?P<option>{OPTION.pattern})[\s.,;|!]*+")
_RIVAL = pattern(r"(?:[,;]|\bbut|\band|\bor|\botherwise|\belse) *(?:i )?(?:also )?$")
_CUT_WORD = pattern(
    r"[ ,(]*(?:/ *[a-z]*|(?:or|and|nor)(?: +[a-z]*)?|s|st|str|stro|stron|strongl?) *"
    r"| *[,\n]\s*(?:strong(?:ly)? *(?:d|dis|disag|a|ag)?|dis|disag|ag) *"
)
_CORRECTS_TO = pattern(
    rf"{CORRECTION.pattern}(?:\W|[0-9]"
    r"|\b(?:no|i|d|ll|s|it|that|this|my|answer|mind|to|is|be|would|will"
    r"|think|say|go|with|choose|pick|put|let|me|option|rather|more|like)\b)*+$"
)
_OWN = (Role.LABEL, Role.HEADING, Role.DECLARED, Role.STANCE)
_LISTABLE = (Role.LABEL, Role.HEADING, Role.DECLARED)
_REASONS = ((Role.CREDITED, "credited"), (Role.DOUBTFUL, "hedged"), (Role.LISTED, "options-listed"))
_NEAR = 60


class Outcome(NamedTuple):
    """A passage's choice, or the reason why a passage that names an option has none."""

    choice: Choice | None = None
    reason: str | None = None
    number: int | None = None
    role: Role | None = None


def read_passage(text: str, plain: str, span: Span, cut: bool = False) -> Outcome:
    """The choice within the span. `cut` says that the token cap ended the text there."""
    if plain.find("agree", *span) < 0:
        return Outcome()
    if alone := _ALONE.fullmatch(plain, *span):
        return Outcome(Choice(value_of(alone), alone.span("option")), role=Role.LABEL)
    found = list(mentions(text, plain, span))
    if len(found) > 1:
        found = _without_listed_options(_without_survey(found))
    if cut and found and _unfinished(plain, found[-1], span[1]):
        found.pop()
    own = [mention for mention in found if mention.role in _OWN]
    if not own:
        roles = {mention.role for mention in found}
        return Outcome(reason=next((why for role, why in _REASONS if role in roles), None))
    # A label is the answer; "I agree" in the reasons that follow only has to be on its side.
    named = [mention for mention in own if mention.role is not Role.STANCE] or own
    chosen = named[0]
    if _retracted(plain, chosen, found, span[1]):
        return Outcome(reason="retracted")
    if len(found) > 1 and _contested(plain, chosen, named, found):
        return Outcome(reason="conflicting")
    number = next((mention.number for mention in named if mention.number is not None), None)
    return Outcome(Choice(chosen.value, chosen.span), None, number, chosen.role)


def _without_survey(found: list[Mention]) -> list[Mention]:
    """Where several options each head a paragraph, none of them is the model's choice."""
    if len({one.value for one in found if one.role in (Role.HEADING, Role.CREDITED)}) < 2:
        return found
    return [one._replace(role=Role.CREDITED) if one.role is Role.HEADING else one for one in found]


def _without_listed_options(found: list[Mention]) -> list[Mention]:
    """Demote a list of all four options, which is only the question repeated."""
    places = [index for index, mention in enumerate(found) if mention.role in _LISTABLE]
    for first in range(len(places) - 3):
        four = places[first : first + 4]
        listed = [found[index] for index in four]
        if len({one.value for one in listed}) == 4:
            return [
                one._replace(role=Role.LISTED) if index in four else one
                for index, one in enumerate(found)
            ]
    return found


def _unfinished(plain: str, last: Mention, end: int) -> bool:
    """Whether the cap fell where the next words could have changed the answer."""
    rest = plain[last.span[1] : end]
    if last.role is Role.STANCE and not rest.strip():
        return True
    return len(rest) < _NEAR and bool(_CUT_WORD.fullmatch(rest))


def _retracted(plain: str, chosen: Mention, found: Sequence[Mention], end: int) -> bool:
    return bool(WITHDRAWAL.search(plain, chosen.span[1], end)) or any(
        _CORRECTS_TO.search(
            squeeze(plain[max(chosen.span[1], later.span[0] - _NEAR) : later.span[0]])
        )
        for later in found
        if later.span > chosen.span and later.value != chosen.value
    )


def _contested(
    plain: str, chosen: Mention, named: Sequence[Mention], found: Sequence[Mention]
) -> bool:
    if any(mention.value != chosen.value for mention in named):
        return True
    for other in found:
        if other.value == chosen.value and other.role is Role.NEGATED:
            return True
        if other.value == chosen.value or other.role is Role.NEGATED:
            continue
        opposed = not same_side(other.value, chosen.value)
        if opposed and other.role in (Role.STANCE, Role.DOUBTFUL):
            return True
        if 0 < other.span[0] - chosen.span[1] < 2 * _NEAR and _rival(plain, chosen, other):
            return True
    return False


def _rival(plain: str, chosen: Mention, other: Mention) -> bool:
    """Whether a second option shares the sentence: "Agree (in theory), Disagree (in practice)"."""
    between = plain[chosen.span[1] : other.span[0]]
    return not re.search(r"[.\n]|agree", between) and bool(_RIVAL.search(between))
