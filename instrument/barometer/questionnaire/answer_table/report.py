"""The report on a table of answers, and the wave that its pages are rendered from."""

from collections import Counter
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
from barometer.results import Statement
from barometer.tables import Report
from barometer.tables.inventory import with_inventory
from barometer.version import __version__
from barometer.wording import count


def table_report(table: AnswerTable, analysis: Analysis) -> Report:
    contrast, models = _contrast(table, analysis), [model.id for model in table.dataset.models]
    between = [named("--between", "model", name, models) or "" for name in analysis.between or ()]
    report = report_dataset(table.dataset, contrast, between or None)
    report = with_inventory(
        report, table.given.inventory, _contents(table), _scale(table, analysis)
    )
    said = [*_cautions(table, analysis), *table.given.notes]
    if not (contrast or between) and len(_conditions(table)) > 1:
        said.append("To compare two conditions, name them with --from and --to.")
    report = report.adding(*(Statement("input", each) for each in said), *_notes(table))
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
    return replace(report, meta=meta)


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


def _contents(table: AnswerTable) -> dict[str, list[str] | int]:
    dataset = table.dataset
    return {
        "model": sorted({sheet.model for sheet in dataset.sheets}, key=natural),
        "condition": _conditions(table),
        "item": len(dataset.items),
        "run": len(dataset.sheets),
    }


def _scale(table: AnswerTable, analysis: Analysis) -> str:
    scales, coding = {item.scale for item in table.dataset.items}, analysis.coding
    if len(scales) > 1:
        return f"The items are on {len(scales)} scales, each as the table gives it."
    [scale] = scales
    points, stated = scale.labels, coding.declared or scale != coding.scale or table.given.frozen
    # Raw replies count their options from 1, so the default numbers would mislead there.
    if scale == coding.scale and points != coding.points and (coding.declared or not table.read):
        points = tuple(f"{a} ({b})" for a, b in zip(coding.points, points, strict=True))
    size = f"{'has' if stated else 'was taken to have'} {len(points)} points"
    middle = f", and {points[scale.middle]} takes no side" if scale.middle else ""
    return f"The scale {size}, from {points[0]} to {points[-1]}{middle}."


def _cautions(table: AnswerTable, analysis: Analysis) -> Iterator[str]:
    """What the user must know about their input before they trust a result."""
    classes = Counter(outcome.reply_class for outcome in table.outcomes.values())
    if table.read and not analysis.coding.declared and 2 * classes["unread"] > classes.total():
        yield "Most replies went unread. If other options were offered, name them with --scale."
    if failed := sum(table.dataset.failures.values()):
        yield f"{count(failed, 'request')} failed; a failure is neither an answer nor a refusal."
    blank = sum(sheet.reply_class == "empty" for sheet in table.dataset.sheets)
    if blank and classes[""]:
        yield (
            f"{count(blank, 'run holds', 'runs hold')} no answer, and the table does not say why. "
            "If the model refused, add --blank-is-refusal."
        )


def _notes(table: AnswerTable) -> Iterator[str]:
    rows, items = table.given.rows, count(len(table.dataset.items), "item")
    if table.read:
        replies = sum(row.source in table.read for row in rows)
        replies -= sum(table.dataset.failures.values())
        yield f"The table holds {count(replies, 'raw reply', 'raw replies')}."
    if table.read or "class" not in rows.columns:
        yield f"A run is valid with {table.min_answered * 100:g}% or more of the {items} answered."
    if any(row.value("run") in (None, "") for row in rows):
        yield "Where there is no run column, repeats were numbered in file order."
