import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from barometer.statistics.cell_tests import answers_test, paired_test, scores_test
from barometer.statistics.relabelling import THOROUGH, smallest_p
from barometer.statistics.sides import Runs


def cell(seed, runs, chance=0.3):
    rng = np.random.default_rng(seed)
    sides = np.where(rng.random((runs, 30)) < chance, -1.0, 1.0)
    return Runs.sampled(sides * rng.choice([1 / 3, 1], (runs, 30)))


def energy(first, second):
    a, b = (
        np.hstack([x, np.sign(x), 2 * np.abs(x).sum(axis=1, keepdims=True) / 30**0.5])
        for x in (first, second)
    )
    return round(2 * cdist(a, b).mean() - pdist(a).mean() - pdist(b).mean(), 7)


@pytest.mark.parametrize("runs", [(4, 4), (3, 6)])
def test_the_answers_test_is_scipys(runs):
    before, after = cell(1, runs[0]), cell(2, runs[1], 0.5)
    pooled = np.concatenate([before.positions, after.positions])
    theirs = stats.permutation_test(
        np.split(np.arange(len(pooled)), [runs[0]]),
        lambda a, b: energy(pooled[a.astype(int)], pooled[b.astype(int)]),
        alternative="greater",
    )
    ours = answers_test([(before, after)])
    assert (ours.statistic, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))


def test_refused_runs_and_items_that_one_cell_skips_do_not_enter_it():
    before, after = cell(1, 5), cell(2, 5)
    gappy = Runs.sampled(np.vstack([after.positions, np.full((4, 30), np.nan)]))
    assert answers_test([(before, gappy)]).p == answers_test([(before, after)]).p
    skipping = Runs.sampled(np.where(np.arange(30) < 10, np.nan, after.positions))
    shorter = [Runs.sampled(each.positions[:, 10:]) for each in (before, after)]
    assert answers_test([(before, skipping)]).p == answers_test([shorter]).p


def test_gaps_in_one_cell_are_no_change():
    rng = np.random.default_rng(0)
    gappy = (
        np.where(rng.random((30, 30)) < 0.5, np.nan, cell(at, 30, 0.02).positions)
        for at in range(20)
    )
    p = [
        answers_test([(cell(99 + at, 30, 0.02), Runs.sampled(each))]).p
        for at, each in enumerate(gappy)
    ]
    assert sum(each <= 0.05 for each in p) <= 3


def test_strata_multiply_the_smallest_p_until_the_draws_limit_it():
    apart = np.zeros(3), np.ones(3)
    assert scores_test([apart] * 2, paired=False).p == pytest.approx(smallest_p(3, 2)) == 0.01
    many = [(np.zeros(5), np.ones(5))] * 4
    assert scores_test(many, paired=False).p == 1e-4
    assert scores_test(many, paired=False, batches=THOROUGH).p == smallest_p(5, 4) == 1e-5


def test_drawn_relabellings_agree_with_fishers_exact_test():
    refused = 1.0 * (np.arange(15) < 3), 1.0 * (np.arange(15) < 10)
    found = scores_test([refused], paired=False)
    assert not found.exact
    assert found.p == pytest.approx(stats.fisher_exact([[3, 12], [10, 5]]).pvalue, abs=0.01)


def test_one_column_is_the_paired_t_test_and_copies_of_it_add_nothing():
    gaps = np.random.default_rng(1).normal(1, 2, 8)
    expected = stats.ttest_1samp(gaps, 0).pvalue
    assert paired_test([gaps]).p == pytest.approx(expected, rel=1e-3)
    assert paired_test([np.tile(gaps[:, None], 62)]).p == pytest.approx(expected, rel=1e-3)


def test_a_servers_rounding_is_no_change_and_two_wordings_are_no_test():
    assert paired_test([np.full((8, 62), 0.002)]).p > 0.5
    assert paired_test([np.ones((2, 62))]).p is None
