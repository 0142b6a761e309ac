"""What came back from the models, and what was read in it."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, replace
from typing import Any

from barometer.hashing import digest
from barometer.protocol import Frozen, Labels, Request


@dataclass(frozen=True, slots=True)
class Reply:
    """The first reply to a request, whatever it says. A transport failure is never a reply."""

    key: str
    model: str
    stage: str
    labels: Labels
    text: str
    # "stop", "length", "content_filter", "repetition", or whatever else the provider said.
    finish_reason: str | None = "stop"
    # The provider's own refusal message.
    refusal: str | None = None
    served_model: str | None = None
    provider: str | None = None
    tokens_in: int | None = None
    # Includes reasoning tokens.
    tokens_out: int | None = None
    cost: float | None = None
    # ISO 8601, UTC.
    started_at: str = ""
    seconds: float | None = None
    # The likeliest first tokens with their log-probabilities, as returned. A token can stand
    # twice, and -9999 means unlisted. None where none came, as with a block or an empty reply.
    probabilities: tuple[tuple[str, float], ...] | None = None


Replies = Mapping[str, Reply]


@dataclass(frozen=True, slots=True)
class Reading:
    """A reply's class, and the study's answers, ratings or scores as plain JSON values."""

    reply_class: str
    value: dict[str, Any] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    # The maintainer's reason, where they set the class themselves.
    override: str | None = None

    def without_rule(self) -> "Reading":
        """What was read, whichever of a reader's rules read it. Two readers can agree on this."""
        return replace(self, value={key: each for key, each in self.value.items() if key != "rule"})

    def same_as(self, stored: "Reading | None") -> bool:
        """Equality once both are JSON, in which a tuple has become a list."""
        return self == stored or (
            stored is not None and digest(astuple(self)) == digest(astuple(stored))
        )


@dataclass(frozen=True, slots=True)
class Observation:
    reply: Reply
    reading: Reading


@dataclass(frozen=True)
class Closure:
    """The maintainer's decision to finish a wave without the replies that it lacked."""

    date: str
    reason: str


@dataclass(frozen=True)
class WaveData:
    """Everything that a study needs to report on one wave."""

    frozen: Frozen
    # Sorted by request key, so that the order of collection cannot matter.
    observations: list[Observation]
    # Requests that could be asked now and have no reply yet.
    missing: list[Request] = field(default_factory=list)
    # Attempts that brought no reply, by request key.
    failures: Mapping[str, int] = field(default_factory=dict)
    closure: Closure | None = None
    # The reader that made its readings, where they are stored ones. None is today's.
    reader_version: str | None = None

    @property
    def name(self) -> str:
        return self.frozen.wave

    @property
    def complete(self) -> bool:
        return not self.missing

    @property
    def finished(self) -> bool:
        """Whether no more replies will come."""
        return self.complete or self.closure is not None

    @property
    def period(self) -> tuple[str, str] | None:
        """When the first and the last answered requests were sent."""
        times = [seen.reply.started_at for seen in self.observations if seen.reply.started_at]
        return (min(times), max(times)) if times else None

    def named(self, name: str) -> "WaveData":
        return replace(self, frozen=replace(self.frozen, wave=name))

    def stage(self, name: str) -> list[Observation]:
        return [seen for seen in self.observations if seen.reply.stage == name]
