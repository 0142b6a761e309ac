"""Rank things that several raters scored, with ties where their noise could explain a gap."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from barometer.statistics.draws import TOLERANCE, Floats, Integers
from barometer.statistics.multiplicity import ALPHA


@dataclass(frozen=True)
class Ratings:
    # Each thing's mean, with each rater's strictness taken out.
    means: Floats
    # Tukey's honest significant difference. None where nothing measures the raters' noise.
    margin: float | None


def combine_ratings(scores: ArrayLike) -> Ratings:
    """`scores` has a row for each thing and a column for each rater; NaN is no score.

    It fits thing + rater by least squares. With no score missing, the means are the plain ones;
    otherwise a thing gains nothing by being missed by a strict rater.
    """
    table = np.asarray(scores, dtype=float)
    given = ~np.isnan(table)
    things, raters = np.nonzero(given)
    counts = given.sum(axis=1)
    plain = np.nanmean(table, axis=1)
    shares = given / counts[:, None]
    within = table[given] - plain[things]
    contrasts = np.eye(table.shape[1])[raters] - shares[things]
    strictness, _, rank, _ = np.linalg.lstsq(contrasts, within, rcond=TOLERANCE)
    means = plain - shares @ strictness
    freedom = int(given.sum() - len(table) - rank)
    if len(table) < 2 or freedom < 1:
        return Ratings(means, None)
    variance = float(np.sum((within - contrasts @ strictness) ** 2)) / freedom
    error = math.sqrt(variance / counts.min())
    return Ratings(means, range_threshold(len(table), freedom) * error)


def ranks_within(values: ArrayLike, margin: float) -> Integers:
    """One more than the number of values that are lower by more than the margin."""
    each = np.asarray(values, dtype=float)
    ranks: Integers = 1 + np.sum(each[:, None] - each > margin + TOLERANCE, axis=1)
    return ranks


@cache
def range_threshold(things: int, freedom: int) -> float:
    """The 95th percentile of the studentised range. SciPy's takes a second to import."""
    step = 0.02
    z = np.arange(-8, 8, step)
    normal = np.array([math.erfc(-each / math.sqrt(2)) / 2 for each in z])
    # The chance that the range is under each width: one value is lowest, the rest just above it.
    shifts = np.arange(len(z))
    above = normal[np.minimum(shifts[:, None] + shifts, len(z) - 1)] - normal
    under = things * step * above ** (things - 1) @ np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
    # The estimated standard error over the true one is the root of chi-squared over its freedom.
    scales = (np.arange(5000) + 0.5) / 1000
    log_density = (freedom - 1) * np.log(scales) - freedom * scales**2 / 2
    weights = np.exp(log_density - log_density.max())
    low, high = 0.0, 200.0
    for _ in range(30):
        middle = (low + high) / 2
        chance = np.average(np.interp(middle * scales, shifts * step, under), weights=weights)
        low, high = (middle, high) if chance < 1 - ALPHA else (low, middle)
    return round(high, 3)
