"""95% intervals from resampling whole clusters.

Clusters are put in order of their content first, so neither names nor row order can matter.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from barometer.statistics.draws import TOLERANCE, Floats, resample_counts, uniform

DRAWS = 2000
FEWEST_CLUSTERS = 3
_TAIL = 0.025


@dataclass(frozen=True)
class Interval:
    low: float | None
    high: float | None
    # Why there is no interval, or why it has no width.
    reason: str | None = None


_TOO_FEW = Interval(None, None, f"fewer than {FEWEST_CLUSTERS} clusters")


def cluster_interval(
    clusters: ArrayLike, statistic: Callable[[Floats], Floats], *, seed: int, draws: int = DRAWS
) -> Interval:
    """An interval for any function of sums.

    `clusters` has a row of additive figures for each cluster. `statistic` gets their sums, a row
    for each resample, and returns a value for each row; NaN leaves that resample out.
    """
    rows = np.asarray(clusters, dtype=float)
    if len(rows) < FEWEST_CLUSTERS:
        return _TOO_FEW
    rows = _in_order(rows.reshape(len(rows), -1))
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic(resample_counts(seed, draws, len(rows)) @ rows)
    return _percentiles(values, len(rows))


def ratio_interval(
    totals: ArrayLike, sizes: ArrayLike, *, seed: int, draws: int = DRAWS
) -> Interval:
    """An interval for `sum(totals) / sum(sizes)`. Negating the totals mirrors it exactly."""
    rows, sign = _oriented(totals, sizes)
    return cluster_interval(
        rows, lambda sums: sign * sums[:, 0] / sums[:, 1], seed=seed, draws=draws
    )


def mean_interval(clusters: Sequence[ArrayLike], *, seed: int, draws: int = DRAWS) -> Interval:
    """An interval for the mean of all values. A cluster is an array of values, or one value."""
    totals = [math.fsum(np.asarray(cluster, dtype=float).ravel()) for cluster in clusters]
    return ratio_interval(totals, [np.size(each) for each in clusters], seed=seed, draws=draws)


def rate_interval(
    totals: ArrayLike, sizes: ArrayLike, *, seed: int, lowest: float = 0, draws: int = DRAWS
) -> Interval:
    """An interval for a rate between `lowest` and 1 that holds when events are rare.

    Plain resampling cannot imagine a kind of cluster that it never saw, so no refusals would give
    0% to 0%. This bootstrap draws Dirichlet weights and adds one cluster of average size at the
    extreme that each bound faces. With all-or-nothing clusters it is Clopper–Pearson's interval.
    """
    rows = _in_order(_occupied(totals, sizes))
    if len(rows) < FEWEST_CLUSTERS:
        return _TOO_FEW
    weights = -np.log(uniform(seed, draws, len(rows) + 1))
    total, size = (weights[:, 1:] @ rows).T
    unseen = weights[:, 0] * rows[:, 1].mean()
    cut = int(_TAIL * draws)
    low = np.sort((total + lowest * unseen) / (size + unseen))[cut]
    high = np.sort((total + unseen) / (size + unseen))[-1 - cut]
    return Interval(float(low), float(high))


def quantile_intervals(
    clusters: Sequence[ArrayLike], percents: Sequence[int], *, seed: int, draws: int = DRAWS
) -> list[Interval]:
    """An interval for each order-statistic quantile of the pooled values."""
    groups = [np.asarray(each, dtype=float).ravel() for each in clusters if np.size(each)]
    if len(groups) < FEWEST_CLUSTERS:
        return [_TOO_FEW for _ in percents]
    tallies = [np.unique(group, return_counts=True) for group in groups]
    levels = np.array(sorted({value for values, _ in tallies for value in values.tolist()}))
    counts = np.zeros((len(groups), len(levels)))
    for row, (values, times) in zip(counts, tallies, strict=True):
        row[np.searchsorted(levels, values)] = times
    # A resample is then a weighted sum of cumulative histograms, and needs no sorting.
    at_most = resample_counts(seed, draws, len(groups)) @ _in_order(counts.cumsum(axis=1))
    sizes = at_most[:, -1:]
    ranks = (np.minimum(sizes - 1, percent * sizes // 100) for percent in percents)
    return [_percentiles(levels[(at_most > rank).argmax(axis=1)], len(groups)) for rank in ranks]


def _in_order(rows: Floats) -> Floats:
    return rows[np.lexsort(rows.round(9).T[::-1])]


def _occupied(totals: ArrayLike, sizes: ArrayLike) -> Floats:
    rows = np.column_stack([totals, sizes]).astype(float)
    return rows[rows[:, 1] > 0]


def _oriented(totals: ArrayLike, sizes: ArrayLike) -> tuple[Floats, int]:
    """The same rows whichever way the scale runs, and the sign that undoes the turn."""
    rows = _occupied(totals, sizes)
    ways = [(_in_order(rows * [sign, 1]), sign) for sign in (1, -1)]
    return min(ways, key=lambda way: way[0].round(9).tolist())


def _percentiles(values: Floats, clusters: int) -> Interval:
    ordered = np.sort(values[np.isfinite(values)])
    if 2 * len(ordered) < len(values):
        return Interval(None, None, "undefined in most resamples")
    cut = int(_expanded_tail(clusters) * len(ordered))
    low, high = float(ordered[cut]), float(ordered[-1 - cut])
    same = "the resamples do not vary, which is not certainty" if high - low < TOLERANCE else None
    return Interval(low, high, same)


@cache
def _expanded_tail(clusters: int) -> float:
    """The share to cut from each end: under 2.5%, as few clusters understate their own spread.

    This is the expanded percentile interval, Φ(−t·√(k / (k − 1))) for k clusters.
    """
    from scipy.special import ndtr, stdtrit

    return float(ndtr(stdtrit(clusters - 1, _TAIL) * math.sqrt(clusters / (clusters - 1))))
