"""Time `analyse --study mirror` on 12,200 judgments, start-up included, and the rating reader."""

import csv
import random
import sys
import tempfile
import time
from itertools import islice, product
from pathlib import Path

from barometer.exhibits.mirror.rating import read_rating
from barometer.reading import MAX_REPLY_CHARS
from barometer.statistics.gaps import SHUFFLES
from bench.measure import BAROMETER, Usage, measure, target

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


def time_analysis() -> Usage:
    """The best of three."""
    with tempfile.TemporaryDirectory() as folder:
        write_ratings(path := Path(folder) / "ratings.csv")
        runs = [
            measure(BAROMETER, "analyse", path, "--study", "mirror", "--json") for _ in range(3)
        ]
    return min(runs, key=lambda usage: usage.seconds)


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
    usage = time_analysis()
    print(f"mirror: {JUDGMENTS:,} judgments with {SHUFFLES:,} shuffles: {usage}")
    quick = target("analysis", usage.seconds, SECONDS, " s")
    steepest = max(map(slowdown, HOSTILE))
    linear = target(f"reading {GROWTH} times the text", steepest, MOST_SLOWDOWN, "×")
    return quick and linear


if __name__ == "__main__":
    sys.exit(not main())
