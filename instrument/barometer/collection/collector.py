"""Ask for what is missing, stage after stage, until nothing more can be asked."""

import asyncio
import signal
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from barometer.channels import Channel
from barometer.channels.outcome import Action, Fault
from barometer.collection.dispatcher import Dispatcher
from barometer.collection.lane import Job, Lane
from barometer.collection.progress import Progress
from barometer.collection.sending import Sender
from barometer.grouping import group_by
from barometer.protocol import Request
from barometer.records import Replies
from barometer.wording import count, dollars

# A model given up for dead is tried once more if the others kept us busy for this long.
SECOND_CHANCE_AFTER = 120.0

Planner = Callable[[Replies], Iterable[Request]]


@dataclass(frozen=True)
class Ending:
    # Why a model still has requests missing, by model id.
    reasons: dict[str, str]
    interrupted: bool
    # The faults behind those reasons. A model that only waits for money or a batch has none.
    faults: dict[str, Fault] = field(default_factory=dict)


class Collector:
    def __init__(
        self,
        planner: Planner,
        channels: Mapping[str, Channel],
        sender: Sender,
        progress: Progress,
        *,
        concurrency: int,
        retries: int,
    ) -> None:
        self._planner = planner
        self._sender = sender
        self._ledger = sender.ledger
        self._progress = progress
        self._lanes = {
            model: Lane(channel, retries, min(concurrency, channel.concurrency or concurrency))
            for model, channel in channels.items()
        }
        self._dispatcher = Dispatcher(
            list(self._lanes.values()), sender, concurrency, self._show_progress
        )
        self._queued: set[str] = set()
        self._stopped_at: dict[str, float] = {}
        self._revived: set[str] = set()

    async def run(self) -> Ending:
        with self._catching_signals():
            missing = self._missing()
            while not self._dispatcher.interrupted and (
                self._queue(missing) or self._revive(missing)
            ):
                await self._dispatcher.run()
                self._sender.keep(self._sender.starvation.conclude(self._unfinished))
                missing = self._missing()
        waiting = {request.model for request in missing}
        faults = {model: fault for model in waiting if (fault := self._fault(model))}
        interrupted, budget = self._dispatcher.interrupted, self._sender.budget
        otherwise = "interrupted." if interrupted or budget.cap is None else budget.advice
        reasons = {model: str(faults.get(model, otherwise)) for model in waiting}
        return Ending(reasons, interrupted, faults)

    def _unfinished(self, apart_from: set[str]) -> set[str]:
        return {request.model for request in self._missing() if request.key not in apart_from}

    def _missing(self) -> list[Request]:
        replies = self._ledger.replies
        planned = group_by(self._planner(replies), lambda request: request.model)
        for model, lane in self._lanes.items():
            lane.channel.expect(planned[model])
        return [each for model in self._lanes for each in planned[model] if each.key not in replies]

    def _queue(self, missing: list[Request]) -> bool:
        new = [request for request in missing if request.key not in self._queued]
        # What failed before goes last, so that it cannot block the rest a second time.
        for request in sorted(new, key=lambda request: request.key in self._ledger.failures):
            self._queued.add(request.key)
            self._lanes[request.model].fresh.append(Job(request))
        return bool(new)

    def _revive(self, missing: list[Request]) -> bool:
        now = time.monotonic()
        rested = {
            model
            for model, since in self._stopped_at.items()
            if now - since > SECOND_CHANCE_AFTER and model not in self._revived
        }
        for model in rested:
            lane = self._lanes[model]
            lane.stopped = False
            lane.fresh.clear()
            lane.backing_off.clear()
        self._revived |= rested
        self._queued -= {request.key for request in missing if request.model in rested}
        return self._queue(missing)

    def _fault(self, model: str) -> Fault | None:
        lane = self._lanes[model]
        return self._sender.starvation.faults.get(model) or (None if lane.has_work else lane.fault)

    def _show_progress(self) -> None:
        for model, lane in self._lanes.items():
            if lane.stopped and lane.fault and lane.fault.action is Action.RETRY:
                self._stopped_at.setdefault(model, time.monotonic())
        spent = self._sender.budget.spent
        self._progress.update(
            sum(lane.replies for lane in self._lanes.values()), dollars(spent) if spent else ""
        )

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        with ExitStack() as handlers:
            for number in (signal.SIGINT, signal.SIGTERM):
                # Windows and threads have no handlers; there Ctrl-C drops the replies in flight.
                with suppress(NotImplementedError, RuntimeError, ValueError):
                    loop.add_signal_handler(number, self._interrupt, number)
                    handlers.callback(loop.remove_signal_handler, number)
            yield

    def _interrupt(self, number: int) -> None:
        if not self._dispatcher.interrupted:
            replies = count(self._dispatcher.in_flight, "reply", "replies")
            self._progress.say(
                f"Stopping. Waiting for {replies} in flight; Ctrl-C again drops them."
            )
        self._dispatcher.interrupt(hurry=number == signal.SIGTERM)
