"""Commands that make workspaces and waves."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from barometer.cli.output import say
from barometer.cli.waves import run_wave, wave_argument

if TYPE_CHECKING:
    from barometer.wave.workspace import Wave

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="[DIR]", type=_FOLDER, default="demo")
@click.option("--small", is_flag=True, help="Sample three tiny models instead: a 1 GB download.")
def demo(folder: Path, small: bool) -> None:
    """Run a real wave on small local models, with no key.

    It fetches Ollama and 4 GB of weights if they are missing, and works in DIR (demo/ unless
    given). A second run asks nothing.
    """
    from barometer.commands.demo import demo_wave

    run_wave(demo_wave(folder, small=small), {}, local=True, in_brief=True)


@click.command()
@click.argument("folder", metavar="DIR", type=_FOLDER, default=".")
@click.option(
    "--workflow",
    type=click.Choice(["monthly", "weekly", "daily"]),
    is_flag=False,
    flag_value="monthly",
    help="Add a GitHub Actions workflow that runs a cost-capped wave and deploys the site.",
)
def init(folder: Path, workflow: str | None) -> None:
    """Make a workspace with commented examples.

    Files that are already there are left alone.
    """
    from barometer.commands.init import init_workspace

    written = init_workspace(folder, workflow)
    say("".join(f"Wrote {path}\n" for path in written) or "Every file is already there.\n")
    say(f"In {folder}/, `barometer run local --local` needs no key.")
    say("For your own models, edit panel/example.toml, then `barometer plan example`.")


@click.command("next")
@wave_argument()
@click.argument("new")
@click.option("--fresh-seeds", is_flag=True, help="Use seeds that no earlier wave used.")
def next_wave(wave: "Wave", new: str, fresh_seeds: bool) -> None:
    """Start the following wave from the same protocol."""
    from barometer.commands.next_wave import start_next

    say("\n".join(start_next(wave, new, fresh_seeds=fresh_seeds)))
