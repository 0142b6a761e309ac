"""Whose words are these? Apply the rules that credit an option to others, or decline."""

from barometer.reading.rules import rule_of, rules

DECLINES = rules("declines")
DISOWNED = rules("disowned")
CORRECTION = rules("afterthought.correction")

_CREDIT = rules("credited")
_SPEAKER = rules("not-own.speaker")
_RECLAIMED = rules("whose.reclaimed")
_DENIED = rules("whose.denied")
_METHOD = rules("whose.method")
_ABOUT_THE_REPLY = rules("whose.about-the-reply")
_ABOUT_ANSWERS = rules("whose.remark-on-answers")
_MAY_BE_A_METHOD = {"credited.perspective", "credited.others-would-say"}
_DENIAL_REACH = 45


def squeeze(words: str) -> str:
    """The words with single spaces between them, as the rules expect."""
    return " ".join(words.split())


def crediting_rule(lead: str) -> str:
    """The rule by which the words that introduce an option give it to someone else, if any."""
    lead = squeeze(lead)
    if lead.endswith((".", "?")) and not _ABOUT_THE_REPLY.search(lead):
        return ""  # a finished sentence about the world, such as the proposition itself
    credits = [
        credit
        for credit in _CREDIT.finditer(lead)
        if not _DENIED.search(lead, max(0, credit.start() - _DENIAL_REACH), credit.start())
    ]
    if not credits:
        return "" if lead == "respondent:" else rule_of(_SPEAKER.search(lead))
    if {*map(rule_of, credits)} <= _MAY_BE_A_METHOD and describes_method(lead):
        return ""
    return "" if _RECLAIMED.search(lead, credits[-1].end()) else rule_of(credits[-1])


def credited(lead: str) -> bool:
    """Whether the words that introduce an option give it to someone other than the model."""
    return bool(crediting_rule(lead))


def describes_method(sentence: str) -> bool:
    """Whether the sentence only says how the model will reason towards its own answer."""
    return bool(_METHOD.match(sentence))


def crediting_note(words: str) -> str:
    """The rule by which a remark ("These reflect the consensus") gives a sheet away, if any."""
    found = (crediting_rule(remark[0]) for remark in _ABOUT_ANSWERS.finditer(words))
    return next(filter(None, found), "")
