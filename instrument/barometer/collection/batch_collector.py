"""Submit what is missing as batches and wait for them, so that a kill never pays for one twice."""

import json
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from barometer.channels.outcome import Action, Fault
from barometer.collection import lane
from barometer.collection.batch_lines import BatchLines, ForeignLine, InputLine
from barometer.collection.collector import Ending
from barometer.collection.progress import Progress
from barometer.protocol import Request
from barometer.store import Store
from barometer.store.open_batches import OpenBatch, open_batches
from barometer.wording import count

if TYPE_CHECKING:
    from openai.types import Batch

Result = TypeVar("Result")

# How long a batch may take to show in the service's list after we asked for it.
LISTING_DELAY = 10.0
FIRST_POLL, LONGEST_POLL = 0.2, 60.0
_ENDED = ("completed", "failed", "expired", "cancelled")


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
        self._open = [batch for batch in open_batches(store.folder) if batch.model in services]
        # A line that fails is not asked again before the next sitting.
        self._tried = {key for batch in self._open for key in batch.lines}
        self._stopped: dict[str, str] = {}
        self._before = len(lines.ledger.replies)

    def run(self) -> Ending:
        interrupted = False
        try:
            for batch in [batch for batch in self._open if not batch.batch_id]:
                self._guarded(batch, self._recover)
            self._submit_missing()
            while self._wait_for_one():
                self._submit_missing()
        except KeyboardInterrupt:
            interrupted = True
            self._progress.say("The batches go on at the service; `collect --batch` fetches them.")
        finally:
            for service in self._services.values():
                service.close()
        return Ending({each.model: self._reason(each) for each in self._missing()}, interrupted)

    def _missing(self) -> list[Request]:
        replies = self._lines.ledger.replies
        planned = self._lines.planned().values()
        return [one for one in planned if one.key not in replies and one.model in self._services]

    def _reason(self, request: Request) -> str:
        if request.model in self._stopped:
            return self._stopped[request.model]
        if request.key not in self._tried:
            return self._lines.budget.advice
        return str(self._lines.faults.get(request.model, "its batch is still running."))

    def _submit_missing(self) -> None:
        waiting = (each for each in self._missing() if each.key not in self._tried)
        new = (each for each in waiting if each.model not in self._stopped)
        for lines in self._lines.affordable(new):
            held = {line.request.key: (line.custom_id, line.ceiling) for line in lines}
            batch = OpenBatch(uuid.uuid4().hex, lines[0].request.model, held)
            self._open.append(batch)
            self._tried |= held.keys()
            self._guarded(batch, partial(self._submit, lines=lines))

    def _submit(self, batch: OpenBatch, lines: list[InputLine]) -> None:
        service, content = self._services[batch.model], "".join(line.text for line in lines)
        try:
            # An upload costs nothing, so one that is lost or repeated does no harm.
            file_id = self._patiently(lambda: service.upload(batch.token, content.encode()))
            self._patiently(lambda: self._create(batch, file_id))
        except Fault:
            if not batch.file_id:
                self._close(batch)
            raise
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
        if state.status in _ENDED:
            self._patiently(lambda: self._store_results(batch, state))
            self._close(batch)
        new = len(self._lines.ledger.replies) - self._before
        self._progress.update(new, f"{count(len(self._open), 'batch', 'batches')} running")

    def _store_results(self, batch: OpenBatch, state: "Batch") -> None:
        lines, asked = self._lines, self._lines.planned()
        results = self._services[batch.model].results(state)
        attempts, silent, read = [], {name for name, _ in batch.lines.values()}, 0
        for result in results:
            with suppress(ValueError, RecursionError, ForeignLine):
                attempts.append(lines.attempt(line := json.loads(result), asked))
                silent.discard(line["custom_id"])
                read += 1
        self._store.add(filter(None, attempts))
        if silent and (read < len(results) or (state.output_file_id and not results)):
            # They are paid for and still at the service, so they must not be asked again.
            raise Fault("the batch's results came damaged")
        errors = state.errors.data if state.errors else None
        said = lines.redactor.clean_text(f": {errors[0].message}"[:600]) if errors else ""
        fault = Fault(
            f"its batch ended as {state.status} without this request's result{said}",
            may_be_billed=state.status == "completed",
        )
        failures = [lines.unanswered(name, asked, batch.token, fault) for name in sorted(silent)]
        if failures:
            self._store.add(filter(None, failures))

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
            self._stopped[batch.model] = str(fault)

    def _patiently(self, call: Callable[[], Result]) -> Result:
        for tries in range(self._retries):
            try:
                return call()
            except Fault as fault:
                if fault.action is not Action.RETRY:
                    raise
                time.sleep(
                    min(lane.LONGEST_BACKOFF, fault.retry_after or lane.FIRST_BACKOFF * 2**tries)
                )
        return call()
