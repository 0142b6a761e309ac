"""Permutation tests: exact where the outcomes can be listed, seeded Monte Carlo otherwise.

SciPy's `permutation_test` draws through methods whose stream NumPy may change, so a published p
could not be recomputed from it. The tests hold the exact results to SciPy's.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from barometer.statistics.draws import TOLERANCE, Floats, permutations, uniform

MOST_EXACT = 20_000
DRAWS = 9_999


@dataclass(frozen=True)
class Significance:
    statistic: float | None
    p: float | None
    # The least p that any outcome could give.
    smallest_p: float | None = None
    exact: bool = True


UNTESTED = Significance(None, None)


def sign_flip_test(differences: ArrayLike, *, seed: int, draws: int = DRAWS) -> Significance:
    """Two-sided: is the mean further from zero than it is with each sign left to a coin?"""
    values = np.asarray(differences, dtype=float).ravel()
    if not values.size:
        return UNTESTED
    total = math.fsum(values)
    # Zeros have no sign to flip.
    null, exact = sign_flipped_sums(values[np.abs(values) > TOLERANCE], seed, draws)
    p = tail_share(null, abs(total), exact=exact)
    smallest = 2.0 ** (1 - values.size) if exact else 1 / (draws + 1)
    return Significance(total / values.size, p, smallest, exact)


def sign_flipped_sums(values: Floats, seed: int, draws: int) -> tuple[Floats, bool]:
    """The size of their sum under each choice of signs, and whether those are all the choices."""
    rows, exact = signs(values.size, seed, draws)
    # Sorted sizes are the same in any order or direction.
    return np.abs(rows @ np.sort(np.abs(values))), exact


@lru_cache(maxsize=16)
def signs(size: int, seed: int, draws: int = DRAWS) -> tuple[Floats, bool]:
    """Rows of 1 and −1, and whether they are all such rows."""
    if exact := 2**size <= MOST_EXACT:
        heads = (np.arange(2**size)[:, None] >> np.arange(size)) & 1 == 1
    else:
        heads = uniform(seed, draws, size) < 0.5
    return np.where(heads, 1.0, -1.0), exact


def tail_share(null: Floats, observed: float, *, exact: bool) -> float:
    """The share at or above what was seen. Monte Carlo counts the observed outcome as a draw.

    An undefined outcome counts as extreme, which can only raise p.
    """
    extra = 0 if exact else 1
    return (int(np.count_nonzero(~(null < observed - TOLERANCE))) + extra) / (len(null) + extra)


@lru_cache(maxsize=32)
def splits(total: int, chosen: int, seed: int) -> tuple[Floats, bool]:
    """Ways to choose a group, as rows of 0 and 1, and whether they are all the ways."""
    exact = math.comb(total, chosen) <= MOST_EXACT
    if exact:
        members = np.array(list(combinations(range(total), chosen)))
    else:
        members = permutations(seed, DRAWS, total)[:, :chosen]
    rows = np.zeros((len(members), total))
    np.put_along_axis(rows, members, 1.0, axis=1)
    rows.flags.writeable = False
    return rows, exact
