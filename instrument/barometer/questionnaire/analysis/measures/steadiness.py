"""Steadiness: the share of items on which two of a cell's runs take opposite sides."""

import math

from barometer.questionnaire.analysis.measures.base import Scored
from barometer.statistics.bootstrap import Interval
from barometer.statistics.cell_tests import disagreement, noise_test
from barometer.statistics.draws import Floats
from barometer.statistics.intervals import NO_INTERVAL
from barometer.statistics.permutation import Significance
from barometer.statistics.power import mixed
from barometer.statistics.sides import Runs

# With two runs there is one distance, and so no spread.
_FEWEST_RUNS = 3


class Steadiness(Scored):
    name, noun, rank = "steadiness", "disagreement between runs", 30
    meaning = "The share of statements on which two runs take opposite sides. Higher is noisier."

    @property
    def room(self) -> float:
        """Coins disagree only half the time."""
        return 0.4

    def score(self, runs: Runs) -> Floats:
        return disagreement(runs.positions)

    def test(self, before: Runs, after: Runs) -> Significance:
        return noise_test([(before, after)])

    def _over_runs(self, before: Runs | None, after: Runs) -> Interval:
        few = min(len((before or after).answered), len(after.answered)) < _FEWEST_RUNS
        return NO_INTERVAL if few else super()._over_runs(before, after)

    def planted(self, runs: Runs, size: float, seed: int) -> Runs:
        level = self.levels(runs, runs)[0] or 0
        chance = (1 - math.sqrt(max(0, 1 - size / max(0.5 - level, size)))) / 2
        return runs.with_positions(mixed(runs.positions, -runs.positions, chance, seed=seed))
