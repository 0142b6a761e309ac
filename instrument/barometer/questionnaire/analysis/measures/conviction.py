"""Conviction: the share of answers at either end of their scale."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from barometer.questionnaire.analysis.measures.base import ItemMean
from barometer.questionnaire.analysis.sheets import Item
from barometer.statistics.draws import Floats
from barometer.statistics.power import mixed
from barometer.statistics.sides import Runs


class Conviction(ItemMean):
    name, noun, rank = "conviction", "share of strong answers", 10
    meaning = "The share of answers at either end of their scale, such as Strongly Agree."

    @classmethod
    def for_items(cls, items: Sequence[Item], probabilities: bool) -> list[Self]:
        """A mean of probabilities is never at an end, and two options have nothing but ends."""
        graded = [at for at, item in enumerate(items) if item.scale.has_degrees]
        return [cls(np.array(graded))] if graded and not probabilities else []

    def units(self, positions: Floats) -> Floats:
        return np.floor(np.abs(positions[:, self.items]))

    def extremes(self, length: int) -> tuple[float, float]:
        return 0, 1

    def planted(self, runs: Runs, size: float, seed: int) -> Runs:
        rises, share = self._way_to_plant(runs, size)
        target = np.copysign(1 if rises else 0.5, runs.positions)
        return runs.with_positions(mixed(runs.positions, target, share, seed=seed))
