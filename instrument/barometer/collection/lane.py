"""One model's queue: what it has still to be asked, when, and whether to give up on it."""

import math
import random
from collections import deque
from dataclasses import dataclass, field

from barometer.channels import Channel
from barometer.channels.outcome import Action, Fault
from barometer.protocol import Request

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 60.0
# A server that asks for a longer wait has shut for the day, and the wave can be resumed.
LONGEST_RETRY_AFTER = 3600.0
# A server that has not answered once is more likely mistyped or off than busy.
_RETRIES_WHEN_NEVER_REACHED = 2
# A few requests that always fail must not keep the rest of the queue waiting.
_FEWEST_BACKING_OFF = 4
_REJECTIONS_IN_A_ROW = 12


@dataclass
class Job:
    request: Request
    tries: int = 0
    not_before: float = 0.0
    # How many replies the lane had when this job first failed.
    replies_before: int = 0


@dataclass
class Lane:
    channel: Channel
    retries: int
    width: int
    fresh: deque[Job] = field(default_factory=deque)
    backing_off: list[Job] = field(default_factory=list)
    in_flight: int = 0
    replies: int = 0
    paused_until: float = 0.0
    last_started: int = 0
    loaded: bool = False
    stopped: bool = False
    # Why the lane stopped, or why its last abandoned request failed.
    fault: Fault | None = None
    _rejections: int = 0
    # How many in flight the server will bear: halved by a rate limit, and slowly regained.
    _tolerated: float = math.inf

    @property
    def has_work(self) -> bool:
        return bool(self.fresh or self.backing_off) and not self.stopped

    def next_job(self, now: float) -> Job | None:
        full = self.in_flight + 1 > min(self.width, self._tolerated)
        if full or not self.has_work or now < self.paused_until:
            return None
        if due := [job for job in self.backing_off if job.not_before <= now]:
            return due[0]
        room = len(self.backing_off) < max(self.width, _FEWEST_BACKING_OFF)
        return self.fresh[0] if self.fresh and room else None

    def next_wake(self, now: float) -> float | None:
        times = [self.paused_until, *(job.not_before for job in self.backing_off)]
        return min((each for each in times if each > now and self.has_work), default=None)

    def take(self, job: Job) -> None:
        if job.tries:
            self.backing_off.remove(job)
        else:
            self.fresh.popleft()
        job.tries += 1
        self.in_flight += 1

    def answered(self) -> None:
        self.in_flight -= 1
        self.replies += 1
        self._rejections = 0
        self._tolerated += 1 / self._tolerated

    def failed(self, job: Job, fault: Fault, now: float) -> None:
        self.in_flight -= 1
        if fault.rate_limited:
            self._tolerated = max(1, min(self._tolerated, self.width) / 2)
            # While its other requests get through, this one is only waiting its turn.
            if self.replies > job.replies_before:
                job.tries = 1
        if job.tries == 1:
            job.replies_before = self.replies
        if fault.action is Action.SKIP:
            self._rejections += 1
            self._abandon(fault, stop=self._rejections >= _REJECTIONS_IN_A_ROW and not self.replies)
        elif fault.action is not Action.RETRY:
            self.stop(fault)
        elif fault.retry_after and fault.retry_after > LONGEST_RETRY_AFTER:
            fault.advice = f"The server asks for a wait of {fault.retry_after / 3600:.1f} hours."
            self.stop(fault)
        elif job.tries > self._retries_for(fault):
            # The model is dead only if nothing else got through in all that time.
            self._abandon(fault, stop=self.replies == job.replies_before)
        else:
            self._back_off(job, fault.retry_after, now)

    def stop(self, fault: Fault) -> None:
        self._abandon(fault, stop=True)

    def _abandon(self, fault: Fault, *, stop: bool) -> None:
        if not self.stopped:
            self.fault, self.stopped = fault, stop

    def _retries_for(self, fault: Fault) -> int:
        never_reached = fault.unreachable and not self.replies
        return min(self.retries, _RETRIES_WHEN_NEVER_REACHED) if never_reached else self.retries

    def _back_off(self, job: Job, retry_after: float | None, now: float) -> None:
        wait = min(LONGEST_BACKOFF, FIRST_BACKOFF * 2 ** (job.tries - 1)) * random.uniform(0.6, 1)
        job.not_before = now + (retry_after or wait)
        if retry_after:
            # The limit is the model's, so its other requests wait too.
            self.paused_until = max(self.paused_until, job.not_before)
        self.backing_off.append(job)
