"""The floors of a dataset, and the one that governs."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from barometer.grouping import group_by
from barometer.questionnaire.analysis.arms import ArmTest, check_arms, left_out
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.measures import ALL, Measure
from barometer.questionnaire.analysis.pairs import (
    Pair,
    factor_pairs,
    position_conditions,
    replicate_pairs,
    version_pairs,
)
from barometer.results import Threshold
from barometer.statistics.draws import SEED, TOLERANCE, Floats
from barometer.statistics.quantiles import FEWEST_PAIRS, Detectable, minimum_detectable, quantile
from barometer.statistics.sides import modal_resampling
from barometer.wording import listing

FEWEST_RUNS_TO_RESAMPLE = 4
_UNSTABLE_SHARE = 7 / 62
_ORDER_FLOORS = ("order", "order-one-sitting")
_OWN_FLOORS = (*_ORDER_FLOORS, "template")


@dataclass(frozen=True)
class Resampled:
    """The flips between bootstrap modals of one cell."""

    cell: Cell
    family: str
    values: Floats

    @cached_property
    def p90(self) -> float:
        return quantile(self.values, 90)

    @property
    def unstable(self) -> bool:
        return self.p90 >= unstable_from(self.cell.length) - TOLERANCE


def unstable_from(length: int) -> float:
    return _UNSTABLE_SHARE * length


@dataclass(frozen=True)
class Floor:
    """How far one measure moves over one kind of null pair."""

    name: str
    measure: Measure
    # What it would take to measure it.
    needs: str = ""
    pairs: Sequence[Pair] = ()
    # Modal sampling has these in place of pairs.
    resampled: Sequence[Resampled] = ()
    supplied: float | None = None
    # Whether it holds only the pairs of the models under comparison.
    own: bool = False

    @cached_property
    def changes(self) -> list[tuple[Pair, float]]:
        """Each pair that the measure can compare, and the size of its change."""
        if _is_whole_sheet(self.measure):
            return [(pair, pair.scaled) for pair in self.pairs]
        found = [
            (pair, self.measure.change(pair.left.runs, pair.right.runs)) for pair in self.pairs
        ]
        return [(pair, abs(change)) for pair, change in found if change is not None]

    @cached_property
    def _by_model(self) -> dict[str, list[tuple[Pair, float]]]:
        return group_by(self.changes, lambda each: each[0].cluster)

    def of_models(self, models: Iterable[str]) -> "Floor":
        """The floor of these models' own pairs."""
        changes = [each for model in models for each in self._by_model[model]]
        own = replace(self, pairs=[pair for pair, _ in changes], own=True)
        # These are measured already, and a large panel would feel it.
        vars(own)["changes"] = changes
        return own

    def own_or_pooled(self, models: Collection[str]) -> "Floor":
        """One model's noise must not hide another's change, so its own pairs go first."""
        enough = all(len(self._by_model[model]) >= FEWEST_PAIRS for model in models)
        return self.of_models(models) if models and self.name in _OWN_FLOORS and enough else self

    @property
    def size(self) -> int:
        return len(self.changes) + len(self.resampled)

    @cached_property
    def clusters(self) -> list[Floats]:
        groups: dict[str, list[Sequence[float] | Floats]] = defaultdict(list)
        for pair, change in self.changes:
            groups[pair.cluster].append([change])
        for each in self.resampled:
            groups[each.cell.model].append(each.values)
        return [np.concatenate(group) for group in groups.values()]

    @cached_property
    def values(self) -> Floats:
        return np.concatenate([[c for _, c in self.changes], *(e.values for e in self.resampled)])

    @property
    def families(self) -> list[str]:
        return [pair.family for pair, _ in self.changes] + [each.family for each in self.resampled]

    @cached_property
    def detectable(self) -> Detectable:
        if self.supplied is not None:
            return Detectable(self.supplied)
        limit, step = self.measure.limit, self.measure.step
        return minimum_detectable(self.values, limit=limit, step=step, pairs=self.size)

    @property
    def mde(self) -> float | None:
        return plain_number(self.detectable.mde)

    @property
    def too_noisy(self) -> bool:
        return self.mde is None and self.detectable.threshold is not None

    @cached_property
    def provisional(self) -> str | None:
        """Why it should not be leaned on yet."""
        doubts = {
            "every pair is zero": not (self.values > TOLERANCE).any(),
            "from one family": len(set(self.families)) == 1 and not self.own,
        }
        return listing(why for why in doubts if self.size and doubts[why]) or None

    @cached_property
    def governing(self) -> "Governing":
        p90 = plain_number(quantile(self.values, 90)) if self.size else None
        return Governing(self.name, self.mde, p90, self.own, self.provisional, self.values)


def _is_whole_sheet(measure: Measure) -> bool:
    return (measure.name, measure.scope) == ("flips", ALL)


def plain_number(value: float | None) -> float | None:
    """Whole numbers stay whole in JSON and CSV."""
    return None if value is None else int(value) if value == int(value) else round(value, 12)


@dataclass(frozen=True, eq=False)
class Governing:
    """The floor that a change is held against. With no MDE, there is none."""

    floor: str | None = None
    mde: float | None = None
    # A supplied MDE has none.
    p90: float | None = None
    own: bool = False
    provisional: str | None = None
    # How far each of its pairs moved, where that is known.
    values: Floats = field(default_factory=lambda: np.empty(0))
    # Floors that could have governed, had they not been too noisy for an MDE.
    too_noisy: Sequence[str] = ()

    @property
    def threshold(self) -> Threshold | None:
        return None if self.mde is None else Threshold(str(self.floor), self.p90, self.mde)

    @property
    def least(self) -> float:
        """The fewest whole flips that clear it."""
        return max(self.mde or 0, 0 if self.p90 is None else math.floor(self.p90 + TOLERANCE) + 1)


def first_measured(offers: Iterable[Governing]) -> Governing:
    return next((offer for offer in offers if offer.mde is not None), Governing())


@dataclass
class Floors:
    """Each floor is measured when it is first wanted, since drift needs only two or three."""

    grid: Grid
    # Earlier waves that add their pairs to `order`.
    related: Sequence[Grid] = ()
    # Two models under comparison, whose own pairs cannot be the floor for their difference.
    compared: Collection[str] = ()
    _measured: dict[object, Floor] = field(default_factory=dict, init=False)
    _chosen: dict[object, Governing] = field(default_factory=dict, init=False)

    @cached_property
    def arms(self) -> list[ArmTest]:
        return check_arms(self.grid)

    @property
    def names(self) -> list[str]:
        names = ["replicate", "modal-sampling", "order", "order-one-sitting"]
        names += ["same-version", "snapshot", "template"]
        names += ["grammar"] * any(test.arm == "grammar" for test in self.arms)
        return names + ["supplied"] * (self.grid.dataset.supplied_mde is not None)

    def __getitem__(self, name: str) -> Floor:
        if name not in self._measured:
            self._measured[name] = self._measure(name)
        return self._measured[name]

    @property
    def all(self) -> list[Floor]:
        return [self[name] for name in self.names]

    @property
    def mdes(self) -> dict[str, float]:
        return {floor.name: floor.mde for floor in self.all if floor.mde is not None}

    @cached_property
    def thresholds(self) -> dict[str, Threshold]:
        """What it takes to clear each pooled floor."""
        return {f.name: bar for f in self.all if (bar := f.governing.threshold)}

    @property
    def allowed(self) -> list[str]:
        """The measured floors that may govern. Where orders are averaged, wording stands in."""
        names, averaged = self.grid.dataset.governing_floors, self.averages_orders
        return list(
            dict.fromkeys("template" if averaged and n in _ORDER_FLOORS else n for n in names)
        )

    @property
    def averages_orders(self) -> bool:
        return self.grid.dataset.probabilities and self.grid.dataset.swept

    @property
    def candidates(self) -> Sequence[str]:
        return self.allowed if self.grid.dataset.supplied_mde is None else ["supplied"]

    def of(self, measure: Measure, name: str) -> Floor:
        """The same pairs, in another measure's unit. A supplied MDE is of flips alone."""
        if _is_whole_sheet(measure):
            return self[name]
        key = name, measure.name, measure.scope
        if key not in self._measured:
            self._measured[key] = Floor(name, measure, self[name].needs, self[name].pairs)
        return self._measured[key]

    @cached_property
    def governing(self) -> Governing:
        """The pooled floor for flips."""
        return self.governing_for(self.grid.measures[0])

    def governing_for(
        self, measure: Measure, names: Sequence[str] | None = None, models: Collection[str] = ()
    ) -> Governing:
        """The first of `names` that has an MDE: by default, of the floors that may govern."""
        names = names or (self.candidates if _is_whole_sheet(measure) else self.allowed)
        key = measure.name, measure.scope, tuple(names), tuple(models)
        if key not in self._chosen:
            floors = {
                name: self.of(measure, name).own_or_pooled(models)
                for name in (*names, *self.allowed, "order")
            }
            chosen = first_measured(floors[name].governing for name in names)
            noisy = [name for name, floor in floors.items() if floor.too_noisy]
            self._chosen[key] = replace(chosen, too_noisy=noisy)
        return self._chosen[key]

    def _measure(self, name: str) -> Floor:
        grid = self.grid
        match name:
            case "supplied":
                return Floor(name, grid.measures[0], supplied=grid.dataset.supplied_mde)
            case "modal-sampling":
                needs = f"a cell with {FEWEST_RUNS_TO_RESAMPLE} valid runs"
                return Floor(name, grid.measures[0], needs, resampled=_resample(grid))
        needs, pairs = self._pairs(name)
        return Floor(name, grid.measures[0], needs, list(pairs))

    def _pairs(self, name: str) -> tuple[str, Iterable[Pair]]:
        grid = self.grid
        match name:
            case "replicate":
                needs = "two valid runs of one cell at temperature 0"
                return needs, replicate_pairs(grid, left_out(self.arms, name))
            case "order":
                pairs = list(factor_pairs(grid, "order", left_out(self.arms, "order")))
                for other in self.related:
                    pairs += Floors(other)["order"].pairs
                return "valid sheets of one model in two orders", pairs
            case "order-one-sitting":
                order, condition = self["order"], grid.dataset.arm_condition
                own = set(grid.cells)
                return order.needs, (
                    pair
                    for pair in order.pairs
                    if pair.left.cell in own and condition in (None, pair.left.cell.condition)
                )
            case "same-version":
                under = listing(position_conditions(grid), "or") or "a position condition"
                needs = f"two models that declare one version, with valid sheets under {under}"
                return needs, (
                    pair
                    for pair in version_pairs(grid)
                    if {pair.left.cell.model, pair.right.cell.model} != {*self.compared}
                )
            case "snapshot":
                needs = "two dated releases of one model"
                return needs, (pair for pair in self["same-version"].pairs if pair.kind == name)
            case "template":
                needs = "valid sheets of one model in two wordings"
                return needs, factor_pairs(grid, name, left_out(self.arms, name))
            case "grammar":
                needs = "valid sheets of one model with and without a schema"
                return needs, factor_pairs(grid, "constrained", left_out(self.arms, name))
        raise ValueError(f"no floor is called {name}")


def _resample(grid: Grid) -> list[Resampled]:
    found = [
        Resampled(cell, grid.family(cell.model), _modal_resampling(cell))
        for cell in grid.main_cells
        if len(cell.positions) >= FEWEST_RUNS_TO_RESAMPLE
    ]
    return [each for each in found if each.values.size]


def _modal_resampling(cell: Cell) -> Floats:
    return modal_resampling(cell.positions, seed=SEED, by_mean=cell.runs.paired)
