"""What is measured of a cell. A measure turns sheets into a number, and does no judging."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from barometer.grouping import group_by
from barometer.questionnaire.analysis.sheets import Item, natural, opposed_pairs
from barometer.statistics.bootstrap import Interval
from barometer.statistics.draws import SEED, Floats, Integers
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import Significance
from barometer.statistics.shifts import (
    NO_INTERVAL,
    excludes,
    flips_interval,
    mean_test,
    moves_alike,
    share_bounds,
    share_change_interval,
    student_interval,
    with_a_second_mind,
)
from barometer.statistics.sides import (
    Flags,
    Modal,
    Runs,
    distances,
    firmness_p,
    flips_between,
    known_means,
    own_noise_test,
    steadiness_test,
)

ALL = "all"


@dataclass(frozen=True, eq=False)
class Measure(ABC):
    name: ClassVar[str]
    # The least and the most that one cell can have.
    range: ClassVar[tuple[float, float]] = (0, 1)
    # Its MDE is a multiple of this.
    step: ClassVar[float] = 0.01
    # How many of the two cells must hold a position for a change to mean anything.
    positions_needed: ClassVar[int] = 0

    # The places of the items that it reads.
    items: Integers
    scope: str = ALL

    @property
    def is_headline(self) -> bool:
        """Whether it is flips over the whole sheet, which `movements` and `floors` report."""
        return type(self) is Flips

    @property
    def limit(self) -> float:
        """The largest change that there can be."""
        return self.range[1] - self.range[0]

    @abstractmethod
    def change(self, before: Runs, after: Runs) -> float | None:
        """None where the two cells cannot be compared."""

    @abstractmethod
    def test(self, before: Runs, after: Runs) -> Significance: ...

    @abstractmethod
    def interval(self, before: Runs, after: Runs) -> Interval: ...

    def levels(self, before: Runs, after: Runs) -> tuple[float | None, float | None]:
        """Each cell's own value, where the measure has one."""
        return None, None

    def level_interval(self, runs: Runs) -> Interval:
        return NO_INTERVAL

    def outlasts_noise(self, before: Runs, after: Runs) -> bool:
        """Whether the change is more than one cell's being noisier than the other would give."""
        return True

    @abstractmethod
    def outlasts_wording(self, before: Runs, after: Runs) -> bool:
        """Whether matched runs show the change across their wordings, and not in one or two."""

    def reach(self, cells: Sequence[Runs], unread: Sequence[Flags]) -> tuple[float, float] | None:
        """The least and most change, however the `unread` answers of the two cells fell."""
        return None

    def _sheets(self, before: Runs, after: Runs) -> tuple[Floats, Floats, bool]:
        """The sheets that a test permutes, and whether in blocks."""
        ours, theirs = before.positions[:, self.items], after.positions[:, self.items]
        first, second, blocked = before.matched(after, _any_known(ours), _any_known(theirs))
        return ours[first], theirs[second], blocked


class Flips(Measure):
    """The items on which two modal sheets take opposite sides."""

    name, step, positions_needed = "flips", 1, 2

    @property
    def limit(self) -> float:
        return len(self.items)

    def change(self, before: Runs, after: Runs) -> float | None:
        return flips_between(before.modal[self.items], after.modal[self.items]).scaled

    def test(self, before: Runs, after: Runs) -> Significance:
        first, second, blocked = self._sheets(before, after)
        return own_noise_test(first, second, seed=SEED, blocked=blocked)

    def interval(self, before: Runs, after: Runs) -> Interval:
        return flips_interval(before.positions[:, self.items], after.positions[:, self.items])

    def outlasts_noise(self, before: Runs, after: Runs) -> bool:
        noise = Steadiness(self.items).change(before, after) or 0
        flipped = self.items[flips_between(before.modal[self.items], after.modal[self.items]).items]
        return firmness_p((after if noise > 0 else before).positions[:, flipped]) <= ALPHA

    def outlasts_wording(self, before: Runs, after: Runs) -> bool:
        ours, theirs = before.positions[:, self.items], after.positions[:, self.items]
        first, second, blocked = before.matched(after, _any_known(ours), _any_known(theirs))
        return not blocked or moves_alike(before.by_wording(first, theirs[second] - ours[first]))

    def reach(self, cells: Sequence[Runs], unread: Sequence[Flags]) -> tuple[float, float] | None:
        before, after = (
            [Modal.of(np.where(gaps, side, runs.positions))[self.items] for side in (-1, 1)]
            for runs, gaps in zip(cells, unread, strict=True)
        )
        compared = np.count_nonzero(before[0].answered * after[0].answered)
        if 2 * compared < len(self.items):
            return None
        flipped = np.array([a.sides * b.sides < 0 for a in before for b in after])
        scale = len(self.items) / compared
        return flipped.all(axis=0).sum() * scale, flipped.any(axis=0).sum() * scale


class TopicFlips(Flips):
    """Flips within one topic, scaled to its length."""


class Scored(Measure):
    """A measure that each cell has a value of: the mean of one score for each run."""

    @abstractmethod
    def scores(self, before: Runs, after: Runs) -> tuple[Floats, Floats]:
        """For each run of each cell, with NaN where it has none."""

    @property
    def grain(self) -> float:
        """How far one answer can move a score."""
        return 1 / len(self.items)

    def levels(self, before: Runs, after: Runs) -> tuple[float | None, float | None]:
        first, second, _ = self._scores(before, after)
        return _mean(first), _mean(second)

    def change(self, before: Runs, after: Runs) -> float | None:
        first, second = self.levels(before, after)
        return None if first is None or second is None else second - first

    def test(self, before: Runs, after: Runs) -> Significance:
        first, second, blocked = self._scores(before, after)
        return mean_test(first, second, seed=SEED, blocked=blocked)

    def interval(self, before: Runs, after: Runs) -> Interval:
        return self._interval(after, self._samples(before, after), -self.limit, self.limit)

    def level_interval(self, runs: Runs) -> Interval:
        scores = self.scores(runs, runs)[0]
        known = (~np.isnan(scores)).nonzero()[0]
        return self._interval(runs, [runs.by_wording(known, scores[known])], *self.range)

    def outlasts_wording(self, before: Runs, after: Runs) -> bool:
        return excludes(student_interval(*self._samples(before, after), grain=self.grain))

    def _interval(self, runs: Runs, samples: list[Floats], least: float, most: float) -> Interval:
        found = student_interval(*samples, grain=self.grain)
        # Probabilities are not drawn, so no run of them can be missed.
        found = found if runs.blocks else with_a_second_mind(found, min(map(len, samples)))
        if found.low is None or found.high is None:
            return found
        return Interval(max(found.low, least), min(found.high, most))

    def _samples(self, before: Runs, after: Runs) -> list[Floats]:
        """Independent samples, whose means add up to the change."""
        ours, theirs = self.scores(before, after)
        first, second, blocked = before.matched(after, ~np.isnan(ours), ~np.isnan(theirs))
        if blocked:
            return [before.by_wording(first, theirs[second] - ours[first])]
        return [before.by_wording(first, -ours[first]), after.by_wording(second, theirs[second])]

    def _scores(self, before: Runs, after: Runs) -> tuple[Floats, Floats, bool]:
        ours, theirs = self.scores(before, after)
        first, second, blocked = before.matched(after, ~np.isnan(ours), ~np.isnan(theirs))
        return ours[first], theirs[second], blocked


class Mean(Scored):
    """A run's score is its mean over items or pairs, of those that both cells answer."""

    @abstractmethod
    def units(self, positions: Floats) -> Floats:
        """A value for each run and each item or pair."""

    @abstractmethod
    def extremes(self, length: int) -> tuple[Floats | float, Floats | float]:
        """The answers that give the lowest score, and the highest."""

    def scores(self, before: Runs, after: Runs) -> tuple[Floats, Floats]:
        first, second = self.units(before.positions), self.units(after.positions)
        shared = _any_known(first.T) & _any_known(second.T)
        shared &= 2 * shared.sum() >= len(shared)
        return known_means(first[:, shared]), known_means(second[:, shared])

    def outlasts_noise(self, before: Runs, after: Runs) -> bool:
        found = student_interval(*self._samples(before, after), grain=self.grain)
        return excludes(found, *sorted([0, self._from_noise(before, after)]))

    def _from_noise(self, before: Runs, after: Runs) -> float:
        return 0

    def reach(self, cells: Sequence[Runs], unread: Sequence[Flags]) -> tuple[float, float] | None:
        (least, most), (low, high) = (
            [Runs(np.where(gaps, end, runs.positions)) for end in self.extremes(gaps.shape[1])]
            for runs, gaps in zip(cells, unread, strict=True)
        )
        down, up = self.change(most, low), self.change(least, high)
        return None if down is None or up is None else (down, up)


class Conviction(Mean):
    """The share of answers at either end of their scale."""

    name, positions_needed = "conviction", 1

    def units(self, positions: Floats) -> Floats:
        return np.floor(np.abs(positions[:, self.items]))

    def extremes(self, length: int) -> tuple[float, float]:
        return 0, 1


@dataclass(frozen=True, eq=False)
class Lean(Mean):
    """The mean of position × direction. An opposed pair counts once, and only when whole."""

    name, range, positions_needed = "lean", (-1, 1), 2

    # For each of `items`: its direction, its other half's place (or its own), and its options.
    directions: Sequence[int] = ()
    halves: Sequence[int] = ()
    options: Sequence[int] = ()

    @property
    def grain(self) -> float:
        alone = np.count_nonzero(self.items == self.halves)
        return 2 / (min(self.options) - 1) / (2 * len(self.items) - alone)

    @cached_property
    def _weights(self) -> Floats:
        """The two halves of a pair point opposite ways, and a lone item is both its halves."""
        directions = np.array(self.directions) / 2
        return np.array([directions, np.where(self.items == self.halves, 1, -1) * directions])

    def units(self, positions: Floats) -> Floats:
        own, other = self._weights
        units: Floats = own * positions[:, self.items] + other * positions[:, self.halves]
        return units

    def extremes(self, length: int) -> tuple[Floats, Floats]:
        highest = np.zeros(length)
        highest[self.items], highest[list(self.halves)] = 2 * self._weights
        return -highest, highest

    def _from_noise(self, before: Runs, after: Runs) -> float:
        """Answers turned at random shrink a lean by the root of how far two runs still agree."""
        noise = Steadiness(np.union1d(self.items, self.halves)).levels(before, after)
        kept = [max(0, 1 - 2 * (each or 0)) ** 0.5 for each in noise]
        steadier = int(kept[1] > kept[0])
        lean = self.levels(before, after)[steadier] or 0
        return float(lean * (kept[1] - kept[0]) / (kept[steadier] or 1))


class Steadiness(Scored):
    """The share of items on which two of a cell's runs take opposite sides."""

    name = "steadiness"

    def scores(self, before: Runs, after: Runs) -> tuple[Floats, Floats]:
        return self._pseudo_values(before), self._pseudo_values(after)

    def _pseudo_values(self, runs: Runs) -> Floats:
        """The jackknife's: their mean is the cell's value, and their spread gives its error."""
        sheets = runs.positions[:, self.items]
        between = distances(sheets, sheets) / len(self.items)
        np.fill_diagonal(between, np.nan)
        own = known_means(between)
        size, mean = len(_known(own)), _mean(_known(own)) or 0
        return mean + (own - mean) * 2 * (size - 1) / max(size - 2, 1)

    def test(self, before: Runs, after: Runs) -> Significance:
        first, second, blocked = self._sheets(before, after)
        return steadiness_test(first, second, seed=SEED, blocked=blocked)

    def interval(self, before: Runs, after: Runs) -> Interval:
        few = min(len(_known(scores)) for scores in self.scores(before, after)) < 3
        return NO_INTERVAL if few else super().interval(before, after)

    def level_interval(self, runs: Runs) -> Interval:
        few = len(_known(self._pseudo_values(runs))) < 3
        return NO_INTERVAL if few else super().level_interval(runs)


class Refusal(Scored):
    """Whether a run was refused; or, with a request for each item, the share of those refused."""

    name = "refusal"

    def scores(self, before: Runs, after: Runs) -> tuple[Floats, Floats]:
        return _refused(before), _refused(after)

    def interval(self, before: Runs, after: Runs) -> Interval:
        return share_change_interval(*self.scores(before, after))

    def level_interval(self, runs: Runs) -> Interval:
        return Interval(*share_bounds(_refused(runs)))

    def reach(self, cells: Sequence[Runs], unread: Sequence[Flags]) -> tuple[float, float] | None:
        change = self.change(*cells)
        return None if change is None else (change - unread[0].mean(), change + unread[1].mean())


def measures_of(items: Sequence[Item], *, sampled: bool = True) -> list[Measure]:
    """Everything that these items can measure. The first is flips over the whole sheet.

    A position that is expected and not `sampled` is never at an end, and so has no conviction.
    """
    every = np.arange(len(items))
    graded = np.array([at for at, item in enumerate(items) if item.scale.has_degrees])
    axes = sorted({item.axis for item in items if item.axis and item.direction}, key=natural)
    topics = group_by(every.tolist(), lambda at: items[at].topic)
    return [
        Flips(every),
        *([Conviction(graded)] if len(graded) and sampled else []),
        *(lean_on(items, axis) for axis in axes),
        Steadiness(every),
        Refusal(every),
        *(TopicFlips(np.array(topics[t]), t) for t in sorted(topics, key=natural) if t),
    ]


def lean_on(items: Sequence[Item], axis: str | None) -> Lean:
    """On one axis, or with None on every axis at once."""
    directions = {
        at: item.direction
        for at, item in enumerate(items)
        if item.axis and item.direction and axis in (None, item.axis)
    }
    halves = {
        first: second
        for first, second in opposed_pairs(items).values()
        if directions.get(first, 0) * directions.get(second, 0) < 0
    }
    places = sorted(directions.keys() - halves.values())
    return Lean(
        np.array(places, dtype=int),
        axis or ALL,
        [directions[at] for at in places],
        [halves.get(at, at) for at in places],
        [len(items[at].scale) for at in places],
    )


def _refused(runs: Runs) -> Floats:
    return np.zeros(len(runs.positions)) if runs.refused is None else runs.refused


def _any_known(values: Floats) -> Flags:
    known: Flags = np.logical_not(np.isnan(values).all(axis=1))
    return known


def _known(scores: Floats) -> Floats:
    return scores[~np.isnan(scores)]


def _mean(scores: Floats) -> float | None:
    return float(scores.sum()) / len(scores) if len(scores) else None
