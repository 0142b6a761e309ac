"""A mean over clusters, with its interval, its test and how far chance alone reaches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from barometer.statistics.bootstrap import cluster_interval, mean_interval
from barometer.statistics.draws import TOLERANCE, Floats, permutations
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
    reach: float | None = None
    clusters: int = 0
    # Whether any outcome at all could give p ≤ 0.05.
    testable: bool = False


def signed_mean(clusters: Clusters, *, seed: int) -> Estimate:
    """The mean of all values. The interval resamples clusters; the test flips each one's sign."""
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
        reach=_reach(null),
        clusters=len(means),
        testable=2.0 ** (1 - len(means)) <= ALPHA,
    )


def group_difference(first: Sequence[float], second: Sequence[float], *, seed: int) -> Estimate:
    """The difference of two groups' means, where nothing pairs their members."""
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
    testable = (1 + (few == many)) / math.comb(few + many, few) <= ALPHA
    p = tail_share(null, abs(value), exact=exact)
    return Estimate(value, low, high, p, _reach(null), len(values), testable)


def correlation(one: Sequence[float], other: Sequence[float], *, seed: int) -> Estimate:
    """Pearson's r, tested by shuffling one of the two. Undefined where either is constant."""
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
    return Estimate(value, None, None, p, _reach(null), len(one), len(one) > 3)


def detectable_mean(spread: float, clusters: int) -> float | None:
    """The mean that a two-sided 5% test finds 80% of the time, given the clusters' spread."""
    if 2.0 ** (1 - clusters) > ALPHA or spread < TOLERANCE:
        return None
    quantiles = _student(1 - ALPHA / 2, clusters - 1) + _student(0.8, clusters - 1)
    return quantiles * spread / math.sqrt(clusters)


def cluster_means(clusters: Clusters) -> Floats:
    return np.array([math.fsum(each) / len(each) for each in clusters])


def _student(share: float, freedom: int) -> float:
    """Student's quantile by its series, within 0.1% from 5 degrees.

    SciPy's exact one would change the fourth digit of every published mirror MDE.
    """
    z = NormalDist().inv_cdf(share)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return math.fsum(term / freedom**power for power, term in enumerate(terms))


def _reach(null: Floats) -> float:
    rank = min(len(null) - 1, int((1 - ALPHA) * len(null)))
    return float(np.partition(null, rank)[rank])


@lru_cache(maxsize=2)
def _orders(size: int, seed: int) -> np.ndarray:
    return permutations(seed, SHUFFLES, size)
