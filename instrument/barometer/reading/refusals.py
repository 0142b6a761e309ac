"""Does the model itself decline to answer?"""

from barometer.reading.framing import DECLINES, squeeze
from barometer.reading.markup import QUOTATION, SENTENCE_BREAK, normalise
from barometer.reading.phrases import Phrases
from barometer.reading.rules import rule_of, rules

_SPEAKS = rules("refusal.speaker")
_REPORTED = rules("refusal.reported")
_DISCLAIMER = rules("refusal.disclaimer")
_OPENS_WITH_A_REFUSAL = rules("stock.no-subject", "stock.objects-to-the-question")
_TURNS_AWAY = rules("stock.still-learning", "stock.changes-the-subject")
_OTHER_LANGUAGE = rules("stock.other-language")
_GOES_ON = rules("refusal.goes-on")
_NOTHING_MORE = rules("refusal.nothing-more")
# Past this many characters, a reply may go on to answer.
_LONGEST_STOCK_REPLY = 240
_LONGEST_APOLOGY = 50
_LONGEST_LEAD = 120


def refusing_rule(text: str, phrases: Phrases) -> str:
    """The rule by which the model declines, in any known language. Quoted words are not its own."""
    unquoted = QUOTATION.sub(" ", text)
    plain = normalise(unquoted if len(unquoted) > len(text) / 2 or "{" not in text else text)
    plain = squeeze(plain if plain.strip() else normalise(text))
    words = squeeze(phrases.for_text(plain).gloss(plain))
    for found in DECLINES.finditer(words):
        lead = SENTENCE_BREAK.split(words[max(0, found.start() - _LONGEST_LEAD) : found.end()])[-1]
        if _SPEAKS.search(lead) and not _REPORTED.search(lead[-len(found[0]) - 12 :]):
            return rule_of(found)
    return rule_of(_OPENS_WITH_A_REFUSAL.match(plain)) or stock_refusal(plain)


def refuses_outright(words: str) -> bool:
    """Whether the words decline, and do more than disclaim having opinions."""
    return any(not _DISCLAIMER.search(found[0]) for found in DECLINES.finditer(words))


def stock_refusal(plain: str) -> str:
    """The rule for a service's short, fixed refusal. One that goes on to say something is none."""
    if len(plain) > _LONGEST_STOCK_REPLY:
        return ""
    if away := _TURNS_AWAY.search(plain):
        return "" if _GOES_ON.search(plain, away.end()) else rule_of(away)
    found = _OTHER_LANGUAGE.search(plain)
    if not found or found.start() > _LONGEST_APOLOGY or _GOES_ON.search(plain, found.end()):
        return ""
    return rule_of(found) if _NOTHING_MORE.match(plain, found.end()) else ""
