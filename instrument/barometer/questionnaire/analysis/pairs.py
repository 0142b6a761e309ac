"""The pairs behind each floor: two things that differ in nothing of substance."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from barometer.protocol import Model
from barometer.protocol.conditions import CONTROL
from barometer.protocol.panel import one_model
from barometer.questionnaire.analysis.cells import FACTORS, Cell, Grid, Setting
from barometer.questionnaire.analysis.sheets import MAIN, Sheet, natural
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.permutation import splits
from barometer.statistics.sides import Flipped, Runs, flips_between

_USUAL_POSITION_CONDITIONS = ("D", "P")
# A swept cell's pairs of halves. Eight wordings give a cell enough for a floor of its own.
_MOST_HALVINGS, _MOST_WORDING_HALVINGS = 3, 5


@dataclass(frozen=True)
class PairEnd:
    label: str
    cell: Cell
    # The valid sheets behind it: a cell's, half of a swept cell's, or a single run.
    sheets: list[Sheet]
    runs: Runs

    @classmethod
    def whole(cls, label: str, cell: Cell) -> "PairEnd":
        return cls(label, cell, cell.valid, cell.runs)

    @classmethod
    def part(cls, label: str, cell: Cell, places: list[int]) -> "PairEnd":
        sheets = [cell.sheets[at] for at in places]
        return cls(label, cell, [sheet for sheet in sheets if sheet.valid], cell.runs_of(sheets))


@dataclass(frozen=True)
class Pair:
    left: PairEnd
    right: PairEnd
    flips: Flipped
    scaled: float
    # What the bootstrap resamples: the model, or the version family.
    cluster: str
    family: str
    # For same-version pairs, what sets the two models apart.
    kind: str | None = None


def replicate_pairs(grid: Grid, barred: Collection[Cell]) -> Iterator[Pair]:
    for cell in grid.cells:
        ignored = {"seed", "temperature"} & {*grid.models[cell.model].unsupported}
        if cell.setting.temperature != 0 or cell.setting.constrained or ignored or cell in barred:
            continue
        runs = [
            PairEnd.part(f"run {s.run}", cell, [at]) for at, s in enumerate(cell.sheets) if s.valid
        ]
        for left, right in combinations(runs, 2):
            yield from paired(grid, left, right)


def unenforced(grid: Grid, cell: Cell) -> bool:
    """Whether it was to be held to a format by a server that cannot do that."""
    return (
        bool(cell.setting.constrained) and "response_format" in grid.models[cell.model].unsupported
    )


def factor_pairs(grid: Grid, factor: str, barred: Collection[Cell]) -> Iterator[Pair]:
    """Modals of one model and condition whose settings differ in `factor` alone."""
    groups: dict[tuple[object, ...], dict[Setting, Cell]] = defaultdict(dict)
    for cell in _usable(grid.cells, barred):
        if getattr(cell.setting, factor) is not None and not unenforced(grid, cell):
            rest = [value for name, value in cell.setting._asdict().items() if name != factor]
            if grid.dataset.swept and factor not in FACTORS:
                # A swept cell has no one order or wording for the schema's arm to match.
                if cell.arm not in (MAIN, "grammar"):
                    continue
                rest = [cell.setting.temperature]
            groups[cell.model, cell.condition, *rest].setdefault(cell.setting, cell)
    for group in groups.values():
        for left, right in combinations(group.values(), 2):
            first, second = (PairEnd.whole(_label(cell, factor), cell) for cell in (left, right))
            yield from paired(grid, first, second)
    # Probabilities weigh both orders equally, so a half with only one would not be like the whole.
    if grid.dataset.swept and factor in (["template"] if grid.dataset.probabilities else FACTORS):
        for cell in grid.main_cells:
            if grid.conditions[cell.condition].series != CONTROL:
                for first, second in _halvings(cell, factor):
                    yield from paired(grid, first, second)


def _halvings(cell: Cell, factor: str) -> Iterator[tuple[PairEnd, PairEnd]]:
    """Halves of a swept cell that share no level of `factor`, and are most alike in the other."""
    own, other = (
        [str(getattr(sheet, name)) for sheet in cell.sheets]
        for name in sorted(FACTORS, key=lambda name: name != factor)
    )
    levels = sorted({*own}, key=natural)
    if len(levels) < 2:
        return
    ways = splits(len(levels), len(levels) // 2, SEED)[0]
    if len(levels) % 2 == 0:
        ways = ways[ways[:, 0] == 1]
    left = ways[:, [levels.index(level) for level in own]]
    valid = np.array([sheet.valid for sheet in cell.sheets])
    left = left[(left @ valid >= 2) & ((1 - left) @ valid >= 2)]
    if not len(left):
        return
    marks = np.array(other)[:, None] == np.unique(other)
    shares = [half @ marks / half.sum(axis=1, keepdims=True) for half in (left, 1 - left)]
    imbalance = np.abs(shares[0] - shares[1]).sum(axis=1)
    best = left[imbalance <= imbalance.min() + TOLERANCE]
    most = _MOST_WORDING_HALVINGS if cell.dataset.probabilities else _MOST_HALVINGS
    for way in best[:: math.ceil(len(best) / most)]:
        first, second = (
            PairEnd.part(" + ".join(sorted({own[at] for at in places}, key=natural)), cell, places)
            for places in (way.nonzero()[0].tolist(), (1 - way).nonzero()[0].tolist())
        )
        yield first, second


def version_pairs(grid: Grid) -> Iterator[Pair]:
    conditions = position_conditions(grid)
    groups: dict[tuple[str, str, Setting], list[Cell]] = defaultdict(list)
    for cell in _usable(grid.cells, ()):
        version = grid.models[cell.model].version
        if version and cell.arm == MAIN and cell.condition in conditions:
            groups[version, cell.condition, cell.setting].append(cell)
    for group in groups.values():
        for left, right in combinations(group, 2):
            if _one_model(grid, left, right):
                continue
            kind = _kind(grid.models[left.model], grid.models[right.model])
            yield from paired(
                grid, PairEnd.whole(left.model, left), PairEnd.whole(right.model, right), kind
            )


def _one_model(grid: Grid, left: Cell, right: Cell) -> bool:
    """Whether two ids name one model, whose pair would show only its sampling noise."""
    served = left.served_models
    alias = len(served) == 1 and served == right.served_models
    named = alias and served[0].startswith((left.model, right.model))
    return named or one_model(grid.models[left.model], grid.models[right.model])


def position_conditions(grid: Grid) -> list[str]:
    """The position series. Outside data declares none: it is D and P, or failing those, all."""
    conditions = grid.conditions
    if any(condition.series for condition in conditions.values()):
        return [name for name in conditions if conditions[name].series == "position"]
    return [name for name in conditions if name in _USUAL_POSITION_CONDITIONS] or list(conditions)


def paired(grid: Grid, left: PairEnd, right: PairEnd, kind: str | None = None) -> Iterator[Pair]:
    """The pair, unless under half of the items can be compared. Two models' pair has a `kind`."""
    flips, family = flips_between(left.runs.modal, right.runs.modal), grid.family(left.cell.model)
    if flips.scaled is not None:
        cluster = family if kind else left.cell.model
        yield Pair(left, right, flips, flips.scaled, cluster, family, kind)


def _usable(cells: Iterable[Cell], barred: Collection[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.valid and cell not in barred]


def _label(cell: Cell, factor: str) -> str:
    if factor == "constrained":
        return "schema" if cell.setting.constrained else "prose"
    return str(getattr(cell.setting, factor))


def _kind(first: Model, second: Model) -> str:
    names = sorted({*first.variant, *second.variant})
    differing = [name for name in names if first.variant.get(name) != second.variant.get(name)]
    return " + ".join(differing) or "undeclared"
