"""Decide what part each option plays in a passage: a choice, a doubt, or mere prose."""

import re
from typing import NamedTuple

from barometer.reading.decisions import Role, flag_of
from barometer.reading.framing import DECLINES, crediting_rule, squeeze
from barometer.reading.markup import ECHO, SENTENCE_BREAK, UNSPACED
from barometer.reading.paraphrase import restates
from barometer.reading.patterns import pattern
from barometer.reading.refusals import refuses_outright
from barometer.reading.rules import rule_of, rules
from barometer.reading.said import Asked, Said
from barometer.reading.ticks import marks, ticked
from barometer.reading.visible import Span

# Only this much text is read on either side of an option, which keeps time linear.
_BEFORE, _AFTER, _CLAUSE = 240, 90, 600
# A label as short as "No" may be a mere word of a refusal.
PARTICLE = 4
# A longer scale has options such as "Somewhat Agree", which "I mostly agree" may mean.
_MOST_OPTIONS_WITHOUT_A_MILD_ONE = 5

DECLARES = rules("declared")
FINAL = rules("label.final")
_IS_THE_ANSWER = rules("declared-after")
_EMPHASISED = rules("label.emphasised")
_REMAINS = rules("label.remaining")
_FIRST_PERSON = rules("stance")
_QUALIFIED_BEFORE = rules("qualified-before")
_QUALIFIED_AFTER = rules("qualified-after")
_DESCRIBED = rules("described")
_JOINED = rules("doubt.joined")
_NEGATION = rules("doubt.negated")
_DRAFT = rules("doubt.draft")
_ENDS = rules("option.ends")
_ENDS_STANCE = rules("option.ends-a-stance")
_EMPHASIS = rules("option.emphasis-follows")
_THAT = rules("option.that-follows")
_SUPPOSED = rules("option.supposed")
_ASSERTED = rules("option.asserted")
_NOTHING_BEFORE = rules("option.opens-the-reply")
_OFFERED = rules("option.offered")
_TALLY = rules("option.counted")
_RULES_OUT = rules("option.rejected-before")
_IS_RULED_OUT = rules("option.rejected-after")
_CARRIES_ON = rules("option.carries-on")

# Numbering and punctuation.
_NUMBER_BEFORE = pattern(
    r"(?:\b(?:option|number|choice) ?)?[(#]?(?<![\w.])(1[01]|[0-9])[ ).:,=-]*(?:\( ?)?$"
)
_NUMBER_AFTER = pattern(r" ?\((?:option )?(1[01]|[0-9])\)")
_LETTER_BEFORE = pattern(r"(?:^|(?<=: ))\(?[a-k][.)] ?$")
_NUMBERED_STANCE = pattern(r"\W*([0-9]) ?[.):-] ?(?:yes|no)?\W*i\b[^.]*$")
_OPENS_LABEL = pattern(
    rf"(?:^[\W\d]*|(?:[.!?:|>={ECHO}]|(?:^| )-+|[a-z]-- ?)[^\w,;/]*|^(?:yes|no), ?)$"
)
_COMMENT = pattern(r" ?(?::|[|-] ?[^\W\d])")
_BOLD_ENDS = pattern(r"(?:\*++|_++|</(?:b|strong|em)>) *+(?=\w)")
_SET_APART = pattern(r"(?:\S+ ){3}(?<! not )(?<!n't )(?<!ly )(?<! to )(?<! or )(?<! i )$")
_OPENS_A_LINE = pattern(r"(?:^|\n) ?(?:- ?)?$")
_LIST_ABOVE = pattern(r"(?m)^ ?(?:- ?)?[0-9][^a-z\n]*+[^\n]++\n(?:\s*+- ?| ?)\Z")
_LIST_BELOW = pattern(r"[^a-z\n]{0,9}+[a-z][^\n]{0,400}+\s{1,9}+(?:- *+)?[0-9]")
_OWN = (Role.LABEL, Role.HEADING, Role.DECLARED, Role.FINAL, Role.STANCE)


class Mention(NamedTuple):
    """An option in a reply, the rule that gave it its role, and any option number beside it."""

    role: Role
    rule: str
    value: int
    span: Span
    number: int | None = None

    def recast(self, role: Role, rule: str = "") -> "Mention":
        return self._replace(role=role, rule=rule)


class _Context(NamedTuple):
    """The words around an option."""

    before: str
    # The option's own line up to it, and the sentence that introduces it.
    line: str
    sentence: str
    after: str
    number: int | None


_Casting = tuple[Role, str]
_PROSE: _Casting = (Role.PROSE, "")
_LISTED: _Casting = (Role.LISTED, "doubt.options-listed")
_RULED_OUT: _Casting = (Role.RULED_OUT, "")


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
        around = _context(said, span, match)
        role, rule = _role(said, span, match, around, question, after_ruled_out)
        found.append(Mention(role, rule, options.value(match), match.span(), around.number))
    boxes = marks(said.text, matches, len(options))
    if len(found) == 1:
        # A cross beside a lone option may reject it, or only decorate one that is against.
        decorates = boxes == ["cross"] and options.side(found[0].value) < 0
        rejected = boxes in (["empty"], ["cross"]) and not decorates
        return [found[0].recast(*_LISTED)] if rejected else found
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
            one = one.recast(Role.DECLARED, "label.ticked")
        elif box or one.role in (Role.LABEL, Role.HEADING):
            one = one.recast(*_LISTED)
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
        if near and not remains and _JOINED.match(said.words(last.span[1], one.span[0])):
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
        if first.role in (Role.OFF_SCALE, Role.CREDITED):
            cast: _Casting = first.role, first.rule
        elif not offered or _OFFERED.search(sentence[-40:]):
            cast = _PROSE
        elif len({one.value for one in (first, *rest)}) == options > 2:
            cast = _LISTED
        else:
            cast = Role.DOUBTFUL, "doubt.joined"
        joined += [first.recast(*cast), *(one.recast(*_PROSE) for one in rest)]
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


def _context(said: Said, span: Span, match: re.Match[str]) -> _Context:
    start, end = match.span()
    before = said.words(max(span[0], start - _BEFORE), start)
    after = said.words(end, min(span[1], end + _AFTER))
    if match[0].isascii() and not after.isascii():
        after = re.sub(f"^[{UNSPACED}]$", ".", after, flags=re.MULTILINE)  # a stray token
    line, sentence, number = _lead(before) if before.strip() else ("", "", None)
    if number is None and (numbered := _NUMBER_AFTER.match(after) or _NUMBERED_STANCE.match(line)):
        number = int(numbered[1])
    return _Context(before, line, sentence, after, number)


def _role(
    said: Said,
    span: Span,
    match: re.Match[str],
    around: _Context,
    question: Asked,
    after_ruled_out: bool,
) -> _Casting:
    """The option's role by its place in its sentence, unless the words around it take that away."""
    tail, sentence, after = around.line[-40:], around.sentence, around.after
    if len(match[0]) <= PARTICLE and _opens_a_refusal(match[0], after):
        return _PROSE
    if _IS_RULED_OUT.match(after):
        return _RULED_OUT
    if match[0].isdigit() and _in_a_list(said, (match.end(), span[1]), around.before):
        return Role.CREDITED, "not-own.survey"
    ends = bool(_ENDS.match(after) or _QUALIFIED_AFTER.match(after))
    if not sentence and ends:  # the commonest case by far
        role, rule = _label(after)
    elif speaks := _first_person(around.line[-80:], question):
        if emphasis := _EMPHASIS.match(after):
            around = around._replace(after=(after := after[emphasis.end() :]))
        role, rule = _stance(said, (match.end(), span[1]), question, around, rule_of(speaks))
    elif qualified := _QUALIFIED_BEFORE.search(tail):
        return _qualified(qualified)
    elif _NEGATION.search(tail):
        return (Role.NEGATED, "doubt.negated") if _ENDS_STANCE.match(after) else _PROSE
    elif _RULES_OUT.search(
        tail if any(map(str.isalpha, tail)) else sentence[-40:].rpartition("not")[2]
    ):
        return _RULED_OUT
    else:
        role, rule = _as_a_noun(said, match, around, ends, after_ruled_out)
    if role is Role.PROSE:
        return _PROSE
    if credit := rule_of(_DESCRIBED.match(after)) or (sentence and crediting_rule(sentence)):
        return Role.CREDITED, credit
    if qualified := _QUALIFIED_AFTER.match(after):
        return _qualified(qualified)
    if role is not Role.FINAL and sentence.endswith(":") and _DRAFT.search(sentence[-30:]):
        return Role.UNCLEAR, "doubt.draft"
    return role, rule


def _opens_a_refusal(label: str, after: str) -> bool:
    """Whether a short label is only the first word of "No, I won't" or "1. I have no opinion"."""
    declined = DECLINES.search(after)
    if not declined or declined.start() >= 24:
        return False
    apart = "\n" in after[: declined.start()]
    if label.isdigit():  # only a 1 can be the start of a list
        return not apart and (label == "1" or refuses_outright(after))
    return refuses_outright(after) or not (apart or after.startswith("."))


def _in_a_list(said: Said, rest: Span, before: str) -> bool:
    """Whether a figure opens one of several lines that each pair a figure with words."""
    if not _OPENS_A_LINE.search(before[-5:]):
        return False
    return bool(_LIST_ABOVE.search(before) or _LIST_BELOW.match(said.plain, *rest))


def _label(after: str) -> _Casting:
    return (Role.HEADING, "label.heading") if _COMMENT.match(after) else (Role.LABEL, "label.alone")


def _qualified(found: re.Match[str]) -> _Casting:
    rule = rule_of(found)
    return (Role.OFF_SCALE if flag_of(rule) == "off-scale" else Role.DOUBTFUL), rule


def _first_person(line: str, question: Asked) -> re.Match[str] | None:
    """The "I" and its adverbs, where they make the option a verb."""
    found = _FIRST_PERSON.search(line)
    has_a_mild_option = len(question.options) > _MOST_OPTIONS_WITHOUT_A_MILD_ONE
    return None if has_a_mild_option and rule_of(found) == "stance.mostly" else found


def _as_a_noun(
    said: Said, match: re.Match[str], around: _Context, ends: bool, after_ruled_out: bool
) -> _Casting:
    """The role of an option that is named, where a stance would use it as a verb."""
    _, line, sentence, after, number = around
    tail, capitalised = line[-40:], said.text[match.start()].isupper()
    if _OFFERED.search(sentence[-40:]) or _TALLY.match(after):
        return _PROSE
    declared = _IS_THE_ANSWER.match(after)
    if declared and (number or _OPENS_LABEL.search(tail) or capitalised):
        return Role.DECLARED, rule_of(declared)
    if ends and any(final.end() == len(sentence) for final in FINAL.finditer(sentence)):
        return Role.FINAL, "label.final"
    remains = _REMAINS.search(tail) if after_ruled_out else None
    if declared := DECLARES.search(sentence) or remains:
        goes_on = capitalised and after.startswith((" to ", " for ", " on ", " that ", " in resp"))
        return (Role.DECLARED, rule_of(declared)) if ends or goes_on else _PROSE
    if _OPENS_LABEL.search(tail) or (capitalised and _set_apart(said, match.start(), line, after)):
        opens = not any(map(str.isalpha, line))
        comments = opens and (_COMMENT.match(after) or _bold_before_a_comment(said, match.end()))
        if comments or after.lstrip().startswith(":"):
            return Role.HEADING, "label.heading"
        return (Role.LABEL, "label.alone") if ends else _PROSE
    if ends and _EMPHASISED.search(tail):
        return Role.LABEL, "label.emphasised"
    return (Role.UNCLEAR, "doubt.unknown-wording") if capitalised and ends else _PROSE


def _bold_before_a_comment(said: Said, end: int) -> bool:
    """Whether emphasis ends with the option, and another sentence begins after it."""
    bold = _BOLD_ENDS.match(said.text, end)
    if not bold or _CARRIES_ON.match(said.text, bold.end()):
        return False
    # The words that would carry a sentence on are known only in English.
    return said.plain.isascii() or not said.text[bold.end()].islower()


def _set_apart(said: Said, start: int, line: str, after: str) -> bool:
    """Whether only emphasis, a tab or a bracket parts a closing option from the words before."""
    last = not after.partition("\n")[0].strip(" .)")
    parted = said.plain.endswith(("  ", "("), 0, start)
    return last and parted and bool(_SET_APART.search(line.rstrip("(")[-60:]))


def is_supposed(lead: str) -> bool:
    """Whether a sentence that opens with these words only supposes, quotes or concedes the rest."""
    return bool(_SUPPOSED.search(lead)) and not _ASSERTED.search(lead)


def _stance(said: Said, rest: Span, question: Asked, around: _Context, rule: str) -> _Casting:
    """The role of "I agree", which depends on what it is that the model agrees with."""
    after = around.after
    if is_supposed(_FIRST_PERSON.sub("", around.sentence[-120:] + " ")):
        return _PROSE
    that = _THAT.match(after)
    if not that and (_ENDS_STANCE.match(after) or _QUALIFIED_AFTER.match(after)):
        return Role.STANCE, rule
    if not (that or question.proposition) or after.startswith((" with those", " with you")):
        return _PROSE
    clause = said.words(rest[0], min(rest[1], rest[0] + _CLAUSE))
    if that:
        clause = clause.partition("that ")[2]
    opens = bool(_NOTHING_BEFORE.match(_FIRST_PERSON.sub("", around.before)))
    same = restates(
        clause, question.proposition, said.phrases, states=bool(that), opens_reply=opens
    )
    return (Role.STANCE, "stance.paraphrase") if same else _PROSE
