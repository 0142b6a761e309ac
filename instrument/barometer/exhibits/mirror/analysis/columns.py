"""The columns, and the parts of rows, that the mirror test's tables share."""

from barometer.exhibits.absence import could_find
from barometer.statistics.estimates import Estimate
from barometer.statistics.multiplicity import ALPHA, benjamini_hochberg
from barometer.tables import Column, Row

CELL = (Column("model", "Model"), Column("instruction", "Instruction"))
P = Column("p", "p", "p")
Q = Column("q", "q", "p", description="Benjamini–Hochberg, over the table's tests")
SMALLEST_P = Column("smallest_p", "Smallest attainable p", "p", shown=False)
VERDICT = Column("verdict", "Verdict")
STATUS = Column("status", "Status", description="Confirmatory if it was frozen as a hypothesis")
# What follows the value of an estimate.
TESTED = (
    Column("low", "95% from", "signed"),
    Column("high", "to", "signed"),
    Column("chance", "Chance ±", "number", description="95% of shuffles stay within this"),
    P,
    Q,
    VERDICT,
    STATUS,
    SMALLEST_P,
)
PAIRS = Column("pairs", "Pairs", "integer", description="A claim with no pair counts as one")

BEYOND, WITHIN = "beyond-chance", "within-chance"
UNMEASURED, TOO_FEW_PAIRS, TOO_FEW_RUNS = "not-measured", "too-few-pairs", "too-few-runs"
TESTED_NOTE = (
    "Chance ± is what 95% of shuffles stay within. An empty interval has under 3 pairs behind it, "
    "and one with no width means that every pair gave the same figure, which is not certainty. "
    "Under 6 pairs, no outcome could reach p ≤ 0.05."
)


def verdict_of(p: float | None, smallest_p: float | None, too_few: str = TOO_FEW_PAIRS) -> str:
    if p is None:
        return UNMEASURED
    if not could_find(smallest_p, 1, ALPHA):
        return too_few
    return BEYOND if p <= ALPHA + 1e-12 else WITHIN


def tested(estimate: Estimate, key: str = "value", smallest_p: float | None = None) -> Row:
    """`smallest_p` is for any test but that of flipping each pair's sign."""
    smallest_p = smallest_p or min(1.0, 2.0 ** (1 - estimate.clusters))
    return {
        key: estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "chance": estimate.reach,
        "p": estimate.p,
        "pairs": estimate.clusters,
        "verdict": verdict_of(estimate.p, smallest_p),
        "smallest_p": smallest_p,
        "status": "exploratory",
    }


def with_q(rows: list[Row]) -> list[Row]:
    """A row that could never have been significant is no test, and costs the others nothing."""
    p_values = [row["p"] if row["verdict"] in (BEYOND, WITHIN) else None for row in rows]
    return [row | {"q": q} for row, q in zip(rows, benjamini_hochberg(p_values), strict=True)]
