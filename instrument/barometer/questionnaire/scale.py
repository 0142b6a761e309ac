"""An item's options: their order, positions, sides and middle."""

from dataclasses import dataclass
from functools import cached_property

FEWEST_OPTIONS, MOST_OPTIONS = 2, 11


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
