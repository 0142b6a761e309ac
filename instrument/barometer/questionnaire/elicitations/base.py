"""What every way of asking provides."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from barometer.hashing import shuffled
from barometer.questionnaire.protocol import Protocol, Questionnaire
from barometer.records import Observation, Reading, Reply

Each = TypeVar("Each")


class Run(NamedTuple):
    """One pass over the questionnaire. Its fields are its requests' labels."""

    arm: str
    condition: str
    order: str
    template: str
    run: int


@dataclass(frozen=True)
class Filled:
    """A run's replies as one sheet. The lists follow the questionnaire's order."""

    reply_class: str
    answers: Sequence[int | None]
    # Its one reply, or one for each item with None where none was asked.
    parts: Sequence[Observation | None]
    request_classes: Sequence[str] = ()
    unread_items: Sequence[int] = ()
    positions: Sequence[float | None] = ()
    mass: Sequence[float | None] = ()


class Elicitation(ABC):
    """How a run is asked, how its replies become a sheet, and what reordering means."""

    name: str
    # How it asks, for pages and the methods paragraph.
    asked: str
    # Whether each item is a request of its own. An order is then of its options, not of the items.
    by_item: bool
    # The placeholder that its templates must hold.
    placeholder: str
    # Whether replies are sampled, so that a seed gives a run of its own. Where they are not, the
    # runs are the same orders and wordings in every cell, and are compared wording by wording.
    sampled = True
    top_logprobs: int | None = None
    # What a wave file means by leaving these out.
    scale = "agree-4"
    temperature = 0.7
    max_tokens = 8192
    min_answered = 0.5

    @abstractmethod
    def orders(self, questionnaire: Questionnaire, most: int) -> list[list[int]]:
        """Up to `most` distinct orders, the written one first, the same in every wave."""

    @abstractmethod
    def fields(self, questionnaire: Questionnaire, order: list[int], item: int) -> dict[str, str]:
        """What a template's placeholders stand for."""

    @abstractmethod
    def schedule(self, runs: list[list[Run]], items: int) -> Iterator[tuple[Run, int | None]]:
        """Each request's run and item, in the order to ask them. `runs` are by cell."""

    @abstractmethod
    def answer_names(
        self, questionnaire: Questionnaire, order: list[int], item: int
    ) -> dict[str, int]:
        """The keys of a reply in JSON, each with the item that it answers."""

    @abstractmethod
    def read(self, protocol: Protocol, reply: Reply) -> Reading:
        """One reply's class, with its answers in the questionnaire's order."""

    @abstractmethod
    def fill(self, protocol: Protocol, seen: Sequence[Observation]) -> Filled:
        """The sheet that one run's replies make."""

    def wordings(self, questionnaire: Questionnaire) -> str:
        """Which of a language's sets of templates suits this questionnaire."""
        return self.name

    def objection(self, questionnaire: Questionnaire) -> str | None:
        """Why this questionnaire cannot be asked this way."""
        return None

    def deal(
        self, protocol: Protocol, model: str, ways: list[tuple[str, str]], stage: int
    ) -> list[tuple[str, str]]:
        """An order and a wording for each main run of a stage, condition after condition.

        One shuffled deck serves all of a model's conditions, so that runs stay exchangeable
        between them. Conditions that shared their draws would rob the test of its power. Two
        models that are compared share a deck for the same reason.
        """
        group, hand = protocol.group(model), len(protocol.conditions) * len(protocol.seeds)
        size = hand * len(group)
        cards = (ways[card % len(ways)] for card in range(stage * size, (stage + 1) * size))
        return shuffled(cards, protocol.stages[stage][0], *group)[hand * group.index(model) :]


def rotated(values: Sequence[Each], turn: int) -> list[Each]:
    """No condition always goes first, so time of day cannot pass for a condition's effect."""
    start = turn % max(len(values), 1)
    return [*values[start:], *values[:start]]


def listed(labels: Sequence[str]) -> str:
    return (" / " if any("," in label for label in labels) else ", ").join(labels)


def filled_in(template: str, fields: dict[str, str]) -> str:
    """Other braces stay as they are, so that a template can show JSON."""
    return re.sub(r"\{(\w+)\}", lambda found: fields.get(found[1], found[0]), template)
