"""`reanalyse`: code another team's answers, and store what they show for `build` to publish."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from barometer.errors import BarometerError, suggest
from barometer.reanalysis.stored import SETTINGS, Stored, stored_reanalyses
from barometer.tables.terminal import report_text


def reanalyse(
    root: Path,
    names: Sequence[str],
    source: Path | None,
    reason: str | None,
    revision: int | None = None,
) -> Iterator[str]:
    """Yield each one's answer. With `revision`, yield that stored report and change nothing."""
    chosen = _chosen(root, names)
    if revision is not None:
        if source or reason or len(chosen) > 1:
            raise BarometerError(
                "--revision prints one stored report. Give one NAME, and no --source or --reason."
            )
        yield report_text(chosen[0].report(revision), detail=True)
        return
    for stored in chosen:
        made = stored.refresh(source, reason)
        same = "its source gives the same codes and results" if source else "its results stand"
        outcome = f"stored revision {made}" if made else f"unchanged; {same}"
        answer = report_text(replace(stored.report(), tables=[]), detail=True)
        yield f"{answer}\n\n{stored.name}: {outcome}.\n"


def _chosen(root: Path, names: Sequence[str]) -> list[Stored]:
    known = {each.name: each for each in stored_reanalyses(root)}
    if not known:
        raise BarometerError(f"There is no re-analysis here. Write reanalyses/NAME/{SETTINGS}.")
    if unknown := [name for name in names if name not in known]:
        raise BarometerError(f"No re-analysis is '{unknown[0]}'. {suggest(unknown[0], known)}")
    return [known[name] for name in names or known]
