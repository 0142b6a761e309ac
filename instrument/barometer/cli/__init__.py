"""The `barometer` command. Commands import their work when they run, so that --help is instant."""

import atexit
import errno
import gc
import os
import warnings
from typing import Any

import click

from barometer.cli import data, quick, records, results, setup, waves
from barometer.cli.mirror import mirror
from barometer.cli.output import note
from barometer.errors import BarometerError, Notice, suggest
from barometer.tables.terminal import printable
from barometer.version import __version__

# Our matrices are tiny, and on a busy machine BLAS threads spend far longer waiting than working.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_SECTIONS: dict[str, list[click.Command]] = {
    "Get an answer": [quick.ask, quick.diff],
    "Start": [setup.demo, setup.init, setup.next_wave],
    "Ask the models": [
        waves.plan,
        waves.run,
        waves.freeze,
        waves.collect,
        waves.batch,
        waves.status,
        records.close,
    ],
    "Read the results": [
        results.report,
        results.floors,
        results.compare,
        results.drift,
        waves.news,
        results.replies,
        results.chart,
    ],
    "Publish": [results.build, results.serve, records.verify, records.revise, records.override],
    "Move records": [records.export, records.import_records, records.merge],
    "Without a wave": [data.analyse, data.reanalyse, data.read, mirror],
}
_ALIASES = {"analyze": "analyse"}


class _Barometer(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = super().get_command(ctx, _ALIASES.get(cmd_name, cmd_name))
        if command is None and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{printable(cmd_name)}'. {suggest(cmd_name, self.commands)}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{command.name:8}", command.get_short_help_str(66)) for command in commands]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings(action="default", category=Notice):
                warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
                return super().invoke(ctx)
        except BarometerError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(printable(_explain(error))) from error


def _explain(error: OSError) -> str:
    cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{cause}. The disk is full. Everything stored is intact: free some space and go on."
    return f"{cause}."


@click.group(
    cls=_Barometer,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="barometer")
def main() -> None:
    """Measure how language models answer political questions, with each change beside the noise
    measured when nothing changed.

    Commands act on the workspace in the current folder.
    """
    # Commands build many long-lived objects, which the default would scan again and again.
    gc.set_threshold(50_000)
    # The process is about to end, so a last collection would be wasted.
    atexit.register(gc.freeze)
