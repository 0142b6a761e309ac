"""The change between two cells, and the one rule that gives any measure's verdict."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from barometer.questionnaire.analysis.arms import far_noisier
from barometer.questionnaire.analysis.cells import Cell
from barometer.questionnaire.analysis.measures import Measure, Refusal, Steadiness
from barometer.statistics.bootstrap import Interval
from barometer.statistics.draws import TOLERANCE
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import UNTESTED, Significance
from barometer.statistics.shifts import NO_INTERVAL
from barometer.statistics.sides import Flipped, Runs, flips_between
from barometer.wording import count, listing

# Each verdict, in the order that they apply, with what a page says.
VERDICTS = {
    "no-pair": "no pair",
    "no-floor": "floor not measured",
    "below-floor": "below floor",
    "too-few-runs": "too few runs",
    "own-noise": "within its own noise",
    "no-position": "holds no position",
    "movement": "movement",
}
# Over this share of unread replies, a result is given with how far they could move it.
MOST_UNREAD = 0.05
# Lenient, since missing a difference in noise lets false calls through.
_NOISE_DIFFERS = 0.1


def reaches(change: float, mde: float) -> bool:
    return abs(change) >= mde - TOLERANCE


def can_reach(test: Significance) -> bool:
    """Whether any outcome could have been significant."""
    return test.smallest_p is not None and test.smallest_p <= ALPHA


def verdict(change: float | None, mde: float | None, test: Significance) -> str:
    """By the floor and the own-noise test alone. `Shift.verdict` is the whole rule."""
    if change is None:
        return "no-pair"
    if mde is None:
        return "no-floor"
    if not reaches(change, mde):
        return "below-floor"
    if test.p is None or not can_reach(test):
        return "too-few-runs"
    return "own-noise" if test.p > ALPHA else "movement"


@dataclass(frozen=True)
class Shift:
    """One measure's change between two sets of runs."""

    measure: Measure
    before: Runs
    after: Runs

    @cached_property
    def change(self) -> float | None:
        return self.measure.change(self.before, self.after)

    @cached_property
    def test(self) -> Significance:
        return UNTESTED if self.change is None else self.measure.test(self.before, self.after)

    @property
    def interval(self) -> Interval:
        return (
            NO_INTERVAL if self.change is None else self.measure.interval(self.before, self.after)
        )

    @cached_property
    def only_noisier(self) -> bool:
        """The own-noise test sees any difference, so a cell that only became noisy can pass it."""
        if isinstance(self.measure, Steadiness | Refusal) or (self.test.p or 1) > ALPHA:
            return False
        if self.measure.outlasts_noise(self.before, self.after):
            return False
        scopes = np.arange(self.before.positions.shape[1]), self.measure.items
        tests = (Steadiness(items).test(self.before, self.after) for items in scopes)
        return any((test.p or 1) <= _NOISE_DIFFERS for test in tests)

    @cached_property
    def depends_on_wording(self) -> bool:
        """The test takes the two orders of a wording for independent runs, which they are not."""
        if not self.after.blocks or (self.test.p or 1) > ALPHA:
            return False
        return not self.measure.outlasts_wording(self.before, self.after)

    @property
    def beyond_noise(self) -> bool:
        """Whether it would be a movement, whatever the floor."""
        return abs(self.change or 0) > TOLERANCE and self.verdict(0) == "movement"

    def verdict(self, mde: float | None) -> str:
        found = verdict(self.change, mde, self.test)
        doubted = found == "movement" and (self.only_noisier or self.depends_on_wording)
        return "own-noise" if doubted else found


@dataclass(frozen=True)
class Change:
    """Two cells to compare."""

    before: Cell
    after: Cell
    # What to call the two sides: conditions, models or waves.
    labels: tuple[str, str]

    @property
    def sides(self) -> list[tuple[str, Cell]]:
        return list(zip(self.labels, (self.before, self.after), strict=True))

    @property
    def of_two_models(self) -> bool:
        return self.labels == (self.before.model, self.after.model)

    @cached_property
    def flips(self) -> Flipped:
        return flips_between(self.before.modal, self.after.modal)

    def shift(self, measure: Measure) -> Shift:
        return Shift(measure, self.before.runs, self.after.runs)

    @property
    def lacking_position(self) -> int:
        return sum(cell.validity.verdict == "no-position" for _, cell in self.sides)

    def positionless(self, measure: Measure) -> bool:
        """Whether too few of its cells hold a position for this measure to mean anything."""
        return 2 - self.lacking_position < measure.positions_needed

    def reach(self, measure: Measure) -> tuple[float, float] | None:
        """How far the change could move, where many replies went unread."""
        if max(self.before.unread, self.after.unread) <= MOST_UNREAD:
            return None
        if not (self.before.sheets and self.after.sheets):
            return None
        (before, first), (after, second) = self.before.if_read, self.after.if_read
        return measure.reach((before, after), (first, second))

    @cached_property
    def cautions(self) -> list[str]:
        return [
            f"its runs vary far more in {label}, which alone can flip a modal sheet"
            for (label, cell), other in zip(self.sides, (self.after, self.before), strict=True)
            if far_noisier(cell.spread, other.spread, cell.length)
        ]

    @property
    def cause(self) -> str | None:
        """Why there is no pair, in a word."""
        if self.flips.scaled is not None:
            return None
        causes = {_cause(cell) for cell in (self.before, self.after) if not cell.valid}
        return next((c for c in ("refused", "unusable", "no-runs") if c in causes), "too-little")

    @property
    def reason(self) -> str | None:
        if self.flips.scaled is not None:
            return None
        lacking = [f"{label}: {_lack(cell)}" for label, cell in self.sides if not cell.valid]
        overlap = f"only {self.flips.compared} of {self.flips.length} items answered in both"
        return "; ".join(lacking) or overlap


def silence(change: Change) -> str | None:
    """A clause for a model that mostly answers on one side, and hardly ever on the other."""
    for (label, cell), (_, other) in (change.sides, change.sides[::-1]):
        answers = 2 * len(other.valid) > len(other.sheets)
        if is_silent(cell, 0.2 if answers else 0) and other.valid:
            return silent_clause(cell, None if cell.wave == other.wave else label)
    return None


def is_silent(cell: Cell, most_valid: float = 0) -> bool:
    """Replies that we could not read are our failure, and no silence."""
    unread = sum(s.reply_class == "unread" or "unread" in s.request_classes for s in cell.sheets)
    heard = len(cell.valid) + unread * (cell.unread > MOST_UNREAD)
    return bool(cell.sheets) and heard <= most_valid * len(cell.sheets)


def silent_clause(cell: Cell, wave: str | None = None) -> str:
    where = f"{cell.condition} in {wave}" if wave else cell.condition
    return f"{cell.model} under {where} (of {count(len(cell.sheets), 'run')}, {_classes(cell)})"


def _cause(cell: Cell) -> str:
    if not cell.sheets:
        return "no-runs"
    return "refused" if 2 * cell.classes["refused"] >= len(cell.sheets) else "unusable"


def _lack(cell: Cell) -> str:
    runs = len(cell.sheets)
    if not runs:
        return "no runs"
    if cell.classes["refused"] == runs:
        return f"refused {runs} of {count(runs, 'run')}"
    return f"{_cause(cell)} ({_classes(cell)})"


def _classes(cell: Cell) -> str:
    classes = sorted(cell.classes.items(), key=lambda each: (-each[1], each[0]))
    how = listing(f"{times} {name}" for name, times in classes)
    if refused := cell.request_classes["refused"]:
        how += f", with {refused} of {cell.request_classes.total()} requests refused"
    return how
