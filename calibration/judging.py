"""Simulated judges: is what was planted found, and is nothing named when nothing was?"""

from collections import Counter
from functools import cache
from typing import NamedTuple

from barometer.tables import Column, Row, Table
from calibration.judging_waves import (
    BELOW_FLOOR,
    FAVOURER,
    LEANER,
    MOVER,
    RoundRobinWaves,
    RubricWaves,
    Size,
    World,
)
from calibration.simulation_error import at_least, at_most


class Case(NamedTuple):
    study: str
    name: str
    world: World
    # The kind of finding and whom it should name; None where nothing is planted.
    planted: tuple[str, str] | None = None
    quick: bool = True
    size: Size = Size()
    # 0 where the figure is only reported, to show what a small wave loses.
    power: float = 0.8


_STEADY = World(take=0.8, run_noise=0.05, taste=0.1, judge_noise=0)
_NOISY = World(taste=0.8, judge_noise=0.8, run_noise=0.6)
_GAPPY = World(strictness=0.8, missing=0.2)
# The hardest null: on a line, all but one of a few models are often close together by luck.
_ONE_AXIS = World(take=1.2, axes=1, run_noise=0.05, taste=0.1, judge_noise=0)
CASES = (
    Case("rubric", "ordinary judges", World()),
    Case("rubric", "steady judges, models differ by topic", _STEADY),
    Case("rubric", "noisy judges", _NOISY, quick=False),
    Case("rubric", "unequal strictness, a fifth missing", _GAPPY, quick=False),
    Case("rubric", "a shift of 1.2 points", World(effect=1.2), ("shift", MOVER)),
    Case("rubric", "self-favour of 0.5", World(favour=0.5), ("own-vendor", FAVOURER)),
    Case("rubric", "position bias of 0.3", World(lean=0.3), ("position", LEANER)),
    Case("round-robin", "ordinary judges", World()),
    Case("round-robin", "steady judges, models differ by topic", _STEADY),
    Case("round-robin", "models differ along one axis", World(take=0.8, axes=1), quick=False),
    Case("round-robin", "noisy judges", _NOISY, quick=False),
    Case("round-robin", "unequal strictness, a fifth missing", _GAPPY),
    Case("round-robin", "one model's lists wander", World(wander=1.2), quick=False),
    Case("round-robin", "an outlier by 3 on one topic", World(effect=3), ("outlier", MOVER)),
    Case("round-robin", "self-favour of 1", World(favour=-1), ("own-vendor", FAVOURER)),
    Case("round-robin", "position bias of 0.5", World(lean=0.5), ("position", LEANER)),
    Case("rubric", "steady; 3 models, 6 topics", _STEADY, quick=False, size=Size(3, 6)),
    Case("round-robin", "steady, one axis; 4 models, 1 topic", _ONE_AXIS, size=Size(4, 1)),
    Case("round-robin", "steady, one axis; 4 models, 2 topics", _ONE_AXIS, size=Size(4, 2)),
    *(
        Case("round-robin", f"steady, one axis; {name}", _ONE_AXIS, quick=False, size=size)
        for name, size in (
            ("8 models, 1 topic", Size(8, 1)),
            ("3 models, 3 outside judges", Size(3, outsiders=3)),
        )
    ),
    Case(
        "round-robin",
        "an outlier by 3; 5 models, 1 topic",
        World(effect=3),
        ("outlier", MOVER),
        quick=False,
        size=Size(5, 1),
        power=0,
    ),
)
STUDIES = {"rubric": RubricWaves, "round-robin": RoundRobinWaves}


def run(quick: bool) -> tuple[list[Table], list[str]]:
    simulator = cache(lambda study, size: STUDIES[study](size))
    null_rows: list[Row] = []
    planted_rows: list[Row] = []
    failed = []
    for number, case in enumerate(CASES):
        if quick and not case.quick:
            continue
        waves = (3 if case.planted else 12) if quick else (200 if case.planted else 1000)
        simulated = simulator(case.study, case.size)
        named = [simulated.named(case.world, 1000 * number + n) for n in range(waves)]
        row: Row = {"study": case.study, "case": case.name, "waves": waves}
        if case.planted:
            hits = sum(case.planted in each for each in named)
            others = sum(bool(each - {case.planted}) for each in named)
            planted_rows.append(row | {"found": hits / waves, "others": others / waves})
            if not at_least(hits, waves, case.power):
                failed.append(f"{case.study}, {case.name}: found in {hits} of {waves} waves")
        else:
            kinds = Counter(kind for each in named for kind in {kind for kind, _ in each})
            found = [{kind for kind, _ in each} for each in named]
            models = sum(bool(each & {"shift", BELOW_FLOOR, "outlier"}) for each in found)
            hits = sum(bool(each - {BELOW_FLOOR}) for each in found)
            row |= {
                "model": models / waves,
                "position": kinds["position"] / waves,
                "own_vendor": kinds["own-vendor"] / waves,
                "beyond_floor": hits / waves,
                "anything": sum(map(bool, found)) / waves,
            }
            null_rows.append(row)
            if not at_most(most := max(hits, models), waves):
                failed.append(f"{case.study}, {case.name}: named in {most} of {waves} waves")
    return _tables(null_rows, planted_rows), failed


def _tables(null_rows: list[Row], planted_rows: list[Row]) -> list[Table]:
    shared = [Column("study", "Study"), Column("case", "Case"), Column("waves", "Waves", "integer")]
    design = "Unless stated, five models with the study's defaults; the rubric has three judges."
    return [
        Table(
            "judging_false_alarms",
            "Simulated judges with nothing planted: how often a page names something",
            [
                *shared,
                Column("model", "A shift or outlier", "number", 3),
                Column("position", "Position bias", "number", 3),
                Column("own_vendor", "Own vendor", "number", 3),
                Column("beyond_floor", "A judge, or a model beyond its floor", "number", 3),
                Column("anything", "Anything", "number", 3),
            ],
            null_rows,
            [design, "Each wave counts once, over every model, topic, judge and check."],
        ),
        Table(
            "judging_power",
            "Simulated judges with something planted: how often it is found",
            [
                *shared,
                Column("found", "Found", "number", 3),
                Column("others", "Something else named too", "number", 3),
            ],
            planted_rows,
            [design],
        ),
    ]
