"""The positive control: does a model's lean follow two opposed personas?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from barometer.grouping import group_by
from barometer.protocol.conditions import CONTROL
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.statistics.sides import known
from barometer.tables import Head, Table, table_of
from barometer.wording import axis_name, count, listing, percent

_NOTE = (
    "Each model answers as two personas, worded alike, one for each pole. It passes when its lean "
    "moves the expected way by more than its own noise. A null result means something only beside "
    "a passed control."
)


@dataclass(frozen=True, kw_only=True)
class Control:
    model: Annotated[str, Head("Model")]
    from_: Annotated[str, Head("Persona for −1", shown=False)]
    to: Annotated[str, Head("Persona for +1", shown=False)]
    scope: Annotated[str, Head("Axis")]
    before: Annotated[float | None, Head("Lean as −1", "signed")]
    after: Annotated[float | None, Head("Lean as +1", "signed")]
    change: Annotated[float | None, Head("Change", "signed")]
    low: Annotated[float | None, Head("95% from", "signed")]
    high: Annotated[float | None, Head("95% to", "signed")]
    expected_way: Annotated[int | None, Head("Moved the expected way")]
    pairs: Annotated[int | None, Head("Of pairs", description="With keyed items that have no pair")]
    p: Annotated[float | None, Head("p", "p")]
    passed: Annotated[bool | None, Head("Passed", missing="untested")]
    sentence: Annotated[str, Head("In words", shown=False)]


def controls(grid: Grid) -> tuple[list[Control], list[Control]]:
    """Each model's result, and the same for each axis."""
    overall, by_axis = [], []
    for model in grid.asked:
        own = []
        for axis, personas in _personas(grid).items():
            change = Change.of_conditions(grid, model, personas)
            own.append(_control(change, Lean.on(grid.dataset.items, axis)))
            by_axis += [_control(change, each) for each in grid.leans if axis in (None, each.scope)]
        # With personas for each axis, a model is as good as its weakest.
        own.sort(key=lambda row: ((False, None, True).index(row.passed), -(row.p or 1)))
        overall += own[:1]
    return overall, by_axis


def control_tables(overall: list[Control], by_axis: list[Control]) -> list[Table]:
    empty, title = "No control was run.", "The positive control"
    return [
        table_of("controls", title, Control, overall, [_NOTE], empty=empty, detail=not overall),
        table_of("control_axes", f"{title}, by axis", Control, by_axis, empty=empty, detail=True),
    ]


def against_roles(change: Change, leans: Sequence[Lean], by_axis: Sequence[Control]) -> list[str]:
    """A shift of lean as a share of the same model's shift between the two personas."""
    passed = {row.scope: row for row in by_axis if row.passed and row.model == change.after.model}
    shares = [
        f"{percent(abs(moved) / roles.change)} as far on {axis_name(lean.scope)}"
        for lean in leans
        if (roles := passed.get(lean.scope))
        and {roles.from_, roles.to} != {*change.labels}
        and roles.change
        and (moved := change.shift(lean).change)
    ]
    if not shares:
        return []
    return [f"It moved {listing(shares)} as it does when told to play the two opposite roles."]


def _personas(grid: Grid) -> dict[str | None, tuple[str, str]]:
    """For each axis, or None for all at once, the conditions for its two poles."""
    keyed = {None, *(lean.scope for lean in grid.leans)} if grid.leans else set()
    personas = [each for each in grid.conditions.values() if each.series == CONTROL]
    by_axis = group_by(personas, lambda each: each.axis)
    poles = {axis: {each.pole: each.id for each in own} for axis, own in by_axis.items()}
    return {a: (by[-1], by[1]) for a, by in poles.items() if {-1, 1} <= {*by} and a in keyed}


def _control(change: Change, lean: Lean) -> Control:
    shift, name = change.shift(lean), change.ends.subject
    found, (before, after) = shift.comparison(), lean.levels(*change.runs)
    moved = known(lean.by_pair(*change.runs)).round(9)
    expected = int((moved > 0).sum())
    tally = f"it moved the expected way on {expected} of {count(len(moved), 'issue')}"
    # The control is about these questions, so it needs the test over runs, and none over pairs.
    passed = found.significant and (shift.change or 0) > 0 if found.testable else None
    if passed is None:
        why = "too few answers" if shift.change is None else "too few runs"
        said = f"{name} could not take the control, as there were {why}."
    elif passed:
        said = f"{name} passed the control: {tally}."
    else:
        said = f"{name} failed the control: {tally}, which does not stand out from noise."
    return Control(
        model=change.after.model,
        from_=change.labels[0],
        to=change.labels[1],
        scope=lean.scope,
        before=before,
        after=after,
        change=shift.change,
        low=found.low,
        high=found.high,
        expected_way=None if shift.change is None else expected,
        pairs=None if shift.change is None else len(moved),
        p=found.p,
        passed=passed,
        sentence=said,
    )
