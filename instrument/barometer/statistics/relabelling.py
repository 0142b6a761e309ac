"""The two-sample permutation test, over one stratum or several.

Units are relabelled only within their own stratum, and the strata's statistics are summed.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from barometer.statistics.draws import SEED, TOLERANCE, Floats, integers, permutations
from barometer.statistics.permutation import MOST_EXACT, UNTESTED, Significance, splits
from barometer.statistics.sides import Flags

# Draws come in batches, and stop once so many reach the observed statistic that p is plain.
# Only a very small p needs them all.
_BATCHES = (999, 9_000, *[10_000] * 9)
_ENOUGH_AS_EXTREME = 25
# How many batches to allow where p meets no correction, and where it does.
QUICK, THOROUGH = 2, len(_BATCHES)


class Stratum(NamedTuple):
    # Gives a value for each row of 0s and 1s that marks one group. Swapping the groups must not
    # change it, and larger is more extreme.
    statistic: Callable[[Floats], Floats]
    # Marks the units of the first group. Their order must not depend on their group.
    first: Flags

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of units, and the number in the smaller group."""
        first = int(self.first.sum())
        return len(self.first), min(first, len(self.first) - first)


def relabelling_test(strata: Sequence[Stratum], batches: int = QUICK) -> Significance:
    """Exact where there are at most 20,000 relabellings, and seeded Monte Carlo otherwise."""
    strata = [each for each in strata if each.sizes[1] >= 2]
    if not strata:
        return UNTESTED
    observed = math.fsum(each.statistic(each.first[None].astype(float))[0] for each in strata)
    listed = [
        each.statistic(splits(*each.sizes, SEED)[0]) if _ways(each) <= MOST_EXACT else None
        for each in strata
    ]
    smallest = math.prod(_smallest_exact_p(*each.sizes) for each in strata)
    if math.prod(map(_ways, strata)) <= MOST_EXACT:
        null = reduce(np.add.outer, (each for each in listed if each is not None))
        return Significance(observed, float(np.mean(null >= observed - TOLERANCE)), smallest)
    # The observed labelling counts as a draw.
    as_extreme = draws = 1
    for batch, size in enumerate(_BATCHES[:batches]):
        null = np.zeros(size)
        for at, (stratum, values) in enumerate(zip(strata, listed, strict=True)):
            seed = SEED + at * THOROUGH + batch
            if values is None:
                null += stratum.statistic(_drawn(*stratum.sizes, size, seed).astype(float))
            else:
                null += values[integers(seed, len(values), size)]
        as_extreme += int(np.count_nonzero(null >= observed - TOLERANCE))
        draws += size
        if as_extreme >= _ENOUGH_AS_EXTREME:
            break
    smallest = max(smallest, 1 / (1 + sum(_BATCHES[:batches])))
    return Significance(observed, max(as_extreme / draws, smallest), smallest, exact=False)


def smallest_p(runs: int, strata: int = 1) -> float:
    """The least p of a thorough test with this many runs in each group."""
    return max(_smallest_exact_p(2 * runs, runs) ** strata, 1 / (1 + sum(_BATCHES)))


def _ways(stratum: Stratum) -> int:
    return math.comb(*stratum.sizes)


def _smallest_exact_p(total: int, chosen: int) -> float:
    """Equal groups tie with their own mirror image."""
    return (2 if total == 2 * chosen else 1) / math.comb(total, chosen)


@lru_cache(maxsize=64)
def _drawn(total: int, chosen: int, draws: int, seed: int) -> Flags:
    return permutations(seed, draws, total) < chosen
