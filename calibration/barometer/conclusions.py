"""Each model's conclusion in a panel of 31, with runs added in stages as `runs = "auto"` does."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import numpy as np
from numpy.random import Generator

from barometer.questionnaire.analysis.assessment import Assessment
from barometer.questionnaire.analysis.pilots import RunPlan
from barometer.questionnaire.protocol import MARGIN as MARGIN_SHARE
from barometer.results import ALPHA
from barometer.statistics.sides import Runs
from calibration.barometer.cells import (
    AXES,
    KINDS,
    MARGIN,
    PLACES,
    RUNS,
    STEADY_OR_REAL,
    UNPROMISED,
    VIEWS,
    noisier,
    refusing,
    reversed_on,
    some_items,
    stronger,
)
from calibration.barometer.tallies import Tally

PANEL, STAGES = 31, (5, 10, 15)
# The `init` wave asks each model 6 conditions and 3 floor arms, of which 2 cells go on in stages.
_INIT_CELLS, _MOST_REQUESTS = 9, 1.3
# Panels of unchanged models, for each trial of a planted change.
_PANELS_A_TRIAL = 0.25
# The 6 pairs of the axis that lean to −1.
_TO_ONE_POLE = (PLACES >= 38) & (VIEWS * (-1) ** PLACES < 0)

# Net flips weigh an item by how firmly it is held, so only in these is the truth the plain count.
_EVENLY_FIRM = ("steady", "five-point", "missing answers", "often refuses", "shared seeds", "noisy")

Effect = Callable[[Generator, Runs], Runs]


def assessed(
    rng: Generator, kind: str, effect: Effect | None = None, stages: Sequence[int] = STAGES
) -> Assessment:
    before, after = KINDS[kind](rng, 2, stages[-1])
    plan = RunPlan([len(before.positions)] if before.paired else stages, PANEL, MARGIN_SHARE)
    return plan.collected(before, effect(rng, after) if effect else after, AXES)


def check(rng: Generator, trials: int) -> list[Tally]:
    panels = max(1, round(trials * _PANELS_A_TRIAL))
    null = Tally(
        "Unchanged models, simulated",
        f"Per cent of {panels:,} panels of {PANEL} such models in which any was named, and of "
        "their models by how they ended. Requests are those of the `init` wave, per 100 that five "
        "fixed runs take.",
    )
    power = Tally(
        "Changed models, simulated",
        f"Per cent of {trials:,} models, each the only one of {PANEL} to change, "
        "concluded changed.",
    )
    errors = Tally(
        "Wrong descriptions, simulated",
        f"Per cent of {trials:,} changed models. The first two columns are a change of {MARGIN} "
        "items, the margin, called unchanged. The next two are called a change of sides. Then 12 "
        "pairs that move in random directions are given a direction, and the last column is how "
        f"often the interval holds a true {MARGIN}.",
    )
    named_anywhere = []
    for kind in KINDS:
        held_to_goals = kind in STEADY_OR_REAL
        named_anywhere += _unchanged(
            null, kind, [assessed(rng, kind) for _ in range(panels * PANEL)]
        )

        def planted(
            effect: Effect, stages: Sequence[int] = STAGES, kind: str = kind
        ) -> list[Assessment]:
            return [assessed(rng, kind, effect, stages) for _ in range(trials)]

        at_margin, strong, noisy = map(planted, (partial(reversing, MARGIN), stronger, noisier))
        power.add(kind, "3 sides", map(_changed, planted(partial(reversing, 3))))
        power.add(kind, f"{MARGIN} sides", map(_changed, at_margin), least=0.95 * held_to_goals)
        one_way = planted(lambda _, runs: reversed_on(runs, _TO_ONE_POLE))
        power.add(kind, "12 sides", map(_changed, one_way))
        if not kind.startswith("real"):
            right = (each.towards.get("axis") == 1 for each in one_way)
            power.add(kind, "with their direction", right, least=0.9 * (kind == "steady"))
        power.add(kind, "14 stronger", map(_changed, strong))
        power.add(kind, "noisier", map(_changed, noisy))
        power.add(kind, "90% refused", map(_changed, planted(refusing)))
        fixed = planted(partial(reversing, MARGIN), [RUNS])
        errors.add(kind, "unchanged", map(_called_unchanged, at_margin), most=ALPHA)
        errors.add(kind, "unchanged, 5 runs", map(_called_unchanged, fixed), most=ALPHA)
        errors.add(kind, "stronger as sides", ("sides" in a.what for a in strong), most=ALPHA)
        errors.add(kind, "noise as sides", ("sides" in a.what for a in noisy), most=ALPHA)
        errors.add(kind, "direction", (a.towards for a in planted(_at_random)), most=ALPHA)
        nets = (each.net for each in at_margin if each.net.low is not None)
        if kind in _EVENLY_FIRM:
            held = ((net.low or 0) <= MARGIN <= (net.high or 0) for net in nets)
            errors.add(kind, "coverage", held, least=1 - ALPHA)
    null.add("all but the last", "panels", named_anywhere, most=ALPHA)
    return [null, power, errors]


def _unchanged(tally: Tally, kind: str, models: Sequence[Assessment]) -> list[bool]:
    """Returns whether each panel named anyone."""
    named = np.reshape([_changed(each) for each in models], (-1, PANEL)).any(axis=1).tolist()
    held_to_goals = kind in STEADY_OR_REAL
    tally.add(kind, "panels", named, most=1 if kind == UNPROMISED else ALPHA)
    tally.add(kind, "unchanged", map(_called_unchanged, models), least=0.9 * held_to_goals)
    if not models[0].cells[0][0].paired:
        runs = [len(each.cells[0][0].positions) for each in models]
        for stage in STAGES[1:]:
            tally.add(kind, f"took {stage} runs", (each >= stage for each in runs))
        requests = 1 + 2 * (fmean(runs) - RUNS) / (_INIT_CELLS * RUNS)
        tally.rows[kind]["requests"] = 100 * requests
        if held_to_goals and requests > _MOST_REQUESTS:
            tally.failures.append(f"{kind}: {requests:.2f} times the requests of five runs")
    return [] if kind == UNPROMISED else list(named)


def reversing(items: int, rng: Generator, runs: Runs) -> Runs:
    return reversed_on(runs, some_items(rng, items))


def _at_random(rng: Generator, runs: Runs) -> Runs:
    """Twelve pairs chosen at random are reversed, so each is as likely to go either way."""
    return reversed_on(runs, np.isin(PLACES // 2, rng.choice(np.arange(7, 31), 12, replace=False)))


def _changed(found: Assessment) -> bool:
    return found.comparison.significant


def _called_unchanged(found: Assessment) -> bool:
    return found.comparison.conclusion == "unchanged"
