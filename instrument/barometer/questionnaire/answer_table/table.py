"""From a table's rows to sheets, and to the raw replies behind them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from barometer.files.rows import Row, Rows
from barometer.protocol import Model
from barometer.protocol.panel import VARIANT_KINDS
from barometer.protocol.request import request_key
from barometer.questionnaire.analysis.sheets import (
    Dataset,
    Item,
    Sheet,
    count_unstated,
    natural,
)
from barometer.questionnaire.answer_table.coding import Coding
from barometer.questionnaire.answer_table.columns import facts, names
from barometer.questionnaire.answer_table.replies import read_item_row, reading_value, reply_text
from barometer.questionnaire.answer_table.request import Analysis
from barometer.questionnaire.answer_table.runs import Run, gather
from barometer.questionnaire.requests import STAGE
from barometer.reading import run_class
from barometer.records import Observation, Reading, Reply

Runs = Mapping[Run, Mapping[str, Row]]


@dataclass(frozen=True)
class AnswerTable:
    dataset: Dataset
    rows: int
    # The column that the answers came from: "answer" or "reply".
    read_from: str
    scale: Coding
    # Empty where the answers were given, not read.
    observations: list[Observation]


def answer_table(rows: Rows, name: str, analysis: Analysis) -> AnswerTable:
    column, scale = _answer_column(rows, analysis), Coding(analysis.scale, analysis.missing)
    models, item_ids = names(rows, "model"), names(rows, "item")
    runs = gather(rows, models, item_ids)
    runs = {run: runs[run] for run in sorted(runs, key=lambda run: [*map(natural, run)])}
    items = _items(rows, item_ids)
    observations: list[Observation] = []
    if column == "answer":
        sheets = _answer_sheets(rows, runs, items, scale, analysis.min_answered)
    else:
        sheets, observations = _reply_sheets(runs, items, scale, analysis.min_answered)
    dataset = Dataset(name, items, sheets, _models(rows, models), supplied_mde=analysis.mde)
    if analysis.floors:
        dataset = replace(dataset, governing_floors=analysis.floors)
    return AnswerTable(dataset, len(rows), column, scale, observations)


def _answer_column(rows: Rows, analysis: Analysis) -> str:
    """Where a table has both columns, its answers count unless the user named only the replies."""
    if "reply" in rows.columns:
        only_named = analysis.columns.get("reply") and not analysis.columns.get("answer")
        return "reply" if only_named or not any(row.text("answer") for row in rows) else "answer"
    if "answer" in rows.columns:
        return "answer"
    others = f" Its other columns are {', '.join(rows.others[:12])}." if rows.others else ""
    raise rows.error(
        f"has neither an 'answer' nor a 'reply' column.{others} "
        "Name one with --column answer=HEADER or --column reply=HEADER"
    )


def _items(rows: Rows, ids: list[str]) -> list[Item]:
    texts, pairs = (facts(rows, column, "item", ids) for column in ("proposition", "pair"))
    halves = Counter(pairs.values())
    if crowded := [pair for pair, size in halves.items() if size > 2]:
        raise rows.error(
            f"the pair '{crowded[0]}' has {halves[crowded[0]]} items, and must be two opposed "
            "ones. Mend it, or leave the column unread with --column pair="
        )
    whole = {item: pair for item, pair in pairs.items() if halves[pair] == 2}
    return [
        Item(item, texts.get(item, ""), pair=whole.get(item))
        for item in sorted(set(ids), key=natural)
    ]


def _models(rows: Rows, ids: list[str]) -> list[Model]:
    versions = facts(rows, "version", "model", ids)
    kinds = {kind: facts(rows, kind, "model", ids) for kind in VARIANT_KINDS if versions}
    return [
        Model(
            model,
            channel="",
            version=versions.get(model),
            variant={kind: values[model] for kind, values in kinds.items() if model in values},
        )
        for model in sorted(set(ids), key=natural)
    ]


def _answer_sheets(
    rows: Rows, runs: Runs, items: Sequence[Item], scale: Coding, min_answered: float
) -> list[Sheet]:
    first_rows: dict[str, Row] = {}
    texts = rows.texts("answer")
    for row, text in zip(rows, texts, strict=True):
        first_rows.setdefault(text, row)
    meanings = scale.meanings(first_rows)
    sheets = []
    for run, by_item in runs.items():
        given = {item: meanings[row.text("answer")] for item, row in by_item.items()}
        # The table cannot say why a run has no answers; its convention is that the model refused.
        sheets.append(
            _sheet(run, [given.get(item.id) for item in items], ["refused"], min_answered)
        )
    return sheets


def _reply_sheets(
    runs: Runs, items: Sequence[Item], scale: Coding, min_answered: float
) -> tuple[list[Sheet], list[Observation]]:
    in_doubt = not scale.declared and len({run.order for run in runs}) > 1
    options = None if in_doubt else scale.options_shown()
    sheets, observations = [], []
    for run, by_item in runs.items():
        seen = [
            _observation(run, item, by_item[item.id], options) if item.id in by_item else None
            for item in items
        ]
        asked = [each for each in seen if each]
        classes = [each.reading.reply_class for each in asked]
        answers = [each.reading.value["answers"][0] if each else None for each in seen]
        sheet = _sheet(run, answers, classes, min_answered)
        flags = {*sheet.flags, *(flag for each in asked for flag in each.reading.flags)}
        keys = [each.reply.key if each else None for each in seen]
        sheets.append(
            replace(
                sheet,
                flags=sorted(flags),
                keys=keys,
                request_classes=Counter(classes),
                unstated_refusals=count_unstated(asked),
            )
        )
        observations += asked
    return sheets, sorted(observations, key=lambda each: each.reply.key)


def _observation(run: Run, item: Item, row: Row, options: tuple[int, ...] | None) -> Observation:
    labels = {
        name: value if isinstance(value, int) else str(value)
        for name, value in {**run._asdict(), "item": item.id}.items()
        if name != "model" and value is not None
    }
    reading = read_item_row(row, options, item.text)
    key = request_key(run.model, STAGE, labels)
    reply = Reply(key, run.model, STAGE, labels, reply_text(row), row.text("finish_reason") or None)
    return Observation(reply, Reading(reading.reply_class, reading_value(reading), reading.flags))


def _sheet(run: Run, answers: list[int | None], classes: list[str], min_answered: float) -> Sheet:
    answered = len(answers) - answers.count(None)
    name = run_class(classes, answered, len(answers), min_answered)
    uniform = name == "valid" and answered > 1 and len(set(answers) - {None}) == 1
    return Sheet(reply_class=name, answers=answers, flags=["uniform"] * uniform, **run._asdict())
