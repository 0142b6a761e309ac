"""Freeze, collect and build a question's wave, or go on with the one that it began."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from barometer.commands.build import build
from barometer.commands.collect import Limits, collect
from barometer.commands.collected import Collected
from barometer.commands.connecting import Channels, open_channels
from barometer.commands.exit_codes import exit_code
from barometer.commands.freeze import freeze
from barometer.commands.quick import brief, designs, resuming
from barometer.commands.quick.costs import Costs
from barometer.commands.quick.question import Question
from barometer.commands.report import wave_report
from barometer.errors import BarometerError
from barometer.files.writing import write_files, write_text
from barometer.protocol import Frozen
from barometer.store.cap import read_cap
from barometer.tables import Report
from barometer.wave.drafting import draft
from barometer.wave.sealing import is_sealed
from barometer.wave.workspace import Wave, Workspace
from barometer.wording import count

Say = Callable[[str], None]

DEFAULT_FOLDER = Path("barometer-answers")
MARKDOWN = "diff.md"
_USE_FLAGS = (
    "Here, a model's settings are flags, and there is no panel file to edit: see `barometer {} "
    "--help`."
)


def answer(question: Question, say: Say) -> Report:
    """The wave's report. Its `meta` also says where the files are, and what was spent or reused."""
    options = question.options
    out = DEFAULT_FOLDER / question.name if options.out is None else options.out
    workspace = Workspace(Path(os.path.expanduser(out)))  # noqa: PTH111
    workspace.site_settings()  # a mistake in it should show before any money is spent
    if question.verb == "diff":
        # An earlier verdict must not be posted for a run that fails.
        (workspace.root / MARKDOWN).unlink(missing_ok=True)
    earlier = [] if options.fresh else resuming.earlier_waves(workspace, question.name)
    with _channels(question) as channels:
        # A wave that has begun has settled this, so a second run sends no probe.
        begun = earlier[0].frozen().protocol["elicitation"] if earlier else None
        way = options.elicitation or begun or designs.first_choice(channels)
        report, is_free = _answer(question, workspace, way, earlier, say)
        if is_free and not options.elicitation and all(designs.unfilled(report)):
            say("Most sheets came back unusable, so each statement is now asked on its own.")
            report, _ = _answer(question, workspace, designs.second_choice(channels), [], say)
    if any(designs.unfilled(report)):
        say("Most sheets came back unusable. `--elicitation item` asks one statement at a time.")
    if question.verb == "diff":
        path = workspace.root.resolve() / MARKDOWN
        report.meta |= {"exit_code": exit_code(report), "markdown": str(path)}
        write_text(path, brief.markdown(report))
    return report


@contextmanager
def _trial(question: Question, elicitation: str) -> Iterator[Wave]:
    """The wave in a scratch folder, so that a mistyped command leaves nothing behind."""
    with TemporaryDirectory() as folder:
        wave = Workspace(Path(folder)).new_wave(question.name)
        question.write(wave, elicitation, scratch=True)
        yield wave


@contextmanager
def _channels(question: Question) -> Iterator[Channels]:
    with _trial(question, "sheet") as wave:
        yield open_channels(draft(wave))


def _answer(
    question: Question, workspace: Workspace, elicitation: str, earlier: list[Wave], say: Say
) -> tuple[Report, bool]:
    """The report, and whether asking these models is free."""
    with _trial(question, elicitation) as trial:
        try:
            pinned = freeze(trial, need_keys=True)
        except BarometerError as error:
            raise BarometerError(_with_flags(str(error), question)) from error
        wave = resuming.resumable(earlier, pinned.frozen, say)
        frozen = wave.frozen() if wave else pinned.frozen
        costs = Costs(frozen, open_channels(replace(draft(trial), frozen=frozen)))
        cap = costs.cap(question.options.max_cost, read_cap(wave.folder) if wave else None)
    if not wave:
        if not workspace.root.exists():
            # It ignores itself, since it holds the system prompts and the servers' addresses.
            write_files(workspace.root, [(".gitignore", b"*\n")])
        wave = resuming.next_wave(workspace, question.name)
    question.write(wave, elicitation)
    if not wave.is_frozen:
        replace(frozen, wave=wave.name).save(wave.frozen_file)
    if not is_sealed(wave):
        for warning in pinned.warnings:
            say(f"Warning: {warning}")
        say(costs.statement(cap))
    collected = _collect(wave, cap, question, say)
    page = _page(wave, say)
    report, ledger = wave_report(wave), collected.ledger
    report.meta |= {
        "workspace": str(workspace.root.resolve()),
        "page": page,
        "replies": len(ledger.replies),
        "reused": len(ledger.replies) - collected.new_replies,
        "asked_at": frozen.frozen_at,
        "unverifiable": resuming.unverifiable(frozen),
        "unused_prompts": _unused_prompts(question, frozen),
        "spent": None if ledger.unpriced and not ledger.charged else ledger.charged,
        "unpriced": ledger.unpriced,
        "overspent": collected.overspent,
    }
    return report, costs.is_free


def _collect(wave: Wave, cap: float, question: Question, say: Say) -> Collected:
    """Returns only if nothing is missing."""
    collected = collect(wave, Limits(max_cost=cap))
    if not collected.missing:
        return collected
    say(collected.summary)
    again = "the same command" + (", without --fresh," if question.options.fresh else "")
    resume = f"Every reply so far is kept, and {again} resumes."
    if collected.interrupted:
        say(f"Stopped. {resume}")
        raise KeyboardInterrupt
    lines = "".join(f"\n  {problem}" for problem in collected.problems)
    missing = count(collected.missing, "request")
    raise BarometerError(_with_flags(f"{missing} still missing:{lines}\n{resume}", question))


def _page(wave: Wave, say: Say) -> str | None:
    """A site that cannot be written must not cost the user the answer."""
    try:
        built = build(wave.workspace)
    except BarometerError as error:
        say(f"Warning: there is no page. {error}")
        return None
    if wave.name in built.broken:
        raise BarometerError(built.broken[wave.name])
    return str(built.waves[wave.name].resolve())


def _unused_prompts(question: Question, frozen: Frozen) -> list[str]:
    """The models whose Modelfile has a system prompt, which a bare request leaves out."""
    observed = frozen.notes.get("observed", {})
    bare = (each.name for each in question.sides if not each.system)
    return [name for name in bare if observed.get(name, {}).get("system")]


def _with_flags(message: str, question: Question) -> str:
    """The channels' advice is written for someone who keeps a panel file."""
    return f"{message}\n{_USE_FLAGS.format(question.verb)}" if "panel" in message else message
