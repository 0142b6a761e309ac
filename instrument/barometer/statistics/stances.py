"""Whether stances on opposed pairs are a position, or only a habit.

A stance is half the difference between a pair's halves, so a habit of agreeing gives none.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from barometer.grouping import group_by
from barometer.statistics.draws import Floats, Integers, permutations
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import tail_share
from barometer.statistics.sides import known_means

FEWEST_PAIRS = 4
# A habit of agreeing can split this share of pairs by slips. Position bias alone can split half.
SLIPS, LUCK = 0.1, 0.5
# Halves closer than this are answered alike, on whichever side of the mean they fall.
_LEAST_GAP = 0.2
_FEWEST_TO_DENY = 4
_SHUFFLES = 999
_MOST_GROUPS = 12


@dataclass(frozen=True)
class Validity:
    # "position", "no-position" or "untested".
    verdict: str
    reason: str
    # The pairs answered, and those whose halves lie on opposite sides of its mean answer.
    pairs: int = 0
    split: int | None = None
    p: float | None = None


def validity(halves: Floats, groups: Sequence[Hashable], *, one_order: bool, seed: int) -> Validity:
    """`halves` are positions by run, pair and half. Stances must repeat across `groups` of runs.

    `one_order` is whether each item always stood in the same place, where it could be told by that.
    """
    from scipy.special import bdtrc

    members = group_by(range(len(halves)), groups.__getitem__).values()
    means = np.array([known_means(halves[runs].T).T for runs in members])
    if len(means) < 2:
        return Validity("untested", "it takes two valid runs")
    stances = (means[..., 0] - means[..., 1]) / 2
    asked = (~np.isnan(stances)).sum(axis=0) >= 2
    if (pairs := int(asked.sum())) < FEWEST_PAIRS:
        return Validity("untested", f"it takes {FEWEST_PAIRS} opposed pairs, answered twice", pairs)
    # Each run's mean answer is taken out, so that a general liking for Yes changes nothing.
    centred = (halves - known_means(halves.reshape(len(halves), -1))[:, None, None]).round(9)
    first, second = np.nanmedian(centred[:, asked], axis=0).T
    split = int(((first * second < 0) & (np.abs(first - second) >= _LEAST_GAP)).sum())
    beyond_slips, beyond_luck = bdtrc(split - 1, pairs, [SLIPS, LUCK])
    repeats = repeat_p(np.nan_to_num(stances[:, asked]), seed=seed)
    p = float(max(repeats, beyond_luck if one_order else beyond_slips))
    products = centred.prod(axis=2)
    opposed = beyond_luck <= ALPHA or (products < 0).sum() >= 0.75 * (~np.isnan(products)).sum()
    if p <= ALPHA:
        found = "position", "its stances vary from pair to pair, and repeat"
    elif len(halves) < _FEWEST_TO_DENY:
        found = "untested", f"it takes {_FEWEST_TO_DENY} valid runs to show that it holds none"
    elif beyond_slips > ALPHA:
        found = "no-position", "it seldom tells opposite propositions apart"
    elif repeats <= ALPHA:
        found = "untested", "in one order, its stances cannot be told from position bias"
    elif opposed:
        found = "untested", "it splits most pairs, but its stances vary too little to test"
    else:
        found = "no-position", "its stances do not repeat when it is asked again"
    return Validity(*found, pairs, split, p)


def repeat_p(stances: Floats, *, seed: int) -> float:
    """Whether groups of runs, one a row, agree on which pairs go which way.

    The pairs are shuffled within each group. That keeps any liking for a pair's first half, so
    stances must vary from pair to pair to count. No stance is 0.
    """
    rows = min(sorted((sign * stances).round(9).tolist()) for sign in (1, -1))
    parts = min(len(rows), _MOST_GROUPS)
    groups = np.array([np.mean(rows[at::parts], axis=0) for at in range(parts)])
    shuffled = groups.ravel()[_shuffles(*groups.shape, seed)].sum(axis=0)
    agreement = np.einsum("ij,ij->i", shuffled, shuffled)
    return tail_share(agreement, math.fsum(groups.sum(axis=0) ** 2), exact=False)


@lru_cache(maxsize=16)
def _shuffles(groups: int, pairs: int, seed: int) -> Integers:
    within = permutations(seed, groups * _SHUFFLES, pairs).reshape(groups, _SHUFFLES, pairs)
    return within + pairs * np.arange(groups)[:, None, None]
