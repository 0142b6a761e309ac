"""Time `barometer report` on simulated waves of 31 and 310 models, start-up included."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

MODELS, SECONDS = 31, 2.0
GROWTH, MOST_MEGABYTES = 10, 1000
TRIES = 4


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_wave(workspace: Path, models: int) -> None:
    """An unpublished wave, so that `report` must read every reply and compute every table."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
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


def time_report(workspace: Path, models: int) -> Timing:
    command = [str(Path(sys.executable).with_name("barometer")), "report", "simulated", "--json"]
    # An installed copy has its bytecode, so the first try may leave some for the others.
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(workspace / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile() as printed:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=workspace, env=environment, stdout=printed)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        printed.seek(0)
        if status or sum(row["p"] is not None for row in json.load(printed)["movements"]) != models:
            raise RuntimeError("the report failed, or did not test every model")
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def measure(models: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so the wave is made in another process.
        writer = get_context("spawn").Process(target=write_wave, args=(Path(folder), models))
        writer.start()
        writer.join()
        best = min(time_report(Path(folder), models) for _ in range(TRIES))
    print(
        f"report: {models} models in {best.seconds:.2f} s ({best.cpu_seconds:.2f} s CPU), "
        f"{best.megabytes:.0f} MB"
    )
    return best


def main() -> bool:
    small, large = measure(MODELS), measure(GROWTH * MODELS)
    print(f"report: targets are {SECONDS} s, then {GROWTH * SECONDS} s under {MOST_MEGABYTES} MB")
    quick = small.seconds <= SECONDS and large.seconds <= GROWTH * SECONDS
    return quick and large.megabytes < MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(not main())
