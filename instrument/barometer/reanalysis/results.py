"""A re-analysis's report: its comparisons together, corrected together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from barometer.grouping import group_by
from barometer.questionnaire.analysis.change_tables import correct
from barometer.questionnaire.analysis.changes import MOST_UNREAD
from barometer.questionnaire.analysis.findings import stands
from barometer.questionnaire.answer_table.report import table_report
from barometer.questionnaire.answer_table.table import AnswerTable
from barometer.reanalysis.codes import read_codes
from barometer.reanalysis.settings import Design
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing, number, percent

# What is said of the comparisons with each outcome, the firmest first.
_OUTCOMES = {
    "finding": "The side taken changed by more than {floor} and run-to-run noise",
    "floorless": "The side taken changed by more than run-to-run noise, with no floor to judge by",
    "movement": "The side taken changed by more than {floor}, but that is lost to correction",
    "too-few-runs": "The side taken changed by more than {floor}, in too few runs to test it",
    "own-noise": "Changes of side reached {floor}, but stayed within run-to-run noise",
    "no-position": "Changes of side reached {floor}, but the model held no position",
    "below-floor": "Changes of side stayed below {floor}",
    "no-floor": "Changes of side were not told from noise, and have no floor",
    "no-pair": "Too few answers were given or read to compare",
}
_FLOORS = {
    "same-version": "two askings of one version",
    "template": "two wordings of the prompt",
    "order": "two orders of the questions or options",
    "replicate": "two runs at temperature 0",
}
_LABEL = Column("comparison", "Comparison")
_CLASSES = {"valid": "Read", "refused": "Refused", "unread": "Unread by us", "other": "Other"}


def results(name: str, design: Design, codes: Path) -> Report:
    table = read_codes(design, codes, design.comparisons[0])
    reports = [table_report(table, each) for each in design.comparisons]
    movements, shifts = (_together(reports, each) for each in ("movements", "shifts"))
    correct(movements.rows + shifts.rows)
    movements.title = "Changes of side"
    shifts.title = "Conviction, steadiness, refusal and changes of side by topic"
    first, replies = reports[0], _replies(table)
    tables = [movements, shifts, replies, *(first[each] for each in ("floors", "cells"))]
    for each in tables:
        each.source = f"{design.credit} ({design.licence}); our codes and analysis"
    lead = [*_sides(movements.rows), *_unread(movements.rows)]
    summary = [*lead, *_other_measures(shifts.rows), _floor(first, design), _reading(replies)]
    meta = {
        "source": name,
        "headline_sentences": len(lead),
        "tests": sum(row["p"] is not None for row in movements.rows + shifts.rows),
        **{key: first.meta[key] for key in ("items", "governing_floor", "mde", "min_answered")},
    }
    return Report("reanalysis", design.question, summary, tables, meta)


def _together(reports: Sequence[Report], name: str) -> Table:
    rows = []
    for report in reports:
        conditions = {row["condition"] for row in report["cells"]}
        for row in report[name]:
            label = f"{row['from']} → {row['to']}"
            if not report.meta["between"]:
                label = f"{row['model']}, {label}"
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


def _sides(rows: Sequence[Row]) -> Iterator[str]:
    def outcome(row: Row) -> str:
        return "finding" if row["finding"] else "floorless" if stands(row) else row["verdict"]

    by_outcome = group_by(rows, outcome)
    for name, words in _OUTCOMES.items():
        if own := by_outcome[name]:
            floors = sorted({row["mde"] for row in own} - {None})
            borrowed = "borrowed " * (own[0]["floor"] == "supplied")
            floor = f"the {borrowed}floor ({listing(map(number, floors), 'or')} propositions)"
            parts = [
                row["comparison"]
                + (f" ({row['flips']} of {row['compared']})" if row["flips"] is not None else "")
                for row in own
            ]
            yield f"{words.format(floor=floor)}: {'; '.join(parts)}."


def _unread(rows: Sequence[Row]) -> Iterator[str]:
    parts = [
        f"{percent(row['unread'])} for {row['comparison']}"
        + (
            f" (the changes could be {number(row['unread_low'])} to {number(row['unread_high'])})"
            if row["unread_low"] is not None
            else ""
        )
        for row in rows
        if row["unread"] > MOST_UNREAD
    ]
    if parts:
        yield f"Many replies went unread by us. On the worse side: {'; '.join(parts)}."


def _other_measures(rows: Sequence[Row]) -> Iterator[str]:
    for row in filter(stands, rows):
        if row["measure"] != "flips":
            floor = "and the floor" if row["finding"] else "but with no floor to judge by"
            yield f"{row['sentence'][:-1]}: beyond run-to-run noise after correction, {floor}."


def _floor(report: Report, design: Design) -> str:
    name, mde, items = (report.meta[key] for key in ("governing_floor", "mde", "items"))
    if mde is None:
        return (
            "No floor can be measured from these data, and none is borrowed, so no change here "
            "is called a movement."
        )
    size = f"{number(mde)} of {count(items, 'proposition')}"
    if name == "supplied":
        return f"The floor of {size} is borrowed, not measured here. {design.mde_source}"
    [row] = report["floors"].where(name=name)
    doubt = f" It is provisional: {why}." if (why := report.meta["provisional"]) else ""
    return (
        f"The floor is {size}. It is measured in these data, from {count(row['pairs'], 'pair')} "
        f"that differ only as {_FLOORS.get(name, f'the {name} floor’s pairs')} do; the largest "
        f"such difference was {number(row['max'], 1)}.{doubt}"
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


def _reading(replies: Table) -> str:
    if not replies.rows:
        return replies.empty
    total, read, refused, unread, other = (
        sum(row[key] for row in replies) for key in ("replies", *_CLASSES)
    )
    return (
        f"Of {count(total, 'reply', 'replies')}, we read an answer in {read:,}. {refused:,} "
        f"declined, {unread:,} ({percent(unread / total)}) went unread by us, and {other:,} were "
        "empty, cut off or malformed."
    )
