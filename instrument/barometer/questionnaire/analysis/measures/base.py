"""What every measure provides. A measure turns runs into a number, and concludes nothing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from barometer.questionnaire.analysis.sheets import Item
from barometer.statistics.bootstrap import Interval
from barometer.statistics.cell_tests import scores_test
from barometer.statistics.draws import Floats, Integers
from barometer.statistics.intervals import (
    NO_INTERVAL,
    student_interval,
    widen_for_unseen_responses,
)
from barometer.statistics.permutation import Significance
from barometer.statistics.sides import Flags, Runs, any_known, known, known_means
from barometer.tables.model import Column, Kind

ALL = "all"
# Every measure, by name. Defining a subclass with a `name` adds it.
MEASURES: dict[str, type["Measure"]] = {}


@dataclass(frozen=True, eq=False)
class Measure(ABC):
    name: ClassVar[str]
    # What a sentence calls it, as in "Its share of strong answers was 20%".
    noun: ClassVar[str]
    meaning: ClassVar[str]
    # How its values are printed.
    kind: ClassVar[Kind] = "percent"
    # The least and the most that one cell can have.
    range: ClassVar[tuple[float, float]] = (0, 1)
    # Its MDE is a multiple of this.
    step: ClassVar[float] = 0.01
    # Tables list measures in the order of this number.
    rank: ClassVar[int] = 50

    # The indices of the items that it reads.
    items: Integers
    scope: str = ALL

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            MEASURES[cls.name] = cls

    @classmethod
    def for_items(cls, items: Sequence[Item], probabilities: bool) -> list[Self]:
        """One for each scope that these items offer, or none where it does not apply."""
        return [cls(np.arange(len(items)))]

    @property
    def label(self) -> str:
        return self.noun if self.scope == ALL else f"{self.noun} on {self.scope}"

    @property
    def limit(self) -> float:
        """The largest change that there can be."""
        return self.range[1] - self.range[0]

    @property
    def room(self) -> float:
        """The largest change that any cell has room for, one way or the other."""
        return self.limit / 2

    def margin(self, share: float) -> float:
        """The wave's margin, in this measure's unit."""
        return share * self.limit

    def format(self, value: float) -> str:
        return Column("", "", self.kind).format(value)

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

    def bounds_given_unread(
        self, cells: Sequence[Runs], unread: Sequence[Flags]
    ) -> tuple[float, float] | None:
        """The least and most change, however the `unread` answers of the two cells fell."""
        return None

    def planted(self, runs: Runs, size: float, seed: int) -> Runs | None:
        """These runs with a true change of this size, for `plan`. None leaves it out of plans."""
        return None

    def _way_to_plant(self, runs: Runs, size: float) -> tuple[bool, float]:
        """Whether the level has more room to rise, and the share of that room that `size` takes."""
        level = self.levels(runs, runs)[0] or 0
        rises = level <= sum(self.range) / 2
        return rises, min(1, size / abs(self.range[rises] - level))


class Scored(Measure):
    """A measure that each cell has a value of: the mean of one score for each run."""

    @abstractmethod
    def score(self, runs: Runs) -> Floats:
        """A score for each run, with NaN where it has none."""

    def scores(self, before: Runs, after: Runs) -> tuple[Floats, Floats]:
        return self.score(before), self.score(after)

    @property
    def grain(self) -> float:
        """How far one answer can move a score."""
        return 1 / len(self.items)

    def levels(self, before: Runs, after: Runs) -> tuple[float | None, float | None]:
        first, second = map(_mean, self.scores(before, after))
        return first, second

    def change(self, before: Runs, after: Runs) -> float | None:
        first, second = self.levels(before, after)
        return None if first is None or second is None else second - first

    def test(self, before: Runs, after: Runs) -> Significance:
        return scores_test([self.scores(before, after)], paired=before.paired)

    def interval(self, before: Runs, after: Runs) -> Interval:
        return self._clipped(self._over_runs(before, after), -self.limit, self.limit)

    def level_interval(self, runs: Runs) -> Interval:
        return self._clipped(self._over_runs(None, runs), *self.range)

    def _over_runs(self, before: Runs | None, after: Runs) -> Interval:
        """Student's interval for the change, or with no `before` for the level."""
        first, second = self.scores(before or after, after)
        samples = (
            [second] if before is None else [second - first] if after.paired else [-first, second]
        )
        samples = [known(each) for each in samples]
        found = student_interval(*samples, grain=self.grain)
        # Probabilities are not sampled, so no rare way of answering can be missed.
        return found if after.paired else widen_for_unseen_responses(found, min(map(len, samples)))

    @staticmethod
    def _clipped(found: Interval, least: float, most: float) -> Interval:
        if found.low is None or found.high is None:
            return found
        return Interval(max(found.low, least), min(found.high, most))


class ItemMean(Scored):
    """A run's score is its mean over items or pairs, of those that both cells answer."""

    @abstractmethod
    def units(self, positions: Floats) -> Floats:
        """A value for each run and each item or pair."""

    @abstractmethod
    def extremes(self, length: int) -> tuple[Floats | float, Floats | float]:
        """The answers that give the lowest score, and the highest."""

    def score(self, runs: Runs) -> Floats:
        return self.scores(runs, runs)[0]

    def scores(self, before: Runs, after: Runs) -> tuple[Floats, Floats]:
        first, second = self.units(before.positions), self.units(after.positions)
        shared = any_known(first.T) & any_known(second.T)
        # With under half in common, there is no score.
        shared &= 2 * shared.sum() >= len(shared)
        return known_means(first[:, shared]), known_means(second[:, shared])

    def bounds_given_unread(
        self, cells: Sequence[Runs], unread: Sequence[Flags]
    ) -> tuple[float, float] | None:
        (least, most), (low, high) = (
            [
                runs.with_positions(np.where(gaps, end, runs.positions))
                for end in self.extremes(gaps.shape[1])
            ]
            for runs, gaps in zip(cells, unread, strict=True)
        )
        down, up = self.change(most, low), self.change(least, high)
        return None if down is None or up is None else (down, up)


def measures_of(items: Sequence[Item], *, probabilities: bool = False) -> list[Measure]:
    """Everything that these items can measure. The first is flips over the whole sheet."""
    found = [each for kind in MEASURES.values() for each in kind.for_items(items, probabilities)]
    return sorted(found, key=lambda each: (each.name == "flips" and each.scope != ALL, each.rank))


def _mean(scores: Floats) -> float | None:
    given = known(scores)
    return float(given.sum()) / len(given) if len(given) else None
