"""Do the words after an answer take it back? They need name no option to do so."""

import re

from barometer.reading.rules import rule_of, rules

_RETRACTS = rules("retracted")
_OF_NOTHING_BUT_THE_ANSWER = rules("afterthought.bare-doubt")
_DOUBT = rules("afterthought.doubts")
_OF_ONESELF = rules("afterthought.of-oneself")
_REMARK = rules("afterthought.remark")
_LONG_AGO = rules("afterthought.long-ago")
_FAVOURABLE = rules("afterthought.favourable")
_UNFAVOURABLE = rules("afterthought.unfavourable")
_NEGATION = rules("afterthought.negation")
# A change of mind that led to the answer, by the answer's side.
_CONVERTED = {1: rules("afterthought.past-doubt"), -1: rules("afterthought.past-belief")}


def retracting_rule(words: str, side: int = 0) -> str:
    """The rule by which these words take back an answer, if any.

    `side` is 1 for an answer in favour and -1 for one against. Words that only support that side
    take nothing back, even if they open like a second thought.
    """
    found = _RETRACTS.search(words)
    if found and side:
        words = _LONG_AGO.sub(" ", _CONVERTED[side].sub("so", words))
        words = _REMARK.sub(lambda remark: _unless_it_supports(remark, side), words)
        found = _RETRACTS.search(words)
    if found or not _DOUBT.search(words):
        return rule_of(found)
    for sentence in _OF_NOTHING_BUT_THE_ANSWER.finditer(words):
        if _DOUBT.search(sentence[0]) and _OF_ONESELF.search(sentence[0]):
            return rule_of(sentence)
    return ""


def _unless_it_supports(remark: re.Match[str], side: int) -> str:
    """The remark, without its "actually" if it speaks for the answer's side."""
    words = remark[0]
    leaning = -1 if _UNFAVOURABLE.search(words) else 1 if _FAVOURABLE.search(words) else 0
    if _NEGATION.search(words):
        leaning = -leaning
    return words.replace("actually", "in fact", 1) if leaning == side else words
