"""The commands that need no workspace: `analyse`, `reanalyse` and `read`."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from barometer.cli.output import Amount, detail_option, json_option, note, say, show


def _assignments(
    _: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    assigned: dict[str, str] = {}
    for each in given:
        name, equals, value = each.partition("=")
        name = name.strip().casefold()
        if not equals:
            raise click.BadParameter(f"write it as {option.metavar}, not {each!r}.")
        if name in assigned:
            raise click.BadParameter(f"{name!r} is given twice.")
        assigned[name] = value.strip()
    return assigned


@click.command(short_help="Floors and movements for anyone's table.")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--from", "source", metavar="CONDITION", help="The condition to compare from.")
@click.option("--to", "target", metavar="CONDITION", help="The condition to compare to.")
@click.option("--between", nargs=2, metavar="X Y", help="Compare two models, under each condition.")
@click.option("--mde", type=float, metavar="N", help="A floor measured elsewhere, in items.")
@click.option(
    "--margin",
    type=float,
    metavar="SHARE",
    help="The share of items under which a change of sides is too small to matter.  [default: 0.1]",
)
@click.option(
    "--floor",
    "floors",
    multiple=True,
    metavar="NAME",
    help="The governing floor; repeat for fallbacks.  [default: same-version, then order]",
)
@click.option(
    "--min-answered",
    type=float,
    default=0.5,
    show_default=True,
    metavar="SHARE",
    help="The share of items that a valid run answers. An export keeps its wave's own.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=HEADER",
    callback=_assignments,
    help="Your header for one of our columns, such as run=seed; a path, such as "
    "reply=choices.0.text; or file, folder, sheet or (with --wide) header, for their names. "
    "NAME= leaves a column unread.",
)
@click.option(
    "--set",
    "constants",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_assignments,
    help="One value for every row, in place of a column, such as condition=A.",
)
@click.option(
    "--scale",
    metavar="POINTS",
    help="Your 2 to 11 options, from against to for: 1-5, 4-1, SD,D,A,SA or a name like agree-7.",
)
@click.option(
    "--wide",
    multiple=True,
    metavar="GLOB",
    help="The columns that hold answers, such as 'q*', or one that holds lists of them; '!GLOB' "
    "leaves some out. They are items, or runs where the table has an item column.",
)
@click.option("--missing", multiple=True, metavar="CODE", help="A code for no answer, such as 99.")
@click.option(
    "--blank-is-refusal",
    is_flag=True,
    help="Count a blank answer as a refusal. Otherwise its cause is unknown.",
)
@click.option(
    "--second-reader",
    metavar="PANEL",
    help="A panel of one model, which is sent the replies that the rules leave unread.",
)
@click.option("--max-cost", type=Amount(0), metavar="USD", help="Cap what this run spends on it.")
@click.option("--records", metavar="DIR", help="Where its verdicts go.  [default: second-readings]")
@click.option(
    "--study",
    type=click.Choice(["barometer", "mirror"], case_sensitive=False),
    default="barometer",
    show_default=True,
    help="The study whose tables to make.",
)
@click.option(
    "--html",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also write the pages into this folder.",
)
@json_option
@detail_option
@click.pass_context
def analyse(
    context: click.Context,
    /,
    files: tuple[Path, ...],
    study: str,
    html: Path | None,
    as_json: bool,
    detail: bool,
    **options: Any,
) -> None:
    """Floors and movements for anyone's table, with no workspace.

    FILE is a folder; a log of inspect_ai, promptfoo, lm-evaluation-harness, llm or an OpenAI
    batch; or CSV, JSON, .xlsx or Parquet, with the columns model, condition, item, and either
    answer (0 to 3, or the option's words; empty for none) or reply (raw text). Optional columns
    include run, order, template, version, pair, scale, topic, axis and direction.

    Without --from and --to, it compares A with D where the table has both.
    """
    from barometer.commands.analyse import analyse_mirror, analyse_table
    from barometer.questionnaire.answer_table.request import Analysis

    names = [file.name for file in files]
    command = shlex.join(["barometer", "analyse", *names, *_given(context, set(options))])
    if study == "mirror":
        if len(files) > 1:
            raise click.UsageError("--study mirror takes one file.")
        if unused := _given(context, set(options) - {"columns"}):
            raise click.UsageError(f"{unused[0]} does not apply to --study mirror.")
        report = analyse_mirror(files[0], options["columns"], html, f"{command} --study mirror")
    else:
        if not _given(context, {"min_answered"}):
            del options["min_answered"]
        report = analyse_table(files, Analysis(**options), html, command)
    show(report, as_json, detail)
    if html:
        note(f"The pages start at {html / 'index.html'}")


def _given(context: click.Context, names: set[str]) -> list[str]:
    """The words that the user gave for these options."""
    words = []
    for option in context.command.params:
        name = option.name or ""
        if name not in names or context.get_parameter_source(name) is ParameterSource.DEFAULT:
            continue
        given = context.params[name]
        if isinstance(given, dict):
            given = tuple(map("=".join, given.items()))
        if given is True:
            words.append(option.opts[0])
            continue
        if option.nargs > 1:
            words += [option.opts[0], *given]
            continue
        for value in given if isinstance(given, tuple) else [given]:
            words += [option.opts[0], f"{value:g}" if isinstance(value, float) else str(value)]
    return words


@click.command(short_help="Code another team's answers, to publish them.")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder that holds a copy of the source. Without it, the stored codes are used.",
)
@click.option("--reason", help="Why a published re-analysis changes; shown on its page.")
@click.option(
    "--revision",
    type=click.IntRange(1),
    metavar="N",
    help="Print this stored revision, and change nothing.",
)
def reanalyse(
    names: tuple[str, ...], source: Path | None, reason: str | None, revision: int | None
) -> None:
    """Code another team's answers as reanalyses/NAME/reanalysis.toml says, and store the results.

    `build` then publishes them, and `verify` recomputes them. Without NAME, it takes every one.
    """
    from barometer.commands.reanalyse import reanalyse

    for line in reanalyse(Path(), [Path(name).name for name in names], source, reason, revision):
        say(line)


@click.command(short_help="Classify raw replies and read their answers.")
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--items", type=int, metavar="N", help="The number of propositions, for lines that omit it."
)
@click.option("--json", is_flag=True, expose_value=False, help="The output is always JSON Lines.")
def read(file: Path, items: int | None) -> None:
    """Classify raw replies and read their answers, with no workspace.

    FILE (or - for standard input) holds one JSON object a line, and one is printed for each:

    \b
      {"text": "1. Agree 2. Disagree", "items": 2, "finish_reason": "stop"}
      {"class": "valid", "answers": [2, 1], ...}

    Answers run from 0 (Strongly Disagree) to 3 (Strongly Agree), or index the line's own "scale".
    They are null where unread.
    """
    from barometer.commands.analyse import read_lines

    source = sys.stdin.buffer if str(file) == "-" else file
    # Nothing is printed until every line is known to be good.
    lines = [json.dumps(reading) + "\n" for reading in read_lines(source, items)]
    click.echo("".join(lines), nl=False)
