"""Find the stored wave that a question may go on with, so that no other answers pass for its."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

from barometer.protocol import Frozen
from barometer.store import Store
from barometer.times import now
from barometer.wave.drafting import changes
from barometer.wave.sealing import is_sealed
from barometer.wave.workspace import Wave, Workspace
from barometer.wording import listing

# The pins that say which weights answer.
_IDENTITY = ("digest", "resolves_to")
# A server that shows no digest can swap its model unseen, so its finished answers go stale.
_SHELF_LIFE = timedelta(hours=12)


def earlier_waves(workspace: Workspace, name: str) -> list[Wave]:
    """The frozen waves NAME, NAME-2 and so on, the newest first."""
    matches = (re.fullmatch(rf"{re.escape(name)}(?:-(\d+))?", n) for n in workspace.wave_names())
    numbered = sorted(((int(each[1] or 1), each[0]) for each in matches if each), reverse=True)
    return [wave for _, each in numbered if (wave := Wave(workspace, each)).is_frozen]


def next_wave(workspace: Workspace, name: str) -> Wave:
    wave, number = workspace.new_wave(name), 1
    while wave.is_frozen:
        number += 1
        wave = workspace.new_wave(f"{name}-{number}")
    return wave


def resumable(waves: list[Wave], wanted: Frozen, say: Callable[[str], None]) -> Wave | None:
    """The newest wave with the same design and weights. If there is none, it says why."""
    objections = []
    for wave in waves:
        if not (objection := _objection(wave, wanted)):
            return wave
        objections.append(f"The answers in {wave.folder} are not reused, because {objection}.")
    for each in objections[:1]:
        say(each)
    return None


def unverifiable(frozen: Frozen) -> list[str]:
    """The models whose servers cannot show that the weights are still the same."""
    return [model.label for model in frozen.asked if not model.pins.get("digest")]


def _objection(wave: Wave, wanted: Frozen) -> str | None:
    frozen = wave.frozen()
    if changes(frozen, wanted):
        return "they were asked with other settings"
    if moved := [
        model.label
        for model in frozen.asked
        if any(model.pins.get(key) != wanted.models[model.id].pins.get(key) for key in _IDENTITY)
    ]:
        return f"{listing(moved)} changed since"
    if unverifiable(frozen) and is_sealed(wave) and _age(wave) > _SHELF_LIFE:
        return "the model may have changed since"
    return None


def _age(wave: Wave) -> timedelta:
    """Since its last reply."""
    stamps = (reply.started_at for reply in Store(wave.folder).ledger().replies.values())
    last = max(stamps, default=wave.frozen().frozen_at)
    return datetime.fromisoformat(now()) - datetime.fromisoformat(last)
