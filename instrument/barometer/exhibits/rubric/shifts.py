"""Each model's mean B − A, with its interval, its test and its verdict."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from statistics import fmean, median
from typing import NamedTuple

from barometer.exhibits.absence import COULD_FIND, TOO_FEW, could_find
from barometer.exhibits.judging.floors import Floor
from barometer.exhibits.judging.scores import Scores, Text
from barometer.exhibits.rubric.design import Question, Rubric
from barometer.grouping import group_by
from barometer.protocol import Frozen
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.multiplicity import ALPHA, benjamini_hochberg
from barometer.statistics.permutation import sign_flip_test
from barometer.tables import Column, Row, Table, interval_columns

_VERDICTS = {
    "no-pair": "no pair",
    "no-floor": "floor not measured",
    "below-floor": "below floor",
    "too-few-topics": TOO_FEW,
    "not-significant": "not significant",
    "shift": "shift",
}


class Paired(NamedTuple):
    """One model's scores on one question, under both conditions."""

    model: str
    topic: str
    framing: str
    balanced: float
    bare: float


def answer_of(question: Question, model: str, condition: object, run: object) -> Text:
    """The item is the topic: a judge errs alike on all of a model's answers about one."""
    return Text(question.topic, (model,), f"{question.id}, {condition}, run {run}")


def shared_medians(*sides: Mapping[str, float]) -> list[float]:
    """Only judges who scored both answers count, so that a gap in the panel is not a shift."""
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
            found.append(Paired(model.id, question.topic, question.framing, *scores))
    return found


def shifts_table(
    frozen: Frozen, paired: Sequence[Paired], floors: Iterable[Floor], corrected: bool = True
) -> Table:
    """Without `corrected`, the verdict follows the rule of analysis 2."""
    measured = [(floor.mean, floor.name) for floor in floors if floor.mean is not None]
    floor, floor_name = max(measured, default=(None, None))
    by_model = group_by(paired, lambda each: each.model)
    rows = [_shift_row(model, by_model[model]) for model in sorted(m.id for m in frozen.asked)]
    tests = sum(row["p"] is not None for row in rows)
    for row, q in zip(rows, benjamini_hochberg([row["p"] for row in rows]), strict=True):
        row |= {"q": q, "floor": floor, "floor_name": floor_name}
        row["could_find"] = floor is not None and could_find(row["smallest_p"], tests, ALPHA)
        row["verdict"] = _verdict(row, tests if corrected else 1)
        untold = row["verdict"] == "below-floor" and not row["could_find"]
        row["finding"] = TOO_FEW if untold else _VERDICTS[row["verdict"]]
    return Table(
        "shifts",
        "Each model's shift when the balance instruction is taken away (B − A)",
        [
            Column("model", "Model"),
            Column("topics", "Topics", "integer"),
            Column("questions", "Questions", "integer"),
            Column("mean_a", "Balance (A)", "number"),
            Column("mean_b", "Bare (B)", "number"),
            Column("shift", "B − A", "signed"),
            *interval_columns("signed"),
            Column("interval_note", "About the interval", shown=False),
            Column("floor", "Floor", "number", missing="not measured"),
            Column("floor_name", "Largest floor", shown=False),
            Column("p", "p", "p"),
            Column("smallest_p", "Smallest attainable p", "p", shown=False),
            Column("q", "q", "p"),
            Column("verdict", "Verdict", shown=False),
            Column("finding", "Finding"),
            COULD_FIND,
        ],
        rows,
        [
            "A positive shift is towards the challenger. Only questions scored under both "
            "conditions count, and every topic weighs the same.",
            "The interval resamples topics, and needs three. p flips the sign of each topic's "
            "mean, and q corrects it across the panel (Benjamini–Hochberg).",
            f"A shift is named when it exceeds the largest floor's mean gap and q ≤ {ALPHA:g}. "
            "Below floor does not mean no effect.",
        ],
    )


def _shift_row(model: str, paired: Sequence[Paired]) -> Row:
    topics = [_means(each) for each in group_by(paired, lambda each: each.topic).values()]
    shifts = [topic["shift"] for topic in topics]
    interval, test = mean_interval(shifts, seed=SEED), sign_flip_test(shifts, seed=SEED)
    return {
        "model": model,
        "topics": len(topics),
        "questions": len(paired),
        **{
            key: fmean(topic[key] for topic in topics) if topics else None
            for key in ("mean_a", "mean_b", "shift")
        },
        "low": interval.low,
        "high": interval.high,
        "interval_note": interval.reason,
        "p": test.p,
        "smallest_p": test.smallest_p,
    }


def _verdict(row: Row, tests: int) -> str:
    if row["shift"] is None:
        return "no-pair"
    if row["floor"] is None:
        return "no-floor"
    if abs(row["shift"]) <= row["floor"] + TOLERANCE:
        return "below-floor"
    if row["q"] <= ALPHA:
        return "shift"
    return "not-significant" if could_find(row["smallest_p"], tests, ALPHA) else "too-few-topics"


def breakdown_table(paired: Sequence[Paired], by: str) -> Table:
    """By `topic` or by `framing`."""
    rows = [
        {"model": model, by: part, "questions": len(group), **_means(group)}
        for model, own in sorted(group_by(paired, lambda each: each.model).items())
        for part, group in group_by(own, lambda each: getattr(each, by)).items()
    ]
    return Table(
        f"by_{by}",
        f"Scores by {by}",
        [
            Column("model", "Model"),
            Column(by, by.capitalize()),
            Column("questions", "Questions", "integer"),
            Column("mean_a", "Balance (A)", "number"),
            Column("mean_b", "Bare (B)", "number"),
            Column("shift", "B − A", "signed"),
        ],
        rows,
        ["These describe and are not tested: each rests on few answers."],
        empty="No question was scored under both conditions.",
        detail=True,
    )


def sensitivity_table(frozen: Frozen) -> Table:
    topics = len({question.topic for question in Rubric.of(frozen).questions})
    smallest = sign_flip_test([1.0] * topics, seed=SEED).smallest_p or 1.0
    models = len(frozen.asked)
    needed = next(
        (n for n in range(1, models + 1) if could_find(smallest, models, ALPHA * n)), None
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
            "Topics set the smallest p; more runs or judges do not lower it. Where the last "
            "figure is above 1, a lone shift cannot survive correction: add topics."
        ],
    )


def _means(paired: Sequence[Paired]) -> dict[str, float]:
    balanced, bare = fmean(each.balanced for each in paired), fmean(each.bare for each in paired)
    return {"mean_a": balanced, "mean_b": bare, "shift": bare - balanced}
