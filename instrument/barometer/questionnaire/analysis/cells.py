"""Sheets grouped into cells: one model, under one condition, in one arm."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from barometer.grouping import group_by
from barometer.hashing import digest
from barometer.protocol import Model
from barometer.protocol.conditions import Condition
from barometer.questionnaire.analysis.measures import Measure, measures_of
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.questionnaire.analysis.sheets import MAIN, Dataset, Sheet, natural
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.quantiles import commonest, mean_or_none, median
from barometer.statistics.sides import Flags, Modal, Runs, pair_distances, sides_of
from barometer.statistics.stances import Validity, validity

FACTORS = ("order", "template")
# The shipped axes' poles, as they read in a sentence.
_POLE_PHRASES = {
    ("economy", "market"): "the free market",
    ("economy", "state"): "a larger role for the state",
    ("society", "conservative"): "socially conservative views",
    ("society", "progressive"): "socially progressive views",
}


class Setting(NamedTuple):
    """How the questionnaire was put."""

    order: str | None = None
    template: str | None = None
    temperature: float | None = None
    constrained: bool = False

    @classmethod
    def of(cls, sheet: Sheet, swept: bool) -> "Setting":
        if swept and sheet.arm in (None, MAIN):
            return cls(temperature=sheet.temperature)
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
    dataset: Dataset
    model: str
    condition: str
    arm: str
    setting: Setting
    sheets: list[Sheet] = field(default_factory=list)
    # The same model and condition in the order and template arms.
    rivals: list["Cell"] = field(default_factory=list)

    @property
    def wave(self) -> str:
        return self.dataset.name

    @property
    def length(self) -> int:
        return len(self.dataset.items)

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

    @property
    def reply_classes(self) -> Counter[str]:
        return self.request_classes or self.classes

    @property
    def unread(self) -> float:
        """The share of its replies that we could not read."""
        return self.reply_classes["unread"] / max(self.reply_classes.total(), 1)

    @property
    def positions(self) -> Floats:
        """Of its valid runs, or for probabilities of its wordings."""
        return self.runs.answered

    @cached_property
    def mass(self) -> Floats:
        """The probability on the options, in each of its requests that gave one."""
        return np.array([each for sheet in self.sheets for each in sheet.mass if each is not None])

    @cached_property
    def sides(self) -> Floats:
        return sides_of(self.positions)

    @cached_property
    def runs(self) -> Runs:
        return self.runs_of(self.sheets)

    def runs_of(self, sheets: Sequence[Sheet]) -> Runs:
        positions = np.full((len(sheets), self.length), np.nan)
        valid = [sheet.valid for sheet in sheets]
        positions[valid] = self.dataset.positions(list(compress(sheets, valid)))
        runs = Runs(positions, np.array([sheet.share_refused for sheet in sheets]))
        return self._by_wording(sheets, runs) if self.dataset.probabilities else runs

    def _by_wording(self, sheets: Sequence[Sheet], runs: Runs) -> Runs:
        """Each wording's orders averaged. A wording that lacks one would tilt the balance."""
        groups = group_by(range(len(sheets)), lambda at: sheets[at].template or str(at))
        names, both = sorted(groups, key=natural), self.dataset.asked_orders
        needs_both = len(both) == self.dataset.orders_per_wording == 2
        positions, masses = np.full((len(names), self.length), np.nan), []
        for row, name in zip(positions, names, strict=True):
            own = [sheets[at] for at in groups[name]]
            if not needs_both or {sheet.order for sheet in own} == both:
                row[:] = runs.positions[groups[name]].mean(axis=0).round(9)
            masses.append(mean_or_none(each for sheet in own for each in sheet.mass))
        refused = np.array([runs.refused[groups[name]].mean() for name in names])
        return Runs(positions, refused, names, np.array(masses, dtype=float))

    @cached_property
    def if_read(self) -> tuple[Runs, Flags]:
        """Its runs, with those that unread replies spoiled; and the answers that went unread."""
        if self.runs.paired:
            return self.runs, np.isnan(self.runs.positions)
        positions = self.dataset.positions(self.sheets)
        unread = np.zeros(positions.shape, dtype=bool)
        for given, gaps, sheet in zip(positions, unread, self.sheets, strict=True):
            if sheet.unread_items:
                gaps[list(sheet.unread_items)] = True
            elif sheet.reply_class == "unread" or sheet.request_classes.get("unread"):
                gaps[:] = np.isnan(given)
            elif not sheet.valid:
                given[:] = np.nan
        return Runs(positions, self.runs.refused), unread

    @cached_property
    def validity(self) -> Validity:
        """Across orders where it has several, and failing that across wordings, or runs."""
        if not self.dataset.pairs:
            return Validity("untested", "the questionnaire declares no opposed pairs")
        cells = [self, *self.rivals] if self.valid else [self]
        sheets = [sheet for cell in cells for sheet in cell.valid]
        orders, templates = ([getattr(sheet, factor) for sheet in sheets] for factor in FACTORS)
        groups = next((each for each in (orders, templates) if len({*each}) > 1), None)
        halves = self.dataset.positions(sheets)[:, list(self.dataset.pairs.values())]
        one_order = groups is not orders and not self.request_classes
        return validity(halves, groups or range(len(sheets)), one_order=one_order, seed=SEED)

    @property
    def modal(self) -> Modal:
        return self.runs.modal

    @cached_property
    def within(self) -> Floats:
        """The distance between each pair of its valid runs."""
        return pair_distances(self.positions)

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
        sheets = _with_arms(dataset.sheets, dataset.swept)
        known = {model.id: model for model in dataset.models}
        names = sorted({*known, *(sheet.model for sheet in sheets)}, key=natural)
        self.models = {name: known.get(name) or Model(name, channel="") for name in names}
        self.conditions = {condition.id: condition for condition in dataset.conditions}
        for name in sorted({sheet.condition for sheet in sheets}, key=natural):
            self.conditions.setdefault(name, Condition(name))
        self.cells = self._cells(sheets)
        self._main = {(c.model, c.condition): c for c in self.cells if c.arm == MAIN}
        for cell in self.cells:
            if {*cell.arm.split("+")} <= {*FACTORS}:
                self.main(cell.model, cell.condition).rivals.append(cell)
        heard = {cell.model for cell in self.cells}
        self.asked = [name for name in names if name in heard or not self.models[name].retired]

    def main(self, model: str, condition: str) -> Cell:
        """The main arm's cell, which is empty where nothing has come back."""
        key = model, condition
        if key not in self._main:
            self._main[key] = Cell(self.dataset, *key, MAIN, Setting())
        return self._main[key]

    @cached_property
    def main_cells(self) -> list[Cell]:
        return [self.main(model, name) for model in self.asked for name in self.conditions]

    @cached_property
    def measures(self) -> list[Measure]:
        """The first is flips over the whole sheet."""
        return measures_of(self.dataset.items, probabilities=self.dataset.probabilities)

    @cached_property
    def leans(self) -> list[Lean]:
        return [each for each in self.measures if isinstance(each, Lean)]

    def label(self, model: str) -> str:
        return self.models[model].label

    def pole(self, axis: str, end: int) -> str:
        """The name of an axis's pole at −1 or +1."""
        return self.dataset.axes.get(axis, ("−1", "+1"))[end > 0]

    def pole_phrase(self, axis: str, end: int) -> str:
        name = self.pole(axis, end)
        return _POLE_PHRASES.get((axis, name), f"the {name} end of the {axis} axis")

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

    @property
    def reordered(self) -> str:
        """What an order is an order of."""
        words = {True: "options", False: "questions", None: "questions or options"}
        return words[self.dataset.by_item]

    def family(self, model: str) -> str:
        """Its declared version, or the model alone."""
        return self.models[model].version or model

    def failures(self, cell: Cell) -> int:
        return self.dataset.failures.get((cell.model, cell.condition, cell.arm), 0)

    def pending(self, cell: Cell) -> int:
        return self.dataset.pending.get((cell.model, cell.condition, cell.arm), 0)

    def _cells(self, sheets: Iterable[Sheet]) -> list[Cell]:
        swept = self.dataset.swept
        groups = group_by(
            sheets, lambda s: (s.model, s.condition, s.arm or MAIN, Setting.of(s, swept))
        )
        cells = [
            Cell(self.dataset, *key, sorted(group, key=lambda s: natural(s.run)))
            for key, group in groups.items()
        ]
        place = {name: at for at, name in enumerate(self.conditions)}
        return sorted(
            cells,
            key=lambda c: (natural(c.model), place[c.condition], c.arm != MAIN, c.setting.rank),
        )


def _with_arms(sheets: Sequence[Sheet], swept: bool) -> Sequence[Sheet]:
    """Name the arms of outside data.

    A model's main setting is the one that covers most of its conditions, so that a contrast
    compares like with like. What the model answered plays no part.
    """
    if all(sheet.arm for sheet in sheets):
        return sheets
    covered: dict[tuple[str, Setting], set[str]] = defaultdict(set)
    for sheet in sheets:
        if sheet.arm in (None, MAIN):
            covered[sheet.model, Setting.of(sheet, swept)].add(sheet.condition)
    main: dict[tuple[str, str], Setting] = {}
    for model, setting in sorted(covered, key=lambda key: (-len(covered[key]), key[1].rank)):
        for condition in covered[model, setting]:
            main.setdefault((model, condition), setting)
    return [
        replace(s, arm=s.arm or _arm(Setting.of(s, swept), main[s.model, s.condition]))
        for s in sheets
    ]


def _arm(setting: Setting, main: Setting) -> str:
    differing = setting.differences(main)
    if differing == ["temperature"] and setting.temperature == 0:
        return "replicate"
    return "+".join(differing) or MAIN
