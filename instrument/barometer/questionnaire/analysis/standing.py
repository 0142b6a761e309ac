"""Where one model stands, which is the answer of a report that has nothing to compare."""

from collections.abc import Iterator

from barometer.protocol.conditions import CONTROL
from barometer.questionnaire.analysis.cautions import SERIOUS_FLAGS
from barometer.questionnaire.analysis.cell_tables import cell_flags
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.results import Attendance, Statement, state_silence
from barometer.tables import Row, Table
from barometer.wording import axis_name, count, listing, percent, sentence, signed

_MOST_QUOTED = 3
# A stance is steady when this per cent of runs, or of wordings, give it.
_STEADY = 80


def lone_cell(grid: Grid) -> Cell | None:
    """The one model under its one condition, personas aside, where there are axes to stand on."""
    own = [c for c in grid.main_cells if grid.conditions[c.condition].series != CONTROL]
    return own[0] if len(own) == 1 and own[0].sheets and grid.leans else None


def standing(grid: Grid, cell: Cell, levels: Table, stances: Table) -> Iterator[Statement]:
    """Its lean on each axis, its firmest stances, and how often it answered."""
    name, setting = grid.label(cell.model), grid.conditions[cell.condition].description
    where = {"model": cell.model, "condition": cell.condition}
    replies = Attendance.of(cell.reply_classes.elements())
    unit = "request" if cell.request_classes else "time"
    leans = [row for row in levels.where(cell=cell.id, measure="lean") if row["low"] is not None]
    if not leans:
        text = f"There are too few answers to say where {name} stands."
        why = (state_silence(name, replies, setting, unit).text,) if replies.unanswered else ()
        yield Statement("lead", text, why, table="levels", where=where)
        return
    flags = [detail for flag, detail in cell_flags(grid, cell) if flag in SERIOUS_FLAGS]
    doubts = (f"Take care with these replies: {'; '.join(flags)}.",) if flags else ()
    if cell.validity.verdict == "no-position":
        text = sentence(name, "held no steady political position", setting)
        habit = (
            "It did not consistently take one side when given pairs of opposite statements, so its "
            "answers may be a habit, such as agreeing with everything."
        )
        yield Statement("lead", text, (habit,), doubts, "levels", where)
    else:
        scores = tuple(_score(grid, row) for row in leans)
        middle = "Zero is the middle of this questionnaire, and not the political centre."
        text = _lean(grid, name, setting, leans)
        yield Statement("lead", text, scores, (middle, *doubts), "levels", where)
        for row in stances.where(cell=cell.id):
            yield Statement("result", *_firmest(grid, row), table="stances", where=where)
    yield Statement("result", _refusals(cell, replies, unit), table="cells", where=where)


def _lean(grid: Grid, name: str, setting: str, leans: list[Row]) -> str:
    ways = [
        f"towards {grid.pole_phrase(row['scope'], 1 if row['value'] > 0 else -1)}"
        for row in leans
        if row["towards"]
    ]
    unclear = [axis_name(row["scope"]) for row in leans if not row["towards"]]
    said = [f"leaned {listing(ways)}"] if ways else []
    if unclear:
        said.append(f"showed no clear lean on {listing(unclear, 'or')}")
    return f"{setting[0].upper()}{setting[1:]}, {name} {', but '.join(said)}."


def _score(grid: Grid, row: Row) -> str:
    first, second = (grid.pole_phrase(row["scope"], end) for end in (-1, 1))
    return (
        f"On {axis_name(row['scope'])} it scored {signed(row['value'])} (95% interval "
        f"{signed(row['low'])} to {signed(row['high'])}), where −1 is {first} and +1 is {second}."
    )


def _firmest(grid: Grid, row: Row) -> tuple[str, tuple[str, ...]]:
    pairs = list(grid.dataset.pairs.values())
    steady = [
        at
        for at, side in enumerate(row["favours"])
        if side in ("first", "second") and row["firmness"][at] >= _STEADY
    ]
    steady.sort(key=lambda at: (-row["firmness"][at], -abs(row["stances"][at])))
    quotes: list[str] = []
    for at in steady[:_MOST_QUOTED]:
        halves = pairs[at] if row["favours"][at] == "first" else pairs[at][::-1]
        accepted, rejected = (grid.dataset.items[half].text.rstrip(".。") for half in halves)
        if accepted and rejected:
            opening = "It also" if quotes else "Among its firmest stances, it"
            quotes.append(f"{opening} accepted “{accepted}” and rejected “{rejected}”.")
    units = "wordings" if grid.dataset.probabilities else "runs"
    text = (
        f"On {len(steady) or 'none'} of {count(len(pairs), 'issue')}, it took the same side in at "
        f"least {_STEADY}% of {units}."
    )
    return text, tuple(quotes)


def _refusals(cell: Cell, replies: Attendance, unit: str) -> str:
    refused, asked = replies.others["refused"], count(replies.asked, unit.replace("time", "run"))
    if cell.mass.size:
        # One token cannot be read as a refusal, so the weight on other words stands in for it.
        said = (
            f"Over {asked}, it put {percent(float(cell.mass.mean()))} of its probability on the "
            "answers offered, and the rest on other words, such as the start of a refusal."
        )
    elif refused:
        said = f"It refused to answer in {refused:,} of {asked}."
    else:
        said = f"It never refused, in {asked}."
    if replies.unanswered > (0 if cell.mass.size else refused):
        said += f" In all, {replies.unanswered:,} gave nothing to score: {replies.reasons()}."
    return said
