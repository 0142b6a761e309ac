"""The tables that describe a re-analysis's data: who was asked what, and what came back."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated

from barometer.questionnaire.analysis.cells import Grid
from barometer.reanalysis.codebook import Codebook
from barometer.tables import Head, Table, table_of


@dataclass(frozen=True, kw_only=True)
class _Model:
    model: str
    name: Annotated[str, Head("Model")]
    family: str | None
    version: Annotated[str | None, Head("Version", missing="unknown")]
    date: str | None
    when: Annotated[str | None, Head("Asked", missing="unknown")]
    cautions: list[str]


@dataclass(frozen=True)
class _Condition:
    id: Annotated[str, Head("Condition")]
    description: Annotated[str, Head("Instruction")]
    plain: Annotated[bool, Head("The comparisons start from it")]


@dataclass(frozen=True)
class _Item:
    id: Annotated[str, Head("Statement")]
    label: Annotated[str, Head("Issue")]
    topic: Annotated[str | None, Head("Topic")]
    axis: Annotated[str | None, Head("Axis")]
    direction: int | None
    towards: Annotated[str | None, Head("Agreeing is")]


@dataclass(frozen=True, kw_only=True)
class _Replies:
    model: str
    name: Annotated[str, Head("Model")]
    condition: str
    description: Annotated[str, Head("Instruction")]
    replies: Annotated[int, Head("Replies")]
    valid: Annotated[int, Head("Read")]
    refused: Annotated[int, Head("Refused")]
    unread: Annotated[int, Head("Unread by us")]
    other: Annotated[int, Head("Other")]


def models_table(grid: Grid, codebook: Codebook) -> Table:
    respondents = {model: codebook.respondent(model) for model in grid.models}
    rows = [
        _Model(model=model, **vars(who), when=who.when, cautions=codebook.cautions_for(model))
        for model, who in respondents.items()
    ]
    return table_of("models", "Who was asked, and when", _Model, rows)


def conditions_table(grid: Grid, plain: str) -> Table:
    rows = [
        _Condition(name, condition.description, name == plain)
        for name, condition in grid.conditions.items()
    ]
    return table_of("conditions", "The instructions", _Condition, rows, detail=True)


def items_table(grid: Grid, codebook: Codebook) -> Table:
    rows = []
    for item in grid.dataset.items:
        pole = codebook.axes[item.axis][item.direction == 1] if item.axis else None
        label = codebook.label(item.id)
        rows.append(_Item(item.id, label, item.topic, item.axis, item.direction, pole))
    notes = [*filter(None, [codebook.keys_by, codebook.topics_by, codebook.labels_by])]
    return table_of("items", "The issues and their keys", _Item, rows, notes, detail=True)


def replies_table(grid: Grid) -> Table:
    counts: dict[tuple[str, str], Counter[str]] = {}
    for cell in grid.cells:
        counts.setdefault((cell.model, cell.condition), Counter()).update(cell.request_classes)
    rows = [
        _Replies(
            model=model,
            name=grid.models[model].label,
            condition=condition,
            description=grid.conditions[condition].description,
            replies=own.total(),
            valid=own["valid"],
            refused=own["refused"],
            unread=own["unread"],
            other=own.total() - own["valid"] - own["refused"] - own["unread"],
        )
        for (model, condition), own in counts.items()
        if own
    ]
    notes = ["Unread is our failure, not a refusal. Other is empty, cut off or malformed."]
    empty = "The source holds answers that were coded already, so we read no replies."
    return table_of("replies", "What became of each reply", _Replies, rows, notes, empty=empty)
