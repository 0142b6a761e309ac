"""The change between two cells, under any one measure."""

from dataclasses import dataclass
from functools import cached_property

from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.ends import Ends
from barometer.questionnaire.analysis.measures import Measure
from barometer.results import Attendance, Comparison, Threshold
from barometer.statistics.bootstrap import Interval
from barometer.statistics.intervals import NO_INTERVAL
from barometer.statistics.permutation import UNTESTED, Significance
from barometer.statistics.sides import Flipped, Runs, flips_between, matched
from barometer.wording import count

# Over this share of unread replies, a result is given with how far they could move it.
MOST_UNREAD = 0.05


@dataclass(frozen=True)
class Shift:
    """One measure's change between two matched sets of runs."""

    measure: Measure
    before: Runs
    after: Runs

    @cached_property
    def change(self) -> float | None:
        return self.measure.change(self.before, self.after)

    @cached_property
    def test(self) -> Significance:
        return UNTESTED if self.change is None else self.measure.test(self.before, self.after)

    @cached_property
    def interval(self) -> Interval:
        if self.change is None:
            return NO_INTERVAL
        return self.measure.interval(self.before, self.after)

    def comparison(self, floor: Threshold | None = None, margin: float | None = None) -> Comparison:
        return Comparison(
            estimate=self.change,
            low=self.interval.low,
            high=self.interval.high,
            margin=margin,
            floor=floor,
            p=self.test.p,
            smallest_p=self.test.smallest_p,
        )


@dataclass(frozen=True)
class Change:
    """Two cells to compare."""

    before: Cell
    after: Cell
    # The ids of the two conditions, models or waves.
    labels: tuple[str, str]
    ends: Ends

    @classmethod
    def of_conditions(cls, grid: Grid, model: str, conditions: tuple[str, str]) -> "Change":
        before, after = (grid.main(model, name) for name in conditions)
        phrases = [grid.conditions[name].description for name in conditions]
        return cls(before, after, conditions, Ends(grid.label(model), phrases[0], phrases[1]))

    @classmethod
    def of_models(cls, grid: Grid, models: tuple[str, str], condition: str) -> "Change":
        before, after = (grid.main(name, condition) for name in models)
        first, second = map(grid.label, models)
        setting = grid.conditions[condition].description if len(grid.conditions) > 1 else ""
        return cls(
            before, after, models, Ends(second, f"for {first}", f"for {second}", setting, first)
        )

    @classmethod
    def between(
        cls, grid: Grid, models: tuple[str, str], under: tuple[str, str] | None = None
    ) -> list["Change"]:
        """Two models under each condition in turn, or each `under` a condition of its own."""
        if not under:
            return [cls.of_models(grid, models, name) for name in grid.conditions]
        before, after = map(grid.main, models, under)
        first, second = (
            f"{grid.label(cell.model)} {grid.conditions[cell.condition].description}"
            for cell in (before, after)
        )
        ends = Ends(second, f"for {first}", f"for {second}", other=first)
        return [cls(before, after, models, ends)]

    @property
    def cells(self) -> tuple[Cell, Cell]:
        return self.before, self.after

    @property
    def condition(self) -> str | None:
        """The condition, where both cells have the same one."""
        return self.after.condition if self.before.condition == self.after.condition else None

    @cached_property
    def runs(self) -> tuple[Runs, Runs]:
        return matched(self.before.runs, self.after.runs)

    @cached_property
    def flips(self) -> Flipped:
        return flips_between(self.runs[0].modal, self.runs[1].modal)

    def shift(self, measure: Measure) -> Shift:
        return Shift(measure, *self.runs)

    @property
    def unread(self) -> float:
        """The share of replies unread, in the worse cell."""
        return max(self.before.unread, self.after.unread)

    def bounds_given_unread(self, measure: Measure) -> tuple[float, float] | None:
        """How far the change could move, where many replies went unread."""
        if self.unread <= MOST_UNREAD or not (self.before.sheets and self.after.sheets):
            return None
        (before, first), (after, second) = self.before.if_read, self.after.if_read
        return measure.bounds_given_unread((before, after), (first, second))

    @property
    def cause(self) -> str | None:
        """Why there is no pair, in a word."""
        if self.flips.scaled is not None:
            return None
        causes = {_cause(cell) for cell in self.cells if not cell.valid}
        return next((c for c in ("refused", "unusable", "no-runs") if c in causes), "too-little")

    @property
    def reason(self) -> str | None:
        """Why there is no pair, for an auditor."""
        if self.flips.scaled is not None:
            return None
        lacking = [
            f"{label}: {_lack(cell)}"
            for label, cell in zip(self.labels, self.cells, strict=True)
            if not cell.valid
        ]
        overlap = f"only {self.flips.compared} of {self.flips.length} items answered in both"
        return "; ".join(lacking) or overlap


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
    return f"{_cause(cell)} ({Attendance.of(cell.classes.elements()).reasons()})"
