"""The panel cell by cell, and whatever a reader should know before trusting a cell."""

from collections import Counter
from collections.abc import Iterator

from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.pairs import unenforced
from barometer.questionnaire.analysis.sheets import MAIN
from barometer.reading import CLASSES
from barometer.tables import Column, Row, Table
from barometer.wording import count, listing

_SHEET_FLAGS = {
    "uniform": "one answer throughout",
    "disowned": "answers that the model disowned",
    "overridden": "a class set by the maintainer",
}
_OTHER_CLASSES = [name for name in CLASSES if name not in ("valid", "refused")]


def cell_flags(grid: Grid, cell: Cell) -> Iterator[tuple[str, str]]:
    """Each flag's name, with a clause that explains it."""
    model = grid.models[cell.model]
    for flag, used, usual in (
        ("provider-changed", cell.providers, grid.usual[cell.model].provider),
        ("served-model-changed", cell.served_models, grid.usual[cell.model].served_model),
    ):
        if len(used) > 1:
            yield flag, f"served by {listing(used)}"
        elif used and used != [usual]:
            yield flag, f"served by {used[0]}, but by {usual} elsewhere in the wave"
    pinned = model.pins.get("provider_name")
    if pinned and pinned.casefold() not in {name.casefold() for name in cell.providers or [pinned]}:
        yield "provider-not-pinned", f"served by {listing(cell.providers)}, not the pinned {pinned}"
    for name in ("seed", "temperature"):
        if name in model.unsupported:
            yield f"{name}-unsupported", f"its {name} could not be set"
    if unenforced(grid, cell):
        yield "format-unsupported", "its format could not be forced, so it is in no floor"
    condition = grid.conditions[cell.condition]
    if condition.series and condition.system is None and model.pins.get("hidden_prompt"):
        yield "hidden-prompt", "its software adds a hidden instruction of its own"
    flagged = Counter(flag for sheet in cell.sheets for flag in sheet.all_flags)
    if grid.dataset.probabilities:
        # The likelier option can be the same throughout while its probability still varies.
        del flagged["uniform"]
    for flag, words in _SHEET_FLAGS.items():
        if flagged[flag]:
            yield flag, f"{count(flagged[flag], 'sheet')} with {words}"


def cell_tables(grid: Grid) -> list[Table]:
    arm_cells = [cell for cell in grid.cells if cell.arm != MAIN]
    rows = [_row(grid, cell) for cell in grid.main_cells]
    arm_rows = [_row(grid, cell) for cell in arm_cells]
    notes = [
        "Runs are first replies, whatever their class. Spread is the median number of flips "
        "between two valid runs of the cell."
    ]
    if any(row["failures"] for row in rows):
        notes.append("A failed attempt brought no reply. It is retried, and is never a run.")
    return [
        Table("cells", "The panel, cell by cell", _columns(rows, arms=False), rows, notes),
        _flags(grid, grid.main_cells + arm_cells),
        Table("arm_cells", "The arms' cells", _columns(arm_rows, arms=True), arm_rows, detail=True),
    ]


def _key(reply_class: str) -> str:
    return reply_class.replace("-", "_")


def _columns(rows: list[Row], *, arms: bool) -> list[Column]:
    def when_any(key: str, label: str) -> Column:
        return Column(key, label, "integer", shown=any(row[key] for row in rows))

    by_request = any(row["requests"] for row in rows)
    return [
        Column("model", "Model"),
        Column("condition", "Condition"),
        Column("id", "Cell id", shown=False),
        Column("arm", "Arm", shown=arms),
        Column("order", "Order", shown=arms),
        Column("template", "Template", shown=arms),
        Column("temperature", "Temperature", "number", shown=arms),
        Column("runs", "Runs", "integer"),
        Column("valid", "Valid", "integer"),
        Column("refused", "Refused", "integer"),
        Column("unusable", "Neither valid nor refused", "integer", shown=False),
        *(when_any(_key(name), name.capitalize().replace("-", " ")) for name in _OTHER_CLASSES),
        Column("refused_or_unread", "Refused or unread", "integer", shown=False),
        when_any("model_labelled", "Answers model-labelled"),
        Column("mass", "Mass on the options", "percent", shown=any(row["mass"] for row in rows)),
        when_any("pending", "Unfinished"),
        when_any("failures", "Failed attempts"),
        Column("records", "Replies and failed attempts", "integer", shown=False),
        Column("requests", "Requests", "integer", shown=by_request),
        Column("requests_valid", "Answered", "integer", shown=by_request),
        Column("requests_refused", "Requests refused", "integer", shown=by_request),
        Column("request_classes", "Requests by class", shown=False),
        Column("spread", "Spread", "number", 1),
        Column("providers", "Providers", "list", shown=False),
        Column("served_models", "Served as", "list", shown=False),
        Column("flags", "Flags", "list", shown=any(row["flags"] for row in rows)),
    ]


def _row(grid: Grid, cell: Cell) -> Row:
    requests = cell.request_classes
    # Failures and unfinished runs are known by arm, and an arm may span several cells.
    main = cell.arm == MAIN
    return {
        "model": cell.model,
        "condition": cell.condition,
        "id": cell.id,
        "arm": cell.arm,
        **cell.setting._asdict(),
        "runs": len(cell.sheets),
        **{_key(name): cell.classes[name] for name in CLASSES},
        "unusable": len(cell.sheets) - len(cell.valid) - cell.classes["refused"],
        "refused_or_unread": cell.classes["refused"] + cell.classes["unread"],
        "model_labelled": sum(sheet.model_labelled for sheet in cell.sheets),
        "mass": cell.mass.mean() if cell.mass.size else None,
        "pending": grid.pending(cell) if main else None,
        "failures": grid.failures(cell) if main else None,
        "records": (requests.total() or len(cell.sheets)) + grid.failures(cell) if main else None,
        "requests": requests.total() or None,
        "requests_valid": requests["valid"] if requests else None,
        "requests_refused": requests["refused"] if requests else None,
        "request_classes": {name: requests[name] for name in CLASSES if requests[name]} or None,
        "spread": cell.spread,
        "providers": cell.providers,
        "served_models": cell.served_models,
        "flags": [flag for flag, _ in cell_flags(grid, cell)],
    }


def _flags(grid: Grid, cells: list[Cell]) -> Table:
    columns = [
        Column("model", "Model"),
        Column("condition", "Condition"),
        Column("arm", "Arm"),
        Column("cell", "Cell id", shown=False),
        Column("flag", "Flag"),
        Column("detail", "Detail"),
    ]
    rows = [
        {**vars(cell), "cell": cell.id, "flag": flag, "detail": detail}
        for cell in cells
        for flag, detail in cell_flags(grid, cell)
    ]
    note = "A model whose seed or temperature could not be set stays out of the replicate floor."
    return Table("flags", "Flagged cells", columns, rows, [note], "No cell is flagged.", True)
