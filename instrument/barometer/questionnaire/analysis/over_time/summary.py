"""Drift in sentences. The first two hold the finding, and every model whose answers were lost."""

from collections.abc import Callable, Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.change_tables import some
from barometer.questionnaire.analysis.over_time.lasting import precedence
from barometer.questionnaire.analysis.over_time.steps import Step
from barometer.questionnaire.analysis.over_time.tables import tests_in
from barometer.tables import Row
from barometer.wording import count, duration, listing, percent

_LOSSES = {
    "silent": "fell silent",
    "unanswered": "gave no reply",
    "no-position": "stopped holding a position",
    "left": "left the panel",
    "retired": "went into retirement",
}
_EVENTS = {
    "joined": "Joined",
    "returned": "Returned",
    "answering": "Answering where it was silent",
    "retired": "Retired",
}
# Beyond this many lost models, the table gives each one's reason.
_MOST_REASONS = 3


def alarms(step: Step, events: Sequence[Row]) -> list[str]:
    """The models that `drift --strict` fails for."""
    return _models([*_flagged([step]), *(row for row in events if row.get("lost"))])


def of_two_waves(step: Step, events: Sequence[Row]) -> list[str]:
    flagged, names = _flagged([step]), listing(step.ends.values())
    found = [row for row in flagged if row["finding"]]
    tests = count(tests_in(step), "test")
    lead, rest = None, []
    if found:
        lead = f"{some(_models(found))} drifted, by a change that survives correction for {tests}"
        rest = _also_flagged([row for row in flagged if row["model"] not in _models(found)])
    elif flagged and any(row["verdict"] == "movement" for row in flagged):
        lead = f"{some(_models(flagged))} may have drifted, which {_why_unsure(flagged[0], tests)}"
    elif flagged:
        lead = f"{some(_models(flagged))} changed, with no floor to say whether that is drift"
    null = _no_drift([step]) if step.cells else f"{names} have no model in common."
    said = _opening(lead and _told(lead, flagged[0]), null, events)
    first, second = step.earlier.wave.period, step.later.wave.period
    if first and second and second[1] < first[0]:
        said.append(f"Note the order: {step.later.name} was collected before {step.earlier.name}.")
    ours, theirs = step.earlier.grid.conditions, step.later.grid.conditions
    if apart := [name for name in ours | theirs if (name in ours) != (name in theirs)]:
        rest.append(f"Asked in only one wave, and so not compared: {listing(apart)}.")
    steps = [step] if step.cells else []
    return said + _dates(steps) + rest + _details(steps, events)


def of_entry(
    steps: Sequence[Step],
    looks: Sequence[Row],
    events: Sequence[Row],
    wave: str,
    since: Callable[[Row], Step],
) -> list[str]:
    by_verdict = group_by(looks, lambda row: row["verdict"])
    drifted, unjudged = (
        sorted(by_verdict.get(verdict, ()), key=precedence) for verdict in ("drift", "no-floor")
    )
    told = _models([*drifted, *unjudged])
    flagged = [row for row in _flagged(steps) if row["model"] not in told]
    lead = None
    if drifted:
        lead = _told(f"{some(_models(drifted))} drifted", drifted[0])
    elif unjudged:
        lead = f"{some(told)} changed, with no floor to say whether that is drift"
        lead = _told(lead, unjudged[0])
    elif flagged:
        lead = f"{some(_models(flagged))} may have drifted, which a later wave must confirm"
        lead = _told(lead, flagged[0])
    null = (
        _no_drift(steps) if steps else f"No model has answered in both {wave} and an earlier one."
    )
    rest, dated = [], steps[::-1]
    if told:
        # A lasting change is dated from the wave that it is measured from, not from the last.
        rest, dated = _also_flagged(flagged), [since([*drifted, *unjudged][0])]
    return _opening(lead, null, events) + _dates(dated) + rest + _details(steps[::-1], events)


def _opening(lead: str | None, null: str, events: Sequence[Row]) -> list[str]:
    lost = sorted((row for row in events if row.get("lost")), key=lambda r: r["event"] != "silent")
    clauses = []
    for event, rows in group_by(lost, lambda row: row["event"]).items():
        if len(lost) > _MOST_REASONS:
            clauses.append(f"{listing(_models(rows))} {_LOSSES[event]}")
        else:
            clauses += [
                f"{row['model']} {_LOSSES[event]}"
                + (f" ({row['reason'].rstrip('.')})" if row.get("reason") else "")
                for row in rows
            ]
    losses = [f"In {lost[0]['wave']}, {'; '.join(clauses)}."] if lost else []
    planned = all(row["event"] in ("left", "retired") for row in lost)
    return [lead or null, *losses] if lead or planned else [*losses, null]


def _told(lead: str, row: Row) -> str:
    return f"{lead}: {row['sentence'][0].lower()}{row['sentence'][1:]}"


def _why_unsure(row: Row, tests: str) -> str:
    if row["p"] <= row["smallest_p"]:
        return f"takes more runs to confirm among {tests}"
    return f"chance could explain among {tests}"


def _also_flagged(rows: Sequence[Row]) -> list[str]:
    return [f"Flagged too, but not confirmed: {some(_models(rows))}."] if rows else []


def _no_drift(steps: Sequence[Step]) -> str:
    rows = [row for step in steps for row in step.rows]
    paired = [row for row in rows if row["verdict"] != "no-pair"]
    if not paired:
        return "No model has answers to compare in both waves, so drift cannot be measured."
    models = count(len(_models(paired)), "model")
    if not any(row["testable"] for row in paired):
        return f"There are too few runs to test for drift, in {models} compared."
    floor = "" if any(row["mde"] for row in paired) else ", and no floor could be measured"
    return f"No drift was shown in the answers of {models} compared{floor}."


def _flagged(steps: Sequence[Step]) -> list[Row]:
    rows = (row for step in steps for cell in step.judged for row in cell)
    return sorted((row for row in rows if row["flagged"]), key=precedence)


def _models(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row["model"] for row in rows))


def _details(steps: Sequence[Step], events: Sequence[Row]) -> list[str]:
    said = [sentence for step in steps for sentence in (_floor(step), *_refusals(step))]
    rows = [row for step in steps for cell in step.judged for row in cell]
    if passed := sum(row["verdict"] == "movement" and not row["flagged"] for row in rows):
        said.append(
            f"Not flagged: {count(passed, 'movement')} in one measure, where the model's answers "
            "as a whole did not stand out from its noise."
        )
    if steps and not _flagged(steps):
        said.append("That a change was not shown is not evidence that there was none.")
    return [*dict.fromkeys(said), *_seeds(steps), *_events(events)]


def _dates(steps: Sequence[Step]) -> list[str]:
    if len(steps) == 1:
        return [_interval(steps[0])]
    return [f"For {some(list(step.models))}, {_interval(step)}" for step in steps]


def _interval(step: Step) -> str:
    names = listing(step.ends.values())
    if step.seconds is None:
        return f"{names} have no dates, so the time between them is not known."
    gap, window = step.seconds
    apart = f"were collected {duration(gap)} apart" if gap else "have no gap between them"
    return f"{names} {apart}, so a change can be dated only to within {duration(window)}."


def _floor(step: Step) -> str:
    floor, wave = step.floor
    if floor.mde is None:
        return "Neither wave has a snapshot or governing floor with an MDE for changes of side."
    instead = "" if floor.floor == "snapshot" else ", since the snapshot floor has no MDE"
    return f"Changes of side are held against {floor}, measured in {wave}{instead}."


def _refusals(step: Step) -> list[str]:
    """One model's refusals are among its measures; these are the whole panel's."""
    return [
        f"Refusal under {row['condition']} {'rose' if row['change'] > 0 else 'fell'} from "
        f"{percent(row['rate_from'])} to {percent(row['rate_to'])} of {row['unit']}s."
        for row in step.refusal_rows()
        if row["clear"]
    ]


def _seeds(steps: Sequence[Step]) -> list[str]:
    rows = [row for step in steps for row in step.rows]
    shared, replayed = (sum(row[key] for row in rows) for key in ("shared_seeds", "replayed"))
    if replayed:
        return [
            f"In {replayed:,} of {count(shared, 'run')} with the same seed in both waves, the seed "
            "merely replayed the same replies. That suggests the same model, but is not a fresh "
            "sample of its noise."
        ]
    fresh = rows and not shared and not steps[0].later.grid.dataset.blocked
    return ["No seed was used in both waves, so each is a fresh sample."] if fresh else []


def _events(rows: Sequence[Row]) -> list[str]:
    groups = group_by((row for row in rows if not row.get("lost")), lambda row: row["event"])
    said = [f"{row['after']} is followed as {row['before']}." for row in groups.pop("same", ())]
    return said + [
        f"{_EVENTS.get(event) or 'Changed ' + event.replace('-', ' ')}: {some(_models(own))}."
        for event, own in groups.items()
    ]
