"""`--strict`, which lets a script act on a report's conclusions."""

import click

from barometer.commands.exit_codes import CHANGED, exit_code
from barometer.tables import Report

__all__ = ["CHANGED", "exit_by_conclusions", "strict_option"]

strict_option = click.option(
    "--strict", is_flag=True, help="Exit 3 on a change, and 4 if that is unsettled."
)


def exit_by_conclusions(report: Report) -> None:
    if code := exit_code(report):
        raise click.exceptions.Exit(code)
