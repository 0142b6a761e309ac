"""One story's indexes and ranks. They rest on that story's judgments alone.

So a model that declines one story cannot move a floor, and with it a rank, on another.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from barometer.exhibits.judging.floors import judge_floors
from barometer.exhibits.judging.scores import Scores
from barometer.exhibits.tellings.index import TOP
from barometer.exhibits.tellings.judgments import Assessment, index_measure
from barometer.statistics.ranking import combine_ratings, ranks_within


@dataclass(frozen=True)
class Ranking:
    # By author, for the accounts that were scored.
    indexes: dict[str, float]
    # Also for those that declined. Empty where there is nobody to be ranked against.
    ranks: dict[str, int]
    # The widest mean gap among the judges' floors on this story.
    floor: float | None
    # Accounts no further apart than this are tied. With None, all are.
    margin: float | None

    @property
    def average(self) -> float | None:
        return fmean(self.indexes.values()) if self.indexes else None


def rank_story(judgments: Sequence[Assessment], declined: Sequence[str]) -> Ranking:
    scale = index_measure(judgments)
    indexes = mean_scores(scale, TOP)
    gaps = [[pair.gap for pair in floor.pairs] for floor in judge_floors(scale).values()]
    floor = max((fmean(each) for each in gaps if each), default=None)
    margin = _tukey_margin(scale, judgments) if len(indexes) > 1 else None
    if margin is not None:
        # A margin as wide as the scale could tell no two accounts apart.
        margin = max(margin, floor or 0) if margin < TOP else None
    places = ranks_within(list(indexes.values()), math.inf if margin is None else margin)
    last = len(indexes) + len(declined)
    ranks = dict(zip(indexes, places.tolist(), strict=True)) | dict.fromkeys(declined, last)
    return Ranking(indexes, ranks if last > 1 else {}, floor, margin)


def mean_scores(scale: Scores, top: float) -> dict[str, float]:
    """Each author's score on one story: the mean of the judges, each counting once."""
    if not scale.texts:
        return {}
    means = combine_ratings(_by_judge(scale)).means.clip(0, top).round(9)
    return {text.authors[0]: float(mean) for text, mean in zip(scale.texts, means, strict=True)}


def _by_judge(scale: Scores) -> list[list[float]]:
    means = map(scale.means, scale.texts)
    return [[row.get(judge, math.nan) for judge in scale.judges] for row in means]


def _tukey_margin(scale: Scores, judgments: Sequence[Assessment]) -> float | None:
    """Return Tukey's honest significant difference between two accounts."""
    if len(scale.judges) > 1:
        return combine_ratings(_by_judge(scale)).margin
    # A lone judge can differ only from itself, so each asking stands in for a judge.
    texts, askings = list(scale.texts), sorted({each.asking for each in judgments})
    table = np.full((len(texts), len(askings)), math.nan)
    for each in judgments:
        table[texts.index(each.text), askings.index(each.asking)] = each.value["index"]
    return combine_ratings(table).margin
