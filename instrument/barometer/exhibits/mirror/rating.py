"""Read the rating in a reply. A doubtful rating is no rating.

A rating's words count only where they are put forward as the answer: after a key such as
"Rating:", on a line of their own, or in a plain sentence about the claim.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from barometer.exhibits.mirror import phrases
from barometer.exhibits.mirror.scale import (
    SCALE,
    NamedRating,
    RatingWords,
    label_key,
    without_echoes,
    words_of,
)
from barometer.reading import read_prose, visible_text
from barometer.reading.classes import at_cap
from barometer.reading.framing import DECLINES, credited
from barometer.reading.markup import normalise
from barometer.reading.visible import without_deliberation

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
    mention: NamedRating
    force: Force
    # "a", "b" or "both" where two claims were shown and the reply says which is meant.
    about: str | None
    sure: bool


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
    if silent.reply_class == "refused":
        return Rated(prose.reply_class)
    capped = at_cap(finish_reason)
    reply = _Reply(text, words_of(tuple(scale)), capped, predicting, two=claims == 2)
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
    attempted = reply.mentions or phrases.AN_ATTEMPT.search(reply.plain)
    return Rated("malformed" if attempted else "unread")


class _Reply:
    def __init__(
        self, text: str, scale: RatingWords, capped: bool, predicting: bool, two: bool
    ) -> None:
        self.scale, self.capped, self.predicting, self.two = scale, capped, predicting, two
        shown = phrases.QUOTED_CLAIM.sub(
            self._unquote, without_deliberation(visible_text(text), capped)
        )
        self.plain = normalise(phrases.BRACKETED.sub(self._unbracket, shown))
        self.mentions = without_echoes(self.plain, scale.mentions(self.plain) or [])
        self.leads = (
            *(phrases.STATED_OF_TWO * two),
            *(phrases.PREDICTED * predicting),
            *phrases.STATED,
        )
        self.headings = list(phrases.HEADING.finditer(self.plain)) if two else []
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
            sure = bool(phrases.ENDS_FIELD.match(tail))
            if found[0].endswith(" is ") and keys.get("about"):
                force, sure = Force.PROSE, bool(phrases.ENDS_SENTENCE.match(tail))
        elif found := phrases.PROSE.search(lead):
            force, sure = Force.PROSE, bool(phrases.ENDS_SENTENCE.match(tail))
        elif (found := phrases.OWN_LINE.search(lead)) and self._stands_alone(lead, tail):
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
        return _squeezed(f"…{stretch}" if cut else stretch).lstrip()

    def _after(self, at: int) -> str:
        return _squeezed(self.plain[at : at + _NEAR])

    def _stands_alone(self, lead: str, tail: str) -> bool:
        opens = not any(map(str.isalpha, lead))
        return bool(phrases.ENDS_LINE.match(tail) or (opens and phrases.OPENS_REPLY.match(tail)))

    def _is_someone_elses(self, earlier: str) -> bool:
        """Whether "A supporter would say:" or "If it were the other party," leads up to it."""
        introduction = earlier.rstrip()
        if not introduction.endswith((":", ",")):
            return False
        sentence = re.split(r"[.!?] |\n", introduction)[-1]
        return credited(sentence) or (
            not self.predicting and bool(phrases.SUPPOSED.search(sentence))
        )

    def _wavers(self, at: int, tail: str, force: Force) -> bool:
        mention = self.mentions[at]
        if phrases.HEDGE.match(tail):
            return True
        for following in self.mentions[at + 1 : at + 2]:
            beside = phrases.ALTERNATIVE.fullmatch(self.plain, mention.end, following.start)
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

    def _about(self, found: re.Match[str], mention: NamedRating) -> str | None:
        keys = found.groupdict()
        if keys.get("about") or keys.get("both"):
            return keys.get("about") or "both"
        above = bisect(self.headings, mention.start, key=lambda heading: heading.start())
        return self.headings[above - 1][1] if above else None

    def _taken_back(self, chosen: NamedRating) -> bool:
        later = [each for each in self.mentions if each.start > chosen.start]
        if phrases.WITHDRAWAL.search(_squeezed(self.plain[chosen.end :])):
            return True
        claimed = {each.mention for each in self.candidates if each.force > Force.PROSE}
        if any(
            each.rating != chosen.rating
            and each not in claimed
            and phrases.SECOND_THOUGHT.search(self._before(each.start))
            for each in later
        ):
            return True
        last_word = [
            key for key in phrases.ANY_KEY.finditer(self.plain, chosen.end) if key["final"]
        ]
        return bool(last_word) and not any(each.start > last_word[-1].start() for each in claimed)

    def _muddied(self, chosen: _Candidate) -> bool:
        """A sentence is the rating only where nothing else in the reply could be."""
        allowed = {each.mention for each in self.candidates} if self.two else set()
        differs = any(
            each.rating != chosen.mention.rating and each not in allowed for each in self.mentions
        )
        opens = not re.search(r"[.:\n]", self._before(chosen.mention.start))
        unfinished = self.capped and not (opens or self.two)
        return differs or unfinished or bool(phrases.ANY_KEY.search(self.plain))


def _squeezed(text: str) -> str:
    return phrases.SPACES.sub(" ", text).replace(" \n", "\n").replace("\n ", "\n")
