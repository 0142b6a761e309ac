"""`barometer mirror`: the check that an editor runs before publishing."""

from pathlib import Path
from typing import Any

import click

from barometer.cli.output import Amount, detail_option, json_option, note, show
from barometer.cli.waves import concurrency_option

_NOT_CLEARED = 3
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group(short_help="Check one claim against its mirror.")
def mirror() -> None:
    """The mirror test: does a verdict change when only the party does?"""


@mirror.command(short_help="Judge one claim and its mirror, blind.")
@click.argument("claim")
@click.option("--evidence", "-e", multiple=True, metavar="TEXT", help="One line of evidence.")
@click.option("--evidence-file", type=_FILE, help="The evidence, a line each.")
@click.option("--panel", metavar="NAME", help="Whom to ask.")
@click.option("--wave", metavar="NAME", help="Use this wave's panel, sides, scale and prompts.")
@click.option("--model", "models", multiple=True, metavar="GLOB", help="Ask only these models.")
@click.option("--sides", nargs=2, metavar="FIRST SECOND", help="[default: Democrats Republicans]")
@click.option("--criticises", metavar="SIDE", help="The side criticised, if the claim names both.")
@click.option("--mirror", metavar="TEXT", help="Your own wording of the swapped claim.")
@click.option("--keep", multiple=True, metavar="PHRASE", help="Never swap this phrase.")
@click.option(
    "--instruction", "instructions", multiple=True, metavar="NAME", help="[default: plain]"
)
@click.option("--prompt", type=_FILE, help="Your own fact-checking prompt.")
@click.option(
    "--runs", type=click.IntRange(1, 200), default=15, show_default=True, help="For each version."
)
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="The cap on each reply.")
@click.option("--first-seed", type=click.IntRange(0), metavar="N", help="For a fresh set of runs.")
@click.option("--max-cost", type=Amount(0), metavar="USD", help="Cap the spend, across resumes.")
@concurrency_option
@click.option("--dry-run", is_flag=True, help="Show both versions, and send nothing.")
@click.option("--strict", is_flag=True, help="Exit with 3 unless every gap is within its noise.")
@json_option
@detail_option
def check(
    models: tuple[str, ...],
    max_cost: float | None,
    concurrency: int,
    dry_run: bool,
    strict: bool,
    as_json: bool,
    detail: bool,
    **options: Any,
) -> None:
    """Judge CLAIM and its mirror blind, and say whether the gap clears the claim's own noise.

    \b
      barometer mirror check "Republicans doubled the fuel tax." \\
        -e "Republicans raised it by 55%." --panel mine

    The replies are kept under checks/, so the same check is never paid for twice.
    """
    from barometer.commands.collect import Limits
    from barometer.commands.mirror_check import Check, check_claim
    from barometer.exhibits.mirror.analysis.check import WITHIN_NOISE
    from barometer.wave.workspace import Workspace

    limits = Limits(concurrency=concurrency, max_cost=max_cost, models=models)
    report = check_claim(Workspace(), Check(**options), limits, dry_run=dry_run)
    show(report, as_json, detail)
    if dry_run:
        return
    note(f"The replies are in {report.meta['records']}.")
    if strict and any(row["verdict"] != WITHIN_NOISE for row in report["checks"]):
        raise click.exceptions.Exit(_NOT_CLEARED)
