"""Simulated waves with a pilot's noise and a planted change, put through the real procedure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from barometer.questionnaire.analysis.assessment import Assessment
from barometer.questionnaire.analysis.changes import Shift
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.results import ALPHA, Threshold
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.power import runs_like, wordings_like
from barometer.statistics.relabelling import smallest_p
from barometer.statistics.sides import Runs

TRIALS, TARGET = 100, 0.8
RUNS_TRIED = (4, 5, 6, 7, 8, 9, 10, 12, 15, 20)
# Above this level a tenth of the draws decides a test almost as well, in a tenth of the time.
_ROUGH_LEVEL = 0.0005
_NO_FLOOR = Threshold("none", noise=0)


class Power(NamedTuple):
    """The shares of simulated changes that clear the floor, are a movement, and are `changed`."""

    reaches_floor: float
    alone: float
    across_panel: float


@dataclass(frozen=True)
class RunPlan:
    # The runs in a cell at each look. Only `runs = "auto"` has more than one.
    stages: Sequence[int]
    models: int
    margin: float
    probabilities: bool = False
    orders_per_wording: int = 2

    @property
    def tests(self) -> int:
        return self.models * len(self.stages)

    @property
    def smallest_p(self) -> float | None:
        """The t test over wordings has no smallest p."""
        return (
            0
            if self.probabilities
            else smallest_p(self.stages[-1])
            if self.stages[-1] > 1
            else None
        )

    def can_pass(self, tests: int) -> bool:
        return self.smallest_p is not None and self.smallest_p * tests <= ALPHA

    def with_runs(self, runs: int) -> "RunPlan":
        return replace(self, stages=[runs])

    def collected(
        self, before: Runs, after: Runs, axes: Sequence[Lean] = (), *, rough: bool = False
    ) -> Assessment:
        """The assessment of two cells at the stage where collection would stop."""
        rough = rough and ALPHA / self.tests >= _ROUGH_LEVEL
        for runs in self.stages:
            cells = [(_first(before, runs), _first(after, runs))]
            found = Assessment(cells, self.tests, self.margin, axes, rough=rough)
            if found.is_settled:
                break
        return found

    def others(self) -> list["RunPlan"]:
        """The fixed designs to try. Probabilities take an even number of runs, from eight."""
        tried = (n for n in RUNS_TRIED if not self.probabilities or (n >= 8 and n % 2 == 0))
        return [self.with_runs(runs) for runs in tried]


@dataclass(frozen=True)
class Pilot:
    # Real cells' positions. For probabilities, each has its wordings under another condition too.
    cells: Sequence[tuple[Floats, Floats]]

    def power(
        self, plan: RunPlan, measure: Measure, floor: Threshold | None, size: float, trials: int
    ) -> Power | None:
        """None for a measure that cannot plant a change."""
        hits = np.zeros(3)
        for trial in range(trials):
            cell, seed = self.cells[trial * len(self.cells) // trials], SEED + 4 * trial
            before, unchanged = _unchanged(plan, *cell, seed)
            if (after := measure.planted(unchanged, size, seed + 3)) is None:
                return None
            assessment = plan.collected(before, after, rough=True)
            shift, bar = Shift(measure, *assessment.cells[0]), floor or _NO_FLOOR
            # A change below floor is no movement, so its slow test is spared.
            clears = bar.is_cleared_by(shift.change or 0)
            moves = clears and shift.comparison(bar).verdict == "movement"
            hits += clears, moves, assessment.comparison.significant
        return Power(*(hits / trials).tolist())

    def runs_needed(
        self, plan: RunPlan, measure: Measure, floor: Threshold | None, size: float
    ) -> list[tuple[int, float] | None]:
        """For a movement, then for `changed`: the fewest runs with 80% power, and that power."""

        @cache
        def power(runs: int, trials: int) -> Power:
            return self.power(plan.with_runs(runs), measure, floor, size, trials) or Power(0, 0, 0)

        def search(tests: int, column: int) -> tuple[int, float] | None:
            for runs in (each.stages[0] for each in plan.others() if each.can_pass(tests)):
                # A short trial rules out the hopeless, which are also the slowest to simulate.
                hopeful = power(runs, TRIALS // 5)[column] >= TARGET - 0.2
                if hopeful and (found := power(runs, TRIALS)[column]) >= TARGET:
                    return runs, found
            return None

        return [search(1, 1), search(plan.models, 2)]


def _first(cell: Runs, runs: int) -> Runs:
    return replace(cell, positions=cell.positions[:runs], refused=cell.refused[:runs])


def _unchanged(plan: RunPlan, cell: Floats, twin: Floats, seed: int) -> list[Runs]:
    runs = plan.stages[-1]
    if plan.probabilities:
        names = [str(at) for at in range(runs // plan.orders_per_wording)]
        both = wordings_like(cell, twin, len(names), seed=seed)
        return [Runs(each, np.zeros(len(names)), names) for each in both]
    return [
        Runs(half, np.zeros(runs)) for half in np.split(runs_like(cell, 2 * runs, seed=seed), 2)
    ]
