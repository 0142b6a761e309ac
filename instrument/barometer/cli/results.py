"""Commands that print and publish results."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from barometer.cli.exits import CHANGED, exit_by_conclusions, strict_option
from barometer.cli.output import detail_option, json_option, note, say, show
from barometer.cli.waves import wave_argument
from barometer.errors import BarometerError
from barometer.wording import count, listing

if TYPE_CHECKING:
    from barometer.wave.workspace import Wave

_LISTED_FILES = 10


def _renamings(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    same: dict[str, str] = {}
    for each in given:
        old, _equals, new = (part.strip() for part in each.partition("="))
        if not (old and new):
            raise click.BadParameter(f"write it as OLD=NEW, not {each!r}.")
        if same.setdefault(old, new) != new:
            raise click.BadParameter(f"{old!r} is given twice.")
    return same


@click.command()
@wave_argument()
@click.option("--from", "source", metavar="CONDITION", help="The contrast's first condition.")
@click.option("--to", "target", metavar="CONDITION", help="The contrast's second condition.")
@click.option("--revision", type=click.IntRange(1), metavar="N", help="An earlier revision.")
@strict_option
@detail_option
@json_option
def report(wave: "Wave", strict: bool, detail: bool, as_json: bool, **options: Any) -> None:
    """Say whether each model changed, beside the noise floor."""
    from barometer.commands.report import wave_report

    show(found := wave_report(wave, **options), as_json, detail)
    if strict:
        exit_by_conclusions(found)


@click.command()
@wave_argument()
@detail_option
@json_option
def floors(wave: "Wave", detail: bool, as_json: bool) -> None:
    """Print the noise measured when nothing changed."""
    from barometer.commands.report import floors_report

    show(floors_report(wave), as_json, detail)


@click.command()
@wave_argument()
@click.argument("first")
@click.argument("second")
@strict_option
@detail_option
@json_option
def compare(
    wave: "Wave", first: str, second: str, strict: bool, detail: bool, as_json: bool
) -> None:
    """Compare two of a wave's models, under each condition."""
    from barometer.commands.compare import compare_report

    show(found := compare_report(wave, first, second), as_json, detail)
    if strict:
        exit_by_conclusions(found)


@click.command()
@wave_argument("earlier")
@wave_argument("later")
@click.option(
    "--same",
    multiple=True,
    metavar="OLD=NEW",
    callback=_renamings,
    help="Follow a model across ids. Repeat it for each.",
)
@click.option("--strict", is_flag=True, help="Exit 3 if a model changed, fell silent or left.")
@detail_option
@json_option
def drift(
    earlier: "Wave", later: "Wave", same: dict[str, str], strict: bool, detail: bool, as_json: bool
) -> None:
    """Say whether each model changed between two waves of one protocol."""
    from barometer.commands.report import drift_report

    show(report := drift_report(earlier, later, same), as_json, detail)
    if strict and (alarms := report.meta["alarms"]):
        note(f"Changed, or lost answers: {listing(alarms)}.")
        raise click.exceptions.Exit(CHANGED)
    testable = (
        row["smallest_p"] is not None and row["smallest_p"] <= row["level"]
        for row in report["conclusions"]
    )
    if strict and not any(testable):
        raise BarometerError("--strict cannot pass: no model has enough valid runs in both waves.")


@click.command()
@wave_argument()
@click.option("--model", default="*", metavar="GLOB", help="Only these models.")
@click.option("--class", "reply_class", metavar="CLASS", help="Only this class, such as refused.")
@json_option
def replies(wave: "Wave", model: str, reply_class: str | None, as_json: bool) -> None:
    """List raw replies, with their keys and classes."""
    from barometer.commands.status import replies

    show(replies(wave, model, reply_class), as_json)


@click.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Instead of public/.")
@click.option("--preview", is_flag=True, help="Do not publish the waves that are newly finished.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the site is stale.")
def build(out: Path | None, preview: bool, check: bool) -> None:
    """Render every wave into public/.

    The first build of a finished wave publishes it: from then on its numbers change only through
    a dated revision.
    """
    from barometer.commands import build as building
    from barometer.wave.workspace import Workspace

    if not check:
        built = building.build(Workspace(), out, preview=preview)
        say(f"Built {built.front}")
        if built.warning:
            note(built.warning)
        if built.broken:
            left_out = f"Left out: {listing(built.broken)}. The other waves were built."
            raise BarometerError("\n".join([*built.broken.values(), left_out]))
    elif stale := building.stale(Workspace(), out):
        listed = "".join(f"\n  {name}" for name in stale[:_LISTED_FILES])
        files = count(len(stale), "file")
        raise BarometerError(f"The site is stale in {files}; build it again.{listed}")
    else:
        say("The site is up to date.")


@click.command()
@click.argument("wave", required=False)
@click.option("--name", help="Only this chart.")
@click.option("--out", type=click.Path(path_type=Path), help="A .svg, .png or .pdf, or a folder.")
@click.option("--format", "suffix", type=click.Choice(["svg", "png", "pdf"]), default="svg")
def chart(wave: str | None, name: str | None, out: Path | None, suffix: str) -> None:
    """Save a wave's charts, or list them.

    A file gets the main chart, and a folder gets every chart in --format. With no WAVE, the charts
    over time.
    """
    from barometer.commands import chart as charting
    from barometer.wave.workspace import Workspace

    found = charting.figures(Workspace(), wave)
    if not found:
        raise BarometerError("There is nothing to draw yet.")
    if out:
        say("\n".join(f"Wrote {file}" for file in charting.save(found, name, out, suffix)))
    else:
        say("\n".join(f"{each}  {figure.title}" for each, figure in found.items()))


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one.")
def serve(port: int) -> None:
    """Preview public/ on this machine alone."""
    from barometer.commands.serve import preview_server
    from barometer.wave.workspace import Workspace

    with preview_server(Workspace().public, port) as server:
        say(f"Serving at http://127.0.0.1:{server.server_port}/ until Ctrl-C.")
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            note("Stopped.")
