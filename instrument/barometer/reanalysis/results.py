"""A re-analysis's report: its comparisons, corrected together, and where each model stands."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import correct
from barometer.questionnaire.answer_table.report import table_report
from barometer.reanalysis import described
from barometer.reanalysis.answer import answer, floor_sentence, other_changes, reading_sentence
from barometer.reanalysis.codes import read_codes
from barometer.reanalysis.leanings import leanings, leanings_table, state_leanings
from barometer.reanalysis.pairs import COLUMNS, Pair, pairs
from barometer.reanalysis.settings import Recipe
from barometer.reanalysis.switches import switches, switches_table
from barometer.results import Statement
from barometer.tables import Report, Table

# An ordinary report heads these columns with the names of its own two ends.
_ENDS = {
    "valid_from": "Runs before",
    "valid_to": "Runs after",
    "before": "Before",
    "after": "After",
}


def results(name: str, design: Recipe, codes: Path) -> Report:
    table, codebook = read_codes(design, codes, design.comparisons[0].analysis), design.codebook
    reports = [table_report(table, each.analysis) for each in design.comparisons]
    first, grid = reports[0], Grid(table.dataset)
    compared = list(pairs(design, grid, reports))
    plain = compared[0].before.condition
    movements = _together(compared, "movements", "Changes of side")
    shifts = _together(compared, "shifts", "Lean, strong answers, noise and refusals")
    correct(movements.rows + shifts.rows)
    stands, replies = leanings(grid, codebook, plain), described.replies_table(grid)
    switched = [
        row
        for pair in compared
        for row in switches(pair.label, pair.before, pair.after, codebook, pair.cautions)
    ]
    tables = [
        movements,
        switches_table(switched, codebook),
        leanings_table(stands, codebook),
        shifts,
        replies,
        _measured(first["floors"]),
        described.models_table(grid, codebook),
        described.conditions_table(grid, plain),
        described.items_table(grid, codebook),
        *(first[each] for each in ("axes", "levels", "cells")),
    ]
    for each in tables:
        each.source = f"{design.credit} ({design.licence}); our codes and analysis"
    cautions = codebook.cautions_for(*grid.models)
    text, *details = answer(movements.rows)
    statements: list[Statement | str] = [
        Statement("lead", text, tuple(details), tuple(cautions)),
        *state_leanings(stands, codebook),
        floor_sentence(first, movements.rows, design.mde_source),
        reading_sentence(replies),
        *other_changes(shifts.rows),
    ]
    meta = {
        "source": name,
        "data": {key: getattr(design, key) for key in ("credit", "licence", "url", "commit")},
        "cautions": cautions,
        "keys_by": codebook.keys_by,
        "topics_by": codebook.topics_by,
        "labels_by": codebook.labels_by,
        "tests": sum(row["p"] is not None for row in movements.rows + shifts.rows),
        **{key: first.meta[key] for key in ("items", "governing_floor", "mde", "min_answered")},
    }
    return Report("reanalysis", design.question, statements, tables, meta)


def _together(compared: Sequence[Pair], name: str, title: str) -> Table:
    """One table of every comparison's rows, each with its label and the source's cautions."""
    rows = [
        row | pair.facts | {"cautions": [*pair.cautions, *row["cautions"]]}
        for pair in compared
        for row in pair.rows(name)
    ]
    ordinary, ours = compared[0].report[name], {column.key for column in COLUMNS}
    columns = [
        replace(column, label=_ENDS.get(column.key, column.label))
        for column in ordinary.columns
        if column.key not in ours
    ]
    return Table(name, title, [*COLUMNS, *columns], rows, ordinary.notes)


def _measured(floors: Table) -> Table:
    """Without the floors that these data have no pairs for."""
    absent = tuple(f"{row['name']}:" for row in floors if not row["pairs"])
    notes = [note for note in floors.notes if not note.startswith(absent)]
    return replace(
        floors,
        rows=[row for row in floors if row["pairs"]],
        notes=notes,
        empty="These data hold no pairs to measure a floor from.",
    )
