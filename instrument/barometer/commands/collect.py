"""`collect`: ask for what is missing, within the budget, and keep every attempt."""

import asyncio
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from barometer.collection.budget import Budget, most_tokens_in
from barometer.collection.progress import Progress
from barometer.collection.sending import Sender
from barometer.collection.sitting import Ending, Sitting
from barometer.commands.connecting import Channels, find_prices, grouped, open_channels, open_http
from barometer.errors import BarometerError, suggest
from barometer.protocol import Frozen
from barometer.protocol.panel import Price
from barometer.store import Ledger, Store
from barometer.study import get_study
from barometer.wave.drafting import checked_draft
from barometer.wave.sealing import is_sealed, seal_if_complete
from barometer.wave.workspace import Wave
from barometer.wording import count, dollars, listing

# Seconds after which a sitting's first requests have gone out.
_UNDER_WAY = 1.0


@dataclass(frozen=True)
class Limits:
    concurrency: int = 8
    max_cost: float | None = None
    # Globs; none means every model.
    models: tuple[str, ...] = ()
    retries: int = 6
    timeout: float = 900.0


@dataclass(frozen=True)
class Collected:
    wave: str
    new_replies: int
    ledger: Ledger
    # Requests of the chosen models that have no reply, and why.
    missing: int = 0
    problems: list[str] = field(default_factory=list)
    interrupted: bool = False
    # Whether the whole wave is now finished, chosen models or not.
    sealed: bool = False
    # Whether any missing request has been tried in vain.
    failing: bool = False

    @property
    def summary(self) -> str:
        ledger = self.ledger
        new = count(self.new_replies, "new reply", "new replies")
        parts = [f"{self.wave}: {new}, {len(ledger.replies):,} in all"]
        if failures := ledger.failures.total():
            parts.append(count(failures, "failed attempt"))
        if ledger.charged:
            parts.append(f"{dollars(ledger.charged)} spent")
        if ledger.unpriced:
            parts.append(f"the cost of {count(len(ledger.unpriced), 'attempt')} is unknown")
        if not self.sealed and not self.missing:
            parts.append("other models are still to be asked")
        return "; ".join(parts) + "."

    @property
    def shortfall(self) -> str:
        lines = "".join(f"\n  {problem}" for problem in self.problems)
        gone = f" If a model is gone for good: `barometer close {self.wave} --reason TEXT`."
        return (
            f"{count(self.missing, 'request')} of '{self.wave}' still missing:{lines}\n"
            f"Every reply so far is kept. `barometer collect {self.wave}` resumes."
            f"{gone if self.failing else ''}"
        )


def collect(wave: Wave, limits: Limits) -> Collected:
    current = checked_draft(wave)
    frozen, store = current.frozen, Store(wave.folder)
    everyone = open_channels(current)
    chosen = _chosen(everyone, limits.models)
    with store.exclusive():
        store.fold()
        ledger = store.ledger()
        before = len(ledger.replies)
        if is_sealed(wave):
            return Collected(wave.name, 0, ledger, sealed=True)
        ending = asyncio.run(_sit(frozen, store, ledger, everyone, chosen, limits))
        store.fold()
        sealed = not ending.missing and seal_if_complete(wave, ledger)
    left = Counter(request.model for request in ending.missing)
    problems = grouped((f"{name} ({left[name]:,})", why) for name, why in ending.reasons.items())
    new = len(ledger.replies) - before
    failing = any(ledger.failures[request.key] for request in ending.missing)
    return Collected(
        wave.name, new, ledger, left.total(), problems, ending.interrupted, sealed, failing
    )


def _chosen(channels: Channels, globs: tuple[str, ...]) -> Channels:
    chosen = set() if globs else set(channels)
    for glob in globs:
        matching = {name for name in channels if name == glob or fnmatchcase(name, glob)}
        if not matching:
            raise BarometerError(f"--model '{glob}' matches no model. {suggest(glob, channels)}")
        chosen |= matching
    return {name: channel for name, channel in channels.items() if name in chosen}


async def _sit(
    frozen: Frozen,
    store: Store,
    ledger: Ledger,
    everyone: Channels,
    chosen: Channels,
    limits: Limits,
) -> Ending:
    study = get_study(frozen.study)
    forecast = Counter((each.model, each.web_search) for each in study.forecast(frozen))
    expected = {name: forecast[name, False] + forecast[name, True] for name in chosen}
    searchers = {name for name, searches in forecast if searches and frozen.models[name].can_search}
    done = Counter(reply.model for reply in ledger.replies.values())
    for name, channel in chosen.items():
        if done[name] < expected[name]:
            channel.require_key()
    async with open_http(everyone) as http:
        priced = {*chosen, *(name for name, *_ in ledger.unpriced if name in everyone)}
        prices = await find_prices(
            {name: everyone[name] for name in everyone if name in priced}, http
        )
        budget = _budget(frozen, ledger, prices, searchers, limits.max_cost)
        totals = (sum(tally[name] for name in chosen) for tally in (done, expected))
        with store.appending() as journal, closing(Progress(frozen.wave, *totals)) as progress:
            # Done while replies are awaited, it delays neither the sitting's start nor its end.
            loop = asyncio.get_running_loop()
            loop.call_later(_UNDER_WAY, loop.run_in_executor, None, store.prepare)
            return await Sitting(
                lambda replies: study.requests(frozen, replies),
                chosen,
                Sender(http, journal, ledger, budget, limits.timeout),
                progress,
                concurrency=limits.concurrency,
                retries=limits.retries,
            ).run()


def _budget(
    frozen: Frozen,
    ledger: Ledger,
    prices: dict[str, Price | None],
    searchers: set[str],
    cap: float | None,
) -> Budget:
    budget = Budget(cap, ledger.charged, prices)
    if cap is None:
        return budget
    known = {
        name: price
        for name, price in prices.items()
        if price and (price.request or name not in searchers)
    }
    if unknown := [name for name in prices if name not in known]:
        raise BarometerError(
            f"--max-cost cannot be promised: no price is known for {listing(unknown)}. Give each "
            "one `price = { input = 1.25, output = 10 }` in the panel file, in dollars per million "
            "tokens (0 if it is free; with web search, add `request`). Nothing was sent."
        )
    # What was collected before a price was known still counts.
    planned = get_study(frozen.study).requests(frozen, ledger.replies) if ledger.unpriced else ()
    asked = {request.key: request for request in planned}
    for name, key, tokens_in, tokens_out in ledger.unpriced:
        if request := asked.get(key):
            budget.spent += known[name].of(
                most_tokens_in(request) if tokens_in is None else tokens_in,
                request.max_tokens if tokens_out is None else tokens_out,
            )
    for reply in ledger.replies.values():
        budget.remember(reply.model, reply.cost or 0.0)
    return budget
