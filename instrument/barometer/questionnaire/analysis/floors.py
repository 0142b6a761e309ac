"""The floors of a dataset, and the one that governs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from barometer.questionnaire.analysis.arms import ArmTest, check_arms, left_out
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.pairs import (
    Pair,
    factor_pairs,
    position_conditions,
    replicate_pairs,
    version_pairs,
)
from barometer.statistics.draws import SEED, TOLERANCE, Floats
from barometer.statistics.quantiles import Detectable, minimum_detectable, quantile
from barometer.statistics.sides import modal_resampling
from barometer.wording import listing

FEWEST_RUNS_TO_RESAMPLE = 4
_UNSTABLE_SHARE = 7 / 62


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
    name: str
    length: int
    # What it would take to measure it.
    needs: str = ""
    pairs: Sequence[Pair] = ()
    # Modal sampling has these in place of pairs.
    resampled: Sequence[Resampled] = ()
    supplied: float | None = None

    @property
    def size(self) -> int:
        return len(self.pairs) + len(self.resampled)

    @cached_property
    def clusters(self) -> list[Floats]:
        groups: dict[str, list[Sequence[float] | Floats]] = defaultdict(list)
        for pair in self.pairs:
            groups[pair.cluster].append([pair.scaled])
        for each in self.resampled:
            groups[each.cell.model].append(each.values)
        return [np.concatenate(group) for group in groups.values()]

    @cached_property
    def values(self) -> Floats:
        return np.concatenate([[], *self.clusters])

    @property
    def families(self) -> list[str]:
        return [pair.family for pair in self.pairs] + [each.family for each in self.resampled]

    @cached_property
    def detectable(self) -> Detectable:
        if self.supplied is not None:
            return Detectable(self.supplied)
        return minimum_detectable(self.values, limit=self.length, pairs=self.size)

    @property
    def mde(self) -> float | None:
        mde = self.detectable.mde
        return int(mde) if mde is not None and mde == int(mde) else mde

    @cached_property
    def provisional(self) -> str | None:
        """Why it should not be leaned on yet."""
        doubts = {
            "every pair is zero": not self.values.any(),
            "from one family": len(set(self.families)) == 1,
        }
        return listing(why for why in doubts if self.size and doubts[why]) or None

    @property
    def ruler(self) -> "Ruler":
        return Ruler(self.name, self.mde, self.provisional)


@dataclass(frozen=True)
class Ruler:
    """The floor that a change is held against. With no MDE, there is none."""

    floor: str | None = None
    mde: float | None = None
    provisional: str | None = None

    def __str__(self) -> str:
        doubt = f"; provisional: {self.provisional}" if self.provisional else ""
        return f"the {self.floor} floor (MDE {self.mde:g}{doubt})"


def first_measured(rulers: Iterable[Ruler]) -> Ruler:
    return next((ruler for ruler in rulers if ruler.mde is not None), Ruler())


@dataclass
class Floors:
    """Each floor is measured when it is first wanted, since drift needs only two or three."""

    grid: Grid
    # Earlier waves that add their pairs to `order`.
    related: Sequence[Grid] = ()
    _measured: dict[str, Floor] = field(default_factory=dict)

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

    @property
    def candidates(self) -> Sequence[str]:
        dataset = self.grid.dataset
        return dataset.governing_floors if dataset.supplied_mde is None else ["supplied"]

    @cached_property
    def governing(self) -> Ruler:
        return first_measured(self[name].ruler for name in self.candidates)

    def _measure(self, name: str) -> Floor:
        grid = self.grid
        match name:
            case "supplied":
                return Floor(name, grid.length, supplied=grid.dataset.supplied_mde)
            case "modal-sampling":
                needs = f"a cell with {FEWEST_RUNS_TO_RESAMPLE} valid runs"
                return Floor(name, grid.length, needs, resampled=_resample(grid))
        needs, pairs = self._pairs(name)
        return Floor(name, grid.length, needs, list(pairs))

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
                return needs, version_pairs(grid)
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
        Resampled(cell, grid.family(cell.model), modal_resampling(cell.sides, seed=SEED))
        for cell in grid.main_cells
        if len(cell.valid) >= FEWEST_RUNS_TO_RESAMPLE
    ]
    return [each for each in found if each.values.size]
