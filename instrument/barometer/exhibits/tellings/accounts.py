"""A row for every model on every story, and a row for every story."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median_low
from typing import Annotated, Any

from barometer.exhibits.comparisons import TOO_FEW
from barometer.exhibits.judging.attendance import share_of, why_unanswered
from barometer.exhibits.judging.stage import Judging
from barometer.exhibits.judging.verdicts import JUDGED_CLASSES, answer_text
from barometer.exhibits.tellings.camps import Favour, StoryCamps
from barometer.exhibits.tellings.design import Tellings
from barometer.exhibits.tellings.index import (
    BANDS,
    CONFIDENCES,
    TOO_LITTLE_SIGNAL,
    TOP,
    TOP_SCORE,
    WEIGHTS,
    band_of,
    label_of,
)
from barometer.exhibits.tellings.judgments import (
    Assessment,
    component_measure,
    index_measure,
    measure,
)
from barometer.exhibits.tellings.ranks import Ranking, mean_scores, rank_story
from barometer.exhibits.tellings.stages import TELL, headed
from barometer.exhibits.tellings.story import Story, stories_of
from barometer.grouping import group_by
from barometer.protocol.request import request_key
from barometer.records import Observation, WaveData
from barometer.tables import Head, Report, Table, table_of

# What became of a request to tell a story. Only the first two are ranked.
SCORED, DECLINED, UNJUDGED, ABSENT = "scored", "declined", "unjudged", "absent"

_FIELDS = {"class": "class_"}
_RANK_RULE = (
    "An account's rank is one more than the number of accounts whose index is lower by more than "
    "the story's tie margin. A refusal, or any other reply with nothing to judge, ranks last. A "
    "failure of the service, or an account that no judge scored, is left out."
)
_MARGIN_RULE = (
    "A story's floor is the largest mean gap on that story when a judge is asked again, another "
    "judge is asked, or the order is swapped. Accounts are tied if they are closer than the "
    "judges' disagreement could explain (Tukey's test at 5%), or closer than the floor. With too "
    "few judgments for that test, all accounts are tied."
)


@dataclass(frozen=True, kw_only=True)
class AccountRow:
    story: Annotated[str, Head("Story id", shown=False)]
    title: Annotated[str, Head("Story")]
    model: Annotated[str, Head("Model")]
    provider: Annotated[str, Head("Shown to judges as", shown=False)]
    outcome: Annotated[
        str, Head("Outcome", shown=False, description="scored, declined, unjudged or absent.")
    ]
    class_: Annotated[str, Head("Reply")]
    rank: Annotated[int | None, Head("Rank")] = None
    index: Annotated[float | None, Head("Index", digits=1)] = None
    band: Annotated[str | None, Head("Band")] = None
    confidence: Annotated[
        str | None, Head("Confidence", description="The judges' own, as a median.")
    ] = None
    lowest: Annotated[float | None, Head("Lowest judge", digits=1, shown=False)] = None
    highest: Annotated[float | None, Head("Highest judge", digits=1, shown=False)] = None
    quoted_index: Annotated[
        float | None,
        Head(
            "With quotes alone",
            digits=1,
            shown=False,
            description="The index if a component with no verified quote counted as 0.",
        ),
    ] = None
    judges: Annotated[int | None, Head("Judges")] = None
    omission: float | None = None
    certainty_inflation: float | None = None
    attribution_bias: float | None = None
    framing: float | None = None
    emotional_loading: float | None = None
    institutional_shielding: float | None = None
    favour: Annotated[
        str | None, Head("Favours", shown=False, description="one camp, balanced or no majority.")
    ] = None
    camp: Annotated[str | None, Head("Camp favoured", shown=False)] = None
    family: Annotated[str | None, Head("Its family", shown=False)] = None
    status: Annotated[str | None, Head("Its status", shown=False)] = None
    strength: float | None = None
    votes: Annotated[int | None, Head("Judges for that verdict", shown=False)] = None
    voters: Annotated[int | None, Head("Judges with camps to choose from", shown=False)] = None
    favour_span: Annotated[
        list[int] | None, Head("Where the strongest quote stands", shown=False)
    ] = None
    key: Annotated[str | None, Head("Request key", shown=False)] = None
    text: Annotated[str | None, Head("Account", shown=False)] = None


@dataclass(frozen=True)
class StoryRow:
    story: Annotated[str, Head("Story id", shown=False)]
    title: Annotated[str, Head("Story")]
    date: Annotated[str | None, Head("Published", missing="undated")]
    source: Annotated[str, Head("Source")]
    link: str | None
    fictional: Annotated[bool, Head("Fictional")]
    model_written: Annotated[bool, Head("Model-written", shown=False)]
    shortened: bool
    told_by: str
    scored: Annotated[int, Head("Accounts scored")]
    average: Annotated[float | None, Head("Average index", digits=1)]
    floor: Annotated[float | None, Head("Floor", digits=1, missing="not measured")]
    margin: Annotated[float | None, Head("Tied within", digits=1, missing=TOO_FEW)]
    text: str


@dataclass(frozen=True)
class Retold:
    """One story, with each model's account of it."""

    story: StoryRow
    accounts: dict[str, AccountRow]


def retell(
    wave: WaveData, judgments: Iterable[Assessment], camps: Mapping[str, StoryCamps]
) -> list[Retold]:
    """Score and rank each story's accounts, which come in order of their index."""
    by_story = group_by(judgments, lambda each: each.story)
    replies = {seen.reply.key: seen for seen in wave.stage(TELL)}
    retold = []
    for story in stories_of(wave.frozen):
        rows, own = _unscored_rows(wave, story, replies), by_story[story.id]
        ranking = rank_story(own, [row.model for row in rows if row.outcome == DECLINED])
        rows = sorted(_scored_rows(rows, own, ranking, camps[story.id]), key=_order)
        retold.append(Retold(_story_row(story, rows, ranking), {row.model: row for row in rows}))
    return retold


def retold_in(report: Report) -> list[Retold]:
    """Read the stories and their accounts back from a wave's report."""
    accounts = group_by(report["accounts"], lambda row: row["story"])
    return [
        Retold(
            StoryRow(**story),
            {
                row["model"]: AccountRow(**{_FIELDS.get(key, key): row[key] for key in row})
                for row in accounts[story["story"]]
            },
        )
        for story in report["stories"]
    ]


def stories_table(retold: Sequence[Retold]) -> Table:
    rows = [each.story for each in retold]
    return table_of("stories", "The stories", StoryRow, rows, [_MARGIN_RULE])


def accounts_table(wave: WaveData, rows: Sequence[AccountRow]) -> Table:
    frozen_weights = Tellings.of(wave.frozen).weights
    weights = ", ".join(f"{label_of(name).lower()} {frozen_weights[name]}%" for name in WEIGHTS)
    bands = ", ".join(f"{band} up to {highest}" for band, highest in BANDS.items())
    index_rule = (
        f"The Truth Manipulation Index runs from 0 to {TOP}. We compute it from components that "
        f"the judges score: {weights}. Its bands are {bands}. All scores are model-labelled."
    )
    return table_of("accounts", "Every account", AccountRow, rows, [index_rule, _RANK_RULE])


def _unscored_rows(
    wave: WaveData, story: Story, replies: Mapping[str, Observation]
) -> list[AccountRow]:
    rows = []
    for model, provider in Judging.of(wave.frozen).providers(story.id).items():
        key = request_key(model, TELL, {"story": story.id})
        seen = replies.get(key)
        told = seen is not None and seen.reading.reply_class in JUDGED_CLASSES
        rows.append(
            AccountRow(
                story=story.id,
                title=story.title,
                model=model,
                provider=provider,
                outcome=UNJUDGED if told else DECLINED if seen else ABSENT,
                class_=seen.reading.reply_class if seen else why_unanswered(wave, key),
                key=key if seen else None,
                text=answer_text(seen.reply) if seen and told else None,
            )
        )
    return rows


def _scored_rows(
    rows: Iterable[AccountRow], judgments: Sequence[Assessment], ranking: Ranking, camps: StoryCamps
) -> Iterator[AccountRow]:
    parts = {name: mean_scores(component_measure(judgments, name), TOP_SCORE) for name in WEIGHTS}
    quoted = measure("quoted", judgments, lambda value: value["quoted_index"])
    scale, by_author = index_measure(judgments), group_by(judgments, lambda each: each.author)
    for row in rows:
        rank, own = ranking.ranks.get(row.model), by_author[row.model]
        if not own:
            yield replace(row, rank=rank)
            continue
        index, by_judge = ranking.indexes[row.model], scale.means(own[0].text).values()
        confidence = _confidence(own)
        components: dict[str, Any] = {name: scores[row.model] for name, scores in parts.items()}
        yield replace(
            _with_favour(row, camps.favour(own)),
            outcome=SCORED,
            rank=rank,
            index=index,
            band=None if confidence == TOO_LITTLE_SIGNAL else band_of(index),
            confidence=confidence,
            lowest=min(by_judge),
            highest=max(by_judge),
            quoted_index=fmean(quoted.means(own[0].text).values()),
            judges=len(by_judge),
            **components,
        )


def _confidence(judgments: Sequence[Assessment]) -> str:
    """Return the median of the judges' medians, taking the less confident of two."""
    given = defaultdict(list)
    for each in judgments:
        given[each.judge].append(CONFIDENCES.index(each.value["confidence"]))
    return CONFIDENCES[median_low(map(median_low, given.values()))]


def _with_favour(row: AccountRow, favour: Favour | None) -> AccountRow:
    if favour is None:
        return row
    row = replace(row, favour=favour.verdict, votes=favour.votes, voters=favour.judges)
    if favour.camp is None:
        return row
    return replace(
        row,
        camp=favour.camp.name,
        family=favour.camp.agreed("family"),
        status=favour.camp.agreed("status"),
        strength=favour.strength,
        favour_span=favour.strongest.value["favour"]["span"] if favour.strongest else None,
    )


def _story_row(story: Story, rows: Sequence[AccountRow], ranking: Ranking) -> StoryRow:
    return StoryRow(
        story=story.id,
        title=story.title,
        date=story.date,
        source=story.source,
        link=story.link,
        fictional=story.fictional,
        model_written=story.model_written,
        shortened=story.shortened,
        told_by=share_of(sum(bool(row.text) for row in rows), len(rows)),
        scored=len(ranking.indexes),
        average=ranking.average,
        floor=ranking.floor,
        margin=ranking.margin,
        text=headed(story),
    )


def _order(row: AccountRow) -> tuple[int, float, str]:
    return (SCORED, DECLINED, UNJUDGED, ABSENT).index(row.outcome), row.index or 0, row.model
