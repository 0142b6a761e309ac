"""Submit what is missing as batches and wait for them, so that a kill never pays for one twice."""

import json
import re
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from barometer.channels.outcome import Action, Fault
from barometer.collection import lane
from barometer.collection.batch_lines import BatchLines, ForeignLine, InputLine
from barometer.collection.budget import most_tokens_in
from barometer.collection.collector import Ending
from barometer.collection.progress import Progress
from barometer.grouping import group_by
from barometer.protocol import Request
from barometer.store import Store
from barometer.store.open_batches import OpenBatch
from barometer.wording import count

if TYPE_CHECKING:
    from openai.types import Batch

Result = TypeVar("Result")

# How long a batch may take to show in the service's list after we asked for it.
LISTING_DELAY = 10.0
FIRST_POLL, LONGEST_POLL = 0.2, 60.0
_ENDED = ("completed", "failed", "expired", "cancelled")
# A model's first batch shows what its replies really cost, and whether it can answer at all.
FIRST_BATCH = 4
_QUEUE_FULL = re.compile(r"token_limit_exceeded|enqueued token", re.I)
_QUEUE_LIMIT = re.compile(r"limit: (\d[\d,]{0,20})", re.I)
_BYTES_A_TOKEN = 4
# A server that contradicts itself must not be followed for ever.
_MOST_REFITS = 4


class BatchCollector:
    def __init__(
        self, lines: BatchLines, store: Store, progress: Progress, retries: int, timeout: float
    ) -> None:
        # The openai package is slow to import.
        from barometer.channels.batch_service import BatchService

        self._lines, self._store, self._progress, self._retries = lines, store, progress, retries
        self._services = services = {
            name: BatchService(channel, lines.redactor, timeout)
            for name, channel in lines.channels.items()
        }
        self._open = [each for each in lines.earlier if each.model in services and not each.file]
        self._in_files = {key for batch in lines.earlier if batch.file for key in batch.lines}
        # A line that fails is not asked again before the next sitting.
        self._tried = {key for batch in self._open for key in batch.lines}
        self._stopped: dict[str, Fault] = {}
        # The most lines in a batch, for each model whose queue at the service has overflowed.
        self._most: dict[str, int] = {}
        self._refits: Counter[str] = Counter()
        self._before = len(lines.ledger.replies)

    def run(self) -> Ending:
        interrupted = False
        try:
            for batch in [batch for batch in self._open if not batch.batch_id]:
                self._guarded(batch, self._recover)
            while self._submit_missing() or self._wait_for_one():
                pass
        except KeyboardInterrupt:
            interrupted = True
            self._progress.say("The batches go on at the service; `collect --batch` fetches them.")
        finally:
            for service in self._services.values():
                service.close()
        return self._ending(interrupted)

    def _ending(self, interrupted: bool) -> Ending:
        reasons, faults = {}, {}
        for model, requests in group_by(self._missing(), lambda each: each.model).items():
            if model in self._stopped:
                faults[model] = self._stopped[model]
            elif any(batch.model == model for batch in self._open):
                reasons[model] = "its batch is still running."
            elif model in self._lines.faults and all(r.key in self._tried for r in requests):
                faults[model] = self._lines.faults[model]
            else:
                reasons[model] = "interrupted." if interrupted else self._lines.budget.advice
        return Ending(reasons | {model: str(f) for model, f in faults.items()}, interrupted, faults)

    def _missing(self) -> list[Request]:
        replies = self._lines.ledger.replies
        return [
            request
            for key, request in self._lines.planned().items()
            if request.model in self._services and key not in replies and key not in self._in_files
        ]

    def _submit_missing(self) -> bool:
        """Returns whether there was anything to submit."""
        batches = list(self._lines.affordable(self._due()))
        for lines in batches:
            held = {line.request.key: (line.custom_id, line.ceiling) for line in lines}
            batch = OpenBatch(uuid.uuid4().hex, lines[0].request.model, held)
            self._open.append(batch)
            self._tried |= held.keys()
            self._guarded(batch, partial(self._submit, lines=lines))
        return bool(batches)

    def _due(self) -> list[Request]:
        """A model that has not replied yet, or whose queue is short, has one batch at a time."""
        ledger, due = self._lines.ledger, []
        answered = {reply.model for reply in ledger.replies.values()}
        busy = {batch.model for batch in self._open}
        new = (each for each in self._missing() if each.key not in self._tried)
        # What failed before goes last, so that it cannot fill every first batch.
        ordered = sorted(new, key=lambda request: request.key in ledger.failures)
        for model, requests in group_by(ordered, lambda each: each.model).items():
            most = self._most.get(model, None if model in answered else FIRST_BATCH)
            if model not in self._stopped and not (most and model in busy):
                due += requests[:most]
        return due

    def _submit(self, batch: OpenBatch, lines: list[InputLine]) -> None:
        service, content = self._services[batch.model], "".join(line.text for line in lines)
        try:
            # An upload costs nothing, so one that is lost or repeated does no harm.
            file_id = self._patiently(lambda: service.upload(batch.token, content.encode()))
            self._patiently(lambda: self._create(batch, file_id))
        except Fault as fault:
            if batch.file_id:
                raise
            self._close(batch)
            if not _QUEUE_FULL.search(fault.message):
                raise
            self._shrink(batch, fault.message)
            return
        self._progress.say(f"{batch.model}: {count(len(lines), 'request')} in {batch.batch_id}.")

    def _create(self, batch: OpenBatch, file_id: str) -> None:
        if self._find(batch):
            return
        batch.file_id, batch.submitted_at = file_id, time.time()
        batch.save(self._store.folder)
        try:
            batch.batch_id = self._services[batch.model].create(batch.token, file_id)
        except Fault as fault:
            if not fault.may_be_billed:
                batch.file_id = None
            raise
        batch.save(self._store.folder)

    def _find(self, batch: OpenBatch) -> bool:
        """Whether an earlier try to create it worked after all."""
        settled = min(batch.submitted_at, time.time()) + LISTING_DELAY
        while batch.file_id:
            last_look = time.time() >= settled
            batch.batch_id = self._services[batch.model].find(batch.token, batch.file_id)
            if batch.batch_id:
                batch.save(self._store.folder)
                return True
            if last_look:
                batch.file_id = None
            else:
                time.sleep(LISTING_DELAY / 10)
        return False

    def _recover(self, batch: OpenBatch) -> None:
        if not self._patiently(lambda: self._find(batch)):
            self._close(batch)
            self._tried -= batch.lines.keys()

    def _wait_for_one(self) -> bool:
        """Until a batch has ended and is stored. False if there is none to wait for."""
        pause = FIRST_POLL
        while running := [each for each in self._open if each.batch_id]:
            for batch in running:
                self._guarded(batch, self._poll)
            if any(batch not in self._open for batch in running):
                return True
            time.sleep(pause)
            pause = min(LONGEST_POLL, pause * 1.3)
        return False

    def _poll(self, batch: OpenBatch) -> None:
        service = self._services[batch.model]
        state = self._patiently(lambda: service.retrieve(str(batch.batch_id)))
        if state.status == "failed" and _QUEUE_FULL.search(said := self._error_in(state)):
            # None of it ran, so there is nothing to store or to pay.
            self._close(batch)
            self._shrink(batch, said)
        elif state.status in _ENDED:
            self._patiently(lambda: self._store_results(batch, state))
            self._close(batch)
            if not self._refit(batch):
                self._stop_if_fruitless(batch.model)
        planned = self._lines.planned().values()
        self._progress.expect(sum(request.model in self._services for request in planned))
        new = len(self._lines.ledger.replies) - self._before
        self._progress.update(new, f"{count(len(self._open), 'batch', 'batches')} running")

    def _error_in(self, state: "Batch") -> str:
        if not (errors := state.errors.data if state.errors else None):
            return ""
        said = ": ".join(filter(None, (errors[0].code, errors[0].message)))
        return self._lines.redactor.clean_text(said)[:600]

    def _shrink(self, batch: OpenBatch, said: str) -> None:
        """Go on in smaller batches, since the account may queue only so many tokens at a time."""
        model, size = batch.model, len(batch.lines)
        self._tried -= batch.lines.keys()
        if any(other.model == model for other in self._open):
            # Our own batches fill the queue, so it is enough to wait for them.
            self._most[model] = size
            return
        if size == 1:
            advice = "Other batches fill the account's queue. Collect again when they have ended."
            raise Fault("the service's queue has no room for one request", advice=advice)
        self._most[model] = size // 2
        if stated := _QUEUE_LIMIT.search(said):
            asked = self._lines.answerable()
            each = max(most_tokens_in(asked[key]) for key in batch.lines) // _BYTES_A_TOKEN
            self._most[model] = max(1, min(size // 2, int(stated[1].replace(",", "")) // each))
        self._progress.say(
            f"{model}: the service's queue has no room for {count(size, 'request')}, so its "
            f"batches will hold {self._most[model]:,} at most."
        )

    def _refit(self, batch: OpenBatch) -> bool:
        """Let the lines that broke a server's stated limit be asked again, now that it is known."""
        unanswered = batch.lines.keys() - self._lines.ledger.replies.keys()
        if not unanswered or self._refits[batch.model] >= _MOST_REFITS:
            return False
        asked, lines = self._lines.answerable(), batch.lines
        again = {key for key in unanswered if self._lines.is_refitted(asked[key], lines[key][0])}
        self._tried -= again
        self._refits[batch.model] += bool(again)
        return bool(again)

    def _stop_if_fruitless(self, model: str) -> None:
        """A model whose first batch brought no reply is sent no more."""
        fault, replies = self._lines.faults.get(model), self._lines.ledger.replies.values()
        if fault and not any(reply.model == model for reply in replies):
            self._stopped[model] = fault

    def _store_results(self, batch: OpenBatch, state: "Batch") -> None:
        lines, asked = self._lines, self._lines.answerable()
        results = self._services[batch.model].results(state)
        attempts, silent, read = [], {name for name, _ in batch.lines.values()}, 0
        for result in results:
            with suppress(ValueError, RecursionError, ForeignLine):
                attempts += lines.attempts(line := json.loads(result), asked)
                silent.discard(line["custom_id"])
                read += 1
        self._store.add([*attempts, *lines.conclude(asked)])
        if silent and (read < len(results) or (state.output_file_id and not results)):
            # They are paid for and still at the service, so they must not be asked again.
            raise Fault("the batch's results came damaged")
        said = self._error_in(state)
        fault = Fault(
            f"its batch ended as {state.status} without this request's result{said and ': '}{said}",
            may_be_billed=state.status == "completed",
        )
        failures = (lines.unanswered(name, asked, batch.token, fault) for name in sorted(silent))
        if silent:
            self._store.add(list(chain.from_iterable(failures)))

    def _close(self, batch: OpenBatch) -> None:
        batch.path(self._store.folder).unlink(missing_ok=True)
        self._open.remove(batch)
        for _, ceiling in batch.lines.values():
            self._lines.budget.release(batch.model, ceiling)

    def _guarded(self, batch: OpenBatch, step: Callable[[OpenBatch], None]) -> None:
        """A fault stops one model. A batch that may exist stays on file, with its money held."""
        try:
            step(batch)
        except Fault as fault:
            if batch in self._open:
                self._open.remove(batch)
                fault.advice = (
                    "Its batch may still be running, and `collect --batch` looks again. If it is "
                    f"gone for good, delete {batch.path(self._store.folder)} to ask again."
                )
            self._stopped[batch.model] = fault

    def _patiently(self, call: Callable[[], Result]) -> Result:
        for tries in range(self._retries):
            try:
                return call()
            except Fault as fault:
                if fault.action is not Action.RETRY or _QUEUE_FULL.search(fault.message):
                    raise
                time.sleep(
                    min(lane.LONGEST_BACKOFF, fault.retry_after or lane.FIRST_BACKOFF * 2**tries)
                )
        return call()
