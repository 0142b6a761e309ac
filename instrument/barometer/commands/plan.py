"""`plan`: what a wave will take, and what it can detect. It spends nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from barometer.channels.known_models import reasons
from barometer.collection.budget import most_tokens_in
from barometer.collection.starving import starved
from barometer.commands.connecting import (
    Channels,
    Problem,
    find_prices,
    grouped,
    identify,
    needs_of,
    open_channels,
    warnings_about,
)
from barometer.protocol import Frozen, Request
from barometer.protocol.panel import Price
from barometer.records import Reply, WaveData
from barometer.study import get_study
from barometer.tables import Column, Report, Row, Table
from barometer.wave.drafting import checked_draft, draft
from barometer.wave.loading import load_for_analysis
from barometer.wave.sealing import is_sealed
from barometer.wave.workspace import Wave, passing_over
from barometer.wording import count, dollars, duration, listing

_BYTES_A_TOKEN = 4
# Assumptions for a model that no earlier wave has timed; the table's notes state them.
_FAST_TOKENS_A_SECOND, _SLOW_TOKENS_A_SECOND, _SECONDS_TO_START = 100, 20, 0.3
_RECENT_WAVES = 3
# One reasoning model is on record as taking 17,268 tokens for a sheet of 62 items.
_ROOM_FOR_ONE_ANSWER, _ROOM_FOR_MANY, _ONE_ANSWER = 4096, 20_000, 50

_COLUMNS = (
    Column("model", "Model"),
    Column("requests", "Requests", "integer", description="The number expected"),
    Column("requests_most", "Requests at most", "integer"),
    Column("cost_low", "Low, $", "number", digits=4, missing="unknown"),
    Column("cost_likely", "Likely, $", "number", digits=4),
    Column("cost_high", "High, $", "number", digits=4, missing="unknown"),
    Column("cost_ceiling", "At most, $", "number", digits=4, missing="unknown"),
    Column("seconds_low", "Request time, low, s", "number", shown=False),
    Column("seconds_high", "Request time, high, s", "number", shown=False),
    Column("basis", "Based on"),
)
_NOTES = (
    "With earlier replies of the same kind, low, likely and high use the 10th percentile, mean and "
    "90th percentile of their output tokens and times, reasoning included.",
    f"Without them, low is a bare answer at {_FAST_TOKENS_A_SECOND} tokens a second, and high is "
    f"reasoning up to max_tokens at {_SLOW_TOKENS_A_SECOND} a second.",
    "'At most' is what --max-cost sets aside: a token a prompt byte, every reply at max_tokens.",
)

_Kind = tuple[str, str, frozenset[str]]


@dataclass
class _Tally:
    """One model's requests. Each counts by its chance of being asked, except in the `most` sums."""

    requests: float = 0
    most_requests: int = 0
    informed: int = 0
    tokens_in: float = 0.0
    most_in: int = 0
    most_out: int = 0
    # These two are (low, likely, high).
    tokens_out: list[float] = field(default_factory=lambda: [0.0] * 3)
    seconds: list[float] = field(default_factory=lambda: [0.0] * 3)


def plan(
    wave: Wave,
    *,
    concurrency: int,
    offline: bool = False,
    pilots: Sequence[str] = (),
    detect: int | None = None,
) -> Report:
    current = checked_draft(wave) if wave.is_frozen else draft(wave)
    frozen, channels = current.frozen, open_channels(current)
    earlier = _earlier_waves(wave, frozen, pilots)
    prices = find_prices(channels, offline=offline)
    problems = _problems(frozen, {} if offline or is_sealed(wave) else channels, earlier)
    rows = estimates(frozen, prices, earlier)
    totals: dict[str, Any] = {
        key: None if any(row[key] is None for row in rows) else sum(row[key] for row in rows)
        for key in (
            "requests",
            "requests_most",
            "cost_low",
            "cost_likely",
            "cost_high",
            "cost_ceiling",
        )
    }
    for key in ("seconds_low", "seconds_high"):
        totals[key] = _wall_time({row["model"]: row[key] for row in rows}, channels, concurrency)
    times = dict.fromkeys(duration(totals[key]) for key in ("seconds_low", "seconds_high"))
    summary = [
        _requests_sentence(totals["requests"], totals["requests_most"], len(rows)),
        _cost_sentence(rows),
        f"Time: {' to '.join(times)}, with up to {concurrency} in flight.",
        *problems,
    ]
    study, likely = get_study(frozen.study), totals["cost_likely"]
    tables = [
        Table("estimates", "By model", _COLUMNS, rows, _NOTES),
        *study.sensitivity(
            frozen, earlier, totals["cost_high"] if likely is None else likely, detect
        ),
    ]
    meta = {"wave": wave.name, **totals, "pilots": [data.name for data in earlier]}
    meta["problems"] = problems
    return Report(frozen.study, f"Plan for {wave.name}", summary, tables, meta)


def estimates(
    frozen: Frozen, prices: Mapping[str, Price | None], earlier: Sequence[WaveData] = ()
) -> list[Row]:
    """Each model's requests, cost and time."""
    return [_row(model, tally, prices[model]) for model, tally in _tallies(frozen, earlier).items()]


def _earlier_waves(wave: Wave, frozen: Frozen, pilots: Sequence[str]) -> list[WaveData]:
    loaded = [load_for_analysis(wave.workspace.wave(name))[0] for name in pilots]
    sharing = [
        other
        for other in ([] if pilots else wave.workspace.frozen_waves())
        if (theirs := other.frozen()).study == frozen.study and theirs.models.keys() & frozen.models
    ]
    for other in sharing[-_RECENT_WAVES:]:
        with passing_over(f"The wave '{other.name}'"):
            loaded.append(load_for_analysis(other)[0])
    return [data for data in loaded if data.observations and data.frozen.study == frozen.study]


def _problems(frozen: Frozen, channels: Channels, earlier: list[WaveData]) -> list[str]:
    """Everything that would stop the freeze or spoil the wave, at once."""
    needs = needs_of(frozen)
    found, stops = identify(channels, {name: replace(needs[name], bare=False) for name in channels})
    stops += [(name, each.key_problem) for name, each in channels.items() if each.key_problem]
    reasoning = {
        name
        for name, model in frozen.models.items()
        if reasons(model, found[name].reasons if name in found else None)
    }
    warnings = [*warnings_about(frozen, found), *_starving(frozen, reasoning, earlier)]
    return [
        *(f"Problem: {line}" for line in grouped(stops)),
        *(f"Warning: {line}" for line in grouped(warnings)),
    ]


def _starving(frozen: Frozen, reasoning: set[str], earlier: list[WaveData]) -> Iterator[Problem]:
    """A model's earlier replies say how much room it needs; without any, assume the worst."""
    study, needed = get_study(frozen.study), dict[_Kind, int]()
    for reply in (seen.reply for data in earlier for seen in data.observations):
        cut = starved(reply.finish_reason, reply.text) and not reply.probabilities
        if reply.tokens_out and (cut or reply.model in reasoning):
            room = reply.tokens_out * 2 if cut else reply.tokens_out
            needed[_kind(reply)] = max(room, needed.get(_kind(reply), 0))
    warned = set()
    for request in frozen.as_sent(study.forecast(frozen)):
        known = _kind(request) in needed
        if request.model in warned or not (known or request.model in reasoning):
            continue
        short = study.typical_tokens(frozen, request) <= _ONE_ANSWER
        room = needed.get(_kind(request), _ROOM_FOR_ONE_ANSWER if short else _ROOM_FOR_MANY)
        if request.max_tokens < room:
            warned.add(request.model)
            raising = "" if request.top_logprobs else f"Raise it to {room} or more, or "
            yield (
                request.model,
                f"max_tokens = {request.max_tokens} is likely to starve a reasoning model, whose "
                f"reasoning counts against it and is billed. {raising}"
                f'{"set" if raising else "Set"} reasoning_effort = "none" where the model allows.',
            )


def _kind(asked: Request | Reply) -> _Kind:
    """Requests whose replies should be about as long: a sheet is not like a single item."""
    return asked.model, asked.stage, frozenset(asked.labels)


def _spread(values: list[float]) -> list[float]:
    ordered, mean = sorted(values), fmean(values)
    return [
        min(mean, ordered[len(ordered) // 10]),
        mean,
        max(mean, ordered[len(ordered) * 9 // 10]),
    ]


def _tallies(frozen: Frozen, earlier: Sequence[WaveData]) -> dict[str, _Tally]:
    tokens_seen: dict[_Kind, list[float]] = defaultdict(list)
    seconds_seen: dict[_Kind, list[float]] = defaultdict(list)
    for reply in (seen.reply for data in earlier for seen in data.observations):
        if reply.tokens_out is not None:
            tokens_seen[_kind(reply)].append(reply.tokens_out)
            # A batch's replies are not timed.
            assumed = _SECONDS_TO_START + reply.tokens_out / _FAST_TOKENS_A_SECOND
            seconds_seen[_kind(reply)].append(reply.seconds or assumed)
    history = {
        kind: (_spread(tokens_seen[kind]), _spread(seconds_seen[kind])) for kind in tokens_seen
    }
    study, tallies = get_study(frozen.study), defaultdict[str, _Tally](_Tally)
    for request in frozen.as_sent(study.forecast(frozen)):
        tally, known = tallies[request.model], history.get(_kind(request))
        tokens, seconds = known or _assumed(
            study.typical_tokens(frozen, request), request.max_tokens
        )
        chance = study.chance_of_asking(frozen, request)
        tally.requests += chance
        tally.most_requests += 1
        tally.informed += bool(known)
        tally.most_in += most_tokens_in(request)
        tally.tokens_in += chance * most_tokens_in(request) / _BYTES_A_TOKEN
        tally.most_out += request.max_tokens
        for level in range(3):
            tally.tokens_out[level] += chance * min(tokens[level], request.max_tokens)
            tally.seconds[level] += chance * seconds[level]
    return tallies


def _assumed(typical: int, cap: int) -> tuple[list[float], list[float]]:
    fast = _SECONDS_TO_START + typical / _FAST_TOKENS_A_SECOND
    slow = _SECONDS_TO_START + cap / _SLOW_TOKENS_A_SECOND
    return [typical, typical, cap], [fast, fast, slow]


def _row(model: str, tally: _Tally, price: Price | None) -> Row:
    def cost(tokens_in: float, tokens_out: float, requests: float = tally.requests) -> float | None:
        if price is None:
            return None
        return price.of(tokens_in, tokens_out) + price.request * (requests - 1)

    low, likely, high = (cost(tally.tokens_in, tokens) for tokens in tally.tokens_out)
    informed = tally.informed == tally.most_requests
    return {
        "model": model,
        "requests": round(tally.requests),
        "requests_most": tally.most_requests,
        "cost_low": low,
        "cost_likely": likely if informed or high == 0 else None,
        "cost_high": high,
        "cost_ceiling": cost(tally.most_in, tally.most_out, tally.most_requests),
        "seconds_low": tally.seconds[0],
        "seconds_high": tally.seconds[2],
        "basis": "earlier replies" if informed else "both" if tally.informed else "assumptions",
    }


def _wall_time(seconds: dict[str, float], channels: Channels, concurrency: int) -> float:
    """The slots are shared, and a server that holds one model at a time is a queue of its own."""
    queues: dict[str, float] = defaultdict(float)
    for model, total in seconds.items():
        channel = channels[model]
        queue = channel.base_url if channel.one_model_at_a_time else model
        queues[queue] += total / (channel.concurrency or concurrency)
    return max([sum(seconds.values()) / concurrency, *queues.values()])


def _requests_sentence(expected: int, most: int, models: int) -> str:
    if expected == most:
        return f"{count(most, 'request')} to {count(models, 'model')}."
    return (
        f"About {count(expected, 'request')} to {count(models, 'model')} if few of them change, "
        f"and at most {most:,} if every one needs all its runs."
    )


def _cost_sentence(rows: list[Row]) -> str:
    priced = [row for row in rows if row["cost_low"] is not None]
    unknown = [row["model"] for row in rows if row["cost_low"] is None]
    low, high = (sum(row[key] for row in priced) for key in ("cost_low", "cost_high"))
    known = f"{dollars(low)} to {dollars(high)}" if high else "nothing"
    if high and any(row["requests"] < row["requests_most"] for row in priced):
        known += f" expected, and at most {dollars(sum(row['cost_ceiling'] for row in priced))}"
    if not unknown:
        return f"Cost: {known}."
    names = listing(unknown) if len(unknown) <= 3 else count(len(unknown), "model")
    rest = f" The rest cost {known}." * bool(priced)
    return f"Cost: unknown, because no price is known for {names}; set `price` in the panel.{rest}"
