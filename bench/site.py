"""Time and weigh `barometer build` on simulated waves of 31 models, up to a year of them."""

import shutil
import tempfile
from pathlib import Path

from bench.measure import BAROMETER, Usage, measure, target
from support.sites import eventful_series, store_wave

MODELS, WAVES = 31, 52
SECONDS_BY_WAVES = {1: 5, 12: 60}
FRONT_KILOBYTES, MEGABYTES_A_WAVE, MOST_SLOWDOWN = 150, 4, 2


def written(folder: Path) -> dict[Path, tuple[int, int]]:
    """Each file's size, and when it was last written."""
    stats = {file: file.stat() for file in folder.rglob("*") if file.is_file()}
    return {file: (stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()}


def rebuilds_in_time(workspace: Path, waves: int) -> bool:
    shutil.rmtree(workspace / "public")
    again = measure(BAROMETER, "build", cwd=workspace)
    return target(f"building {waves} from nothing", again.seconds, SECONDS_BY_WAVES[waves], " s")


def adding_the_newest(workspace: Path) -> Usage:
    """The quickest of three builds, since a ratio of two single timings varies by a fifth."""
    tries = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(workspace, folder, dirs_exist_ok=True)
            tries.append(measure(BAROMETER, "build", cwd=Path(folder)))
    tries.append(measure(BAROMETER, "build", cwd=workspace))
    return min(tries, key=lambda usage: usage.seconds)


def main() -> bool:
    met: list[bool] = []
    adding: dict[int, Usage] = {}
    with tempfile.TemporaryDirectory() as folder:
        workspace, public = Path(folder), Path(folder, "public")
        for number, wave in enumerate(eventful_series(WAVES, MODELS), 1):
            store_wave(workspace, wave, sealed=True)
            if number in (*SECONDS_BY_WAVES, WAVES - 1):
                measure(BAROMETER, "build", cwd=workspace)
            if number in SECONDS_BY_WAVES:
                met.append(rebuilds_in_time(workspace, number))
            if number not in (2, WAVES):
                continue
            before, earlier = written(public), written(public / "waves")
            adding[number] = adding_the_newest(workspace)
            after = written(public)
            grown = sum(s for s, _ in after.values()) - sum(s for s, _ in before.values())
            touched = sum(after.get(file) != was for file, was in earlier.items() if _own(file))
            print(f"  adding wave {number}: {adding[number]}")
            met.append(target("what it adds", grown / 1e6, MEGABYTES_A_WAVE, " MB"))
            met.append(target("earlier waves' files that it touches", touched, 0, ""))
        front = (public / "index.html").stat().st_size / 1000
    slowdown = adding[WAVES].seconds / adding[2].seconds
    met.append(target(f"adding wave {WAVES} against wave 2", slowdown, MOST_SLOWDOWN, " times"))
    return all([*met, target("the front page", front, FRONT_KILOBYTES, " kB")])


def _own(file: Path) -> bool:
    """Not the list of waves."""
    return file.parent.name != "waves"
