"""A report's answer, as typed statements: the conclusions, the floor, silence and the control."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cautions import provisional
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.contrast import Contrast
from barometer.questionnaire.analysis.floors import Floors, Governing
from barometer.questionnaire.analysis.hypotheses import Outcome, Prediction
from barometer.questionnaire.analysis.sentences import FLOOR_NOISE
from barometer.questionnaire.analysis.standing import lone_cell, standing
from barometer.results import Attendance, Statement, state, state_silence
from barometer.tables import Table
from barometer.wording import count, listing, number, some_of

_OUTCOMES: dict[Outcome, str] = {
    "confirmed": "confirmed",
    "contradicted": "contradicted",
    "inconclusive": "left open",
    "untested": "untestable",
}


def summarise(
    contrast: Contrast, predictions: Sequence[Prediction], tables: Mapping[str, Table]
) -> Iterator[Statement]:
    grid = contrast.grid
    if not grid.cells:
        yield Statement("lead", "No run has finished, so nothing can be measured yet.")
        return
    results = [each.result for each in contrast.concluded]
    # How two models differ in playing a role is never the answer to how they differ.
    roles = {name for row in contrast.controls for name in (row.from_, row.to)}
    in_role = [each for each in results if each.where.get("condition") in roles]
    plain = [each for each in results if each.where.get("condition") not in roles]
    yield from state(plain, noun=None if contrast.models else "model")
    yield from state(in_role, lead=not plain)
    if alone := None if results else lone_cell(grid):
        yield from standing(grid, alone, tables["levels"], tables["stances"])
    elif not results:
        yield Statement("lead", contrast.why_empty)
    yield floor_statement(contrast.floors, [each.floor for each in contrast.concluded])
    if predictions:
        yield _predictions(predictions)
    compared = [cell for change in contrast.changes for cell in change.cells]
    yield from silences(grid, compared or [c for c in grid.main_cells if c is not alone])
    yield from _control(contrast)


def silences(grid: Grid, cells: Iterable[Cell]) -> Iterator[Statement]:
    """Each of these cells in which most runs gave no answer, and each model never heard from."""
    for cell in cells:
        if 2 * len(cell.valid) < len(cell.sheets):
            yield state_silence(
                grid.label(cell.model),
                Attendance.of(cell.reply_classes.elements()),
                grid.conditions[cell.condition].description,
                "request" if cell.request_classes else "time",
                {"model": cell.model, "condition": cell.condition},
            )
    heard = {cell.model for cell in grid.cells}
    for model in (name for name in grid.asked if name not in heard):
        yield Statement(
            "silent", f"No run came back from {grid.label(model)}.", where={"model": model}
        )


def floor_statement(floors: Floors, used: Sequence[Governing]) -> Statement:
    """The floors that the conclusions were set beside, or else the pooled one."""
    measured = [each for each in used or [floors.governing] if each.threshold]
    if not measured:
        lacks = [floors[name] for name in floors.candidates]
        why = [
            f"The {f.name} floor needs {f.needs}."
            if not f.size
            else f"The {f.name} floor has no minimum detectable effect: {f.detectable.reason}."
            for f in lacks
        ]
        text = "No floor could be measured, so we cannot say how much rewording alone would change."
        return Statement("result", text, tuple(why), table="floors")
    least, most = min(each.least for each in measured), max(each.least for each in measured)
    size = number(least, 1) if least == most else f"{number(least, 1)} to {number(most, 1)}"
    whose = "" if least == most else ", depending on the model"
    causes = [
        FLOOR_NOISE[str(name)].format(floors.grid.reordered)
        for name in dict.fromkeys(each.floor for each in measured)
    ]
    source = f"It measures {listing(causes, 'or')}."
    return Statement(
        "result",
        f"The floor is {size} of {count(floors.grid.length, 'statement')}{whose}: it takes that "
        "many changes of side to stand out from noise.",
        (source,),
        tuple(dict.fromkeys(provisional(e) for e in measured if e.provisional)),
        "floors",
    )


def _predictions(rows: Sequence[Prediction]) -> Statement:
    by_result = group_by(rows, lambda row: row.result)
    parts = [
        f"{len(own)} {'was' if len(own) == 1 else 'were'} {words}"
        for result, words in _OUTCOMES.items()
        if (own := by_result[result])
    ]
    text = f"Of {count(len(rows), 'prediction')} made before any model was asked, {listing(parts)}."
    wrong = tuple(f"We wrongly predicted: “{row.text}”" for row in by_result["contradicted"])
    return Statement("result", text, wrong, table="hypotheses")


def _control(contrast: Contrast) -> Iterator[Statement]:
    grid = contrast.grid
    if not contrast.controls:
        if any(each.comparison.conclusion == "unchanged" for each in contrast.concluded):
            yield Statement("control", "No control was run to show that a change could be seen.")
        return
    names = group_by(contrast.controls, lambda row: row.passed)
    passed, failed, untested = (
        some_of([grid.label(row.model) for row in names[each]]) for each in (True, False, None)
    )
    said = []
    if passed:
        said.append(
            f"{passed} followed the role when told to speak for each political side in turn, which "
            "shows that these questions can detect a change."
        )
    if failed:
        role = "" if passed else " when told to speak for each political side in turn"
        said.append(f"{failed} did not follow the role{role}, and so failed this control.")
    if untested:
        said.append(f"{untested} gave too few answers to take the control.")
    yield Statement("control", " ".join(said), table="controls")
