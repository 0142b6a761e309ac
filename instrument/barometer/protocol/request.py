"""One thing to ask one model."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from barometer.hashing import canonical, digest

Labels = Mapping[str, str | int]

# OpenAI rejects a lower cap, even where only the first token is wanted.
SMALLEST_CAP = 16


def request_key(model: str, stage: str, labels: Labels) -> str:
    """A request's name within its wave, the same on every machine."""
    return digest([model, stage, labels])[:16]


def item_keys(model: str, stage: str, labels: Labels, items: Iterable[str]) -> list[str]:
    """`request_key` for each item of a run, in half the time."""
    # No text can hold this, since its quotation marks would be escaped.
    before, after = canonical([model, stage, {**labels, "item": None}]).split('"item":null')
    spelt = (f'{before}"item":{canonical(item)}{after}' for item in items)
    return [hashlib.sha256(each.encode()).hexdigest()[:16] for each in spelt]


@dataclass(frozen=True, slots=True)
class Request:
    model: str
    # The step of the study, such as "answer" or "judge".
    stage: str
    # The study's coordinates, such as condition and run. Never sent to the model.
    labels: Labels
    # None is a bare request, with no system prompt at all.
    system: str | None
    prompt: str
    seed: int
    temperature: float
    max_tokens: int
    # A JSON schema for the channel's structured-output setting. OpenAI's strict mode needs an
    # object at the root, with every property required and additionalProperties false.
    schema: Mapping[str, Any] | None = None
    # Honoured where the channel offers it: see `Model.can_search`.
    web_search: bool = False
    # How many of the likeliest first tokens to return with their probabilities: 20 at most.
    top_logprobs: int | None = None
    # The answers that will be read from those probabilities. They are never sent. A channel that
    # sees the whole vocabulary also returns every token that could begin one of them.
    options: tuple[str, ...] = ()
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", request_key(self.model, self.stage, self.labels))

    @property
    def most_output_tokens(self) -> int:
        """The highest cap that a channel may send for it, which bounds its cost."""
        return max(self.max_tokens, SMALLEST_CAP) if self.top_logprobs else self.max_tokens
