"""What testing a whole panel does to one test's meaning."""

from collections.abc import Sequence

import numpy as np

from barometer.results import ALPHA

__all__ = ["ALPHA", "benjamini_hochberg", "holm"]


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """The q-value of each p. A missing p is not a test, and has no q."""
    if not (known := [p for p in p_values if p is not None]):
        return list(p_values)  # scipy.stats takes half a second to import.
    from scipy.stats import false_discovery_control

    q_values = iter(np.ravel(false_discovery_control(known)).tolist())
    return [None if p is None else next(q_values) for p in p_values]


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p, raised so that the chance of any false call among them stays at the level."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[at] = max(highest, min(1.0, p_values[at] * (len(p_values) - rank)))
    return adjusted
