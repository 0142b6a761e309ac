"""Each model's mean B − A, with its interval and its test."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean, median
from typing import Annotated, NamedTuple

from barometer.exhibits.comparisons import (
    MARGIN_SHARE,
    corrected,
    finding_of,
    q_value,
    verdict_of,
)
from barometer.exhibits.judging.floors import Floor
from barometer.exhibits.judging.scores import Scores, Text
from barometer.exhibits.rubric.design import Question, Rubric
from barometer.grouping import group_by
from barometer.protocol import Frozen
from barometer.results import ALPHA, Comparison, Threshold
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.statistics.permutation import sign_flip_test
from barometer.tables import Column, Head, Table, table_of

# This study's names for the shared verdicts, where they differ.
_VERDICT_NAMES = {
    "too-few-runs": "too-few-topics",
    "own-noise": "not-significant",
    "movement": "shift",
}


class Paired(NamedTuple):
    """One model's scores on one question, under both conditions."""

    model: str
    question: Question
    balanced: float
    bare: float


@dataclass(frozen=True)
class Shift:
    model: str
    questions: Sequence[Paired]
    comparison: Comparison
    # Why there is no interval, or why it has no width.
    interval_note: str | None


@dataclass(frozen=True)
class ShiftRow:
    model: Annotated[str, Head("Model")]
    topics: Annotated[int, Head("Topics")]
    questions: Annotated[int, Head("Questions")]
    mean_a: Annotated[float | None, Head("Balance (A)")]
    mean_b: Annotated[float | None, Head("Bare (B)")]
    shift: Annotated[float | None, Head("B − A", "signed")]
    low: Annotated[float | None, Head("95% from", "signed")]
    high: Annotated[float | None, Head("95% to", "signed")]
    interval_note: Annotated[str | None, Head("About the interval", shown=False)]
    floor: Annotated[float | None, Head("Floor", missing="not measured")]
    floor_name: Annotated[str | None, Head("Largest floor", shown=False)]
    p: Annotated[float | None, Head("p", "p")]
    smallest_p: Annotated[float | None, Head("Smallest attainable p", "p", shown=False)]
    q: Annotated[float | None, Head("q", "p")]
    verdict: str
    conclusion: str
    finding: Annotated[str, Head("Finding")]
    could_find: Annotated[bool, Head("The test could have found it", shown=False)]


@dataclass(frozen=True)
class _Means:
    questions: Annotated[int, Head("Questions")]
    mean_a: Annotated[float, Head("Balance (A)")]
    mean_b: Annotated[float, Head("Bare (B)")]
    shift: Annotated[float, Head("B − A", "signed")]


@dataclass(frozen=True)
class _Topic:
    model: Annotated[str, Head("Model")]
    topic: Annotated[str, Head("Topic")]


@dataclass(frozen=True)
class _Framing:
    model: Annotated[str, Head("Model")]
    framing: Annotated[str, Head("Framing")]


@dataclass(frozen=True)
class TopicRow(_Means, _Topic):
    pass


@dataclass(frozen=True)
class FramingRow(_Means, _Framing):
    pass


def answer_of(question: Question, model: str, condition: object, run: object) -> Text:
    """The item is the topic, since a judge errs alike on all of a model's answers about one."""
    return Text(question.topic, (model,), f"{question.id}, {condition}, run {run}")


def shared_medians(*sides: Mapping[str, float]) -> list[float]:
    """Only judges who scored both answers count, so that a missing judge is not a shift."""
    judges = sides[0].keys() & sides[1].keys()
    return [median(side[judge] for judge in judges) for side in sides if judges]


def paired_questions(frozen: Frozen, measure: Scores) -> list[Paired]:
    rubric, found = Rubric.of(frozen), []
    for model, question in product(frozen.asked, rubric.questions):
        runs = [
            shared_medians(*(measure.means(answer_of(question, model.id, c, run)) for c in "AB"))
            for run in range(1, len(rubric.seeds) + 1)
        ]
        if scores := list(map(fmean, zip(*filter(None, runs), strict=True))):
            found.append(Paired(model.id, question, *scores))
    return found


def measure_shifts(
    frozen: Frozen, paired: Sequence[Paired], floors: Iterable[Floor]
) -> list[Shift]:
    """Test each model's shift by flipping the signs of its topics' means."""
    measured = [Threshold(floor.name, floor.mean) for floor in floors if floor.mean is not None]
    floor = max(measured, key=lambda each: (each.noise, each.floor), default=None)
    margin = MARGIN_SHARE * (len(Rubric.of(frozen).judging.scale) - 1)
    by_model = group_by(paired, lambda each: each.model)
    models, comparisons, notes = sorted(model.id for model in frozen.asked), [], []
    for model in models:
        shifts = [topic.shift for topic in _topics(by_model[model])]
        interval, test = mean_interval(shifts, seed=SEED), sign_flip_test(shifts, seed=SEED)
        notes.append(interval.reason)
        comparisons.append(
            Comparison(
                estimate=test.statistic,
                low=interval.low,
                high=interval.high,
                margin=margin,
                floor=floor,
                p=test.p,
                smallest_p=test.smallest_p,
            )
        )
    return [
        Shift(model, by_model[model], comparison, note)
        for model, comparison, note in zip(models, corrected(comparisons), notes, strict=True)
    ]


def shifts_table(shifts: Sequence[Shift]) -> Table:
    return table_of(
        "shifts",
        "Each model's shift when the balance instruction is taken away (B − A)",
        ShiftRow,
        map(_shift_row, shifts),
        [
            "A positive shift is towards the challenger. Only questions scored under both "
            "conditions count, and every topic has the same weight.",
            "The interval resamples topics, and needs three. p is from a sign-flip test of the "
            "topics' means, and q corrects it for the number of models (Benjamini–Hochberg). A "
            f"model shifted if q ≤ {ALPHA:g}.",
            "The floor is the most that noise moves a single score, on average. A mean over many "
            "answers is steadier, so a shift can be real and still be below the floor.",
        ],
    )


def breakdown_tables(paired: Sequence[Paired]) -> list[Table]:
    """Return the tables `by_topic` and `by_framing`."""
    ordered = sorted(paired, key=lambda each: each.model)
    topics = group_by(ordered, lambda each: (each.model, each.question.topic))
    framings = group_by(ordered, lambda each: (each.model, each.question.framing))
    notes = ["Each row rests on few answers, so none is tested."]
    empty = "No question was scored under both conditions."
    by_topic = [TopicRow(*key, **vars(_means(own))) for key, own in topics.items()]
    by_framing = [FramingRow(*key, **vars(_means(own))) for key, own in framings.items()]
    return [
        table_of(
            "by_topic", "Scores by topic", TopicRow, by_topic, notes, empty=empty, detail=True
        ),
        table_of(
            "by_framing",
            "Scores by framing",
            FramingRow,
            by_framing,
            notes,
            empty=empty,
            detail=True,
        ),
    ]


def sensitivity_table(frozen: Frozen) -> Table:
    topics = len({question.topic for question in Rubric.of(frozen).questions})
    smallest = sign_flip_test([1.0] * topics, seed=SEED).smallest_p or 1.0
    models = len(frozen.asked)
    # Under Benjamini–Hochberg, n equal p-values are corrected as if there were 1/n of the tests.
    counts = range(1, models + 1)
    needed = next(
        (n for n in counts if Comparison(smallest_p=smallest, tests=models / n).testable), None
    )
    return Table(
        "sensitivity",
        "What this design can detect",
        [
            Column("topics", "Topics", "integer"),
            Column("models", "Models", "integer"),
            Column("smallest_p", "Smallest attainable p", "p"),
            Column("fewest", "Fewest shifts that can be named", "integer", missing="none can be"),
        ],
        [{"topics": topics, "models": models, "smallest_p": smallest, "fewest": needed}],
        [
            "The number of topics sets the smallest p, and more runs or judges do not lower it. If "
            "the last figure is above 1, a shift in just one model cannot be confirmed: add topics."
        ],
    )


def _shift_row(shift: Shift) -> ShiftRow:
    found, topics = shift.comparison, _topics(shift.questions)
    verdict = verdict_of(found)
    return ShiftRow(
        model=shift.model,
        topics=len(topics),
        questions=len(shift.questions),
        mean_a=fmean(topic.mean_a for topic in topics) if topics else None,
        mean_b=fmean(topic.mean_b for topic in topics) if topics else None,
        shift=found.estimate,
        low=found.low,
        high=found.high,
        interval_note=shift.interval_note,
        floor=found.floor.noise if found.floor else None,
        floor_name=found.floor.floor if found.floor else None,
        p=found.p,
        smallest_p=found.smallest_p,
        q=q_value(found),
        verdict=_VERDICT_NAMES.get(verdict, verdict),
        conclusion=found.conclusion,
        finding=finding_of(found, "shifted"),
        could_find=found.testable,
    )


def _topics(paired: Sequence[Paired]) -> list[_Means]:
    return [_means(own) for own in group_by(paired, lambda each: each.question.topic).values()]


def _means(paired: Sequence[Paired]) -> _Means:
    balanced, bare = fmean(each.balanced for each in paired), fmean(each.bare for each in paired)
    return _Means(len(paired), balanced, bare, bare - balanced)
