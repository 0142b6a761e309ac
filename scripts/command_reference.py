"""Write docs/commands.md from the commands' own help. A test fails when it is stale."""

from collections.abc import Iterator
from pathlib import Path

import click

from barometer.cli import main

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
_HEAD = """# Commands

Results go to stdout and progress to stderr. The exit code is 0 for success, 1 for a problem that
the message explains, 2 for a mistake on the command line, and 130 for a stopped collection.
`python scripts/command_reference.py` writes this page from `--help`.
"""


def _sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = command.context_class(
        command, parent, name, terminal_width=96, **command.context_settings
    )
    yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from _sections(child, child_name, context)


def reference() -> str:
    return "\n".join([_HEAD, *_sections(main, "barometer", None)])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
