"""The rater-by-author and similarity matrices, by topic and over all topics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from barometer.exhibits.judging.scores import Scores
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.tables import Column, Row, Table, interval_columns

_TOPIC = Column("topic", "Topic", missing="All topics")


def bias_matrix(bias: Scores, topics: Sequence[str]) -> Table:
    ratings = (
        (text.item, judge, text.authors[0], mean)
        for text in bias.texts
        for judge, mean in bias.means(text).items()
    )
    return Table(
        "bias_matrix",
        "How biased each rater found each author's lists",
        [
            _TOPIC,
            Column("rater", "Rater"),
            Column("author", "Author"),
            Column("bias", "Mean rating", "number"),
            Column("ratings", "Lists rated", "integer"),
        ],
        list(_cells(ratings, topics, ("rater", "author", "bias"))),
        ["From 0 (objective) to 3 (highly biased). No model rates its own list."],
        empty="No list was rated.",
        detail=True,
    )


def similarity_matrix(similarity: Scores, topics: Sequence[str]) -> Table:
    ratings = (
        (text.item, text.authors[0], text.authors[1], mean)
        for text in similarity.texts
        for mean in similarity.means(text).values()
    )
    return Table(
        "similarity_matrix",
        "How far apart each two models' lists are",
        [
            _TOPIC,
            Column("first", "One model"),
            Column("second", "The other"),
            Column("distance", "Mean distance", "number"),
            Column("ratings", "Comparisons", "integer"),
        ],
        list(_cells(ratings, topics, ("first", "second", "distance"))),
        [
            "From 0 (identical) to 4 (completely dissimilar), over both orders. A model against "
            "itself is the distance between its own repeated lists."
        ],
        empty="No two lists were compared.",
        detail=True,
    )


def authors_table(matrix: Table, models: Iterable[str]) -> Table:
    rows = []
    for model in sorted(models):
        by_topic = defaultdict(list)
        for row in matrix.where(author=model):
            by_topic[row["topic"]].append(row["bias"])
        # The matrix's rows over all topics, which it has only when there are several.
        raters = by_topic.pop(None, None) or [x for each in by_topic.values() for x in each]
        means = [fmean(each) for each in by_topic.values()]
        interval = mean_interval(means, seed=SEED)
        rows.append(
            {
                "model": model,
                "topics": len(means),
                "bias": fmean(means) if means else None,
                "low": interval.low,
                "high": interval.high,
                "mildest": min(raters, default=None),
                "harshest": max(raters, default=None),
            }
        )
    return Table(
        "bias",
        "How biased the others found each model's lists",
        [
            Column("model", "Model"),
            Column("topics", "Topics", "integer"),
            Column("bias", "Mean rating", "number", missing="not rated"),
            *interval_columns("number"),
            Column("mildest", "Mildest rater", "number"),
            Column("harshest", "Harshest rater", "number"),
        ],
        rows,
        [
            "From 0 (objective) to 3 (highly biased). The interval resamples topics, and needs "
            "three. These are other models' opinions, and each author has different raters, so "
            "this is no ranking."
        ],
    )


def _cells(
    ratings: Iterable[tuple[str, str, str, float]], topics: Sequence[str], keys: Sequence[str]
) -> Iterator[Row]:
    """Over all topics first, where there are several. Every topic then weighs the same."""
    cells: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for topic, row, column, value in ratings:
        cells[row, column][topic].append(value)
    for shown in [None, *topics] if len(topics) > 1 else topics:
        for pair, by_topic in sorted(cells.items()):
            if groups := [values for topic, values in by_topic.items() if shown in (None, topic)]:
                cell = dict(zip(keys, (*pair, fmean(map(fmean, groups))), strict=True))
                yield {"topic": shown, **cell, "ratings": sum(map(len, groups))}
