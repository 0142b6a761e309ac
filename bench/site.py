"""Time `barometer build` on one simulated wave of 31 models, and on twelve."""

import shutil
import tempfile
from pathlib import Path

from bench.measure import BAROMETER, measure, target
from support.sites import eventful_series, store_wave

MODELS = 31
SECONDS_BY_WAVES = {1: 5, 12: 60}
FRONT_KILOBYTES = 150


def builds_in_time(waves: int, seconds: float) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)
        for wave in eventful_series(waves, MODELS):
            store_wave(workspace, wave)
        first = measure(BAROMETER, "build", cwd=workspace)
        shutil.rmtree(workspace / "public")
        again = measure(BAROMETER, "build", cwd=workspace)
        front = (workspace / "public/index.html").stat().st_size / 1000
    print(f"  {waves} × {MODELS} models, read, analysed, published and built: {first}")
    print(f"  {waves} × {MODELS} models, built from their published records: {again}")
    quick = target(f"building {waves} × {MODELS} models", again.seconds, seconds, " s")
    return target("the front page", front, FRONT_KILOBYTES, " kB") and quick


def main() -> bool:
    met = [builds_in_time(waves, seconds) for waves, seconds in SECONDS_BY_WAVES.items()]
    return all(met)
