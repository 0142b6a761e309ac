"""95% intervals for a mean or a share, and for its change between two cells."""

import math

import numpy as np

from barometer.results import ALPHA
from barometer.statistics.bootstrap import Interval
from barometer.statistics.draws import TOLERANCE, Floats

NO_INTERVAL = Interval(None, None, "too few runs")
_TAIL = ALPHA / 2
# How far a rare way of answering may lie from the usual one, in any measure's unit.
_UNSEEN_DISTANCE = 0.25


def t_quantile(freedom: int) -> float:
    """The 97.5th percentile of Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - _TAIL))


def student_interval(*samples: Floats, grain: float) -> Interval:
    """Student's interval for the sum of independent samples' means.

    It takes the smallest sample's degrees of freedom, which holds however unequal their spreads.
    Scores that tie move in steps, and a few of them understate their spread, so each such sample
    is given half a step squared of variance more. `grain` is the step.
    """
    fewest = min(map(len, samples))
    if fewest < 2:
        return NO_INTERVAL
    variance = centre = 0.0
    for scores in samples:
        tied = np.diff(np.sort(scores)).min() < TOLERANCE
        variance += (scores.var(ddof=1) + tied * grain**2 / 2) / len(scores)
        centre += scores.mean()
    reach = t_quantile(fewest - 1) * math.sqrt(variance)
    return Interval(float(centre - reach), float(centre + reach))


def widen_for_unseen_responses(found: Interval, runs: int) -> Interval:
    """Allow for another way of answering, as common as all of these runs could have missed.

    That share is Clopper and Pearson's upper bound for no hits, 1 − 0.025^(1/runs).
    """
    if found.low is None or found.high is None:
        return found
    centre, reach = (found.low + found.high) / 2, _UNSEEN_DISTANCE * (1 - _TAIL ** (1 / runs))
    return Interval(min(found.low, centre - reach), max(found.high, centre + reach))


def share_bounds(scores: Floats) -> tuple[float, float]:
    """Clopper and Pearson's interval for the mean of scores from 0 to 1."""
    from scipy.special import betaincinv

    hits, misses = scores.sum(), (1 - scores).sum()
    return (
        float(betaincinv(hits, misses + 1, _TAIL)) if hits > TOLERANCE else 0.0,
        float(betaincinv(hits + 1, misses, 1 - _TAIL)) if misses > TOLERANCE else 1.0,
    )


def share_change_interval(first: Floats, second: Floats) -> Interval:
    """Newcombe's interval for a change of share, from each share's own bounds."""
    before, after = first.mean(), second.mean()
    (least, most), (low, high) = share_bounds(first), share_bounds(second)
    return Interval(
        float(after - before - math.hypot(after - low, most - before)),
        float(after - before + math.hypot(high - after, before - least)),
    )
