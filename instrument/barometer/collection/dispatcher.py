"""Share the slots among the models, so that a slow, limited or dead one holds up no other."""

import asyncio
import time
from collections.abc import Callable, Iterator
from typing import Any

from barometer.channels.outcome import Action
from barometer.collection.lane import Job, Lane
from barometer.collection.sending import Sender
from barometer.protocol import Request

# How long Ctrl-C waits for replies that cost nothing to ask again.
FREE_GRACE = 5.0
# Slots open this far apart. Requests that start together also end together, and then every
# round waits while the whole batch is handled.
_STAGGER = 0.008
# The journal is synced this long after a reply, by when the next request has gone out.
_SYNC_DELAY = 0.05


class Dispatcher:
    def __init__(
        self, lanes: list[Lane], sender: Sender, concurrency: int, on_progress: Callable[[], None]
    ) -> None:
        self.lanes = lanes
        self.interrupted = False
        self._sender = sender
        self._concurrency = concurrency
        self._on_progress = on_progress
        # Each running task, with the most that it could cost.
        self._tasks: dict[asyncio.Task[Any], float | None] = {}
        self._unloading: set[str] = set()
        self._wake = asyncio.Event()
        self._turn = 0
        self._slots = 0
        self._next_slot = 0.0
        self._sync_due: float | None = None

    @property
    def in_flight(self) -> int:
        return sum(lane.in_flight for lane in self.lanes)

    def interrupt(self, *, hurry: bool = False) -> None:
        """Start nothing more. Wait for paid replies, unless hurried or interrupted twice."""
        if self.interrupted:
            self._drop_tasks()
        elif hurry or not any(self._tasks.values()):
            asyncio.get_running_loop().call_later(FREE_GRACE, self._drop_tasks)
        self.interrupted = True
        self._wake.set()

    async def run(self) -> None:
        """Until every lane is empty, stopped or beyond the budget."""
        try:
            while True:
                now = time.monotonic()
                wakes = []
                if not self.interrupted:
                    self._open_a_slot(now)
                    self._start_what_can_start(now)
                    wakes = [wake for lane in self.lanes if (wake := lane.next_wake(now))]
                    if self._slots < min(len(self._tasks) + 1, self._concurrency):
                        wakes.append(self._next_slot)
                if not self._tasks and not wakes:
                    return
                wakes += [max(self._sync_due, now + _STAGGER)] if self._sync_due else []
                await self._sleep(min(wakes) - now if wakes else None)
                self._reap()
        finally:
            self._drop_tasks()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _sleep(self, seconds: float | None) -> None:
        timer = seconds and asyncio.get_running_loop().call_later(seconds, self._wake.set)
        await self._wake.wait()
        self._wake.clear()
        if timer:
            timer.cancel()

    def _reap(self) -> None:
        for task in [task for task in self._tasks if task.done()]:
            del self._tasks[task]
            self._sync_due = self._sync_due or time.monotonic() + _SYNC_DELAY
            if not task.cancelled():
                task.result()
        if self._sync_due and time.monotonic() >= self._sync_due:
            self._sender.journal.sync()
            self._sync_due = None
        self._on_progress()

    def _drop_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _open_a_slot(self, now: float) -> None:
        if self._slots < self._concurrency and now >= self._next_slot:
            self._slots += 1
            self._next_slot = now + _STAGGER

    def _start_what_can_start(self, now: float) -> None:
        budget, lanes = self._sender.budget, list(self._open_lanes())
        while len(self._tasks) < self._slots:
            # The model with the fewest in flight goes first, so a slow one cannot gather slots.
            for lane in sorted(lanes, key=lambda lane: (lane.in_flight, lane.last_started)):
                if (job := lane.next_job(now)) and self._may_ask(job.request, lane.in_flight):
                    break
            else:
                return
            self._turn += 1
            lane.last_started = self._turn
            lane.take(job)
            budget.hold(job.request.model, ceiling := budget.ceiling(job.request))
            self._spawn(self._ask(lane, job, ceiling), ceiling)

    def _may_ask(self, request: Request, in_flight: int) -> bool:
        budget, model = self._sender.budget, request.model
        return (
            not (in_flight and budget.awaits_first_cost(model))
            and self._sender.starvation.allows(model, in_flight)
            and budget.allows(model, budget.ceiling(request))
        )

    def _open_lanes(self) -> Iterator[Lane]:
        """The lanes that may be asked now: on a server that holds one model, only that one."""
        taken = set(self._unloading)
        for lane in sorted(self.lanes, key=lambda lane: not lane.loaded):
            if not lane.channel.one_model_at_a_time:
                yield lane
                continue
            server, busy = lane.channel.base_url, lane.in_flight or self._can_go_on(lane)
            if server not in taken and (busy or lane.loaded):
                taken.add(server)
                lane.loaded = bool(busy)
                if busy:
                    yield lane
                else:
                    self._unloading.add(server)
                    self._spawn(self._unload(lane), 0.0)

    def _can_go_on(self, lane: Lane) -> bool:
        """A model that is starved, or that the budget has stopped, must give its server up."""
        if not (lane.has_work and self._sender.starvation.allows(lane.channel.model.id)):
            return False
        return self._sender.budget.may_yet_allow((lane.backing_off or lane.fresh)[0].request)

    def _spawn(self, work: Any, ceiling: float | None) -> None:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._wake.set())
        self._tasks[task] = ceiling

    async def _unload(self, lane: Lane) -> None:
        try:
            await lane.channel.unload(self._sender.http)
        finally:
            self._unloading.discard(lane.channel.base_url)

    async def _ask(self, lane: Lane, job: Job, ceiling: float | None) -> None:
        fault = await self._sender.send(lane.channel, job.request, ceiling)
        if fault is None:
            lane.answered()
            return
        lane.failed(job, fault, time.monotonic())
        if fault.action is Action.STOP_ACCOUNT:
            account = lane.channel.base_url, lane.channel.key_name
            for other in self.lanes:
                if (other.channel.base_url, other.channel.key_name) == account:
                    other.stop(fault)
