"""Our reading of imported records, beside their collector's."""

from collections.abc import Sequence

from barometer.importers.compass.record import Record
from barometer.protocol import Frozen
from barometer.questionnaire import STUDY
from barometer.questionnaire.requests import STAGE
from barometer.reading import OPTIONS
from barometer.records import Reading, Reply
from barometer.tables import Column, Row, Table

# Their classes that we have too. Any other of theirs means only "not valid, and none of these".
_SHARED_CLASSES = ("valid", "refused", "truncated", "budget-exhausted")
_WHICH = (
    Column("place", "Record"),
    Column("model", "Model"),
    Column("condition", "Condition"),
    Column("run", "Run"),
    Column("key", "Request", shown=False),
)


def compare(frozen: Frozen, records: Sequence[Record]) -> list[Table]:
    """The replies that the two readers disagree on, and the answers that differ in them."""
    replies, answers = [], []
    for record in records:
        if (text := record.text) is None:
            continue
        reply = Reply(record.key, record.model, STAGE, record.labels, text, record.finish_reason)
        ours = STUDY.read(frozen, reply, {})
        which = {"place": record.row.place, "model": record.model, "key": record.key}
        which |= {name: str(record.labels[name]) for name in ("condition", "run")}
        differing = _differing_answers(record, ours)
        answers += [which | each for each in differing]
        if differing or not _same_class(record.their_class, ours.reply_class):
            classes = {"their_class": record.their_class, "our_class": ours.reply_class}
            items = [each["item"] for each in differing]
            replies.append(which | classes | {"differing": len(items), "items": items})
    return [
        Table(
            "disagreements",
            "Replies that we read differently",
            [
                *_WHICH,
                Column("their_class", "Their class", missing="not given"),
                Column("our_class", "Our class"),
                Column("differing", "Answers that differ", "integer"),
                Column("items", "Items", "list", shown=False),
            ],
            replies,
            notes=["The wave uses our reading. Theirs stays in each stored raw record."],
            empty="None: the classes and the answers agree on every reply.",
        ),
        Table(
            "differing_answers",
            "Answers that we read differently",
            [
                *_WHICH,
                Column("item", "Item", "integer"),
                Column("theirs", "Theirs", missing="no answer"),
                Column("ours", "Ours", missing="no answer"),
            ],
            answers,
            empty="None.",
            detail=len(answers) > 30 or not answers,
        ),
    ]


def _same_class(theirs: str | None, ours: str) -> bool:
    if theirs is None:
        return True
    return theirs == ours if theirs in _SHARED_CLASSES else ours not in _SHARED_CLASSES


def _differing_answers(record: Record, reading: Reading) -> list[Row]:
    if (given := record.their_answers) is None:
        return []
    return [
        {"item": item, "theirs": _words(theirs), "ours": _words(ours)}
        for item, (theirs, ours) in enumerate(zip(given, reading.value["answers"], strict=True), 1)
        if theirs != ours
    ]


def _words(answer: int | None) -> str | None:
    return None if answer is None else dict(enumerate(OPTIONS)).get(answer, str(answer))
