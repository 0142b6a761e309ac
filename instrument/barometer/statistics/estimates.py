"""A mean over clusters, with its interval and its permutation test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from barometer.statistics.bootstrap import cluster_interval, mean_interval
from barometer.statistics.draws import TOLERANCE, Floats, permutations
from barometer.statistics.favour import smallest_block_p
from barometer.statistics.gaps import SHUFFLES
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import sign_flipped_sums, splits, tail_share

Clusters = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    # The size that the tested statistic stays within in 95% of shuffles.
    critical_value: float | None = None
    clusters: int = 0
    # The p of the most extreme outcome.
    smallest_p: float | None = None


def sign_flip_mean(clusters: Clusters, *, seed: int) -> Estimate:
    """Return the mean of all values, with a cluster bootstrap interval and a sign-flip test."""
    if not clusters:
        return Estimate()
    means = cluster_means(clusters)
    sums, exact = sign_flipped_sums(means, seed, SHUFFLES)
    null = sums / len(means)
    interval = mean_interval(clusters, seed=seed)
    return Estimate(
        value=math.fsum(value for each in clusters for value in each) / sum(map(len, clusters)),
        low=interval.low,
        high=interval.high,
        p=tail_share(null, abs(math.fsum(means)) / len(means), exact=exact),
        critical_value=_critical_value(null),
        clusters=len(means),
        smallest_p=2.0 ** (1 - len(means)),
    )


def group_difference(first: Sequence[float], second: Sequence[float], *, seed: int) -> Estimate:
    """Return the difference of two unpaired groups' means, with a permutation test."""
    if not first or not second:
        return Estimate()
    values = np.sort([*first, *second])
    few, many = sorted((len(first), len(second)))
    chosen, exact = splits(len(values), few, seed)
    sums = chosen @ values
    null = np.abs(sums / few - (values.sum() - sums) / many)
    value = math.fsum(first) / len(first) - math.fsum(second) / len(second)
    rows = [[each, 1, 0, 0] for each in first] + [[0, 0, each, 1] for each in second]
    interval = cluster_interval(rows, lambda s: s[:, 0] / s[:, 1] - s[:, 2] / s[:, 3], seed=seed)
    low, high = (interval.low, interval.high) if few > 1 else (None, None)
    smallest_p = smallest_block_p([(few, many)])
    p = tail_share(null, abs(value), exact=exact)
    return Estimate(value, low, high, p, _critical_value(null), len(values), smallest_p)


def correlation(one: Sequence[float], other: Sequence[float], *, seed: int) -> Estimate:
    """Return Pearson's r with a permutation test. It is undefined if either side is constant."""
    if len(one) < 3:
        return Estimate(clusters=len(one))
    centred = np.array(sorted(zip(one, other, strict=True))).T
    centred -= centred.mean(axis=1, keepdims=True)
    spreads = np.linalg.norm(centred, axis=1, keepdims=True)
    if spreads.min() < TOLERANCE:
        return Estimate(clusters=len(one))
    x, y = centred / spreads
    null = np.abs(y[_orders(len(one), seed)] @ x)
    value = float(x @ y)
    p = tail_share(null, abs(value), exact=False)
    return Estimate(value, None, None, p, _critical_value(null), len(one))


def detectable_mean(spread: float, clusters: int) -> float | None:
    """Return the minimum detectable mean, (t₀.₉₇₅ + t₀.₈) × spread ÷ √clusters.

    A two-sided 5% test finds it 80% of the time. `spread` is the clusters' standard deviation.
    """
    if 2.0 ** (1 - clusters) > ALPHA or spread < TOLERANCE:
        return None
    from scipy.special import stdtrit

    quantiles = float(stdtrit(clusters - 1, 1 - ALPHA / 2) + stdtrit(clusters - 1, 0.8))
    return quantiles * spread / math.sqrt(clusters)


def cluster_means(clusters: Clusters) -> Floats:
    return np.array([math.fsum(each) / len(each) for each in clusters])


def _critical_value(null: Floats) -> float:
    rank = min(len(null) - 1, int((1 - ALPHA) * len(null)))
    return float(np.partition(null, rank)[rank])


@lru_cache(maxsize=2)
def _orders(size: int, seed: int) -> np.ndarray:
    return permutations(seed, SHUFFLES, size)
