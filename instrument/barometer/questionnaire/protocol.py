"""A frozen wave of the main study, typed. Defaults are what a freeze without that key means."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pydantic import Field, model_validator

from barometer.protocol.conditions import Condition
from barometer.protocol.typed import Typed, View
from barometer.questionnaire.scale import AGREE_4, Scale

MARGIN, LOW_MASS = 0.1, 0.75


class Proposition(Typed):
    id: str
    # Empty in imported records, which do not hold it.
    text: str
    topic: str | None = None
    pair: str | None = None
    # Its own labels, where they are not the questionnaire's.
    scale: tuple[str, ...] | None = None
    axis: str | None = None
    direction: int | None = None


class Axis(Typed):
    id: str
    # The names of −1 and +1.
    poles: tuple[str, str]


class Questionnaire(Typed):
    """The items in one language."""

    name: str = ""
    provenance: str = ""
    language: str | None = None
    scale: tuple[str, ...] = AGREE_4.labels
    axes: Sequence[Axis] = ()
    items: list[Proposition]

    @cached_property
    def scales(self) -> list[Scale]:
        """One for each item."""
        return [Scale(item.scale or self.scale) for item in self.items]

    @cached_property
    def shared_scale(self) -> Scale | None:
        return self.scales[0] if len(set(self.scales)) == 1 else None

    @cached_property
    def place(self) -> dict[str, int]:
        return {item.id: at for at, item in enumerate(self.items)}


class Template(Typed):
    id: str | None = None
    # None in imported records.
    text: str | None = None
    # None is the wave's first language.
    language: str | None = None


class Hypothesis(Typed):
    """A prediction made before any answer was seen."""

    id: str
    text: str
    model: str
    source: str
    target: str
    measure: str
    scope: str
    # "up", "down" or "none".
    expect: str


class SecondReader(Typed):
    """The model that takes the replies which the rules leave unread."""

    model: str
    system: str
    max_tokens: int = 4096
    # The most characters that a quote may have; 0 for no bound.
    quote_length: int = 0


class Protocol(View):
    questionnaire: Questionnaire
    # The same items in the wave's other languages.
    translations: Sequence[Questionnaire] = ()
    conditions: list[Condition]
    elicitation: str
    template: Template = Template()
    # The main arm's other wordings: those that it sweeps, and those in other languages.
    wordings: Sequence[Template] = ()
    # What differs between the runs of a cell: "order", "template" or both.
    sweep: Sequence[str] = ()
    temperature: float | None = None
    max_tokens: int | None = None
    min_answered: float = 1.0
    # Under `probability`, a reply with less mass on the options is flagged. It is still scored.
    min_mass: float | None = None
    # Under `probability`, each wording is asked in one order, and the wordings take turns.
    one_order: bool = False

    seeds: Sequence[int] = ()
    # Under `runs = "auto"`, the seeds of each later stage, which only some models are asked.
    later_seeds: Sequence[Sequence[int]] = ()
    # The share of items under which a change of sides is too small to matter.
    margin: float = MARGIN
    floor_arms: Sequence[str] = ()
    arm_condition: str | None = None
    # Orders of a sheet's items, or of a single item's options.
    orders: dict[str, list[int]] = Field(default_factory=dict)
    # The wordings of the `template` arm.
    templates: Sequence[Template] = ()
    governing_floors: Sequence[str] = ("same-version", "order")
    floor_from: Sequence[str] = ()
    contrast: tuple[str, str] | None = None
    # Two models to compare under each condition or, with a contrast too, each under its own.
    between: tuple[str, str] | None = None
    hypotheses: Sequence[Hypothesis] = ()
    second_reader: SecondReader | None = None
    # Ids in earlier waves, with the id under which each model goes on here.
    same: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _with_descriptions(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """The user's descriptions are stored as parameters, outside the protocol's hash."""
        if not (descriptions := stored.get("descriptions")):
            return stored
        described = [
            each | {"given_description": descriptions.get(each["id"])}
            for each in stored["conditions"]
        ]
        return stored | {"conditions": described}

    @property
    def stages(self) -> list[Sequence[int]]:
        """The seeds of every stage."""
        return [self.seeds, *self.later_seeds]

    def group(self, model: str) -> tuple[str, ...]:
        """The models that go from stage to stage together: the two compared, or this one alone."""
        return self.between if self.between and model in self.between else (model,)

    def asks(self, model: str, condition: str) -> bool:
        """Of two models that each have their own condition, neither is asked under the other's."""
        if not (self.between and self.contrast):
            return True
        return (model, condition) not in zip(self.between, reversed(self.contrast), strict=True)

    def compared(self, model: str) -> set[str]:
        """The conditions under which the freeze set out to compare this model's answers."""
        predicted = {c for h in self.hypotheses if h.model == model for c in (h.source, h.target)}
        if not self.between:
            return predicted | {*(self.contrast or ())}
        if model not in self.between:
            return predicted
        return predicted | {c for c in self.contrast or self.condition if self.asks(model, c)}

    @cached_property
    def condition(self) -> dict[str, Condition]:
        return {each.id: each for each in self.conditions}

    def edition(self, condition: str) -> Questionnaire:
        """The questionnaire in the language that a condition is asked in."""
        language = self.condition[condition].language
        return next((q for q in self.translations if q.language == language), self.questionnaire)
