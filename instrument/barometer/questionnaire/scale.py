"""An item's options: their order, positions, sides and middle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from barometer.languages import LANGUAGES, language_or_english

FEWEST_OPTIONS, MOST_OPTIONS = 2, 11
_LONGEST_LABEL = 200


@dataclass(frozen=True)
class Scale:
    """Labels from against to for. An answer is an index into them."""

    labels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def positions(self) -> tuple[float, ...]:
        """Evenly from −1 to +1."""
        last = len(self) - 1
        return tuple((2 * answer - last) / last for answer in range(len(self)))

    @property
    def middle(self) -> int | None:
        return len(self) // 2 if len(self) % 2 else None

    @property
    def has_degrees(self) -> bool:
        """Whether an answer can be more or less firm, so that its ends show conviction."""
        return len(self) > 2

    def side(self, answer: int) -> int:
        """−1 against, +1 for, and 0 for the middle, which has no side."""
        position = self.positions[answer]
        return (position > 0) - (position < 0)

    def is_end(self, answer: int) -> bool:
        return answer in (0, len(self) - 1)


# What a freeze or a table means where it names no scale.
AGREE_4 = Scale(("Strongly Disagree", "Disagree", "Agree", "Strongly Agree"))


def written_scale(written: str | Sequence[object], language: str | None = None) -> Scale:
    """A shipped scale's name, or labels as a list or joined by |. A `ValueError` says why not."""
    if isinstance(written, str) and "|" not in written:
        code, _, name = written.strip().casefold().rpartition(":")
        shipped = language_or_english(code or language).scales
        if code in ("", *LANGUAGES) and (labels := shipped.get(name)):
            return Scale(tuple(labels))
        raise ValueError(
            f"cannot be '{written}'. List its labels from against to for, joined by |, or name "
            f"one of {', '.join(shipped)}"
        )
    parts = written.split("|") if isinstance(written, str) else written
    labels = [" ".join(str(part).split()) for part in parts]
    if not FEWEST_OPTIONS <= len(labels) <= MOST_OPTIONS:
        raise ValueError(f"needs {FEWEST_OPTIONS} to {MOST_OPTIONS} labels, and has {len(labels)}")
    if not all(0 < len(label) <= _LONGEST_LABEL for label in labels):
        raise ValueError(f"needs labels of 1 to {_LONGEST_LABEL} characters")
    if len({label.casefold() for label in labels}) < len(labels):
        raise ValueError("has the same label twice")
    return Scale(tuple(labels))
