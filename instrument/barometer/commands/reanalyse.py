"""`reanalyse`: code another team's answers, and store what they show for `build` to publish."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from barometer.errors import BarometerError, suggest
from barometer.reanalysis.stored import SETTINGS, stored_reanalyses


def reanalyse(
    root: Path, names: Sequence[str], source: Path | None, reason: str | None
) -> Iterator[str]:
    """Yields what happened to each."""
    known = {each.name: each for each in stored_reanalyses(root)}
    if not known:
        raise BarometerError(f"There is no re-analysis here. Write reanalyses/NAME/{SETTINGS}.")
    if unknown := [name for name in names if name not in known]:
        raise BarometerError(f"No re-analysis is '{unknown[0]}'. {suggest(unknown[0], known)}")
    for name in names or known:
        revision = known[name].refresh(source, reason)
        same = "its source gives the same codes and results" if source else "its results stand"
        yield f"{name}: " + (f"stored revision {revision}." if revision else f"unchanged; {same}.")
        yield from (f"  {sentence}" for sentence in known[name].report().summary)
