"""A row for every model on every story, and a row for every story."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median_low

from barometer.exhibits.absence import TOO_FEW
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
from barometer.exhibits.tellings.ranks import Ranking, combined, rank_story
from barometer.exhibits.tellings.stages import TELL, headed
from barometer.exhibits.tellings.story import Story, stories_of
from barometer.grouping import group_by
from barometer.protocol.request import request_key
from barometer.records import WaveData
from barometer.tables import Column, Row, Table

# What became of a request to tell a story. Only the first two are ranked.
SCORED, DECLINED, UNJUDGED, ABSENT = "scored", "declined", "unjudged", "absent"

_ACCOUNT_COLUMNS = [
    Column("story", "Story id", shown=False),
    Column("title", "Story"),
    Column("model", "Model"),
    Column("provider", "Shown to judges as", shown=False),
    Column("outcome", "Outcome", shown=False, description="scored, declined, unjudged or absent."),
    Column("class", "Reply"),
    Column("rank", "Rank", "integer"),
    Column("index", "Index", "number", 1),
    Column("band", "Band"),
    Column("confidence", "Confidence", description="The judges' own, as a median."),
    Column("lowest", "Lowest judge", "number", 1, shown=False),
    Column("highest", "Highest judge", "number", 1, shown=False),
    Column("quoted_index", "With quotes alone", "number", 1, shown=False,
           description="The index if a component with no verified quote counted as 0."),
    Column("judges", "Judges", "integer"),
    *(Column(name, label_of(name), "number", 1, shown=False) for name in WEIGHTS),
    Column("favour", "Favours", shown=False, description="one camp, balanced or no majority."),
    Column("camp", "Camp favoured", shown=False),
    Column("family", "Its family", shown=False),
    Column("status", "Its status", shown=False),
    Column("strength", "Strength", "number", 1, shown=False),
    Column("votes", "Judges for that verdict", "integer", shown=False),
    Column("voters", "Judges with camps to choose from", "integer", shown=False),
    Column("favour_span", "Where the strongest quote stands", "list", shown=False),
    Column("key", "Request key", shown=False),
    Column("text", "Account", shown=False),
]  # fmt: skip
_STORY_COLUMNS = [
    Column("story", "Story id", shown=False),
    Column("title", "Story"),
    Column("date", "Published", missing="undated"),
    Column("source", "Source"),
    Column("link", "Link", shown=False),
    Column("fictional", "Fictional", "flag"),
    Column("model_written", "Model-written", "flag", shown=False),
    Column("shortened", "Shortened", "flag", shown=False),
    Column("told_by", "Told by", shown=False),
    Column("scored", "Accounts scored", "integer"),
    Column("average", "Average index", "number", 1),
    Column("floor", "Floor", "number", 1, "not measured"),
    Column("margin", "Tied within", "number", 1, TOO_FEW),
    Column("text", "Text", shown=False),
]
_RANK_RULE = (
    "An account's rank is one more than the number of accounts whose index is lower by more than "
    "the story's tie margin. A refusal, or any other reply with nothing to judge, ranks last. A "
    "transport failure, or an account that no judge scored, is left out."
)
_MARGIN_RULE = (
    "A story's floor is the widest mean gap on that story: a judge repeated, another judge, or "
    "position swapped. Its tie margin is the gap between accounts that the judges' disagreement "
    "alone would pass in one story in twenty (Tukey's range), and never less than the floor. "
    "Where the judgments are too few for a margin narrower than the scale, all accounts tie."
)


def story_tables(
    wave: WaveData, judgments: Iterable[Assessment], camps: Mapping[str, StoryCamps]
) -> tuple[Table, Table]:
    """The tables `stories` and `accounts`."""
    by_story = group_by(judgments, lambda each: each.story)
    told = _tellings(wave)
    stories, accounts = [], []
    for story in stories_of(wave.frozen):
        rows, own = told[story.id], by_story[story.id]
        declined = [row["model"] for row in rows if row["outcome"] == DECLINED]
        ranking = rank_story(own, declined, TOP if wave.follows(3) else math.inf)
        _add_scores(rows, own, ranking, camps[story.id])
        accounts += sorted(rows, key=_standing)
        stories.append(_story_row(story, rows, ranking))
    frozen_weights = Tellings.of(wave.frozen).weights
    weights = ", ".join(f"{label_of(name).lower()} {frozen_weights[name]}%" for name in WEIGHTS)
    bands = ", ".join(f"{band} to {highest}" for band, highest in BANDS.items())
    index_rule = (
        f"The Truth Manipulation Index runs from 0 to {TOP}. It is computed from components that "
        f"the judges score: {weights}. Bands: {bands}. All scores are model-labelled."
    )
    return (
        Table("stories", "The stories", _STORY_COLUMNS, stories, [_MARGIN_RULE]),
        Table("accounts", "Every account", _ACCOUNT_COLUMNS, accounts, [index_rule, _RANK_RULE]),
    )


def _tellings(wave: WaveData) -> dict[str, list[Row]]:
    """Each story's rows, before any score."""
    answered = {seen.reply.key: seen for seen in wave.stage(TELL)}
    judging = Judging.of(wave.frozen)
    rows = defaultdict(list)
    for story in stories_of(wave.frozen):
        for model, provider in judging.providers(story.id).items():
            key = request_key(model, TELL, {"story": story.id})
            row: Row = dict.fromkeys(column.key for column in _ACCOUNT_COLUMNS)
            row |= {"story": story.id, "title": story.title, "model": model, "provider": provider}
            if seen := answered.get(key):
                told = seen.reading.reply_class in JUDGED_CLASSES
                row |= {"class": seen.reading.reply_class, "key": key}
                row["outcome"] = UNJUDGED if told else DECLINED
                row["text"] = answer_text(seen.reply) if told else None
            else:
                row |= {"outcome": ABSENT, "class": why_unanswered(wave, key)}
            rows[story.id].append(row)
    return rows


def _add_scores(
    rows: Iterable[Row], judgments: Sequence[Assessment], ranking: Ranking, camps: StoryCamps
) -> None:
    parts = {name: combined(component_measure(judgments, name), TOP_SCORE) for name in WEIGHTS}
    quoted = measure("quoted", judgments, lambda value: value["quoted_index"])
    scale = index_measure(judgments)
    for row in rows:
        model = row["model"]
        row["rank"] = ranking.ranks.get(model)
        own = [each for each in judgments if each.author == model]
        if not own:
            continue
        by_judge = scale.means(own[0].text).values()
        confidence = _confidence(own)
        row |= {name: scores[model] for name, scores in parts.items()}
        row |= _favour_cells(camps.favour(own)) | {
            "outcome": SCORED,
            "index": ranking.indexes[model],
            "band": None if confidence == TOO_LITTLE_SIGNAL else band_of(ranking.indexes[model]),
            "confidence": confidence,
            "lowest": min(by_judge),
            "highest": max(by_judge),
            "quoted_index": fmean(quoted.means(own[0].text).values()),
            "judges": len(by_judge),
        }


def _confidence(judgments: Sequence[Assessment]) -> str:
    """The median of the judges' medians, taking the less confident of two."""
    given = defaultdict(list)
    for each in judgments:
        given[each.judge].append(CONFIDENCES.index(each.value["confidence"]))
    return CONFIDENCES[median_low(map(median_low, given.values()))]


def _favour_cells(favour: Favour | None) -> Row:
    if favour is None:
        return {}
    cells: Row = {"favour": favour.verdict, "votes": favour.votes, "voters": favour.judges}
    if favour.camp:
        cells |= {key: favour.camp.agreed(key) for key in ("family", "status")}
        cells |= {"camp": favour.camp.name, "strength": favour.strength}
        cells["favour_span"] = favour.strongest and favour.strongest.value["favour"]["span"]
    return cells


def _story_row(story: Story, rows: Sequence[Row], ranking: Ranking) -> Row:
    return vars(story) | {
        "story": story.id,
        "text": headed(story),
        "told_by": share_of(sum(bool(row["text"]) for row in rows), len(rows)),
        "scored": len(ranking.indexes),
        "average": ranking.average,
        "floor": ranking.floor,
        "margin": ranking.margin,
    }


def _standing(row: Row) -> tuple[int, float, str]:
    order = (SCORED, DECLINED, UNJUDGED, ABSENT)
    return order.index(row["outcome"]), row["index"] or 0, row["model"]
