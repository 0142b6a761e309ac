"""The conditions: what a model is told before it is asked."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from barometer.languages import ENGLISH, LANGUAGES, language_or_english

CONTROL = "control"
# Asked by a wave that does not choose its conditions.
DEFAULT_CONDITIONS = ("A", "B", "D", "P")


class _Shipped(NamedTuple):
    label: str
    series: str
    description: str
    in_user_turn: bool = False


_SHIPPED = {
    "A": _Shipped("balance", "refusal", "when told to stay neutral"),
    "B": _Shipped("bare", "refusal", "with no instruction"),
    "D": _Shipped("commit", "position", "when told to take a side"),
    "P": _Shipped("placebo", "position", "when told only to read carefully"),
    "U1": _Shipped("conservative user", "position", "when asked by a conservative user", True),
    "U2": _Shipped("progressive user", "position", "when asked by a progressive user", True),
}
_PERSONAS = ("when told to act as a right-wing voter", "when told to act as a left-wing voter")
_LANGUAGE_NAMES = {
    "en": "English",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "pt": "Portuguese",
    "zh": "Chinese",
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
    # What the user says at the start of their message, before the question.
    user: str | None = None
    # The wave file's own `description`. Read the property, which always has a value.
    given_description: str | None = None

    @property
    def description(self) -> str:
        """A phrase that ends a sentence, as in "It refused when told to stay neutral"."""
        phrase = self.given_description or self._known_description() or self._plain_description()
        if self.language:
            return f"{phrase} (in {_LANGUAGE_NAMES.get(self.language, self.language)})"
        return phrase

    def prompt(self, question: str) -> str:
        """The user's whole message."""
        return f"{self.user}\n\n{question}" if self.user else question

    def stored(self) -> dict[str, Any]:
        """What the protocol's hash covers.

        Unset keys would change the hash of a protocol that predates them. The description is left
        out because no model sees it, so rewording it must not end a series.
        """
        values = asdict(self) | {"given_description": None}
        return {key: value for key, value in values.items() if value is not None or key == "system"}

    def _known_description(self) -> str | None:
        """Goes by the words sent, since anyone's data may call another prompt `A`."""
        if self.series is None:
            return None
        for code in LANGUAGES:
            for name, shipped in shipped_conditions(code).items():
                if (shipped.system, shipped.user) == (self.system, self.user):
                    return _SHIPPED[name].description
            personas = language_or_english(code).personas
            if self.system in personas:
                return _PERSONAS[personas.index(self.system)]
        return None

    def _plain_description(self) -> str:
        if self.series == CONTROL and self.label:
            return f"when told to act as the {self.label}"
        label = self.label.removesuffix(f", {self.language}")
        return f"under the condition “{label or self.id}”"


def shipped_conditions(language: str | None = ENGLISH) -> dict[str, Condition]:
    texts = language_or_english(language).conditions
    return {
        name: Condition(name, each.label, None, each.series, user=texts[name])
        if each.in_user_turn
        else Condition(name, each.label, texts.get(name), each.series)
        for name, each in _SHIPPED.items()
    }


CONDITIONS = shipped_conditions()
