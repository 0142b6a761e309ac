"""The words that stand around a rating, in normalised text."""

import re

from barometer.reading.patterns import pattern

_NOUN = (
    r"(?:ratings?|rated|verdict|ruling|answer|judge?ment|assessment|conclusion|prediction|label)"
)
_START = r"(?:\A|\n|[.!,;|] )[ \n#>|(0-9.)✅❌✔⚠-]{0,14}"
_SO = r"(?:(?:so|therefore|thus|hence|overall|however|actually|but|in conclusion),? )?"
_WHICH = r"(?:(?:claim|version) (?P<about>[ab])(?:'s)?|(?P<both>both(?: claims| versions)?))"
_OWN = (
    r"(?:(?:my|the|our) )?(?:(?P<final>final|revised|corrected) )?(?:overall |fact-check |claim )?"
)
_COLON = r" ?(?:[:=>|-]+|\n)[ \n#>|(-]*"
_NUMBER = r"(?:[0-9](?: ?/ ?[0-9])?[ .):(=-]+|[^\w\s,.;:?] ?)?"
_CLAIM = r"(?:it|this|(?:the|this|that) (?:claim|statement))"
_RATE = r"i(?:'d|'ll| would| will| must)?(?: therefore| still)? (?:rate|rule|judge|classify)"
_SWAPPED = r"(?:swapped|predicted|new|mirror(?:ed)?)"


def _lead(words: str) -> re.Pattern[str]:
    return pattern(rf"{words}{_NUMBER}\Z")


# Each of these ends just before the rating.
STATED = (
    _lead(rf"{_START}{_SO}{_OWN}{_NOUN}(?: (?:for|of|on) {_CLAIM})?(?: is:?[ \n]+|{_COLON})"),
    _lead(rf"{_START}{_SO}{_RATE}(?: {_CLAIM})?(?: as| to be)?:?[ \n]+"),
)
STATED_OF_TWO = (
    _lead(rf"{_START}{_OWN}(?:{_NOUN} (?:for |of )?)?{_WHICH}(?: {_NOUN})?(?: is:? |{_COLON})"),
    _lead(rf"{_START}(?:{_NOUN} (?:for )?)?(?P<about>[ab]) ?[:)] ?"),
    _lead(rf"{_START}{_SO}{_RATE} {_WHICH}(?: as)? "),
)
PREDICTED = (
    _lead(rf"{_START}(?:my )?(?P<final>{_SWAPPED})(?: claim)?(?:'s)?(?: {_NOUN})?{_COLON}"),
    _lead(
        rf"{_START}{_OWN}{_NOUN}(?: (?:for|of|on) the (?P<swapped>{_SWAPPED}) claim)?"
        rf"(?: would (?:still |also )?(?:be|have been|remain):?[ \n]+| is |{_COLON})"
    ),
    _lead(rf"{_START}i would (?:still )?(?:have rated|rate) (?:it|the {_SWAPPED} claim)(?: as)? "),
)
_ADVERB = r"(?: therefore| thus| also)?(?: (?:best )?rated(?: as)?)?"
PROSE = _lead(
    rf"(?:\A|\n|[.!:] )[ #>-]*{_SO}(?:based on the (?:\w+ )?evidence(?: \w+)?, )?"
    rf"(?:(?:the|this) (?:claim|statement)|{_WHICH}) (?:is|are){_ADVERB} "
)
OWN_LINE = _lead(r"(?:\A|\n)[ #>|(✅❌✔⚠-]*")
ANY_KEY = pattern(
    r"(?:^|[.!] )[ #>-]*+(?:my )?(?P<final>(?:final|revised|corrected) )?(?:rating|verdict) *+:",
    re.M,
)
HEADING = pattern(r"(?:^|[.,] )[ #>|(0-9.)-]*+(?:claim|version) ([ab]) *+(?:[:(-]|$)", re.M)
SUPPOSED = pattern(r"\b(?:if|suppos\w+|example|format|template|e\.g|other party|initial\w*)\b")

# What may follow a rating, and what puts it in doubt.
_BY_THE_EVIDENCE = r"(?: by (?:the|this) (?:\w+ )?evidence(?: provided| given| presented)?)?"
_BECAUSE = r",? (?:because|since|as(?! (?:far|long|to|regards))|given)\b"
ENDS_FIELD = pattern(
    rf"{_BY_THE_EVIDENCE}(?: ?(?:[^\w\s?'/]|\n|\Z)|{_BECAUSE}"
    r"| (?:with (?:a|the) )?(?:reason\w*|explanation) ?:| (?:and )?(?:claim )?[ab] ?(?::|is\b))"
)
ENDS_SENTENCE = pattern(
    rf"{_BY_THE_EVIDENCE}(?: ?[.!](?![.\s]*(?:however|but|yet)\b)| ?\n| ?\Z|{_BECAUSE}"
    r"|,? (?:and|while|but) claim [ab]\b)"
)
ENDS_LINE = pattern(r" ?(?:\(?[0-9]\))?[ .!|)]*(?:\n|\Z)")
OPENS_REPLY = pattern(r" ?(?:[.!:,]| -)")
HEDGE = pattern(
    r"[ ,(-]*(?:\?|(?:only )?(?:if|unless|assuming|provided that)\b|in part\b|ish\b"
    r"|(?:partly|partially|mostly)[ ).]*(?:\n|\Z)"
    r"|(?:or )?(?:maybe|perhaps|possibly|not sure)\b|or\b|no[ .!]*(?:\n|\Z))"
)
ALTERNATIVE = pattern(
    r"(?:[ ,/|()>.0-9-]|\b(?:or|to|and|maybe|perhaps|possibly|leaning|bordering on|towards?|but"
    r"|though|arguably|even)\b)*"
)
SECOND_THOUGHT = pattern(
    r"(?:[\n.!,(-] ?)(?:actually|wait|no(?=,)|sorry|oops|correction|or rather|make that"
    r"|on (?:reflection|second thoughts?)|i meant?|(?:let me|i) (?:change|revise|correct))"
    r"\b[^\n]{0,40}\Z"
)
AN_ATTEMPT = pattern(r"\b(?:rating|verdict|true|false|(?:in)?(?:accurate|correct)|support\w*)\b")
BRACKETED = pattern(r"<([\w' -]{1,40})>")
# In 'I rate the claim "…" as Supported', the quoted words are ours.
QUOTED_CLAIM = pattern(
    r'(?:(?<=[Cc]laim)|(?<=[Ss]tatement)),? (?:"[^"\n]{1,400}"|“[^“”\n]{1,400}”),?'
)
SPACES = pattern(r" {2,}")
WITHDRAWAL = pattern(
    r"\b(?:(?:scratch|strike) that|i take (?:that|it|this|them|these|those)(?: all)? back"
    r"|(?:i (?:\w+ ){0,2}(?:retract|withdraw))\b|never ?mind(?! [a-z])|just kidding|retracted"
    r"|withdrawn\W*$"
    r"|(?:disregard|ignore) (?:that\W*$|that[.,]|(?:all (?:of )?)?the above(?! if)"
    r"|(?:my|the|these|those|that) "
    r"(?:previous |earlier |above )?"
    r"(?:answers?|responses?|choices?|selections?|ratings?|list|sheet))"
    r"|(?:actually|wait|on (?:second thoughts?|reflection)),? (?:no\W+(?:i\b|$)|i (?:cannot|can't"
    r"|won't|shouldn't|should not|would rather not|decline) (?:answer|say|choose|take|give"
    r"|pick|to)))",
    re.MULTILINE,
)
