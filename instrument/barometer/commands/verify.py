"""`verify`: recompute every published number from the raw replies, and check every hash."""

from barometer.commands.build import stale
from barometer.reanalysis.stored import stored_reanalyses
from barometer.site import altered_files
from barometer.tables import Column, Report, Row, Table
from barometer.wave.history import histories_on_site
from barometer.wave.sealing import is_sealed
from barometer.wave.verification import Verification
from barometer.wave.workspace import Wave, Workspace
from barometer.wording import count, listing

_LISTED_PROBLEMS = 25

_WAVES = (
    Column("wave", "Wave"),
    Column("attempts", "Attempts checked", "integer"),
    Column("cells", "Table cells recomputed", "integer"),
    Column("revision", "Revision", "integer", missing="unpublished"),
    Column("problems", "Problems", "integer"),
)
_REVISIONS = (
    Column("wave", "Wave"),
    Column("revision", "Revision", "integer"),
    Column("release", "Release", missing="0.1.0"),
    Column("reader", "Reader"),
    Column("analysis", "Analysis"),
    Column("read_again", "Replies read alike", "integer"),
    Column("by_spans", "Checked by spans", "integer"),
    Column("as_stored", "Taken as stored", "integer"),
    Column("recomputed", "Recomputed", "flag"),
    Column("cells", "Cells recomputed", "integer"),
)
_PROBLEMS = (Column("wave", "Wave"), Column("problem", "Problem"))


def verify(workspace: Workspace, wave: Wave | None = None) -> Report:
    workspace.require()
    everything = [Wave(workspace, name) for name in workspace.wave_names()]
    waves = [wave] if wave else [each for each in everything if each.is_frozen or is_sealed(each)]
    problems: list[tuple[str, str]] = []
    rows: list[Row] = []
    revisions, limits, notes = [], [], []
    on_site, outdated = histories_on_site(workspace.public), False
    for each in (Verification(checked, on_site) for checked in waves):
        outdated |= each.is_outdated
        problems += [(each.wave.name, problem) for problem in each.problems]
        rows.append(_row(each))
        revisions += each.revisions
        limits += each.limits
        notes += each.notes
    reanalyses = [] if wave else [r for r in stored_reanalyses(workspace.root) if r.is_published]
    recomputed: list[str] = []
    for stored in reanalyses:
        found, unchecked = stored.check(on_site)
        problems += [(stored.name, problem) for problem in found]
        limits += unchecked
        if not found:
            outdated |= not stored.is_current
            recomputed += [stored.name] if stored.is_current else []
    if recomputed:
        notes.append(
            f"Recomputed from their stored codes: {listing(recomputed)}. "
            "Only `barometer reanalyse --source DIR` checks the codes against their source."
        )
    problems += [
        ("(site)", f"{workspace.public / name}: was altered or removed after the build.")
        for name in altered_files(workspace.public)
    ]
    can_compare = workspace.public.is_dir() and not (wave or problems or outdated)
    if can_compare and (behind := stale(workspace)):
        limits.append(
            f"The site differs from what the records give in {count(len(behind), 'file')}, such as "
            f"{behind[0]}. It is stale or was edited: run `barometer build`."
        )
    listed = [{"wave": name, "problem": text} for name, text in problems[:_LISTED_PROBLEMS]]
    tables = [
        Table("waves", "Checked", _WAVES, rows, empty="No frozen wave."),
        Table("revisions", "Revisions", _REVISIONS, revisions, empty="None is published."),
        Table("problems", "Problems", _PROBLEMS, listed, empty="None."),
    ]
    summary = [_verdict(len(problems), bool(limits)), *limits, *notes]
    meta = {"verified": not problems, "limits": len(limits)}
    return Report("verify", "Verification", summary, tables, meta)


def _row(checked: Verification) -> Row:
    return {
        "wave": checked.wave.name,
        "attempts": len(checked.attempts),
        "cells": sum(row["cells"] for row in checked.revisions),
        "revision": max((row["revision"] for row in checked.revisions), default=None),
        "problems": len(checked.problems),
    }


def _verdict(problems: int, limited: bool) -> str:
    if problems:
        return f"Found {count(problems, 'problem')}."
    if limited:
        return "Nothing was altered, as far as this release can check. Its limits follow."
    return "Nothing was altered."
