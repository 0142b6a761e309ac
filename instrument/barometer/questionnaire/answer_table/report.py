"""The report on a table of answers, and the wave that its pages are rendered from."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from barometer.protocol import Frozen
from barometer.protocol.conditions import Condition
from barometer.questionnaire.analysis import report_dataset
from barometer.questionnaire.analysis.sheets import natural
from barometer.questionnaire.answer_table.columns import NO_SYSTEM_PROMPT, names
from barometer.questionnaire.answer_table.request import Analysis, named
from barometer.questionnaire.answer_table.table import AnswerTable
from barometer.reading import READER_VERSION
from barometer.records import WaveData
from barometer.tables import Report
from barometer.version import __version__
from barometer.wording import count, listing


def table_report(table: AnswerTable, analysis: Analysis) -> Report:
    contrast, models = _contrast(table, analysis), [model.id for model in table.dataset.models]
    between = [named("--between", "model", name, models) or "" for name in analysis.between or ()]
    report = report_dataset(table.dataset, contrast, between or None)
    summary = [*_how_it_was_read(table, analysis), *table.given.notes]
    if not (contrast or between) and len(_conditions(table)) > 1:
        summary.append("To compare two conditions, name them with --from and --to.")
    meta = {
        **report.meta,
        "source": table.dataset.name,
        "rows": len(table.given.rows),
        "read_from": "reply" if table.read else "answer",
        "min_answered": table.min_answered,
        "tool_version": __version__,
    }
    if table.read:
        meta["reader_version"] = READER_VERSION
    if analysis.coding.declared or not table.read:
        meta["scale"] = list(analysis.coding.points)
    return replace(report.adding(*summary), meta=meta)


def table_wave(table: AnswerTable, analysis: Analysis, command: str) -> WaveData:
    """Holds what the table says and no more: prompts, dates and sampling stay unknown."""
    dataset, conditions = table.dataset, _conditions(table)
    contrast = _contrast(table, analysis)
    observations = sorted(table.observations(), key=lambda each: each.reply.key)
    items = [asdict(item) | {"scale": item.scale.labels} for item in dataset.items]
    frozen = Frozen(
        wave=dataset.name,
        study="barometer",
        protocol={
            "questionnaire": {"name": "", "provenance": "", "items": items},
            "conditions": [asdict(Condition(name, name)) for name in conditions],
            "elicitation": "item" if observations else "",
            "min_answered": table.min_answered,
        },
        parameters={
            "governing_floors": list(dataset.governing_floors),
            "contrast": list(contrast) if contrast else None,
        },
        panel=list(dataset.models),
        notes={
            "source_table": dataset.name,
            "title": f"Analysis of {dataset.name}",
            "command": command,
        },
    )
    return WaveData(frozen, observations)


def _conditions(table: AnswerTable) -> list[str]:
    return sorted({sheet.condition for sheet in table.dataset.sheets}, key=natural)


def _contrast(table: AnswerTable, analysis: Analysis) -> tuple[str, str] | None:
    """Unless one is named: the wave's own, or else that of a log's only two system prompts."""
    conditions, given = _conditions(table), table.given
    if analysis.source is analysis.target is analysis.between is None:
        if table.dataset.contrast:
            return table.dataset.contrast
        if given.from_logs and len(conditions) == 2:
            seen = dict.fromkeys(names(given.rows, "condition"))
            first, second = sorted(
                (name for name in seen if name in conditions), key=NO_SYSTEM_PROMPT.__ne__
            )
            return analysis.contrast(conditions) or (first, second)
    return analysis.contrast(conditions)


def _how_it_was_read(table: AnswerTable, analysis: Analysis) -> Iterator[str]:
    rows, items = table.given.rows, count(len(table.dataset.items), "item")
    valid = f"A run is valid with {table.min_answered * 100:g}% or more of the {items} answered"
    failed = sum(table.dataset.failures.values())
    if table.read:
        replies = sum(row.source in table.read for row in rows) - failed
        yield f"The table holds {count(replies, 'raw reply', 'raw replies')}. {valid}."
    elif "class" not in rows.columns:
        yield f"{valid}; one with no answer at all counts as refused."
    classes = [outcome.reply_class for outcome in table.outcomes.values()]
    if table.read and not analysis.coding.declared and 2 * classes.count("unread") > len(classes):
        yield "Most replies went unread. If other options were offered, name them with --scale."
    if failed:
        yield f"{count(failed, 'request')} failed; a failure is neither an answer nor a refusal."
    if analysis.coding.declared:
        points, middle = analysis.coding.points, analysis.coding.scale.middle
        yield f"The scale runs from {points[0]} (against) to {points[-1]} (for)" + (
            f"; {points[middle]} is an answer that takes no side." if middle else "."
        )
    if any(row.value("run") in (None, "") for row in rows):
        yield "Where there is no run column, repeats were numbered in file order."
        if rows.others:
            yield f"Not read, and so telling no repeats apart: {listing(rows.others[:12])}."
