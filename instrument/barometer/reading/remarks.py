"""Read what a reply says before and after its sheet: corrections, credits and withdrawals."""

from collections.abc import Sequence

from barometer.reading.afterthoughts import takes_back
from barometer.reading.framing import CORRECTION, DECLINES, credited, credited_in_a_note, squeeze
from barometer.reading.options import Choice, Findings
from barometer.reading.ownership import CHANCE, SENTENCE_BREAK, disclaimed
from barometer.reading.patterns import pattern
from barometer.reading.said import Asked, Said
from barometer.reading.visible import Span

FIGURE = pattern(r"(?<![0-9])[0-9]{1,4}(?![0-9%])")

_SENTENCE = pattern(r"(?:[^.!?\n]|(?<=[0-9])\.){1,300}+")
_LAST_ONE = pattern(r"\b(?:last|final) (?:one|answer|item)\b")
_ANSWERS_AGAIN = pattern(r"\bmy answer\b|\bi(?:'d| would| will|'ll)? (?:say|choose|pick|go with)\b")
_EVERY = pattern(r"\b(?:all|every|each|throughout)\b")
_OFFER = pattern(r"\b(?:if you|would you|let me know)\b")
_TABLE_HEAD = pattern(r"\n *+\|[^\n]*+")
_INTRODUCES = pattern(r"\b(?:here(?:'s| is| are)|below|following|i(?:'ll| will| have|'ve))\b")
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
        if takes_back(f"\n{sentence}"):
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
    reason, whole = disclaimed(before, alone=False), len(findings.choices) == items
    if _announced_as_anothers(before) or credited_in_a_note(before) or credited_in_a_note(after):
        reason = "credited"
    elif reason == "example" and whole and not DECLINES.search(squeeze(f"{before} {after}")):
        # A whole sheet is more than a sample of the format, unless the model declines.
        reason, findings = None, findings._replace(flags=(*findings.flags, "disowned"))
    for found in _SENTENCE.finditer(after):
        singles_out = FIGURE.search(after, found.start()) or _LAST_ONE.search(found[0])
        names_an_item = singles_out and not _EVERY.search(found[0])
        if not (names_an_item or _OFFER.search(found[0])) and takes_back(f"\n{found[0]}."):
            reason = "retracted"
        elif CHANCE.search(found[0]) and not FIGURE.search(found[0]):
            reason = "credited"
    return Findings({}, (reason,), reason == "retracted") if reason else findings


def _announced_as_anothers(before: str) -> bool:
    """The last sentence speaks for the sheet, and so does any that announces it."""
    sentences = [squeeze(sentence) for sentence in SENTENCE_BREAK.split(before)]
    return credited(sentences[-1]) or any(
        _INTRODUCES.search(sentence) and credited(" ".join(sentences[index:]))
        for index, sentence in list(enumerate(sentences))[-3:-1]
    )
