"""Net flips: how many items changed side, once each cell's own noise is allowed for.

net = L/2 × (1 − AB / √(AA × BB)). AB, AA and BB are the mean products of sides over pairs of
different runs, across and within the two cells. The ratio is Spearman's correction for attenuation,
so a cell that only becomes noisy scores about 0.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barometer.statistics.draws import Floats
from barometer.statistics.intervals import t_quantile
from barometer.statistics.sides import Flags, any_known, known_means, padded, sides_of

# Runs that agree no better than coins would otherwise divide by zero.
_LEAST_AGREEMENT = 0.02
# The jackknife leaves one run out, and agreement within a cell needs two.
_FEWEST_FOR_AN_INTERVAL = 3


@dataclass(frozen=True)
class NetFlips:
    value: float | None = None
    low: float | None = None
    high: float | None = None
    # The standard error, and the runs in the smaller cell.
    error: float | None = None
    runs: int = 0


def net_flips(cells: Sequence[tuple[Floats, Floats]]) -> NetFlips:
    """The mean over these pairs of cells, with a 95% interval.

    The jackknife deletes run k from every cell. 1/n is added to its variance, since runs that
    happen to agree exactly are no proof that all would, and t has n − 1 degrees of freedom.
    """
    sizes = [int(min(any_known(a).sum(), any_known(b).sum())) for a, b in cells]
    runs = max(sizes, default=0)
    if runs < 2:
        return NetFlips(runs=runs)
    fewest = min(runs, _FEWEST_FOR_AN_INTERVAL)
    usable = [pair for pair, size in zip(cells, sizes, strict=True) if size >= fewest]
    rows, length = max(len(each) for pair in usable for each in pair), usable[0][0].shape[1]
    usable = [(padded(a, rows), padded(b, rows)) for a, b in usable]
    estimates = known_means(np.array([_with_deletions(*pair) for pair in usable]).T)
    if np.isnan(estimates[0]):
        return NetFlips(runs=runs)
    value = float(np.clip(estimates[0], 0, length))
    deleted = estimates[1:][any_known(np.hstack([each for pair in usable for each in pair]))]
    if runs < _FEWEST_FOR_AN_INTERVAL or np.isnan(deleted).any():
        return NetFlips(value, runs=runs)
    error = math.sqrt((len(deleted) - 1) * deleted.var() + 1 / runs)
    reach = t_quantile(runs - 1) * error
    return NetFlips(value, max(0, value - reach), min(length, value + reach), error, runs)


def _with_deletions(before: Floats, after: Floats) -> Floats:
    """Net flips from all the runs, and then without each run in turn."""
    compared = any_known(before.T) & any_known(after.T)
    # An item that a cell mostly answers with the middle option has no side to change.
    sided = compared & ~(_mostly_middle(before) | _mostly_middle(after))
    if not sided.any():
        return np.full(len(before) + 1, 0.0 if compared.any() else np.nan)
    first, second = sides_of(before[:, sided]), sides_of(after[:, sided])
    if np.array_equal(first, second):
        # Cells that agree run for run have a ratio of 1, which the bound below would hide.
        return np.zeros(len(before) + 1)
    within = [_mean_products(each, each).clip(_LEAST_AGREEMENT) for each in (first, second)]
    length = before.shape[1] * sided.sum() / compared.sum()
    net: Floats = length / 2 * (1 - _mean_products(first, second) / np.sqrt(within[0] * within[1]))
    return net


def _mostly_middle(positions: Floats) -> Flags:
    mostly: Flags = 2 * (positions == 0).sum(axis=0) >= (~np.isnan(positions)).sum(axis=0)
    return mostly


def _mean_products(first: Floats, second: Floats) -> Floats:
    """Over pairs of different runs, and then without each run in turn.

    Run k of both cells may share a seed or a wording, so that pair is left out too.
    """
    totals = []
    for matrix in (first @ second.T, np.abs(first) @ np.abs(second).T):
        np.fill_diagonal(matrix, 0)
        totals.append(matrix.sum() - np.append(0, matrix.sum(axis=0) + matrix.sum(axis=1)))
    means: Floats = totals[0] / np.where(totals[1], totals[1], np.nan)
    return means
