"""A report's opening sentences, each computed from its tables."""

from collections import Counter
from collections.abc import Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import some
from barometer.questionnaire.analysis.changes import (
    MOST_UNREAD,
    Change,
    is_silent,
    silence,
    silent_clause,
)
from barometer.questionnaire.analysis.findings import headline, other_results
from barometer.questionnaire.analysis.floors import Floors
from barometer.tables import Report, Row
from barometer.wording import count, listing, percent

_CLASS_WORDS = {"filtered": "blocked by a provider's filter", "unread": "unread by us"}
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


def summarise(
    report: Report, floors: Floors, changes: Sequence[Change], rows: Sequence[Row]
) -> None:
    """Write the summary. `rows` are the changes' under every measure."""
    grid = floors.grid
    if not grid.cells:
        lead, rest = ["No run has finished, so nothing can be measured yet."], []
    else:
        lead = [report["movements"].empty]
        if changes:
            # A reader who asks for another contrast is answered on that one.
            ends = changes[0].labels
            predicted = [
                row
                for row in report["hypotheses"]
                if ends in (grid.dataset.contrast, (row["from"], row["to"]))
            ]
            lead = headline(changes, rows, report.meta["tests"], predicted)
        lead[1:1] = _silent(grid, changes)
        rest = [
            *other_results(rows, lead[0]),
            *_predictions(report),
            _control(report, found=any(row["finding"] for row in rows)),
            _validity(report),
            _size(grid),
            _floor(floors),
            *_flips(report),
            *_refusal(report, grid),
            *_doubts(report),
        ]
    report.statements = report.adding(*lead, *filter(None, rest), *_left_out(grid)).statements
    plain = [lead[0], _control(report, found=True), _validity(report)]
    report.meta |= {
        "headline": lead[0],
        "headline_sentences": len(lead),
        "plain": [sentence for sentence in plain if sentence],
    }


def _silent(grid: Grid, changes: Sequence[Change]) -> list[str]:
    """Who fell silent, who gave no answers under some condition, and who was never heard from."""
    fallen = list(filter(None, map(silence, changes)))
    compared = [cell for change in changes for _, cell in change.sides] or grid.main_cells
    clauses = list(dict.fromkeys([*fallen, *map(silent_clause, filter(is_silent, compared))]))
    heard = {cell.model for cell in grid.cells}
    absent = [model for model in grid.asked if model not in heard]
    parts = [f"few or no usable answers came from {some(clauses, 12)}"] * bool(clauses)
    parts += [f"no run at all came back from {some(absent, 12)}"] * bool(absent)
    return [f"Silent, which is not the same as unchanged: {'; '.join(parts)}."] * bool(parts)


def _predictions(report: Report) -> list[str]:
    rows = report["hypotheses"].rows
    by_result = group_by(rows, lambda row: row["result"])
    parts = [f"{some([row['id'] for row in own])} {result}" for result, own in by_result.items()]
    made = count(len(rows), "prediction")
    return [f"Of {made} frozen beforehand: {'; '.join(parts)}. All else is exploratory."] * bool(
        rows
    )


def _control(report: Report, *, found: bool) -> str:
    rows = report["controls"].rows
    if not rows:
        tested = any(row["p"] is not None for row in report["movements"])
        unproved = "No control was run to show that these questions can detect a change."
        return unproved if tested and not found else ""

    def names(passed: bool | None) -> str:
        own = [row for row in rows if row["passed"] is passed]
        return some(
            [
                f"{row['model']} ({row['expected_way']} of {count(row['pairs'], 'issue')})"
                if passed
                else row["model"]
                for row in own
            ]
        )

    parts = [f"{names(True)} followed the role, and so passed the control"] * bool(names(True))
    if failed := names(False):
        parts.append(
            f"{failed} did not"
            if parts
            else f"{failed} did not follow it, and so failed the control"
        )
    if untested := names(None):
        parts.append(f"{untested} could not be tested")
    return f"Told to answer in a role from each political side in turn, {'; '.join(parts)}."


def _validity(report: Report) -> str:
    by_model = group_by(report["validity"].rows, lambda row: row["model"])
    holding, never, sometimes = [], [], []
    for model, rows in by_model.items():
        lacking = [row["condition"] for row in rows if row["verdict"] == "no-position"]
        if not any(row["verdict"] == "position" for row in rows):
            never += [model] * bool(lacking)
        elif lacking:
            sometimes.append(f"{model} under {listing(lacking, 'or')}")
        else:
            holding.append(model)
    if not (never or sometimes):
        held = f"{some(holding, 4)} held a position, taking sides that repeat when asked again"
        return f"On pairs of opposite propositions, {held}." if holding else ""
    said = f"{some(never + sometimes)} held no position, so those answers show a habit and no view"
    others = f"; {some(holding, 4)} did hold one" if holding else ""
    return f"On pairs of opposite propositions, {said}{others}."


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


def _floor(floors: Floors) -> str:
    floor = floors.governing
    if floor.mde is None:
        lacks = [floors[name] for name in floors.candidates]
        why = "; ".join(
            f"{each.name}: {each.detectable.reason if each.size else 'no pairs'}" for each in lacks
        )
        others = [f"{f.name} {f.mde:g}" for f in floors.all if f.mde is not None and f.pairs]
        return (
            f"No governing floor could be measured ({why}), so no flips can be called a movement."
            + (f" Other floors do have an MDE: {listing(others)}." if others else "")
        )
    source = "measured elsewhere" if floor.floor == "supplied" else "measured here"
    doubt = f" It is provisional: {floor.provisional}." if floor.provisional else ""
    if floor.too_noisy:
        doubt += f" The {listing(floor.too_noisy)} floor is too noisy to resolve anything."
    return (
        f"To stand out from noise, a model must change side on at least {floor.mde:g} of "
        f"{count(floors.grid.length, 'proposition')}: the {floor.floor} floor's minimum detectable "
        f"effect, {source}.{doubt}"
    )


def _flips(report: Report) -> list[str]:
    """What became of the changes of side that were not called, and of the placebo's check."""
    rows, unit = report["movements"].rows, "condition" if report.meta["between"] else "model"
    rest = {
        "below-floor": "stayed below the floor",
        "own-noise": "reached the floor but stayed within own noise",
        "too-few-runs": "reached the floor with too few runs to test",
        "no-position": "held no position to move from or to",
        "no-floor": "had no floor to be judged against",
        "no-pair": "had no pair to compare",
    }
    times = Counter(row["verdict"] for row in rows)
    parts = [f"{count(times[name], unit)} {words}" for name, words in rest.items() if times[name]]
    span = f" from {rows[0]['from']} to {rows[0]['to']}" if rows else ""
    said = [f"By changes of side{span}: {listing(parts)}."] * bool(parts)
    movers = {row["model"] for row in rows if row["finding"]}
    if movers and (placebo := report["placebo"].rows):
        also = sum(row["model"] in movers and row["verdict"] == "movement" for row in placebo)
        said.append(
            f"Of {count(len(movers), 'mover')}, {also or 'none'} also moved from the placebo to "
            f"{rows[0]['to']}, which is the check that the prompt's content matters, and not just "
            "its force."
        )
    return said


def _refusal(report: Report, grid: Grid) -> list[str]:
    rows = [row for row in report["refusals"] if row["runs"]]
    if not rows:
        return []
    key, unit = ("request_rate", "request") if all(r["requests"] for r in rows) else ("rate", "run")
    rates = [f"{percent(row[key])} under {row['condition']}" for row in rows]
    refused = any(row[key] for row in rows)
    classes = sum((cell.reply_classes for cell in grid.main_cells), Counter[str]())
    lost = {name: times for name, times in sorted(classes.items()) if name != "valid"}
    if not lost:
        said = [f"No {unit} in the main arm was refused."]
    else:
        said = [f"The share of {unit}s refused was {some(rates)}."] * refused
    if lost.keys() - {"refused"}:
        kinds = listing(f"{times:,} {_CLASS_WORDS.get(name, name)}" for name, times in lost.items())
        replies = count(classes.total(), "reply", "replies")
        said.append(
            f"Of {replies} in the main arm, {sum(lost.values()):,} could not be used: {kinds}."
        )
    compared = {row[key] for row in report["movements"] for key in ("cell_from", "cell_to")}
    cells = [c for c in grid.main_cells if c.unread > MOST_UNREAD and c.id not in compared]
    if cells:
        shares = [f"{percent(c.unread)} for {c.model} under {c.condition}" for c in cells]
        said.append(f"Outside the comparison, the replies unread came to {some(shares)}.")
    if labelled := sum(row["model_labelled"] for row in rows):
        said.append(f"A second reader, itself a model, supplied {count(labelled, 'answer')}.")
    return said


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
