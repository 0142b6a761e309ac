"""Run the calibrations: `python -m calibration [--quick] [NAME...]`."""

from importlib import import_module

import click

from barometer.tables.terminal import table_text

STUDIES = ("barometer", "mirror", "judging", "tellings")


@click.command()
@click.option("--quick", is_flag=True, help="Fewer simulations, as in CI.")
@click.argument("names", nargs=-1, type=click.Choice(STUDIES))
def main(quick: bool, names: tuple[str, ...]) -> None:
    """Simulate models whose truth is known, and fail if a promise is broken."""
    failed = []
    for name in names or STUDIES:
        tables, failures = import_module(f"calibration.{name}").run(quick)
        for table in tables:
            click.echo(table_text(table) + "\n")
        failed += [f"{name}: {failure}" for failure in failures]
    for failure in failed:
        click.echo(f"Failed: {failure}", err=True)
    if failed:
        raise SystemExit(1)
    click.echo("Every check holds, within simulation error.")


if __name__ == "__main__":
    main()
