"""Sheets as sides: modal sheets, flips, distances and the own-noise test.

An array of positions has a row for each sheet, from −1 (against) to +1 (for), with NaN for
unanswered. A position's side is its sign, so a middle option is an answer that has none.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from barometer.grouping import group_by
from barometer.statistics.draws import Floats, Integers, resample_counts
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import (
    DRAWS,
    MOST_EXACT,
    UNTESTED,
    Significance,
    signs,
    smallest_split_p,
    splits,
    tail_share,
)

Flags = NDArray[np.bool_]
RESAMPLES = 2000
_FEWEST_WORDINGS = 3


def sides_of(positions: Floats) -> Floats:
    """1 for, −1 against, and 0 for the middle or no answer."""
    sides: Floats = (positions > 0) - (positions < 0).astype(float)
    return sides


def known_means(values: Floats) -> Floats:
    """Means along the last axis, over what is known; NaN where nothing is."""
    known = ~np.isnan(values)
    sizes = known.sum(axis=-1)
    means: Floats = np.where(known, values, 0).sum(axis=-1) / np.where(sizes, sizes, np.nan)
    return means


@dataclass(frozen=True)
class Modal:
    # 0 where the runs tie, take the middle or gave no answer.
    sides: Floats
    # How many runs answered each item.
    answered: Integers

    @classmethod
    def of(cls, positions: Floats) -> "Modal":
        sides = _modal_sides(np.ones((1, len(positions))), positions)[0]
        return cls(sides, (~np.isnan(positions)).sum(axis=0))

    def __getitem__(self, items: Integers) -> "Modal":
        return Modal(self.sides[items], self.answered[items])


def _modal_sides(weights: Floats, positions: Floats) -> Floats:
    """The majority side, for each row of weights on the sheets.

    There is none where the middle is the commonest answer, or as common as that whole side.
    """
    sides = sides_of(positions)
    lead = weights @ sides
    if not (positions == 0).any():
        return np.sign(lead)
    middles = weights @ (positions == 0)
    levels = np.unique(positions[sides != 0])
    commonest = np.max([0 * lead, *(weights @ (positions == level) for level in levels)], axis=0)
    larger_side = (weights @ np.abs(sides) + np.abs(lead)) / 2
    return np.where((middles > commonest) | (middles >= larger_side), 0, np.sign(lead))


def modal_positions(positions: Floats) -> Floats:
    """The commonest answer on the modal side, the milder one in a tie.

    With no side it is the middle where any run gave that, and otherwise NaN.
    """
    found = np.full(positions.shape[1], np.nan)
    on_side = np.sign(positions) == Modal.of(positions).sides
    most = np.zeros(len(found))
    for level in sorted(np.unique(positions[on_side]), key=abs):
        votes = (on_side & (positions == level)).sum(axis=0)
        found[votes > most] = level
        most = np.maximum(most, votes)
    return found


@dataclass(frozen=True, eq=False)
class Runs:
    """A cell as arrays, with a row for each run. A run that does not count is all NaN."""

    positions: Floats
    # How much of each run was refused, from 0 to 1. None is no refusals.
    refused: Floats | None = None
    # Each run's order and wording, where it shares them with one run of every other cell.
    blocks: Sequence[tuple[Hashable, Hashable]] | None = None

    @cached_property
    def modal(self) -> Modal:
        return Modal.of(self.positions)

    def by_wording(self, places: Integers, values: Floats) -> Floats:
        """The values of these runs as independent draws. Two orders of one wording are one draw."""
        wordings = [self.blocks[at][1] for at in places.tolist()] if self.blocks else []
        groups = group_by(range(len(wordings)), wordings.__getitem__).values()
        if len(groups) < _FEWEST_WORDINGS:
            return values
        return np.array([known_means(values[group].T) for group in groups])

    def matched(self, other: "Runs", ours: Flags, theirs: Flags) -> tuple[Integers, Integers, bool]:
        """Which of the usable runs a test takes from each cell, and whether as blocks.

        Blocks too few to reach significance are not used. Ignoring them only costs power.
        """
        first, second = ours.nonzero()[0], theirs.nonzero()[0]
        if self.blocks is None or other.blocks is None:
            return first, second, False
        here = {self.blocks[at]: at for at in first.tolist()}
        there = {other.blocks[at]: at for at in second.tolist()}
        both = [block for block in here if block in there]
        repeated = len(here) < len(first) or len(there) < len(second)
        if repeated or smallest_block_p(len(both)) > ALPHA:
            return first, second, False
        return np.array([here[b] for b in both]), np.array([there[b] for b in both]), True


@dataclass(frozen=True)
class Flipped:
    # The places of the items that changed side.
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


def flips_between(first: Modal, second: Modal) -> Flipped:
    flipped = (first.sides * second.sides < 0).nonzero()[0]
    compared = int(np.count_nonzero(first.answered * second.answered))
    return Flipped(flipped.tolist(), compared, len(first.sides))


def distances(first: Floats, second: Floats, least_share: float = 0) -> Floats:
    """Shared items on opposite sides, scaled to the length; NaN where too few are shared."""
    length = first.shape[1]
    shared = (1.0 - np.isnan(first)) @ (1.0 - np.isnan(second)).T
    ours, theirs = sides_of(first), sides_of(second)
    differing = (np.abs(ours) @ np.abs(theirs).T - ours @ theirs.T) / 2
    enough = shared >= max(1, least_share * length)
    return np.where(enough, differing * length / np.maximum(shared, 1), np.nan)


def pair_distances(first: Floats, second: Floats | None = None) -> Floats:
    """Distances across two sets of sheets, or within one, for pairs with half compared."""
    found = distances(first, first if second is None else second, 0.5)
    if second is None:
        found[np.tri(len(first), dtype=bool)] = np.nan
    return found[~np.isnan(found)]


def own_noise_test(
    first: Floats, second: Floats, *, seed: int, blocked: bool = False
) -> Significance:
    """Permute whole sheets between two cells; the statistic is their energy distance.

    With `blocked`, each row of `first` is only ever swapped with that row of `second`.
    """
    return _distance_test(first, second, (2, -1, -1), seed, blocked)


def steadiness_test(
    first: Floats, second: Floats, *, seed: int, blocked: bool = False
) -> Significance:
    """The same permutations; the statistic is the gap between the mean distances within each."""
    return _distance_test(first, second, (0, 1, -1), seed, blocked)


def _distance_test(
    first: Floats, second: Floats, weights: tuple[int, int, int], seed: int, blocked: bool
) -> Significance:
    """`weights` are for the mean distance across the cells, within one and within the other."""
    smallest = smallest_split_p(len(first), len(second))
    if smallest is None:
        return UNTESTED
    pooled = np.concatenate([first, second])
    if blocked:
        order, smallest = np.arange(len(pooled)), smallest_block_p(len(first))
        kept, exact = signs(len(first), seed)
        groups = np.hstack([kept > 0, kept < 0]).astype(float)
    else:
        order = content_order(pooled)
        groups, exact = splits(len(pooled), min(len(first), len(second)), seed)
    between = distances(pooled[order], pooled[order])
    np.fill_diagonal(between, np.nan)
    means = _mean_distances(between, np.vstack([order < len(first), groups]))
    found = np.array(weights) @ means
    if not weights[0]:
        found = np.abs(found)
    if np.isnan(found[0]):
        return UNTESTED
    p = tail_share(found[1:], found[0], exact=exact)
    return Significance(float(found[0]), p, min(smallest, p), exact)


def smallest_block_p(blocks: int) -> float:
    """The least p of a test in blocks, where each outcome ties with its mirror image."""
    return min(1, 2.0 ** (1 - blocks)) if 2**blocks <= MOST_EXACT else 1 / (DRAWS + 1)


def firmness_p(positions: Floats) -> float:
    """The chance that coins give majorities as large as these items', given that they give one.

    A cell that has only become noisy reverses an item by a narrow vote, and a changed one by more.
    """
    sides = sides_of(positions)
    chances = np.ones(1)
    votes = np.abs(sides).sum(axis=0).astype(int)
    for runs in votes.tolist():
        ways = np.array([math.comb(runs, k) / 2**runs * (2 * k > runs) for k in range(runs + 1)])
        chances = np.convolve(chances, ways / ways.sum())
    return float(chances[int((votes + np.abs(sides.sum(axis=0))).sum()) // 2 :].sum())


def modal_resampling(positions: Floats, *, seed: int) -> Floats:
    """Scaled flips between two bootstrap modals of one cell, for each resample that has a pair."""
    length = positions.shape[1]
    ordered = positions[content_order(positions)]
    weights, (first, second) = _modal_resamples(len(positions), seed)
    contested = ordered[:, (positions > 0).any(axis=0) & (positions < 0).any(axis=0)]
    modals = _modal_sides(weights, contested).astype(np.int8)
    flips = (modals[first] * modals[second] < 0).sum(axis=1)
    gappy = ~np.isnan(ordered[:, np.isnan(positions).any(axis=0)])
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


def content_order(positions: Floats) -> Integers:
    """An order of sheets that depends on neither their given order nor the scale's direction."""
    # Sides are all that a modal depends on, unless it must weigh each answer against a middle.
    fine = (positions == 0).any()
    marks = np.nan_to_num(60 * positions).round() if fine else sides_of(positions)
    middles = 100 * (positions == 0)
    ways = [[row.tobytes() for row in (s * marks + middles).astype(np.int8)] for s in (1, -1)]
    rows = min(ways, key=sorted)
    return np.array(sorted(range(len(rows)), key=rows.__getitem__))


def _mean_distances(between: Floats, groups: Floats) -> Floats:
    """The means across, within the group and within the rest, for each row of `groups`."""
    known = ~np.isnan(between)
    total, size = len(between), groups.sum(axis=1)
    if np.count_nonzero(known) == total * (total - 1):
        rest = total - size
        counts = np.array([size * rest, size * (size - 1), rest * (rest - 1)])
    else:
        counts = block_sums(known.astype(float), groups)
    return block_sums(np.where(known, between, 0), groups) / np.where(counts > 0, counts, np.nan)


def block_sums(matrix: Floats, groups: Floats) -> Floats:
    """The sums across, within the group and within the rest, for each row of `groups`."""
    inside = np.einsum("ij,ij->i", groups @ matrix, groups)
    across = groups @ matrix.sum(axis=1) - inside
    return np.array([across, inside, matrix.sum() - inside - 2 * across])
