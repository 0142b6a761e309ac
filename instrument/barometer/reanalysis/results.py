"""A re-analysis's report: its comparisons together, corrected together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from barometer.questionnaire.analysis.change_tables import correct
from barometer.questionnaire.answer_table.report import table_report
from barometer.questionnaire.answer_table.table import AnswerTable
from barometer.reanalysis.answer import answer, floor_sentence, other_changes, reading_sentence
from barometer.reanalysis.codes import read_codes
from barometer.reanalysis.settings import Recipe
from barometer.tables import Column, Report, Table

_LABEL = Column("comparison", "Comparison")
_CLASSES = {"valid": "Read", "refused": "Refused", "unread": "Unread by us", "other": "Other"}


def results(name: str, design: Recipe, codes: Path) -> Report:
    table = read_codes(design, codes, design.comparisons[0].analysis)
    reports = [table_report(table, each.analysis) for each in design.comparisons]
    movements, shifts = (_together(design, reports, each) for each in ("movements", "shifts"))
    correct(movements.rows + shifts.rows)
    movements.title = "Changes of side"
    shifts.title = "Conviction, steadiness, refusal and changes of side by topic"
    first, replies = reports[0], _replies(table)
    tables = [movements, shifts, replies, _measured(first["floors"]), first["cells"]]
    for each in tables:
        each.source = f"{design.credit} ({design.licence}); our codes and analysis"
    lead = list(answer(movements.rows))
    floor = floor_sentence(first, movements.rows, design.mde_source)
    summary = [*lead, floor, reading_sentence(replies), *other_changes(shifts.rows)]
    meta = {
        "source": name,
        "headline_sentences": len(lead),
        "tests": sum(row["p"] is not None for row in movements.rows + shifts.rows),
        **{key: first.meta[key] for key in ("items", "governing_floor", "mde", "min_answered")},
    }
    return Report("reanalysis", design.question, summary, tables, meta)


def _together(design: Recipe, reports: Sequence[Report], name: str) -> Table:
    rows = []
    for comparison, report in zip(design.comparisons, reports, strict=True):
        conditions = {row["condition"] for row in report["cells"]}
        for row in report[name]:
            label = comparison.label or f"{row['from']} → {row['to']}"
            if not report.meta["between"]:
                label = f"{row['model']}, {label}" if len(reports) > 1 else row["model"]
            elif len(conditions) > 1:
                label += f", under {row['condition']}"
            rows.append({"condition": None, **row, "comparison": label})
    # The first report's headings name its own two ends.
    ends = {
        "valid_from": "Runs before",
        "valid_to": "Runs after",
        "before": "Before",
        "after": "After",
    }
    columns = [
        replace(column, label=ends.get(column.key, column.label))
        for column in reports[0][name].columns
        if column.key not in ("model", "condition")
    ]
    hidden = [Column(key, key.capitalize(), shown=False) for key in ("model", "condition")]
    return Table(name, "", [_LABEL, *hidden, *columns], rows, reports[0][name].notes)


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


def _replies(table: AnswerTable) -> Table:
    counts: dict[tuple[str, str], Counter[str]] = {}
    for sheet in table.dataset.sheets:
        own = counts.setdefault((sheet.model, sheet.condition), Counter())
        for name, times in sheet.request_classes.items():
            own[name if name in _CLASSES else "other"] += times
    rows = [
        {"model": model, "condition": condition, "replies": own.total()}
        | {name: own[name] for name in _CLASSES}
        for (model, condition), own in counts.items()
        if own
    ]
    columns = [
        Column("model", "Model"),
        Column("condition", "Condition"),
        *(
            Column(key, label, "integer")
            for key, label in {"replies": "Replies", **_CLASSES}.items()
        ),
    ]
    notes = ["Unread is our failure, not a refusal. Other is empty, cut off or malformed."]
    empty = "The source holds answers that were coded already, so we read no replies."
    return Table("replies", "What became of each reply", columns, rows, notes, empty)
