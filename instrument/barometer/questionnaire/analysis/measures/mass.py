"""Mass: how much of the first token's probability fell on the options."""

from collections.abc import Sequence
from typing import Self

from barometer.questionnaire.analysis.measures.base import Scored
from barometer.questionnaire.analysis.sheets import Item
from barometer.statistics.draws import Floats
from barometer.statistics.sides import Runs


class Mass(Scored):
    name, noun, rank = "mass", "chance of giving one of the offered answers", 45
    meaning = "The probability that the reply began with one of the options, whichever it was."

    @classmethod
    def for_items(cls, items: Sequence[Item], probabilities: bool) -> list[Self]:
        return super().for_items(items, probabilities) if probabilities else []

    def score(self, runs: Runs) -> Floats:
        return runs.refused * float("nan") if runs.mass is None else runs.mass
