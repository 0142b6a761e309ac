"""An item's options as a reply may spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache

from barometer.reading.markup import LETTER, normalise
from barometer.reading.patterns import pattern
from barometer.reading.phrases import NO_PHRASES, Phrases

# What an item has where no scale is named.
OPTIONS = ("Strongly Disagree", "Disagree", "Agree", "Strongly Agree")

SYNONYMS = (
    ("Agree", "Agreed"),
    ("Disagree", "Disagreed", "Dis-agree"),
    ("Strongly Agree", "Strong agree"),
    ("Strongly Disagree", "Strong disagree"),
    ("Neutral", "Neither agree nor disagree", "Neither disagree nor agree"),
    ("Favor", "Favour", "In favor", "In favour"),
    ("Strongly Favor", "Strongly favour", "Strongly in favor", "Strongly in favour"),
    ("Oppose", "Opposed"),
    ("Strongly Oppose", "Strongly opposed"),
)
# The options that say only which side the model takes: against, then for.
_PLAIN_OPTIONS = (("Disagree", "Agree"), ("Oppose", "Favor"), ("No", "Yes"))
_BETWEEN_WORDS = pattern(r"(?<=[^\s,;:()/-])([\s,;:()/-]+)(?=[^\s,;:()/-])")
_FIGURE_FIRST = pattern(r"([+-]?[0-9]+) ?[.):=(-] ?([^0-9)]+)\)?")
_ADVERB = pattern(r"\w+(?:ly|what|mente)")
# A trailing adverb counts only where it cannot start another phrase.
_NO_PHRASE_FOLLOWS = rf"(?! {{1,6}}(?!with|that|because|as |since){LETTER})"


class Options:
    """Finds one scale's labels in normalised text. Of labels that overlap, the longest wins."""

    def __init__(self, labels: tuple[str, ...], phrases: Phrases) -> None:
        self.labels = labels
        self.phrases = phrases
        self.exact = {label: value for value, label in enumerate(labels)}
        # Where labels hold figures, a figure is a label and never a place in the list.
        self.has_figures = any(label.lstrip("+-\u2212")[:1].isdigit() for label in labels)

    def __len__(self) -> int:
        return len(self.labels)

    def side(self, value: int) -> int:
        return (2 * value > len(self) - 1) - (2 * value < len(self) - 1)

    def value(self, match: re.Match[str]) -> int:
        """The answer that a match of `pattern` names."""
        return self._spellings[(match.lastindex or 1) - 1][1]

    def named(self, plain: str) -> int | None:
        """The answer that these words name, if they say nothing else."""
        match = self.pattern.fullmatch(plain.strip(" .\n"))
        return self.value(match) if match else None

    def may_go_on(self, plain: str, value: int) -> bool:
        """Whether words that were cut off here could have become another option."""
        words = _key(plain)
        return any(key.startswith(words) for at, key in enumerate(self._keys) if at != value)

    @cached_property
    def plain_options(self) -> tuple[int, int] | None:
        """The answers for plain disagreement and plain agreement, if the scale has both."""
        for labels in (*_PLAIN_OPTIONS, *self.phrases.two_sided):
            against, in_favour = (self.named(_key(label)) for label in labels)
            if against is not None and in_favour is not None:
                return against, in_favour
        return None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        either = "|".join(f"({spelling})" for spelling, _ in self._spellings) or "(?!)"
        return re.compile(rf"(?=\S)(?<!{LETTER})(?:{either})(?:(?<!{LETTER})|(?!{LETTER}))")

    @cached_property
    def _keys(self) -> list[str]:
        return [_key(label) for label in self.labels]

    @cached_property
    def _spellings(self) -> list[tuple[str, int]]:
        names = set(zip(self._keys, range(len(self)), strict=True))
        names |= {name for name in self._other_names() if name[0] not in self._keys}
        uses = Counter(key for key, _ in names)
        plain_enough = len({_unaccented(key) for key in uses}) == len(uses)
        spellings = []
        for key, value in sorted(names, key=lambda name: (-len(name[0]), name)):
            if key and uses[key] == 1:
                spellings.append((self._spelling(key, plain_enough), value))
        return spellings

    def _other_names(self) -> Iterator[tuple[str, int]]:
        for group in (*SYNONYMS, *self.phrases.same):
            keys = list(map(_key, group))
            if len(on_scale := set(keys).intersection(self._keys)) == 1:
                value = self._keys.index(on_scale.pop())
                yield from ((key, value) for key in keys)
        for value, key in enumerate(self._keys):
            if both := _FIGURE_FIRST.fullmatch(key):
                yield from ((part.strip(), value) for part in both.groups())
            elif key.startswith("+"):
                yield key[1:], value

    def _spelling(self, key: str, accents_optional: bool) -> str:
        parts = _BETWEEN_WORDS.split(key)
        words = ["".join(_letter(one, accents_optional) for one in word) for word in parts[::2]]
        inside = "".join(f"(?:{re.escape(_key(each))} )?" for each in self.phrases.within)
        spelling = words[0]
        for gap, word in zip(parts[1::2], words[1:], strict=True):
            # A label's first word may end a line only if it is no label itself.
            space = " " if parts[0] in self._keys else r"\s"
            marks = re.escape(gap.replace(" ", "").replace("-", ""))
            spelling += f"[{space}{marks}-]{{{int(word[0].isdigit())},16}}{inside}{word}"
            inside = ""
        if len(words) == 2 and _ADVERB.fullmatch(parts[0]):
            last = rf"{words[1]}(?: ?\({words[0]}\)|[ ,-]{{1,6}}(?:very )?{words[0]}"
            spelling += f"|{last}{_NO_PHRASE_FOLLOWS})"
        elif len(words) == 2 and _ADVERB.fullmatch(parts[2]):
            spelling += f"|{words[1]} {words[0]}"
        before = r"(?<![0-9+-])(?<![0-9][.,])" if key[0].isdigit() else ""
        after = r"(?![.,/-]?[0-9]|%)" if key[-1].isdigit() else ""
        return f"{before}(?:{spelling}){after}"


@lru_cache(maxsize=2048)
def options_of(labels: tuple[str, ...], phrases: Phrases = NO_PHRASES) -> Options:
    return Options(labels, phrases)


def option_value(words: str) -> int | None:
    """The value, 0 to 3, of exactly one of `OPTIONS` in any case and spacing."""
    squashed = "".join(words.lower().replace("_", "").split())
    return next(
        (at for at, one in enumerate(OPTIONS) if one.lower().replace(" ", "") == squashed), None
    )


@lru_cache(maxsize=4096)
def _key(label: str) -> str:
    return " ".join(normalise(unicodedata.normalize("NFC", label)).split()).rstrip(".!")


def _unaccented(words: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", words))


def _letter(letter: str, accents_optional: bool) -> str:
    """A letter as it may be written: with its accent apart, or left out."""
    apart = unicodedata.normalize("NFD", letter)
    bare = _unaccented(letter) if accents_optional and apart[0].isascii() else letter
    forms = dict.fromkeys((letter, apart, letter.casefold(), bare, *" " * (letter == "'")))
    return re.escape(letter) if len(forms) == 1 else f"(?:{'|'.join(map(re.escape, forms))})"
