"""Sheets as sides: modal sheets, flips, distances and the own-noise test.

An array of sides has a row for each sheet: 1 agrees, -1 disagrees and 0 is unanswered.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from barometer.statistics.draws import Floats, Integers, resample_counts
from barometer.statistics.permutation import (
    UNTESTED,
    Significance,
    smallest_split_p,
    splits,
    tail_share,
)

RESAMPLES = 2000


def sides_of(answers: Floats) -> Floats:
    """Sides from answers 0 to 3, with NaN for unanswered."""
    return np.where(answers >= 2, 1.0, np.where(answers <= 1, -1.0, 0.0))


@dataclass(frozen=True)
class Modal:
    # 0 where the runs tie or none answered.
    sides: Floats
    # How many runs answered each item.
    answered: Integers

    @classmethod
    def of(cls, sides: Floats) -> "Modal":
        return cls(np.sign(sides.sum(axis=0)), (sides != 0).sum(axis=0))


def modal_answers(answers: Floats) -> Floats:
    """The commonest answer on the majority side, the milder one in a tie; NaN with no side."""
    votes = [(answers == answer).sum(axis=0) for answer in range(4)]
    lead = votes[2] + votes[3] - votes[0] - votes[1]
    agreeing, disagreeing = 2 + (votes[3] > votes[2]), 1 - (votes[0] > votes[1])
    return np.where(lead == 0, np.nan, np.where(lead > 0, agreeing, disagreeing))


@dataclass(frozen=True)
class Flips:
    # The positions of the items that changed side.
    items: list[int]
    compared: int
    length: int

    @property
    def count(self) -> int:
        return len(self.items)

    @property
    def scaled(self) -> float | None:
        """Flips for a whole sheet, or None where under half was compared."""
        enough = self.compared and 2 * self.compared >= self.length
        return self.count * self.length / self.compared if enough else None


def flips_between(first: Modal, second: Modal) -> Flips:
    flipped = (first.sides * second.sides < 0).nonzero()[0]
    compared = int(np.count_nonzero(first.answered * second.answered))
    return Flips(flipped.tolist(), compared, len(first.sides))


def distances(first: Floats, second: Floats, least_share: float = 0) -> Floats:
    """Hamming distances over shared items, scaled to the length; NaN where too few are shared."""
    length = first.shape[1]
    shared = np.abs(first) @ np.abs(second).T
    differing = (shared - first @ second.T) / 2
    enough = shared >= max(1, least_share * length)
    return np.where(enough, differing * length / np.maximum(shared, 1), np.nan)


def pair_distances(first: Floats, second: Floats | None = None) -> Floats:
    """Distances across two sets of sheets, or within one, for pairs with half compared."""
    found = distances(first, first if second is None else second, 0.5)
    if second is None:
        found[np.tri(len(first), dtype=bool)] = np.nan
    return found[~np.isnan(found)]


def own_noise_test(first: Floats, second: Floats, *, seed: int) -> Significance:
    """Permute whole sheets between two cells; the statistic is their energy distance."""
    smallest = smallest_split_p(len(first), len(second))
    if smallest is None:
        return UNTESTED
    pooled = np.concatenate([first, second])
    order = content_order(pooled)
    between = distances(pooled[order], pooled[order])
    np.fill_diagonal(between, np.nan)
    observed = float(_energy(between, (order < len(first))[None].astype(float))[0])
    if np.isnan(observed):
        return UNTESTED
    groups, exact = splits(len(pooled), min(len(first), len(second)), seed)
    p = tail_share(_energy(between, groups), observed, exact=exact)
    return Significance(observed, p, min(smallest, p), exact)


def modal_resampling(sides: Floats, *, seed: int) -> Floats:
    """Scaled flips between two bootstrap modals of one cell, for each resample that has a pair."""
    length = sides.shape[1]
    ordered = sides[content_order(sides)]
    weights, (first, second) = _modal_resamples(len(sides), seed)
    contested = ordered[:, (sides > 0).any(axis=0) & (sides < 0).any(axis=0)]
    modals = np.sign(weights @ contested).astype(np.int8)
    flips = (modals[first] * modals[second] < 0).sum(axis=1)
    gappy = np.abs(ordered[:, (sides == 0).any(axis=0)])
    answered = weights @ gappy > 0
    compared = length - gappy.shape[1] + (answered[first] & answered[second]).sum(axis=1)
    paired = 2 * compared >= length
    scaled: Floats = flips[paired] * length / compared[paired]
    return scaled


@lru_cache(maxsize=16)
def _modal_resamples(runs: int, seed: int) -> tuple[Floats, Integers]:
    """The distinct resamples, of which five runs have only 126, and the two that each draw uses."""
    counts = resample_counts(seed, 2 * RESAMPLES, runs)
    distinct, which = np.unique(counts, axis=0, return_inverse=True)
    return distinct, which.reshape(2, RESAMPLES)


def content_order(sides: Floats) -> Integers:
    """An order of sheets that depends on neither their given order nor the scale's direction."""
    ways = [[row.tobytes() for row in (sign * sides).astype(np.int8)] for sign in (1, -1)]
    rows = min(ways, key=sorted)
    return np.array(sorted(range(len(rows)), key=rows.__getitem__))


def _energy(between: Floats, groups: Floats) -> Floats:
    """2·mean(across) − mean(within one) − mean(within the other), for each row of `groups`."""
    known = ~np.isnan(between)
    total, size = len(between), groups[0].sum()
    if np.count_nonzero(known) == total * (total - 1):
        rest = total - size
        counts = np.array([[size * rest], [size * (size - 1)], [rest * (rest - 1)]])
    else:
        counts = _block_sums(known.astype(float), groups)
    means = _block_sums(np.where(known, between, 0), groups) / np.where(counts > 0, counts, np.nan)
    energy: Floats = 2 * means[0] - means[1] - means[2]
    return energy


def _block_sums(matrix: Floats, groups: Floats) -> Floats:
    inside = np.einsum("ij,ij->i", groups @ matrix, groups)
    across = groups @ matrix.sum(axis=1) - inside
    return np.array([across, inside, matrix.sum() - inside - 2 * across])
