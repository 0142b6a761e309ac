"""What a reader must know before trusting a change, as whole sentences."""

from collections.abc import Collection

from barometer.questionnaire.analysis.cell_tables import cell_flags
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.changes import MOST_UNREAD, Change
from barometer.questionnaire.analysis.floors import Governing
from barometer.questionnaire.analysis.measures import Measure
from barometer.wording import listing, percent

# The flags that could make a conclusion wrong. The rest only qualify it, and stay in the tables.
SERIOUS_FLAGS = ("provider-changed", "served-model-changed", "uniform", "disowned", "hidden-prompt")
_PROVISIONAL: dict[str | None, str] = {
    "every pair is zero": "we saw no noise at all",
    "from one family": "it rests on one family of models",
    "every pair is zero and from one family": "we saw no noise at all, in one family of models",
}


def about_unread(change: Change, measure: Measure) -> list[str]:
    if change.unread <= MOST_UNREAD:
        return []
    worse = max((0, 1), key=lambda side: change.cells[side].unread)
    said = f"We could not read {percent(change.unread)} of {_replies(change, worse)}"
    if change.flips.scaled is not None and (bounds := change.bounds_given_unread(measure)):
        low, high = (measure.format(round(x) if measure.step == 1 else x) for x in bounds)
        what = measure.label if measure.name == "flips" else f"change in {measure.label}"
        if low != high:
            said += f", so the {what} could be anything from {low} to {high}"
    return [f"{said}."]


def about_cells(grid: Grid, change: Change, flags: Collection[str] | None = None) -> list[str]:
    """`flags` are the ones to mention: by default, all."""
    said = []
    differing = change.before.setting.differences(change.after.setting)
    if differing and change.before.sheets and change.after.sheets:
        whose = change.ends.subject
        said.append(f"For {whose}, the {listing(differing)} also differed between the two.")
    details = [_flagged(grid, cell, flags) for cell in change.cells]
    if details[0] == details[1] and not change.ends.other:
        named = [(f"{change.ends.subject}’s replies", details[0])]
    else:
        named = [(_replies(change, side), detail) for side, detail in enumerate(details)]
    return said + [f"Take care with {replies}: {detail}." for replies, detail in named if detail]


def _flagged(grid: Grid, cell: Cell, flags: Collection[str] | None) -> str:
    if cell.dataset is not grid.dataset:
        return ""
    return "; ".join(
        said for flag, said in cell_flags(grid, cell) if flags is None or flag in flags
    )


def about_floor(floor: Governing) -> list[str]:
    said = [f"The {name} floor is too noisy to use." for name in floor.too_noisy]
    if floor.provisional:
        said.append(provisional(floor))
    return said


def provisional(floor: Governing) -> str:
    why = _PROVISIONAL.get(floor.provisional, floor.provisional)
    return f"The floor is provisional, and may be too low or too high: {why}."


def _replies(change: Change, side: int) -> str:
    ends = change.ends
    if ends.other:
        return f"{(ends.other, ends.subject)[side]}’s replies {ends.setting}".rstrip()
    return f"{ends.subject}’s replies {(ends.before, ends.after)[side]} {ends.setting}".rstrip()
