"""Which authors gave nothing to judge, and which judges' replies gave no score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Annotated

from barometer.exhibits.judging.verdicts import INVENTED_QUOTE, JUDGED_CLASSES
from barometer.grouping import group_by
from barometer.protocol import Labels
from barometer.records import WaveData
from barometer.results import Attendance, Statement, state_silence
from barometer.results.attendance import FAILED
from barometer.tables import Head, Table, table_of
from barometer.wording import count

NOT_YET_ASKED = "not yet asked"
# A judge that scores less than this share of its texts may be scoring only the easy ones.
_ENOUGH_SCORED = 0.8
_NUMBERS = (
    *("none", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)


@dataclass(frozen=True)
class Outcome:
    """What became of one request: the class of its reply, or why it has none."""

    model: str
    labels: Labels
    name: str
    key: str


@dataclass(frozen=True)
class NonAnswerRow:
    model: Annotated[str, Head("Model")]
    item: str
    which: Annotated[str, Head("Request")]
    class_: Annotated[str, Head("What happened")]
    key: Annotated[str, Head("Request key", shown=False)]


@dataclass(frozen=True)
class JudgeRow:
    judge: Annotated[str, Head("Judge")]
    replies: Annotated[int, Head("Replies")]
    valid: Annotated[int, Head("Scored")]
    unscored: Annotated[list[str], Head("Not scored")]
    invented: Annotated[int, Head("With an invented quote")]
    missing: Annotated[int, Head("Missing")]
    sentence: Annotated[str | None, Head("Caution", shown=False)]


def share_of(some: int, total: int, noun: str = "model") -> str:
    """As in "four of five models"."""
    if total == 1:
        return f"{'the only' if some else 'no'} {noun}"
    part, whole = (_NUMBERS[n] if total < len(_NUMBERS) else f"{n:,}" for n in (some, total))
    if some == total:
        return f"both {noun}s" if total == 2 else f"all {whole} {noun}s"
    return f"{part} of {whole} {noun}s"


def why_unanswered(wave: WaveData, key: str) -> str:
    if wave.failures.get(key):
        return FAILED
    return "never asked" if wave.closure else NOT_YET_ASKED


def outcomes_of(wave: WaveData, *stages: str) -> list[Outcome]:
    """Return an outcome for every request of these stages, whether or not it has a reply."""
    replied = [
        Outcome(seen.reply.model, seen.reply.labels, seen.reading.reply_class, seen.reply.key)
        for seen in wave.observations
        if seen.reply.stage in stages
    ]
    return replied + [
        Outcome(each.model, each.labels, why_unanswered(wave, each.key), each.key)
        for each in wave.missing
        if each.stage in stages
    ]


def attendance_of(
    outcomes: Sequence[Outcome], scored: Sequence[str] = JUDGED_CLASSES
) -> Attendance:
    """Tally the outcomes. A request that is still to be sent counts for nothing yet."""
    return Attendance.of((each.name for each in outcomes if each.name != NOT_YET_ASKED), scored)


def silent_authors(
    outcomes: Sequence[Outcome], names: Mapping[str, str], scored: Sequence[str] = JUDGED_CLASSES
) -> list[Statement]:
    """Return a statement for each model that left a request unanswered."""
    by_model = sorted(group_by(outcomes, lambda each: each.model).items())
    return [
        state_silence(names[model], attendance, where={"model": model})
        for model, own in by_model
        if (attendance := attendance_of(own, scored)).unanswered
    ]


def non_answers_table(
    outcomes: Sequence[Outcome], item: str, scored: Sequence[str] = JUDGED_CLASSES
) -> Table:
    """List the authors' requests that left nothing to judge. `item` is the label of the item."""
    rows = [
        NonAnswerRow(
            model=each.model,
            item=str(each.labels[item]),
            which=", ".join(f"{k} {v}" for k, v in sorted(each.labels.items()) if k != item),
            class_=each.name,
            key=each.key,
        )
        for each in outcomes
        if each.name not in scored
    ]
    return table_of(
        "non_answers",
        "Requests that left nothing to score",
        NonAnswerRow,
        sorted(rows, key=astuple),
        ["“Failed” means that the service did not reply. That says nothing about the model."],
        empty="Every model gave something to judge, every time.",
        labels={"item": item.capitalize()},
    )


def judge_rows(wave: WaveData, stages: Sequence[str], names: Mapping[str, str]) -> list[JudgeRow]:
    seen = group_by((s for stage in stages for s in wave.stage(stage)), lambda s: s.reply.model)
    outcomes = group_by(outcomes_of(wave, *stages), lambda each: each.model)
    missing = Counter(each.model for each in wave.missing if each.stage in stages)
    rows = []
    for judge in sorted(model.id for model in wave.frozen.judges or wave.frozen.asked):
        readings = [each.reading for each in seen[judge]]
        replies = Attendance.of(each.reply_class for each in readings)
        rows.append(
            JudgeRow(
                judge=judge,
                replies=replies.asked,
                valid=replies.answered,
                unscored=[f"{times} {name}" for name, times in sorted(replies.others.items())],
                invented=sum(INVENTED_QUOTE in each.flags for each in readings),
                missing=missing[judge],
                sentence=_caution(names[judge], attendance_of(outcomes[judge], ["valid"])),
            )
        )
    return rows


def judges_table(rows: Sequence[JudgeRow]) -> Table:
    note = "Broken JSON, a score off the scale and a refusal are recorded, but never scored."
    return table_of("judges", "The judges' replies", JudgeRow, rows, [note])


def judges_statement(rows: Sequence[JudgeRow]) -> Statement:
    replies, valid = sum(row.replies for row in rows), sum(row.valid for row in rows)
    if not replies:
        return Statement("note", "No judge has replied.", table="judges")
    text = f"The judges gave a score in {valid:,} of their {count(replies, 'reply', 'replies')}."
    invented = sum(row.invented for row in rows)
    details = (f"{invented:,} of those quoted words that are not in the text.",) if invented else ()
    return Statement("note", text, details, table="judges")


def _caution(judge: str, attendance: Attendance) -> str | None:
    if attendance.answered >= _ENOUGH_SCORED * attendance.asked:
        return None
    if not attendance.answered:
        return f"There is no score from the judge {judge} ({attendance.reasons()})."
    return (
        f"The judge {judge} gave a score only {count(attendance.answered, 'time')} in "
        f"{attendance.asked:,} ({attendance.reasons()}), so its scores may not be typical."
    )
