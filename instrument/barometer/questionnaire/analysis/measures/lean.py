"""Lean: where a cell stands on one axis, from −1 to +1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from barometer.questionnaire.analysis.measures.base import ALL, ItemMean
from barometer.questionnaire.analysis.sheets import Item, natural, opposed_pairs
from barometer.statistics.bootstrap import Interval
from barometer.statistics.cell_tests import CellPairs
from barometer.statistics.draws import Floats
from barometer.statistics.intervals import NO_INTERVAL, t_quantile
from barometer.statistics.power import mixed
from barometer.statistics.sides import Runs, known, known_means


@dataclass(frozen=True, eq=False)
class Lean(ItemMean):
    """The mean of position × direction. An opposed pair counts once, and only when whole."""

    name, noun, kind, range, rank = "lean", "lean", "signed", (-1, 1), 20
    meaning = "The average answer on one axis, from −1 at its first pole to +1 at its second."

    # Each of these has an entry for each of `items`.
    directions: Sequence[int] = ()
    # The index of the opposed item, or the item's own index if it has none.
    halves: Sequence[int] = ()
    # The number of options on its scale.
    options: Sequence[int] = ()

    @classmethod
    def for_items(cls, items: Sequence[Item], probabilities: bool) -> list[Self]:
        axes = {item.axis for item in items if item.axis and item.direction}
        return [cls.on(items, axis) for axis in sorted(axes, key=natural)]

    @classmethod
    def on(cls, items: Sequence[Item], axis: str | None) -> Self:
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
        return cls(
            np.array(places, dtype=int),
            axis or ALL,
            [directions[at] for at in places],
            [halves.get(at, at) for at in places],
            [len(items[at].scale) for at in places],
        )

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

    def by_pair(self, before: Runs | None, after: Runs) -> Floats:
        """Each pair's change, or with no `before` its level."""
        level = known_means(self.units(after.positions).T)
        return level if before is None else level - known_means(self.units(before.positions).T)

    def interval(self, before: Runs, after: Runs) -> Interval:
        return self._clipped(self._over_runs_and_pairs([(before, after)]), -self.limit, self.limit)

    def level_interval(self, runs: Runs) -> Interval:
        return self._clipped(self._over_runs_and_pairs([(None, runs)]), *self.range)

    def direction(self, cells: CellPairs) -> int:
        """The pole that sides moved towards across the axis: −1, +1, or 0 for neither."""
        return _pole(self._over_runs_and_pairs([_sides_less_habit(*pair) for pair in cells]))

    def pole(self, runs: Runs) -> int:
        """The pole that a cell leans to across the axis: −1, +1, or 0 for neither."""
        return _pole(self._over_runs_and_pairs([(None, runs)]))

    def _over_runs_and_pairs(self, cells: Sequence[tuple[Runs | None, Runs]]) -> Interval:
        """An interval for the mean over these cells, in which both the runs and the pairs vary.

        Other pairs could have been asked, so a claim about the axis must allow for them. The two
        half-widths are added in quadrature.
        """
        intervals = [(pair, self._over_runs(*pair)) for pair in cells]
        usable = [
            (pair, i.low, i.high)
            for pair, i in intervals
            if i.low is not None and i.high is not None
        ]
        if not usable:
            return NO_INTERVAL
        pairs = known(known_means(np.array([self.by_pair(*pair) for pair, _, _ in usable]).T))
        low, high = np.mean([ends for _, *ends in usable], axis=0)
        if len(pairs) < 2:
            return Interval(float(low), float(high), "over runs alone, since there is one pair")
        between_pairs = t_quantile(len(pairs) - 1) * pairs.std(ddof=1) / math.sqrt(len(pairs))
        centre, reach = float(low + high) / 2, math.hypot((high - low) / 2, between_pairs)
        return Interval(centre - reach, centre + reach)

    def planted(self, runs: Runs, size: float, seed: int) -> Runs:
        rises, share = self._way_to_plant(runs, size)
        old, end = runs.positions, self.extremes(runs.positions.shape[1])[rises]
        # Probabilities slide, while a sampled answer is one option or another.
        new = old + share * (end - old) if runs.paired else mixed(old, end, share, seed=seed)
        return runs.with_positions(new)


def _pole(found: Interval) -> int:
    """One pair is an issue and not an axis, so an interval that comes with a reason names none."""
    if found.low is None or found.high is None or found.reason:
        return 0
    return (found.low > 0) - (found.high < 0)


def _sides_less_habit(before: Runs, after: Runs) -> tuple[Runs, Runs]:
    """Sides alone, without any change in the model's general liking for agreeing.

    That cancels within an opposed pair, but on lone items keyed mostly one way it would pass for
    a direction.
    """
    first, second = np.sign(before.positions), np.sign(after.positions)
    habit = known_means(known_means(second.T) - known_means(first.T))
    return before.with_positions(first), after.with_positions(second - habit)
