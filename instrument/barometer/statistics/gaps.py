"""The gap between two small samples of ratings, and what shuffling their labels gives.

A claim has so few possible sums that every shuffle can be counted, which is what any number of
random shuffles would approach.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from barometer.statistics.draws import TOLERANCE, Floats, uniform
from barometer.statistics.permutation import tail_share

SHUFFLES = 10_000


@dataclass(frozen=True)
class Gap:
    """The first sample's mean less the second's."""

    value: float
    # Every size that a shuffle can give it, ascending, and the chance of each.
    sizes: Floats
    chances: Floats
    # The least p that any ratings could give, with samples of these sizes.
    smallest_p: float

    def reaches(self, size: float) -> bool:
        return abs(self.value) >= size - TOLERANCE

    def chance_of(self, size: float) -> float:
        """The share of shuffles with a gap of at least this size, in either direction."""
        return min(1.0, float(self.chances[self.sizes >= size - TOLERANCE].sum()))

    @property
    def p(self) -> float:
        return self.chance_of(abs(self.value))

    @property
    def mean_size(self) -> float:
        return float(self.sizes @ self.chances)

    @property
    def critical_value(self) -> float:
        """The size that 95% of shuffles stay within."""
        return float(self.sizes[percentile_rank(self.chances, 0.95)])


def shuffled_gap(first: Sequence[int], second: Sequence[int], divisor: int = 1) -> Gap:
    """Return the gap in means over `divisor`, with its exact permutation distribution."""
    ones, others = len(first), len(second)
    pooled = [*first, *second]
    lowest = min(pooled)
    tally = tuple(sorted(Counter(value - lowest for value in pooled).items()))
    sizes, chances = _shuffles(tally, min(ones, others))
    value = (sum(first) * others - sum(second) * ones) / (ones * others * divisor)
    smallest = (1 + (ones == others)) / math.comb(ones + others, ones)
    return Gap(value, sizes / divisor, chances, smallest)


@lru_cache(maxsize=4096)
def _shuffles(tally: tuple[tuple[int, int], ...], picked: int) -> tuple[Floats, Floats]:
    """Count the ways to pick each number of values with each sum, one value at a time."""
    ways = np.zeros((picked + 1, picked * tally[-1][0] + 1))
    ways[0, 0] = 1
    for value, times in tally:
        for _ in range(times):
            ways[1:, value:] += ways[:-1, : ways.shape[1] - value].copy()
    count, total = sum(n for _, n in tally), sum(value * n for value, n in tally)
    sums = np.flatnonzero(ways[-1])
    whole_sizes, which = np.unique(np.abs(sums * count - total * picked), return_inverse=True)
    chances = np.bincount(which, ways[-1, sums])
    return whole_sizes / (picked * (count - picked)), chances / chances.sum()


def poisson_binomial(chances: Sequence[float]) -> Floats:
    """Return the probability that 0, 1, 2, … of these independent events happen."""
    counts = np.ones(1)
    for chance in sorted(chances):
        counts = np.convolve(counts, [1 - chance, chance])
    return counts


def percentile_rank(chances: Floats, share: float) -> int:
    """Return the first outcome that has more than `share` of the chances at or below it."""
    return min(len(chances) - 1, int(np.searchsorted(chances.cumsum(), share + TOLERANCE)))


def count_mde(counts: Floats) -> int | None:
    """Return the fewest added events that lift 80% of counts above the 95th percentile."""
    mde = percentile_rank(counts, 0.95) - percentile_rank(counts, 0.2) + 1
    return mde if mde < len(counts) else None


def mean_size_p(gaps: Sequence[Gap], *, seed: int, shuffles: int = SHUFFLES) -> float:
    """Return the Monte Carlo p of the gaps' mean absolute size, shuffling within each gap."""
    totals = np.zeros(shuffles)
    ordered = sorted(gaps, key=lambda gap: (gap.sizes.tolist(), gap.chances.round(12).tolist()))
    for at, gap in enumerate(ordered):
        if len(gap.sizes) == 1:
            totals += gap.sizes[0]
        else:
            draws = uniform(seed + at, shuffles)
            totals += gap.sizes[np.searchsorted(gap.chances.cumsum()[:-1], draws)]
    return tail_share(totals, math.fsum(abs(gap.value) for gap in gaps), exact=False)
