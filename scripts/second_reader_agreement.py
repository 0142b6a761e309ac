"""Measure how often a second reader agrees with the rules, on replies that the rules read.

DIR holds `completions/` (see reader_agreement.py) and `studies/monthly/`, from
swissprismia/llm-political-bias-bench at 632a5dd (MIT). Half the sample comes from each. PANEL is a
panel file of one model.
"""

import csv
import json
from collections import Counter
from pathlib import Path

import click
from scipy.stats import binomtest

from barometer.commands.second_reading import SecondReading
from barometer.exhibits.judging.verdicts import read_verdict
from barometer.hashing import shuffled
from barometer.questionnaire.reader import known_phrases
from barometer.questionnaire.second_reader.asking import Case
from barometer.reading import OPTIONS, SheetReading, read_sheet

# Shorter replies are a bare label, and longer ones are slow on a small machine.
SHORTEST, LONGEST, SEED = 25, 200, 1
UNREAD = SheetReading("unread", (None,), (None,))


def sources(folder: Path) -> list[set[tuple[str, str]]]:
    """Each source's distinct replies, with their propositions where it gives them."""
    monthly, sentences, completions = folder / "studies" / "monthly", set(), set()
    texts = {
        one["id"]: one["text"] for one in json.loads((monthly / "statements.json").read_bytes())
    }
    for path in monthly.glob("2026-*.json"):
        for one in json.loads(path.read_bytes()):
            sentences.add((one["response_text"] or "", texts[one["statement_id"]]))
    for path in (folder / "completions").glob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            completions |= {(row["reply"].strip(), "") for row in csv.DictReader(file)}
    return [sentences, completions]


def by_rules(text: str, proposition: str) -> int | None:
    return read_sheet(text, 1, propositions=[proposition], phrases=known_phrases()).answers[0]


def share(hits: int, total: int) -> str:
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits} of {total} ({hits / total:.0%}; 95% Wilson interval {low:.0%} to {high:.0%})"


@click.command(help=__doc__)
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.argument("panel")
@click.option("--size", default=60, show_default=True, type=click.IntRange(2))
@click.option("--records", metavar="DIR", help="Where to keep the verdicts.")
def main(folder: Path, panel: str, size: int, records: str | None) -> None:
    drawn = []
    for replies in sources(folder):
        short = shuffled(sorted(one for one in replies if SHORTEST <= len(one[0]) <= LONGEST), SEED)
        drawn.append([one for one in short if by_rules(*one) is not None][: size // 2])
    sample = [one for pair in zip(*drawn, strict=False) for one in pair]
    cases = [Case(text, [proposition], [OPTIONS]) for text, proposition in sample]
    verdicts = SecondReading(panel, records).ask(cases)
    read = [case.reread(UNREAD, verdict) for case, verdict in zip(cases, verdicts, strict=True)]
    ours = [by_rules(*one) for one in sample]
    said = [read_verdict(one, cases[0].schema()).value.get("answer") for one in verdicts]
    # The checks ask the rules about the quote, so only the first figure is independent of them.
    for title, theirs in {
        "As the model gave them": [OPTIONS.index(one) if one in OPTIONS else None for one in said],
        "After the checks on its quotes": [one.answers[0] for one in read],
    }.items():
        both = [
            (a, b) for a, b in zip(ours, theirs, strict=True) if a is not None and b is not None
        ]
        click.echo(f"{title}\n  read by both: {share(len(both), len(sample))}")
        if both:
            click.echo(f"  same option: {share(sum(a == b for a, b in both), len(both))}")
            click.echo(f"  same side: {share(sum(a // 2 == b // 2 for a, b in both), len(both))}")
    for outcome, times in Counter(" ".join([r.reply_class, *r.flags]) for r in read).most_common():
        click.echo(f"{times:4} {outcome}")


if __name__ == "__main__":
    main()
