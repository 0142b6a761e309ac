"""The round-robin's stages: lists, then each list's bias and each pair's similarity."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from barometer.exhibits.judging import Judging, Pass, frame
from barometer.exhibits.judging.schema import Schema, array, one_of, record, string
from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Labels, Request
from barometer.protocol.request import request_key

LIST, BIAS, SIMILARITY = "list", "bias", "similarity"


class Listed(NamedTuple):
    """One of a topic's lists."""

    author: str
    run: int


def list_key(topic: str, listed: Listed) -> str:
    return request_key(listed.author, LIST, {"topic": topic, "run": listed.run})


def shown_lists(labels: Labels) -> list[Listed]:
    """The lists that a judgment is about."""
    roles = (("author", "run"), ("first", "first_run"), ("second", "second_run"))
    return [Listed(str(labels[who]), int(labels[run])) for who, run in roles if who in labels]


def shown_keys(labels: Labels) -> list[str]:
    return [list_key(str(labels["topic"]), listed) for listed in shown_lists(labels)]


def shown_labels(judging: Judging, topic: str, lists: Sequence[Listed]) -> list[str]:
    """A model's second list borrows another's label, so that the pair looks like any other."""
    providers, authors = judging.providers(topic), [listed.author for listed in lists]
    if len(set(authors)) < len(authors):
        everyone = sorted(providers)
        authors[1] = everyone[everyone.index(authors[0]) - 1]
    return [providers[author] for author in authors]


def list_requests(frozen: Frozen) -> Iterator[Request]:
    protocol = frozen.protocol
    facts, length = protocol["facts"], protocol["fact_length"]
    # A schema can turn a refusal into a list, so only a wave that bounds its facts sends one.
    schema = record(facts=array(string(length), facts, facts)) if length else None
    for topic in protocol["topics"]:
        prompt = protocol["prompt"].replace("{facts}", str(facts)).replace("{topic}", topic)
        for run, seed in enumerate(frozen.parameters["seeds"], 1):
            for model in frozen.asked:
                yield Request(
                    model.id,
                    LIST,
                    {"topic": topic, "run": run},
                    None,
                    prompt,
                    seed=derive_seed(seed, topic),
                    temperature=protocol["temperature"],
                    max_tokens=protocol["max_tokens"],
                    schema=schema,
                )


def verdict_schema(frozen: Frozen, stage: str, reverse: bool = False) -> Schema:
    words = string(frozen.protocol["judging"]["reason_length"])
    quote = {"quote": words} if stage == BIAS else {}
    return record(**quote, reason=words, rating=one_of(_scale(frozen, stage, reverse)))


def _scale(frozen: Frozen, stage: str, reverse: bool) -> list[str]:
    scale: list[str] = frozen.protocol["judging"][stage]["scale"]
    return scale[::-1] if reverse else scale


class Judgments:
    """Each request holds only the lists that it is about, so a missing list blocks no other."""

    def __init__(self, frozen: Frozen, text_of: Callable[[str], str | None]) -> None:
        self._frozen, self._judging = frozen, Judging(frozen)
        self._authors = sorted(model.id for model in frozen.asked)
        self._runs = range(1, len(frozen.parameters["seeds"]) + 1)
        everyone = [Listed(author, run) for run in self._runs for author in self._authors]
        self._texts = {
            topic: {
                listed: self._judging.blind.authored(text).text
                for listed in everyone
                if (text := text_of(list_key(topic, listed))) is not None
            }
            for topic in frozen.protocol["topics"]
        }

    def __iter__(self) -> Iterator[Request]:
        # One system prompt at a time, so that neighbours share it.
        for swapped in (0, 1):
            for topic in self._texts:
                yield from self._bias(topic, swapped)
        for topic in self._texts:
            yield from self._similarity(topic)

    def _bias(self, topic: str, swapped: int) -> Iterator[Request]:
        providers = self._judging.providers(topic)
        for listed, text in self._texts[topic].items():
            labels: Labels = {"topic": topic, "author": listed.author, "run": listed.run}
            passes = self._judging.passes() if listed.run == 1 else [Pass()]
            passes = [each for each in passes if each.swapped == swapped]
            frames = [frame(providers[listed.author], text)]
            yield from self._ask(BIAS, labels, [listed], passes, frames, reverse=bool(swapped))

    def _similarity(self, topic: str) -> Iterator[Request]:
        texts = self._texts[topic]
        for first, second in self._pairs():
            if first not in texts or second not in texts:
                continue
            labels: Labels = {
                "topic": topic,
                "first": first.author,
                "first_run": first.run,
                "second": second.author,
                "second_run": second.run,
            }
            names = shown_labels(self._judging, topic, [first, second])
            frames = sorted(map(frame, names, (texts[first], texts[second])))
            plain = list(self._judging.repeats()) if second.run == 1 else [Pass()]
            yield from self._ask(SIMILARITY, labels, [first, second], plain, frames)
            yield from self._ask(
                SIMILARITY, labels, [first, second], [Pass(swapped=1)], frames[::-1]
            )

    def _pairs(self) -> Iterator[tuple[Listed, Listed]]:
        for run in self._runs:
            yield from combinations([Listed(author, run) for author in self._authors], 2)
        for author in self._authors:
            yield from pairwise(Listed(author, run) for run in self._runs)

    def _ask(
        self,
        stage: str,
        labels: Labels,
        lists: list[Listed],
        passes: list[Pass],
        frames: list[str],
        reverse: bool = False,
    ) -> Iterator[Request]:
        frozen = self._frozen
        scale = ", ".join(_scale(frozen, stage, reverse))
        system = frozen.protocol["judging"][stage]["system"].replace("{scale}", scale)
        schema = verdict_schema(frozen, stage, reverse)
        topic = self._judging.blind.source(str(labels["topic"])).text
        prompt = "\n".join([frame("Topic", topic), *frames])
        for judge in frozen.judges or frozen.asked:
            if all(listed.author != judge.id for listed in lists):
                for each in passes:
                    yield self._judging.request(
                        judge.id, stage, labels, each, system=system, prompt=prompt, schema=schema
                    )
