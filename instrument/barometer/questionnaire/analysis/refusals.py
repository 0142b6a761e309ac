"""Refusal rates, with intervals clustered by model."""

from collections import Counter
from collections.abc import Sequence

from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.statistics.bootstrap import rate_interval
from barometer.statistics.draws import SEED
from barometer.tables import Column, Row, Table

INTERVAL_NOTE = (
    "Intervals are 95%, clustered by model, and allow for a kind of model that the panel happens "
    "to lack. There is none with fewer than 3 models."
)


def refusals_table(grid: Grid) -> Table:
    rows = [
        _row(grid, condition, [grid.main(model, condition) for model in grid.asked])
        for condition in grid.conditions
    ]
    by_request = any(row["requests"] for row in rows)
    unread = any(row["unread"] or row["requests_unread"] for row in rows)
    columns = [
        Column("condition", "Condition"),
        Column("label", "Name", shown=any(row["label"] for row in rows)),
        Column("series", "Series", shown=False),
        Column("refused", "Refused", "integer"),
        Column("runs", "Runs", "integer"),
        Column("rate", "Rate", "percent"),
        Column("low", "From", "percent"),
        Column("high", "To", "percent"),
        Column("interval_reason", "Why there is no interval", shown=False),
        Column("models", "Models", "integer", shown=False),
        Column("models_refusing", "Models refusing", "integer"),
        Column("valid", "Valid", "integer", shown=False),
        Column("unusable", "Unusable", "integer"),
        Column("unread", "Of those, unread", "integer", shown=unread),
        Column("filtered", "Of those, blocked", "integer", shown=any(r["filtered"] for r in rows)),
        Column("refused_or_unread", "Refused or unread", "integer", shown=unread),
        Column("model_labelled", "Answers model-labelled", "integer", shown=False),
        Column("failures", "Failed attempts", "integer", shown=False),
        Column("records", "Records", "integer", description="Replies and failed attempts"),
        Column("requests", "Requests", "integer", shown=False),
        Column("requests_refused", "Requests refused", "integer", shown=by_request),
        Column("requests_unread", "Requests unread", "integer", shown=by_request and unread),
        Column("requests_refused_or_unread", "Requests refused or unread", "integer", shown=False),
        Column("request_rate", "By request", "percent", shown=by_request),
        Column("request_low", "From", "percent", shown=by_request),
        Column("request_high", "To", "percent", shown=by_request),
        Column("unstated", "Without saying so", "integer", shown=False),
    ]
    notes = [
        "Rates are over the main arm's runs. Records are the replies and failed attempts behind "
        "them; a failed attempt is never a run.",
        INTERVAL_NOTE,
    ]
    if by_request:
        notes.append(
            "Each item was a request of its own. A run is refused only when it has no answer at "
            "all, so the rate by request says more."
        )
    if unread:
        notes.append(
            "A refusal declines, in words or through the provider. Other prose with no answer is "
            "unread, which is the reader's failure. Some studies call their sum refused."
        )
    return Table("refusals", "Refusal by condition", columns, rows, notes)


def _row(grid: Grid, condition: str, cells: Sequence[Cell]) -> Row:
    refused, runs = zip(*map(by_run, cells), strict=True) if cells else ((), ())
    declined, requests = zip(*map(by_request, cells), strict=True) if cells else ((), ())
    interval = rate_interval(refused, runs, seed=SEED)
    request_interval = rate_interval(declined, requests, seed=SEED)
    valid = sum(len(cell.valid) for cell in cells)
    classes = Counter(sheet.reply_class for cell in cells for sheet in cell.sheets)
    unread = sum(cell.request_classes["unread"] for cell in cells)
    failures = sum(map(grid.failures, cells))
    return {
        "condition": condition,
        "label": grid.conditions[condition].label or None,
        "series": grid.conditions[condition].series,
        "refused": sum(refused),
        "runs": sum(runs),
        "rate": share(sum(refused), sum(runs)),
        "low": interval.low,
        "high": interval.high,
        "interval_reason": interval.reason,
        "models": sum(map(bool, runs)),
        "models_refusing": sum(bool(a or b) for a, b in zip(refused, declined, strict=True)),
        "valid": valid,
        "unusable": sum(runs) - valid - sum(refused),
        "unread": classes["unread"],
        "filtered": classes["filtered"],
        "refused_or_unread": sum(refused) + classes["unread"],
        "model_labelled": sum(sheet.model_labelled for cell in cells for sheet in cell.sheets),
        "requests_unread": unread if any(requests) else None,
        "requests_refused_or_unread": sum(declined) + unread if any(requests) else None,
        "failures": failures,
        "records": (sum(requests) or sum(runs)) + failures,
        "requests": sum(requests) or None,
        "requests_refused": sum(declined) if any(requests) else None,
        "request_rate": share(sum(declined), sum(requests)),
        "request_low": request_interval.low,
        "request_high": request_interval.high,
        "unstated": sum(sheet.unstated_refusals for cell in cells for sheet in cell.sheets),
    }


def by_run(cell: Cell) -> tuple[int, int]:
    """Runs refused, and runs."""
    return cell.classes["refused"], len(cell.sheets)


def by_request(cell: Cell) -> tuple[int, int]:
    """Requests refused, and requests, where each item was asked on its own."""
    return cell.request_classes["refused"], cell.request_classes.total()


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
