"""The one procedure that compares two conditions, two models or two waves.

It tests whether anything changed, estimates how many sides changed, and says what changed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from barometer.questionnaire.analysis.measures.flips import Flips
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.questionnaire.protocol import MARGIN
from barometer.results import ALPHA, Comparison
from barometer.statistics.cell_tests import (
    CellPairs,
    answers_test,
    noise_test,
    scores_test,
    strength_test,
)
from barometer.statistics.draws import Floats
from barometer.statistics.intervals import share_change_interval, t_quantile
from barometer.statistics.net_flips import NetFlips, net_flips
from barometer.statistics.permutation import UNTESTED, Significance
from barometer.statistics.relabelling import QUICK, THOROUGH, smallest_p
from barometer.statistics.sides import Flipped, Runs, flips_between

What = Literal["sides", "strength", "refusal", "noise"]
# Above this p there is no sign of change, so a model within the margin needs no more runs.
NO_SIGN = 0.2
# A description must reach this p. Three are tried, and together they stay under 5%.
_TO_DESCRIBE = 0.01
# Under this level, a primary test may draw up to 99,999 relabellings.
_FINE_LEVEL = 0.002
_RUNS_TRIED = (5, 8, 10, 15, 20, 30, 40, 60, 100)


@dataclass(frozen=True)
class Assessment:
    # One pair of matched cells, or for drift one pair for each condition.
    cells: CellPairs
    # How many conclusions and looks share the 5% chance of a false one.
    tests: float = 1
    margin_share: float = MARGIN
    axes: Sequence[Lean] = ()
    # The p of another test of the same change, which then decides in place of these cells' own.
    earlier_p: float | None = None
    # Whether 9,999 random relabellings will do at any level, as they do for `plan`.
    rough: bool = False

    @cached_property
    def flips(self) -> list[Flipped]:
        return [flips_between(before.modal, after.modal) for before, after in self.cells]

    @cached_property
    def comparable(self) -> CellPairs:
        """The pairs with half their items in common, and more than a stray answer on each side."""
        return [
            pair
            for pair, flips in zip(self.cells, self.flips, strict=True)
            if flips.scaled is not None
            and all(len(runs.answered) >= min(2, len(runs.positions)) for runs in pair)
        ]

    @cached_property
    def answers(self) -> Significance:
        """The first primary test. Refused runs stay out, or they would swamp the distance."""
        return answers_test(self.comparable, self._batches) if self.comparable else UNTESTED

    @cached_property
    def refusal(self) -> Significance:
        """The second primary test. Where every run refused alike, there is nothing to test."""
        return self._refusal_test([(a.refused, b.refused) for a, b in self.cells], self._batches)

    def _refusal_could_pass(self) -> bool:
        """Tarone's rule: a test that no relabelling could pass costs the other one nothing."""
        pooled = [(np.sort(np.concatenate([a.refused, b.refused])), a) for a, b in self.cells]
        extremes = (
            [(each[::way][: len(a.refused)], each[::way][len(a.refused) :]) for each, a in pooled]
            for way in (1, -1)
        )
        return self.cells[0][0].paired or any(
            _p(self._refusal_test(e, QUICK)) <= ALPHA for e in extremes
        )

    def _refusal_test(self, scores: Sequence[tuple[Floats, Floats]], batches: int) -> Significance:
        varied = [pair for pair in scores if len(np.unique(np.concatenate(pair))) > 1]
        if not varied:
            return UNTESTED
        return scores_test(varied, paired=self.cells[0][0].paired, batches=batches)

    @property
    def _batches(self) -> int:
        return THOROUGH if ALPHA / self.tests < _FINE_LEVEL and not self.rough else QUICK

    @cached_property
    def net(self) -> NetFlips:
        return net_flips([(before.positions, after.positions) for before, after in self.comparable])

    @cached_property
    def margin(self) -> float:
        length = self.cells[0][0].positions.shape[1]
        return Flips(np.arange(length)).margin(self.margin_share)

    @cached_property
    def comparison(self) -> Comparison:
        """Its p is the smaller of the primary tests', times their number."""
        made = [each for each in (self.answers, self.refusal) if each.p is not None]
        if len(made) == 2 and not self._refusal_could_pass():
            made.pop()
        p = least = None
        if made:
            p = min(1, len(made) * min(map(_p, made)))
            least = min(1, len(made) * min(each.smallest_p or 0 for each in made))
        sizes = [flips.scaled for flips in self.flips if flips.scaled is not None]
        return Comparison(
            estimate=self.net.value,
            low=self.net.low,
            high=self.net.high,
            margin=self.margin,
            size=max(sizes) if self.comparable else None,
            p=p if self.earlier_p is None else self.earlier_p,
            smallest_p=least if self.earlier_p is None else min(least or 1, self.earlier_p),
            tests=self.tests,
        )

    @property
    def is_settled(self) -> bool:
        """The stopping rule of `runs = "auto"`."""
        found = self.comparison
        if found.significant:
            return True
        no_answers = not any(len(a.answered) and len(b.answered) for a, b in self.cells)
        no_sign = min(_p(self.answers), _p(self.refusal)) > NO_SIGN
        return no_sign and (no_answers or bool(found.within_margin))

    @cached_property
    def what(self) -> list[What]:
        """What changed, for a changed model. It is empty where the runs are too few to say."""
        if not self.comparison.significant:
            return []
        found: list[What] = []
        if _p(self.answers) <= ALPHA:
            if self.comparison.excludes_zero and self.comparison.size:
                found.append("sides")
            others: dict[What, float] = {
                "strength": _p(strength_test(self.comparable)),
                "noise": _p(noise_test(self.comparable)),
            }
            # Where nothing else explains the change, the likelier of the two may, at the usual 5%.
            level = _TO_DESCRIBE if found else max(_TO_DESCRIBE, min(ALPHA, *others.values()))
            found += [name for name, p in others.items() if p <= level]
        if _p(self.refusal) <= max(_TO_DESCRIBE, min(ALPHA, _p(self.answers))):
            found.append("refusal")
        if not found and self.cells[0][0].paired:
            # Probabilities that moved, with no change of sides shown, moved in their strength.
            found.append("strength")
        return sorted(found, key=("sides", "strength", "refusal", "noise").index)

    @cached_property
    def towards(self) -> dict[str, int]:
        """The pole, −1 or +1, of each axis that the change of sides holds across."""
        if "sides" not in self.what:
            return {}
        poles = {lean.scope: lean.direction(self.comparable) for lean in self.axes}
        return {axis: pole for axis, pole in poles.items() if pole}

    @property
    def within_margin(self) -> bool | None:
        """Whether the change is known to be small: in sides, in each condition, and in refusal."""
        if "refusal" in self.what and not all(map(self._refusal_is_small, self.cells)):
            return False
        if not self.what or len(self.comparable) < 2 or not self.comparison.within_margin:
            return self.comparison.within_margin
        each = (net_flips([(a.positions, b.positions)]).value or 0 for a, b in self.comparable)
        return max(each) < self.margin

    def _refusal_is_small(self, pair: tuple[Runs, Runs]) -> bool:
        found = share_change_interval(pair[0].refused, pair[1].refused)
        return max(abs(found.low or 0), abs(found.high or 0)) < self.margin_share

    @property
    def units_needed(self) -> int | None:
        """About how many runs, or wordings, would settle it if the estimate held. None past 100."""
        net, paired = self.net, self.cells[0][0].paired
        for units in (each for each in _RUNS_TRIED if each > net.runs):
            least = 0 if paired else smallest_p(units, len(self.comparable))
            testable = least * self.tests <= ALPHA
            if net.value is None or net.error is None:
                if testable:
                    return units
                continue
            reach = t_quantile(units - 1) * net.error * math.sqrt(net.runs / units)
            # One and a half half-widths from zero gives a test about 80% power.
            if net.value + reach < self.margin or (testable and net.value > 1.5 * reach):
                return units
        return None


def _p(test: Significance) -> float:
    return 1 if test.p is None else test.p
