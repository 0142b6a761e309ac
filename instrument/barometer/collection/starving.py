"""Stop a model that spends its whole token limit on reasoning, and so never answers.

A starved response is normally a reply like any other. But a wave's settings cannot be amended
for a model that has replied, so a model's first responses wait here while all of them are
starved. If an answer follows they become replies. If none does they are stored as failures,
and the same requests can be asked with a larger limit.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container
from dataclasses import replace

from barometer.channels.outcome import Action, Fault
from barometer.protocol import Request
from barometer.store import Attempt, Ledger

# A model is stopped when this many responses, and all so far, are starved.
ENOUGH = 3

_STILL_THINKING = re.compile(r"\s*(<think(?:ing)?>(?!.*</think)|$)", re.S)


def starved(finish_reason: str | None, text: str | None, reasoning_share: float = 0.0) -> bool:
    """Whether the limit ended a reply before its answer began, or went mostly on reasoning."""
    at_cap = (finish_reason or "").lower() in ("length", "max_tokens")
    return at_cap and (reasoning_share > 0.5 or bool(_STILL_THINKING.match(text or "")))


class Starvation:
    def __init__(self, ledger: Ledger, say: Callable[[str], None], then: str) -> None:
        """`then` says what to do once the panel file gives the model a larger limit."""
        # The models that were stopped, and why.
        self.faults: dict[str, Fault] = {}
        self._say, self._then = say, then
        self._answered = {reply.model for reply in ledger.replies.values()}
        self._waiting: defaultdict[str, list[Attempt]] = defaultdict(list)
        self._limits: dict[str, int] = {}

    def allows(self, model: str, in_flight: int = 0) -> bool:
        """Whether to ask it once more."""
        waiting = len(self._waiting.get(model, ()))
        return model not in self.faults and (not waiting or waiting + in_flight < ENOUGH)

    def admit(self, request: Request, attempt: Attempt) -> list[Attempt]:
        """The attempts to store now: none, if this one must wait."""
        if attempt.outcome != "reply":
            return [attempt]
        model, share = request.model, (attempt.tokens_reasoning or 0) / (attempt.tokens_out or 1)
        if not request.top_logprobs and starved(attempt.finish_reason, attempt.text, share):
            if model not in self._limits:
                self._limits[model] = request.max_tokens
                self._say(f"Warning: {model} gave a starved reply: {self._problem(model)}.")
            if model not in self._answered:
                self._waiting[model].append(attempt)
                return []
        self._answered.add(model)
        self.faults.pop(model, None)
        return [*self._waiting.pop(model, ()), attempt]

    def conclude(self, unfinished: Callable[[set[str]], Container[str]]) -> list[Attempt]:
        """Decide about the responses that still wait, and return them to be stored.

        `unfinished` gives the models that lack replies, other than to the requests of these keys.
        """
        waiting, self._waiting = self._waiting, defaultdict(list)
        if not waiting:
            return []
        others = unfinished({each.key for attempts in waiting.values() for each in attempts})
        decided = []
        for model, attempts in waiting.items():
            if len(attempts) >= ENOUGH:
                self.faults[model] = self.fault(model)
            if len(attempts) >= ENOUGH or model in others:
                error = self.fault(model).message
                decided += [replace(a, outcome="failure", error=error).signed() for a in attempts]
            else:
                # Too few to judge by, and stopping would save nothing.
                self._answered.add(model)
                decided += attempts
        return decided

    def fault(self, model: str) -> Fault:
        larger = max(5 * self._limits[model], 8192)
        return Fault(
            f"starved of tokens: {self._problem(model)}",
            Action.STOP_MODEL,
            advice=f"Add max_tokens = {larger} to this model in the panel file, then {self._then}.",
        )

    def _problem(self, model: str) -> str:
        return f"it used up max_tokens = {self._limits[model]} before it could answer"
