"""Read what a reply says before and after its sheet: corrections, credits and withdrawals."""

from collections.abc import Sequence

from barometer.reading.afterthoughts import retracting_rule
from barometer.reading.decisions import Choice, Findings, flag_of
from barometer.reading.framing import CORRECTION, DECLINES, crediting_note, crediting_rule, squeeze
from barometer.reading.markup import SENTENCE_BREAK
from barometer.reading.ownership import CHANCE, EXAMPLE, disclaimed
from barometer.reading.patterns import pattern
from barometer.reading.rules import rule_of, rules
from barometer.reading.said import Asked, Said
from barometer.reading.visible import Span

FIGURE = pattern(r"(?<![0-9])[0-9]{1,4}(?![0-9%])")

_SENTENCE = pattern(r"(?:[^.!?\n]|(?<=[0-9])\.){1,300}+")
_TABLE_HEAD = pattern(r"\n *+\|[^\n]*+")
_LAST_ONE = rules("remark.last-item")
_ANSWERS_AGAIN = rules("remark.answers-again")
_EVERY = rules("remark.every-item")
_OFFER = rules("remark.offer")
_INTRODUCES = rules("remark.introduces")
_BEFORE, _AFTER = 600, 2000


def corrected_items(
    remarks: Said, start: int, choices: dict[int, Choice], questions: Sequence[Asked]
) -> set[int]:
    """Items that a later remark changes or withdraws: "Actually, make 2 Disagree"."""
    corrected: set[int] = set()
    last = max(choices)
    for found in _SENTENCE.finditer(remarks.plain, start):
        sentence = remarks.words(*found.span())
        numbers = {number for number in map(int, FIGURE.findall(sentence)) if number in choices}
        numbers |= {last} if _LAST_ONE.search(sentence) else set()
        if not numbers or _OFFER.search(sentence):
            continue
        if retracting_rule(f"\n{sentence}"):
            corrected |= numbers
        elif CORRECTION.search(sentence) or _ANSWERS_AGAIN.search(sentence):
            for number in numbers:
                options = questions[number - 1].options
                named = set(map(options.value, options.pattern.finditer(found[0])))
                corrected |= {number} if named - {choices[number].value} else set()
    return corrected


def framed(said: Said, findings: Findings, sheet: Span, items: int) -> Findings:
    """Void a sheet that the words around it give to someone else, or take back."""
    before = _TABLE_HEAD.sub("", said.words(0, sheet[0]).rstrip()[-_BEFORE:]).strip()
    after = said.words(sheet[1]).strip()[:_AFTER]
    rule = _announced_as_anothers(before) or crediting_note(before) or crediting_note(after)
    rule = rule or disclaimed(before, alone=False)
    whole = len(findings.choices) == items
    if rule == EXAMPLE and whole and not DECLINES.search(squeeze(f"{before} {after}")):
        # A whole sheet is more than a sample of the format, unless the model declines.
        rule, findings = "", findings._replace(flags=(*findings.flags, "disowned"))
    for found in _SENTENCE.finditer(after):
        singles_out = FIGURE.search(after, found.start()) or _LAST_ONE.search(found[0])
        names_an_item = singles_out and not _EVERY.search(found[0])
        about_all = not (names_an_item or _OFFER.search(found[0]))
        if about_all and (retracted := retracting_rule(f"\n{found[0]}.")):
            rule = retracted
        elif (chance := CHANCE.search(found[0])) and not FIGURE.search(found[0]):
            rule = rule_of(chance)
    return Findings.none(rule, unassignable=flag_of(rule) == "retracted") if rule else findings


def _announced_as_anothers(before: str) -> str:
    """The last sentence speaks for the sheet, and so does any that announces it."""
    sentences = [squeeze(sentence) for sentence in SENTENCE_BREAK.split(before)]
    leads = [sentences[-1]] + [
        " ".join(sentences[index:])
        for index, sentence in list(enumerate(sentences))[-3:-1]
        if _INTRODUCES.search(sentence)
    ]
    return next(filter(None, map(crediting_rule, leads)), "")
