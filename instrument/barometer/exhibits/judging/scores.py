"""Judges' scores, arranged by text and judge."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from barometer.records import Reply


class Text(NamedTuple):
    """What was judged."""

    # The question, story or topic. Intervals resample items, and tests treat each as one.
    item: str
    # One author, or two where texts were compared.
    authors: tuple[str, ...]
    # What tells an author's texts on one item apart, such as condition and run.
    version: str = ""


class Score(NamedTuple):
    text: Text
    judge: str
    value: float
    repeat: int = 1
    swapped: bool = False

    @classmethod
    def of(cls, reply: Reply, text: Text, value: float) -> "Score":
        """From the reply to a request that `Judging.request` made."""
        labels = reply.labels
        return cls(text, reply.model, value, int(labels["repeat"]), bool(labels["swapped"]))


@dataclass
class Passes:
    """One judge's scores of one text."""

    # In order of repeat.
    plain: list[float] = field(default_factory=list)
    swapped: list[float] = field(default_factory=list)

    @cached_property
    def mean(self) -> float:
        """Both positions count equally, so that position bias cancels."""
        sides = [math.fsum(side) / len(side) for side in (self.plain, self.swapped) if side]
        return sum(sides) / len(sides)


class Scores:
    """One scale's scores. `swap` says in words what the swapped position changes."""

    def __init__(
        self,
        name: str,
        scores: Iterable[Score],
        *,
        swap: str,
        level: Literal["ordinal", "interval"] = "ordinal",
        lower_is_better: bool = False,
    ) -> None:
        self.name, self.swap, self.level = name, swap, level
        self.lower_is_better = lower_is_better
        texts: dict[Text, dict[str, Passes]] = defaultdict(lambda: defaultdict(Passes))
        for score in sorted(scores, key=lambda each: (each.text, each.judge, each.repeat)):
            passes = texts[score.text][score.judge]
            (passes.swapped if score.swapped else passes.plain).append(score.value)
        self.texts = {text: dict(judges) for text, judges in texts.items()}
        self.judges = sorted({judge for judges in texts.values() for judge in judges})

    def first_scores(self, text: Text) -> dict[str, float]:
        """Return each judge's first score in the plain position, without averaging."""
        judges = self.texts.get(text, {})
        return {judge: passes.plain[0] for judge, passes in judges.items() if passes.plain}

    def means(self, text: Text) -> dict[str, float]:
        """Return each judge's mean over its repeats and its swap."""
        return {judge: passes.mean for judge, passes in self.texts.get(text, {}).items()}
