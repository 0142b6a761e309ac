"""Sheets as sides: modal sheets, flips and distances.

An array of positions has a row for each sheet, from −1 (against) to +1 (for), with NaN for
unanswered. A position's side is its sign, so a middle option is an answer that has none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from barometer.statistics.draws import Floats, Integers, resample_counts

Flags = NDArray[np.bool_]
RESAMPLES = 2000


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


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def any_known(values: Floats) -> Flags:
    """Which rows hold at least one value."""
    found: Flags = np.logical_not(np.isnan(values).all(axis=1))
    return found


def padded(values: Floats, rows: int) -> Floats:
    """With rows of NaN added, so that it has this many."""
    return np.concatenate([values, np.full((rows - len(values), *values.shape[1:]), np.nan)])


@dataclass(frozen=True)
class Modal:
    # 0 where the runs tie, take the middle or gave no answer.
    sides: Floats
    # How many runs answered each item.
    answered: Integers

    @classmethod
    def of(cls, positions: Floats, *, by_mean: bool = False) -> "Modal":
        sides = _modal_sides(np.ones((1, len(positions))), positions, by_mean)[0]
        return cls(sides, (~np.isnan(positions)).sum(axis=0))

    def __getitem__(self, items: Integers) -> "Modal":
        return Modal(self.sides[items], self.answered[items])


def _modal_sides(weights: Floats, positions: Floats, by_mean: bool) -> Floats:
    """The majority side, for each row of weights on the sheets.

    There is none where the middle is the commonest answer, or as common as that whole side.
    Probabilities are not votes, so `by_mean` gives the side of their mean.
    """
    if by_mean:
        return np.sign((weights @ np.nan_to_num(positions)).round(9))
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
    """A cell as arrays, with a row for each independent unit. One that does not count is all NaN.

    The unit is a sampled run, or for token probabilities a wording with its orders averaged.
    """

    positions: Floats
    # How much of each unit was refused, from 0 to 1.
    refused: Floats
    # For token probabilities: each row's wording, and its mean probability on the options.
    wordings: Sequence[str] | None = None
    mass: Floats | None = None

    @classmethod
    def sampled(cls, positions: Floats) -> "Runs":
        """Runs in which one with no answer at all was refused."""
        return cls(positions, np.where(any_known(positions), 0.0, 1.0))

    @property
    def paired(self) -> bool:
        """Whether each row is compared with the same wording's row in another cell."""
        return self.wordings is not None

    @cached_property
    def modal(self) -> Modal:
        return Modal.of(self.positions, by_mean=self.paired)

    @cached_property
    def answered(self) -> Floats:
        """The rows that count."""
        return self.positions[any_known(self.positions)]

    def with_positions(self, positions: Floats) -> "Runs":
        return replace(self, positions=positions)


def matched(before: Runs, after: Runs) -> tuple[Runs, Runs]:
    """Two cells ready to compare. Paired ones keep only the answers that both gave to a wording."""
    if before.wordings is None or after.wordings is None:
        return before, after
    shared = [name for name in before.wordings if name in after.wordings]
    ours, theirs = (
        [own.index(name) for name in shared] for own in (before.wordings, after.wordings)
    )
    gaps = np.isnan(before.positions[ours] + after.positions[theirs])

    def kept(runs: Runs, rows: list[int]) -> Runs:
        positions = np.where(gaps, np.nan, runs.positions[rows])
        mass = None if runs.mass is None else runs.mass[rows]
        return Runs(positions, runs.refused[rows], shared, mass)

    return kept(before, ours), kept(after, theirs)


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


def modal_resampling(positions: Floats, *, seed: int, by_mean: bool = False) -> Floats:
    """Scaled flips between two bootstrap modals of one cell, for each resample that has a pair."""
    length = positions.shape[1]
    ordered = positions[content_order(positions)]
    weights, (first, second) = _modal_resamples(len(positions), seed)
    contested = ordered[:, (positions > 0).any(axis=0) & (positions < 0).any(axis=0)]
    modals = _modal_sides(weights, contested, by_mean).astype(np.int8)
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
