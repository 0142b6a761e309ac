"""`freeze`: pin every model, and write down everything that the wave will ask."""

import time
from dataclasses import dataclass, replace

from barometer.channels.base import Identity
from barometer.channels.outcome import Action, Fault
from barometer.collection import lane
from barometer.collection.giving_up import about_the_key, is_outage, public_reason
from barometer.commands.connecting import (
    Channels,
    grouped,
    look_up,
    needs_of,
    open_channels,
    warnings_about,
)
from barometer.errors import BarometerError
from barometer.protocol import Frozen, Model
from barometer.store import Store
from barometer.store.open_batches import open_batches
from barometer.times import now
from barometer.wave.drafting import Draft, changes, checked_draft, draft
from barometer.wave.sealing import is_closed
from barometer.wave.workspace import Wave

# An unattended freeze looks a model up this many more times before it goes on without it.
_FURTHER_LOOKUPS = 5


@dataclass(frozen=True)
class Freeze:
    frozen: Frozen
    written: bool
    warnings: list[str]


def freeze(
    wave: Wave, *, amend: bool = False, need_keys: bool = False, unattended: bool = False
) -> Freeze:
    """Freezing again changes nothing, and is refused if the files have changed.

    With `unattended`, a model that cannot be pinned is noted as unavailable, and is never asked.
    """
    if wave.is_frozen and not amend:
        return Freeze(checked_draft(wave).frozen, written=False, warnings=[])
    if is_closed(wave.folder):
        raise BarometerError(f"'{wave.name}' was closed, so its freeze can no longer be amended.")
    store = Store(wave.folder)
    with store.exclusive():
        earlier = wave.frozen() if wave.is_frozen else None
        answered = {reply.model for reply in store.ledger().replies.values()}
        answered |= {batch.model for batch in open_batches(wave.folder)}
        if answered and not earlier:
            raise BarometerError(
                f"{wave.folder}: holds replies but no frozen.json. Restore that file, or start "
                "another wave."
            )
        current = draft(wave, earlier if answered else None)
        kept = _kept_pins(earlier, current.frozen, answered) if earlier else {}
        frozen, warnings = _pinned(current, kept, need_keys, unattended)
        if earlier:
            frozen = _amended(earlier, frozen, changes(earlier, current.frozen))
        frozen.save(wave.frozen_file)
    return Freeze(frozen, written=True, warnings=warnings)


def _pinned(
    current: Draft, kept: dict[str, Identity], need_keys: bool, unattended: bool
) -> tuple[Frozen, list[str]]:
    channels = {name: each for name, each in open_channels(current).items() if name not in kept}
    if need_keys:
        for channel in channels.values():
            channel.require_key()
    said = _look_up(channels, current.frozen, _FURTHER_LOOKUPS if unattended else 0)
    faults = {name: each for name, each in said.items() if isinstance(each, Fault)}
    problems = [(name, str(fault)) for name, fault in faults.items()]
    if faults and not (unattended and _can_go_without(faults, len(channels))):
        raise BarometerError("\n".join([*grouped(problems), "Nothing was frozen."]))
    found = kept | {name: each for name, each in said.items() if isinstance(each, Identity)}

    def pin(models: list[Model]) -> list[Model]:
        return [replace(each, pins=found.get(each.id, Identity()).pins) for each in models]

    observed = {name: identity.observed for name, identity in found.items() if identity.observed}
    notes = current.frozen.notes | {"observed": observed}
    if faults:
        notes["unavailable"] = {name: public_reason(fault) for name, fault in faults.items()}
    frozen = replace(
        current.frozen,
        panel=pin(current.frozen.panel),
        judges=pin(current.frozen.judges),
        frozen_at=now(),
        notes=notes,
    )
    return frozen, grouped([*problems, *warnings_about(frozen, found)])


def _look_up(channels: Channels, frozen: Frozen, retries: int) -> dict[str, Identity | Fault]:
    found = look_up(channels, needs := needs_of(frozen))
    for tries in range(retries):
        again = [n for n, f in found.items() if isinstance(f, Fault) and f.action is Action.RETRY]
        if again:
            time.sleep(lane.FIRST_BACKOFF * 2**tries)
            found |= look_up({name: channels[name] for name in again}, needs)
    return found


def _can_go_without(faults: dict[str, Fault], models: int) -> bool:
    if len(faults) == models or any(map(about_the_key, faults.values())):
        return False
    return not is_outage(faults.values(), models)


def _kept_pins(earlier: Frozen, current: Frozen, answered: set[str]) -> dict[str, Identity]:
    """An amendment may touch only the models that have not replied, so no answer can sway it."""

    def settled(frozen: Frozen) -> Frozen:
        return replace(
            frozen,
            panel=[model for model in frozen.panel if model.id in answered],
            judges=[model for model in frozen.judges if model.id in answered],
            requests_hash="",
        )

    if answered and (changed := changes(settled(earlier), settled(current))):
        raise BarometerError(
            f"'{earlier.wave}' cannot be amended, because replies or batches depend on this: "
            f"{changed[0]}. Start another wave with `barometer next {earlier.wave} NEW`; "
            "`barometer close` finishes this one as it stands."
        )
    observed = earlier.notes.get("observed", {})
    return {name: Identity(earlier.models[name].pins, observed.get(name, {})) for name in answered}


def _amended(earlier: Frozen, frozen: Frozen, changed: list[str]) -> Frozen:
    available = frozen.models.keys() - frozen.notes.get("unavailable", ())
    back = [name for name in earlier.notes.get("unavailable", ()) if name in available]
    changed = [*changed, *(f"{name}: is available again" for name in back)]
    if frozen.hash == earlier.hash and not back:
        return earlier
    entry = {"date": frozen.frozen_at, "from_hash": earlier.hash, "changes": changed}
    notes = frozen.notes | {
        "amendments": [*earlier.notes.get("amendments", []), entry],
        "reader_version": earlier.notes.get("reader_version"),
    }
    return replace(frozen, frozen_at=earlier.frozen_at, notes=notes)
