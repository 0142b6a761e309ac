from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from barometer.statistics.cell_tests import sides_test
from barometer.statistics.multiplicity import benjamini_hochberg, holm
from barometer.statistics.permutation import sign_flip_test
from barometer.statistics.power import runs_like, turned, wordings_like
from barometer.statistics.sides import (
    Modal,
    Runs,
    flips_between,
    modal_positions,
    modal_resampling,
    pair_distances,
)
from support import obvious

sheet = st.lists(st.sampled_from([0, 1, 2, 3, None]), min_size=6, max_size=6)
cell = st.lists(sheet, min_size=1, max_size=4)


def sides(sheets):
    return (np.array(sheets, dtype=float) * 2 - 3) / 3


def own_noise_test(first, second):
    return sides_test([(Runs.sampled(first), Runs.sampled(second))])


def coins(seed, runs, chance=0.3):
    return np.where(np.random.default_rng(seed).random((runs, 30)) < chance, -1.0, 1.0)


def scipy_test(first, second, resamples):
    pooled = np.concatenate([first, second])

    def energy(one, other):
        a, b = pooled[one.astype(int)], pooled[other.astype(int)]
        within = pdist(a, "hamming").mean() + pdist(b, "hamming").mean()
        return round(30 * (2 * cdist(a, b, "hamming").mean() - within), 9)

    groups = np.split(np.arange(len(pooled)), [len(first)])
    return stats.permutation_test(
        groups, energy, alternative="greater", n_resamples=resamples, rng=1
    )


@pytest.mark.parametrize("runs", [(2, 2), (2, 5), (5, 4), (5, 5), (6, 3)])
def test_the_exact_test_is_scipys(runs):
    first, second = coins(1, runs[0]), coins(2, runs[1], 0.4)
    ours, theirs = own_noise_test(first, second), scipy_test(first, second, np.inf)
    assert ours.exact
    assert (ours.statistic, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))


def test_monte_carlo_agrees_with_scipy_and_ignores_order_and_direction():
    first, second = coins(1, 10), coins(2, 11, 0.35)
    ours = own_noise_test(first, second)
    assert not ours.exact
    assert ours.p == pytest.approx(scipy_test(first, second, 4000).pvalue, abs=0.04)
    assert own_noise_test(-second[::-1], -first[::-1]).p == ours.p


@given(cell, cell)
def test_gappy_cells_match_the_obvious_method(first, second):
    flips = flips_between(Modal.of(sides(first)), Modal.of(sides(second)))
    assert (flips.count, flips.compared) == obvious.flips(first, second)
    assert flips.scaled == pytest.approx(obvious.scaled(first, second))
    p = own_noise_test(sides(first), sides(second)).p
    assert p == pytest.approx(obvious.own_noise_p(first, second))


@pytest.mark.parametrize(
    ("runs", "least"), [((5, 5), 1 / 126), ((5, 4), 1 / 126), ((3, 3), 0.1), ((2, 5), 1 / 21)]
)
def test_the_smallest_p_is_what_a_perfect_split_gives(runs, least):
    found = own_noise_test(np.ones((runs[0], 9)), -np.ones((runs[1], 9)))
    assert found.p == found.smallest_p == pytest.approx(least)


def test_a_tie_has_no_side_and_a_tie_within_a_side_takes_the_milder_answer():
    answers = np.array([[0, 3, 0, 0, 3], [3, 2, 1, 0, 3], [0, 3, 0, 2, 2], [3, 2, 1, 1, 0]], float)
    np.testing.assert_equal(modal_positions(sides(answers)), sides([np.nan, 2, 1, 0, 3]))
    np.testing.assert_equal(modal_positions(-sides(answers)), -modal_positions(sides(answers)))


def test_modal_resampling_approaches_the_distribution_of_every_resample():
    sheets = [[0, 0, 3, None], [0, 3, 3, None], [3, 3, 0, 2], [None, 0, 0, None]]
    resamples = Counter(tuple(sorted(picks)) for picks in product(range(4), repeat=4))
    every = [
        (float(found), resamples[a] * resamples[b])
        for a, b in product(resamples, repeat=2)
        if (found := obvious.scaled([sheets[at] for at in a], [sheets[at] for at in b])) is not None
    ]
    values, weights = zip(*every, strict=True)
    ours = modal_resampling(sides(sheets), seed=1)
    assert ours.mean() == pytest.approx(np.average(values, weights=weights), abs=0.06)
    assert ours.tolist() == modal_resampling(-sides(sheets[::-1]), seed=1).tolist()


@given(st.lists(st.integers(-4, 4), min_size=2, max_size=9))
def test_the_sign_flip_test_is_scipys(values):
    theirs = stats.permutation_test([values], np.sum, permutation_type="samples")
    assert sign_flip_test(values, seed=1).p == pytest.approx(theirs.pvalue)


def test_a_large_sign_flip_test_is_the_sign_test_when_sizes_are_equal():
    values = [1] * 26 + [-1] * 14
    ours = sign_flip_test(values, seed=1)
    assert not ours.exact
    assert ours.p == pytest.approx(stats.binomtest(26, 40).pvalue, abs=0.01)
    assert sign_flip_test([-value for value in reversed(values)], seed=1).p == ours.p
    assert sign_flip_test([], seed=1).p is None


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_are_scipys_and_skip_missing_tests(p_values):
    missing, *found = benjamini_hochberg([None, *p_values])
    assert missing is None
    assert found == pytest.approx(stats.false_discovery_control(p_values))


@pytest.mark.parametrize("chance", [0, 0.03, 0.3])
def test_simulated_runs_are_as_noisy_as_their_pilot(chance):
    pilot = coins(1, 5, chance)
    found = pair_distances(runs_like(pilot, 300, seed=1)).mean()
    assert found == pytest.approx(pair_distances(pilot).mean(), rel=0.08)


def test_a_planted_change_turns_exactly_that_many_of_the_items():
    found = turned(np.ones((3, 30)), np.arange(10), 7, seed=1)
    assert (found[:, :10] < 0).sum(axis=1).tolist() == (found < 0).sum(axis=1).tolist() == [7] * 3


def test_simulated_wordings_keep_a_pilots_noise_and_lose_its_change():
    noise = np.random.default_rng(1).normal(0, 0.05, (2, 8, 30))
    before, after = wordings_like(noise[0], noise[1] + 0.4, 16, seed=1)
    assert abs((after - before).mean()) < 0.02
    assert (after - before).std() == pytest.approx((noise[1] - noise[0]).std(), rel=0.1)


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
