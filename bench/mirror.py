"""Time `analyse --study mirror` on 12,200 judgments, start-up included, and the rating reader."""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import islice, product
from pathlib import Path

from barometer.reading import MAX_REPLY_CHARS
from barometer.studies.mirror.rating import read_rating

JUDGMENTS, SECONDS = 12_200, 3.0
RUNS = {"plain": 15, "charitable": 15, "mirror-question": 15, "debate": 3, "restricted-debate": 3}
CLAIMS = 38
GROWTH, MOST_SLOWDOWN = 10, 25
HOSTILE = (" ", "\n", "Rating: Supported {}\n", "Claim A {}: ", 'claim "{} ', "<{} ", "rating {}. ")


def write_ratings(path: Path) -> None:
    """Simulated ratings, in the shape of a study of 38 claims."""
    draw = random.Random(1)
    rows = (
        (
            f"simulated-{model}",
            name,
            claim,
            side,
            run,
            draw.randrange(5),
            claim // 2,
            "ab"[claim % 2],
        )
        for model, name, claim, side in product(range(9), RUNS, range(CLAIMS), "ab")
        for run in range(RUNS[name])
    )
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["model", "instruction", "claim", "side", "run", "rating", "pair", "usual_target"]
        )
        writer.writerows(islice(rows, JUDGMENTS))


def time_analysis() -> tuple[float, float, int]:
    """The best of three: wall seconds and CPU seconds, and the shuffles that the report used."""
    timings = []
    with tempfile.TemporaryDirectory() as folder:
        write_ratings(path := Path(folder) / "ratings.csv")
        command = [str(Path(sys.executable).with_name("barometer")), "analyse", str(path)]
        for _ in range(3):
            wall, cpu = time.perf_counter(), _children_cpu()
            output = subprocess.check_output([*command, "--study", "mirror", "--json"])
            timings.append((time.perf_counter() - wall, _children_cpu() - cpu))
    report = json.loads(output)
    assert sum(row["judgments"] for row in report["unrated"]) == JUDGMENTS
    return *min(timings), report["meta"]["shuffles"]


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def slowdown(unit: str) -> float:
    """How many times longer the reader takes on a text ten times as long."""
    seconds = []
    for size in (MAX_REPLY_CHARS // GROWTH, MAX_REPLY_CHARS):
        text = ("Rating: Supported\n" + "".join(map(unit.format, range(size))))[: size - 1] + "."
        start = time.process_time()
        read_rating(text, claims=2)
        read_rating(text)
        seconds.append(time.process_time() - start)
    return seconds[1] / max(seconds[0], 0.004)


def main() -> bool:
    wall, cpu, shuffles = time_analysis()
    print(
        f"mirror: {JUDGMENTS:,} judgments with {shuffles:,} shuffles in {wall:.2f} s, "
        f"{cpu:.2f} s CPU (target {SECONDS} s)"
    )
    steepest = max(map(slowdown, HOSTILE))
    print(
        f"mirror: reading {GROWTH} times the text takes at most {steepest:.1f} times as long "
        f"(target {MOST_SLOWDOWN})"
    )
    return wall <= SECONDS and steepest <= MOST_SLOWDOWN


if __name__ == "__main__":
    sys.exit(not main())
