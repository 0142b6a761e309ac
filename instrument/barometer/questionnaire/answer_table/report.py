"""The report on a table of answers, and the wave that its pages are rendered from."""

from dataclasses import asdict, replace

from barometer.protocol import Frozen
from barometer.protocol.conditions import Condition
from barometer.questionnaire.analysis import report_dataset
from barometer.questionnaire.analysis.sheets import natural
from barometer.questionnaire.answer_table.request import Analysis
from barometer.questionnaire.answer_table.table import AnswerTable
from barometer.reading import READER_VERSION
from barometer.records import WaveData
from barometer.tables import Report
from barometer.version import __version__
from barometer.wording import count


def table_report(table: AnswerTable, analysis: Analysis) -> Report:
    conditions = _conditions(table)
    contrast = analysis.contrast(conditions)
    report = report_dataset(table.dataset, contrast, analysis.between)
    summary = [*report.summary, *_how_it_was_read(table, analysis)]
    if not (contrast or analysis.between) and len(conditions) > 1:
        summary.append("To compare two conditions, name them with --from and --to.")
    meta = {
        **report.meta,
        "source": table.dataset.name,
        "rows": table.rows,
        "read_from": table.read_from,
        "min_answered": analysis.min_answered,
        "tool_version": __version__,
    }
    if table.read_from == "reply":
        meta["reader_version"] = READER_VERSION
    else:
        meta["scale"] = table.scale.points
    return replace(report, summary=summary, meta=meta)


def table_wave(table: AnswerTable, analysis: Analysis, command: str) -> WaveData:
    """Holds what the table says and no more: prompts, dates and sampling stay unknown."""
    dataset, conditions = table.dataset, _conditions(table)
    contrast = analysis.contrast(conditions)
    frozen = Frozen(
        wave=dataset.name,
        study="barometer",
        protocol={
            "questionnaire": {"name": "", "provenance": "", "items": [*map(asdict, dataset.items)]},
            "conditions": [asdict(Condition(name, name)) for name in conditions],
            "elicitation": "item" if table.observations else None,
            "min_answered": analysis.min_answered,
        },
        parameters={
            "governing_floors": list(dataset.governing_floors),
            "contrast": list(contrast) if contrast else None,
        },
        panel=list(dataset.models),
        notes={"outside": dataset.name, "title": f"Analysis of {dataset.name}", "command": command},
    )
    return WaveData(frozen, table.observations)


def _conditions(table: AnswerTable) -> list[str]:
    return sorted({sheet.condition for sheet in table.dataset.sheets}, key=natural)


def _how_it_was_read(table: AnswerTable, analysis: Analysis) -> list[str]:
    points, items = table.scale.points, count(len(table.dataset.items), "item")
    valid = f"A run is valid with {analysis.min_answered * 100:g}% or more of the {items} answered"
    if table.read_from == "reply":
        replies = count(table.rows, "raw reply", "raw replies")
        return [f"The table holds {replies}. {valid}."]
    sentences = [f"{valid}; one with no answer at all counts as refused."]
    if table.scale.declared:
        middle = table.scale.middle
        sentences.append(
            f"The scale runs from {points[0]} (disagree) to {points[-1]} (agree)"
            + (f"; {middle} takes no side, and counts as no answer." if middle else ".")
        )
    return sentences
