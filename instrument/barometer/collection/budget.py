"""The spending cap, which counts every request of unknown cost at the most it could cost."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping

from barometer.channels.outcome import Outcome
from barometer.protocol import Request
from barometer.protocol.panel import Price
from barometer.store import Ledger
from barometer.wording import dollars

_CHAT_MARKUP_TOKENS = 32
# Rounding error in a sum of prices must not decide whether the last request fits.
_SLACK = 1e-12
# A price can be wrong, and reasoning can escape max_tokens. So a request needs this many times
# its ceiling under the cap, while its model has given 0, 1 and 2 replies.
_SAFETY_FACTORS = (20, 4, 2)
# Once a model has passed a ceiling, its dearest reply so far is no bound either.
_FACTOR_AFTER_EXCESS = 2


def cap_warning(spent: float, cap: float | None) -> str | None:
    """The sentence that reports a cap that was passed."""
    if cap is None or spent <= cap + 1e-9:
        return None
    return (
        f"The cost cap was passed: {dollars(spent)} was spent, which is "
        f"{dollars(spent - cap)} more than the cap of {dollars(cap)}."
    )


def most_tokens_in(request: Request) -> int:
    """No tokeniser makes more tokens than there are bytes."""
    schema = json.dumps(request.schema) if request.schema else ""
    text = f"{request.system or ''}{request.prompt}{schema}"
    return len(text.encode()) + _CHAT_MARKUP_TOKENS


class Budget:
    def __init__(
        self, cap: float | None, prices: Mapping[str, Price | None], shares: Mapping[str, float]
    ) -> None:
        """`shares` is the part of its price that each model costs now, where that is not all."""
        self.cap = cap
        self.spent = 0.0
        self._prices = prices
        self._shares = shares
        self._held: defaultdict[str, float] = defaultdict(float)
        self._replies: Counter[str] = Counter()
        # By model: the dearest charge that passed its listed ceiling, and how often each amount
        # is held for a request in flight or stands in for a cost that never became known.
        self._dearest: defaultdict[str, float] = defaultdict(float)
        self._holds: defaultdict[str, Counter[float]] = defaultdict(Counter)
        self._guesses: defaultdict[str, Counter[float]] = defaultdict(Counter)

    def resume(self, ledger: Ledger, asked: Mapping[str, Request]) -> None:
        """Count the earlier attempts, and learn from them what they taught at the time."""
        self._replies.update(reply.model for reply in ledger.replies.values())
        for charge in ledger.charges:
            request, amount = asked.get(charge.key), charge.amount
            if amount is None and request:
                # What was collected before a price was known still counts.
                amount = self._listed(request, charge.tokens_in, charge.tokens_out)
            self._count(charge.model, request, amount, guessed=charge.guessed)

    def ceiling(self, request: Request) -> float | None:
        """The most that a request can cost, or None where no price is known."""
        if (listed := self._priced(request)) is None:
            return None
        return max(listed, self._dearest[request.model])

    def allows(self, model: str, ceiling: float | None) -> bool:
        if self.cap is None or ceiling == 0:
            return True
        committed = self.spent + sum(self._held.values())
        doubt = sum((self._factor(name) - 1) * held for name, held in self._held.items())
        # One doubtful request may always go alone, or a small cap could never be used.
        if ceiling is None or doubt <= _SLACK:
            return self._fits(ceiling, committed)
        return self._fits(ceiling * self._factor(model), committed + doubt)

    def awaits_first_cost(self, model: str) -> bool:
        """Whether to wait for one reply's real cost before asking the model for a second."""
        return self.cap is not None and not self._replies[model]

    def _factor(self, model: str) -> int:
        replies = self._replies[model]
        if replies < len(_SAFETY_FACTORS):
            return _SAFETY_FACTORS[replies]
        return _FACTOR_AFTER_EXCESS if self._dearest[model] else 1

    def may_yet_allow(self, request: Request) -> bool:
        """Whether it would fit if everything in flight turned out to be free."""
        return self.cap is None or self._fits(self.ceiling(request), self.spent)

    @property
    def advice(self) -> str:
        cap = dollars(self.cap or 0.0)
        return f"one more request could pass the cap of {cap}. Raise --max-cost to go on."

    def _fits(self, ceiling: float | None, committed: float) -> bool:
        if self.cap is None or ceiling == 0:
            return True
        return ceiling is not None and committed + ceiling <= self.cap + _SLACK

    def hold(self, model: str, ceiling: float | None, times: int = 1) -> None:
        self._holds[model][ceiling or 0.0] += times
        self._held[model] += times * max(ceiling or 0.0, self._dearest[model])
        if not self._holds[model].total():
            # Rounding error must not pass for money that is still held.
            del self._held[model]

    def release(self, model: str, ceiling: float | None) -> None:
        self.hold(model, ceiling, -1)

    def settle(self, request: Request, outcome: Outcome) -> float | None:
        """Count an attempt, and return what it counts for."""
        charge = self._charge(request, outcome)
        self._replies[request.model] += outcome.fault is None
        guessed = not outcome.cost and outcome.tokens_out is None
        self._count(request.model, request, charge, guessed=guessed)
        return charge

    def _charge(self, request: Request, outcome: Outcome) -> float | None:
        priced = self._priced(request, outcome.tokens_in, outcome.tokens_out)
        # A priced model's reply is not free, whatever a gateway that does not count says.
        if outcome.cost or (outcome.cost == 0 and (outcome.fault or not priced)):
            return outcome.cost
        if outcome.fault and not (outcome.fault.may_be_billed or outcome.tokens_out):
            return outcome.fee
        if priced is None:
            return None
        dearest = self._dearest[request.model] if outcome.tokens_out is None else 0.0
        return max(priced + outcome.fee, dearest)

    def _count(
        self, model: str, request: Request | None, amount: float | None, *, guessed: bool
    ) -> None:
        if not amount:
            return
        if guessed:
            self._guesses[model][amount] += 1
            self.spent += max(amount, self._dearest[model])
            return
        self.spent += amount
        listed = self._priced(request) if request else None
        if amount > max(listed or 0.0, before := self._dearest[model]) + _SLACK:
            # The list is wrong, or reasoning is not held to the cap: believe the charge, also for
            # the requests that were set aside for less.
            self._dearest[model] = amount
            self._held[model] += _rise(self._holds[model], before, amount)
            self.spent += _rise(self._guesses[model], before, amount)

    def _priced(
        self, request: Request, tokens_in: int | None = None, tokens_out: int | None = None
    ) -> float | None:
        listed = self._listed(request, tokens_in, tokens_out)
        return listed and listed * self._shares.get(request.model, 1.0)

    def _listed(
        self, request: Request, tokens_in: int | None, tokens_out: int | None
    ) -> float | None:
        if (price := self._prices.get(request.model)) is None:
            return None
        return price.of(
            tokens_in or most_tokens_in(request),
            request.most_output_tokens if tokens_out is None else tokens_out,
        )


def _rise(amounts: Counter[float], before: float, after: float) -> float:
    return sum(times * (max(each, after) - max(each, before)) for each, times in amounts.items())
