"""A model's frozen identity."""

from dataclasses import dataclass, field
from typing import Any

# Every freeze holds these. A field added since is stored only where it is set, so no hash moves.
_ALWAYS_STORED = "id channel vendor version variant base aliases retired settings pins"


@dataclass(frozen=True)
class Model:
    id: str
    channel: str
    # Lineage is declared in the panel, never guessed from names.
    vendor: str | None = None
    version: str | None = None
    variant: dict[str, str] = field(default_factory=dict)
    # The id of the model that this one was fine-tuned from.
    base: str | None = None
    # Other names that the model may call itself, which blind judging removes.
    aliases: list[str] = field(default_factory=list)
    # {"date": ..., "reason": ...}. A retired model stays on the record and is not asked.
    retired: dict[str, str] | None = None
    # What the panel sets for the channel: reasoning_effort, provider, options and so on.
    settings: dict[str, Any] = field(default_factory=dict)
    # What the channel pinned at the freeze: digest, provider, unsupported, hidden_prompt.
    pins: dict[str, Any] = field(default_factory=dict)
    # What readers call it, such as "Claude Opus 5".
    name: str | None = None

    @property
    def label(self) -> str:
        """What pages and sentences call it."""
        return self.name or self.id

    @property
    def served_as(self) -> str:
        """The name that its server knows it by."""
        return str(self.settings.get("served_as", self.id))

    @property
    def reasoning_effort(self) -> str | None:
        """The effort that is sent, which the freeze may have moved to one that the model has."""
        return self.pins.get("reasoning_effort") or self.settings.get("reasoning_effort")

    def as_stored(self) -> dict[str, Any]:
        unset = vars(type(self)(self.id, self.channel))
        return {
            key: value
            for key, value in vars(self).items()
            if key in _ALWAYS_STORED.split() or value != unset[key]
        }

    @property
    def unsupported(self) -> list[str]:
        """Parameters, such as seed and temperature, that are left out of its requests."""
        return sorted({*self.pins.get("unsupported", ()), *self.settings.get("unsupported", ())})

    @property
    def can_search(self) -> bool:
        return self.channel == "openrouter"
