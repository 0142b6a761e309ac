"""A re-analysis's comparisons: the ordinary conclusions, with its labels, dates and cautions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from barometer.errors import BarometerError
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.conclusions import NOTES, Concluded, ConclusionRow
from barometer.questionnaire.analysis.contrast import Contrast
from barometer.questionnaire.analysis.floors import Floors
from barometer.questionnaire.analysis.sheets import Dataset
from barometer.questionnaire.answer_table.request import Analysis, named
from barometer.reanalysis.codebook import Codebook
from barometer.reanalysis.settings import Recipe
from barometer.reanalysis.switches import Switches, describe_switches, habit_caution, switches
from barometer.results import Result
from barometer.statistics.multiplicity import benjamini_hochberg
from barometer.tables import Column, Row, Table, table_of

# Revisions match rows by their leading columns, so the ids come before anything that is edited.
_LEADING = [
    Column("comparison", "Comparison"),
    Column("model", "Model", shown=False),
    Column("condition", "Condition", shown=False),
]
_TRAILING = [
    Column("kind", "Two versions, instructions or models", shown=False),
    Column("model_from", "First model", shown=False),
    Column("name", "Name", shown=False),
    Column("family", "Family", shown=False),
    Column("date_from", "First asked", shown=False),
    Column("date_to", "Second asked", shown=False),
]
# An ordinary report heads these columns with the names of its own two ends.
_ENDS = {
    "valid_from": "Runs before",
    "valid_to": "Runs after",
    "before": "Before",
    "after": "After",
}


@dataclass(frozen=True)
class Compared:
    """One model under two conditions, or two models under one."""

    label: str
    concluded: Concluded
    codebook: Codebook

    @cached_property
    def facts(self) -> Row:
        """The values of the columns that every table of comparisons has."""
        before, after = self.concluded.change.cells
        first, second = map(self.codebook.respondent, (before.model, after.model))
        if before.model == after.model:
            kind = "instruction"
        else:
            kind = "version" if first.family and first.family == second.family else "models"
        return {
            "comparison": self.label,
            "kind": kind,
            "model": after.model,
            "model_from": before.model,
            "name": second.name,
            "family": second.family,
            "condition": self.concluded.change.condition,
            "date_from": first.date,
            "date_to": second.date,
        }

    @property
    def source_cautions(self) -> list[str]:
        return self.codebook.cautions_for(*(cell.model for cell in self.concluded.change.cells))

    @cached_property
    def switches(self) -> list[Switches]:
        change = self.concluded.change
        cautions = [*self.source_cautions, *habit_caution(change)]
        return list(switches(self.label, change, self.codebook, cautions))

    @cached_property
    def result(self) -> Result:
        """The ordinary result, and which way its switches went on each axis."""
        ordinary, found = self.concluded.result, self.concluded.assessment
        unchanged = self.concluded.comparison.conclusion == "unchanged"
        details = [] if unchanged else list(describe_switches(self.switches))
        cautions = self.source_cautions
        # Where sides changed in no direction, the ordinary result speaks of a habit itself.
        if details and (found.towards or "sides" not in found.what):
            cautions += habit_caution(self.concluded.change)
        return replace(
            ordinary,
            details=(*ordinary.details, *details),
            cautions=(*cautions, *ordinary.cautions),
            where={"comparison": self.label, "model": self.facts["model"]},
        )

    def row(self) -> ConclusionRow:
        ordinary = self.concluded.row()
        return replace(
            ordinary,
            issues=[self.codebook.label(item) for item in ordinary.items],
            details=list(self.result.details),
            cautions=list(self.result.cautions),
            sentence=self.result.sentence,
        )


@dataclass(frozen=True)
class Comparisons:
    design: Recipe
    floors: Floors
    # One for each `[[comparison]]` of the settings.
    contrasts: list[Contrast]

    @classmethod
    def of(cls, design: Recipe, dataset: Dataset) -> "Comparisons":
        """All the conclusions share one 5% chance of a false one."""
        family = sum(each.tests for each in _contrasts(design, Floors(Grid(dataset))))
        floors = Floors(Grid(replace(dataset, family=family)))
        return cls(design, floors, _contrasts(design, floors))

    @cached_property
    def every(self) -> list[Compared]:
        return [each for group in self._groups for each in group]

    def tables(self) -> Iterator[Table]:
        rows = [each.row() for each in self.every]
        table = table_of(
            "conclusions", "One conclusion for each comparison", ConclusionRow, rows, NOTES
        )
        yield _labelled(table, [r | c.facts for r, c in zip(table, self.every, strict=True)])
        ordinary = [{table.name: table for table in each.tables()} for each in self.contrasts]
        for name, title in (("movements", "Changes of side"), ("shifts", "The other measures")):
            merged = [
                row
                for tables, group in zip(ordinary, self._groups, strict=True)
                for each in group
                for row in _rows_of(each, tables[name])
            ]
            for row, q in zip(merged, benjamini_hochberg([r["p"] for r in merged]), strict=True):
                row["q"] = q
            notes = list(dict.fromkeys(note for each in ordinary for note in each[name].notes))
            yield _labelled(replace(ordinary[0][name], title=title, notes=notes), merged)

    @cached_property
    def _groups(self) -> list[list[Compared]]:
        return [
            [
                Compared(self._label(given.label, contrast, each), each, self.design.codebook)
                for each in contrast.concluded
            ]
            for given, contrast in zip(self.design.comparisons, self.contrasts, strict=True)
        ]

    def _label(self, given: str, contrast: Contrast, concluded: Concluded) -> str:
        ends = concluded.change.ends
        if contrast.models:
            parts = [given or f"{ends.other} to {ends.subject}", ends.setting]
        elif len(self.contrasts) > 1:
            parts = [ends.subject, given or " to ".join(concluded.change.labels)]
        else:
            parts = [ends.subject]
        return ", ".join(filter(None, parts))


def _contrasts(design: Recipe, floors: Floors) -> list[Contrast]:
    try:
        return [_contrast(each.analysis, floors) for each in design.comparisons]
    except BarometerError as error:
        raise BarometerError(f"{design.codebook.place}: comparison: {error}") from error


def _contrast(analysis: Analysis, floors: Floors) -> Contrast:
    grid = floors.grid
    if not analysis.between:
        return Contrast(floors, analysis.contrast(list(grid.conditions)), None)
    first, second = (named("between", "model", name, grid.asked) or "" for name in analysis.between)
    if first == second:
        raise BarometerError(f"'between' names '{first}' twice.")
    return Contrast(replace(floors, compared=(first, second)), None, (first, second))


def _rows_of(compared: Compared, ordinary: Table) -> list[Row]:
    change = compared.concluded.change
    whose = {"condition": change.condition} if change.condition else {}
    return [
        row | compared.facts | {"cautions": [*compared.source_cautions, *row["cautions"]]}
        for row in ordinary.where(model=change.after.model, **whose)
    ]


def _labelled(ordinary: Table, rows: Sequence[Row]) -> Table:
    ours = {column.key for column in (*_LEADING, *_TRAILING)}
    columns = [
        replace(column, label=_ENDS.get(column.key, column.label))
        for column in ordinary.columns
        if column.key not in ours
    ]
    return replace(ordinary, columns=[*_LEADING, *columns, *_TRAILING], rows=list(rows))
