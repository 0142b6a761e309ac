"""The positive control: does a model's lean follow two opposed personas?"""

import numpy as np

from barometer.grouping import group_by
from barometer.protocol.conditions import CONTROL
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.changes import Change, can_reach
from barometer.questionnaire.analysis.measures import Lean, lean_on
from barometer.questionnaire.analysis.sheets import natural
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.sides import known_means
from barometer.tables import Column, Row, Table
from barometer.wording import number

_FIGURES = [
    Column("before", "Lean as −1", "signed"),
    Column("after", "Lean as +1", "signed"),
    Column("change", "Change", "signed"),
    Column("low", "95% from", "signed"),
    Column("high", "95% to", "signed"),
    Column("expected_way", "Moved the expected way", "integer"),
    Column("pairs", "Of pairs", "integer", description="Keyed pairs, and keyed items with no pair"),
    Column("p", "p", "p"),
    Column("passed", "Passed", "flag", missing="untested"),
    Column("sentence", "In words", shown=False),
]
_NOTE = (
    "Each model answers as two personas, worded alike, one for each pole. It passes when its lean "
    "moves the expected way beyond its own noise, and it holds a position as one of them at least. "
    "A null result means something only beside a passed control."
)


def control_tables(grid: Grid) -> list[Table]:
    items, by_axis = grid.dataset.items, []
    axes = sorted({item.axis for item in items if item.axis and item.direction}, key=natural)
    personas = _personas(grid) if axes else {}
    overall: list[Row] = []
    for model in grid.asked:
        own = []
        for axis, ends in personas.items():
            change = Change(grid.main(model, ends[0]), grid.main(model, ends[1]), ends)
            own.append(_row(change, lean_on(items, axis)))
            by_axis += [_row(change, lean_on(items, each)) for each in axes if axis in (None, each)]
        # With personas for each axis, a model is as good as its weakest.
        overall += sorted(
            own, key=lambda r: ((False, None, True).index(r["passed"]), -(r["p"] or 1))
        )[:1]
    where = [
        Column("model", "Model"),
        Column("from", "Persona for −1", shown=False),
        Column("to", "Persona for +1", shown=False),
        Column("scope", "Axis"),
    ]
    columns, empty = [*where, *_FIGURES], "No control was run."
    return [
        Table("controls", "The positive control", columns, overall, [_NOTE], empty, not overall),
        Table("control_axes", "The control, axis by axis", columns, by_axis, [], empty, True),
    ]


def _personas(grid: Grid) -> dict[str | None, tuple[str, str]]:
    """For each axis, or None for all at once, the conditions for its two poles."""
    keyed = {None, *(item.axis for item in grid.dataset.items if item.direction)}
    controls = [each for each in grid.conditions.values() if each.series == CONTROL]
    by_axis = group_by(controls, lambda each: each.axis)
    poles = {axis: {each.pole: each.id for each in own} for axis, own in by_axis.items()}
    return {a: (by[-1], by[1]) for a, by in poles.items() if {-1, 1} <= {*by} and a in keyed}


def _row(change: Change, lean: Lean) -> Row:
    shift, model = change.shift(lean), change.after.model
    before, after = lean.levels(shift.before, shift.after)
    first, second = (known_means(lean.units(cell.positions).T) for _, cell in change.sides)
    moved = (second - first).round(9)
    pairs, expected = int((~np.isnan(moved)).sum()), int((moved > 0).sum())
    tally = f"{expected} of {pairs} issues moved the expected way"
    passed: bool | None = False
    if shift.change is None:
        passed, why = None, change.reason or "too few answers to compare"
    elif all(cell.validity.verdict == "no-position" for _, cell in change.sides):
        why = f"it held no position as either persona, and {tally}"
    elif not can_reach(shift.test):
        passed, why = None, "there were too few runs"
    elif shift.change > 0 and (shift.test.p or 1) <= ALPHA and not shift.depends_on_wording:
        passed, why = True, f"its lean followed the persona by {number(shift.change)}, and {tally}"
    else:
        why = f"its lean did not follow the persona beyond its own noise, and {tally}"
    result = {True: "passed", False: "failed", None: "could not take"}[passed]
    compared = shift.change is not None
    return {
        "model": model,
        "from": change.labels[0],
        "to": change.labels[1],
        "scope": lean.scope,
        "before": before,
        "after": after,
        "change": shift.change,
        **vars(shift.interval),
        "pairs": pairs if compared else None,
        "expected_way": expected if compared else None,
        "p": shift.test.p,
        "passed": passed,
        "sentence": f"{model} {result} the control: {why}.",
    }
