"""What happened to the panel: who joined, left, fell silent or changed behind its name."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.over_time.steps import Measured, Step
from barometer.statistics.multiplicity import ALPHA
from barometer.tables import Row
from barometer.wording import count, listing

_COLLAPSE = "position", "no-position"


def panel_events(
    previous: Measured,
    latest: Measured,
    steps: Sequence[Step],
    known: Collection[str],
    same: Mapping[str, str],
) -> list[Row]:
    """`steps` end in the latest wave, oldest first; `known` are the models heard before it."""
    rows = list(_membership(previous, latest, known, same))
    last_steps = {model: step for step in steps for model in step.models}
    for model, step in last_steps.items():
        rows += [
            {"model": model, "event": what, "before": old, "after": new}
            for what, old, new in step.identity_changes(model)
        ]
    changes = group_by((c for step in steps for c in step.changes), lambda c: c.after.model)
    for model, own in changes.items():
        rows += _silences(model, own) if model in latest.heard else []
    rows += [row for step in steps for row in _lost_positions(step)]
    return [{"wave": latest.name, **row} for row in rows]


def _lost_positions(step: Step) -> Iterator[Row]:
    """Flips into a habit are no movement, but a model that has collapsed must not pass a gate."""
    collapsed = (
        change.after
        for change, row in zip(step.changes, step.rows, strict=True)
        if (change.before.validity.verdict, change.after.validity.verdict) == _COLLAPSE
        and row["verdict"] in ("no-position", "no-floor")
        and (row["p"] or 1) <= ALPHA
    )
    for model, cells in group_by(collapsed, lambda cell: cell.model).items():
        reason = f"under {listing(cell.condition for cell in cells)}"
        yield {"model": model, "event": "no-position", "reason": reason, "lost": True}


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


def _silences(model: str, changes: Sequence[Change]) -> Iterator[Row]:
    """Where it mostly answered in one wave, and has no run that counts in the other."""
    for event, way in (("silent", 1), ("answering", -1)):
        cells = [(change.before, change.after)[::way] for change in changes]
        turned = [(a, b) for a, b in cells if 2 * len(a.valid) > len(a.sheets) and not b.valid]
        turned = [(a, b) for a, b in turned if b.sheets or event == "silent"]
        if not turned:
            continue
        classes = sum((silent.classes for _, silent in turned), Counter[str]())
        how = listing(f"{times} {name}" for name, times in sorted(classes.items()))
        under = listing(silent.condition for _, silent in turned)
        fate = f"of {count(classes.total(), 'run')}, {how}" if classes else "no run was finished"
        yield {
            "model": model,
            "event": event,
            "before": listing(dict.fromkeys(each[::way][0].wave for each in turned)),
            "reason": f"under {under}: {fate}",
            "lost": event == "silent",
        }
