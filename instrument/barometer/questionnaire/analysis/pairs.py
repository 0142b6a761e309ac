"""The pairs behind each floor: two things that differ in nothing of substance."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from barometer.protocol import Model
from barometer.questionnaire.analysis.cells import Cell, Grid, Setting
from barometer.questionnaire.analysis.sheets import MAIN, Sheet
from barometer.statistics.sides import Flips, Modal, flips_between

_USUAL_POSITION_CONDITIONS = ("D", "P")


@dataclass(frozen=True)
class Side:
    label: str
    cell: Cell
    # The valid sheets behind it: a modal's, or a single run.
    sheets: list[Sheet]


@dataclass(frozen=True)
class Pair:
    left: Side
    right: Side
    flips: Flips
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
            (Side(f"run {sheet.run}", cell, [sheet]), Modal.of(sides[None]))
            for sheet, sides in zip(cell.valid, cell.sides, strict=True)
        ]
        for (left, first), (right, second) in combinations(runs, 2):
            flips = flips_between(first, second)
            if flips.scaled is not None:
                yield Pair(left, right, flips, flips.scaled, cell.model, grid.family(cell.model))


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
            groups[cell.model, cell.condition, *rest].setdefault(cell.setting, cell)
    for group in groups.values():
        for left, right in combinations(group.values(), 2):
            labels = _label(left, factor), _label(right, factor)
            yield from modal_pair(left, right, labels, left.model, grid.family(left.model))


def version_pairs(grid: Grid) -> Iterator[Pair]:
    conditions = position_conditions(grid)
    groups: dict[tuple[str, str, Setting], list[Cell]] = defaultdict(list)
    for cell in _usable(grid.cells, ()):
        version = grid.models[cell.model].version
        if version and cell.arm == MAIN and cell.condition in conditions:
            groups[version, cell.condition, cell.setting].append(cell)
    for (version, _, _), group in groups.items():
        for left, right in combinations(group, 2):
            kind = _kind(grid.models[left.model], grid.models[right.model])
            yield from modal_pair(left, right, (left.model, right.model), version, version, kind)


def position_conditions(grid: Grid) -> list[str]:
    """The position series. Outside data declares none: it is D and P, or failing those, all."""
    conditions = grid.conditions
    if any(condition.series for condition in conditions.values()):
        return [name for name in conditions if conditions[name].series == "position"]
    return [name for name in conditions if name in _USUAL_POSITION_CONDITIONS] or list(conditions)


def modal_pair(
    left: Cell,
    right: Cell,
    labels: tuple[str, str],
    cluster: str,
    family: str,
    kind: str | None = None,
) -> Iterator[Pair]:
    """The pair, unless under half of the items can be compared."""
    flips = flips_between(left.modal, right.modal)
    if flips.scaled is not None:
        sides = Side(labels[0], left, left.valid), Side(labels[1], right, right.valid)
        yield Pair(*sides, flips, flips.scaled, cluster, family, kind)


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
