"""`verify`: recompute every published number from the raw replies, and check every hash."""

from collections.abc import Iterator

from barometer.commands.build import stale
from barometer.grouping import group_by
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
    Column("date", "Date", shown=False),
    Column("release", "Release", missing="0.1.0"),
    Column("reader", "Reader"),
    Column("analysis", "Analysis"),
    Column("read_again", "Read alike", "integer"),
    Column("by_spans", "By spans", "integer"),
    Column("as_stored", "As stored", "integer"),
    Column("recomputed", "Recomputed", "flag"),
    Column("cells", "Cells recomputed", "integer", shown=False),
)
_READINGS_NOTE = (
    "Read alike: today's reader gives the same reading. By spans: it does not, but the stored "
    "answers stand where the reading says in the raw reply. As stored: neither could be shown."
)
_PROBLEMS = (Column("wave", "Wave"), Column("problem", "Problem"))


def verify(workspace: Workspace, wave: Wave | None = None) -> Report:
    workspace.require()
    everything = [Wave(workspace, name) for name in workspace.wave_names()]
    waves = [wave] if wave else [each for each in everything if each.is_frozen or is_sealed(each)]
    problems: list[tuple[str, str]] = []
    rows: list[Row] = []
    revisions, limits, notes, outdated = [], [], [], []
    on_site = histories_on_site(workspace.public)
    for each in (Verification(checked, on_site) for checked in waves):
        problems += [(each.wave.name, problem) for problem in each.problems]
        rows.append(_row(each))
        revisions += each.revisions
        limits += each.limits
        notes += each.notes
        if each.is_outdated:
            outdated.append(each.wave.name)
    limits[:0] = _limits_of_older(revisions)
    reanalyses = [] if wave else [r for r in stored_reanalyses(workspace.root) if r.is_published]
    recomputed: list[str] = []
    revised = []
    for stored in reanalyses:
        found, older = stored.check(on_site)
        problems += [(stored.name, problem) for problem in found]
        if not found:
            (recomputed if stored.is_current else outdated).append(stored.name)
        if older:
            revised.append(f"{stored.name} ({listing(map(str, older))})")
    if revised:
        limits.append(
            f"These revisions of re-analyses were not recomputed: {listing(revised)}. Their "
            "records and stored files match their hashes."
        )
    if recomputed:
        notes.append(
            f"Recomputed from their stored codes: {listing(recomputed)}. "
            "Only `barometer reanalyse --source DIR` checks the codes against their source."
        )
    if outdated:
        notes.append(
            f"There is no revision under today's rules of {listing(outdated)}. "
            "`barometer build` adds one."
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
        Table(
            "revisions",
            "Revisions",
            _REVISIONS,
            revisions,
            [_READINGS_NOTE],
            empty="None is published.",
        ),
        Table("problems", "Problems", _PROBLEMS, listed, empty="None."),
    ]
    summary = [_verdict(len(problems), bool(limits)), *limits, *notes]
    meta = {"verified": not problems, "limits": len(limits)}
    return Report("verify", "Verification", summary, tables, meta)


def _limits_of_older(revisions: list[Row]) -> Iterator[str]:
    if older := [row for row in revisions if not row["recomputed"]]:
        by_wave = group_by(older, lambda row: row["wave"])
        named = (
            f"{wave} ({', '.join(str(row['revision']) for row in rows)})"
            for wave, rows in by_wave.items()
        )
        yield (
            "The tables and sentences of these revisions were not recomputed, because another "
            f"release's analysis made them: {listing(named)}. Their hashes, raw replies and "
            "readings were checked."
        )
    by_spans, as_stored = (sum(row[key] for row in revisions) for key in ("by_spans", "as_stored"))
    if differing := by_spans + as_stored:
        yield (
            f"Today's reader differs from an earlier one on {count(differing, 'stored reading')}. "
            f"For {by_spans:,}, the stored answers were found in the raw replies. The other "
            f"{as_stored:,} were taken as stored."
        )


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
