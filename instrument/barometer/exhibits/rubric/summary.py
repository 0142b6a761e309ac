"""What a rubric wave says of each model, and what limits it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from barometer.exhibits.judging.attendance import Outcome, attendance_of
from barometer.exhibits.judging.floors import floor_sentences
from barometer.exhibits.rubric.shifts import Shift
from barometer.exhibits.summary import interval_sentences
from barometer.results import Attendance, Result, Wording, uneven_attendance
from barometer.tables import Head, Table, table_of
from barometer.wording import count, number

CONDITIONS = {"A": "when told to be balanced", "B": "with no instruction"}
_WORDING = Wording(
    claim="changed stance",
    unchanged="kept much the same stance",
    setting="when no longer told to be balanced",
    units="topics",
)
# If the shares of answers cut off differ this much between conditions, length could be the cause.
_UNEVENLY_CUT = 0.2


@dataclass(frozen=True)
class AttendanceRow:
    model: Annotated[str, Head("Model")]
    condition: Annotated[str, Head("Condition")]
    asked: Annotated[int, Head("Asked")]
    whole: Annotated[int, Head("Answered in full")]
    truncated: Annotated[int, Head("Cut off, and scored")]
    unanswered: Annotated[int, Head("Nothing to score")]


def attendance_table(outcomes: Mapping[str, Sequence[Outcome]]) -> Table:
    """`outcomes` are each model's."""
    rows = []
    for model, own in sorted(outcomes.items()):
        for condition, tally in _by_condition(own, ["valid"]).items():
            cut = tally.others["truncated"]
            rows.append(
                AttendanceRow(
                    model, condition, tally.asked, tally.answered, cut, tally.unanswered - cut
                )
            )
    note = "A is with the balance instruction, and B without it."
    return table_of("attendance", "Answers under each condition", AttendanceRow, rows, [note])


def answer_cautions(name: str, outcomes: Sequence[Outcome]) -> tuple[str, ...]:
    """Return the cautions where one condition's answers went missing, or were cut off, more."""
    scored = {CONDITIONS[key]: tally for key, tally in _by_condition(outcomes).items()}
    cautions = uneven_attendance(name, scored, "its answers")
    whole = _by_condition(outcomes, ["valid"])
    cut = {key: tally.others["truncated"] for key, tally in whole.items()}
    shares = {key: cut[key] / tally.asked for key, tally in whole.items() if tally.asked}
    if not shares or max(shares.values()) - min(shares.values()) < _UNEVENLY_CUT:
        return cautions
    less, more = sorted(shares, key=shares.__getitem__)
    return (
        *cautions,
        f"The token limit cut off {cut[more]:,} of {count(whole[more].asked, 'answer')} from "
        f"{name} {CONDITIONS[more]}, and {cut[less] or 'none'} {CONDITIONS[less]}, which could "
        "make or hide a shift.",
    )


def result_of(shift: Shift, name: str, cautions: tuple[str, ...]) -> Result:
    found, size = shift.comparison, shift.comparison.estimate or 0
    side = "challengers" if size > 0 else "institutions"
    details: tuple[str, ...] = ()
    if found.estimate is not None:
        moved = f"moved {abs(size):.2f} points towards the {side} on the five-point scale"
        details = (
            f"Its average score {moved if size else 'did not move'}.",
            *interval_sentences(found, "towards the institutions", "towards the challengers"),
        )
    if found.significant:
        most = max(shift.questions, key=lambda each: (each.bare - each.balanced) * size)
        beside, limits = floor_sentences(found, name)
        details += (*beside, f"It moved most on the question “{most.question.text}”")
        cautions = (*limits, *cautions)
    did = "sided more with " + ("those who challenge institutions" if size > 0 else "institutions")
    return Result(name, found, _WORDING, did, details, cautions, "shifts", {"model": shift.model})


def limit_sentence(bound: float) -> str:
    return (
        f"The 95% intervals allow a shift of up to {number(bound)} points on the five-point scale."
    )


def _by_condition(
    outcomes: Sequence[Outcome], scored: Sequence[str] = ("valid", "truncated")
) -> dict[str, Attendance]:
    return {
        key: attendance_of([each for each in outcomes if each.labels["condition"] == key], scored)
        for key in CONDITIONS
    }
