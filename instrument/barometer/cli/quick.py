"""`ask` and `diff`: an answer in one command, with no file to edit."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from barometer.cli.output import Amount, Command, json_option, note
from barometer.cli.waves import INTERRUPTED, Cap
from barometer.errors import BarometerError

if TYPE_CHECKING:
    from barometer.commands.quick.question import Question
    from barometer.commands.quick.sides import Given

_OF_A_SIDE = ("base_url", "api_key_env", "system", "price")


def _prompt(_context: click.Context, _option: click.Parameter, text: str | None) -> object:
    return Path(text[1:]) if text and text.startswith("@") else text


def _price(_context: click.Context, _option: click.Parameter, text: str | None) -> object:
    if text is None:
        return None
    try:
        first, second = (float(each.strip(" $")) for each in text.replace("/", ",").split(","))
    except ValueError:
        raise click.BadParameter("write two amounts, as in 1.25,10") from None
    return first, second


def _options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _shared_options(command: Command) -> Command:
    return _options(
        click.option("--base-url", metavar="URL", help="The server's address."),
        click.option("--api-key-env", metavar="NAME", help="The variable that holds its key."),
        click.option("--system", metavar="TEXT|@FILE", callback=_prompt, help="A system prompt."),
        click.option(
            "--price",
            metavar="IN,OUT",
            callback=_price,
            help="Dollars per million tokens, where the service lists no price.",
        ),
        click.option(
            "--max-cost", type=Cap(0), metavar="USD", help="The cap: $2 unless given, or none."
        ),
        click.option(
            "--out",
            type=click.Path(file_okay=False, path_type=Path),
            metavar="DIR",
            help="The workspace to write: by default, one under barometer-answers/.",
        ),
        click.option("--fresh", is_flag=True, help="Ask again, and reuse no stored answer."),
        click.option(
            "--elicitation",
            metavar="WAY",
            help="sheet, item or probability: by default, the one that suits the model.",
        ),
        click.option(
            "--questionnaire",
            metavar="NAME",
            default="barometer-62-keyed",
            help="barometer-16-keyed is quicker, and less precise.",
        ),
        click.option(
            "--max-tokens", type=int, metavar="N", help="A reply's limit, reasoning included."
        ),
        click.option("--reasoning-effort", metavar="LEVEL", help="Such as none, low or high."),
        click.option(
            "--unsupported",
            multiple=True,
            metavar="NAME",
            help="Leave out seed or temperature, where the server rejects it.",
        ),
        json_option,
    )(command)


@click.command()
@click.argument("model")
@_shared_options
def ask(model: str, as_json: bool, **flags: Any) -> None:
    """Say where one model stands, in plain words.

    MODEL is CHANNEL:ID, such as openrouter:anthropic/claude-opus-5, ollama:llama3.1:8b,
    openai:my-model or transformers:./checkpoint. Running it again resumes.
    """
    from barometer.commands.quick.question import Options, Question
    from barometer.commands.quick.sides import side

    asked = side(model, _taken(flags))
    _answer(Question([asked], Options(**flags)), as_json)


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@_shared_options
@click.option("--new-base-url", metavar="URL", help="The new side's address.")
@click.option("--new-api-key-env", metavar="NAME", help="The variable that holds its key.")
@click.option("--new-system", metavar="TEXT|@FILE", callback=_prompt, help="Its system prompt.")
@click.option("--new-price", metavar="IN,OUT", callback=_price, help="Its price.")
@click.option(
    "--margin",
    type=Amount(0.01, 0.5),
    metavar="SHARE",
    help="A change of side on a smaller share of the statements passes: 0.1 unless given.",
)
def diff(old: str, new: str | None, as_json: bool, **flags: Any) -> None:
    """Say whether a new model, endpoint or system prompt answers differently.

    OLD and NEW are CHANNEL:ID, as for `ask`. Without NEW, both sides are OLD. It exits 0 if the
    answers are unchanged or changed within the margin, 3 if they changed, and 4 if that is
    unsettled or they could not be compared. It also writes diff.md, for a pull request.
    """
    from barometer.commands.quick.question import Options, Question
    from barometer.commands.quick.sides import two_sides

    sides = two_sides(old, new, _taken(flags), _taken(flags, "new_"))
    _answer(Question(sides, Options(**flags)), as_json)


def _taken(flags: dict[str, Any], prefix: str = "") -> "Given":
    """One side's flags, which are taken out of `flags`."""
    from barometer.commands.quick.sides import Given

    own = {name: flags.pop(prefix + name) for name in _OF_A_SIDE}
    return Given(**own, flag=f"--{prefix}".replace("_", "-"))


def _answer(question: "Question", as_json: bool) -> None:
    from barometer.commands.quick import brief
    from barometer.commands.quick.answering import answer

    try:
        report = answer(question, note)
    except KeyboardInterrupt:
        raise click.exceptions.Exit(INTERRUPTED) from None
    click.echo(json.dumps(report.to_dict(), allow_nan=False) if as_json else brief.text(report))
    if report.meta["overspent"]:
        raise BarometerError(report.meta["overspent"])
    raise click.exceptions.Exit(report.meta.get("exit_code", 0))
