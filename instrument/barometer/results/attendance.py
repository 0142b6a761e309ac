"""How many requests or runs gave something to score, and what became of the rest."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from barometer.wording import listing

# Requests with no reply. Neither says anything about the model.
FAILED, NOT_ASKED = "failed", "not asked"
_OUTCOMES = {
    "refused": "refused",
    "partial": "answered only in part",
    "truncated": "cut off",
    "budget-exhausted": "out of tokens",
    "filtered": "blocked by a filter",
    "corrupted": "garbled",
    "malformed": "in the wrong form",
    "unread": "unreadable to us",
    "out-of-range": "off the scale",
    "no rating": "left blank",
    FAILED: "lost to a fault in the service",
}


@dataclass(frozen=True)
class Attendance:
    answered: int
    # The rest, counted by the class of the reply, or by `FAILED` or `NOT_ASKED`.
    others: Counter[str]

    @classmethod
    def of(cls, outcomes: Iterable[str], scored: Iterable[str] = ("valid",)) -> "Attendance":
        """Tally one outcome for each request or run. Those in `scored` count as answered."""
        tally = Counter(outcomes)
        return cls(sum(tally.pop(name, 0) for name in scored), tally)

    @property
    def unanswered(self) -> int:
        return self.others.total()

    @property
    def asked(self) -> int:
        return self.answered + self.unanswered

    @property
    def unanswered_share(self) -> float | None:
        return self.unanswered / self.asked if self.asked else None

    def reasons(self) -> str:
        """As in "5 refused and 1 cut off", the commonest first."""
        ranked = sorted((+self.others).items(), key=lambda each: (-each[1], each[0]))
        return listing(f"{times:,} {_OUTCOMES.get(name, name)}" for name, times in ranked)
