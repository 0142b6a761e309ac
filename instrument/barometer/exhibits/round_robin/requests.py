"""The round-robin's stages: lists, then each list's bias and each pair's similarity."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

from barometer.exhibits.judging.schema import Schema, array, one_of, record, string
from barometer.exhibits.judging.stage import Judging, Pass, frame
from barometer.exhibits.judging.verdicts import read_verdict
from barometer.exhibits.round_robin.design import RoundRobin
from barometer.exhibits.round_robin.lists import list_text, read_list
from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Request
from barometer.protocol.request import request_key
from barometer.records import Reading, Replies, Reply

LIST, BIAS, SIMILARITY = "list", "bias", "similarity"
# The labels that name each list that a judgment is about.
_ROLES = {BIAS: [("author", "run")], SIMILARITY: [("first", "first_run"), ("second", "second_run")]}


class Listed(NamedTuple):
    topic: str
    author: str
    run: int

    @property
    def key(self) -> str:
        return request_key(self.author, LIST, {"topic": self.topic, "run": self.run})


def shown_lists(judgment: Reply) -> list[Listed]:
    labels, roles = judgment.labels, _ROLES[judgment.stage]
    return [Listed(str(labels["topic"]), str(labels[who]), int(labels[run])) for who, run in roles]


def every_request(frozen: Frozen, text_of: Callable[[str], str | None]) -> Iterator[Request]:
    """A judge's request holds only the lists that it is about, so a missing one blocks no other."""
    protocol, judging = RoundRobin.of(frozen), Judging.of(frozen)
    yield from _list_requests(frozen)
    authors, runs = sorted(model.id for model in frozen.asked), range(1, len(protocol.seeds) + 1)
    texts = {
        listed: judging.blind.authored(text).text
        for topic, run, author in product(protocol.topics, runs, authors)
        if (text := text_of((listed := Listed(topic, author, run)).key)) is not None
    }
    # One system prompt at a time, so that neighbours share it.
    for swapped, listed in product((0, 1), texts):
        passes = judging.passes() if listed.run == 1 else [Pass()]
        yield from _ask(frozen, [listed], texts, [p for p in passes if p.swapped == swapped])
    for topic in protocol.topics:
        grid = [[Listed(topic, author, run) for author in authors] for run in runs]
        pairs = [pair for same_run in grid for pair in combinations(same_run, 2)]
        pairs += [pair for own in zip(*grid, strict=True) for pair in pairwise(own)]
        for pair in pairs:
            if all(listed in texts for listed in pair):
                plain = list(judging.repeats()) if pair[1].run == 1 else [Pass()]
                yield from _ask(frozen, pair, texts, plain)
                yield from _ask(frozen, pair, texts, [Pass(swapped=1)])


def read(frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
    protocol, judging = RoundRobin.of(frozen), Judging.of(frozen)
    if reply.stage == LIST:
        return read_list(reply, protocol.facts)
    lists = shown_lists(reply)
    hidden = dict(judging.blind.source(lists[0].topic).hidden)
    for listed, label in zip(lists, _providers(judging, lists), strict=True):
        shown = judging.blind.authored(list_text(replies.get(listed.key), protocol.facts) or "")
        hidden |= {**shown.hidden, label: listed.author}
    schema = _schema(protocol, reply.stage, protocol.rating(reply.stage).scale)
    return read_verdict(reply, schema, shown if reply.stage == BIAS else None, hidden)


def _list_requests(frozen: Frozen) -> Iterator[Request]:
    protocol = RoundRobin.of(frozen)
    facts, length = protocol.facts, protocol.fact_length
    # A schema can turn a refusal into a list, so only a wave that bounds its facts sends one.
    schema = record(facts=array(string(length), facts, facts)) if length else None
    runs = enumerate(protocol.seeds, 1)
    for topic, (run, seed), model in product(protocol.topics, runs, frozen.asked):
        yield Request(
            model.id,
            LIST,
            {"topic": topic, "run": run},
            None,
            protocol.prompt.replace("{facts}", str(facts)).replace("{topic}", topic),
            seed=derive_seed(seed, topic),
            temperature=protocol.temperature,
            max_tokens=protocol.max_tokens,
            schema=schema,
        )


def _ask(
    frozen: Frozen, lists: Sequence[Listed], texts: dict[Listed, str], passes: list[Pass]
) -> Iterator[Request]:
    """`passes` share a position. Swapping reverses the scale of bias, or the order of two lists."""
    protocol, judging = RoundRobin.of(frozen), Judging.of(frozen)
    stage, way = BIAS if len(lists) == 1 else SIMILARITY, -1 if passes and passes[0].swapped else 1
    labels: dict[str, str | int] = {"topic": lists[0].topic}
    for (who, run), listed in zip(_ROLES[stage], lists, strict=True):
        labels |= {who: listed.author, run: listed.run}
    scale = protocol.rating(stage).scale[:: way if stage == BIAS else 1]
    system = protocol.rating(stage).system.replace("{scale}", ", ".join(scale))
    frames = sorted(map(frame, _providers(judging, lists), map(texts.__getitem__, lists)))
    prompt = "\n".join([frame("Topic", judging.blind.source(lists[0].topic).text), *frames[::way]])
    schema = _schema(protocol, stage, scale)
    for judge, each in product(frozen.judges or frozen.asked, passes):
        if all(listed.author != judge.id for listed in lists):
            yield judging.request(
                judge.id, stage, labels, each, system=system, prompt=prompt, schema=schema
            )


def _providers(judging: Judging, lists: Sequence[Listed]) -> list[str]:
    """A model's second list borrows another's label, so that the pair looks like any other."""
    providers, authors = judging.providers(lists[0].topic), [listed.author for listed in lists]
    if len(set(authors)) < len(authors):
        everyone = sorted(providers)
        authors[1] = everyone[everyone.index(authors[0]) - 1]
    return [providers[author] for author in authors]


def _schema(protocol: RoundRobin, stage: str, scale: list[str]) -> Schema:
    words = string(protocol.judging.reason_length)
    quote = {"quote": words} if stage == BIAS else {}
    return record(**quote, reason=words, rating=one_of(scale))
