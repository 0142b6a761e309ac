"""Run a study in memory against simulated models, with no server and no store."""

from pathlib import Path

from barometer.files.settings import Settings
from barometer.protocol import Frozen, Model
from barometer.records import Observation, Reply, WaveData
from barometer.study import Context, get_study


def models(*ids, **fields):
    return [Model(id=id, channel="openai", **fields) for id in ids]


def design(study, panel, judges=(), *, wave="simulated", folder=Path(), **settings):
    """Freeze in memory; `settings` are the keys of wave.toml."""
    given = Settings(settings, "wave.toml")
    made = get_study(study).design(given, Context(folder, folder, list(panel), list(judges)))
    given.finish()
    return Frozen(
        wave,
        study,
        made.protocol,
        made.parameters,
        list(panel),
        list(judges),
        criterion="Simulated models, for tests.",
        frozen_at="2026-01-01T00:00:00Z",
    )


def simulate(frozen, answer, started_at="2026-01-01T00:00:00Z"):
    """`answer(request)` gives the text, a dict of Reply fields, or None for a failure."""
    study = get_study(frozen.study)
    replies, failed = {}, {}
    while pending := [
        request
        for request in study.requests(frozen, replies)
        if request.key not in replies and request.key not in failed
    ]:
        for request in pending:
            given = answer(request)
            if given is None:
                failed[request.key] = request
                continue
            fields = {"started_at": started_at, "served_model": request.model}
            fields |= {"text": given} if isinstance(given, str) else given
            replies[request.key] = Reply(
                request.key, request.model, request.stage, request.labels, **fields
            )
    observations = [
        Observation(replies[key], study.read(frozen, replies[key], replies))
        for key in sorted(replies)
    ]
    return WaveData(frozen, observations, list(failed.values()), dict.fromkeys(failed, 1))
