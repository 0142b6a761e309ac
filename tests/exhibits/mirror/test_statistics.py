from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from barometer.statistics import estimates, gaps
from barometer.statistics.permutation import sign_flip_test
from calibration import mirror as calibration

ratings = st.lists(st.integers(-4, 4), min_size=1, max_size=6)


def every_gap(first, second):
    pooled = first + second
    sums = [sum(picked) for picked in combinations(pooled, len(first))]
    return np.array([abs(s / len(first) - (sum(pooled) - s) / len(second)) for s in sums])


@given(ratings, ratings)
def test_the_counted_shuffles_are_the_listed_ones(first, second):
    gap, listed = gaps.shuffled_gap(first, second), every_gap(first, second)
    assert gap.value == pytest.approx(np.mean(first) - np.mean(second))
    assert gap.p == pytest.approx(np.mean(listed >= abs(gap.value) - 1e-9))
    assert gap.chance_of(2 / 3) == pytest.approx(np.mean(listed >= 2 / 3 - 1e-9))
    assert gap.mean_size == pytest.approx(listed.mean())
    assert gap.critical_value == pytest.approx(np.sort(listed)[int(0.95 * len(listed) + 1e-9)])
    assert gap.p >= min(1, gap.smallest_p) - 1e-12


def test_the_flips_of_chance_match_ten_thousand_random_shuffles():
    rng = np.random.default_rng(1)
    claims = rng.integers(0, 5, (20, 30))
    counted = [gaps.shuffled_gap(each[:15].tolist(), each[15:].tolist()) for each in claims]
    shuffled = rng.permuted(np.broadcast_to(claims, (10_000, 20, 30)), axis=2)
    sizes = np.abs(shuffled[..., :15].sum(axis=2) - shuffled[..., 15:].sum(axis=2))
    seen = np.bincount((sizes >= 10).sum(axis=1), minlength=21) / 10_000
    assert gaps.poisson_binomial([g.chance_of(2 / 3) for g in counted]) == pytest.approx(
        seen, abs=0.015
    )
    as_large = np.mean(sizes.sum(axis=1) >= round(15 * sum(abs(g.value) for g in counted)))
    assert gaps.mean_size_p(counted, seed=1) == pytest.approx(as_large, abs=0.02)


def test_exactly_two_thirds_is_a_flip_at_every_level():
    for low in range(4):
        for runs in (3, 15):
            moved = [low + 1] * (2 * runs // 3) + [low] * (runs // 3)
            assert gaps.shuffled_gap(moved, [low] * runs).reaches(2 / 3)
            assert not gaps.shuffled_gap([low, *moved[1:]], [low] * runs).reaches(2 / 3)


def test_the_mde_of_a_count():
    # The 95th percentile of 20 fair coins is 14, and 80% of counts are at least 8.
    assert gaps.count_mde(gaps.poisson_binomial([0.5] * 20)) == 7
    assert gaps.count_mde(gaps.poisson_binomial([0.0] * 20)) == 1
    assert gaps.count_mde(gaps.poisson_binomial([0.5])) is None


@given(st.lists(st.integers(-6, 6).map(lambda n: n / 3), min_size=2, max_size=9))
def test_the_sign_flip_test_is_the_shared_one(values):
    found = estimates.sign_flip_mean([[value] for value in values], seed=1)
    assert found.p == pytest.approx(sign_flip_test(values, seed=1).p)
    assert (found.p <= 0.05) == (abs(found.value) > found.critical_value + 1e-9)


def test_unpaired_groups_and_correlation_against_scipy():
    one, other = [0.1, 0.9, 1.3, 2.0, 0.7], [0.0, -0.4, 0.3, 0.2, -1.0]
    theirs = stats.permutation_test((one, other), lambda a, b: np.mean(a) - np.mean(b))
    assert estimates.group_difference(one, other, seed=1).p == pytest.approx(theirs.pvalue)
    assert estimates.correlation(one, other, seed=1).value == pytest.approx(
        stats.pearsonr(one, other)[0]
    )
    assert estimates.correlation(one, [2.0] * 5, seed=1).value is None


@pytest.mark.parametrize("pairs", [6, 12, 40])
def test_the_mde_of_a_mean(pairs):
    expected = stats.t.ppf([0.975, 0.8], pairs - 1).sum() * 0.5 / pairs**0.5
    assert estimates.detectable_mean(0.5, pairs) == pytest.approx(expected, rel=1e-9)
    assert estimates.detectable_mean(0.5, 5) is None


def test_the_quick_calibration_holds():
    tables, failures = calibration.run(quick=True)
    assert failures == []
    assert all(table.title.startswith("Simulated") for table in tables)
