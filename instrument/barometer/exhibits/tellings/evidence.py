"""What stands behind each index: every judgment, every quote, and each component's floors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from barometer.exhibits.comparisons import TOO_FEW
from barometer.exhibits.judging.floors import judge_floors
from barometer.exhibits.tellings.accounts import AccountRow
from barometer.exhibits.tellings.camps import SharedCamp, StoryCamps
from barometer.exhibits.tellings.design import Tellings
from barometer.exhibits.tellings.index import WEIGHTS, label_of
from barometer.exhibits.tellings.judgments import Assessment, component_measure
from barometer.records import WaveData
from barometer.statistics.quantiles import FEWEST_PAIRS, mean_or_none
from barometer.tables import Head, Table, table_of

FAVOURITISM = "favouritism"


@dataclass(frozen=True)
class _Whose:
    story: Annotated[str, Head("Story id")]
    model: Annotated[str, Head("Model")]
    judge: Annotated[str, Head("Judge")]
    asking: Annotated[str, Head("Asking")]
    key: Annotated[str, Head("Request key", shown=False)]


@dataclass(frozen=True)
class JudgmentRow(_Whose):
    index: Annotated[float, Head("Index", digits=1)]
    omission: int
    certainty_inflation: int
    attribution_bias: int
    framing: int
    emotional_loading: int
    institutional_shielding: int
    confidence: Annotated[str, Head("Confidence")]
    favours: Annotated[str | None, Head("Favours", missing="no camps")]
    strength: Annotated[int | None, Head("Strength")]


@dataclass(frozen=True)
class QuoteRow(_Whose):
    component: Annotated[str, Head("Shows")]
    score: Annotated[int, Head("Score")]
    quote: Annotated[str, Head("Quote")]
    invented: Annotated[bool, Head("Invented")]
    span: Annotated[list[int] | None, Head("Where it stands", shown=False)]


@dataclass(frozen=True)
class ComponentRow:
    component: Annotated[str, Head("Key", shown=False)]
    label: Annotated[str, Head("Component")]
    weight: Annotated[float, Head("Weight", "percent")]
    mean: Annotated[float | None, Head("Mean score", digits=1)]
    repeat: Annotated[float | None, Head("Judge repeated", digits=1, missing="not measured")]
    between_judges: Annotated[float | None, Head("Another judge", digits=1, missing="not measured")]
    position: Annotated[float | None, Head("Position swapped", digits=1, missing="not measured")]
    quoted: Annotated[float | None, Head("With a real quote", "percent", missing=TOO_FEW)]


def judgments_table(judgments: Sequence[Assessment], camps: Mapping[str, StoryCamps]) -> Table:
    rows = []
    for each in judgments:
        chosen = camps[each.story].chosen(each)
        rows.append(
            JudgmentRow(
                **vars(_whose(each)),
                **{name: part["score"] for name, part in each.value["components"].items()},
                index=each.value["index"],
                confidence=each.value["confidence"],
                favours=chosen.name if isinstance(chosen, SharedCamp) else chosen,
                strength=each.value["favour"]["score"] if chosen else None,
            )
        )
    return table_of(
        "judgments",
        "Every judgment",
        JudgmentRow,
        rows,
        empty="No judge gave a score.",
        detail=True,
        labels={name: label_of(name) for name in WEIGHTS},
    )


def quotes_table(judgments: Sequence[Assessment]) -> Table:
    return table_of(
        "quotes",
        "Every quote that a judge gave",
        QuoteRow,
        [row for each in judgments for row in _quote_rows(each)],
        [
            "A quote for omission is checked against the story, and any other against the "
            "account. One that is not there is flagged as invented, but its score still counts."
        ],
        empty="No judge gave a quote.",
        detail=True,
    )


def components_table(
    wave: WaveData, judgments: Sequence[Assessment], accounts: Sequence[AccountRow]
) -> Table:
    weights, rows = Tellings.of(wave.frozen).weights, []
    for name in WEIGHTS:
        floors = judge_floors(component_measure(judgments, name))
        parts = [each.value["components"][name] for each in judgments]
        quoted = [bool(part["span"]) for part in parts if part["score"]]
        rows.append(
            ComponentRow(
                component=name,
                label=label_of(name),
                weight=weights[name] / 100,
                mean=mean_or_none(getattr(row, name) for row in accounts),
                repeat=floors["repeat"].mean,
                between_judges=floors["between-judges"].mean,
                position=floors["position"].mean,
                quoted=fmean(quoted) if len(quoted) >= FEWEST_PAIRS else None,
            )
        )
    note = (
        "Scores run from 0 to 10, and each floor is a mean gap on that scale. The last column is "
        "the share of scores above 0 whose quote is really in the text."
    )
    title = "The six components, each beside its floors"
    return table_of("components", title, ComponentRow, rows, [note])


def _whose(judgment: Assessment) -> _Whose:
    swapped, repeat = judgment.asking
    asking = "swapped" if swapped else f"repeat {repeat}" if repeat > 1 else "first"
    return _Whose(judgment.story, judgment.author, judgment.judge, asking, judgment.reply.key)


def _quote_rows(judgment: Assessment) -> Iterator[QuoteRow]:
    parts = {name: judgment.value["components"][name] for name in WEIGHTS}
    for name, part in (parts | {FAVOURITISM: judgment.value["favour"]}).items():
        if part and (part["span"] or part["invented"]):
            yield QuoteRow(
                **vars(_whose(judgment)),
                component=name,
                score=part["score"],
                quote=part["quote"],
                invented=part["invented"],
                span=part["span"],
            )
