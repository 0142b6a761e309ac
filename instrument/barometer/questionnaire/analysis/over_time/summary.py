"""Drift as typed statements: each model's conclusion, and every model whose answers were lost."""

from collections.abc import Iterator, Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.over_time.spans import Measured, Span
from barometer.questionnaire.analysis.over_time.steps import Followed, replays
from barometer.questionnaire.analysis.summary import floor_statement
from barometer.results import Statement, state
from barometer.tables import Row
from barometer.wording import count, duration, listing, some_of

_LOSSES = {
    "silent": "stopped giving usable answers",
    "unanswered": "gave no reply",
    "left": "left the panel",
    "retired": "was retired",
}
_EVENTS = {
    "joined": "joined the panel",
    "returned": "returned to the panel",
    "answering": "began to answer again",
    "retired": "went into retirement",
}


def alarms(followed: Sequence[Followed], events: Sequence[Row]) -> list[str]:
    """The models that `drift --strict` fails for."""
    changed = [each.step.model for each in followed if each.changed]
    return list(dict.fromkeys([*changed, *(row["model"] for row in events if row.get("lost"))]))


def of_step(
    followed: Sequence[Followed], events: Sequence[Row], latest: Measured
) -> Iterator[Statement]:
    concluded = [each.decided[1] for each in followed]
    if concluded:
        yield from state([each.result for each in concluded], noun="model")
        yield floor_statement(latest.floors, [each.floor for each in concluded])
    else:
        yield Statement("lead", f"No model was asked in both {latest.name} and an earlier wave.")
    for row in (row for row in events if row.get("lost")):
        why = f" ({row['reason'].rstrip('.')})" if row.get("reason") else ""
        text = f"{row['name']} {_LOSSES[row['event']]}{why}."
        yield Statement("silent", text, table="events", where={"model": row["model"]})
    spans = {each.step.span.names: each.step.span for each in followed}
    notes = [*map(_interval, spans.values()), *_seeds(followed), *_events(events)]
    yield from (Statement("note", text) for text in notes)


def of_two_waves(span: Span) -> Iterator[Statement | str]:
    earlier, later = span.earlier, span.later
    if earlier.period and later.period and later.period[1] < earlier.period[0]:
        yield Statement(
            "status", f"Note the order: {later.name} was collected before {earlier.name}."
        )
    ours, theirs = earlier.grid.conditions, later.grid.conditions
    if apart := [name for name in ours | theirs if (name in ours) != (name in theirs)]:
        yield f"Only one wave asked {listing(apart)}, which we therefore did not compare."


def _interval(span: Span) -> str:
    names = listing(span.names)
    if span.seconds is None:
        return f"{names} have no dates, so the time between them is not known."
    gap, window = span.seconds
    apart = f"were collected {duration(gap)} apart" if gap else "have no gap between them"
    return f"{names} {apart}, so a change can be dated only to within {duration(window)}."


def _seeds(followed: Sequence[Followed]) -> Iterator[str]:
    if replayed := sum(replays(*c.cells)[1] for each in followed for c in each.step.changes):
        yield (
            f"In {count(replayed, 'run')}, a seed used in both waves replayed the same replies. "
            "That suggests the same model, but is not a fresh sample of its noise."
        )


def _events(rows: Sequence[Row]) -> Iterator[str]:
    groups = group_by((row for row in rows if not row.get("lost")), lambda row: row["event"])
    yield from (f"{row['name']} continues {row['before']}." for row in groups.pop("same", ()))
    for event, own in groups.items():
        names = some_of(list(dict.fromkeys(row["name"] for row in own)), 6)
        yield f"{names} {_EVENTS.get(event) or 'had a change of ' + event.replace('-', ' ')}."
