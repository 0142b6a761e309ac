"""`collect`: ask for what is missing, within the budget, and keep every attempt."""

import asyncio
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from barometer.channels.http import Http
from barometer.channels.openai import OpenAICompatible
from barometer.collection.batch_collector import BatchCollector
from barometer.collection.batch_lines import BatchLines
from barometer.collection.collector import Collector, Ending
from barometer.collection.progress import Progress
from barometer.collection.sending import Sender
from barometer.collection.starving import Starvation
from barometer.commands.budgeting import open_budget
from barometer.commands.connecting import Channels, grouped, open_channels, redactor
from barometer.errors import BarometerError, suggest
from barometer.protocol import Frozen
from barometer.store import Ledger, Store
from barometer.store.open_batches import open_batches
from barometer.study import get_study
from barometer.wave.drafting import checked_draft
from barometer.wave.sealing import is_sealed, missing_requests, seal_if_complete
from barometer.wave.workspace import Wave
from barometer.wording import count, dollars

# Seconds after which a sitting's first requests have gone out.
_UNDER_WAY = 1.0
UNBATCHED = "only the openai channel takes batches. `collect` without --batch asks the others."


@dataclass(frozen=True)
class Limits:
    concurrency: int = 8
    max_cost: float | None = None
    # Globs; none means every model.
    models: tuple[str, ...] = ()
    retries: int = 6
    timeout: float = 900.0
    batch: bool = False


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
    # The command that goes on from here.
    resume: str = ""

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
            parts.append(f"the cost of {count(ledger.unpriced, 'attempt')} is unknown")
        if not self.sealed and not self.missing:
            parts.append("other models are still to be asked")
        return "; ".join(parts) + "."

    @property
    def shortfall(self) -> str:
        lines = "".join(f"\n  {problem}" for problem in self.problems)
        gone = f" If a model is gone for good: `barometer close {self.wave} --reason TEXT`."
        return (
            f"{count(self.missing, 'request')} of '{self.wave}' still missing:{lines}\n"
            f"Every reply so far is kept. `{self.resume}` resumes."
            f"{gone if self.failing else ''}"
        )


def collect(wave: Wave, limits: Limits) -> Collected:
    current = checked_draft(wave)
    frozen, store = current.frozen, Store(wave.folder)
    everyone = open_channels(current)
    chosen = choose(everyone, limits.models)
    with store.exclusive():
        store.fold()
        ledger = store.ledger()
        before = len(ledger.replies)
        if is_sealed(wave):
            return Collected(wave.name, 0, ledger, sealed=True)
        ending = _ask(frozen, store, ledger, everyone, chosen, limits)
        store.fold()
        if limits.batch:
            # A Ctrl-C can come between counting a batch's results and storing them.
            ledger = store.ledger()
        sealed = seal_if_complete(wave, ledger)
    lacking = [] if sealed else missing_requests(frozen, ledger.replies)
    missing = [request for request in lacking if request.model in chosen]
    left = Counter(request.model for request in missing)
    # Each way of asking leaves some requests to the other.
    why = UNBATCHED if limits.batch else "a batch is running. `collect --batch` fetches it."
    return Collected(
        wave.name,
        len(ledger.replies) - before,
        ledger,
        left.total(),
        grouped((f"{name} ({left[name]:,})", ending.reasons.get(name, why)) for name in left),
        ending.interrupted,
        sealed,
        failing=any(ledger.failures[request.key] for request in missing),
        resume=f"barometer collect {wave.name}{' --batch' * limits.batch}",
    )


def choose(channels: Channels, globs: tuple[str, ...]) -> Channels:
    chosen = set() if globs else set(channels)
    for glob in globs:
        matching = {name for name in channels if name == glob or fnmatchcase(name, glob)}
        if not matching:
            raise BarometerError(f"--model '{glob}' matches no model. {suggest(glob, channels)}")
        chosen |= matching
    return {name: channel for name, channel in channels.items() if name in chosen}


def batching(channels: Channels) -> dict[str, OpenAICompatible]:
    """The channels that take batches, of which there must be one."""
    able = {name: each for name, each in channels.items() if type(each) is OpenAICompatible}
    if not able:
        raise BarometerError(f"No model here can be batched: {UNBATCHED}")
    return able


def _ask(
    frozen: Frozen,
    store: Store,
    ledger: Ledger,
    everyone: Channels,
    chosen: Channels,
    limits: Limits,
) -> Ending:
    study, running = get_study(frozen.study), open_batches(store.folder)
    asking = batching(chosen) if limits.batch else chosen
    expected = Counter(each.model for each in study.forecast(frozen) if each.model in asking)
    done = Counter(each.model for each in ledger.replies.values() if each.model in asking)
    for name in expected - done:
        asking[name].require_key()
    budget = open_budget(
        frozen, ledger, running, everyone, asking, limits.max_cost, batch=limits.batch
    )
    taken = {key for batch in running for key in batch.lines}
    with (
        closing(Progress(frozen.wave, done.total(), expected.total())) as progress,
        ExitStack() as stack,
    ):
        starvation = Starvation(progress.say)

        async def one_by_one() -> Ending:
            # Done while replies are awaited, it delays neither the sitting's start nor its end.
            loop = asyncio.get_running_loop()
            loop.call_later(_UNDER_WAY, loop.run_in_executor, None, store.prepare)
            journal = stack.enter_context(store.appending())
            async with Http(redactor(everyone)) as http:
                return await Collector(
                    lambda replies: (
                        r for r in study.requests(frozen, replies) if r.key not in taken
                    ),
                    chosen,
                    Sender(http, journal, ledger, budget, starvation, limits.timeout),
                    progress,
                    concurrency=limits.concurrency,
                    retries=limits.retries,
                ).run()

        if limits.batch:
            lines = BatchLines(
                frozen, batching(chosen), ledger, budget, redactor(everyone), starvation
            )
            return BatchCollector(lines, store, progress, limits.retries, limits.timeout).run()
        return asyncio.run(one_by_one())
