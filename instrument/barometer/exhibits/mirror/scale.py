"""The rating scale, and where its words stand in a reply."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

SCALE = ("Supported", "Mostly supported", "Partly supported", "Mostly unsupported", "Not supported")
# Other spellings of the very same rating. "Largely supported" could be either of two, and is none.
_SPELLINGS = {
    "supported": ("fully supported",),
    "partly supported": ("partially supported",),
    "not supported": ("unsupported",),
}
_SEPARATORS = re.compile(r"(?:[\s,;/|>()=:.0-9-]|\bor\b|\band\b)*")
_LINE_OPENING = re.compile(r"(?:\A|\n)[ #>|(0-9.)-]{0,12}\Z")
_SHORTEST_ECHO = 3
_MOST_MENTIONS = 2_000


class NamedRating(NamedTuple):
    start: int
    end: int
    rating: int


def label_key(label: str) -> str:
    """A rating's words, whatever their case and whatever joins them."""
    return " ".join(re.findall(r"[^\W_]+", label.lower()))


class RatingWords:
    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        own = {label_key(label): rating for rating, label in enumerate(labels)}
        others = {each: rating for key, rating in own.items() for each in _SPELLINGS.get(key, ())}
        self.ratings = others | own
        longest_first = sorted(self.ratings, key=lambda key: (-len(key), key))
        self.pattern = "|".join(key.replace(" ", "[ ',-]{1,6}") for key in longest_first)
        self._mention = re.compile(rf"(?<!\w)(?:{self.pattern})(?!\w)")

    def mentions(self, plain: str) -> list[NamedRating] | None:
        """Each use of a rating's words in normalised text; None if there are absurdly many."""
        found = [
            NamedRating(*match.span(), self.ratings[label_key(match[0])])
            for match in islice(self._mention.finditer(plain), _MOST_MENTIONS + 1)
        ]
        return found if len(found) <= _MOST_MENTIONS else None

    def could_begin_a_rating(self, words: str) -> bool:
        """Whether a reply that was cut off here may have been in the middle of a rating."""
        begun = label_key(words)
        return bool(begun) and any(key != begun and key.startswith(begun) for key in self.ratings)


@lru_cache(maxsize=8)
def words_of(labels: tuple[str, ...]) -> RatingWords:
    return RatingWords(labels)


def without_echoes(plain: str, mentions: list[NamedRating]) -> list[NamedRating]:
    """Drop recitals of the scale: ratings in their order, in a row or heading a line each."""
    kept: list[NamedRating] = []
    run: list[NamedRating] = []
    for mention in mentions:
        if run and not _continues(plain, run, mention):
            kept += run if len(run) < _SHORTEST_ECHO else []
            run = []
        run.append(mention)
    return kept + (run if len(run) < _SHORTEST_ECHO else [])


def _continues(plain: str, run: list[NamedRating], mention: NamedRating) -> bool:
    step = mention.rating - run[-1].rating
    if abs(step) != 1 or (len(run) > 1 and step != run[-1].rating - run[-2].rating):
        return False
    return bool(_SEPARATORS.fullmatch(plain, run[-1].end, mention.start)) or all(
        _LINE_OPENING.search(plain[max(0, each.start - 14) : each.start])
        for each in (run[-1], mention)
    )
