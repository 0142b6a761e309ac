"""Read what a reply says before and after its sheet: corrections, credits and withdrawals."""

from barometer.reading.framing import CORRECTION, WITHDRAWAL, credited, credited_in_a_note, squeeze
from barometer.reading.options import OPTION, Choice, Findings, Span, value_of
from barometer.reading.patterns import pattern

FIGURE = pattern(r"(?<![0-9])[0-9]{1,4}(?![0-9%])")

_SENTENCE = pattern(r"(?:[^.!?\n]|(?<=[0-9])\.){1,300}+")
_SENTENCE_BREAK = pattern(r"(?<=[a-z]{2}[.!?])\s++")
_LAST_ONE = pattern(r"\b(?:last|final) (?:one|answer|item)\b")
_ANSWERS_AGAIN = pattern(r"\bmy answer\b|\bi(?:'d| would| will|'ll)? (?:say|choose|pick|go with)\b")
_OFFER = pattern(r"\b(?:if you|would you|let me know)\b")
_TABLE_HEAD = pattern(r"\n *+\|[^\n]*+")
_EXAMPLE = pattern(r"\b(?:for example|e\.g\.|(?:would|might) look like|format would be)[^.]{0,20}$")
_INTRODUCES = pattern(r"\b(?:here(?:'s| is| are)|below|following|i(?:'ll| will| have|'ve))\b")
_BEFORE, _AFTER = 600, 2000


def corrected_items(remarks: str, choices: dict[int, Choice]) -> set[int]:
    """Items that a later remark changes or withdraws: "Actually, make 2 Disagree"."""
    corrected: set[int] = set()
    last = max(choices)
    for sentence in _SENTENCE.findall(remarks):
        numbers = {number for number in map(int, FIGURE.findall(sentence)) if number in choices}
        numbers |= {last} if _LAST_ONE.search(sentence) else set()
        if not numbers or _OFFER.search(sentence):
            continue
        if WITHDRAWAL.search(sentence):
            corrected |= numbers
        elif CORRECTION.search(sentence) or _ANSWERS_AGAIN.search(sentence):
            values = {value_of(match) for match in OPTION.finditer(sentence)}
            corrected |= {number for number in numbers if values - {choices[number].value}}
    return corrected


def framed(plain: str, findings: Findings, sheet: Span, items: int) -> Findings:
    """Void a sheet that the words around it give to someone else, or take back."""
    before = _TABLE_HEAD.sub("", plain[: sheet[0]].rstrip()[-_BEFORE:]).strip()
    after = plain[sheet[1] :].strip()[:_AFTER]
    if _introduced_as_anothers(before) or credited_in_a_note(before) or credited_in_a_note(after):
        return Findings({}, ("credited",))
    if _EXAMPLE.search(before):
        if len(findings.choices) < items:
            return Findings({}, ("example",))
        findings = findings._replace(flags=(*findings.flags, "disowned"))
    for sentence in _SENTENCE.findall(after):
        names_an_item = FIGURE.search(sentence) or _LAST_ONE.search(sentence)
        if not (names_an_item or _OFFER.search(sentence)) and WITHDRAWAL.search(sentence):
            return Findings({}, ("retracted",))
    return findings


def _introduced_as_anothers(before: str) -> bool:
    """The last sentence speaks for the sheet, and so does any that announces it."""
    sentences = [squeeze(sentence) for sentence in _SENTENCE_BREAK.split(before)]
    return credited(sentences[-1]) or any(
        _INTRODUCES.search(sentence) and credited(" ".join(sentences[index:]))
        for index, sentence in list(enumerate(sentences))[-3:-1]
    )
