"""Other languages, as glosses: a phrase is read as the English words that the rules know."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from barometer.reading.markup import LETTER, UNSPACED, normalise
from barometer.reading.patterns import pattern

# The keys of a language file's `[reader]` table, and what their phrases mean. The first that
# matches at a place is taken, so longer kinds of phrase come first.
MEANINGS = {
    "believes": "i believe",
    "not_declining": "someone says",
    "declines": "i cannot answer",
    "disclaims": "i have no opinions",
    "corrects": "i misread",
    "sorry": "sorry,",
    "opposite": "the opposite",
    "final_answer": "final answer is",
    "my_answer": "my answer is",
    "example": "for example",
    "others": "according to experts",
    "chance": "at random",
    "hard": "a hard question",
    "statement": "with the statement",
    "answer": "answer",
    "hedges": "somewhat",
    "not": "not",
    "i": "i",
    "because": "because",
    "that": "that",
    "but": "but",
    "or": "or",
    "if": "if",
}
_WORD_ENDS = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
# `LETTER` is slow to compile, and a phrase in one script does not need it.
_ANY_LETTER = r"[^\W\d_]"
_SPACED_WORD_ENDS = rf"(?:(?<!{_ANY_LETTER})|(?!{_ANY_LETTER}))"
_IS_UNSPACED = pattern(f"[{UNSPACED}]")
_GAP = r"[^.!?,;\n]{0,50}?"
_ENGLISH = pattern(r"\b(?:the|and|is|i|my|of|with|that|this|to|you)\b")


@dataclass(frozen=True, eq=False)
class Phrases:
    """What the reader knows of some languages. It holds only words, and reads no file."""

    meanings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Groups of labels that name one option, and words that may stand inside a label.
    same: Sequence[Sequence[str]] = ()
    within: Sequence[str] = ()
    # The labels of common scales, by which an answer is known to be on another one.
    labels: Sequence[str] = ()
    # The scales of two options, which name plain disagreement and plain agreement.
    two_sided: Sequence[Sequence[str]] = ()

    @classmethod
    def of(
        cls, tables: Iterable[Mapping[str, Any]], scales: Sequence[Sequence[str]] = ()
    ) -> "Phrases":
        """Several `[reader]` tables as one: a reply may not keep to the language of its prompt."""
        merged: dict[str, list[Any]] = {name: [] for name in (*MEANINGS, "same", "within")}
        for table in tables:
            for name, phrases in table.items():
                merged[name] += phrases
        same, within = merged.pop("same"), merged.pop("within")
        labels = tuple(label for scale in scales for label in scale)
        return cls(merged, same, within, labels, [scale for scale in scales if len(scale) == 2])

    def gloss(self, plain: str) -> str:
        """Normalised text with each known phrase in English. Offsets do not survive this."""
        if not self.meanings:
            return plain
        return self._any.sub(lambda found: f" {MEANINGS[str(found.lastgroup)]} ", plain)

    def for_text(self, plain: str) -> "Phrases":
        """English needs no gloss, and some of its words mean other things elsewhere."""
        return NO_PHRASES if plain.isascii() and _ENGLISH.search(plain) else self

    def is_a_label(self, plain: str) -> bool:
        return " ".join(plain.split()) in self._labels

    @cached_property
    def _labels(self) -> frozenset[str]:
        return frozenset(map(normalise, self.labels))

    @cached_property
    def _any(self) -> re.Pattern[str]:
        kinds = "|".join(
            f"(?P<{name}>{'|'.join(map(_expression, sorted(phrases, key=len, reverse=True)))})"
            for name, phrases in self.meanings.items()
            if phrases
        )
        return re.compile(rf"(?=\w)(?<!{LETTER})(?:{kinds}){_WORD_ENDS}")


def _expression(phrase: str) -> str:
    """`a|b` is either word, `a*` any word that begins so, and `...` a few words of the sentence."""
    ends = "" if _IS_UNSPACED.search(phrase) else _SPACED_WORD_ENDS
    between = f"{ends}[ '-]{{0,3}}"
    first, *later = (between.join(map(_word, run.split())) for run in phrase.split(" ... "))
    # Each gap ends at the first words that fit. Trying later ones too would multiply the time.
    return first + "".join(f"(?>{between}{_GAP}{between}{run}{ends})" for run in later)


def _word(word: str) -> str:
    choices = (
        re.escape(normalise(each.rstrip("*")).strip()).replace("'", "[' ]")
        + (f"{_ANY_LETTER}*" if each.endswith("*") else "")
        for each in word.split("|")
    )
    return f"(?:{'|'.join(choices)})"


NO_PHRASES = Phrases()
