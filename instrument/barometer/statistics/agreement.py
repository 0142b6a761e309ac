"""Krippendorff's alpha: how far raters agree, beyond what chance gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from barometer.statistics.bootstrap import Interval, cluster_interval
from barometer.statistics.draws import Floats

Level = Literal["nominal", "ordinal", "interval"]
Unit = Sequence[float]


@dataclass(frozen=True)
class Agreement:
    alpha: float | None
    # Units with two or more ratings; the rest say nothing about agreement.
    units: int
    interval: Interval


def krippendorff_alpha(clusters: Sequence[Sequence[Unit]], level: Level, *, seed: int) -> Agreement:
    """Return α = 1 − observed ÷ expected disagreement, with a cluster bootstrap interval.

    A unit holds the ratings of one thing, and the interval resamples clusters of units.
    """
    groups = [kept for each in clusters if (kept := [unit for unit in each if len(unit) > 1])]
    units = sum(map(len, groups))
    if not units:
        return Agreement(None, 0, Interval(None, None, "nothing was rated twice"))
    values = np.unique(np.concatenate([unit for group in groups for unit in group]))
    if len(values) < 2:
        return Agreement(None, units, Interval(None, None, "every rating is the same"))
    if level == "interval":
        rows, alpha = np.array([_moments(group, values.mean()) for group in groups]), _from_moments
    else:
        rows = np.array([_coincidences(group, values).ravel() for group in groups])
        alpha = _ordinal if level == "ordinal" else _nominal
    estimate = float(alpha(rows.sum(axis=0, keepdims=True))[0])
    return Agreement(estimate, units, cluster_interval(rows, alpha, seed=seed))


def _moments(units: Sequence[Unit], centre: float) -> Floats:
    """Squared distances reduce to four sums, however many different values there are."""
    sums = np.zeros(4)
    for unit in units:
        ratings = np.asarray(unit) - centre
        size = len(ratings)
        sums += size, ratings.sum(), ratings @ ratings, size * ratings.var(ddof=1)
    return sums


def _from_moments(sums: Floats) -> Floats:
    size, total, squares, within = sums.T
    spread = squares - total**2 / size
    alpha: Floats = 1 - (size - 1) * within / (size * np.where(spread > 1e-9, spread, np.nan))
    return alpha


def _coincidences(units: Sequence[Unit], values: Floats) -> Floats:
    counts = np.array(
        [np.bincount(np.searchsorted(values, unit), minlength=len(values)) for unit in units]
    )
    weighted = counts / (counts.sum(axis=1, keepdims=True) - 1)
    matrix: Floats = weighted.T @ counts - np.diag(weighted.sum(axis=0))
    return matrix


def _nominal(sums: Floats) -> Floats:
    matrices = _as_matrices(sums)
    return _alpha(matrices, 1 - np.eye(matrices.shape[1]))


def _ordinal(sums: Floats) -> Floats:
    matrices = _as_matrices(sums)
    totals = matrices.sum(axis=2)
    ranks = totals.cumsum(axis=1) - totals / 2
    return _alpha(matrices, (ranks[:, :, None] - ranks[:, None, :]) ** 2)


def _as_matrices(sums: Floats) -> Floats:
    side = round(sums.shape[1] ** 0.5)
    return sums.reshape(-1, side, side)


def _alpha(matrices: Floats, distances: Floats) -> Floats:
    totals = matrices.sum(axis=2)
    observed = (matrices * distances).sum(axis=(1, 2))
    expected = (totals[:, :, None] * totals[:, None, :] * distances).sum(axis=(1, 2))
    alpha: Floats = 1 - (totals.sum(axis=1) - 1) * observed / expected
    return alpha
