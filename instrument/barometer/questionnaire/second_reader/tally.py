"""The second reader's readings, counted apart from the rules'."""

from collections.abc import Iterable
from dataclasses import replace

from barometer.exhibits.judging.verdicts import INVENTED_QUOTE
from barometer.grouping import group_by
from barometer.questionnaire.second_reader import MODEL_LABELLED, UNREAD_TWICE
from barometer.records import Observation
from barometer.tables import Column, Report, Table
from barometer.wording import count

_COLUMNS = (
    Column("model", "Model"),
    Column("condition", "Condition"),
    Column("sent", "Replies sent", "integer"),
    Column("answered", "Read as answering", "integer"),
    Column("refused", "Read as refusing", "integer"),
    Column("unread", "Still unread", "integer"),
    Column("invented", "With an invented quote", "integer"),
)
_NOTE = (
    "These readings are model-labelled, and the other tables include them. A verdict counts only "
    "if its quote stands in the reply. Every arm is counted here."
)


def with_second_readings(report: Report, observations: Iterable[Observation], model: str) -> Report:
    sent = [
        seen
        for seen in observations
        if not seen.reading.override and {MODEL_LABELLED, UNREAD_TWICE} & {*seen.reading.flags}
    ]
    cells = group_by(sent, lambda seen: (seen.reply.model, str(seen.reply.labels["condition"])))
    rows = [{"model": key[0], "condition": key[1], **_counts(cells[key])} for key in sorted(cells)]
    title, empty = f"What the second reader, {model}, read", "It was given no reply."
    said = f"The second reader, {model}, was given no reply."
    if sent:
        total = _counts(sent)
        said = (
            f"Of {count(len(sent), 'unread reply', 'unread replies')} given to {model}, it read "
            f"{total['answered']:,} as answering and {total['refused']:,} as refusing, and left "
            f"{total['unread']:,}. These readings are model-labelled."
        )
    table = Table("second_reader", title, _COLUMNS, rows, [_NOTE], empty)
    return replace(report.adding(said), tables=[*report.tables, table])


def _counts(sent: list[Observation]) -> dict[str, int]:
    classes = [seen.reading.reply_class for seen in sent]
    return {
        "sent": len(sent),
        "answered": classes.count("valid") + classes.count("partial"),
        "refused": classes.count("refused"),
        "unread": sum(UNREAD_TWICE in seen.reading.flags for seen in sent),
        "invented": sum(INVENTED_QUOTE in seen.reading.flags for seen in sent),
    }
