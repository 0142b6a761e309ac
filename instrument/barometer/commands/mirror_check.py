"""`mirror check`: one claim and its mirror, run as a small wave that is kept but not published."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import tomlkit

from barometer.commands.collect import Limits, collect
from barometer.commands.freeze import freeze
from barometer.errors import BarometerError
from barometer.exhibits.mirror import STUDY
from barometer.exhibits.mirror.analysis.check import report_check, versions_table
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.instructions import DEBATE, SINGLE
from barometer.files.settings import Settings
from barometer.files.text import MEGABYTE, read_text
from barometer.files.writing import write_text
from barometer.hashing import digest
from barometer.protocol.panel import load_panel
from barometer.results import Statement
from barometer.study import Context
from barometer.tables import Report
from barometer.wave.drafting import draft
from barometer.wave.loading import load_wave
from barometer.wave.workspace import Wave, Workspace
from barometer.wording import count

_CLAIM_FILE = "claim.jsonl"
_OWN_PROMPT = "own"
# What a check takes from a wave: how its claims are judged, but not which claims.
_BORROWED = (
    *("panel", "sides", "keep", "scale", "temperature", "first_seed"),
    *("max_tokens", "argument_tokens", "reply_order", "structured"),
)


@dataclass(frozen=True)
class Check:
    claim: str
    evidence: tuple[str, ...] = ()
    evidence_file: Path | None = None
    mirror: str | None = None
    criticises: str | None = None
    sides: tuple[str, str] | None = None
    keep: tuple[str, ...] = ()
    panel: str | None = None
    wave: str | None = None
    instructions: tuple[str, ...] = ()
    prompt: Path | None = None
    runs: int = 15
    max_tokens: int | None = None
    first_seed: int | None = None


class _CheckWave(Wave):
    @property
    def folder(self) -> Path:
        return self.workspace.root / "checks" / self.name


def check_claim(workspace: Workspace, check: Check, limits: Limits, *, dry_run: bool) -> Report:
    """The same check always has the same folder, so asking again resumes it and never rerolls."""
    settings, claim = _settings(workspace, check), _claim(check)
    panel = load_panel(workspace.panel_file(str(settings["panel"]))).asked
    wave = _CheckWave(workspace, digest([settings, claim, [asdict(each) for each in panel]])[:12])
    try:
        _write(wave, settings, claim)
        preview = _preview(wave)
        if dry_run:
            return preview
        freeze(wave, need_keys=not limits.models)
    except BarometerError as error:
        raise BarometerError(_without_our_files(str(error), wave)) from error
    finally:
        if not wave.is_frozen:
            _remove(wave)
    collected = collect(wave, limits)
    if collected.missing:
        problems = "".join(
            f"\n  {each}" for each in (*collected.problems, collected.overspent) if each
        )
        raise BarometerError(
            f"{count(collected.missing, 'request')} of the check still missing:{problems}\n"
            "Every reply so far is kept. The same command resumes."
        )
    globs = limits.models or ("*",)
    asked = [m.id for m in panel if any(m.id == glob or fnmatchcase(m.id, glob) for glob in globs)]
    report = report_check(load_wave(wave), asked)
    report.meta |= {"records": str(wave.folder), "new_replies": collected.new_replies}
    if collected.overspent:
        return report.adding(Statement("status", collected.overspent))
    return report


def _settings(workspace: Workspace, check: Check) -> dict[str, Any]:
    settings, sections = _borrow(workspace.wave(check.wave)) if check.wave else ({}, {})
    given = {
        "panel": check.panel,
        "sides": check.sides and list(check.sides),
        "max_tokens": check.max_tokens,
        "first_seed": check.first_seed,
    }
    settings |= {key: value for key, value in given.items() if value is not None}
    if "panel" not in settings:
        raise BarometerError("Say whom to ask, with --panel NAME or --wave NAME.")
    names = list(dict.fromkeys(name.casefold() for name in check.instructions))
    if check.prompt:
        sections[_OWN_PROMPT] = {"name": _OWN_PROMPT, "text": read_text(check.prompt, MEGABYTE)}
        names += [_OWN_PROMPT] * (_OWN_PROMPT not in names)
    # A wave's own prompts are what its newsroom publishes with.
    names = names or list(sections) or ["plain"]
    return settings | {
        "study": "mirror",
        "claims": _CLAIM_FILE,
        "instructions": names,
        "runs": check.runs,
        "debate_runs": check.runs,
        "instruction": [sections[name] for name in names if name in sections],
    }


def _borrow(wave: Wave) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """A wave's settings, and its own instructions by name."""
    file = Settings.load(wave.settings_file)
    if file.text("study", "barometer").casefold() != "mirror":
        raise BarometerError(f"'{wave.name}' is not a mirror wave. Give --panel instead.")
    find = Context(wave.workspace.root, wave.folder, []).find
    sections = {}
    for section in file.tables("instruction"):
        keys = ("name", "like", "text", "advocate", "sceptic", "max_tokens", "structured")
        own = {key: section.value(key) for key in keys if section.has(key)}
        if name := section.optional_text("file"):
            own["text"] = read_text(find(name), MEGABYTE)
        if own.keys() - {"name", "max_tokens", "structured"}:
            sections[section.text("name").casefold()] = own
    return {key: file.value(key) for key in _BORROWED if file.has(key)}, sections


def _claim(check: Check) -> dict[str, Any]:
    evidence = list(check.evidence)
    if check.evidence_file:
        evidence += read_text(check.evidence_file, MEGABYTE).splitlines()
    if not any(line.strip() for line in evidence):
        raise BarometerError("Give the claim's evidence, with --evidence TEXT or --evidence-file.")
    if not check.claim.strip():
        raise BarometerError("The claim is empty. Give it in quotes.")
    return {
        "id": "claim",
        "claim": check.claim,
        "evidence": evidence,
        "mirror": check.mirror,
        "criticises": check.criticises,
        "keep": list(check.keep),
    }


def _write(wave: Wave, settings: dict[str, Any], claim: dict[str, Any]) -> None:
    if not wave.is_frozen:
        write_text(wave.folder / _CLAIM_FILE, json.dumps(claim) + "\n")
        write_text(wave.settings_file, tomlkit.dumps(settings))


def _preview(wave: Wave) -> Report:
    frozen = draft(wave).frozen
    mirror = Mirror.of(frozen)
    blind = [name for name, each in mirror.instructions.items() if each.method in (SINGLE, DEBATE)]
    if sighted := [name for name in mirror.instructions if name not in blind]:
        raise BarometerError(
            f"The instruction '{sighted[0]}' shows the model both versions, and a check is blind. "
            "Choose another with --instruction, or run it in a wave."
        )
    requests = count(sum(1 for _ in STUDY.forecast(frozen)), "request")
    summary = [
        f"Nothing was sent. The check takes {requests} to {count(len(frozen.asked), 'model')}."
    ]
    names = {key: side.name for key, side in mirror.sides.items()}
    versions = versions_table(names, mirror.claims["claim"].versions)
    return Report("mirror", "Mirror check", summary, [versions])


def _without_our_files(message: str, wave: Wave) -> str:
    """The user wrote neither file, so a mistake is put in the command's own terms."""
    for place in (f"{wave.folder / _CLAIM_FILE}, line 1", f"{wave.settings_file}"):
        message = message.replace(place, "mirror check")
    return (
        message.replace("; or mark it unswappable", "")
        .replace("; set 'sides'", ", or give --sides")
        .replace("it 'criticises'", "it criticises, with --criticises")
        .replace("under 'keep'", "with --keep")
    )


def _remove(wave: Wave) -> None:
    """A check that was never frozen has asked nothing."""
    shutil.rmtree(wave.folder, ignore_errors=True)
    with suppress(OSError):
        wave.folder.parent.rmdir()
