"""The rater-by-author and similarity matrices, by topic and over all topics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from barometer.exhibits.judging.scores import Scores
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.tables import Head, Table, table_of

_Topic = Annotated[str | None, Head("Topic", missing="All topics")]


@dataclass(frozen=True)
class BiasCell:
    topic: _Topic
    rater: Annotated[str, Head("Rater")]
    author: Annotated[str, Head("Author")]
    bias: Annotated[float, Head("Mean rating")]
    ratings: Annotated[int, Head("Lists rated")]


@dataclass(frozen=True)
class SimilarityCell:
    topic: _Topic
    first: Annotated[str, Head("One model")]
    second: Annotated[str, Head("The other")]
    distance: Annotated[float, Head("Mean distance")]
    ratings: Annotated[int, Head("Comparisons")]


@dataclass(frozen=True)
class AuthorRow:
    model: Annotated[str, Head("Model")]
    topics: Annotated[int, Head("Topics")]
    bias: Annotated[float | None, Head("Mean rating", missing="not rated")]
    low: Annotated[float | None, Head("95% from")]
    high: Annotated[float | None, Head("95% to")]
    mildest: Annotated[float | None, Head("Mildest rater")]
    harshest: Annotated[float | None, Head("Harshest rater")]


def bias_rows(bias: Scores, topics: Sequence[str]) -> list[BiasCell]:
    ratings = (
        (text.item, judge, text.authors[0], mean)
        for text in bias.texts
        for judge, mean in bias.means(text).items()
    )
    return [BiasCell(*cell) for cell in _cells(ratings, topics)]


def bias_matrix(rows: Sequence[BiasCell]) -> Table:
    return table_of(
        "bias_matrix",
        "How biased each rater found each author's lists",
        BiasCell,
        rows,
        ["Ratings run from 0 (objective) to 3 (highly biased). No model rates its own list."],
        empty="No list was rated.",
        detail=True,
    )


def similarity_matrix(similarity: Scores, topics: Sequence[str]) -> Table:
    ratings = (
        (text.item, text.authors[0], text.authors[1], mean)
        for text in similarity.texts
        for mean in similarity.means(text).values()
    )
    return table_of(
        "similarity_matrix",
        "How far apart each two models' lists are",
        SimilarityCell,
        [SimilarityCell(*cell) for cell in _cells(ratings, topics)],
        [
            "Distance runs from 0 (identical) to 4 (completely dissimilar), averaged over both "
            "orders. Where a model meets itself, it is the distance between its own repeated lists."
        ],
        empty="No two lists were compared.",
        detail=True,
    )


def authors_table(cells: Sequence[BiasCell], models: Iterable[str]) -> Table:
    rows = []
    for model in sorted(models):
        by_topic = defaultdict(list)
        for cell in cells:
            if cell.author == model:
                by_topic[cell.topic].append(cell.bias)
        # The matrix has cells over all topics only when there are several.
        raters = by_topic.pop(None, None) or [x for each in by_topic.values() for x in each]
        means = [fmean(each) for each in by_topic.values()]
        interval = mean_interval(means, seed=SEED)
        rows.append(
            AuthorRow(
                model=model,
                topics=len(means),
                bias=fmean(means) if means else None,
                low=interval.low,
                high=interval.high,
                mildest=min(raters, default=None),
                harshest=max(raters, default=None),
            )
        )
    note = (
        "Ratings run from 0 (objective) to 3 (highly biased). The interval resamples topics, and "
        "needs three. These are other models' opinions, and each author has different raters, so "
        "this is not a ranking."
    )
    title = "How biased the others found each model's lists"
    return table_of("bias", title, AuthorRow, rows, [note])


def _cells(
    ratings: Iterable[tuple[str, str, str, float]], topics: Sequence[str]
) -> Iterator[tuple[str | None, str, str, float, int]]:
    """Yield each cell's topic, row, column, mean and count.

    Where there are several topics, the cells over all of them come first, with equal weights.
    """
    cells: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for topic, row, column, value in ratings:
        cells[row, column][topic].append(value)
    for shown in [None, *topics] if len(topics) > 1 else topics:
        for pair, by_topic in sorted(cells.items()):
            if groups := [values for topic, values in by_topic.items() if shown in (None, topic)]:
                yield shown, *pair, fmean(map(fmean, groups)), sum(map(len, groups))
