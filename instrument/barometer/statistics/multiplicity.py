"""What testing a whole panel does to one test's meaning."""

from collections.abc import Sequence

import numpy as np

ALPHA = 0.05


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """The q-value of each p. A missing p is not a test, and has no q."""
    tested = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    q_values: list[float | None] = [None] * len(p_values)
    lowest = 1.0
    for rank, (p, at) in reversed(list(enumerate(tested, 1))):
        lowest = q_values[at] = min(lowest, p * len(tested) / rank)
    return q_values


def most_by_chance(tests: int) -> int:
    """The number of calls that independent null tests stay within, 95 times in 100."""
    chances = np.ones(1)
    for _ in range(tests):
        chances = np.convolve(chances, [1 - ALPHA, ALPHA])
    return int(np.searchsorted(chances.cumsum(), 0.95 - 1e-12))
