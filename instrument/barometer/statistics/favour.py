"""A permutation test within blocks: do the marked values differ from the others in theirs?"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barometer.statistics.draws import permutations
from barometer.statistics.permutation import DRAWS, UNTESTED, Significance, tail_share


def block_contrast_test(
    blocks: Sequence[tuple[ArrayLike, ArrayLike]], *, seed: int, draws: int = DRAWS
) -> Significance:
    """Return a two-sided Monte Carlo test of the mean over blocks of mean(marked) − mean(others).

    Each block is (marked, others). The null distribution shuffles the marks within each block.
    """
    given = [[sorted(np.ravel(side).tolist()) for side in block] for block in blocks]
    usable = sorted(block for block in given if all(block))
    if not usable:
        return UNTESTED
    null, observed = np.zeros(draws), 0.0
    for at, (marked, others) in enumerate(usable):
        weights = np.repeat([1 / len(marked), -1 / len(others)], [len(marked), len(others)])
        values = np.array(marked + others)
        observed += float(values @ weights)
        null += values[_shuffles(seed + at, draws, len(values))] @ weights
    p = tail_share(np.abs(null), abs(observed), exact=False)
    smallest = smallest_block_p((len(marked), len(others)) for marked, others in usable)
    return Significance(observed / len(usable), p, max(smallest, 1 / (draws + 1)), exact=False)


def smallest_block_p(sizes: Iterable[tuple[int, int]]) -> float:
    """Return the smallest two-sided p that shuffling within blocks of these sizes can give.

    It is one over the number of shuffles, or two where every block has equal groups, since the
    most extreme shuffle then ties with its opposite.
    """
    blocks = list(sizes)
    ways = math.prod(math.comb(one + other, one) for one, other in blocks)
    return min(1.0, (2 if all(one == other for one, other in blocks) else 1) / ways)


@lru_cache(maxsize=128)
def _shuffles(seed: int, draws: int, size: int) -> NDArray[np.int16]:
    """Every judge's test uses the same ones, and sorting them is most of the work."""
    return permutations(seed, draws, size).astype(np.int16)
