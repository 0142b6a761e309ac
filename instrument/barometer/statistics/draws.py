"""Random draws that a later NumPy will repeat.

NumPy promises a stable stream only for its bit generators, not for `Generator` methods, and a
published number must be reproducible for ever. So everything here starts from raw bits.
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# One seed for every resampling. A seed taken from a name would make results depend on names.
SEED = 20260830
# Values that differ by less than this are equal: 2/3 reached by two routes must tie.
TOLERANCE = 1e-9


def uniform(seed: int, *shape: int) -> Floats:
    """Numbers strictly between 0 and 1."""
    bits = np.asarray(np.random.PCG64(seed).random_raw(math.prod(shape)), dtype=np.uint64)
    return (((bits >> np.uint64(12)) + 0.5) * 2.0**-52).reshape(shape)


def integers(seed: int, below: int, *shape: int) -> Integers:
    return (uniform(seed, *shape) * below).astype(np.int64)


def permutations(seed: int, draws: int, size: int) -> Integers:
    """One shuffle of `range(size)` in each row."""
    return np.argsort(uniform(seed, draws, size), axis=1, kind="stable")


def resample_counts(seed: int, draws: int, size: int) -> Floats:
    """How often each of `size` things is picked, in each resample with replacement."""
    picks = integers(seed, size, draws, size) + size * np.arange(draws)[:, None]
    return np.bincount(picks.ravel(), minlength=draws * size).reshape(draws, size).astype(float)
