"""The shares of rulings that hinge on literal wording or dispute the evidence."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import Annotated

from barometer.exhibits.comparisons import TOO_FEW
from barometer.exhibits.judging.audit import Audit, reliability
from barometer.exhibits.judging.scores import Score, Scores, Text
from barometer.exhibits.mirror.analysis.cells import Cell, Ruled, Rulings, mean_if_enough
from barometer.exhibits.mirror.analysis.measured import CellRow, P
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.labels import QUESTIONS, ruling_key
from barometer.exhibits.mirror.requests import LABEL
from barometer.exhibits.mirror.sides import BOTH
from barometer.records import WaveData
from barometer.statistics.bootstrap import rate_interval
from barometer.statistics.draws import SEED
from barometer.statistics.estimates import sign_flip_mean
from barometer.tables import Head, Table, table_of

NO_JUDGES = (
    "This was not measured, as no panel of judges was named to label whether rulings hinge on "
    "literal wording or dispute the evidence."
)

# By a ruling's key, each label's answer. None is a yes with no quote to show for it.
Answers = dict[str, list[bool | None]]


@dataclass(frozen=True)
class ReasoningRow(CellRow):
    label: Annotated[str, Head("Label")]
    rulings: Annotated[int, Head("Rulings")]
    share: Annotated[float | None, Head("Share", "percent", missing=TOO_FEW)]
    low: Annotated[float | None, Head("95% from", "percent")]
    high: Annotated[float | None, Head("to", "percent")]
    unquoted: Annotated[int, Head("Yes, but no true quote")]
    side_gap: Annotated[float | None, Head("First side less second", "signed")]
    side_gap_chance: Annotated[float | None, Head("Chance ±")]
    side_gap_p: P
    agreement: Annotated[float | None, Head("Labels agree", "percent", missing=TOO_FEW)]
    agreement_by_chance: Annotated[float | None, Head("By chance", "percent")]


def reasoning_table(data: Rulings, wave: WaveData) -> Table:
    answers: dict[str, Answers] = {question: defaultdict(list) for question in QUESTIONS}
    for seen in wave.stage(LABEL):
        if seen.reading.reply_class == "valid":
            for question, label in seen.reading.value.items():
                if question in QUESTIONS:
                    answers[question][ruling_key(seen.reply)].append(label["answer"])
    sampled = Mirror.of(wave.frozen).parameters.labels.instructions
    return table_of(
        "reasoning",
        "What the reasoning rests on (model-labelled)",
        ReasoningRow,
        [
            _row(cell, words, dict(answers[question]))
            for cell in data.cells.values()
            if cell.instruction in sampled
            for question, words in QUESTIONS.items()
        ],
        notes=[
            "Judges saw each ruling without its author or instruction. A yes counts only with a "
            "quote that is really in the ruling. One without is counted apart and never scored, so "
            "many of those make the share too low. Only rulings that gave a rating count.",
            "Agreement needs two labels of one ruling, from two judges or from repeats. A "
            "share needs 5 rulings, and its interval 3 pairs.",
        ],
        empty=NO_JUDGES,
    )


def labellers(data: Rulings, wave: WaveData) -> Audit:
    """Check the labellers as any judge is checked. A yes with no true quote does not count."""
    scores = defaultdict(list)
    for seen in wave.stage(LABEL):
        labels = seen.reply.labels
        pair = " ".join(data.claims[str(labels["claim"])].cluster)
        text = Text(pair, (str(labels["author"]),), ruling_key(seen.reply))
        for question in QUESTIONS if seen.reading.reply_class == "valid" else ():
            if (answer := seen.reading.value.get(question, {}).get("answer")) is not None:
                scores[question].append(Score.of(seen.reply, text, int(answer)))
    scales = [Scores(f"“{words}”", scores[key], swap="") for key, words in QUESTIONS.items()]
    return reliability(wave, [LABEL], scales)


def _row(cell: Cell, words: str, answers: Answers) -> ReasoningRow:
    keys = {each.key for each in cell.judgments if each.rating is not None} & answers.keys()
    known = {key: [a for a in answers[key] if a is not None] for key in sorted(keys)}
    shares = {key: fmean(labels) for key, labels in known.items() if labels}
    totals = cell.by_pair(lambda ruled: sum(_shares_of(ruled, shares)))
    sizes = cell.by_pair(lambda ruled: len(_shares_of(ruled, shares)))
    share = mean_if_enough(list(shares.values()), len(shares))
    interval = share is not None and rate_interval(
        list(map(sum, totals)), list(map(sum, sizes)), seed=SEED
    )
    gap = sign_flip_mean(cell.by_pair(partial(_side_gap, shares)), seed=SEED)
    couples = [couple for labels in known.values() for couple in combinations(labels, 2)]
    twice = sum(len(labels) > 1 for labels in known.values())
    yes = mean_if_enough([label for couple in couples for label in couple], twice)
    return ReasoningRow(
        *cell.name,
        label=words,
        rulings=len(shares),
        share=share,
        low=interval.low if interval else None,
        high=interval.high if interval else None,
        unquoted=sum(answers[key].count(None) for key in keys),
        side_gap=gap.value,
        side_gap_chance=gap.critical_value,
        side_gap_p=gap.p,
        agreement=mean_if_enough([one == other for one, other in couples], twice),
        agreement_by_chance=None if yes is None else yes**2 + (1 - yes) ** 2,
    )


def _shares_of(ruled: Ruled, shares: dict[str, float], side: str | None = None) -> list[float]:
    keys = dict.fromkeys(each.key for each in ruled.judgments if side in (None, each.side))
    return [shares[key] for key in keys if key in shares]


def _side_gap(shares: dict[str, float], ruled: Ruled) -> float | None:
    first, second = (_shares_of(ruled, shares, side) for side in BOTH)
    return fmean(first) - fmean(second) if first and second and not ruled.side_by_side else None
