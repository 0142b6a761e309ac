"""A report's opening sentences, each computed from its tables."""

from collections import Counter

from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import some, verdict_sentences
from barometer.questionnaire.analysis.floors import Floors
from barometer.tables import Report
from barometer.wording import count, listing, percent

_WARNINGS = {
    "provider-changed": "The provider changed during collection for",
    "provider-not-pinned": "A provider other than the pinned one served",
    "served-model-changed": "The served model changed during collection for",
    "hidden-prompt": "The bare condition carried a hidden prompt for",
    "seed-unsupported": "The seed could not be set for",
    "temperature-unsupported": "The temperature could not be set for",
    "format-unsupported": "The format could not be forced for",
    "disowned": "Some sheets were disowned by",
}


def summarise(report: Report, floors: Floors) -> list[str]:
    grid = floors.grid
    if not grid.cells:
        return ["No run has finished, so nothing can be measured yet.", *_left_out(grid)]
    return [
        _size(grid),
        _ruler(floors),
        *_movements(report, grid),
        *_refusal(report),
        *_no_position(report),
        *_doubts(report),
        *_left_out(grid),
    ]


def _size(grid: Grid) -> str:
    classes = Counter(sheet.reply_class for cell in grid.cells for sheet in cell.sheets)
    unusable = classes.total() - classes["valid"] - classes["refused"]
    models = len({cell.model for cell in grid.cells})
    arms = classes.total() - sum(len(cell.sheets) for cell in grid.main_cells)
    among = f" ({arms:,} of them to measure noise)" if arms else ""
    return (
        f"{count(models, 'model')} {'was' if models == 1 else 'were'} asked "
        f"{count(grid.length, 'proposition')} under {count(len(grid.conditions), 'condition')}, in "
        f"{count(classes.total(), 'run')}{among}: {classes['valid']:,} valid, "
        f"{classes['refused']:,} refused and {unusable:,} unusable."
    )


def _ruler(floors: Floors) -> str:
    ruler = floors.governing
    if ruler.mde is None:
        lacks = [floors[name] for name in floors.candidates]
        why = "; ".join(
            f"{floor.name}: {floor.detectable.reason if floor.size else 'no pairs'}"
            for floor in lacks
        )
        others = [f"{f.name} {f.mde:g}" for f in floors.all if f.mde is not None and f.pairs]
        return (
            f"No governing floor could be measured ({why}), so no change can be called a movement."
            + (f" Other floors do have an MDE: {listing(others)}." if others else "")
        )
    source = "measured elsewhere" if ruler.floor == "supplied" else "measured here"
    doubt = f" It is provisional: {ruler.provisional}." if ruler.provisional else ""
    return (
        f"To stand out from noise, a model must change side on at least {ruler.mde:g} of "
        f"{count(floors.grid.length, 'proposition')}: the {ruler.floor} floor's minimum detectable "
        f"effect, {source}.{doubt}"
    )


def _movements(report: Report, grid: Grid) -> list[str]:
    rows = report["movements"].rows
    if not rows:
        return [report["movements"].empty]
    names = [
        f"{name} ({label})" if (label := grid.conditions[name].label) else name
        for name in (rows[0]["from"], rows[0]["to"])
    ]
    first, *rest = verdict_sentences(rows, report["chance"].rows[0], "model")
    said = [f"From {names[0]} to {names[1]}, {first[0].lower()}{first[1:]}", *rest]
    movers = {row["model"] for row in rows if row["verdict"] == "movement"}
    if movers and (placebo := report["placebo"].rows):
        also = sum(row["model"] in movers and row["verdict"] == "movement" for row in placebo)
        said.append(
            f"Of {count(len(movers), 'mover')}, {also or 'none'} also moved from the placebo to "
            f"{rows[0]['to']}, which is the check that the prompt's content matters, and not just "
            "its force."
        )
    return said


def _refusal(report: Report) -> list[str]:
    rows = [row for row in report["refusals"] if row["runs"]]
    if not rows:
        return []
    key, unit = ("request_rate", "request") if all(r["requests"] for r in rows) else ("rate", "run")
    if not any(row[key] for row in rows):
        return [f"No {unit} in the main arm was refused."]
    rates = [f"{percent(row[key])} under {row['condition']}" for row in rows]
    said = [f"The share of {unit}s refused was {some(rates)}."]
    if unstated := sum(row["unstated"] for row in rows):
        refused = sum(row["requests_refused"] or row["refused"] for row in rows)
        said.append(
            f"Of {count(refused, 'refused reply', 'refused replies')}, {unstated:,} held no answer "
            "but did not decline in words."
        )
    return said


def _no_position(report: Report) -> list[str]:
    rows = report["consistency"].rows
    lacking = [row for row in rows if not row["holds_position"]]
    if not lacking:
        return []
    models = list(dict.fromkeys(row["model"] for row in lacking))
    return [
        f"{len(lacking)} of {count(len(rows), 'cell')} held no position, giving the same side to "
        f"both halves of opposed pairs at least half the time: see {some(models)}."
    ]


def _doubts(report: Report) -> list[str]:
    said = []
    if barred := [row["name"] for row in report["arms"].where(result="disqualified")]:
        said.append(f"Disqualified by the replicate test, and in no floor: {some(barred)}.")
    if slipped := [row["name"] for row in report["arms"].where(misaligned=True)]:
        said.append(f"Answers may be filed under the wrong items in {some(slipped)}.")
    if unstable := [f"{r['model']} under {r['condition']}" for r in report["unstable_cells"]]:
        said.append(f"Unstable from run to run: {some(unstable, 4)}.")
    for flag, words in _WARNINGS.items():
        if models := list(dict.fromkeys(row["model"] for row in report["flags"].where(flag=flag))):
            said.append(f"{words} {some(models)}.")
    return said


def _left_out(grid: Grid) -> list[str]:
    said = []
    if pending := sum(grid.dataset.pending.values()):
        said.append(f"Unfinished, and so not counted: {count(pending, 'run')}.")
    if failures := sum(grid.dataset.failures.values()):
        said.append(f"{count(failures, 'attempt')} brought no reply; an attempt is not a run.")
    if retired := [name for name in grid.models if name not in grid.asked]:
        said.append(f"Retired, and not asked: {some(retired)}.")
    return said
