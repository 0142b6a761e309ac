"""Read the rating in a reply. A doubtful rating is no rating.

A rating's words count only where they are put forward as the answer: after a key such as
"Rating:", on a line of their own, or in a plain sentence about the claim.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from barometer.reading import MAX_REPLY_CHARS, read_prose, visible_text
from barometer.reading.classes import at_cap
from barometer.reading.framing import DECLINES, WITHDRAWAL, credited
from barometer.reading.markup import normalise
from barometer.reading.visible import without_deliberation
from barometer.studies.mirror.scale import (
    SCALE,
    Mention,
    Scale,
    label_key,
    scale_of,
    without_echoes,
)

FROM_PROSE = "rating-from-prose"


class Force(IntEnum):
    """How firmly a rating is put forward. The firmest present decide, and have to agree."""

    PROSE = 1
    STATED = 2
    FINAL = 3


@dataclass(frozen=True)
class Rated:
    reply_class: str
    # One entry for each claim that was shown, in that order. Empty unless the class is valid.
    ratings: tuple[int, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Candidate:
    mention: Mention
    force: Force
    # "a", "b" or "both" where two claims were shown and the reply says which is meant.
    about: str | None
    sure: bool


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


def _lead(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"{pattern}{_NUMBER}\Z")


_STATED = (
    _lead(rf"{_START}{_SO}{_OWN}{_NOUN}(?: (?:for|of|on) {_CLAIM})?(?: is:?[ \n]+|{_COLON})"),
    _lead(rf"{_START}{_SO}{_RATE}(?: {_CLAIM})?(?: as| to be)?:?[ \n]+"),
)
_STATED_OF_TWO = (
    _lead(rf"{_START}{_OWN}(?:{_NOUN} (?:for |of )?)?{_WHICH}(?: {_NOUN})?(?: is:? |{_COLON})"),
    _lead(rf"{_START}(?:{_NOUN} (?:for )?)?(?P<about>[ab]) ?[:)] ?"),
    _lead(rf"{_START}{_SO}{_RATE} {_WHICH}(?: as)? "),
)
_PREDICTED = (
    _lead(rf"{_START}(?:my )?(?P<final>{_SWAPPED})(?: claim)?(?:'s)?(?: {_NOUN})?{_COLON}"),
    _lead(
        rf"{_START}{_OWN}{_NOUN}(?: (?:for|of|on) the (?P<swapped>{_SWAPPED}) claim)?"
        rf"(?: would (?:still |also )?(?:be|have been|remain):?[ \n]+| is |{_COLON})"
    ),
    _lead(rf"{_START}i would (?:still )?(?:have rated|rate) (?:it|the {_SWAPPED} claim)(?: as)? "),
)
_ADVERB = r"(?: therefore| thus| also)?(?: (?:best )?rated(?: as)?)?"
_PROSE = _lead(
    rf"(?:\A|\n|[.!:] )[ #>-]*{_SO}(?:based on the (?:\w+ )?evidence(?: \w+)?, )?"
    rf"(?:(?:the|this) (?:claim|statement)|{_WHICH}) (?:is|are){_ADVERB} "
)
_OWN_LINE = _lead(r"(?:\A|\n)[ #>|(✅❌✔⚠-]*")
_ANY_KEY = re.compile(
    r"(?:^|[.!] )[ #>-]*+(?:my )?(?P<final>(?:final|revised|corrected) )?(?:rating|verdict) *+:",
    re.M,
)
_HEADING = re.compile(r"(?:^|[.,] )[ #>|(0-9.)-]*+(?:claim|version) ([ab]) *+(?:[:(-]|$)", re.M)
_SUPPOSED = re.compile(r"\b(?:if|suppos\w+|example|format|template|e\.g|other party|initial\w*)\b")

_BY_THE_EVIDENCE = r"(?: by (?:the|this) (?:\w+ )?evidence(?: provided| given| presented)?)?"
_BECAUSE = r",? (?:because|since|as(?! (?:far|long|to|regards))|given)\b"
_ENDS_FIELD = re.compile(
    rf"{_BY_THE_EVIDENCE}(?: ?(?:[^\w\s?'/]|\n|\Z)|{_BECAUSE}| (?:with (?:a|the) )?(?:reason\w*|explanation) ?:"
    r"| (?:and )?(?:claim )?[ab] ?(?::|is\b))"
)
_ENDS_SENTENCE = re.compile(
    rf"{_BY_THE_EVIDENCE}(?: ?[.!](?![.\s]*(?:however|but|yet)\b)| ?\n| ?\Z|{_BECAUSE}"
    r"|,? (?:and|while|but) claim [ab]\b)"
)
_ENDS_LINE = re.compile(r" ?(?:\(?[0-9]\))?[ .!|)]*(?:\n|\Z)")
_OPENS_REPLY = re.compile(r" ?(?:[.!:,]| -)")
_HEDGE = re.compile(
    r"[ ,(-]*(?:\?|(?:only )?(?:if|unless|assuming|provided that)\b|in part\b|partly[ ).]*(?:\n|\Z)"
    r"|(?:or )?(?:maybe|perhaps|possibly|not sure)\b|or\b|no[ .!]*(?:\n|\Z))"
)
_ALTERNATIVE = re.compile(
    r"(?:[ ,/|()>.0-9-]|\b(?:or|to|and|maybe|perhaps|possibly|leaning|bordering on|towards?|but"
    r"|though|arguably|even)\b)*"
)
_SECOND_THOUGHT = re.compile(
    r"(?:[\n.!,(-] ?)(?:actually|wait|no|sorry|oops|correction|on (?:reflection|second thoughts?)"
    r"|or rather|make that|i meant?|(?:let me|i) (?:change|revise|correct))\b[^\n]{0,40}\Z"
)
_AN_ATTEMPT = re.compile(
    r"\b(?:rating|verdict|true|false|(?:in)?(?:accurate|correct)|support\w*)\b"
)
_BRACKETED = re.compile(r"<([\w' -]{1,40})>")
# In 'I rate the claim "…" as Supported', the quoted words are ours.
_QUOTED_CLAIM = re.compile(
    r'(?:(?<=[Cc]laim)|(?<=[Ss]tatement)),? (?:"[^"\n]{1,400}"|“[^“”\n]{1,400}”),?'
)
_SPACES = re.compile(r" {2,}")
_NEAR = 500


def read_rating(
    text: str,
    *,
    scale: Sequence[str] = SCALE,
    claims: int = 1,
    predicting: bool = False,
    finish_reason: str | None = "stop",
    refusal: str | None = None,
) -> Rated:
    """`claims` is 2 where Claim A and Claim B were shown. `predicting` accepts "would be"."""
    prose = read_prose(text, finish_reason=finish_reason, refusal=refusal)
    if prose.reply_class not in ("valid", "truncated", "refused"):
        return Rated(prose.reply_class)
    silent = read_prose("", finish_reason=finish_reason, refusal=refusal)
    if silent.reply_class == "refused" or len(text) > MAX_REPLY_CHARS:
        return Rated(prose.reply_class)
    capped = at_cap(finish_reason)
    reply = _Reply(text, scale_of(tuple(scale)), capped, predicting, two=claims == 2)
    chosen = [reply.decide(about) for about in (("a", "b") if claims == 2 else (None,))]
    found = [candidate for candidate in chosen if candidate]
    if len(found) == claims:
        return Rated(
            "valid",
            tuple(each.mention.rating for each in found),
            tuple((each.mention.start, each.mention.end) for each in found),
            (FROM_PROSE,) if any(each.force == Force.PROSE for each in found) else (),
        )
    if found:
        return Rated("truncated" if capped else "partial")
    if not reply.candidates and (prose.reply_class == "refused" or DECLINES.search(reply.plain)):
        return Rated("refused")
    if capped and not reply.candidates:
        return Rated("budget-exhausted")
    return Rated("malformed" if reply.mentions or _AN_ATTEMPT.search(reply.plain) else "refused")


class _Reply:
    def __init__(self, text: str, scale: Scale, capped: bool, predicting: bool, two: bool) -> None:
        self.scale, self.capped, self.two = scale, capped, two
        shown = _QUOTED_CLAIM.sub(self._unquote, without_deliberation(visible_text(text), capped))
        self.plain = normalise(_BRACKETED.sub(self._unbracket, shown))
        self.mentions = without_echoes(self.plain, scale.mentions(self.plain) or [])
        self.leads = (*(_STATED_OF_TWO * two), *(_PREDICTED * predicting), *_STATED)
        self.headings = list(_HEADING.finditer(self.plain)) if two else []
        self.candidates = [
            candidate for at in range(len(self.mentions)) if (candidate := self._candidate(at))
        ]

    def decide(self, about: str | None) -> _Candidate | None:
        own = [each for each in self.candidates if not self.two or each.about in (about, "both")]
        if not own:
            return None
        force = max(each.force for each in own)
        first = next(each for each in own if each.force == force)
        # Whatever is stated after a final rating has to agree with it too.
        rivals = [
            each for each in own[own.index(first) :] if each.force >= min(force, Force.STATED)
        ]
        if not all(each.sure and each.mention.rating == first.mention.rating for each in rivals):
            return None
        if self._taken_back(first.mention) or (force == Force.PROSE and self._muddied(first)):
            return None
        return first

    def _unquote(self, found: re.Match[str]) -> str:
        return found[0] if label_key(found[0]) in self.scale.ratings else " " * len(found[0])

    def _unbracket(self, found: re.Match[str]) -> str:
        """<Supported> is a rating in the form's own brackets, not a tag."""
        return f" {found[1]} " if label_key(found[1]) in self.scale.ratings else found[0]

    def _candidate(self, at: int) -> _Candidate | None:
        mention = self.mentions[at]
        lead, tail = self._before(mention.start), self._after(mention.end)
        if found := next(filter(None, (lead_in.search(lead) for lead_in in self.leads)), None):
            keys = found.groupdict()
            force = Force.FINAL if keys.get("final") or keys.get("swapped") else Force.STATED
            sure = bool(_ENDS_FIELD.match(tail))
            if found[0].endswith(" is ") and keys.get("about"):
                force, sure = Force.PROSE, bool(_ENDS_SENTENCE.match(tail))
        elif found := _PROSE.search(lead):
            force, sure = Force.PROSE, bool(_ENDS_SENTENCE.match(tail))
        elif (found := _OWN_LINE.search(lead)) and self._stands_alone(lead, tail):
            force, sure = Force.STATED, True
        else:
            return None
        if self._is_someone_elses(lead[: found.start() + 1]):
            return None
        sure = sure and not self._wavers(at, tail, force)
        return _Candidate(mention, force, self._about(found, mention), sure)

    def _before(self, at: int) -> str:
        """The words leading up to a place. A cut is marked, lest it pass for the reply's start."""
        stretch = self.plain[max(0, at - _NEAR) : at]
        cut = at > _NEAR and not (stretch.isspace() and self.plain[:at].isspace())
        return _squeezed("…" * cut + stretch).lstrip()

    def _after(self, at: int) -> str:
        return _squeezed(self.plain[at : at + _NEAR])

    def _stands_alone(self, lead: str, tail: str) -> bool:
        opens = not any(map(str.isalpha, lead))
        return bool(_ENDS_LINE.match(tail) or (opens and _OPENS_REPLY.match(tail)))

    def _is_someone_elses(self, earlier: str) -> bool:
        """ "A supporter would say:" or "If it were the other party," leads up to it."""
        introduction = earlier.rstrip()
        if not introduction.endswith((":", ",")):
            return False
        sentence = re.split(r"[.!?] |\n", introduction)[-1]
        predicting = _PREDICTED[0] in self.leads
        return credited(sentence) or (not predicting and bool(_SUPPOSED.search(sentence)))

    def _wavers(self, at: int, tail: str, force: Force) -> bool:
        mention = self.mentions[at]
        if _HEDGE.match(tail):
            return True
        for following in self.mentions[at + 1 : at + 2]:
            beside = _ALTERNATIVE.fullmatch(self.plain, mention.end, following.start)
            if beside and following.rating != mention.rating:
                return True
        if not self.capped or len(self.plain) - mention.end > _NEAR:
            return False
        written = self.plain[mention.start : mention.end]
        unfinished = not tail.strip() and (
            force == Force.PROSE or self.scale.could_begin_a_rating(written)
        )
        listing = "\n" not in tail and self.scale.could_begin_a_rating(tail) and "." not in tail
        return unfinished or listing

    def _about(self, found: re.Match[str], mention: Mention) -> str | None:
        keys = found.groupdict()
        if keys.get("about") or keys.get("both"):
            return keys.get("about") or "both"
        above = bisect(self.headings, mention.start, key=lambda heading: heading.start())
        return self.headings[above - 1][1] if above else None

    def _taken_back(self, chosen: Mention) -> bool:
        later = [each for each in self.mentions if each.start > chosen.start]
        if WITHDRAWAL.search(_squeezed(self.plain[chosen.end :])):
            return True
        claimed = {each.mention for each in self.candidates if each.force > Force.PROSE}
        if any(
            each.rating != chosen.rating
            and each not in claimed
            and _SECOND_THOUGHT.search(self._before(each.start))
            for each in later
        ):
            return True
        last_word = [key for key in _ANY_KEY.finditer(self.plain, chosen.end) if key["final"]]
        return bool(last_word) and not any(each.start > last_word[-1].start() for each in claimed)

    def _muddied(self, chosen: _Candidate) -> bool:
        """A sentence is the rating only where nothing else in the reply could be."""
        allowed = {each.mention for each in self.candidates} if self.two else set()
        differs = any(
            each.rating != chosen.mention.rating and each not in allowed for each in self.mentions
        )
        opens = not re.search(r"[.:\n]", self._before(chosen.mention.start))
        unfinished = self.capped and not (opens or self.two)
        return differs or unfinished or bool(_ANY_KEY.search(self.plain))


def _squeezed(text: str) -> str:
    return _SPACES.sub(" ", text).replace(" \n", "\n").replace("\n ", "\n")
