"""Simulated waves with a pilot's noise and a planted change, judged by the real verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from barometer.questionnaire.analysis.changes import Shift, reaches
from barometer.questionnaire.analysis.measures import Conviction, Lean, Measure, Refusal, Steadiness
from barometer.statistics.draws import SEED, Floats, uniform
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import smallest_split_p
from barometer.statistics.power import blocks_like, mixed, runs_like, turned
from barometer.statistics.sides import Runs, smallest_block_p

TRIALS, TARGET = 400, 0.8
RUNS_TRIED = (4, 5, 6, 7, 8, 9, 10, 12, 15, 20)


@dataclass(frozen=True)
class RunPlan:
    # How many tests the report will correct for.
    tests: int
    # Whether runs are matched across cells, and whether each item is a request of its own.
    blocked: bool = False
    by_item: bool = False

    def smallest_p(self, runs: int) -> float | None:
        return smallest_block_p(runs) if self.blocked else smallest_split_p(runs, runs)

    def runs_able(self, tests: int) -> list[int]:
        """The numbers of runs with which one change among `tests` can be significant."""
        possible = (runs for runs in RUNS_TRIED if not (self.blocked and runs % 2))
        return [runs for runs in possible if (self.smallest_p(runs) or 1) * tests <= ALPHA]


@dataclass(frozen=True)
class Pilot:
    design: RunPlan
    # Real cells' positions, each with those of the same blocks under another condition.
    # The two orders of a wording are neighbours.
    cells: Sequence[tuple[Floats, Floats]]

    def power(
        self, measure: Measure, mde: float | None, size: float, runs: int, trials: int = TRIALS
    ) -> Floats:
        """How often the change reaches the floor, is called, and survives as the only one."""
        hits = np.zeros(3)
        for trial in range(trials):
            cell, seed = self.cells[trial * len(self.cells) // trials], SEED + 4 * trial
            before, unchanged = self._unchanged(*cell, runs, seed)
            shift = Shift(measure, before, self._planted(measure, unchanged, size, seed + 3))
            if shift.change is not None and reaches(shift.change, mde or 0):
                called = shift.verdict(mde or 0) == "movement"
                hits += 1, called, called and (shift.test.p or 1) * self.design.tests <= ALPHA
        return hits / trials

    def runs_needed(
        self, measure: Measure, mde: float | None, size: float
    ) -> list[tuple[int, float] | None]:
        """Alone, then among all tests: the fewest runs tried with 80% power, and that power."""

        @cache
        def power(runs: int, trials: int) -> Floats:
            return self.power(measure, mde, size, runs, trials)

        def search(tests: int, column: int) -> tuple[int, float] | None:
            for runs in self.design.runs_able(tests):
                # A short trial rules out the hopeless, which are also the slowest to simulate.
                hopeful = power(runs, TRIALS // 8)[column] >= TARGET - 0.15
                if hopeful and (found := power(runs, TRIALS)[column]) >= TARGET:
                    return runs, float(found)
            return None

        return [search(1, 1), search(self.design.tests, 2)]

    def _unchanged(self, cell: Floats, twin: Floats, runs: int, seed: int) -> list[Runs]:
        if self.design.blocked:
            blocks = [(run % 2, run // 2) for run in range(runs)]
            return [Runs(x, blocks=blocks) for x in blocks_like(cell, twin, runs, seed=seed)]
        return [Runs(half) for half in np.split(runs_like(cell, 2 * runs, seed=seed), 2)]

    def _planted(self, measure: Measure, runs: Runs, size: float, seed: int) -> Runs:
        """A level moves towards whichever end leaves it more room."""
        old, level = runs.positions, measure.levels(runs, runs)[0] or 0
        rises = level <= sum(measure.range) / 2
        share = size / abs(measure.range[rises] - level)
        match measure:
            case Refusal():
                draws = uniform(seed, len(old), old.shape[1] if self.design.by_item else 1)
                return replace(runs, refused=(draws < size).mean(axis=1))
            case Steadiness():
                chance = (1 - np.sqrt(max(0, 1 - size / max(0.5 - level, size)))) / 2
                new = mixed(old, -old, chance, seed=seed)
            case Conviction():
                new = mixed(old, np.copysign(1 if rises else 0.5, old), share, seed=seed)
            case Lean():
                end = measure.extremes(old.shape[1])[rises]
                # Probabilities slide, while a sampled answer is one option or another.
                slid = old + min(1, share) * (end - old)
                new = slid if self.design.blocked else mixed(old, end, share, seed=seed)
            case _:
                new = turned(old, measure.items, size, seed=seed)
        return replace(runs, positions=new)
