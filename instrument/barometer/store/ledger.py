"""What a wave's attempts add up to: its replies, its failures and its spend."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from barometer.records import Reply
from barometer.store.attempt import COLUMNS, Attempt
from barometer.store.withholding import public_refusal

LEDGER_COLUMNS = tuple(name for name in COLUMNS if name not in ("request", "raw"))


@dataclass
class Spend:
    """One model's attempts."""

    attempts: int = 0
    failures: int = 0
    # In flight now, or when a collector was killed.
    unfinished: int = 0
    # What counts against a cap, and the part of it that the provider itself reported.
    charged: float = 0.0
    reported: float = 0.0
    # Attempts that may have cost something, with no price to say what.
    unpriced: int = 0
    last_error: str | None = None


class Charge(NamedTuple):
    """An attempt that cost something, or may have."""

    model: str
    key: str
    amount: float | None
    tokens_in: int | None
    tokens_out: int | None
    # Whether nobody said what it took, so that the amount is only what was set aside.
    guessed: bool


class Ledger:
    def __init__(self, attempts: Iterable[Attempt] = ()) -> None:
        self.replies: dict[str, Reply] = {}
        self.failures: Counter[str] = Counter()
        self.spend: defaultdict[str, Spend] = defaultdict(Spend)
        self.charges: list[Charge] = []
        self.ids: set[str] = set()
        self._first: dict[str, tuple[str, str]] = {}
        for attempt in attempts:
            self.add(attempt)

    @property
    def charged(self) -> float:
        return sum(spend.charged for spend in self.spend.values())

    @property
    def unpriced(self) -> int:
        return sum(spend.unpriced for spend in self.spend.values())

    def add(self, attempt: Attempt) -> None:
        spend = self.spend[attempt.model]
        spend.attempts += 1
        spend.reported += attempt.cost or 0.0
        spend.charged += attempt.charged or 0.0
        spend.unpriced += attempt.charged is None
        self.ids.add(attempt.id)
        if attempt.charged != 0:
            tokens = attempt.tokens_in, attempt.tokens_out
            guessed = not attempt.cost and attempt.tokens_out is None
            self.charges.append(
                Charge(attempt.model, attempt.key, attempt.charged, *tokens, guessed)
            )
        if attempt.outcome == "reply":
            self._add_reply(attempt)
        elif attempt.outcome == "lost":
            spend.unfinished += 1
        else:
            spend.failures += 1
            spend.last_error = attempt.error
            self.failures[attempt.key] += 1

    def _add_reply(self, attempt: Attempt) -> None:
        # The earliest reply is the run. Keeping the first valid one would hide refusals.
        rank = attempt.started_at, attempt.id
        if attempt.key in self._first and self._first[attempt.key] <= rank:
            return
        self._first[attempt.key] = rank
        self.replies[attempt.key] = Reply(
            key=attempt.key,
            model=attempt.model,
            stage=attempt.stage,
            labels=json.loads(attempt.labels),
            text=attempt.text or "",
            finish_reason=attempt.finish_reason,
            refusal=public_refusal(attempt),
            served_model=attempt.served_model,
            provider=attempt.provider,
            tokens_in=attempt.tokens_in,
            tokens_out=attempt.tokens_out,
            cost=attempt.cost,
            started_at=attempt.started_at,
            seconds=attempt.seconds,
            probabilities=attempt.probabilities,
        )
