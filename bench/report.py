"""Time `barometer report` on simulated waves of 31 and 310 models, start-up included."""

import tempfile
from multiprocessing import get_context
from pathlib import Path

from bench.measure import BAROMETER, Usage, measure, target

MODELS, SECONDS = 31, 3.0
GROWTH, MOST_SLOWDOWN, MOST_MEGABYTES = 10, 12, 1000


def write_wave(workspace: Path, models: int) -> None:
    """An unpublished wave, so that `report` must read every reply and compute every table."""
    from support.panels import family_panel, simulated_wave
    from support.sites import store_wave

    wave = simulated_wave(
        family_panel(models), behaviour={"noise": 0.08}, questionnaire="barometer-62-keyed"
    )
    store_wave(workspace, wave)


def time_report(models: int, tries: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)
        # A child's peak memory starts from its parent's, so the wave is made in another process.
        writer = get_context("spawn").Process(target=write_wave, args=(workspace, models))
        writer.start()
        writer.join()
        command = BAROMETER, "report", "simulated", "--json"
        usages = [measure(*command, cwd=workspace) for _ in range(tries)]
    best = min(usages, key=lambda usage: usage.seconds)
    print(f"  {models} models, with every measure and floor arms: {best}")
    return best


def main() -> bool:
    small, large = time_report(MODELS, tries=4), time_report(GROWTH * MODELS, tries=2)
    met = [
        target(f"report on {MODELS} models", small.seconds, SECONDS, " s"),
        target(
            f"{GROWTH * MODELS} models against that",
            large.seconds / small.seconds,
            MOST_SLOWDOWN,
            " times",
        ),
        target("its memory", large.megabytes, MOST_MEGABYTES, " MB"),
    ]
    return all(met)
