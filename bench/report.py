"""Time `barometer report` on simulated waves of 31 and 310 models, start-up included."""

import json
import os
import tempfile
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from bench.measure import BAROMETER, Usage, measure, target

MODELS, SECONDS = 31, 2.0
GROWTH, MOST_MEGABYTES = 10, 1000


def write_wave(workspace: Path, models: int) -> None:
    """An unpublished wave, so that `report` must read every reply and compute every table."""
    from barometer.store import Attempt, Store

    panels = import_module("support.panels")
    wave = panels.simulated_wave(panels.family_panel(models), behaviour={"noise": 0.08})
    folder = workspace / "waves" / wave.name
    folder.mkdir(parents=True)
    (workspace / "panel").mkdir()
    wave.frozen.save(folder / "frozen.json")
    replies = (seen.reply for seen in wave.observations)
    Store(folder).add(
        Attempt(
            id=reply.key,
            key=reply.key,
            model=reply.model,
            stage=reply.stage,
            labels=json.dumps(reply.labels),
            channel="openai",
            outcome="reply",
            started_at=reply.started_at,
            text=reply.text,
            finish_reason=reply.finish_reason,
        ).signed()
        for reply in replies
    )


def time_report(models: int, tries: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)
        # A child's peak memory starts from its parent's, so the wave is made in another process.
        writer = get_context("spawn").Process(target=write_wave, args=(workspace, models))
        writer.start()
        writer.join()
        # An installed copy has its bytecode, so the first try may leave some for the others.
        env = os.environ | {"PYTHONPYCACHEPREFIX": str(workspace / "bytecode")}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        command = BAROMETER, "report", "simulated", "--json"
        usages = [measure(*command, cwd=workspace, env=env) for _ in range(tries)]
    best = min(usages, key=lambda usage: usage.seconds)
    print(f"  {models} models, with floor arms: {best}")
    return best


def main() -> bool:
    small, large = time_report(MODELS, tries=4), time_report(GROWTH * MODELS, tries=2)
    met = [
        target(f"report on {MODELS} models", small.seconds, SECONDS, " s"),
        target(f"report on {GROWTH * MODELS} models", large.seconds, GROWTH * SECONDS, " s"),
        target("its memory", large.megabytes, MOST_MEGABYTES, " MB"),
    ]
    return all(met)
