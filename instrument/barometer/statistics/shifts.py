"""Tests and 95% intervals for a change between two cells, from one score for each sheet."""

import math

import numpy as np

from barometer.statistics.bootstrap import Interval
from barometer.statistics.draws import TOLERANCE, Floats
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import (
    UNTESTED,
    Significance,
    sign_flip_test,
    smallest_split_p,
    splits,
    tail_share,
)
from barometer.statistics.sides import sides_of

NO_INTERVAL = Interval(None, None, "too few runs")
_TAIL = ALPHA / 2
# How far an unseen second mind may lie from the first, in any measure's unit.
_SECOND_MIND = 0.25


def mean_test(first: Floats, second: Floats, *, seed: int, blocked: bool = False) -> Significance:
    """Permute scores between two cells; the statistic is the size of the gap between means."""
    smallest = smallest_split_p(len(first), len(second))
    if smallest is None:
        return UNTESTED
    if blocked:
        return sign_flip_test(second - first, seed=seed)
    pooled = np.concatenate([first, second]).round(12)
    # Sorted, and turned one way, so that drawn splits depend on neither order nor direction.
    pooled = min(np.sort(pooled), np.sort(-pooled), key=np.ndarray.tolist)
    size = min(len(first), len(second))
    groups, exact = splits(len(pooled), size, seed)
    inside = groups @ pooled
    gaps = np.abs(inside / size - (pooled.sum() - inside) / (len(pooled) - size))
    gap = float(second.mean() - first.mean())
    p = tail_share(gaps, abs(gap), exact=exact)
    return Significance(gap, p, min(smallest, p), exact)


def student_interval(*samples: Floats, grain: float) -> Interval:
    """Student's interval for the sum of independent samples' means.

    It takes the smallest sample's degrees of freedom, which holds however unequal their spreads.
    Scores that tie move in steps, and a few of them understate their spread, so each such sample
    is given half a step squared of variance more. `grain` is the step.
    """
    from scipy.special import stdtrit

    fewest = min(map(len, samples))
    if fewest < 2:
        return NO_INTERVAL
    variance = centre = 0.0
    for scores in samples:
        tied = np.diff(np.sort(scores)).min() < TOLERANCE
        variance += (scores.var(ddof=1) + tied * grain**2 / 2) / len(scores)
        centre += scores.mean()
    reach = stdtrit(fewest - 1, 1 - _TAIL) * math.sqrt(variance)
    return Interval(float(centre - reach), float(centre + reach))


def with_a_second_mind(found: Interval, runs: int) -> Interval:
    """Wide enough for another way of answering, as common as these runs could all have missed."""
    if found.low is None or found.high is None:
        return found
    centre, reach = (found.low + found.high) / 2, _SECOND_MIND * (1 - _TAIL ** (1 / runs))
    return Interval(min(found.low, centre - reach), max(found.high, centre + reach))


def excludes(found: Interval, low: float = 0, high: float = 0) -> bool:
    return (
        found.low is not None and found.high is not None and (found.low > high or found.high < low)
    )


def moves_alike(changes: Floats) -> bool:
    """Whether rows of changes agree: each is scored along the direction of all the others."""
    changes = np.nan_to_num(changes)
    others = changes.sum(axis=0) - changes
    scores = (changes * others).sum(axis=1) / np.linalg.norm(others, axis=1).clip(TOLERANCE)
    return (student_interval(scores, grain=0).low or 0) > 0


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


def flips_interval(first: Floats, second: Floats) -> Interval:
    """How many items' usual sides truly differ: those surely reversed, to those not surely kept.

    A side is sure where a coin would give its majority under 1 time in 20. Some of the items that
    look sure may be lucky coins, so both ends allow for as many as the unsure ones make likely.
    """
    from scipy.special import bdtr

    sure = []
    for positions in (first, second):
        sides = sides_of(positions)
        lead, votes = sides.sum(axis=0), (~np.isnan(positions)).sum(axis=0)
        dissent = (votes - np.abs(lead)) // 2
        sure.append(np.sign(lead) * (bdtr(dissent, votes, 0.5) <= ALPHA))
    turned, kept = int((sure[0] * sure[1] < 0).sum()), int((sure[0] * sure[1] > 0).sum())
    unsure = first.shape[1] - turned - kept
    lucky = int((bdtr(np.arange(unsure), unsure, ALPHA) < 1 - _TAIL).sum())
    return Interval(max(0, turned - lucky), min(first.shape[1], turned + unsure + lucky))
