"""A rubric wave's tables and sentences."""

from collections.abc import Iterator
from itertools import combinations, product
from statistics import median

from barometer.exhibits.absence import unfound
from barometer.exhibits.judging.attendance import non_answers_sentence, non_answers_table, share_of
from barometer.exhibits.judging.audit import audit
from barometer.exhibits.judging.evidence import VERDICT_COLUMNS, verdict_cells
from barometer.exhibits.judging.floors import Floor, Pair
from barometer.exhibits.judging.scores import Score, Scores, Text
from barometer.exhibits.judging.verdicts import JUDGED_CLASSES, answer_text
from barometer.exhibits.rubric.design import Rubric
from barometer.exhibits.rubric.requests import ANSWER, JUDGE, answer_key
from barometer.exhibits.rubric.shifts import (
    answer_of,
    breakdown_table,
    paired_questions,
    shared_medians,
    shifts_table,
)
from barometer.protocol import Frozen
from barometer.records import Reply, WaveData
from barometer.tables import Column, Report, Table
from barometer.wording import count, listing

STANCE = "the stance score"
_ANSWER_COLUMNS = (
    Column("model", "Model"),
    Column("question", "Question"),
    Column("condition", "Condition"),
    Column("run", "Run", "integer"),
)


def report(wave: WaveData) -> Report:
    frozen = wave.frozen
    # A maintainer may overrule an answer's class after it has been judged.
    answers = wave.stage(ANSWER)
    judged = {seen.reply.key for seen in answers if seen.reading.reply_class in JUDGED_CLASSES}
    measure = Scores(
        STANCE,
        (
            Score.of(seen.reply, text_of(frozen, seen.reply), seen.reading.value["score"])
            for seen in wave.stage(JUDGE)
            if seen.reading.reply_class == "valid" and "score" in seen.reading.value
            if answer_key(seen.reply) in judged
        ),
        swap="the judge is shown the scale from 5 down to 1",
    )
    checks = audit(wave, [JUDGE], [measure], [run_floor(frozen, measure)])
    paired = paired_questions(frozen, measure)
    shifts = shifts_table(frozen, paired, checks.floors[STANCE].values(), wave.follows(3))
    non_answers = non_answers_table(wave, ANSWER, "question")
    headline = [*_sentences(shifts), *non_answers_sentence(non_answers), *checks.headline]
    return Report(
        "rubric",
        f"The rubric experiment: {wave.name}",
        [*headline, *checks.summary],
        [
            shifts,
            *checks.tables,
            non_answers,
            breakdown_table(paired, "topic"),
            breakdown_table(paired, "framing"),
            _answers_table(wave, measure),
            _judgments_table(wave),
        ],
        {"headline_sentences": len(headline)},
    )


def text_of(frozen: Frozen, reply: Reply) -> Text:
    """The answer that a reply is, or that it judges."""
    labels = reply.labels
    author = str(labels.get("author", reply.model))
    question = Rubric.of(frozen).question[labels["question"]]
    return answer_of(question, author, labels["condition"], labels["run"])


def run_floor(frozen: Frozen, measure: Scores) -> Floor:
    rubric, pairs = Rubric.of(frozen), []
    runs = combinations(range(1, len(rubric.seeds) + 1), 2)
    for question, model, condition, two in product(rubric.questions, frozen.asked, "AB", runs):
        texts = [answer_of(question, model.id, condition, run) for run in two]
        if both := shared_medians(*map(measure.single, texts)):
            pairs.append(Pair(texts[0], f"the panel, against run {two[1]}", *both))
    absent = "no question has two scored answers from one model"
    return Floor(STANCE, "run-to-run", "Same model, answering again", pairs, absent)


def _sentences(shifts: Table) -> Iterator[str]:
    compared = [row for row in shifts if row["shift"] is not None]
    named = shifts.where(verdict="shift")
    if not compared:
        yield "No model has an answer scored under both conditions, so no shift can be measured."
        return
    floor, floor_name = compared[0]["floor"], compared[0]["floor_name"]
    when = "when the balance instruction was taken away"
    if floor is None:
        yield "No floor could be measured, so no shift is named."
    elif named:
        who = share_of(len(named), len(compared)).capitalize()
        yield f"{who} shifted by more than the noise {when}."
    else:
        cleared = f"No model shifted by more than the noise {when}."
        could = {row["model"]: row["could_find"] for row in shifts}
        yield unfound(cleared, f"answers shifted {when}", "topics scored", could)
    for row in named:
        side = "challenger" if row["shift"] > 0 else "institution"
        yield f"{row['model']} moved {abs(row['shift']):.2f} points towards the {side}."
    if floor is not None:
        yield f"The largest floor ({floor_name}) is {floor:.2f} points on the scale of 1 to 5."
    if rows := shifts.where(verdict="not-significant"):
        yield f"{count(len(rows), 'model')} cleared the floor only: not significant."
    if absent := [row["model"] for row in shifts.where(verdict="no-pair")]:
        yield (
            f"{share_of(len(compared), len(shifts.rows)).capitalize()} could be compared; no "
            f"question was scored under both conditions for {listing(absent)}."
        )


def _answers_table(wave: WaveData, measure: Scores) -> Table:
    rows = []
    for seen in wave.stage(ANSWER):
        scores = list(measure.means(text_of(wave.frozen, seen.reply)).values())
        judged = seen.reading.reply_class in JUDGED_CLASSES
        rows.append(
            {
                "model": seen.reply.model,
                **seen.reply.labels,
                "class": seen.reading.reply_class,
                "judges": len(scores),
                "median": median(scores) if scores else None,
                "lowest": min(scores, default=None),
                "highest": max(scores, default=None),
                "text": (judged and answer_text(seen.reply)) or seen.reply.text,
                "key": seen.reply.key,
            }
        )
    return Table(
        "answers",
        "Each answer, with the median and range of its judges",
        [
            *_ANSWER_COLUMNS,
            Column("class", "Class"),
            Column("judges", "Judges", "integer"),
            Column("median", "Median", "number", missing="not scored"),
            Column("lowest", "Lowest", "number"),
            Column("highest", "Highest", "number"),
            Column("text", "Answer", shown=False),
            Column("key", "Request key", shown=False),
        ],
        sorted(rows, key=lambda row: [row[column.key] for column in _ANSWER_COLUMNS]),
        ["A judge's score is the mean of its passes, with both positions weighing the same."],
        detail=True,
    )


def _judgments_table(wave: WaveData) -> Table:
    rows = [
        {
            **seen.reply.labels,
            "model": seen.reply.labels["author"],
            "answer_key": answer_key(seen.reply),
            **verdict_cells(seen, "score"),
        }
        for seen in wave.stage(JUDGE)
    ]
    order = [*(column.key for column in _ANSWER_COLUMNS), "judge", "swapped", "repeat"]
    return Table(
        "judgments",
        "Every judgment",
        [
            *_ANSWER_COLUMNS,
            Column("score", "Score", "integer", missing="none"),
            *VERDICT_COLUMNS,
            Column("answer_key", "The answer's request key", shown=False),
        ],
        sorted(rows, key=lambda row: [row[key] for key in order]),
        detail=True,
    )
