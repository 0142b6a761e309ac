"""Whether one member stands further from the rest than the others' own spread explains."""

from functools import lru_cache

import numpy as np

from barometer.statistics.draws import TOLERANCE, Floats, uniform

DRAWS = 1999


def outlier_p_values(
    excess: Floats,
    mean_distance: float,
    *,
    least_variance: float,
    seed: int,
    instead: Floats | None = None,
) -> Floats:
    """Return a max-t corrected p for each cell of a blocks × members table, by simulation.

    A cell is a member's mean distance from the rest, less the mean distance among them; NaN is a
    gap. Distances are skewed, so Student's tables would raise a false alarm in up to half of all
    panels. The null instead scatters the members along one axis, which is more skewed than any
    scatter in more dimensions, and takes the largest t of each simulated table. Its members are
    `mean_distance` apart on average. With `instead`, each p is what that value would have had.
    """
    observed = studentised(excess, least_variance, instead)
    if np.isnan(observed).all():
        return observed
    scattered = np.where(np.isnan(excess), np.nan, mean_distance * _scattered(seed, *excess.shape))
    largest = np.sort(np.nanmax(studentised(scattered, least_variance), axis=(1, 2)))
    at_least = DRAWS - np.searchsorted(largest, observed - TOLERANCE)
    return np.where(np.isnan(observed), np.nan, (at_least + 1) / (DRAWS + 1))


def studentised(values: Floats, least_variance: float, instead: Floats | None = None) -> Floats:
    """Return Student's t for each cell against the rest of its block (the last axis).

    The variance is pooled over blocks without the member under test, so that an outlier cannot
    hide in its own spread. `least_variance` keeps identical ratings from looking like certainty.
    """
    known = ~np.isnan(values)
    filled = np.where(known, values, 0)
    size, total, squares = (
        each.sum(axis=-1, keepdims=True) - each for each in (known * 1.0, filled, filled**2)
    )
    mean = total / np.maximum(size, 1)
    freedom = np.maximum(size - 1, 0).sum(axis=-2, keepdims=True)
    variance = (squares - total * mean).sum(axis=-2, keepdims=True) / np.maximum(freedom, 1)
    error = np.sqrt(np.maximum(variance, least_variance) * (1 + 1 / np.maximum(size, 1)))
    return np.where(size > 1, ((values if instead is None else instead) - mean) / error, np.nan)


@lru_cache(maxsize=2)
def _scattered(seed: int, blocks: int, members: int) -> Floats:
    """Return the excess distances of normal points on a line, over each table's mean distance."""
    # The Box–Muller transform makes normal draws from uniform ones.
    radius, angle = uniform(seed, 2, DRAWS, blocks, members)
    points = np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle)
    away = np.zeros_like(points)
    for other in range(members):
        away += np.abs(points - points[..., other, None])
    among = (away.sum(axis=-1, keepdims=True) - 2 * away) / (members - 2)
    excess: Floats = (away - among) / away.mean(axis=(1, 2), keepdims=True)
    return excess
