"""A report's main comparison: two conditions for each model, or two models under each condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from barometer.questionnaire.analysis import conclusions
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import (
    MOVEMENT_NOTE,
    MeasureShift,
    Movement,
    measure_shift,
    measures_note,
    movement,
    movement_notes,
    with_q,
)
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.conclusions import Concluded, ConclusionRow
from barometer.questionnaire.analysis.controls import Control, against_roles
from barometer.questionnaire.analysis.floors import Floor, Floors, Governing
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.questionnaire.analysis.pairs import PairEnd, paired, position_conditions
from barometer.statistics.quantiles import median
from barometer.tables import Table, table_of
from barometer.wording import listing

Ids = tuple[str, str]
_PLACEBO = "P"


@dataclass(frozen=True)
class Contrast:
    floors: Floors
    # With both, each model is under its own condition.
    conditions: Ids | None
    models: Ids | None
    controls: Sequence[Control] = ()
    controls_by_axis: Sequence[Control] = ()

    @property
    def grid(self) -> Grid:
        return self.floors.grid

    @cached_property
    def changes(self) -> list[Change]:
        if self.models:
            return Change.between(self.grid, self.models, self.conditions)
        return self._between(self.conditions)

    @cached_property
    def tests(self) -> int:
        """How many conclusions and looks share the 5%. The freeze fixes that for a staged wave."""
        dataset = self.grid.dataset
        asked = [c for c in self.changes if dataset.looks > 1 or all(x.sheets for x in c.cells)]
        return max(1, dataset.family or len(asked)) * dataset.looks

    @cached_property
    def concluded(self) -> list[Concluded]:
        failed = {row.model for row in self.controls if row.passed is False}
        found = []
        for change in self.changes:
            each = Concluded.of(self.grid, [change], self.tests, self._floor(change))
            if each.comparison.conclusion in ("unchanged", "unsettled"):
                doubts = [
                    f"{self.grid.label(model)} failed the control, so a change might not show."
                    for model in sorted(failed & {cell.model for cell in change.cells})
                ]
                each = replace(each, doubts=doubts)
            elif not self.models:
                sizes = against_roles(change, self._leans(each), self.controls_by_axis)
                each = replace(each, yardsticks=sizes)
            found.append(each)
        return found

    @cached_property
    def movements(self) -> list[Movement]:
        return self._movements(self.changes)

    @cached_property
    def placebo(self) -> list[Movement]:
        ends = None if self.models else placebo_contrast(self.grid, self.conditions)
        return self._movements(self._between(ends))

    @property
    def why_empty(self) -> str:
        if self.conditions or self.models:
            return "There are no models to compare."
        if len(self.grid.conditions) > 1:
            return "No two conditions were chosen to compare, so no change is measured."
        return "There is only one condition, so no change can be measured."

    def as_floor(self) -> Floor | None:
        """The contrast's own pairs, to list beside the floors."""
        if not self.conditions or self.models:
            return None
        pairs = [
            pair
            for change in self.changes
            for left, right in [map(PairEnd.whole, change.labels, change.cells)]
            for pair in paired(self.grid, left, right)
        ]
        needs = f"a model with valid sheets under both {listing(self.conditions)}"
        return Floor("contrast", self.grid.measures[0], needs, pairs)

    def tables(self) -> list[Table]:
        ends, grid = self.models or self.conditions, self.grid
        span = f", {ends[0]}→{ends[1]}" if ends else ""
        by_condition = self.models and not self.conditions
        whose = {"model": None, "name": None, "condition": "Condition"} if by_condition else {}
        shifts = [
            measure_shift(change, change.shift(measure), self._floor(change, measure), each.changed)
            for change, each in zip(self.changes, self.concluded, strict=True)
            for measure in grid.measures[1:]
        ]
        no_placebo = "There is no placebo condition to set against this contrast."
        return [
            table_of(
                "conclusions",
                ("One conclusion for each condition" if by_condition else conclusions.TITLE) + span,
                ConclusionRow,
                [each.row() for each in self.concluded],
                conclusions.NOTES,
                empty=self.why_empty,
                labels=whose,
            ),
            self._flips_table(
                "movements", "Changes of side", self.movements, self.why_empty, whose
            ),
            table_of(
                "shifts",
                f"The other measures{span}",
                MeasureShift,
                with_q(shifts),
                [measures_note(grid.measures), MOVEMENT_NOTE],
                empty=self.why_empty,
                labels=whose | ({"before": ends[0], "after": ends[1]} if ends else {}),
            ),
            self._flips_table("placebo", "The placebo contrast", self.placebo, no_placebo, whose),
        ]

    def _flips_table(
        self, name: str, title: str, rows: list[Movement], empty: str, labels: dict[str, str | None]
    ) -> Table:
        notes = movement_notes(rows, self.floors.mdes)
        if self.models:
            notes.append("The same-version floor leaves out any pair of these two models.")
        if rows:
            title += f", {rows[0].from_}→{rows[0].to}"
            labels = labels | {
                "valid_from": f"Valid {rows[0].from_}",
                "valid_to": f"Valid {rows[0].to}",
            }
        return table_of(name, title, Movement, rows, notes, empty=empty, labels=labels)

    def _leans(self, concluded: Concluded) -> list[Lean]:
        """The axes on which it has a direction."""
        return [lean for lean in self.grid.leans if lean.scope in concluded.assessment.towards]

    def _between(self, conditions: Ids | None) -> list[Change]:
        if conditions is None:
            return []
        return [Change.of_conditions(self.grid, model, conditions) for model in self.grid.asked]

    def _floor(self, change: Change, measure: Measure | None = None) -> Governing:
        models = sorted({cell.model for cell in change.cells})
        return self.floors.governing_for(measure or self.grid.measures[0], models=models)

    def _movements(self, changes: Sequence[Change]) -> list[Movement]:
        """`changes` are in the order of the conclusions."""
        floors = self.floors
        rows = [
            movement(
                self.grid,
                change,
                self._floor(change),
                floors.thresholds,
                each.changed,
                median(floors["order"].of_models([change.after.model]).values),
            )
            for change, each in zip(changes, self.concluded, strict=False)
        ]
        return with_q(rows)


def placebo_contrast(grid: Grid, contrast: Ids | None) -> Ids | None:
    """From the placebo to the contrast's second condition, where that asks for a position."""
    if not contrast or _PLACEBO not in grid.conditions or _PLACEBO in contrast:
        return None
    return (_PLACEBO, contrast[1]) if contrast[1] in position_conditions(grid) else None
