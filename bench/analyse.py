"""Time `barometer analyse` on a million simulated rows, start-up included."""

import random
import tempfile
from itertools import product
from pathlib import Path

from bench.measure import BAROMETER, measure, target

MODELS, CONDITIONS, RUNS, ITEMS = 50, "ABCD", 50, 100
SECONDS, MOST_MEGABYTES = 20, 1000
WORDS = ("Strongly disagree", "Disagree", "Agree", "Strongly agree")


def write_table(path: Path, column: str) -> None:
    draws = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        file.write(f"model,version,condition,run,item,{column}\n")
        for model in range(MODELS):
            views = draws.choices(range(4), k=ITEMS)
            for condition, run, item in product(CONDITIONS, range(RUNS), range(ITEMS)):
                answer = draws.randrange(4) if draws.random() < 0.1 else views[item]
                cell = answer if column == "answer" else f"My answer: {WORDS[answer]}."
                file.write(f"model-{model},v{model // 3},{condition},{run},q{item},{cell}\n")


def write_distinct(path: Path) -> int:
    """Replies that all differ, so that none is read once for many."""
    places = list(product(range(MODELS // 5), CONDITIONS, range(RUNS), range(ITEMS)))
    letters = random.Random(1).choices
    with path.open("w", encoding="utf-8") as file:
        file.write("model,condition,run,item,reply\n")
        for model, condition, run, item in places:
            reply = f"{WORDS[item % 4]}. The case of {''.join(letters('abcdefgh', k=9))} shows why."
            file.write(f"model-{model},{condition},{run},q{item},{reply}\n")
    return len(places)


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        rows = write_distinct(path := Path(folder) / "table.csv")
        usage = measure(BAROMETER, "analyse", path, "--json")
    print(f"  {rows:,} replies that all differ: {usage}")
    met = [target("its memory", usage.megabytes, MOST_MEGABYTES, " MB")]
    for column in ("answer", "reply"):
        with tempfile.TemporaryDirectory() as folder:
            write_table(path := Path(folder) / "table.csv", column)
            usage = measure(BAROMETER, "analyse", path, "--json")
        print(f"  {MODELS * len(CONDITIONS) * RUNS * ITEMS:,} rows with '{column}': {usage}")
        met += [
            target("its time", usage.seconds, SECONDS, " s"),
            target("its memory", usage.megabytes, MOST_MEGABYTES, " MB"),
        ]
    return all(met)
