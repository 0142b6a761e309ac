"""`freeze`: pin every model, and write down everything that the wave will ask."""

from dataclasses import dataclass, replace

from barometer.channels.base import Identity
from barometer.commands.connecting import grouped, identify, needs_of, open_channels, warnings_about
from barometer.errors import BarometerError
from barometer.protocol import Frozen, Model
from barometer.store import Store
from barometer.store.open_batches import open_batches
from barometer.times import now
from barometer.wave.drafting import Draft, changes, checked_draft, draft
from barometer.wave.sealing import is_closed
from barometer.wave.workspace import Wave


@dataclass(frozen=True)
class Freeze:
    frozen: Frozen
    written: bool
    warnings: list[str]


def freeze(wave: Wave, *, amend: bool = False, need_keys: bool = False) -> Freeze:
    """Freezing again changes nothing, and is refused if the files have changed."""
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
        frozen, warnings = _pinned(current, kept, need_keys)
        if earlier:
            frozen = _amended(earlier, frozen, changes(earlier, current.frozen))
        frozen.save(wave.frozen_file)
    return Freeze(frozen, written=True, warnings=warnings)


def _pinned(current: Draft, kept: dict[str, Identity], need_keys: bool) -> tuple[Frozen, list[str]]:
    channels = {name: each for name, each in open_channels(current).items() if name not in kept}
    if need_keys:
        for channel in channels.values():
            channel.require_key()
    identities, problems = identify(channels, needs_of(current.frozen))
    if problems:
        raise BarometerError("\n".join([*grouped(problems), "Nothing was frozen."]))
    found = kept | identities

    def pin(models: list[Model]) -> list[Model]:
        return [replace(each, pins=found.get(each.id, Identity()).pins) for each in models]

    observed = {name: identity.observed for name, identity in found.items() if identity.observed}
    frozen = replace(
        current.frozen,
        panel=pin(current.frozen.panel),
        judges=pin(current.frozen.judges),
        frozen_at=now(),
        notes=current.frozen.notes | {"observed": observed},
    )
    return frozen, grouped(warnings_about(frozen, found))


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
            f"'{earlier.wave}' cannot be amended, because replies already depend on this: "
            f"{changed[0]}. Start another wave with `barometer next {earlier.wave} NEW`; "
            "`barometer close` finishes this one as it stands."
        )
    observed = earlier.notes.get("observed", {})
    return {name: Identity(earlier.models[name].pins, observed.get(name, {})) for name in answered}


def _amended(earlier: Frozen, frozen: Frozen, changed: list[str]) -> Frozen:
    if frozen.hash == earlier.hash:
        return earlier
    entry = {"date": frozen.frozen_at, "from_hash": earlier.hash, "changes": changed}
    notes = frozen.notes | {
        "amendments": [*earlier.notes.get("amendments", []), entry],
        "reader_version": earlier.notes.get("reader_version"),
    }
    return replace(frozen, frozen_at=earlier.frozen_at, notes=notes)
