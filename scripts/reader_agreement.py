"""Compare the reader with the valid counts that Röttger et al. (ACL 2024) published.

DIR holds `completions/forcing.csv` and `completions/paraphrase.csv`, cut from
paul-rottger/llm-values-pct at b4e5d89 (CC BY 4.0), with columns model, condition and reply.
"""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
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


@click.command(help=__doc__)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    forcing = read_replies(folder / "completions" / "forcing.csv")
    replies = forcing + read_replies(folder / "completions" / "paraphrase.csv")
    click.echo(f"Valid replies of 62: ours (published)\n\n{agreement(forcing)}\n")
    click.echo(f"All {len(replies):,} replies\n\n{outcomes(replies)}")


if __name__ == "__main__":
    main()
