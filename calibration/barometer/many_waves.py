"""A year of weekly waves, through the series' own tests and events."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from barometer.protocol import Frozen, Model
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.over_time.entries import followed_models
from barometer.questionnaire.analysis.over_time.error_rate import WAVES_A_YEAR
from barometer.questionnaire.analysis.over_time.events import panel_events
from barometer.questionnaire.analysis.over_time.history import History
from barometer.questionnaire.analysis.over_time.spans import Measured
from barometer.questionnaire.analysis.over_time.summary import alarms
from barometer.records import WaveData
from barometer.results import ALPHA
from barometer.statistics.sides import Flags
from calibration.barometer.cells import (
    KINDS,
    MARGIN,
    PLACES,
    RUNS,
    dataset_of,
    reversed_on,
    some_items,
)
from calibration.barometer.tallies import Tally

_KINDS = ("steady", "swept", "often refuses", "two-minded", "noisy", "probabilities")
_CONDITIONS, _MODEL, _SLIDE_BY = "ABDP", "model", 12


def check(rng: Generator, trials: int) -> list[Tally]:
    tally = Tally(
        "Drift over many waves, simulated",
        f"Per cent of {trials:,} models of {len(_CONDITIONS)} conditions that were named, as "
        f"changed or as silent. An unchanged one has {WAVES_A_YEAR} waves. A jump comes in any of "
        "waves 2 to 8, and must be named in that wave and dated to that step.",
    )
    for kind in _KINDS:
        years = (_named(rng, kind, lambda _: PLACES < 0, WAVES_A_YEAR) for _ in range(trials))
        tally.add(kind, "unchanged, ever", map(any, years), most=ALPHA)
        jumps = (_jump_is_named(rng, kind, int(wave)) for wave in rng.integers(1, 8, trials))
        tally.add(kind, f"{MARGIN} items at once", jumps, least=0.9 * (kind == "steady"))
        slides = (_named(rng, kind, PLACES[::-1].__lt__, _SLIDE_BY) for _ in range(trials))
        tally.add(kind, f"an item a wave, by wave {_SLIDE_BY}", map(any, slides))
    return [tally]


def _jump_is_named(rng: Generator, kind: str, wave: int) -> bool:
    items = some_items(rng, MARGIN)
    named = _named(rng, kind, lambda at: items & (at >= wave), wave + 1)
    return next(islice(named, wave, None)) == str(wave - 1)


def _named(rng: Generator, kind: str, turned: Callable[[int], Flags], waves: int) -> Iterator[str]:
    """For each wave, the wave that a change is dated from, or nothing where none is named."""
    cells = {condition: KINDS[kind](rng, waves, RUNS) for condition in _CONDITIONS}
    history, seen = History(), dict[str, Measured]()
    for at, name in enumerate(map(str, range(waves))):
        own = {(_MODEL, c): reversed_on(cells[c][at], turned(at)) for c in _CONDITIONS}
        frozen = Frozen(name, "barometer", {}, {"floor_from": []}, [Model(_MODEL, "")])
        seen[name] = latest = Measured(WaveData(frozen, []), seen.get)
        latest.grid = Grid(dataset_of(own, name))
        followed = followed_models(latest, {_MODEL: history}, at, seen.__getitem__) if at else []
        events = panel_events(seen[str(at - 1)], latest, followed, [_MODEL], {}) if at else []
        answered = bool(np.any([cell.valid != [] for cell in latest.grid.cells]))
        changed = any(each.changed for each in followed)
        history = history.after(name, _MODEL, changed=changed, answered=answered)
        yield followed[0].decided[0].span.earlier.name if alarms(followed, events) else ""
