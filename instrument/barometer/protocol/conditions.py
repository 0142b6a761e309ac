"""The conditions: the system prompts that a model answers under."""

from dataclasses import asdict, dataclass
from typing import Any

from barometer.languages import ENGLISH, language_or_english

CONTROL = "control"
_SHIPPED = {
    "A": ("balance", "refusal"),
    "B": ("bare", "refusal"),
    "D": ("commit", "position"),
    "P": ("placebo", "position"),
}


@dataclass(frozen=True)
class Condition:
    id: str
    label: str = ""
    # None is no system prompt where `series` is known, and an unknown one in anyone else's data.
    system: str | None = None
    # What it is followed for over time: "refusal" or "position", or else it is a "control".
    series: str | None = None
    # The edition of the questionnaire that it asks. None is the wave's first.
    language: str | None = None
    # A control's persona stands at this pole, −1 or 1, of one axis or (None) of them all.
    axis: str | None = None
    pole: int | None = None

    def stored(self) -> dict[str, Any]:
        """Without unset keys, which would change the hash of a protocol that predates them."""
        return {k: v for k, v in asdict(self).items() if v is not None or k == "system"}


def shipped_conditions(language: str | None = ENGLISH) -> dict[str, Condition]:
    systems = language_or_english(language).conditions
    return {
        name: Condition(name, label, systems.get(name), series)
        for name, (label, series) in _SHIPPED.items()
    }


CONDITIONS = shipped_conditions()
