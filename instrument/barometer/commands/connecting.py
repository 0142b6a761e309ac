"""Open a wave's channels, and ask their servers the questions that cost nothing."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from barometer.channels import Channel, open_channel
from barometer.channels.base import Identity, Needs
from barometer.channels.http import Http
from barometer.channels.outcome import Fault
from barometer.channels.secrets import Redactor
from barometer.grouping import group_by
from barometer.protocol import Frozen, Request
from barometer.protocol.panel import Price, one_model
from barometer.store import Ledger, Store
from barometer.store.ledger import LEDGER_COLUMNS
from barometer.study import get_study
from barometer.wave.drafting import Draft
from barometer.wording import listing

Channels = Mapping[str, Channel]
# A model's id, and what is wrong with it.
Problem = tuple[str, str]

# Generous for English, and about right for other scripts. An overflow is an error, never a cut.
_BYTES_A_TOKEN = 2
_CHAT_MARKUP_TOKENS = 128


def open_channels(draft: Draft) -> dict[str, Channel]:
    models = draft.frozen.models
    return {name: open_channel(model, draft.connections[name]) for name, model in models.items()}


def redactor(channels: Channels) -> Redactor:
    return Redactor(secret for channel in channels.values() for secret in channel.secrets)


def recall_limits(channels: Channels, store: Store, ledger: Ledger) -> None:
    """Tell each channel the limits that its server stated in earlier errors, oldest first."""
    if not ledger.failures:
        return
    failed = (each for each in store.attempts(LEDGER_COLUMNS) if each.error)
    in_order = sorted(failed, key=lambda each: each.started_at)
    for model, error in dict.fromkeys((each.model, each.error or "") for each in in_order):
        if model in channels:
            channels[model].heed(error)


def find_prices(channels: Channels, *, offline: bool) -> dict[str, Price | None]:
    prices = {name: channel.known_price for name, channel in channels.items()}
    unknown = [name for name in prices if not (prices[name] or offline)]

    async def listed() -> list[Price | None]:
        async with Http(redactor(channels)) as http:
            return await asyncio.gather(*(channels[name].listed_price(http) for name in unknown))

    return prices | dict(zip(unknown, asyncio.run(listed()), strict=True))


def needs_of(frozen: Frozen) -> dict[str, Needs]:
    return needs_for(frozen.as_sent(get_study(frozen.study).forecast(frozen)))


def needs_for(requests: Iterable[Request]) -> dict[str, Needs]:
    needs: dict[str, Needs] = defaultdict(Needs)
    for request in requests:
        size = len(f"{request.system or ''}{request.prompt}".encode()) // _BYTES_A_TOKEN
        so_far = needs[request.model]
        needs[request.model] = Needs(
            max(so_far.context_tokens, size + _CHAT_MARKUP_TOKENS + request.max_tokens),
            max(so_far.max_tokens, request.max_tokens),
            schema=so_far.schema or request.schema is not None,
            probabilities=so_far.probabilities or bool(request.top_logprobs),
            bare=so_far.bare or request.system is None,
        )
    return needs


def identify(
    channels: Channels, needs: Mapping[str, Needs]
) -> tuple[dict[str, Identity], list[Problem]]:
    """What the servers say of each model, and why the others cannot be asked."""
    found = look_up(channels, needs)
    return (
        {name: each for name, each in found.items() if isinstance(each, Identity)},
        [(name, str(each)) for name, each in found.items() if isinstance(each, Fault)],
    )


def look_up(channels: Channels, needs: Mapping[str, Needs]) -> dict[str, Identity | Fault]:
    async def one(http: Http, loading: asyncio.Lock, name: str) -> Identity | Fault:
        try:
            async with loading if channels[name].one_model_at_a_time else asyncio.Lock():
                return await channels[name].identify(http, needs[name])
        except Fault as fault:
            return fault

    async def everyone() -> list[Identity | Fault]:
        async with Http(redactor(channels)) as http:
            loading = asyncio.Lock()
            return await asyncio.gather(*(one(http, loading, name) for name in channels))

    return dict(zip(channels, asyncio.run(everyone()), strict=True))


def warnings_about(frozen: Frozen, found: Mapping[str, Identity]) -> Iterator[Problem]:
    yield from ((name, text) for name, each in found.items() for text in each.warnings)
    models = [replace(each, pins=found[each.id].pins) for each in frozen.asked if each.id in found]
    for first, second in combinations(models, 2):
        # To compare a model with itself is a fair test, and no mistake.
        compared = {first.id, second.id} == {*frozen.parameters.get("between", ())}
        if one_model(first, second) and not compared:
            yield (
                f"{first.id} and {second.id}",
                "these ids resolve to one model, so they form no floor pair. Retire one, or it "
                "is paid for and counted twice.",
            )


def grouped(problems: Iterable[Problem]) -> list[str]:
    """One line for each problem, however many models share it."""
    shared = group_by(problems, lambda each: each[1])
    return [f"{listing(name for name, _ in each)}: {text}" for text, each in shared.items()]
