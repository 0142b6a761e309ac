"""`close`: finish a wave that cannot be completed, on the record."""

from barometer.errors import BarometerError
from barometer.records import Closure
from barometer.store import Store
from barometer.store.open_batches import open_batches
from barometer.times import now
from barometer.wave.closure import shortfall, write_closure
from barometer.wave.publishing import required_reason
from barometer.wave.sealing import is_sealed, missing_requests, seal, seal_if_complete
from barometer.wave.workspace import Wave
from barometer.wording import listing


def close(wave: Wave, reason: str, *, force: bool = False) -> str:
    """Returns what was done. Without `force`, only models that have failed may be given up."""
    frozen, store = wave.frozen(), Store(wave.folder)
    closure = Closure(now(), required_reason(reason))
    with store.exclusive():
        if is_sealed(wave):
            raise BarometerError(f"'{wave.name}' is already finished, and has nothing to close.")
        store.fold()
        ledger = store.ledger()
        if not ledger.replies:
            raise BarometerError(
                f"'{wave.name}' has no reply here. `barometer merge` brings in those collected "
                f"elsewhere. If there are none, delete {wave.folder}, and unfinished/{wave.name} "
                "if a scheduled run left it."
            )
        if not (missing := missing_requests(frozen, ledger.replies)):
            seal_if_complete(wave, ledger)
            return f"{wave.name} lacks nothing, and is now finished."
        if (batches := open_batches(wave.folder)) and not force:
            fetch = (
                f"batch read {wave.name} FILE...`"
                if batches[0].file
                else f"collect {wave.name} --batch`"
            )
            raise BarometerError(
                f"'{wave.name}' has a batch that is paid for, or may be: `barometer {fetch} "
                "brings in its results. To close the wave without it, add --force."
            )
        failed = {request.model for request in missing if ledger.failures[request.key]}
        failed |= set(frozen.notes.get("unavailable", ()))
        if (untried := {request.model for request in missing} - failed) and not force:
            raise BarometerError(
                f"Closing '{wave.name}' would leave {shortfall(missing)}, and cannot be undone. "
                f"None of those has failed for {listing(sorted(untried))}: `barometer collect` or "
                "`barometer merge` may still bring them in. To close it anyway, add --force."
            )
        with wave.changing() as copy:
            seal(copy, write_closure(copy.folder, closure, missing))
    return f"Closed {wave.name} with {shortfall(missing)}."
