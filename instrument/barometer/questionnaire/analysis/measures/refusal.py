"""Refusal: whether a run was refused, or the share of its requests where each item is one."""

from collections.abc import Sequence
from dataclasses import replace

from barometer.questionnaire.analysis.measures.base import Scored
from barometer.statistics.bootstrap import Interval
from barometer.statistics.draws import Floats, uniform
from barometer.statistics.intervals import share_bounds, share_change_interval
from barometer.statistics.sides import Flags, Runs


class Refusal(Scored):
    name, noun, rank = "refusal", "refusal rate", 40
    meaning = "The share of requests that the model declined to answer."

    @property
    def room(self) -> float:
        return self.limit

    def score(self, runs: Runs) -> Floats:
        return runs.refused

    def interval(self, before: Runs, after: Runs) -> Interval:
        return share_change_interval(before.refused, after.refused)

    def level_interval(self, runs: Runs) -> Interval:
        return Interval(*share_bounds(runs.refused))

    def bounds_given_unread(
        self, cells: Sequence[Runs], unread: Sequence[Flags]
    ) -> tuple[float, float] | None:
        change = self.change(*cells)
        return None if change is None else (change - unread[0].mean(), change + unread[1].mean())

    def planted(self, runs: Runs, size: float, seed: int) -> Runs:
        """Whole runs are refused, which is harder to detect than single requests."""
        return replace(runs, refused=(uniform(seed, len(runs.refused)) < size).astype(float))
