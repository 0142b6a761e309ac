"""`run --unattended`: go on without the models that are lost, and record why."""

from dataclasses import replace

from barometer.channels.outcome import Action, Fault
from barometer.collection.giving_up import are_lost, public_reason
from barometer.commands.close import close
from barometer.commands.collect import Limits, collect_draft
from barometer.commands.collected import Collected
from barometer.commands.connecting import find_prices, look_up, needs_of, open_channels
from barometer.commands.freeze import freeze
from barometer.errors import BarometerError
from barometer.protocol.panel import Connection
from barometer.store import Store
from barometer.store.cap import chosen_cap
from barometer.store.ledger import LEDGER_COLUMNS
from barometer.store.open_batches import open_batches
from barometer.wave.drafting import Draft, changes, draft, requests_hash
from barometer.wave.sealing import is_sealed, missing_requests
from barometer.wave.workspace import Wave

_LEFT = Fault("was taken off the panel", Action.STOP_MODEL)


def collect_unattended(wave: Wave, limits: Limits) -> tuple[Collected, str | None]:
    """Collect a frozen wave. If only lost models keep it open, close it, and return the reason."""
    _amend_if_unanswered(wave)
    current, absent = _as_frozen(wave)
    if chosen_cap(wave.folder, limits.max_cost) is not None and not is_sealed(wave):
        absent |= _delisted(current, absent)
    result = collect_draft(wave, current, limits, absent)
    if result.sealed or result.interrupted or open_batches(wave.folder):
        return result, None
    missing = missing_requests(current.frozen, result.ledger.replies)
    if {request.model for request in missing} != result.faults.keys():
        return result, None
    attempts = Store(wave.folder).attempts(LEDGER_COLUMNS)
    if not are_lost(result.faults, open_channels(current), attempts, missing):
        return result, None
    frozen = current.frozen
    why = {
        name: _LEFT.message if f is _LEFT else public_reason(f) for name, f in result.faults.items()
    }
    why |= frozen.notes.get("unavailable", {})
    lost = " ".join(f"{frozen.models[name].label} {why[name]}." for name in sorted(result.faults))
    close(wave, reason := f"Closed by an unattended run. {lost}", force=True)
    return replace(result, missing=0, sealed=True), reason


def _amend_if_unanswered(wave: Wave) -> None:
    """A wave that no model has answered follows today's files, which may hold the remedy."""
    if Store(wave.folder).ledger().replies or open_batches(wave.folder):
        return
    frozen = wave.frozen()
    if changes(frozen, draft(wave, frozen).frozen):
        freeze(wave, amend=True, need_keys=True, unattended=True)


def _as_frozen(wave: Wave) -> tuple[Draft, dict[str, Fault]]:
    """The wave as it was frozen, and the models that have left its panel since.

    A scheduled wave can stay open while the panel is edited for the next one. Those edits must
    not stop it, so today's files give only the addresses, keys and prices.
    """
    frozen = wave.frozen()
    today = draft(wave, frozen)
    if requests_hash(frozen) != frozen.requests_hash:
        raise BarometerError(
            f"'{wave.name}' cannot be resumed: {changes(frozen, today.frozen)[0]}. Resume it with "
            "the release that froze it, or finish it with `barometer close`."
        )
    listed = {name: model.channel for name, model in today.frozen.models.items()}
    left = {name: _LEFT for name, each in frozen.models.items() if listed.get(name) != each.channel}
    return Draft(frozen, today.connections | dict.fromkeys(left, Connection())), left


def _delisted(current: Draft, absent: dict[str, Fault]) -> dict[str, Fault]:
    """A model that was withdrawn after the freeze has no price, which must not stop the others."""
    skipped = {*absent, *current.frozen.notes.get("unavailable", ())}
    channels = {name: each for name, each in open_channels(current).items() if name not in skipped}
    prices = find_prices(channels, offline=False)
    if not (unpriced := {name: each for name, each in channels.items() if not prices[name]}):
        return {}
    found = look_up(unpriced, needs_of(current.frozen))
    return {name: each for name, each in found.items() if isinstance(each, Fault)}
