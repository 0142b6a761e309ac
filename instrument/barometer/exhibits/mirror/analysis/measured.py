"""One measure of one cell with its test, and the columns that the mirror test's tables share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from barometer.exhibits.comparisons import corrected, q_value, verdict_of
from barometer.exhibits.mirror.analysis.cells import Cell
from barometer.results import Comparison, Threshold
from barometer.statistics.estimates import Estimate
from barometer.tables import Head

BEYOND, WITHIN = "beyond-chance", "within-chance"
UNMEASURED, TOO_FEW_PAIRS, TOO_FEW_RUNS = "not-measured", "too-few-pairs", "too-few-runs"
TESTED_NOTE = (
    "“Chance ±” is the size that 95% of shuffles stay within. The verdict is for that row alone, "
    "and q corrects its p for the number of rows. An interval needs 3 pairs. If it has no width, "
    "every pair gave the same figure, which is not certainty. With under 6 pairs, p cannot reach "
    "0.05."
)

P = Annotated[float | None, Head("p", "p")]
Q = Annotated[
    float | None, Head("q", "p", description="Benjamini–Hochberg, over the table's tests")
]
SmallestP = Annotated[float, Head("Smallest attainable p", "p", shown=False)]
Status = Annotated[str, Head("Status", description="Confirmatory if it was frozen as a hypothesis")]
CouldFind = Annotated[bool, Head("The corrected test could have found it", shown=False)]


@dataclass(frozen=True)
class CellRow:
    model: Annotated[str, Head("Model")]
    instruction: Annotated[str, Head("Instruction")]


@dataclass(frozen=True)
class TestColumns:
    pairs: Annotated[int, Head("Pairs", description="A claim with no pair counts as one")]
    value: Annotated[float | None, Head("Difference", "signed")]
    low: Annotated[float | None, Head("95% from", "signed")]
    high: Annotated[float | None, Head("to", "signed")]
    chance: Annotated[
        float | None, Head("Chance ±", description="95% of shuffles stay within this")
    ]
    p: P
    q: Q
    verdict: Annotated[str, Head("Verdict")]
    conclusion: str
    status: Status
    smallest_p: SmallestP
    could_find: CouldFind


@dataclass(frozen=True)
class TestRow(TestColumns, CellRow):
    pass


@dataclass(frozen=True)
class Measured:
    cell: Cell
    # The test on its own, and after correction for the other tests of its table.
    alone: Comparison
    comparison: Comparison
    pairs: int
    confirmatory: bool

    @property
    def status(self) -> str:
        return "confirmatory" if self.confirmatory else "exploratory"

    def columns(self) -> TestColumns:
        found = self.comparison
        return TestColumns(
            pairs=self.pairs,
            value=found.estimate,
            low=found.low,
            high=found.high,
            chance=found.floor.noise if found.floor else None,
            p=found.p,
            q=q_value(found),
            verdict=verdict_name(self.alone),
            conclusion=found.conclusion,
            status=self.status,
            smallest_p=self.alone.smallest_p or 1.0,
            could_find=found.testable,
        )

    def row(self) -> TestRow:
        return TestRow(*self.cell.name, **vars(self.columns()))


def measured(
    cell: Cell, estimate: Estimate, margin: float | None = None, confirmatory: bool = False
) -> Measured:
    """Return the estimate as a test that has not yet been corrected."""
    chance = estimate.critical_value
    alone = Comparison(
        estimate=estimate.value,
        low=estimate.low,
        high=estimate.high,
        margin=margin,
        floor=None if chance is None else Threshold("chance", chance),
        p=estimate.p,
        smallest_p=estimate.smallest_p,
    )
    return Measured(cell, alone, alone, estimate.clusters, confirmatory)


def corrected_together(tests: Sequence[Measured]) -> list[Measured]:
    family = corrected([each.alone for each in tests], testable_only=True)
    return [replace(each, comparison=found) for each, found in zip(tests, family, strict=True)]


def verdict_name(comparison: Comparison, too_few: str = TOO_FEW_PAIRS) -> str:
    """Return the shared verdict under this study's name."""
    # This study's floor is the test's own null distribution, so it sets no further threshold.
    verdict = verdict_of(replace(comparison, floor=Threshold("chance")))
    names = {"no-pair": UNMEASURED, "too-few-runs": too_few, "own-noise": WITHIN}
    return names.get(verdict, BEYOND)
