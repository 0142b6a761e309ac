"""Quantiles as order statistics, and the minimum detectable effect (MDE) of a floor."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from barometer.statistics.draws import TOLERANCE

QUANTILE_RULE = (
    "Quantiles are order statistics: the q quantile of n values is sorted[min(n − 1, ⌊q·n⌋)], "
    "counting from 0."
)
FEWEST_PAIRS = 5

Value = TypeVar("Value", str, int, float)


def quantile(values: ArrayLike, percent: int) -> float:
    """`sorted[min(n - 1, int(q n))]`, so the median of an even number is the upper middle one."""
    flat = np.asarray(values, dtype=float).ravel()
    if not flat.size:
        raise ValueError("a quantile needs at least one value")
    return _at(flat, min(flat.size - 1, percent * flat.size // 100))


def median(values: ArrayLike) -> float | None:
    """The order-statistic median, or None for no values."""
    return quantile(values, 50) if np.size(values) else None


@dataclass(frozen=True)
class Detectable:
    mde: float | None
    # The floor's 95th percentile.
    threshold: float | None = None
    # Why there is no MDE.
    reason: str | None = None


def minimum_detectable(
    values: ArrayLike, *, limit: float = math.inf, step: float = 1, pairs: int | None = None
) -> Detectable:
    """The least multiple of `step` that lifts 80% of a floor strictly above its 95th percentile.

    `limit` is the largest change that the instrument can show. `pairs` is the number of pairs
    behind the values, where each was resampled many times.
    """
    flat = np.asarray(values, dtype=float).ravel()
    if (flat.size if pairs is None else pairs) < FEWEST_PAIRS:
        return Detectable(None, reason=f"fewer than {FEWEST_PAIRS} pairs")
    threshold = quantile(flat, 95)
    # At most a fifth may stay behind, so this is the lowest value that has to cross.
    lowest = _at(flat, flat.size // 5)
    mde = (math.floor((threshold - lowest) / step + TOLERANCE) + 1) * step
    if mde > limit + TOLERANCE:
        return Detectable(None, threshold, "too noisy to resolve anything")
    return Detectable(mde, threshold)


def _at(values: np.ndarray, rank: int) -> float:
    return float(np.partition(values, rank)[rank])


def mean_or_none(values: Iterable[float | None]) -> float | None:
    """The mean of the known values, in whatever order they come. With none it is unknown."""
    known = [value for value in values if value is not None]
    return math.fsum(known) / len(known) if known else None


def commonest(values: Iterable[Value | None]) -> Value | None:
    """The commonest known value. A tie goes to the lowest, so that order does not matter."""
    times = Counter(value for value in values if value is not None)
    return max(sorted(times), key=times.__getitem__, default=None)
