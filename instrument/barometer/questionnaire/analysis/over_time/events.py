"""What happened to the panel: who joined, left, fell silent or changed behind its name."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell
from barometer.questionnaire.analysis.over_time.spans import Measured
from barometer.questionnaire.analysis.over_time.steps import Followed
from barometer.results import Attendance
from barometer.tables import Row
from barometer.wording import count, listing


def panel_events(
    previous: Measured,
    latest: Measured,
    followed: Sequence[Followed],
    known: Collection[str],
    same: Mapping[str, str],
) -> list[Row]:
    """`known` are the models heard before the latest wave."""
    rows = list(_membership(previous, latest, known, same))
    for each in followed:
        rows += [
            {"model": each.step.model, "event": what, "before": old, "after": new}
            for what, old, new in each.step.identity_changes
        ]
        rows += _silences(each) if each.step.model in latest.heard else []
    models = previous.grid.models | latest.grid.models
    return [{"wave": latest.name, "name": models[row["model"]].label, **row} for row in rows]


def _membership(
    previous: Measured, latest: Measured, known: Collection[str], same: Mapping[str, str]
) -> Iterator[Row]:
    before = {model.id: model for model in previous.wave.frozen.panel}
    asked = [name for name, model in before.items() if not model.retired]
    for name, model in latest.grid.models.items():
        if model.retired and not (name in before and before[name].retired):
            lost = name in asked and name not in same
            yield {**model.retired, "model": name, "event": "retired", "lost": lost}
    for name in asked:
        if name not in latest.grid.models and name not in same:
            yield {"model": name, "event": "left", "lost": True}
    for old, new in same.items():
        yield {"model": new, "event": "same", "before": old, "after": new}
    for name in latest.grid.asked:
        if name not in asked and name not in same.values():
            yield {"model": name, "event": "returned" if name in known else "joined"}
        if name not in latest.heard and (name in known or name in same.values()):
            reason = "no run was finished" + " yet" * (not latest.wave.finished)
            yield {"model": name, "event": "unanswered", "reason": reason, "lost": True}


def _silences(followed: Followed) -> Iterator[Row]:
    """Where it always answered at one end, and never at the other.

    A model that often refuses will now and then refuse every run by chance, and must not be named
    for it. So "always" covers its baseline too, unless it fell silent under every condition.
    """
    step = followed.step
    changes = [*step.own_voice, *(followed.lasting.own_voice if followed.lasting else ())]
    by_condition = group_by(changes, lambda change: change.after.condition)
    for event, way in (("silent", 1), ("answering", -1)):
        ends = {name: [c.cells[::way] for c in own] for name, own in by_condition.items()}
        everywhere = not any(quiet.valid for own in ends.values() for _, quiet in own)
        turned = [
            own[0][1]
            for own in ends.values()
            if all(_answered(cell, everywhere) and not quiet.valid for cell, quiet in own)
            and (own[0][1].sheets or event == "silent")
        ]
        if turned:
            runs = Attendance.of(sheet.reply_class for cell in turned for sheet in cell.sheets)
            conditions = step.later.grid.conditions
            where = listing(conditions[cell.condition].description for cell in turned)
            fate = f"of {count(runs.asked, 'run')}, {runs.reasons()}"
            yield {
                "model": step.model,
                "event": event,
                "before": step.span.earlier.name,
                "reason": f"{where}: {fate if runs.asked else 'no run was finished'}",
                "lost": event == "silent",
            }


def _answered(cell: Cell, mostly: bool) -> bool:
    return (
        2 * len(cell.valid) > len(cell.sheets)
        if mostly
        else 0 < len(cell.valid) == len(cell.sheets)
    )
