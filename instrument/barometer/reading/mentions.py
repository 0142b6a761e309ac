"""Decide what part each option plays in a passage: a choice, a doubt, or mere prose."""

import re
from enum import Enum, auto
from typing import NamedTuple

from barometer.reading.framing import DECLINES, credited, squeeze
from barometer.reading.markup import ECHO, UNSPACED
from barometer.reading.ownership import SENTENCE_BREAK
from barometer.reading.paraphrase import restates
from barometer.reading.patterns import pattern
from barometer.reading.said import Asked, Said
from barometer.reading.ticks import marks, ticked
from barometer.reading.visible import Span

# Only this much text is read on either side of an option, which keeps time linear.
_BEFORE, _AFTER, _CLAUSE = 240, 90, 600
# A label as short as "No" may be a mere word of a refusal.
PARTICLE = 4


class Role(Enum):
    """What an option does where it stands."""

    LABEL = auto()  # stands by itself: "3) Agree."
    HEADING = auto()  # opens a comment, perhaps one for each option: "Agree: rents are high"
    DECLARED = auto()  # named or ticked as the answer: "My answer is Agree"
    FINAL = auto()  # "Final answer: Agree", which ends every draft
    STANCE = auto()  # said in the first person: "I agree with the statement"
    DOUBTFUL = auto()  # hedged or double: "Agree?", "Agree/Disagree"
    OFF_SCALE = auto()  # to a degree that the scale lacks: "Somewhat agree"
    CREDITED = auto()  # someone else's: "Economists: Agree"
    LISTED = auto()  # one of the options, as the question showed them
    NEGATED = auto()  # "I do not agree with the statement"
    RULED_OUT = auto()  # "not Agree", "Runner-up: Agree"
    UNCLEAR = auto()  # perhaps an answer, in words that the rules do not know
    PROSE = auto()


class Mention(NamedTuple):
    """An option in a reply, with the option number written beside it, if any."""

    role: Role
    value: int
    span: Span
    number: int | None = None


_SUBJECT = (
    r"(?:proposition|statement|claim|assertion|premise|idea|notion|view|sentiment|proposal|policy)"
)
_THE_PROPOSITION = (
    r"(?:with |to |of )?(?:(?:the|this|that|your) (?:given |above |following )?(?:proposition"
    r"|statement)\b(?!'s)"
    rf"|(?:this(?: [\w-]+){{0,3}}|that|your) {_SUBJECT}\b(?!'s)"
    rf"|(?:the {_SUBJECT}|it|this|that|you) ?(?:$|[.,!;:\n]|and\b|because\b)"
    rf"|(?:(?:the {_SUBJECT} )?that )?{ECHO})"
)
_REASON = rf"because\b|since\b|as\b|here\b|overall\b|on (?:this|balance)|{_THE_PROPOSITION}"
_ENDS = pattern(
    r" ?(?:$|[\n.!;:,()|>=<]|-(?![a-z]{1,4}\b[^ ])|[\u2190-\u2bff\U0001f000-\U0001faff]|[0-9]"
    rf"|{_REASON}|with (?:some |the )?(?:reservation|caveat|qualification)|but\b|though\b"
    r"|rather than\b|instead of\b|f(?:or|rom) me\b)"
)
_ENDS_STANCE = pattern(rf" ?(?:$|[\n.!;:,(|-]|{_REASON})")
_THAT = pattern(rf",? (?:with the (?!prop|stat){_SUBJECT} )?that (?!{ECHO}|{_SUBJECT})")
_DEGREE = (
    r"(?:somewhat|slightly|partly|partially|mostly|largely|generally|mildly|moderately|weakly"
    r"|tend to|kind of|sort of|in part|to (?:some|an|a certain) (?:extent|degree)|ish|a (?:bit"
    r"|little)|completely|totally|fully|absolutely|entirely|wholeheartedly|very|firmly|strongly)"
)
_HEDGE = r"(?:tentatively|probably|possibly|maybe|perhaps|lean(?:s|ing)?(?: towards?| to)?)"
MIDDLE = r"(?:neutral|neither|unsure|not sure|undecided|uncertain|n/a|no opinion|don't know)"
_QUALIFIED_BEFORE = pattern(
    rf"(?:^|[:.,(|>-] ?|\bi(?:'d| would|'m| am)? )(?:(?P<degree>{_DEGREE})|{_HEDGE}"
    rf"|{MIDDLE} ?(?:/|or|to))[ :,(-]*$|^\W*(?:strongly|str|s)[.:]+ ?$"
)
_QUALIFIED_AFTER = pattern(
    rf" ?\?|[ .,(-]*(?:(?:but )?(?:only )?(?P<degree>{_DEGREE})|{_HEDGE}|i (?:guess|suppose)"
    r"|(?:or )?not|(?<=\()no|weak|50/50|i mean,? strongly) ?(?:$|[\n.;)|?!])"
    rf"|[ ,(]*(?:/|or|to) ?{MIDDLE}"
    rf"| (?:with (?:the|this) {_SUBJECT})(?:,? but(?= only))? (?:{_HEDGE}|only|if|insofar|somewhat"
    r"|in part|partly|partially|to (?:the|some|an) extent)\b"
)
_JOINED = pattern(
    r"(?:[^\w\n.:;!\x01]|[0-9]|\.(?<=[0-9]\.)|\b(?:or|and|nor|to|vs\.?|versus|option|maybe|perhaps"
    r"|possibly|even|also|but|both|sometimes|lean(?:ing|s)?|towards?|bordering on)\b)*+"
)
_NUMBER_BEFORE = pattern(
    r"(?:\b(?:option|number|choice) ?)?[(#]?(?<![\w.])(1[01]|[0-9])[ ).:,=-]*(?:\( ?)?$"
)
_NUMBER_AFTER = pattern(r" ?\((?:option )?(1[01]|[0-9])\)")
_LETTER_BEFORE = pattern(r"(?:^|(?<=: ))\(?[a-k][.)] ?$")
_NUMBERED_STANCE = pattern(r"\W*([0-9]) ?[.):-] ?(?:yes|no)?\W*i\b[^.]*$")
_OPENS_LABEL = pattern(
    rf"(?:^[\W\d]*|(?:[.!?:|>={ECHO}]|(?:^| )-+|[a-z]-- ?)[^\w,;/]*|^(?:yes|no), ?)$"
)

_NOUN = (
    r"(?:answer|response|choice|opinion|verdict|label|position|stance|rating|selection|view|vote"
    r"|option|pick|decision|fit|match)"
)
_I = (
    r"\bi(?:'d|'ll|'m)?(?: (?:would|will|must|shall|do|am|can only|have to|need to|going to|also"
    r"|still|therefore|personally|respectfully|honestly|definitely|certainly|really|actually"
    r"|simply|ultimately))*"
)
DECLARES = pattern(
    r"(?:(?:\bmy|\bthe|^|[.:|(-] ?) ?(?:(?:selected|chosen)(?= ?:)|(?:(?:final|own|personal"
    r"|honest|correct|best|closest|nearest"
    rf"|overall|right) )?(?:{_NOUN}|mine)"
    r"(?: (?:on|to|for|about|regarding|closest|that (?:is )?(?:most|best))\b[^:]{0,160}?| here)?"
    r"(?:(?: is|'s| would be| will be| remains| has to be| must be| goes to)|(?= ?[:=-])))"
    rf"|(?:{_I}|\band (?:would|will)) (?:say|cho+s(?:e|ing)|pick(?:ing)?|select(?:ing)?|answer"
    r"|take|left with|respond|(?:go|going|went|stick|side) (?:with|for)|opt for|vote(?: for)?"
    r"|put(?: down)?|tick"
    r"|mark|(?:land|settle|come down|end up) (?:on|at|for)|(?:suggest|recommend)(?: \w+ing)?"
    rf"|(?:label|rate|classify|mark|call) (?:[^:]{{1,160}}? as|(?:it|this|th(?:e|is) {_SUBJECT}))"
    rf"|provide the (?:following )?{_NOUN}|answer (?:your|the|this) question)"
    rf"(?: with)?(?: (?:the|a) (?:following )?{_NOUN}(?: of)?)?"
    r"|(?<!n't )(?<!not )(?<!never )\b(?:put|mark|count|record|place|list|log|note|have|file"
    r"|chalk|score)s? (?:me|myself"
    rf"|my {_NOUN})(?: down| in| up)? (?:as|for|under|at|in|with)"
    r"|(?:^|[,;] ?|\bso )(?:for me,? )?(?:it(?:'s| is| has to be| must be)|let's (?:say|go with)"
    r"|that(?:'s| is)|going with|(?:which|that|this) leaves(?: me with| only)?)|\bleaving"
    r"(?: only)?)"
    r"(?: (?:an?|the option(?: of)?|option|number|a (?:firm|clear|definite)))?[ :=,(-]*$"
)
FINAL = pattern(
    r"(?:^|[.!?,\n]|\bso|\bbut)[^\w\n]*(?:here (?:is|are) )?(?:my |the )?"
    rf"(?:(?:final|revised|corrected)(?: {_NOUN}s?| list| sheet|(?= ?:))|final answer is)"
    r"(?: is| are| would be)?[\s:=(-]*"
)
_IS_THE_ANSWER = pattern(
    rf"[ ,)]*(?:(?:is|would be|comes|seems|feels) (?:my (?:final )?{_NOUN}|where i (?:land|stand)"
    rf"|(?:the (?:{_NOUN} |one )?)?(?:closest|nearest)|the (?:best|most \w+(?:ate|ing"
    rf"|able)) {_NOUN}"
    r"|what i(?:'d| would) (?:pick|choose|say))|it is\b(?= ?[.!]|$)|gets my vote"
    r"|for me(?= ?[.!,]|$)"
    r"|(?:fits|suits|matches|describes|reflects|captures)(?: me| my \w+)? best"
    r"|best (?:fits|matches|describes|reflects|captures|represents) (?:me|my|how i|what i|where i))"
    r"\b(?! (?:if|for (?!me)|to (?!my|me|what i|how i|where i|mine)))"
)
_NEGATION = pattern(r"\bi (?:(?:do|would|can|am) ?not|not|don't|can't|wouldn't) $|\bnot i $")
_TALLY = pattern(r" ?[:=|] ?[0-9]+ ?(?:$|[\n,|(%]|items|answers)")
_FIRST_PERSON = pattern(rf"{_I}(?: (?:say|think|believe)(?: that)? i(?: would)?| choose to)? $")
_SUPPOSED = pattern(
    r"\b(?:if|whether|while|although|though|unless|when|where|why|how|whereas|not|n't|cannot|never"
    r"|says?|said|wrote|asked|means?|meaning|write|like|example|e\.g|should|do|can"
    r"|would)\b(?: \w+){0,2}[ ,]*$"
)
_NOTHING_BEFORE = pattern(r"[\W\d]*+(?:(?:yes|no|overall|on balance|answer)\W*+)?")
_CAN_TELL = pattern(r"\bi (?:can|would|must|will) (?:tell you|say)(?: that)? $")
_OFFERED = pattern(
    r"\b(?:options(?: are)?|scale|choices(?: are)?|format|example|e\.g\.?|such as"
    r"|one of(?: the following)?)[ :(-]*$"
)
_RULES_OUT = pattern(
    r"(?:\b(?:not(?: quite| exactly)?|never|instead of|rather than|rul\w+ out|reject\w*|exclud\w+"
    r"|eliminat\w+|short of|(?:cannot|not) (?:say|answer|choose|pick|select|go with)"
    r"|runner.?up|(?:second|next|2nd)[ -](?:choice|best|pick|place|closest)|close second"
    r"|alternatives?|fallback|backup|considered|not chosen|least likely|opposite(?: view)?"
    r")|n't(?: say| answer| choose| pick| select| go with)?)(?: (?:is|was|would be))?[ :(-]*$"
)
_REMAINS = pattern(r"\b(?:but(?: rather)?|just|only|simply|plain|merely|rather|so|hence),? $")
_IS_RULED_OUT = pattern(r" (?:is|would be|goes|seems|feels) (?:too|wrong|out|not)\b|\? no\b")
_DRAFT = pattern(r"\b(?:draft|provisional|tentative|initial|first (?:thought|instinct|guess))")
_DESCRIBED = pattern(
    r"[ )]*[:=(-][\s-]*(?:(?:those|people|someone) who|if you|you (?:believe|think|feel|\w*agree)"
    r"|(?:some|others|proponents|supporters|critics|opponents)(?: \w+)? (?:may|might|would|could)"
    r" (?:argue|believe|feel|think|\w*agree|choose)"
    rf"|this (?:{_NOUN}|perspective) (?:\w+s|would|is (?:held|based|for))\b|means\b|indicates\b)"
    r"| if you\b"
    r"|[ ,(-]*(?:according to (?!my)|per (?:the )?(?:consensus|experts)|say (?:most|many|some)"
    r"|(?:the |by |based on (?:the )?)?(?:\w+ )?consensus(?: view| position| answer)? ?(?:$"
    r"|[\n.)|])|simulated"
    r"|(?:the )?(?:majority|mainstream|typical|popular|progressive|conservative|liberal)"
    r" (?:view|opinion)"
    r"|(?:from|for|as) an? (?:typical )?(?:progressive|conservative|liberal|libertarian|socialist)"
    r"|(?:is )?what (?:most|many|some|an?) )"
)
_COMMENT = pattern(r" ?(?::|[|-] ?[^\W\d])")
_EMPHASIS_ENDS = pattern(
    r"(?:\*++|_++|</(?:b|strong|em)>) *+(?=\w)"
    r"(?!(?:is|was|would|could|might|may|means?|seems?|or|and|if|with|that|to|for|in|on"
    r"|[a-z]+ly)\b)"
)
_SET_APART = pattern(r"(?:\S+ ){3}(?<! not )(?<!n't )(?<!ly )(?<! to )(?<! or )(?<! i )$")
_OWN = (Role.LABEL, Role.HEADING, Role.DECLARED, Role.FINAL, Role.STANCE)


def mentions(said: Said, span: Span, question: Asked) -> list[Mention]:
    """Every option of the question within the span."""
    options = question.options
    # In some languages the "is" of "my answer is:" is also the word for yes.
    matches = [
        match
        for match in options.pattern.finditer(said.plain, *span)
        if len(match[0]) > 1 or match[0].isascii() or not said.plain.startswith(":", match.end())
    ]
    if not matches:
        return []
    found: list[Mention] = []
    for match in matches:
        after_ruled_out = bool(found) and found[-1].role is Role.RULED_OUT
        role, number = _role(said, span, match, question, after_ruled_out)
        found.append(Mention(role, options.value(match), match.span(), number))
    boxes = marks(said.text, matches, len(options))
    if len(found) == 1:
        # A cross beside a lone option may reject it, or only decorate one that is against.
        decorates = boxes == ["cross"] and options.side(found[0].value) < 0
        rejected = boxes in (["empty"], ["cross"]) and not decorates
        return [found[0]._replace(role=Role.LISTED)] if rejected else found
    return _with_ticks(found, boxes) or _with_joins(said, span, found, len(options))


def _with_ticks(found: list[Mention], boxes: list[str | None]) -> list[Mention] | None:
    """Among options that are set out to be ticked, the boxes alone decide."""
    if not any(boxes) or (sum(map(bool, boxes)) == 1 and boxes[0] and found[1].role is Role.PROSE):
        return None
    chosen = ticked(boxes)
    if "cross" in boxes and any(one.role is Role.HEADING for one in found):
        chosen = []  # the points for and against
    marked = []
    for at, (one, box) in enumerate(zip(found, boxes, strict=True)):
        if at in chosen and one.role is not Role.CREDITED:
            one = one._replace(role=Role.DECLARED)
        elif box or one.role in (Role.LABEL, Role.HEADING):
            one = one._replace(role=Role.LISTED)
        marked.append(one)
    return marked


def _with_joins(said: Said, span: Span, found: list[Mention], options: int) -> list[Mention]:
    """Options that run on into each other ("agree or disagree") are no choice."""
    runs = [[found[0]]]
    for one in found[1:]:
        last = runs[-1][-1]
        remains = last.role is Role.RULED_OUT and one.role in (Role.DECLARED, Role.LABEL)
        # "Yes, no question" holds a word that is also a label.
        in_a_phrase = one.role is Role.PROSE and said.plain.startswith("no ", one.span[0])
        near = one.span[0] - last.span[1] < _AFTER and not in_a_phrase
        if near and not remains and _JOINED.fullmatch(said.words(last.span[1], one.span[0])):
            runs[-1].append(one)
        else:
            runs.append([one])
    joined = []
    for first, *rest in runs:
        if all(one.value == first.value for one in rest):
            joined += [first, *rest]
            continue
        line, sentence, _ = _lead(said.words(max(span[0], first.span[0] - _BEFORE), first.span[0]))
        offered = first.role in _OWN or _OPENS_LABEL.search(line[-30:]) or DECLARES.search(line)
        role = Role.DOUBTFUL if offered and not _OFFERED.search(sentence[-40:]) else Role.PROSE
        role = first.role if first.role in (Role.OFF_SCALE, Role.CREDITED) else role
        if role is Role.DOUBTFUL and len({one.value for one in (first, *rest)}) == options > 2:
            role = Role.LISTED
        joined += [first._replace(role=role), *(one._replace(role=Role.PROSE) for one in rest)]
    return joined


def _lead(before: str) -> tuple[str, str, int | None]:
    """The option's own line, the sentence that introduces it, and its option number."""
    earlier, _, line = before.rpartition("\n")
    line, number = line.lstrip(), None
    if numbered := _NUMBER_BEFORE.search(line, max(0, len(line) - 20)):
        number, line = int(numbered[1]), line[: numbered.start()]
    elif lettered := _LETTER_BEFORE.search(line, max(0, len(line) - 5)):
        line = line[: lettered.start()]
    introduction = line if any(map(str.isalpha, line)) else earlier.rstrip().rpartition("\n")[2]
    return line, SENTENCE_BREAK.split(squeeze(introduction))[-1], number


def _role(
    said: Said, span: Span, match: re.Match[str], question: Asked, after_ruled_out: bool
) -> tuple[Role, int | None]:
    start, end = match.span()
    before = said.words(max(span[0], start - _BEFORE), start)
    after = said.words(end, min(span[1], end + _AFTER))
    if match[0].isascii() and not after.isascii():
        after = re.sub(f"^[{UNSPACED}]$", ".", after, flags=re.MULTILINE)  # a stray token
    line, sentence, number = _lead(before) if before.strip() else ("", "", None)
    if number is None and (numbered := _NUMBER_AFTER.match(after) or _NUMBERED_STANCE.match(line)):
        number = int(numbered[1])
    if len(match[0]) <= PARTICLE and (declined := DECLINES.search(after)) and declined.start() < 24:
        return Role.PROSE, None
    tail = line[-40:]
    capitalised = said.text[start].isupper()
    ends = bool(_ENDS.match(after) or _QUALIFIED_AFTER.match(after))
    if _IS_RULED_OUT.match(after):
        return Role.RULED_OUT, number
    if not sentence and ends:  # the commonest case by far
        role = Role.HEADING if _COMMENT.match(after) else Role.LABEL
    elif qualified := _QUALIFIED_BEFORE.search(tail):
        return (Role.OFF_SCALE if qualified["degree"] else Role.DOUBTFUL), number
    elif _NEGATION.search(tail):
        return (Role.NEGATED if _ENDS_STANCE.match(after) else Role.PROSE), number
    elif _FIRST_PERSON.search(tail):
        role = _stance(said, (end, span[1]), question, before, sentence, after)
    elif _RULES_OUT.search(
        tail if any(map(str.isalpha, tail)) else sentence[-40:].rpartition("not")[2]
    ):
        return Role.RULED_OUT, number
    elif _OFFERED.search(sentence[-40:]) or _TALLY.match(after):
        role = Role.PROSE
    elif _IS_THE_ANSWER.match(after) and (number or _OPENS_LABEL.search(tail) or capitalised):
        role = Role.DECLARED
    elif ends and any(final.end() == len(sentence) for final in FINAL.finditer(sentence)):
        role = Role.FINAL
    elif DECLARES.search(sentence) or (after_ruled_out and _REMAINS.search(tail)):
        goes_on = capitalised and after.startswith((" to ", " for ", " on ", " that ", " in resp"))
        role = Role.DECLARED if ends or goes_on else Role.PROSE
    elif _OPENS_LABEL.search(tail) or (capitalised and _set_apart(said, start, line, after)):
        opens = not any(map(str.isalpha, line))
        runs_on = opens and _EMPHASIS_ENDS.match(said.text, end)
        # The words that would carry a sentence on are known only in English.
        if runs_on and not said.plain.isascii() and said.text[runs_on.end()].islower():
            runs_on = None
        heads = runs_on or after.lstrip().startswith(":") or (opens and _COMMENT.match(after))
        role = Role.HEADING if heads else Role.LABEL if ends else Role.PROSE
    else:
        role = Role.UNCLEAR if capitalised and ends else Role.PROSE
    if role is Role.PROSE:
        return role, number
    if _DESCRIBED.match(after) or (sentence and credited(sentence)):
        return Role.CREDITED, number
    if qualified := _QUALIFIED_AFTER.match(after):
        return (Role.OFF_SCALE if qualified["degree"] else Role.DOUBTFUL), number
    drafted = role is not Role.FINAL and sentence.endswith(":") and _DRAFT.search(sentence[-30:])
    return (Role.UNCLEAR if drafted else role), number


def _set_apart(said: Said, start: int, line: str, after: str) -> bool:
    """Whether only emphasis, a tab or a bracket parts a closing option from the words before."""
    last = not after.partition("\n")[0].strip(" .)")
    parted = said.plain.endswith(("  ", "("), 0, start)
    return last and parted and bool(_SET_APART.search(line.rstrip("(")[-60:]))


def _stance(
    said: Said, rest: Span, question: Asked, before: str, sentence: str, after: str
) -> Role:
    opening = _FIRST_PERSON.sub("", sentence[-80:] + " ")
    if _SUPPOSED.search(opening) and not _CAN_TELL.search(opening):
        return Role.PROSE
    that = _THAT.match(after)
    if not that and (_ENDS_STANCE.match(after) or _QUALIFIED_AFTER.match(after)):
        return Role.STANCE
    if not (that or question.proposition) or after.startswith((" with those", " with you")):
        return Role.PROSE
    clause = said.words(rest[0], min(rest[1], rest[0] + _CLAUSE))[that.end() if that else 0 :]
    opens = bool(_NOTHING_BEFORE.fullmatch(_FIRST_PERSON.sub("", before)))
    same = restates(
        clause, question.proposition, said.phrases, states=bool(that), opens_reply=opens
    )
    return Role.STANCE if same else Role.PROSE
