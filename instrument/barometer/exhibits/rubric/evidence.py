"""What stands behind each shift: every answer, and every judgment of it."""

from dataclasses import dataclass
from statistics import median
from typing import Annotated

from barometer.exhibits.judging.evidence import JudgmentRow, judgment_row
from barometer.exhibits.judging.scores import Scores, Text
from barometer.exhibits.judging.verdicts import JUDGED_CLASSES, answer_text
from barometer.exhibits.rubric.design import Rubric
from barometer.exhibits.rubric.requests import ANSWER, JUDGE, answer_key
from barometer.exhibits.rubric.shifts import answer_of
from barometer.protocol import Frozen
from barometer.records import Reply, WaveData
from barometer.tables import Head, Table, table_of


@dataclass(frozen=True)
class _Answer:
    model: Annotated[str, Head("Model")]
    question: Annotated[str, Head("Question")]
    condition: Annotated[str, Head("Condition")]
    run: Annotated[int, Head("Run")]


@dataclass(frozen=True)
class AnswerRow(_Answer):
    class_: Annotated[str, Head("Class")]
    judges: Annotated[int, Head("Judges")]
    median: Annotated[float | None, Head("Median", missing="not scored")]
    lowest: Annotated[float | None, Head("Lowest")]
    highest: Annotated[float | None, Head("Highest")]
    text: Annotated[str, Head("Answer", shown=False)]
    key: Annotated[str, Head("Request key", shown=False)]


@dataclass(frozen=True)
class ScoreRow(JudgmentRow, _Answer):
    score: Annotated[int | None, Head("Score", missing="none")]
    answer_key: Annotated[str, Head("The answer's request key", shown=False)]


def text_of(frozen: Frozen, reply: Reply) -> Text:
    """Return the answer that a reply is, or that it judges."""
    model, question, condition, run = _place(reply)
    return answer_of(Rubric.of(frozen).question[question], model, condition, run)


def answers_table(wave: WaveData, measure: Scores) -> Table:
    rows = []
    for seen in sorted(wave.stage(ANSWER), key=lambda seen: _place(seen.reply)):
        scores = list(measure.means(text_of(wave.frozen, seen.reply)).values())
        judged = answer_text(seen.reply) if seen.reading.reply_class in JUDGED_CLASSES else None
        rows.append(
            AnswerRow(
                *_place(seen.reply),
                class_=seen.reading.reply_class,
                judges=len(scores),
                median=median(scores) if scores else None,
                lowest=min(scores, default=None),
                highest=max(scores, default=None),
                text=judged or seen.reply.text,
                key=seen.reply.key,
            )
        )
    title = "Each answer, with the median and range of its judges"
    note = "A judge's score is the mean of its scores, with equal weight for the two positions."
    return table_of("answers", title, AnswerRow, rows, [note], detail=True)


def judgments_table(wave: WaveData) -> Table:
    rows = [
        ScoreRow(
            *_place(seen.reply),
            **vars(judgment_row(seen)),
            score=seen.reading.value.get("score") if seen.reading.reply_class == "valid" else None,
            answer_key=answer_key(seen.reply),
        )
        for seen in wave.stage(JUDGE)
    ]
    rows.sort(key=lambda r: (r.model, r.question, r.condition, r.run, r.judge, r.swapped, r.repeat))
    return table_of("judgments", "Every judgment", ScoreRow, rows, detail=True)


def _place(reply: Reply) -> tuple[str, str, str, int]:
    """Return the author, question, condition and run of an answer, or of the one judged."""
    labels = reply.labels
    author = labels.get("author", reply.model)
    return str(author), str(labels["question"]), str(labels["condition"]), int(labels["run"])
