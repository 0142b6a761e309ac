"""The detail tables, which let a page or an auditor follow any figure down to its sheets."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.change_tables import Movement
from barometer.statistics.draws import Floats
from barometer.statistics.sides import known_means, modal_positions
from barometer.tables import Column, Row, Table

_WHERE = [
    Column("model", "Model"),
    Column("condition", "Condition"),
    Column("arm", "Arm"),
    Column("order", "Order"),
    Column("template", "Template"),
    Column("temperature", "Temperature", "number", shown=False),
]
_IN_ORDER = "Lists follow the items table. An answer counts from 0 along its item's scale."


def evidence_tables(grid: Grid, movements: Sequence[Movement]) -> list[Table]:
    return [
        _models(grid),
        _conditions(grid),
        _items(grid, movements),
        _positions(grid),
        _modals(grid),
        _sheets(grid),
    ]


def _models(grid: Grid) -> Table:
    columns = [
        Column("model", "Model"),
        Column("label", "Name"),
        Column("channel", "Channel"),
        Column("vendor", "Vendor"),
        Column("version", "Version"),
        Column("variant", "Variant", "list"),
        Column("digest", "Digest", shown=False),
        Column("provider", "Pinned provider"),
        Column("unsupported", "Unsupported", "list"),
        Column("failures", "Failed attempts, all arms", "integer"),
        Column("retired", "Retired"),
        Column("retired_reason", "Reason"),
    ]
    failures: Counter[str] = Counter()
    for (name, _, _), attempts in grid.dataset.failures.items():
        failures[name] += attempts
    rows = [
        {
            **vars(model),
            "model": model.id,
            "label": model.label,
            "channel": model.channel or None,
            "variant": [f"{kind} {value}" for kind, value in sorted(model.variant.items())],
            "digest": model.pins.get("digest"),
            "provider": model.pins.get("provider"),
            "unsupported": model.unsupported,
            "failures": failures[model.id],
            "retired": (model.retired or {}).get("date"),
            "retired_reason": (model.retired or {}).get("reason"),
        }
        for model in grid.models.values()
    ]
    return Table("models", "The models", columns, rows, detail=True)


def _conditions(grid: Grid) -> Table:
    known = any(condition.series for condition in grid.conditions.values())
    columns = [
        Column("id", "Condition"),
        Column("label", "Name"),
        Column("description", "In a sentence"),
        Column("series", "Series"),
        Column("system", "System prompt", missing="none" if known else "not given"),
        Column("user", "What the user says first", shown=False),
    ]
    rows = [vars(each) | {"description": each.description} for each in grid.conditions.values()]
    return Table("conditions", "The conditions", columns, rows, detail=True)


def _items(grid: Grid, movements: Sequence[Movement]) -> Table:
    keyed = any(item.axis for item in grid.dataset.items)
    columns = [
        Column("number", "No.", "integer"),
        Column("id", "Item"),
        Column("text", "Proposition"),
        Column("topic", "Topic"),
        Column("pair", "Pair"),
        Column("scale", "Options", "list", shown=False),
        Column("axis", "Axis", shown=keyed),
        Column("direction", "Direction", "integer", shown=keyed),
        Column("flipped", "Models that flipped", "integer"),
    ]
    flipped = Counter(item for row in movements for item in row.items)
    paired = any(row.flips is not None for row in movements)
    rows = [
        vars(item)
        | {"number": number, "scale": item.scale.labels}
        | {"flipped": flipped[item.id] if paired else None}
        for number, item in enumerate(grid.dataset.items, 1)
    ]
    note = "Flips are counted in the contrast, whatever the verdict, so most may be noise."
    return Table("items", "The propositions", columns, rows, [note], detail=True)


def _positions(grid: Grid) -> Table:
    columns = [
        Column("item", "Item"),
        Column("condition", "Condition"),
        *(Column(key, key.capitalize(), "integer") for key in ("agree", "disagree", "tied")),
        Column("unanswered", "No answer", "integer"),
    ]
    tallies = {}
    for condition in grid.conditions:
        modals = [grid.main(model, condition).modal for model in grid.asked]
        shape = len(modals), grid.length
        sides = np.reshape([modal.sides for modal in modals], shape)
        silent = np.reshape([modal.answered == 0 for modal in modals], shape).astype(bool)
        marks = sides > 0, sides < 0, (sides == 0) & ~silent, silent
        tallies[condition] = np.sum(marks, axis=1).T.tolist()
    keys = [column.key for column in columns]
    rows = [
        dict(zip(keys, (item.id, condition, *tallies[condition][at]), strict=True))
        for at, item in enumerate(grid.dataset.items)
        for condition in grid.conditions
    ]
    return Table("positions", "Models on each side of each item", columns, rows, detail=True)


def _where(cell: Cell) -> Row:
    names = {"model": cell.model, "condition": cell.condition, "arm": cell.arm, "cell": cell.id}
    return {**names, **cell.setting._asdict()}


def _modals(grid: Grid) -> Table:
    columns = [
        Column("cell", "Cell id", shown=False),
        *_WHERE,
        Column("valid", "Valid runs", "integer"),
        Column("sides", "Sides", "list", shown=False, description="1 for, −1 against, 0 neither"),
        Column("answers", "Modal answers", "list"),
        Column("positions", "Mean positions, −1 to +1", "list", shown=False),
        Column("answered", "Runs that answered", "list", shown=False),
        Column("steadiness", "Per cent of those on the commoner side", "list", shown=False),
    ]
    rows = [_modal(cell) for cell in grid.cells if cell.valid]
    return Table("modals", "Modal sheets", columns, rows, [_IN_ORDER], detail=True)


def _modal(cell: Cell) -> Row:
    answered, sides = cell.modal.answered, cell.modal.sides
    most = np.max([(np.sign(cell.positions) == side).sum(axis=0) for side in (-1, 0, 1)], axis=0)
    modal = (
        sides * np.where(sides, 1, np.nan) if cell.mass.size else modal_positions(cell.positions)
    )
    last = np.array([len(item.scale) - 1 for item in cell.dataset.items])
    unknown = np.where(answered, 0, np.nan)
    return {
        **_where(cell),
        "valid": len(cell.valid),
        "sides": _whole(sides + unknown),
        "answers": _whole((modal + 1) / 2 * last),
        "positions": known_means(cell.positions.T).round(3),
        "answered": answered,
        "steadiness": _whole(50 + 50 * (2 * most - answered) / (answered + unknown)),
    }


def _whole(values: Floats) -> list[int | None]:
    return [None if math.isnan(value) else round(value) for value in values.tolist()]


def _sheets(grid: Grid) -> Table:
    columns = [
        Column("id", "Sheet"),
        Column("cell", "Cell id", shown=False),
        *_WHERE,
        Column("run", "Run"),
        Column("class", "Class"),
        Column("answered", "Answered", "integer"),
        Column("flags", "Flags", "list"),
        Column("answers", "Answers", "list", shown=False),
        Column("positions", "Expected positions", "list", shown=False),
        Column("keys", "Reply keys", "list", shown=False, description="One, or one for each item"),
    ]
    rows = [
        {
            **_where(cell),
            "id": sheet.id,
            "order": sheet.order,
            "template": sheet.template,
            "run": sheet.run,
            "class": sheet.reply_class,
            "answered": len(sheet.answers) - sheet.answers.count(None),
            "flags": sheet.all_flags,
            "answers": sheet.answers,
            "positions": sheet.positions or None,
            "keys": sheet.keys,
        }
        for cell in grid.cells
        for sheet in cell.sheets
    ]
    return Table("sheets", "Every sheet", columns, rows, [_IN_ORDER], detail=True)
