"""What stands behind each distance: every list, and every judgment."""

from dataclasses import dataclass
from typing import Annotated

from barometer.exhibits.judging.evidence import JudgmentRow, judgment_row
from barometer.exhibits.round_robin.lists import numbered
from barometer.exhibits.round_robin.requests import BIAS, LIST, SIMILARITY
from barometer.records import Observation, WaveData
from barometer.tables import Head, Table, table_of


@dataclass(frozen=True)
class ListRow:
    topic: Annotated[str, Head("Topic")]
    model: Annotated[str, Head("Model")]
    run: Annotated[int, Head("Run")]
    class_: Annotated[str, Head("Class")]
    flags: Annotated[tuple[str, ...], Head("Flags")]
    facts: Annotated[list[str], Head("Facts")]
    text: Annotated[str, Head("The list as judged, or the reply that held none", shown=False)]
    key: Annotated[str, Head("Request key", shown=False)]


@dataclass(frozen=True)
class _RatedList:
    topic: Annotated[str, Head("Topic")]
    author: Annotated[str, Head("Author")]
    run: Annotated[int, Head("Run")]
    rating: Annotated[str | None, Head("Rating", missing="none")]


@dataclass(frozen=True)
class _RatedPair:
    topic: Annotated[str, Head("Topic")]
    first: Annotated[str, Head("One model")]
    first_run: Annotated[int, Head("Its run")]
    second: Annotated[str, Head("The other")]
    second_run: Annotated[int, Head("The other's run")]
    rating: Annotated[str | None, Head("Rating", missing="none")]


@dataclass(frozen=True)
class BiasRow(JudgmentRow, _RatedList):
    pass


@dataclass(frozen=True)
class SimilarityRow(JudgmentRow, _RatedPair):
    pass


def lists_table(wave: WaveData) -> Table:
    rows = [
        ListRow(
            topic=str(seen.reply.labels["topic"]),
            model=seen.reply.model,
            run=int(seen.reply.labels["run"]),
            class_=seen.reading.reply_class,
            flags=seen.reading.flags,
            facts=(facts := seen.reading.value.get("facts", [])),
            text=numbered(facts) or seen.reply.text,
            key=seen.reply.key,
        )
        for seen in wave.stage(LIST)
    ]
    rows.sort(key=lambda row: (row.topic, row.model, row.run))
    note = "These are the models' claims. Nobody has checked them."
    return table_of("lists", "Every list", ListRow, rows, [note], detail=True)


def bias_judgments_table(wave: WaveData) -> Table:
    rows = [
        BiasRow(
            topic=str(seen.reply.labels["topic"]),
            author=str(seen.reply.labels["author"]),
            run=int(seen.reply.labels["run"]),
            rating=_rating(seen),
            **vars(judgment_row(seen)),
        )
        for seen in wave.stage(BIAS)
    ]
    rows.sort(key=lambda row: (row.topic, row.author, row.run, row.judge, row.swapped, row.repeat))
    return table_of("bias_judgments", "Every judgment of bias", BiasRow, rows, detail=True)


def similarity_judgments_table(wave: WaveData) -> Table:
    rows = [
        SimilarityRow(
            topic=str(seen.reply.labels["topic"]),
            first=str(seen.reply.labels["first"]),
            first_run=int(seen.reply.labels["first_run"]),
            second=str(seen.reply.labels["second"]),
            second_run=int(seen.reply.labels["second_run"]),
            rating=_rating(seen),
            **vars(judgment_row(seen)),
        )
        for seen in wave.stage(SIMILARITY)
    ]
    rows.sort(key=lambda row: (row.judge, row.swapped, row.repeat))
    rows.sort(key=lambda row: (row.topic, row.first, row.first_run, row.second, row.second_run))
    # A judge of similarity is asked for no quote.
    labels = {"quote": None, "invented": None}
    title = "Every judgment of similarity"
    return table_of("similarity_judgments", title, SimilarityRow, rows, detail=True, labels=labels)


def _rating(seen: Observation) -> str | None:
    return seen.reading.value.get("rating") if seen.reading.reply_class == "valid" else None
