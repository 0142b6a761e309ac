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
    """Return each thing's adjusted mean and Tukey's margin, from a two-way additive model.

    `scores` has a row for each thing and a column for each rater, and NaN is no score.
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
    """Return each value's rank: one more than how many are lower by more than the margin."""
    each = np.asarray(values, dtype=float)
    ranks: Integers = 1 + np.sum(each[:, None] - each > margin + TOLERANCE, axis=1)
    return ranks


@cache
def range_threshold(things: int, freedom: int) -> float:
    """Return the 95th percentile of the studentised range, to three places as in a table."""
    from scipy.stats import studentized_range

    return round(float(studentized_range.ppf(1 - ALPHA, things, freedom)), 3)
