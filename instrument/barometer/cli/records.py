"""Commands that check, correct and move records."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from barometer.cli.output import json_option, say, show
from barometer.cli.waves import wave_argument
from barometer.errors import BarometerError
from barometer.wording import count

if TYPE_CHECKING:
    from barometer.publication import Revision
    from barometer.wave.workspace import Wave

_LISTED_CHANGES = 20

reason_option = click.option("--reason", required=True, help="Why. It is recorded and published.")
sources_argument = click.argument(
    "sources", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)


@click.command()
@wave_argument(required=False)
@json_option
def verify(wave: "Wave | None", as_json: bool) -> None:
    """Recompute what was published, and check every hash.

    Without WAVE it checks every wave.
    """
    from barometer.commands.verify import verify
    from barometer.wave.workspace import Workspace

    report = verify(Workspace(), wave)
    show(report, as_json)
    if problems := report["problems"].rows:
        raise BarometerError(f"Verification failed: {problems[0]['problem']}")


@click.command()
@wave_argument()
@reason_option
@click.option("--force", is_flag=True, help="Also give up models that have not failed.")
def close(wave: "Wave", reason: str, force: bool) -> None:
    """Finish a wave without the replies that cannot be had.

    This cannot be undone. The wave's pages name what is missing, and give the reason.
    """
    from barometer.commands.close import close

    say(f"{close(wave, reason, force=force)} `barometer build` publishes it.")


@click.command()
@wave_argument()
@reason_option
def revise(wave: "Wave", reason: str) -> None:
    """Read a published wave again, as a dated revision."""
    from barometer.wave.publishing import revise

    revision = revise(wave, reason)
    say(
        _announcement(wave, revision)
        if revision
        else "Nothing would change, so no revision was made."
    )


@click.command()
@wave_argument()
@click.argument("key")
@click.argument("reply_class", metavar="CLASS")
@reason_option
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="[N=]LABEL",
    help="An answer that you read in it, for the item shown as number N. Repeat it for others.",
)
def override(
    wave: "Wave", key: str, reply_class: str, reason: str, answers: tuple[str, ...]
) -> None:
    """Set one reply's class, and its answers. The raw reply stays.

    `barometer replies` lists the keys.
    """
    from barometer.wave.publishing import override

    done = override(wave, key, reply_class, reason, answers)
    if isinstance(done, bool):
        say("Recorded." if done else "That is already recorded.")
    else:
        say(_announcement(wave, done))


def _announcement(wave: "Wave", revision: "Revision") -> str:
    lines = revision.changes[:_LISTED_CHANGES]
    if more := len(revision.changes) - len(lines):
        lines.append(f"{more:,} more: see {wave.folder}/revisions/{revision.number}/revision.json.")
    changed = "No number or verdict"
    if revision.results_changed:
        verdicts = count(len(revision.verdicts_changed), "verdict")
        changed = f"{count(revision.results_changed, 'result')}, including {verdicts},"
    changes = "".join(f"  {line}\n" for line in lines)
    return (
        f"Recorded revision {revision.number}. {changed} changed:\n{changes}"
        "`barometer build` puts it on the site."
    )


@click.command()
@wave_argument()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["parquet", "csv", "jsonl"], case_sensitive=False),
    default="parquet",
    show_default=True,
)
@click.option(
    "--private", is_flag=True, help="Add services' errors and the whole wave.toml, for a backup."
)
def export(wave: "Wave", folder: Path | None, file_format: str, private: bool) -> None:
    """Write a wave's records, with a data dictionary.

    FOLDER is exports/WAVE unless given. `import` reads it back. Without --private, it holds
    nothing that a site would not publish.
    """
    from barometer.commands.export import export

    folder = folder or Path("exports", wave.name)
    attempts = count(export(wave, folder, file_format, private=private), "attempt")
    caution = " It can name your accounts and servers, so do not publish it." if private else ""
    say(f"Exported {attempts} to {folder}/.{caution}")


@click.command("import")
@click.argument("name", metavar="WAVE")
@sources_argument
@json_option
def import_records(name: str, sources: tuple[Path, ...], as_json: bool) -> None:
    """Make a wave from an export, or from compass-run/1 files."""
    from barometer.commands.merge import import_wave
    from barometer.wave.workspace import Workspace

    show(import_wave(Workspace(), name, sources), as_json)


@click.command()
@wave_argument()
@sources_argument
def merge(wave: "Wave", sources: tuple[Path, ...]) -> None:
    """Add records collected elsewhere under the same freeze.

    A source is the other machine's wave folder, its workspace, or an export.
    """
    from barometer.commands.merge import merge
    from barometer.commands.status import status

    say(f"Added {count(merge(wave, sources), 'attempt')}. {status(wave).summary[0]}")
