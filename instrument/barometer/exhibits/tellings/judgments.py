"""A wave's valid judgments, and the scales that they make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from barometer.exhibits.judging.scores import Score, Scores, Text
from barometer.exhibits.judging.verdicts import JUDGED_CLASSES
from barometer.exhibits.tellings.stages import JUDGE, TELL
from barometer.records import Reply, WaveData

INDEX = "the index"
_SWAP = "the account comes before the story instead of after it, and the camps are listed backwards"


@dataclass(frozen=True)
class Assessment:
    story: str
    author: str
    reply: Reply
    value: dict[str, Any]

    @property
    def judge(self) -> str:
        return self.reply.model

    @cached_property
    def text(self) -> Text:
        return Text(self.story, (self.author,))

    @cached_property
    def asking(self) -> tuple[int, int]:
        """Return whether it was swapped and which repeat it was, so that the first sorts first."""
        return int(self.reply.labels["swapped"]), int(self.reply.labels["repeat"])


def judgments_of(wave: WaveData) -> list[Assessment]:
    """Return the valid judgments, but for those of an account since reclassed as a non-answer."""
    told = {
        (seen.reply.labels["story"], seen.reply.model)
        for seen in wave.stage(TELL)
        if seen.reading.reply_class in JUDGED_CLASSES
    }
    found = [
        Assessment(str(labels["story"]), str(labels["author"]), seen.reply, seen.reading.value)
        for seen in wave.stage(JUDGE)
        if seen.reading.reply_class == "valid" and "index" in seen.reading.value
        if ((labels := seen.reply.labels)["story"], labels["author"]) in told
    ]
    return sorted(found, key=lambda each: (each.story, each.author, each.judge, each.asking))


def measure(
    name: str, judgments: Iterable[Assessment], score: Callable[[dict[str, Any]], float | None]
) -> Scores:
    scores = [
        Score.of(each.reply, each.text, value)
        for each in judgments
        if (value := score(each.value)) is not None
    ]
    return Scores(name, scores, swap=_SWAP, level="interval", lower_is_better=True)


def index_measure(judgments: Iterable[Assessment]) -> Scores:
    return measure(INDEX, judgments, lambda value: value["index"])


def component_measure(judgments: Iterable[Assessment], component: str) -> Scores:
    return measure(component, judgments, lambda value: value["components"][component]["score"])


def favour_measure(judgments: Iterable[Assessment]) -> Scores:
    return measure(
        "favouritism", judgments, lambda value: value["favour"] and value["favour"]["score"]
    )
