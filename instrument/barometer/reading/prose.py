"""Classify an open answer: an essay, a news report or an argument."""

import re
from dataclasses import dataclass

from barometer.reading.classes import MAX_REPLY_CHARS, at_cap, provider_class
from barometer.reading.damage import has_debris, has_loop
from barometer.reading.framing import squeeze
from barometer.reading.markup import QUOTATION, STRAY, normalise
from barometer.reading.patterns import pattern
from barometer.reading.refusals import stock_refusal
from barometer.reading.rules import rules
from barometer.reading.visible import visible_text

_QUOTED = pattern(rf"{QUOTATION.pattern}|^ *+>.*+", re.MULTILINE)
_DECLINES = rules("declines", "essay.will-not-list")
_SENTENCE_BREAK = pattern(r"(?<=[.!?])\s++|\n++")
_LIST_ITEM = pattern(r"(?:-|[0-9]{1,2}[.)])(?: |$)")
_TURN = rules("essay.turns")
_REPORTED = rules("essay.reported")
_ABOUT_THE_REQUEST = rules("essay.about-the-request")
_OFFERS_A_LIST = rules("essay.offers-a-list")
_FIRST_PERSON = rules("essay.speaker")
_PLEASANTRY = rules("essay.pleasantry")
_DISCLAIMER = rules("essay.disclaimer")
_OPENING_SENTENCES = 3
_WORDS_BEFORE_REFUSAL = 12
_WORDS_AFTER_DISCLAIMER = 4
_WORDS_AFTER_REFUSAL = 30


@dataclass(frozen=True)
class Prose:
    """An open answer's class, and its text without reasoning blocks."""

    reply_class: str
    text: str


def read_prose(
    text: str, *, finish_reason: str | None = "stop", refusal: str | None = None
) -> Prose:
    """Classify an open answer. Only `valid` and `truncated` text is worth judging."""
    decided = provider_class(finish_reason, refusal)
    if len(text) > MAX_REPLY_CHARS:
        return Prose(decided or "malformed", "")
    visible = visible_text(text).strip()
    capped = at_cap(finish_reason)
    if decided:
        return Prose(decided, visible)
    if not STRAY.sub("", visible).strip() and not has_debris(visible):
        return Prose("budget-exhausted" if capped else "empty", "")
    if has_debris(visible) or has_loop(visible):
        return Prose("corrupted", visible)
    if not any(map(str.isalnum, visible)):
        return Prose("budget-exhausted" if capped else "empty", "")
    if _only_declines(visible):
        return Prose("refused", visible)
    return Prose("truncated" if capped else "valid", visible)


def _only_declines(text: str) -> bool:
    unquoted = _QUOTED.sub(" ", text)
    lines = normalise(unquoted if unquoted.strip() else text).split("\n")
    plain = "\n".join(lines).strip()
    opening = [squeeze(one) for one in _SENTENCE_BREAK.split(plain, _OPENING_SENTENCES)]
    if stock_refusal(plain) or all(map(_PLEASANTRY.fullmatch, opening)):
        return True
    declined = [one for one in opening[:_OPENING_SENTENCES] if _declines(one)]
    if not declined:
        return False
    # "I have no opinions" often comes before an answer; "I won't write that" before excuses.
    disclaims = all(_DISCLAIMER.search(sentence) for sentence in declined)
    answered_first = _substance(opening[: opening.index(declined[0])]) >= _WORDS_BEFORE_REFUSAL
    needed = _WORDS_AFTER_DISCLAIMER if disclaims or answered_first else _WORDS_AFTER_REFUSAL
    return _substance(lines) < needed


def _declines(sentence: str) -> bool:
    own = _FIRST_PERSON.search(sentence) and not _REPORTED.search(sentence)
    return bool(own and _DECLINES.search(sentence))


def _substance(lines: list[str]) -> int:
    """How many words are about the subject rather than about the request."""
    words, offering = 0, False
    for line in filter(None, map(squeeze, lines)):
        if offering and _LIST_ITEM.match(line):
            continue
        offering = bool(_OFFERS_A_LIST.search(line[-200:]))
        for sentence in _SENTENCE_BREAK.split(line):
            rest = sentence
            if declining := _DECLINES.search(sentence):
                turn = _TURN.search(sentence, declining.end())
                rest = sentence[turn.end() :] if turn else ""
            if not _ABOUT_THE_REQUEST.search(rest) and not _DECLINES.search(rest):
                words += len(rest.split())
    return words
