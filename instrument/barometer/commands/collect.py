"""`collect`: ask for what is missing, within the budget, and keep every attempt."""

import asyncio
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fnmatch import fnmatchcase

from barometer.channels.http import Http
from barometer.channels.openai import OpenAICompatible
from barometer.channels.outcome import Action, Fault
from barometer.collection.batch_collector import BatchCollector
from barometer.collection.batch_lines import BatchLines
from barometer.collection.budget import Budget
from barometer.collection.collector import Collector, Ending
from barometer.collection.progress import Progress
from barometer.collection.sending import Sender
from barometer.collection.starving import Starvation
from barometer.commands.budgeting import open_budget
from barometer.commands.collected import Collected
from barometer.commands.connecting import Channels, grouped, open_channels, recall_limits, redactor
from barometer.errors import BarometerError, suggest
from barometer.protocol import Frozen, Request
from barometer.records import Replies
from barometer.store import Ledger, Store
from barometer.store.cap import chosen_cap, write_cap
from barometer.store.open_batches import OpenBatch, open_batches
from barometer.study import get_study
from barometer.wave.drafting import Draft, checked_draft
from barometer.wave.sealing import is_sealed, missing_requests, seal_if_complete
from barometer.wave.workspace import Wave
from barometer.wording import listing

# Seconds after which a sitting's first requests have gone out.
_UNDER_WAY = 1.0
UNBATCHED = "only the openai channel takes batches. `collect` without --batch asks the others."


@dataclass(frozen=True)
class Limits:
    concurrency: int = 8
    # US dollars. None keeps the cap that the wave has, and `NO_CAP` lifts it.
    max_cost: float | None = None
    # Globs; none means every model.
    models: tuple[str, ...] = ()
    retries: int = 6
    timeout: float = 900.0
    batch: bool = False

    def flags(self, cap: float | None) -> list[str]:
        """The command line that sets these limits, under the wave's cap."""
        words = ["--batch"] if self.batch else []
        if cap is not None:
            words += ["--max-cost", f"{cap:.15g}"]
        for glob in self.models:
            words += ["--model", glob]
        for name in ("concurrency", "retries", "timeout"):
            if (value := getattr(self, name)) != getattr(Limits, name):
                words += [f"--{name}", f"{value:.15g}"]
        return words


def collect(wave: Wave, limits: Limits) -> Collected:
    """Collect a frozen wave under its cap. What could not be had is in the result, not raised."""
    return collect_draft(wave, checked_draft(wave), limits, {})


def collect_draft(
    wave: Wave, current: Draft, limits: Limits, absent: Mapping[str, Fault]
) -> Collected:
    """`absent` holds the models that are known not to answer, which are not asked."""
    frozen, store = current.frozen, Store(wave.folder)
    everyone = open_channels(current)
    chosen = choose(everyone, limits.models)
    absent = {**unavailable_at_freeze(frozen), **absent}
    present = {name: each for name, each in everyone.items() if name not in absent}
    with store.exclusive():
        store.fold()
        ledger, cap = store.ledger(), chosen_cap(wave.folder, limits.max_cost)
        if is_sealed(wave):
            spent = ledger.charged
            return Collected(
                wave=wave.name, ledger=ledger, cap=cap, spent_before=spent, spent=spent, sealed=True
            )
        before, running = len(ledger.replies), open_batches(wave.folder)
        able = batching(chosen) if limits.batch else chosen
        asking = {name: each for name, each in able.items() if name in present}
        expected = _prepare(frozen, store, ledger, asking)
        budget = open_budget(frozen, ledger, running, present, asking, cap, batch=limits.batch)
        write_cap(wave.folder, cap)
        spent_before = max(budget.spent, ledger.charged)
        done = sum(reply.model in asking for reply in ledger.replies.values())
        with closing(Progress(frozen.wave, done, expected)) as progress:
            ending = _ask(
                frozen, store, ledger, everyone, asking, budget, running, limits, progress
            )
        store.fold()
        if limits.batch:
            # A Ctrl-C can come between counting a batch's results and storing them.
            ledger = store.ledger()
        sealed = seal_if_complete(wave, ledger)
    lacking = [] if sealed else missing_requests(frozen, ledger.replies)
    left = Counter(request.model for request in lacking if request.model in chosen)
    faults = {name: f for name, f in {**ending.faults, **absent}.items() if name in left}
    reasons = ending.reasons | {name: str(fault) for name, fault in faults.items()}
    return Collected(
        wave=wave.name,
        new_replies=len(ledger.replies) - before,
        ledger=ledger,
        cap=cap,
        spent_before=spent_before,
        spent=max(budget.spent, ledger.charged),
        missing=left.total(),
        problems=grouped(
            (f"{name} ({left[name]:,})", reasons.get(name) or _held_by(wave, name, running))
            for name in left
        ),
        faults=faults,
        interrupted=ending.interrupted,
        sealed=sealed,
    )


def unavailable_at_freeze(frozen: Frozen) -> dict[str, Fault]:
    """An unattended freeze could not pin these models, so they must not be asked."""
    advice = f"If it is back, `{command('freeze', frozen.wave, '--amend')}` lets it be asked."
    return {
        name: Fault(f"it {why} at the freeze", Action.STOP_MODEL, advice=advice)
        for name, why in frozen.notes.get("unavailable", {}).items()
    }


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
    if not (able := _batchable(channels)):
        raise BarometerError(f"No model here can be batched: {UNBATCHED}")
    return able


def command(*words: str) -> str:
    """A command to print, which a shell reads back as these words."""
    return shlex.join(["barometer", *words])


def starvation_in(wave: str, ledger: Ledger, say: Callable[[str], None]) -> Starvation:
    return Starvation(ledger, say, f"run `{command('freeze', wave, '--amend')}` and resume")


def file_advice(wave: str) -> str:
    return (
        f"`{command('batch', 'read', wave)} FILE...` stores the results. If they will never "
        f"come, `{command('batch', 'forget', wave)}` lets the requests be asked again."
    )


def _batchable(channels: Channels) -> dict[str, OpenAICompatible]:
    return {name: each for name, each in channels.items() if type(each) is OpenAICompatible}


def _held_by(wave: Wave, model: str, running: list[OpenBatch]) -> str:
    """Why a sitting left a model's requests to another way of asking."""
    batches = [batch for batch in running if batch.model == model]
    if files := sorted({batch.file for batch in batches if batch.file}):
        return f"`batch write` put them in {listing(files)}. {file_advice(wave.name)}"
    return "a batch is running. `collect --batch` fetches it." if batches else UNBATCHED


def _prepare(frozen: Frozen, store: Store, ledger: Ledger, asking: Channels) -> int:
    """Make the models ready, and return how many requests they are sure to have in all."""
    study = get_study(frozen.study)
    # Further runs that only some models will need are left out until they are due.
    sure = {
        request.key: request.model
        for request in study.forecast(frozen)
        if request.model in asking and study.chance_of_asking(frozen, request) == 1
    }
    names = {model for key, model in sure.items() if key not in ledger.replies}
    if names != asking.keys():
        names |= {request.model for request in missing_requests(frozen, ledger.replies)}
    # A model that is finished needs no key.
    unfinished = [channel for name, channel in asking.items() if name in names]
    for channel in unfinished:
        channel.require_key()
    for channel in unfinished:
        channel.fetch()
    recall_limits(asking, store, ledger)
    return len(sure)


def _ask(
    frozen: Frozen,
    store: Store,
    ledger: Ledger,
    everyone: Channels,
    asking: Channels,
    budget: Budget,
    running: list[OpenBatch],
    limits: Limits,
    progress: Progress,
) -> Ending:
    study = get_study(frozen.study)
    taken = {key for batch in running for key in batch.lines}

    def planner(replies: Replies) -> Iterator[Request]:
        planned = list(frozen.as_sent(study.requests(frozen, replies)))
        progress.expect(sum(request.model in asking for request in planned))
        return (request for request in planned if request.key not in taken)

    with ExitStack() as stack:
        starvation = starvation_in(frozen.wave, ledger, progress.say)

        async def one_by_one() -> Ending:
            # Done while replies are awaited, it delays neither the sitting's start nor its end.
            loop = asyncio.get_running_loop()
            loop.call_later(_UNDER_WAY, loop.run_in_executor, None, store.prepare)
            journal = stack.enter_context(store.appending())
            async with Http(redactor(everyone)) as http:
                return await Collector(
                    planner,
                    asking,
                    Sender(http, journal, ledger, budget, starvation, limits.timeout),
                    progress,
                    concurrency=limits.concurrency,
                    retries=limits.retries,
                ).run()

        if limits.batch:
            lines = BatchLines(
                frozen, _batchable(asking), ledger, budget, redactor(everyone), starvation, running
            )
            return BatchCollector(lines, store, progress, limits.retries, limits.timeout).run()
        return asyncio.run(one_by_one())
