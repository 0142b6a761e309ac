"""Commands that ask the models."""

import math
import textwrap
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from barometer.cli.output import Amount, json_option, note, say, show
from barometer.errors import BarometerError, NothingToAsk
from barometer.wording import count

if TYPE_CHECKING:
    from barometer.commands.collected import Collected
    from barometer.wave.workspace import Wave

INTERRUPTED, _ALARMED = 130, 3


class Cap(Amount):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return math.inf if str(value).lower() == "none" else super().convert(value, param, ctx)


concurrency_option = click.option(
    "--concurrency",
    type=click.IntRange(1, 1000),
    default=8,
    show_default=True,
    metavar="N",
    help="Requests in flight, over all models.",
)
_cap_option = click.option(
    "--max-cost",
    type=Cap(0),
    metavar="USD",
    help="Cap the wave's spend. The wave keeps it until you give another, or none.",
)
_model_option = click.option(
    "--model", "models", multiple=True, metavar="GLOB", help="Ask only these models."
)


def _open_wave(_context: click.Context, _parameter: click.Parameter, name: str | None) -> Any:
    from barometer.wave.workspace import Workspace

    return None if name is None else Workspace().wave(name)


def wave_argument(name: str = "wave", *, required: bool = True) -> Callable[[Any], Any]:
    return click.argument(name, callback=_open_wave, required=required)


def _collection_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        concurrency_option,
        _cap_option,
        _model_option,
        click.option("--batch", is_flag=True, help="Ask through OpenAI's batch protocol."),
        click.option(
            "--retries",
            type=click.IntRange(0, 100),
            default=6,
            show_default=True,
            metavar="N",
            help="Further tries after a transport fault.",
        ),
        click.option(
            "--timeout",
            type=Amount(0, min_open=True),
            default=900,
            show_default=True,
            metavar="SECONDS",
            help="The deadline for one whole request.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@wave_argument()
@concurrency_option
@click.option("--pilot", "pilots", multiple=True, metavar="WAVE", help="Learn from this wave.")
@click.option("--detect", type=click.IntRange(1), metavar="N", help="The movement to plan for.")
@click.option("--offline", is_flag=True, help="Ask no server about its models or prices.")
@json_option
def plan(wave: "Wave", as_json: bool, **options: Any) -> None:
    """Estimate requests, cost, time and what can be detected.

    It spends nothing, and lists every problem with the panel's models.
    Without --pilot it learns from the latest waves that share a model.
    """
    from barometer.commands import plan as planning

    show(planning.plan(wave, **options), as_json)


@click.command()
@wave_argument()
@click.option("--amend", is_flag=True, help="Mend a mistake that no reply depends on yet.")
def freeze(wave: "Wave", amend: bool) -> None:
    """Fix every prompt, parameter and model identity."""
    say(_freeze(wave, amend=amend))


@click.command()
@wave_argument()
@_collection_options
def collect(wave: "Wave", **limits: Any) -> None:
    """Ask for what is missing. Safe to stop and to resume.

    Exits 0 only when nothing is missing for the models asked.
    """
    result = _collect(wave, limits, "collect")
    say(result.summary)
    _fail_if_overspent(result)


@click.group()
def batch() -> None:
    """Write requests as batch files, and read the results."""


@batch.command("write")
@wave_argument()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_cap_option
@_model_option
def write_batch(wave: "Wave", folder: Path, **options: Any) -> None:
    """Write what is missing as OpenAI batch JSON Lines, one file a model."""
    from barometer.commands.batch import write

    files = write(wave, folder, say=note, **options)
    for path, requests in files.items():
        say(f"{path}: {count(requests, 'request')}")
    note(
        f"Run each file once, then `barometer batch read {wave.name} FILE...`. Until then "
        "nothing else asks its requests."
        if files
        else "There is nothing to write."
    )


@batch.command("read")
@wave_argument()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
def read_batch(wave: "Wave", files: tuple[Path, ...]) -> None:
    """Store a batch's results and errors. Reading a file again adds nothing."""
    from barometer.commands.batch import read

    result = read(wave, files, note)
    say(result.summary)
    if result.missing:
        note(f"{count(result.missing, 'request')} still missing; `batch write` or `collect` asks.")
    _fail_if_overspent(result)


@batch.command("forget")
@wave_argument()
@click.option("--model", "models", multiple=True, metavar="GLOB", help="Only these models' files.")
def forget_batch(wave: "Wave", models: tuple[str, ...]) -> None:
    """Stop waiting for written files, so that their requests can be asked again."""
    from barometer.commands.batch import forget

    if requests := forget(wave, models):
        say(f"{count(requests, 'request')} can be asked again. Do not run the old files.")
    else:
        say("No written file is waiting for results.")


@click.command()
@wave_argument()
@json_option
def status(wave: "Wave", as_json: bool) -> None:
    """Show progress and spend, also during collection."""
    from barometer.commands.status import status

    show(status(wave), as_json)


@click.command()
@wave_argument()
@click.option(
    "--strict", is_flag=True, help="Exit 3 if a model changed or left, or the cap was passed."
)
def news(wave: "Wave", strict: bool) -> None:
    """Print a wave's conclusions and what is new, as Markdown.

    The scheduled workflow posts it as its job summary, and as an issue where --strict fails.
    """
    from barometer.commands.news import news

    found = news(wave)
    say(found.markdown)
    if strict and found.alarms:
        raise click.exceptions.Exit(_ALARMED)


@click.command()
@wave_argument()
@_collection_options
@click.option("--local", is_flag=True, help="Serve the local panel's models, as `demo` does.")
@click.option(
    "--unattended", is_flag=True, help="Publish without a model that is gone or keeps failing."
)
@json_option
def run(wave: "Wave", local: bool, unattended: bool, as_json: bool, **limits: Any) -> None:
    """Freeze, collect, report and build.

    With --unattended, a bad key, no credit, the cost cap or an outage still leaves the wave open.
    """
    run_wave(wave, limits, local=local, unattended=unattended, as_json=as_json)


def run_wave(
    wave: "Wave",
    limits: dict[str, Any],
    *,
    local: bool,
    unattended: bool = False,
    as_json: bool = False,
    in_brief: bool = False,
) -> None:
    from barometer.commands.build import build
    from barometer.commands.report import wave_report
    from barometer.results.statements import paragraphs
    from barometer.wave.sealing import is_closed, is_sealed

    wave.workspace.site_settings()  # a mistake in it should show before any money is spent
    result = None
    try:
        # A closed wave's panel has usually moved on, and nothing more will be asked of it.
        if not is_closed(wave.folder):
            result = _freeze_and_collect(wave, limits, local and not is_sealed(wave), unattended)
    except NothingToAsk as nothing:
        note(str(nothing))
        return
    try:
        built = build(wave.workspace)
        if wave.name in built.broken:
            raise BarometerError(built.broken[wave.name])
        for warning in filter(None, [*built.broken.values(), built.warning]):
            note(f"Warning: {warning}")
    finally:
        report = wave_report(wave)
        if in_brief and report.of_kind("lead"):
            told = paragraphs(each for each in report.statements if each.kind != "note")
            say("\n" + "\n\n".join(textwrap.fill(" ".join(each)) for each in told))
        else:
            show(report, as_json)
    (note if as_json else say)(f"\nPage: {built.waves[wave.name].resolve()}")
    # A schedule must go on to deploy what was published. The summary has reported the cap.
    if result and not unattended:
        _fail_if_overspent(result)


def _freeze_and_collect(
    wave: "Wave", limits: dict[str, Any], local: bool, unattended: bool
) -> "Collected":
    with ExitStack() as servers:
        if local:
            from barometer.commands.demo import serving_local_models

            servers.enter_context(serving_local_models(wave, note))
        if not (unattended and wave.is_frozen):
            note(_freeze(wave, need_keys=not limits.get("models"), unattended=unattended))
        result = _collect(wave, limits, "run", local=local, unattended=unattended)
    note(result.summary)
    return result


def _freeze(wave: "Wave", **options: bool) -> str:
    from barometer.commands import freeze as freezing

    result = freezing.freeze(wave, **options)
    for warning in result.warnings:
        note(f"Warning: {warning}")
    state = "Froze" if result.written else "Already frozen:"
    return f"{state} {wave.frozen_file} (hash {result.frozen.hash[:12]})."


def _collect(wave: "Wave", given: dict[str, Any], verb: str, **switches: bool) -> "Collected":
    """Returns only if nothing is missing. `verb` and `switches` are those of the command."""
    from barometer.commands.collect import Limits, collect, command
    from barometer.commands.unattended import collect_unattended

    limits = Limits(**given)
    if switches.get("unattended"):
        result, reason = collect_unattended(wave, limits)
        if reason:
            note("\n".join([*result.problems, reason]))
    else:
        result = collect(wave, limits)
    if not result.missing:
        return result
    note(result.summary)
    flags = [f"--{name}" for name, on in switches.items() if on]
    resume = command(verb, wave.name, *flags, *limits.flags(result.cap))
    if result.interrupted:
        note(f"Stopped. Every reply so far is kept; `{resume}` resumes.")
        raise click.exceptions.Exit(INTERRUPTED)
    raise BarometerError(result.shortfall(resume))


def _fail_if_overspent(result: "Collected") -> None:
    if result.overspent:
        raise BarometerError(result.overspent)
