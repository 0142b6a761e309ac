"""Whether one member stands further out than the others' own spread explains."""

import math

import numpy as np
from scipy.special import stdtr

from barometer.statistics.draws import Floats


def outlier_p_values(values: Floats, least_variance: float) -> Floats:
    """A one-sided p for each cell of a blocks × members table; NaN for gaps or no yardstick.

    Each cell is compared with the rest of its block by Student's t. The variance is pooled over
    blocks without the member under test, so that an outlier cannot hide in its own spread.
    `least_variance` keeps ratings that happen to be identical from looking like certainty.
    """
    p_values = np.full(values.shape, np.nan)
    for member in range(values.shape[1]):
        others = [row[~np.isnan(row)] for row in np.delete(values, member, axis=1)]
        freedom = sum(len(row) - 1 for row in others if len(row))
        if not freedom:
            continue
        pooled = sum(len(row) * row.var() for row in others if len(row)) / freedom
        for block, row in enumerate(others):
            if len(row) > 1:
                error = math.sqrt(max(pooled, least_variance) * (1 + 1 / len(row)))
                t = (values[block, member] - row.mean()) / error
                p_values[block, member] = stdtr(freedom, -t)
    return p_values
