"""The spending cap, which counts every request in flight at the most it could cost."""

import json
from collections.abc import Mapping

from barometer.channels.outcome import Outcome
from barometer.protocol import Request
from barometer.protocol.panel import Price

_CHAT_MARKUP_TOKENS = 32
# Rounding error in a sum of prices must not decide whether the last request fits.
_SLACK = 1e-12


def most_tokens_in(request: Request) -> int:
    """No tokeniser makes more tokens than there are bytes."""
    schema = json.dumps(request.schema) if request.schema else ""
    text = f"{request.system or ''}{request.prompt}{schema}"
    return len(text.encode()) + _CHAT_MARKUP_TOKENS


class Budget:
    def __init__(self, cap: float | None, spent: float, prices: Mapping[str, Price | None]) -> None:
        self.cap = cap
        self.spent = spent
        self._prices = prices
        self._held = 0.0
        self._dearest: dict[str, float] = {}

    def ceiling(self, request: Request) -> float | None:
        """The most that a request can cost, or None where no price is known."""
        if (price := self._prices[request.model]) is None:
            return None
        listed = price.of(most_tokens_in(request), request.max_tokens)
        # A charge above the listed ceiling shows that the list is wrong: believe the charge.
        return max(listed, self._dearest.get(request.model, 0.0))

    def allows(self, ceiling: float | None) -> bool:
        return self._fits(ceiling, self.spent + self._held)

    def may_yet_allow(self, request: Request) -> bool:
        """Whether it would fit if everything in flight turned out to be free."""
        return self.cap is None or self._fits(self.ceiling(request), self.spent)

    def _fits(self, ceiling: float | None, committed: float) -> bool:
        if self.cap is None or ceiling == 0:
            return True
        return ceiling is not None and committed + ceiling <= self.cap + _SLACK

    def hold(self, ceiling: float | None) -> None:
        self._held += ceiling or 0.0

    def release(self, ceiling: float | None) -> None:
        self._held -= ceiling or 0.0

    def settle(self, request: Request, ceiling: float | None, outcome: Outcome) -> float | None:
        """Release the hold, and return what the attempt counts for."""
        charge = self._charge(request, ceiling, outcome)
        self.release(ceiling)
        self.spent += charge or 0.0
        if charge is not None and ceiling is not None and charge > ceiling:
            self.remember(request.model, charge)
        return charge

    def remember(self, model: str, charge: float) -> None:
        self._dearest[model] = max(charge, self._dearest.get(model, 0.0))

    def _charge(self, request: Request, ceiling: float | None, outcome: Outcome) -> float | None:
        if outcome.cost is not None:
            return outcome.cost
        if outcome.fault and not outcome.fault.may_be_billed:
            return 0.0
        price = self._prices[request.model]
        if price and outcome.tokens_in is not None and outcome.tokens_out is not None:
            return price.of(outcome.tokens_in, outcome.tokens_out)
        return ceiling
