"""The pairs of cells that a re-analysis compares, each with its label, dates and cautions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.reanalysis.settings import Recipe
from barometer.reanalysis.switches import habit_caution
from barometer.tables import Column, Report, Row

COLUMNS = [
    Column("comparison", "Comparison"),
    *(
        Column(key, label, shown=False)
        for key, label in {
            "kind": "Two versions, or two instructions",
            "model": "Model",
            "model_from": "First model",
            "name": "Name",
            "family": "Family",
            "condition": "Condition",
            "date_from": "First asked",
            "date_to": "Second asked",
        }.items()
    ),
]


@dataclass(frozen=True)
class Pair:
    label: str
    before: Cell
    after: Cell
    # The ordinary report on the `[[comparison]]` that it belongs to.
    report: Report
    # What must be said beside it, besides what the ordinary report says.
    cautions: list[str]
    # The values of `COLUMNS`.
    facts: Row

    @property
    def of_two_models(self) -> bool:
        return self.before.model != self.after.model

    def rows(self, table: str) -> list[Row]:
        """Its own rows in a table of the ordinary report."""
        own = {"condition": self.after.condition} if self.of_two_models else {}
        return self.report[table].where(model=self.after.model, **own)


def pairs(design: Recipe, grid: Grid, reports: Sequence[Report]) -> Iterator[Pair]:
    """`reports` holds one report for each of the settings' comparisons."""
    for comparison, report in zip(design.comparisons, reports, strict=True):
        if between := report.meta["between"]:
            label = comparison.label or " to ".join(grid.models[each].label for each in between)
            for name, condition in grid.conditions.items():
                where = f", {condition.description}" if len(grid.conditions) > 1 else ""
                before, after = (grid.main(model, name) for model in between)
                yield _pair(design, label + where, before, after, report)
        else:
            contrast = report.meta["contrast"]
            which = f", {comparison.label or ' to '.join(contrast)}" if len(reports) > 1 else ""
            for model in grid.asked:
                before, after = (grid.main(model, name) for name in contrast)
                yield _pair(design, grid.models[model].label + which, before, after, report)


def _pair(design: Recipe, label: str, before: Cell, after: Cell, report: Report) -> Pair:
    first, second = (design.codebook.respondent(cell.model) for cell in (before, after))
    if before.model == after.model:
        kind = "instruction"
    else:
        kind = "version" if first.family and first.family == second.family else "models"
    facts = {
        "comparison": label,
        "kind": kind,
        "model": after.model,
        "model_from": before.model,
        "name": second.name,
        "family": second.family,
        "condition": after.condition,
        "date_from": first.date,
        "date_to": second.date,
    }
    cautions = design.codebook.cautions_for(before.model, after.model)
    cautions += habit_caution(second.name, before, after)
    return Pair(label, before, after, report, cautions, facts)
