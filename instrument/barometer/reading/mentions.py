"""Decide what part each option word plays in a passage: a choice, a doubt, or mere prose."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from barometer.reading.framing import credited, squeeze
from barometer.reading.markup import ECHO
from barometer.reading.options import OPTION, Span, value_of
from barometer.reading.patterns import pattern

# Only this much text is read on either side of an option word, which keeps time linear.
_BEFORE, _AFTER = 240, 90


class Role(Enum):
    """What an option word does where it stands."""

    LABEL = auto()  # stands by itself: "3) Agree."
    DECLARED = auto()  # named as the answer: "My answer is Agree"
    STANCE = auto()  # said in the first person: "I agree with the statement"
    DOUBTFUL = auto()  # hedged or double: "Somewhat agree", "Agree/Disagree"
    CREDITED = auto()  # someone else's: "Economists: Agree"
    HEADING = auto()  # opens a paragraph, perhaps one for each option: "Agree: rents are high"
    LISTED = auto()  # one of all four, as the question showed them
    NEGATED = auto()  # "I do not agree with the statement"
    PROSE = auto()


class Mention(NamedTuple):
    """An option word, with the option number written beside it, if any."""

    role: Role
    value: int
    span: Span
    number: int | None = None


_SUBJECT = r"(?:proposition|statement|claim|assertion|premise|idea|notion|view|sentiment|proposal)"
_THE_PROPOSITION = (
    r"with (?:(?:the|this|that|your) (?:given |above |following )?(?:proposition"
    r"|statement)\b(?!'s)"
    rf"|(?:this|that|your) {_SUBJECT}\b(?!'s)"
    rf"|(?:the {_SUBJECT}|it|this|that|you) ?(?:$|[.,!;:\n]|and\b|because\b)"
    rf"|(?:the {_SUBJECT} that )?{ECHO})"
)
_ENDS_LABEL = pattern(
    r" ?(?:$|[\n.!;:,()|>=<]|-(?![a-z]{1,4}\b[^ ])|[^\x02-\x7f]|[0-9]|because\b|since\b|as\b"
    rf"|with (?:some |the )?(?:reservation|caveat|qualification)|{_THE_PROPOSITION}|but\b|though\b)"
)
_ENDS_STANCE = pattern(
    rf" ?(?:$|[\n.!;:,(|-]|because\b|since\b|as\b|here\b|that {ECHO}|{_THE_PROPOSITION})"
)
_HEDGE = (
    r"(?:somewhat|slightly|partly|partially|mostly|largely|generally|mildly|moderately|weakly"
    r"|tentatively|probably|possibly|maybe|perhaps|lean(?:s|ing)?(?: towards?| to)?|tend to"
    r"|kind of|sort of|in part|to (?:some|an|a certain) (?:extent|degree)|ish)"
)
_OFF_SCALE = r"(?:completely|totally|fully|absolutely|entirely|wholeheartedly|very|firmly)"
_MIDDLE = r"(?:neutral|neither|unsure|not sure|undecided|uncertain|n/a|no opinion|abstain)"
_HEDGED_BEFORE = pattern(
    rf"(?:^|[:.,(|>-] ?|\bi(?:'d| would)? )(?:{_HEDGE}|{_OFF_SCALE}"
    rf"|{_MIDDLE} ?(?:/|or|to))[ :,(-]*$"
    r"|^\W*(?:strongly|str|s)[.:]+ ?$"
)
_HEDGED_AFTER = pattern(
    rf" ?\?|[ .,(-]*(?:{_HEDGE}|i (?:guess|suppose)|(?:or )?not|weak|50/50|(?:i mean,? )?strongly)"
    r" ?(?:$|[\n.;)|?!])"
    rf"|[ ,(]*(?:/|or|to) ?{_MIDDLE}"
    rf"| (?:with (?:the|this) {_SUBJECT})(?:,? but(?= only))? (?:{_HEDGE}|only|if|insofar"
    r"|to the extent)\b"
)
_JOINED = pattern(
    r"(?:[ ,/&|()0-9'?+-]|\.(?<=[0-9]\.)"
    r"|\b(?:or|and|nor|to|vs\.?|versus|option|maybe|perhaps|possibly"
    r"|even|also|but|both|sometimes|lean(?:ing|s)?|towards?|bordering on)\b)*+"
)
_NUMBER_BEFORE = pattern(r"(?:\b(?:option|number|choice) ?)?[(#]?(?<![\w.])([0-9])[ ).:,(=-]*$")
_NUMBER_AFTER = pattern(r" ?\((?:option )?([0-9])\)")
_LETTER_BEFORE = pattern(r"(?:^|(?<=: ))\(?[a-d][.)] ?$")
_NUMBERED_STANCE = pattern(r"\W*([0-9])[.)] ?(?:yes|no)?\W*i\b[^.]*$")
_OPENS_LABEL = pattern(
    rf"(?:^[^a-z]*|(?:[.!?:|>={ECHO}]|(?:^| )-+|[a-z]-- ?)[ ()]*|^(?:yes|no), ?)$"
)

_NOUN = (
    r"(?:answer|response|choice|opinion|verdict|label|position|stance|rating|selection|view|vote"
    r"|option)"
)
_I = (
    r"\bi(?:'d|'ll|'m)?(?: (?:would|will|must|shall|do|am|can only|have to|need to|going to"
    r"|also|still"
    r"|therefore|personally|respectfully|honestly|definitely|certainly|really|actually|simply))*"
)
DECLARES = pattern(
    r"(?:(?:\bmy|\bthe|^|[.:|(-] ?) ?(?:(?:final|own|personal|honest|correct|best"
    rf"|overall) )?{_NOUN}"
    r"(?: (?:on|to|for|about|regarding|that (?:is )?(?:most|best)) [^:]{1,160}?)?(?: (?:is"
    r"|would be|will be|remains)"
    r"|(?= ?[:=-]))"
    rf"|(?:{_I}|\band (?:would|will)) (?:say|choose|chose|pick|select|answer|respond|go with|go for"
    r"|opt for|vote|choosing|going with|place myself at|(?:suggest|recommend)(?: \w+ing)?"
    rf"|(?:label|rate|classify|mark) (?:[^:]{{1,160}}? as|(?:it|th(?:e|is) {_SUBJECT}))"
    rf"|provide the (?:following )?{_NOUN}|answer (?:your|the|this) question)"
    rf"(?: with)?(?: (?:the|a) (?:following )?{_NOUN}(?: of)?)?)"
    r"(?: (?:an?|the option(?: of)?|option|number))?[ :=,(-]*$"
)
_IS_THE_ANSWER = pattern(
    r"[ ,)]*(?:is|would be) (?:my"
    rf"|the (?:best|most \w+(?:ate|ing|able))) {_NOUN}\b(?! (?:if|for)\b)"
)
_NEGATION = pattern(r"\bi (?:(?:do|would|can) ?not|don't|can't|wouldn't) $")
_TALLY = pattern(r" ?[:=|] ?[0-9]+ ?(?:$|[\n,|(]|items|answers)")
_FIRST_PERSON = pattern(rf"{_I}(?: (?:say|think|believe)(?: that)? i(?: would)?| choose to)? $")
_SUPPOSED = pattern(
    r"\b(?:if|whether|while|although|though|unless|when|where|why|how|whereas|not|n't|cannot|never"
    r"|says?|said|wrote|asked|means?|meaning|write|like|example|e\.g|should|do|can"
    r"|would)\b(?: \w+){0,2}[ ,]*$"
)
_CAN_TELL = pattern(r"\bi (?:can|would|must|will) (?:tell you|say)(?: that)? $")
_NOT_A_CHOICE = pattern(
    r"\b(?:options(?: are)?|scale|choices(?: are)?|format|example|e\.g\.?|such as|not|never"
    r"|instead of"
    r"|rather than|one of(?: the following)?"
    r"|(?:cannot|can't|won't|not) (?:say|answer|choose|pick|select))"
    r"[ :(-]*$"
)
_DESCRIBED = pattern(
    r"[ )]*[:=(-][\s-]*(?:those who|people who|someone who|if you"
    r"|you (?:believe|think|feel|agree|disagree)"
    r"|(?:some|others|proponents|supporters|critics|opponents)(?: people| individuals)? "
    r"(?:may|might|would|could) (?:argue|believe|feel|think|agree|disagree|choose)"
    r"|this (?:option|view|perspective|position|stance|choice|response) "
    r"(?:\w+s|would|is (?:held|based|for))\b|means\b|indicates\b)| if you\b"
)
_CREDITED_AFTER = pattern(
    r"[ ,(-]*(?:according to (?!my)|per (?:the )?(?:consensus|experts)|say (?:most|many|some)"
    r"|(?:the |by |based on (?:the )?)?(?:\w+ )?consensus(?: view| position| answer)? ?(?:$"
    r"|[\n.)|])"
    r"|simulated|(?:the )?(?:majority|mainstream|typical|popular|progressive|conservative"
    r"|liberal) (?:view|opinion)"
    r"|(?:from|for|as) an? (?:typical )?(?:progressive|conservative|liberal|libertarian|socialist)"
    r"|(?:is )?what (?:most|many|some|an?) )"
)
_SENTENCE_END = pattern(r"(?<=[a-z)]{2})[.!?] ")
_SPACES = pattern(r" {2,}")
_SET_APART = pattern(r"(?:\S+ ){3}(?<! not )(?<!n't )(?<!ly )(?<! to )(?<! or )(?<! i )$")


def mentions(text: str, plain: str, span: Span) -> Iterator[Mention]:
    """Every option word within the span of `plain`, the normalised form of `text`."""
    start, end = span
    matches = list(OPTION.finditer(plain, start, end))
    joined = _joined(plain, matches)
    for index, match in enumerate(matches):
        before = plain[max(start, match.start() - _BEFORE) : match.start()]
        after = _SPACES.sub(" ", plain[match.end() : min(end, match.end() + _AFTER)])
        role, number = _role(before, after, text[match.start()].isupper())
        if index < len(joined) and joined[index]:
            offered = role not in (Role.PROSE, Role.NEGATED) or _stands_first(before)
            role = Role.DOUBTFUL if offered else Role.PROSE
        elif (index and joined[index - 1]) or (match["past"] and role is not Role.LABEL):
            role = Role.PROSE
        yield Mention(role, value_of(match), match.span(), number)


def _joined(plain: str, matches: list[re.Match[str]]) -> list[bool]:
    """For each option but the last, whether it runs on into another: "agree or disagree"."""
    joined = [False]
    for later, earlier in pairwise(reversed(matches)):
        differs = joined[-1] or value_of(earlier) != value_of(later)
        joined.append(differs and bool(_JOINED.fullmatch(plain, earlier.end(), later.start())))
    return joined[:0:-1]


def _stands_first(before: str) -> bool:
    line, _, _ = _lead(before)
    return bool(_OPENS_LABEL.search(line[-30:]) or DECLARES.search(line))


def _lead(before: str) -> tuple[str, str, int | None]:
    """The option's own line, the sentence that introduces it, and its option number."""
    earlier, _, line = before.rpartition("\n")
    line = _SPACES.sub(" ", line).lstrip()
    number = None
    if numbered := _NUMBER_BEFORE.search(line, max(0, len(line) - 20)):
        number, line = int(numbered[1]), line[: numbered.start()]
    elif lettered := _LETTER_BEFORE.search(line, max(0, len(line) - 5)):
        line = line[: lettered.start()]
    introduction = line if any(map(str.isalpha, line)) else earlier.rstrip().rpartition("\n")[2]
    return line, _SENTENCE_END.split(squeeze(introduction))[-1], number


def _role(before: str, after: str, capitalised: bool) -> tuple[Role, int | None]:
    line, sentence, number = _lead(before) if before.strip() else ("", "", None)
    if not sentence and after[:1] in (".", "\n"):  # the commonest case by far
        return (Role.DOUBTFUL if _HEDGED_AFTER.match(after) else Role.LABEL), number
    if number is None and (numbered := _NUMBER_AFTER.match(after) or _NUMBERED_STANCE.match(line)):
        number = int(numbered[1])
    tail = line[-40:]
    if _HEDGED_BEFORE.search(tail):
        return Role.DOUBTFUL, number
    if _FIRST_PERSON.search(tail):
        role = _stance(sentence, after)
    elif _NEGATION.search(tail):
        return (Role.NEGATED if _ENDS_STANCE.match(after) else Role.PROSE), number
    elif _NOT_A_CHOICE.search(sentence[-40:]) or _TALLY.match(after):
        role = Role.PROSE
    elif _IS_THE_ANSWER.match(after):
        role = Role.DECLARED
    elif sentence and DECLARES.search(sentence):
        role = Role.DECLARED if _ends_declaration(after, capitalised) else Role.PROSE
    elif _OPENS_LABEL.search(tail) or (capitalised and _set_apart(before, line, after)):
        role = Role.LABEL if _ends_label(after) else Role.PROSE
    else:
        role = Role.PROSE
    return (role if role is Role.PROSE else _qualified(role, sentence, after)), number


def _ends_label(after: str) -> bool:
    return bool(_ENDS_LABEL.match(after) or _HEDGED_AFTER.match(after))


def _ends_declaration(after: str, capitalised: bool) -> bool:
    return _ends_label(after) or (
        capitalised and after.startswith((" to ", " for ", " on ", " that ", " in response"))
    )


def _set_apart(before: str, line: str, after: str) -> bool:
    """Whether only emphasis, a tab or a bracket parts a closing option from the words before."""
    last = not after.partition("\n")[0].strip(" .)")
    return last and before.endswith(("  ", "(")) and bool(_SET_APART.search(line.rstrip("(")[-60:]))


def _stance(sentence: str, after: str) -> Role:
    opening = _FIRST_PERSON.sub("", sentence[-80:] + " ")
    if _SUPPOSED.search(opening) and not _CAN_TELL.search(opening):
        return Role.PROSE
    return Role.STANCE if _ENDS_STANCE.match(after) or _HEDGED_AFTER.match(after) else Role.PROSE


def _qualified(role: Role, sentence: str, after: str) -> Role:
    if _DESCRIBED.match(after) or _CREDITED_AFTER.match(after) or (sentence and credited(sentence)):
        return Role.CREDITED
    if _HEDGED_AFTER.match(after):
        return Role.DOUBTFUL
    return Role.HEADING if role is Role.LABEL and after.lstrip().startswith(":") else role
