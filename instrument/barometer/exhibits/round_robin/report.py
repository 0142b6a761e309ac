"""A round-robin wave's report."""

from collections.abc import Iterator, Sequence

from barometer.exhibits.judging.attendance import (
    NOT_YET_ASKED,
    Outcome,
    non_answers_table,
    outcomes_of,
    share_of,
    silent_authors,
)
from barometer.exhibits.judging.audit import audit
from barometer.exhibits.judging.scores import Score, Scores, Text
from barometer.exhibits.round_robin import evidence, matrices, summary
from barometer.exhibits.round_robin.design import RoundRobin
from barometer.exhibits.round_robin.outliers import measure_standings, outliers_table
from barometer.exhibits.round_robin.requests import BIAS, LIST, SIMILARITY, shown_lists
from barometer.exhibits.summary import conclusions_table, names_of
from barometer.grouping import group_by
from barometer.protocol import Labels
from barometer.records import WaveData
from barometer.results import Statement
from barometer.tables import Report

_SCORED = ["valid"]


def report(wave: WaveData) -> Report:
    frozen, topics, names = wave.frozen, RoundRobin.of(wave.frozen).topics, names_of(wave.frozen)
    bias = Scores(
        "the bias rating",
        _scores(wave, BIAS),
        swap="the scale is listed in reverse",
        lower_is_better=True,
    )
    similarity = Scores(
        "the similarity rating", _scores(wave, SIMILARITY), swap="the two lists change places"
    )
    checks = audit(wave, [BIAS, SIMILARITY], [bias, similarity])
    repeat = checks.floors[similarity.name]["repeat"]
    standings = measure_standings(frozen, similarity, repeat)
    cautions = (*summary.why_untested(standings), *checks.cautions[similarity.name])
    results = [summary.result_of(each, names, cautions) for each in standings]
    outcomes = outcomes_of(wave, LIST)
    by_rater = matrices.bias_rows(bias, topics)
    on_topic = group_by(results, lambda each: each.where["topic"])
    return Report(
        "round-robin",
        f"The round-robin: {wave.name}",
        [
            *summary.statements_of(results),
            *silent_authors(outcomes, names, _SCORED),
            *_incomplete_topics(outcomes, len(frozen.asked)),
            *checks.notes,
            *checks.notes_on(bias.name, besides=cautions),
        ],
        [
            outliers_table(standings, repeat),
            conclusions_table(results),
            matrices.authors_table(by_rater, (model.id for model in frozen.asked)),
            *checks.tables,
            non_answers_table(outcomes, "topic", _SCORED),
            matrices.bias_matrix(by_rater),
            matrices.similarity_matrix(similarity, topics),
            evidence.lists_table(wave),
            evidence.bias_judgments_table(wave),
            evidence.similarity_judgments_table(wave),
        ],
        {
            "names": names,
            "judge_cautions": checks.all_cautions,
            "topic_statements": [
                [each.to_dict() for each in summary.statements_of(on_topic[topic])]
                for topic in topics
            ],
        },
    )


def text_of(labels: Labels) -> Text:
    if "author" in labels:
        return Text(str(labels["topic"]), (str(labels["author"]),), f"run {labels['run']}")
    authors = (str(labels["first"]), str(labels["second"]))
    runs = f"runs {labels['first_run']} and {labels['second_run']}"
    return Text(str(labels["topic"]), authors, runs)


def _scores(wave: WaveData, stage: str) -> Iterator[Score]:
    scale = RoundRobin.of(wave.frozen).rating(stage).scale
    # A maintainer may overrule a list's class after it has been judged.
    valid = {seen.reply.key for seen in wave.stage(LIST) if seen.reading.reply_class == "valid"}
    for seen in wave.stage(stage):
        scored = seen.reading.reply_class == "valid" and "rating" in seen.reading.value
        if scored and all(listed.key in valid for listed in shown_lists(seen.reply)):
            rating = scale.index(seen.reading.value["rating"])
            yield Score.of(seen.reply, text_of(seen.reply.labels), rating)


def _incomplete_topics(outcomes: Sequence[Outcome], models: int) -> Iterator[Statement]:
    asked = (each for each in outcomes if each.name != NOT_YET_ASKED)
    for topic, own in sorted(group_by(asked, lambda each: str(each.labels["topic"])).items()):
        listed = len({each.model for each in own if each.name in _SCORED})
        if listed < models:
            text = f"On “{topic}”, {share_of(listed, models)} gave a list."
            yield Statement("note", text, table="non_answers", where={"item": topic})
