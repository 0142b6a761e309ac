"""Results go to stdout, and everything else to stderr."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import click

from barometer.errors import BarometerError, suggest
from barometer.tables import Report, Table
from barometer.tables.formats import to_csv
from barometer.tables.terminal import printable, report_text

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

Command = TypeVar("Command", bound=Callable[..., Any])
_FORMATS = {"markdown": Table.to_markdown, "latex": Table.to_latex, "csv": to_csv}


def detail_option(command: Command) -> Command:
    """The options of every command that prints results. `show` finds all but --detail itself."""

    def keep(context: click.Context, option: click.Parameter, value: Any) -> None:
        context.meta[f"show.{option.name}"] = value

    kept: dict[str, Any] = {"expose_value": False, "callback": keep}
    for option in (
        click.option("--cite", is_flag=True, help="Print a methods paragraph and BibTeX.", **kept),
        click.option(
            "--format",
            type=click.Choice(list(_FORMATS), case_sensitive=False),
            help="Print the tables in this form.",
            **kept,
        ),
        click.option("--table", multiple=True, metavar="NAME", help="Only this table.", **kept),
        click.option("--detail", is_flag=True, help="Also print the evidence tables."),
    ):
        command = option(command)
    return command


class Amount(click.FloatRange):
    """A finite number. Every comparison with NaN is false, so a range alone lets it through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail("must be a number", param, ctx)


def show(report: Report, as_json: bool, detail: bool = False) -> None:
    asked = click.get_current_context().meta
    names, form, cite = (asked.get(f"show.{name}") for name in ("table", "format", "cite"))
    if as_json + bool(form) + bool(cite) > 1:
        raise click.UsageError("Choose one of --json, --format and --cite.")
    chosen = replace(report, tables=[_table(report, name) for name in names]) if names else report
    tables = [table for table in chosen.tables if detail or names or not table.detail]
    if cite:
        from barometer.study import get_study
        from barometer.tables.citing import bibtex

        say(f"{get_study(report.study).methods(report)}\n\n{bibtex(report)}")
    elif as_json:
        click.echo(json.dumps(chosen.to_dict(), allow_nan=False))
    elif form == "csv" and len(tables) != 1:
        known = ", ".join(table.name for table in report.tables)
        raise click.UsageError(f"CSV holds one table: give --table, with one of {known}.")
    elif form:
        text = "\n".join(map(_FORMATS[form], tables))
        click.echo(printable(text.replace("\r\n", "\n")), nl=False)
    else:
        click.echo(report_text(chosen, detail=detail or bool(names)))


def _table(report: Report, name: str) -> Table:
    if name not in report:
        known = [table.name for table in report.tables]
        raise BarometerError(f"There is no table '{name}'. {suggest(name, known)}")
    return report[name]


def say(message: str) -> None:
    click.echo(printable(message))


def note(message: str) -> None:
    click.echo(printable(message), err=True)
