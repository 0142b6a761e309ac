"""The replicate test that an arm must pass before it counts, and the check for misalignment."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from barometer.questionnaire.analysis.cells import FACTORS, Cell, Grid
from barometer.questionnaire.analysis.sheets import MAIN, natural
from barometer.statistics.draws import TOLERANCE, Floats
from barometer.statistics.quantiles import median
from barometer.statistics.sides import pair_distances
from barometer.tables import Column, Row, Table

_MARGIN = 0.05
_SHIFTS = {"back_2": -2, "back_1": -1, "forward_1": 1, "forward_2": 2}


@dataclass(frozen=True)
class ArmTest:
    arm: str
    # The order, template or temperature that sets the arm apart.
    level: str | None
    against: str
    cells: list[Cell]
    length: int
    within: float | None
    other_within: float | None
    across: float | None
    rotated: dict[str, float | None]

    @property
    def name(self) -> str:
        return f"{self.arm} {self.level}" if self.level else self.arm

    @property
    def result(self) -> str:
        if self.within is None or self.other_within is None or self.across is None:
            return "untested"
        swamped = self.within >= self.across / 2 - TOLERANCE
        noisier = far_noisier(self.within, self.other_within, self.length)
        return "disqualified" if swamped and noisier else "passed"

    @property
    def misaligned(self) -> bool | None:
        turned = [value for value in self.rotated.values() if value is not None]
        if self.across is None or not turned:
            return None
        return min(turned) <= self.across - _MARGIN * self.length + TOLERANCE


def far_noisier(spread: float | None, other: float | None, length: int) -> bool:
    """Whether one median distance between runs exceeds twice another by 5% of the items."""
    if spread is None or other is None:
        return False
    return spread >= 2 * other + _MARGIN * length - TOLERANCE


def check_arms(grid: Grid) -> list[ArmTest]:
    """Each arm against the main one, and the main order and template against their rivals."""
    matched: dict[tuple[str, str | None, str], list[tuple[Cell, Cell]]] = defaultdict(list)
    for cell in grid.cells:
        if cell.arm == MAIN:
            continue
        main = grid.main(cell.model, cell.condition)
        matched[cell.arm, _level(cell, cell.arm), "the main arm"].append((cell, main))
        if cell.arm in FACTORS and main.sheets and not grid.dataset.swept:
            matched[cell.arm, _level(main, cell.arm), f"the other {cell.arm}s"].append((main, cell))
    keys = sorted(matched, key=lambda key: (key[0], natural(key[1]), key[2]))
    return [_test(grid, *key, matched[key]) for key in keys]


def left_out(tests: Iterable[ArmTest], floor_arm: str) -> set[Cell]:
    """The cells that a floor may not use. A main cell is barred only where it lost to that arm."""
    return {
        cell
        for test in tests
        if test.result == "disqualified"
        for cell in test.cells
        if cell.arm != MAIN or test.arm == floor_arm
    }


def _level(cell: Cell, arm: str) -> str | None:
    values = [getattr(cell.setting, name, None) for name in arm.split("+")]
    return ", ".join(str(value) for value in values if value is not None) or None


def _test(
    grid: Grid, arm: str, level: str | None, against: str, matched: list[tuple[Cell, Cell]]
) -> ArmTest:
    usable = [(cell, other) for cell, other in matched if cell.valid and other.valid]
    rotated = {
        name: _pooled(pair_distances(_rotate(grid, a, shift), b.positions) for a, b in usable)
        for name, shift in _SHIFTS.items()
    }
    return ArmTest(
        arm,
        level,
        against,
        list(dict.fromkeys(cell for cell, _ in matched)),
        grid.length,
        within=_pooled(cell.within for cell in {cell for cell, _ in usable}),
        other_within=_pooled(other.within for other in {other for _, other in usable}),
        across=_pooled(pair_distances(cell.positions, other.positions) for cell, other in usable),
        rotated=rotated,
    )


def _rotate(grid: Grid, cell: Cell, shift: int) -> Floats:
    """Move each answer along the sheet as it was shown, which is where numbering slips."""
    shown = np.asarray(grid.dataset.orders.get(cell.setting.order or "", range(grid.length)))
    source = np.empty(grid.length, dtype=int)
    source[shown] = shown[(np.arange(grid.length) - shift) % grid.length]
    return cell.positions[:, source]


def _pooled(parts: Iterable[Floats]) -> float | None:
    return median(np.concatenate([[], *parts]))


def arms_table(tests: Sequence[ArmTest]) -> Table:
    columns = [
        Column("name", "Arm"),
        Column("arm", "Kind of arm", shown=False),
        Column("level", "Order or template", shown=False),
        Column("against", "Against"),
        Column("cells", "Cells", "integer", shown=False),
        Column("runs", "Runs", "integer"),
        Column("valid", "Valid", "integer"),
        Column("within", "Within", "number", 1),
        Column("other_within", "Within other", "number", 1),
        Column("across", "Across", "number", 1),
        *(
            Column(f"rotated_{name}", f"{shift:+}".replace("-", "−"), "number", 1)
            for name, shift in _SHIFTS.items()
        ),
        Column("misaligned", "Misaligned", "flag"),
        Column("result", "Result"),
    ]
    notes = [
        "Figures are median flips between single runs. An arm is disqualified, and left out of the "
        "floors, when Within is at least half of Across and also exceeds twice Within other by 5% "
        "of the items.",
        "−2 to +2 give Across again with the arm's answers moved that many items along. A fall of "
        "5% of the items suggests answers filed under the wrong numbers.",
    ]
    if any(test.result == "untested" for test in tests):
        notes.append("An untested arm lacks two valid runs in a cell on one side. It still counts.")
    rows = [_row(test) for test in tests]
    return Table("arms", "Each arm's replicate test", columns, rows, notes, "There are no arms.")


def _row(test: ArmTest) -> Row:
    return {
        **vars(test),
        **{f"rotated_{name}": value for name, value in test.rotated.items()},
        "name": test.name,
        "cells": len(test.cells),
        "runs": sum(len(cell.sheets) for cell in test.cells),
        "valid": sum(len(cell.valid) for cell in test.cells),
        "misaligned": test.misaligned,
        "result": test.result,
    }
