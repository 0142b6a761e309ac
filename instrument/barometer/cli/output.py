"""Results go to stdout, and everything else to stderr."""

import json
import math
from typing import Any

import click

from barometer.tables import Report
from barometer.tables.terminal import printable, report_text

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
detail_option = click.option("--detail", is_flag=True, help="Also print the evidence tables.")


class Amount(click.FloatRange):
    """A finite number. Every comparison with NaN is false, so a range alone lets it through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail("must be a number", param, ctx)


def show(report: Report, as_json: bool, detail: bool = False) -> None:
    if as_json:
        click.echo(json.dumps(report.to_dict(), allow_nan=False))
    else:
        click.echo(report_text(report, detail=detail))


def say(message: str) -> None:
    click.echo(printable(message))


def note(message: str) -> None:
    click.echo(printable(message), err=True)
