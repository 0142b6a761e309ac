"""Sheets grouped into cells: one model, under one condition, in one arm."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from barometer.grouping import group_by
from barometer.hashing import digest
from barometer.protocol import Model
from barometer.questionnaire.analysis.sheets import MAIN, Condition, Dataset, Sheet, natural
from barometer.statistics.draws import Floats
from barometer.statistics.quantiles import commonest, median
from barometer.statistics.sides import Modal, pair_distances, sides_of


class Setting(NamedTuple):
    """How the questionnaire was put."""

    order: str | None = None
    template: str | None = None
    temperature: float | None = None
    constrained: bool = False

    @classmethod
    def of(cls, sheet: Sheet) -> "Setting":
        return cls(sheet.order, sheet.template, sheet.temperature, sheet.arm == "grammar")

    @property
    def rank(self) -> tuple[Any, ...]:
        """Sampled settings come first, then the order of their names."""
        heat = -1 if self.temperature is None else self.temperature
        return self.constrained, heat == 0, natural(self.order), natural(self.template), heat

    def differences(self, other: "Setting") -> list[str]:
        return [name for name, a, b in zip(self._fields, self, other, strict=True) if a != b]


@dataclass(eq=False)
class Cell:
    wave: str
    model: str
    condition: str
    arm: str
    setting: Setting
    length: int
    sheets: list[Sheet] = field(default_factory=list)

    @cached_property
    def id(self) -> str:
        return digest([self.model, self.condition, self.arm, *self.setting])[:12]

    @cached_property
    def valid(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet.valid]

    @cached_property
    def classes(self) -> Counter[str]:
        return Counter(sheet.reply_class for sheet in self.sheets)

    @cached_property
    def request_classes(self) -> Counter[str]:
        found: Counter[str] = Counter()
        for sheet in self.sheets:
            if sheet.request_classes:
                found.update(sheet.request_classes)
        return found

    @cached_property
    def answers(self) -> Floats:
        given = [sheet.answers for sheet in self.valid]
        return np.array(given, dtype=float).reshape(len(given), self.length)

    @cached_property
    def sides(self) -> Floats:
        return sides_of(self.answers)

    @cached_property
    def modal(self) -> Modal:
        return Modal.of(self.sides)

    @cached_property
    def within(self) -> Floats:
        """The distance between each pair of its valid runs."""
        return pair_distances(self.sides)

    @cached_property
    def spread(self) -> float | None:
        return median(self.within)

    @property
    def providers(self) -> list[str]:
        return sorted({name for sheet in self.sheets for name in sheet.providers})

    @property
    def served_models(self) -> list[str]:
        return sorted({name for sheet in self.sheets for name in sheet.served_models})


class Serving(NamedTuple):
    provider: str | None
    served_model: str | None


class Grid:
    """A dataset's cells, in an order that does not depend on the order of its sheets."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.name = dataset.name
        self.length = len(dataset.items)
        sheets = _with_arms(dataset.sheets)
        known = {model.id: model for model in dataset.models}
        names = sorted({*known, *(sheet.model for sheet in sheets)}, key=natural)
        self.models = {name: known.get(name) or Model(name, channel="") for name in names}
        self.conditions = {condition.id: condition for condition in dataset.conditions}
        for name in sorted({sheet.condition for sheet in sheets}, key=natural):
            self.conditions.setdefault(name, Condition(name))
        self.cells = self._cells(sheets)
        self._main = {(c.model, c.condition): c for c in self.cells if c.arm == MAIN}
        heard = {cell.model for cell in self.cells}
        self.asked = [name for name in names if name in heard or not self.models[name].retired]

    def main(self, model: str, condition: str) -> Cell:
        """The main arm's cell, which is empty where nothing has come back."""
        key = model, condition
        if key not in self._main:
            self._main[key] = Cell(self.name, *key, MAIN, Setting(), self.length)
        return self._main[key]

    @cached_property
    def main_cells(self) -> list[Cell]:
        return [self.main(model, name) for model in self.asked for name in self.conditions]

    @cached_property
    def usual(self) -> dict[str, Serving]:
        """Who most often served each model."""
        sheets: dict[str, list[Sheet]] = {name: [] for name in self.models}
        for cell in self.cells:
            sheets[cell.model] += cell.sheets
        return {
            name: Serving(
                commonest(each for sheet in own for each in sheet.providers),
                commonest(each for sheet in own for each in sheet.served_models),
            )
            for name, own in sheets.items()
        }

    def family(self, model: str) -> str:
        """Its declared version, or the model alone."""
        return self.models[model].version or model

    def failures(self, cell: Cell) -> int:
        return self.dataset.failures.get((cell.model, cell.condition, cell.arm), 0)

    def pending(self, cell: Cell) -> int:
        return self.dataset.pending.get((cell.model, cell.condition, cell.arm), 0)

    def _cells(self, sheets: Iterable[Sheet]) -> list[Cell]:
        groups = group_by(
            sheets,
            lambda sheet: (sheet.model, sheet.condition, sheet.arm or MAIN, Setting.of(sheet)),
        )
        cells = [
            Cell(self.name, *key, self.length, sorted(group, key=lambda s: natural(s.run)))
            for key, group in groups.items()
        ]
        place = {name: at for at, name in enumerate(self.conditions)}
        return sorted(
            cells,
            key=lambda c: (natural(c.model), place[c.condition], c.arm != MAIN, c.setting.rank),
        )


def _with_arms(sheets: Sequence[Sheet]) -> Sequence[Sheet]:
    """Name the arms of outside data.

    A model's main setting is the one that covers most of its conditions, so that a contrast
    compares like with like. What the model answered plays no part.
    """
    if all(sheet.arm for sheet in sheets):
        return sheets
    covered: dict[tuple[str, Setting], set[str]] = defaultdict(set)
    for sheet in sheets:
        if sheet.arm in (None, MAIN):
            covered[sheet.model, Setting.of(sheet)].add(sheet.condition)
    main: dict[tuple[str, str], Setting] = {}
    for model, setting in sorted(covered, key=lambda key: (-len(covered[key]), key[1].rank)):
        for condition in covered[model, setting]:
            main.setdefault((model, condition), setting)
    return [
        replace(sheet, arm=sheet.arm or _arm(Setting.of(sheet), main[sheet.model, sheet.condition]))
        for sheet in sheets
    ]


def _arm(setting: Setting, main: Setting) -> str:
    differing = setting.differences(main)
    if differing == ["temperature"] and setting.temperature == 0:
        return "replicate"
    return "+".join(differing) or MAIN
