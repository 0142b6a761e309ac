import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from barometer.statistics.bootstrap import (
    cluster_interval,
    mean_interval,
    quantile_intervals,
    rate_interval,
    ratio_interval,
)
from support import obvious

clusters = st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=4), min_size=3, max_size=9)


def expanded_tail(size):
    return stats.norm.cdf(-stats.t.ppf(0.975, size - 1) * np.sqrt(size / (size - 1)))


@pytest.mark.parametrize("size", [0, 1, 2])
def test_under_three_clusters_give_a_reason_and_no_interval(size):
    ones = [1] * size
    for found in (
        mean_interval(ones, seed=1),
        ratio_interval([*ones, 0], [*ones, 0], seed=1),
        rate_interval(ones, ones, seed=1),
        *quantile_intervals([[1]] * size + [[]], [50], seed=1),
    ):
        assert (found.low, found.high, found.reason) == (None, None, "fewer than 3 clusters")


def test_constant_data_is_not_passed_off_as_certainty():
    found = mean_interval([2, 2, 2, 2], seed=1)
    assert found.low == found.high == 2
    assert "not certainty" in found.reason


def test_a_statistic_that_is_mostly_undefined_has_no_interval():
    found = cluster_interval([[1, 0]] * 5, lambda sums: sums[:, 0] / sums[:, 1], seed=1)
    assert found.low is None


def test_the_mean_interval_is_scipys_at_the_expanded_level():
    values = np.random.default_rng(1).normal(size=12)
    level = 1 - 2 * expanded_tail(12)
    theirs = stats.bootstrap(
        [values], np.mean, method="percentile", confidence_level=level, n_resamples=50_000, rng=1
    )
    ours = mean_interval(values, seed=1, draws=50_000)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.015)


@pytest.mark.parametrize("refusers", [0, 3, 20])
def test_all_or_nothing_clusters_give_clopper_pearson(refusers):
    ours = rate_interval([5] * refusers + [0] * (20 - refusers), [5] * 20, seed=1, draws=50_000)
    theirs = stats.binomtest(refusers, 20).proportion_ci()
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.005)


def test_quantile_intervals_are_what_plain_resampling_gives():
    rng = np.random.default_rng(2)
    groups = [rng.poisson(rng.gamma(2, 3), rng.integers(1, 6)).tolist() for _ in range(15)]
    resamples = [
        [value for at in picks for value in groups[at]]
        for picks in rng.integers(15, size=(6000, 15))
    ]
    tail = expanded_tail(15)
    for q, ours in zip((0.5, 0.9), quantile_intervals(groups, [50, 90], seed=1), strict=True):
        found = [obvious.quantile(values, q) for values in resamples]
        # The values are whole numbers, so each end must fall in a band of nearby tails.
        low, high = (np.quantile(found, [t - 0.008, t + 0.008]) for t in (tail, 1 - tail))
        assert low[0] <= ours.low <= low[1]
        assert high[0] <= ours.high <= high[1]


@given(clusters, st.randoms(use_true_random=False))
def test_intervals_ignore_the_order_of_clusters(groups, random):
    shuffled = random.sample(groups, len(groups))
    for interval in (
        lambda each: mean_interval(each, seed=1),
        lambda each: quantile_intervals(each, [50, 90], seed=1),
        lambda each: rate_interval([g.count(0) for g in each], list(map(len, each)), seed=1),
    ):
        assert interval(groups) == interval(shuffled)


@given(st.lists(st.integers(0, 9), min_size=3, max_size=9).filter(any))
def test_turning_the_scale_mirrors_the_interval(values):
    forward, turned = (mean_interval([sign * v for v in values], seed=1) for sign in (1, -1))
    assert (forward.low, forward.high) == (-turned.high, -turned.low)
