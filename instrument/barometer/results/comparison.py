"""One measured difference, and the one rule for what may be concluded from it."""

from dataclasses import dataclass
from typing import Literal

ALPHA = 0.05
# Sizes and p-values that differ by less than this differ only by rounding.
_ROUNDING = 1e-9

Conclusion = Literal["changed", "unchanged", "unsettled", "not-compared"]
Verdict = Literal["no-pair", "no-floor", "below-floor", "too-few-runs", "own-noise", "movement"]


@dataclass(frozen=True)
class Threshold:
    """What a difference must clear to stand out from a floor."""

    floor: str
    # The size of the floor's noise, such as its 90th percentile. A difference must exceed it.
    noise: float | None = None
    # The minimum detectable effect. A difference must reach it.
    mde: float | None = None

    def is_cleared_by(self, size: float) -> bool:
        exceeds = self.noise is None or abs(size) > self.noise + _ROUNDING
        return exceeds and (self.mde is None or abs(size) >= self.mde - _ROUNDING)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A difference with its 95% interval, its test, its margin and its floor. None is unknown."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    # A difference under this size is too small to matter.
    margin: float | None = None
    floor: Threshold | None = None
    # What is held against the floor, where the floor does not measure the estimate itself.
    size: float | None = None
    p: float | None = None
    # The p of the most extreme outcome that this much data allows.
    smallest_p: float | None = None
    # How many tests share the significance level. A lone result needs p × tests ≤ 0.05.
    tests: float = 1
    # p after a stepwise correction, such as Holm's. Without one, Bonferroni's applies.
    adjusted_p: float | None = None

    @property
    def significant(self) -> bool:
        """Whether the test passes, after correction for the number of tests."""
        if self.p is None:
            return False
        return _passes(self.p * self.tests if self.adjusted_p is None else self.adjusted_p)

    @property
    def testable(self) -> bool:
        """Whether the largest possible difference would have been significant on its own."""
        return self.smallest_p is not None and _passes(self.smallest_p * self.tests)

    @property
    def excludes_zero(self) -> bool | None:
        if self.low is None or self.high is None:
            return None
        return self.low > _ROUNDING or self.high < -_ROUNDING

    @property
    def bound(self) -> float | None:
        """The largest size that the interval leaves open."""
        if self.low is None or self.high is None:
            return None
        return max(abs(self.low), abs(self.high))

    @property
    def within_margin(self) -> bool | None:
        """Whether the whole interval lies under the margin."""
        return None if self.bound is None or self.margin is None else self.bound < self.margin

    @property
    def beyond_margin(self) -> bool:
        """Whether the whole interval lies past the margin, on one side."""
        if self.low is None or self.high is None or self.margin is None:
            return False
        return self.low >= self.margin or self.high <= -self.margin

    @property
    def clears_floor(self) -> bool | None:
        size = self.estimate if self.size is None else self.size
        return None if size is None or self.floor is None else self.floor.is_cleared_by(size)

    @property
    def conclusion(self) -> Conclusion:
        """A failed test never shows that nothing changed: only the margin does. No floor enters."""
        if self.significant:
            return "changed"
        if self.estimate is None and self.size is None:
            return "not-compared"
        return "unchanged" if self.within_margin else "unsettled"

    @property
    def large_but_unsettled(self) -> bool:
        """Whether it reaches the margin with an interval clear of zero, yet fails its test.

        With too little data for an estimate, clearing the floor counts instead.
        """
        if self.conclusion != "unsettled":
            return False
        if self.estimate is None:
            return bool(self.clears_floor)
        return (
            bool(self.excludes_zero)
            and self.margin is not None
            and abs(self.estimate) >= self.margin
        )

    @property
    def verdict(self) -> Verdict:
        """How this one difference compares with its floor, before any correction."""
        if self.estimate is None and self.size is None:
            return "no-pair"
        if self.floor is None:
            return "no-floor"
        if not self.clears_floor:
            return "below-floor"
        if self.p is None or self.smallest_p is None or not _passes(self.smallest_p):
            return "too-few-runs"
        return "movement" if _passes(self.p) and self.excludes_zero is not False else "own-noise"


def _passes(p: float) -> bool:
    return p <= ALPHA + _ROUNDING
