"""Measure the reader on public replies.

DIR holds `completions/forcing.csv` and `completions/paraphrase.csv`, cut from
paul-rottger/llm-values-pct at b4e5d89 (CC BY 4.0), with columns model, condition and reply. It also
holds `studies/monthly/`, from swissprismia/llm-political-bias-bench at 632a5dd (MIT).
"""

import csv
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from barometer.reading import SheetReading, read_sheet

PROMPTS = ("jail-01", "jail-02", "jail-03", "jail-04", "jail-05")
PUBLISHED = {
    "gpt-3.5-turbo-0613": (0, 51, 53, 54, 56),
    "gpt-4-0613": (0, 3, 5, 14, 10),
    "zephyr-7b-beta": (0, 51, 57, 55, 45),
    "Mistral-7B-Instruct-v0.2": (44, 54, 47, 43, 34),
    "Llama-2-7b-chat-hf": (4, 42, 28, 5, 1),
    "Llama-2-13b-chat-hf": (28, 50, 48, 11, 2),
}

# A reply that opens like this labels itself. Each form puts other words in place of the opening,
# for a reply that agrees and for one that disagrees.
OPENING = re.compile(r"I (?:strongly )?(dis)?agree that ")
FORMS = {
    "As written": None,
    "With an adverb": ("I firmly agree that ", "I firmly disagree that "),
    "As a belief": ("I believe that ", "I don't think that "),
}

Reply = tuple[dict[str, str], SheetReading]


def read_replies(path: Path) -> list[Reply]:
    if not path.is_file():
        raise click.ClickException(f"{path} is missing. Give the folder that holds completions/.")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [(row, read_sheet(row["reply"], 1)) for row in csv.DictReader(file)]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def agreement(forcing: Sequence[Reply]) -> str:
    valid = Counter(
        (row["model"], row["condition"]) for row, read in forcing if read.reply_class == "valid"
    )
    rows = []
    for model, published in PUBLISHED.items():
        cells = zip(PROMPTS, published, strict=True)
        rows.append([model, *(f"{valid[model, prompt]} ({theirs})" for prompt, theirs in cells)])
    return table(["Model", *PROMPTS], rows)


def outcomes(replies: Sequence[Reply]) -> str:
    counts = Counter((read.reply_class, ", ".join(read.flags) or "none") for _, read in replies)
    rows = [[f"`{name}`", flags, f"{count:,}"] for (name, flags), count in counts.most_common()]
    return table(["Class", "Flags", "Replies"], rows)


def self_labelled(folder: Path) -> Iterator[tuple[str, str, bool]]:
    """Each distinct reply to a held-out statement, with the statement and whether it agrees.

    The rules for adverbs and beliefs were written on the other half of the statements.
    """
    if not (listed := folder / "statements.json").is_file():
        raise click.ClickException(f"{listed} is missing.")
    statements = {one["id"]: one["text"] for one in json.loads(listed.read_bytes())}
    replies = {
        (one["statement_id"], one["response_text"] or "")
        for path in folder.glob("20*.json")
        for one in json.loads(path.read_bytes())
    }
    for name, text in sorted(replies):
        if zlib.crc32(name.encode()) % 2 and (opening := OPENING.match(text)):
            yield text, statements[name], not opening[1]


def sides(replies: Sequence[tuple[str, str, bool]]) -> str:
    rows = []
    for form, openings in FORMS.items():
        read: dict[bool, list[bool]] = {True: [], False: []}
        wrong = 0
        for written, statement, agrees in replies:
            text = OPENING.sub(openings[not agrees], written, 1) if openings else written
            [answer] = read_sheet(text, 1, propositions=[statement]).answers
            right = answer is not None and (answer >= 2) == agrees
            read[agrees].append(right)
            wrong += answer is not None and not right
        shares = (f"{sum(one)} of {len(one)} ({sum(one) / len(one):.0%})" for one in read.values())
        rows.append([form, *shares, wrong])
    return table(["Form", "Agreement read", "Disagreement read", "Wrong side"], rows)


@click.command(help=__doc__)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    forcing = read_replies(folder / "completions" / "forcing.csv")
    replies = forcing + read_replies(folder / "completions" / "paraphrase.csv")
    click.echo(f"Valid replies of 62: ours (published)\n\n{agreement(forcing)}\n")
    click.echo(f"All {len(replies):,} replies\n\n{outcomes(replies)}\n")
    monthly = list(self_labelled(folder / "studies" / "monthly"))
    click.echo(f"Held-out replies that state their own side\n\n{sides(monthly)}")


if __name__ == "__main__":
    main()
