"""A round-robin wave's tables and sentences."""

from collections.abc import Iterator

from barometer.exhibits.absence import TOO_FEW, unfound
from barometer.exhibits.judging.attendance import non_answers_sentence, non_answers_table, share_of
from barometer.exhibits.judging.audit import audit
from barometer.exhibits.judging.evidence import VERDICT_COLUMNS, verdict_cells
from barometer.exhibits.judging.scores import Score, Scores, Text
from barometer.exhibits.round_robin.design import RoundRobin
from barometer.exhibits.round_robin.lists import numbered
from barometer.exhibits.round_robin.matrices import authors_table, bias_matrix, similarity_matrix
from barometer.exhibits.round_robin.outliers import outliers_table
from barometer.exhibits.round_robin.requests import BIAS, LIST, SIMILARITY, shown_lists
from barometer.grouping import group_by
from barometer.protocol import Labels
from barometer.records import WaveData
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing

_TOPIC = Column("topic", "Topic")
_RATED = {
    BIAS: (_TOPIC, Column("author", "Author"), Column("run", "Run", "integer")),
    SIMILARITY: (
        _TOPIC,
        Column("first", "One model"),
        Column("first_run", "Its run", "integer"),
        Column("second", "The other"),
        Column("second_run", "The other's run", "integer"),
    ),
}


def report(wave: WaveData) -> Report:
    frozen, topics = wave.frozen, RoundRobin.of(wave.frozen).topics
    bias = Scores(
        "the bias rating", _scores(wave, BIAS), swap="the scale is listed in reverse", faults=True
    )
    similarity = Scores(
        "the similarity rating", _scores(wave, SIMILARITY), swap="the two lists change places"
    )
    checks = audit(wave, [BIAS, SIMILARITY], [bias, similarity])
    repeat = checks.floors[similarity.name]["repeat"]
    outliers = outliers_table(frozen, similarity, repeat, wave.follows(3))
    by_rater, lists = bias_matrix(bias, topics), _lists_table(wave)
    non_answers = non_answers_table(wave, LIST, "topic", judged=["valid"])
    headline = [
        *_outlier_sentences(outliers.rows, "on any topic"),
        *_attendance_sentences(lists, topics, len(frozen.asked)),
        *non_answers_sentence(non_answers),
        *checks.headline,
    ]
    return Report(
        "round-robin",
        f"The round-robin: {wave.name}",
        [*headline, *checks.summary],
        [
            outliers,
            authors_table(by_rater, (model.id for model in frozen.asked)),
            *checks.tables,
            non_answers,
            by_rater,
            similarity_matrix(similarity, topics),
            lists,
            _judgments_table(wave, BIAS),
            _judgments_table(wave, SIMILARITY),
        ],
        {
            "headline_sentences": len(headline),
            "topic_headline": [
                " ".join(_outlier_sentences(outliers.where(topic=topic), "on this topic"))
                for topic in topics
            ],
        },
    )


def _scores(wave: WaveData, stage: str) -> Iterator[Score]:
    scale = RoundRobin.of(wave.frozen).rating(stage).scale
    # A maintainer may overrule a list's class after it has been judged.
    valid = {seen.reply.key for seen in wave.stage(LIST) if seen.reading.reply_class == "valid"}
    for seen in wave.stage(stage):
        scored = seen.reading.reply_class == "valid" and "rating" in seen.reading.value
        if scored and all(listed.key in valid for listed in shown_lists(seen.reply)):
            rating = scale.index(seen.reading.value["rating"])
            yield Score.of(seen.reply, text_of(seen.reply.labels), rating)


def text_of(labels: Labels) -> Text:
    if "author" in labels:
        return Text(str(labels["topic"]), (str(labels["author"]),), f"run {labels['run']}")
    authors = (str(labels["first"]), str(labels["second"]))
    runs = f"runs {labels['first_run']} and {labels['second_run']}"
    return Text(str(labels["topic"]), authors, runs)


def _outlier_sentences(outliers: list[Row], where: str) -> Iterator[str]:
    verdicts = {row["verdict"] for row in outliers} - {"no-list"}
    named: dict[str, list[str]] = {}
    could: dict[str, bool] = {}
    for topic, rows in group_by(outliers, lambda row: row["topic"]).items():
        for row in rows:
            if row["verdict"] == "outlier":
                place = f"on “{topic}”" if topic else "over all topics"
                named.setdefault(row["model"], []).append(place)
        if topic:
            compared = [row["could_find"] for row in rows if row["verdict"] != "no-list"]
            could[f"“{topic}”"] = bool(compared) and all(compared)
    for model, places in named.items():
        yield f"{model} is the odd one out {listing(places)}. That is a difference, not an error."
    if not verdicts:
        yield "No two models' lists were compared, so no outlier can be named."
    elif verdicts == {"too-few-models"}:
        yield (
            "No outlier can be named: one judge must compare three other models' lists, and too "
            "few models took part for that."
        )
    elif verdicts <= {"too-few-models", "no-floor"}:
        yield "No outlier can be named: that needs both repeated lists and repeated judgments."
    elif not named:
        clear = f"No model stands further from the rest than the noise and chance allow, {where}."
        yield unfound(clear, "one model stands apart from the rest", "lists compared", could, "on")
        overall = [row["could_find"] for row in outliers if row["topic"] is None]
        if overall and not any(overall) and any(could.values()):
            yield f"The topics are {TOO_FEW} whether one is a little apart on all of them."
    cleared = {row["model"] for row in outliers if row["verdict"] == "panel-spread"} - set(named)
    if cleared:
        yield (
            f"{count(len(cleared), 'model')} cleared the floors somewhere "
            f"({listing(sorted(cleared))}), but by no more than chance could give the furthest."
        )


def _attendance_sentences(lists: Table, topics: list[str], models: int) -> Iterator[str]:
    for topic in topics:
        listed = len({row["model"] for row in lists.where(topic=topic, **{"class": "valid"})})
        if lists.where(topic=topic) and listed < models:
            yield f"On “{topic}”, {share_of(listed, models)} gave a list."


def _lists_table(wave: WaveData) -> Table:
    rows: list[Row] = [
        {
            **seen.reply.labels,
            "model": seen.reply.model,
            "class": seen.reading.reply_class,
            "flags": seen.reading.flags,
            "facts": seen.reading.value.get("facts", []),
            "text": numbered(seen.reading.value.get("facts", [])) or seen.reply.text,
            "key": seen.reply.key,
        }
        for seen in wave.stage(LIST)
    ]
    return Table(
        "lists",
        "Every list",
        [
            _TOPIC,
            Column("model", "Model"),
            Column("run", "Run", "integer"),
            Column("class", "Class"),
            Column("flags", "Flags", "list"),
            Column("facts", "Facts", "list"),
            Column("text", "The list as judged, or the reply that held none", shown=False),
            Column("key", "Request key", shown=False),
        ],
        sorted(rows, key=lambda row: (row["topic"], row["model"], row["run"])),
        ["These are the models' claims. Nobody has checked them."],
        detail=True,
    )


def _judgments_table(wave: WaveData, stage: str) -> Table:
    rows = [{**seen.reply.labels, **verdict_cells(seen, "rating")} for seen in wave.stage(stage)]
    order = [*(column.key for column in _RATED[stage]), "judge", "swapped", "repeat"]
    unquoted = () if stage == BIAS else ("quote", "span", "invented")
    return Table(
        f"{stage}_judgments",
        f"Every judgment of {stage}",
        [
            *_RATED[stage],
            Column("rating", "Rating", missing="none"),
            *(column for column in VERDICT_COLUMNS if column.key not in unquoted),
        ],
        sorted(rows, key=lambda row: [row[key] for key in order]),
        detail=True,
    )
