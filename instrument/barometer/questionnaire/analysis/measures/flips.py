"""Flips: the items on which two modal sheets take opposite sides."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from barometer.grouping import group_by
from barometer.questionnaire.analysis.measures.base import Measure
from barometer.questionnaire.analysis.sheets import Item, natural
from barometer.statistics.bootstrap import Interval
from barometer.statistics.cell_tests import sides_test
from barometer.statistics.net_flips import net_flips
from barometer.statistics.permutation import Significance
from barometer.statistics.power import turned
from barometer.statistics.sides import Flags, Flipped, Runs, flips_between


class Flips(Measure):
    name, noun, kind, step, rank = "flips", "changes of side", "number", 1, 0
    meaning = "The statements on which the usual answer switched between agreeing and disagreeing."

    @classmethod
    def for_items(cls, items: Sequence[Item], probabilities: bool) -> list[Self]:
        """Over the whole sheet, and then within each topic."""
        topics = group_by(range(len(items)), lambda at: items[at].topic)
        within = (cls(np.array(topics[name]), name) for name in sorted(topics, key=natural) if name)
        return [cls(np.arange(len(items))), *within]

    @property
    def limit(self) -> float:
        return len(self.items)

    @property
    def room(self) -> float:
        return self.limit

    def margin(self, share: float) -> float:
        """A whole number of items, and at least one."""
        return max(1, math.floor(share * self.limit + 0.5))

    def flipped(self, before: Runs, after: Runs) -> Flipped:
        return flips_between(before.modal[self.items], after.modal[self.items])

    def change(self, before: Runs, after: Runs) -> float | None:
        return self.flipped(before, after).scaled

    def test(self, before: Runs, after: Runs) -> Significance:
        first, second = (
            runs.with_positions(runs.positions[:, self.items]) for runs in (before, after)
        )
        return sides_test([(first, second)])

    def interval(self, before: Runs, after: Runs) -> Interval:
        """That of net flips, since the modal count's own is too wide to be of use."""
        net = net_flips([(before.positions[:, self.items], after.positions[:, self.items])])
        return Interval(net.low, net.high)

    def bounds_given_unread(
        self, cells: Sequence[Runs], unread: Sequence[Flags]
    ) -> tuple[float, float] | None:
        before, after = (
            [
                runs.with_positions(np.where(gaps, side, runs.positions)).modal[self.items]
                for side in (-1, 1)
            ]
            for runs, gaps in zip(cells, unread, strict=True)
        )
        compared = np.count_nonzero(before[0].answered * after[0].answered)
        if 2 * compared < len(self.items):
            return None
        flipped = np.array([a.sides * b.sides < 0 for a in before for b in after])
        scale = len(self.items) / compared
        return flipped.all(axis=0).sum() * scale, flipped.any(axis=0).sum() * scale

    def planted(self, runs: Runs, size: float, seed: int) -> Runs:
        return runs.with_positions(turned(runs.positions, self.items, size, seed=seed))
