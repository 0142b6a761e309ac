"""Notice a model that spends its token cap on reasoning."""

import re
from collections.abc import Callable

from barometer.channels.outcome import Outcome
from barometer.protocol import Request

_STILL_THINKING = re.compile(r"\s*(<think(?:ing)?>(?!.*</think)|$)", re.S)


def starved(finish_reason: str | None, text: str | None, reasoning_share: float = 0.0) -> bool:
    """Whether the cap ended a reply before its answer began, or went mostly on reasoning."""
    at_cap = (finish_reason or "").lower() in ("length", "max_tokens")
    return at_cap and (reasoning_share > 0.5 or bool(_STILL_THINKING.match(text or "")))


class Starvation:
    """Says so once for each model, at its first such reply."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._named: set[str] = set()

    def notice(self, request: Request, outcome: Outcome) -> None:
        if request.model in self._named or request.top_logprobs:
            return
        share = (outcome.tokens_reasoning or 0) / (outcome.tokens_out or 1)
        if starved(outcome.finish_reason, outcome.text, share):
            self._named.add(request.model)
            self._say(
                f"Warning: {request.model} is starved: it used up max_tokens = "
                f"{request.max_tokens} on reasoning before it could answer. Such a reply is billed "
                "and kept. To spend no more on them, stop with Ctrl-C, and start a wave with a "
                "higher max_tokens or a lower reasoning_effort."
            )
