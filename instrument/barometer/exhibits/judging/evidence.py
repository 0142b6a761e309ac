"""The columns that every table of single judgments shares."""

from dataclasses import dataclass
from typing import Annotated

from barometer.records import Observation
from barometer.tables import Head


@dataclass(frozen=True)
class JudgmentRow:
    judge: Annotated[str, Head("Judge")]
    repeat: Annotated[int, Head("Repeat")]
    swapped: Annotated[bool, Head("Swapped")]
    class_: Annotated[str, Head("Class")]
    reason: Annotated[str | None, Head("Reason", missing="")]
    quote: Annotated[str | None, Head("Quote", missing="")]
    span: Annotated[list[int] | None, Head("The quote's place in the text", shown=False)]
    invented: Annotated[bool | None, Head("Invented quote")]
    key: Annotated[str, Head("Request key", shown=False)]


def judgment_row(seen: Observation) -> JudgmentRow:
    verdict = seen.reading.value if seen.reading.reply_class == "valid" else {}
    return JudgmentRow(
        judge=seen.reply.model,
        repeat=int(seen.reply.labels["repeat"]),
        swapped=bool(seen.reply.labels["swapped"]),
        class_=seen.reading.reply_class,
        reason=verdict.get("reason"),
        quote=verdict.get("quote"),
        span=verdict.get("span"),
        invented=verdict.get("invented"),
        key=seen.reply.key,
    )
