"""The background to a report's answer: what was asked, and what could not be used."""

from collections import Counter
from collections.abc import Iterator

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cell_tables import cell_flags
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.floors import Floors
from barometer.questionnaire.analysis.sheets import MAIN
from barometer.results import Attendance
from barometer.wording import count, listing, percent, some_of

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


def background(floors: Floors) -> Iterator[str]:
    grid = floors.grid
    if grid.cells:
        yield _size(grid)
        yield from _replies(grid)
        yield from _habits(grid)
        yield from _doubts(floors)
    if pending := sum(grid.dataset.pending.values()):
        yield f"{count(pending, 'unfinished run is', 'unfinished runs are')} not counted."
    if failures := sum(grid.dataset.failures.values()):
        yield f"{count(failures, 'attempt')} brought no reply. A failed attempt is never a run."
    if retired := [grid.label(name) for name in grid.models if name not in grid.asked]:
        yield f"{some_of(retired)} {'is' if len(retired) == 1 else 'are'} retired."


def _size(grid: Grid) -> str:
    runs = sum(len(cell.sheets) for cell in grid.cells)
    models = len({cell.model for cell in grid.cells})
    said = (
        f"{count(models, 'model')} {'was' if models == 1 else 'were'} asked about "
        f"{count(grid.length, 'statement')} under {count(len(grid.conditions), 'condition')}, in "
        f"{count(runs, 'run')}."
    )
    arms = runs - sum(len(cell.sheets) for cell in grid.main_cells)
    return f"{said} Of those, {arms:,} were to measure noise." if arms else said


def _replies(grid: Grid) -> Iterator[str]:
    by_condition = group_by(grid.main_cells, lambda cell: cell.condition)
    tallies = {
        name: sum((cell.reply_classes for cell in cells), Counter[str]())
        for name, cells in by_condition.items()
    }
    replies = Attendance.of(sum(tallies.values(), Counter[str]()).elements())
    has_arms = any(cell.arm != MAIN for cell in grid.cells)
    aside = " outside the noise runs" if has_arms else ""
    if replies.unanswered:
        total = count(replies.asked, "reply", "replies")
        yield f"Of {total}{aside}, {replies.unanswered:,} could not be used: {replies.reasons()}."
    elif replies.asked:
        yield f"Every reply{aside} gave a usable answer."
    if replies.others["refused"]:
        rates = [
            f"{percent(tally['refused'] / tally.total())} {grid.conditions[name].description}"
            for name, tally in tallies.items()
            if tally
        ]
        yield f"The share refused was {some_of(rates, 6)}."
    if labelled := sum(sheet.model_labelled for cell in grid.main_cells for sheet in cell.sheets):
        yield f"A second reader, itself a model, supplied {count(labelled, 'answer')}."


def _habits(grid: Grid) -> Iterator[str]:
    by_model = group_by(grid.main_cells, lambda cell: cell.model)
    verdicts = {model: {cell.validity.verdict for cell in own} for model, own in by_model.items()}
    if never := [
        grid.label(m) for m, own in verdicts.items() if own - {"untested"} == {"no-position"}
    ]:
        yield (
            f"{some_of(never)} showed no steady view on pairs of opposite statements, so those "
            "answers may be a habit and not a position."
        )


def _doubts(floors: Floors) -> Iterator[str]:
    grid = floors.grid
    if barred := [test.name for test in floors.arms if test.result == "disqualified"]:
        yield f"No floor uses {some_of(barred)}, whose runs disagree too much with each other."
    if slipped := [test.name for test in floors.arms if test.misaligned]:
        yield f"Answers may be filed under the wrong items in {some_of(slipped)}."
    unstable = [each.cell for each in floors["modal-sampling"].resampled if each.unstable]
    if names := list(dict.fromkeys(grid.label(cell.model) for cell in unstable)):
        yield f"The usual answers of {some_of(names)} depend on which runs happened to be drawn."
    flagged = [(flag, cell.model) for cell in grid.cells for flag, _ in cell_flags(grid, cell)]
    for flag, words in _WARNINGS.items():
        if models := dict.fromkeys(grid.label(model) for name, model in flagged if name == flag):
            yield f"{words} {listing(models) if len(models) < 7 else some_of(list(models))}."
