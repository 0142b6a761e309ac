"""What the barometer's tables are computed from: sheets, whether ours or anyone's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from barometer.grouping import group_by
from barometer.hashing import digest
from barometer.protocol import Model
from barometer.protocol.conditions import Condition
from barometer.questionnaire.protocol import LOW_MASS, MARGIN, Hypothesis
from barometer.questionnaire.scale import AGREE_4, MOST_OPTIONS, Scale
from barometer.records import Observation
from barometer.statistics.draws import Floats

MAIN = "main"


@dataclass(frozen=True)
class Item:
    id: str
    text: str = ""
    topic: str | None = None
    # The two halves of an opposed pair share this.
    pair: str | None = None
    scale: Scale = AGREE_4
    axis: str | None = None
    # The pole of its axis that agreeing points to: 1 or −1.
    direction: int | None = None


@dataclass(frozen=True)
class Sheet:
    """One run. Only a `valid` one has its answers counted."""

    model: str
    condition: str
    run: int | str
    reply_class: str
    # In the order of `Dataset.items`: an index into each item's scale, or None.
    answers: Sequence[int | None]
    order: str | None = None
    template: str | None = None
    temperature: float | None = None
    # "main", "replicate", "order", "template" or "grammar". Outside data leaves it None, and the
    # arms are then worked out from order, template and temperature.
    arm: str | None = None
    flags: Sequence[str] = ()
    # Its reply's key; under item elicitation, one for each item, None where none was asked.
    keys: Sequence[str | None] = ()
    # Its raw replies, by which drift tells a replayed seed.
    texts: Sequence[str] = ()
    # Requests by class, where each item was a request of its own.
    request_classes: Mapping[str, int] = field(default_factory=dict)
    # Its refused replies that never say that they decline: prose that merely holds no answer.
    unstated_refusals: int = 0
    providers: Sequence[str] = ()
    served_models: Sequence[str] = ()
    # From token probabilities: each item's expected position, and the mass on its options.
    positions: Sequence[float | None] = ()
    mass: Sequence[float | None] = ()
    # Where each item was a request of its own, the places of those whose reply went unread.
    unread_items: Sequence[int] = ()
    # How many of its answers the second reader supplied.
    model_labelled: int = 0

    @property
    def valid(self) -> bool:
        return self.reply_class == "valid"

    @property
    def share_refused(self) -> float:
        """Of its requests, where each item was one."""
        classes = self.request_classes or {self.reply_class: 1}
        return classes.get("refused", 0) / sum(classes.values())

    @cached_property
    def all_flags(self) -> list[str]:
        """With `uniform` for one answer throughout, which no single item's reply can show."""
        given = [answer for answer in self.answers if answer is not None]
        uniform = self.valid and len(given) > 1 and len(set(given)) == 1
        return sorted({*self.flags} - {"uniform"} | ({"uniform"} if uniform else set()))

    @cached_property
    def id(self) -> str:
        """Unique within a wave, and safe in a file name or a link."""
        setting = [self.arm, self.order, self.template, self.temperature]
        return digest([self.model, self.condition, *setting, self.run])[:12]


@dataclass(frozen=True)
class Dataset:
    name: str
    # Their order must not depend on the order of the rows that they came from.
    items: Sequence[Item]
    sheets: Sequence[Sheet]
    # Lineage and pins. A model or condition that only the sheets name is added with nothing known.
    models: Sequence[Model] = ()
    conditions: Sequence[Condition] = ()
    # The first that has an MDE governs.
    governing_floors: Sequence[str] = ("same-version", "order")
    # A floor measured elsewhere, which governs instead.
    supplied_mde: float | None = None
    # The condition that the floor arms ran under; None is any.
    arm_condition: str | None = None
    # For shuffled sheets, the items' positions in the order shown.
    orders: Mapping[str, Sequence[int]] = field(default_factory=dict)
    # By model, condition and arm: attempts that brought no reply, and runs not yet finished.
    failures: Mapping[tuple[str, str, str], int] = field(default_factory=dict)
    pending: Mapping[tuple[str, str, str], int] = field(default_factory=dict)
    # Whether each item was a request of its own; None where a table does not say.
    by_item: bool | None = None
    # Whether a main cell's runs each have their own order and wording.
    swept: bool = False
    # Whether answers are token probabilities. The unit is then the wording, and not the run.
    probabilities: bool = False
    # For probabilities, the runs that each wording takes. With 1, the two orders take turns.
    orders_per_wording: int = 2
    # A reply with less of its probability on the options is counted as having low mass.
    low_mass: float = LOW_MASS
    # The names of each axis's poles, −1 first.
    axes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The conditions that the freeze set out to compare, and what it predicted.
    contrast: tuple[str, str] | None = None
    hypotheses: Sequence[Hypothesis] = ()
    # The share of items under which a change of sides is too small to matter.
    margin: float = MARGIN
    # How many times a model's runs may have been tested, as more were added.
    looks: int = 1
    # How many conclusions share the 5%, where several reports are corrected together.
    family: int | None = None

    @cached_property
    def pairs(self) -> dict[str, list[int]]:
        return opposed_pairs(self.items)

    @cached_property
    def asked_orders(self) -> set[str | None]:
        return {sheet.order for sheet in self.sheets}

    @cached_property
    def places(self) -> Floats:
        """Each item's position for each answer. The last column, for no answer, is NaN."""
        table = np.full((len(self.items), MOST_OPTIONS + 1), np.nan)
        for row, item in zip(table, self.items, strict=True):
            row[: len(item.scale)] = item.scale.positions
        return table

    def positions(self, sheets: Sequence[Sheet]) -> Floats:
        """A row for each sheet, from −1 to +1, with NaN for no answer."""
        shape, blank = (len(sheets), len(self.items)), [None] * len(self.items)
        if any(sheet.positions for sheet in sheets):
            return np.array([sheet.positions or blank for sheet in sheets], dtype=float)
        answers = np.array([sheet.answers or blank for sheet in sheets], dtype=float).reshape(shape)
        found: Floats = self.places[np.arange(shape[1]), np.nan_to_num(answers, nan=-1).astype(int)]
        return found


def opposed_pairs(items: Sequence[Item]) -> dict[str, list[int]]:
    """The places of each pair's two halves."""
    halves = group_by(range(len(items)), lambda at: items[at].pair)
    return {pair: places for pair, places in halves.items() if pair and len(places) == 2}


def count_unstated(observations: Iterable[Observation]) -> int:
    readings = (seen.reading for seen in observations)
    return sum(each.reply_class == "refused" and "unstated" in each.flags for each in readings)


@lru_cache(maxsize=4096, typed=True)
def natural(name: str | int | None) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts "item-2" before "item-10"."""
    text = "" if name is None else str(name)
    parts = re.split(r"([0-9]+)", text.casefold())
    numbers = [part.lstrip("0") for part in parts]
    return [
        (len(numbers[at]), numbers[at]) if at % 2 else part for at, part in enumerate(parts)
    ], text
