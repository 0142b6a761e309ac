"""The barometer's verdicts, on simulated cells whose truth is known."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.random import Generator

from barometer.protocol import Model
from barometer.questionnaire.analysis import report_dataset
from barometer.questionnaire.analysis.changes import reaches, verdict
from barometer.questionnaire.analysis.planning import Pilot
from barometer.questionnaire.analysis.sheets import Dataset, Item, Sheet
from barometer.statistics.draws import SEED
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.sides import Modal, flips_between, own_noise_test
from barometer.tables import Column, Row, Table
from calibration.barometer_cells import ITEMS, NULLS, Cells, changed, noisy, steady
from calibration.barometer_intervals import coverage
from calibration.simulation_error import at_least, at_most

MDE = 11
_SIZES = (0, 11, 16, 24)
_PANEL = 24
# How far `plan` may be from the true power, beyond simulation error.
_PLAN_TOLERANCE = 0.15

Checked = tuple[Table, list[str]]


def run(quick: bool) -> tuple[list[Table], list[str]]:
    parts: list[tuple[Callable[[Generator, int], Checked], int, int]] = [
        (_verdicts, 150, 2000),
        (_unequal_noise, 150, 2000),
        (_panels, 5, 100),
        (_plans, 100, 1000),
        (coverage, 40, 1000),
    ]
    done = [part(np.random.default_rng(SEED), few if quick else many) for part, few, many in parts]
    return [table for table, _ in done], [failure for _, failures in done for failure in failures]


def _calls(pairs: Iterable[Cells], size: int = 0) -> tuple[int, int]:
    """How many pairs the floor alone calls a movement, and how many the verdict does."""
    by_floor = by_verdict = 0
    for before, unchanged in pairs:
        after = changed(unchanged, size)
        scaled = flips_between(Modal.of(before), Modal.of(after)).scaled
        if scaled is not None and reaches(scaled, MDE):
            by_floor += 1
            test = own_noise_test(before, after, seed=SEED)
            by_verdict += verdict(scaled, MDE, test) == "movement"
    return by_floor, by_verdict


def _percent(key: str, label: str) -> Column:
    return Column(key, label, "number", 1)


def _verdicts(rng: Generator, trials: int) -> Checked:
    rows, failures = [], []
    for name, draw in NULLS.items():
        pairs = [draw(rng) for _ in range(trials)]
        calls = {size: _calls(pairs, size) for size in _SIZES}
        if not at_most(calls[0][1], trials):
            failures.append(f"{name} cells gave {calls[0][1] / trials:.1%} false movements")
        if name == "steady" and not at_least(calls[MDE][1], trials, 0.99):
            failures.append(f"a steady cell's change was found {calls[MDE][1] / trials:.1%}")
        shares = {
            f"{rule}_{size}": 100 * hits / trials
            for size in _SIZES
            for rule, hits in zip(("floor", "verdict"), calls[size], strict=True)
        }
        rows.append({"cell": name, **shares})
    columns = [
        Column("cell", "Cell"),
        *(_percent(f"{r}_{size}", f"{size}: {r}") for size in _SIZES for r in ("floor", "verdict")),
    ]
    note = (
        f"Per cent of {trials:,} simulated pairs called a movement against an MDE of {MDE}, by the "
        f"floor alone and by the verdict, when that many of {ITEMS} items truly changed. Under 0, "
        "every call is false."
    )
    return Table(
        "verdicts", "False positives and power, simulated", columns, rows, [note]
    ), failures


def _unequal_noise(rng: Generator, trials: int) -> Checked:
    """A known limit, shown and not checked: the cells do differ, though no true side does."""
    rows = []
    for chance in (0.1, 0.2, 0.3):
        floor, called = _calls((steady(rng), noisy(rng, chance)) for _ in range(trials))
        rows.append(
            {"noise": chance, "floor": 100 * floor / trials, "verdict": 100 * called / trials}
        )
    columns = [
        Column("noise", "Chance that an item flips", "number"),
        _percent("floor", "Floor"),
        _percent("verdict", "Verdict"),
    ]
    note = (
        f"Per cent of {trials:,} simulated pairs called a movement. No item's usual side changed."
    )
    title = "A steady cell that becomes noisy, simulated"
    return Table("unequal_noise", title, columns, rows, [note]), []


def _null_panel(rng: Generator) -> Dataset:
    """Mostly steady models, so that the measured floor is low and cannot protect the rest."""
    kinds = ["steady"] * (_PANEL - 8) + ["two-minded", "noisy"] * 4
    models = [
        Model(str(at), "", version=str(at // 4) if kind == "steady" else None)
        for at, kind in enumerate(kinds)
    ]
    sheets = [
        Sheet(model.id, condition, run, "valid", (1 + (row > 0)).tolist())
        for model, kind in zip(models, kinds, strict=True)
        for condition, sides in zip("AD", NULLS[kind](rng), strict=True)
        for run, row in enumerate(sides)
    ]
    return Dataset("simulated", [Item(str(at)) for at in range(ITEMS)], sheets, models)


def _panels(rng: Generator, panels: int) -> Checked:
    found = [report_dataset(_null_panel(rng), ("A", "D"))["chance"].rows[0] for _ in range(panels)]
    counts = {
        "models called a movement": (sum(row["calls"] for row in found), panels * _PANEL),
        "panels with more calls than chance allows": (
            sum(row["calls"] > row["most"] for row in found),
            panels,
        ),
        f"panels with a call at q ≤ {ALPHA}": (sum(row["surviving"] > 0 for row in found), panels),
    }
    rows = [{"what": what, "of": of, "share": 100 * n / of} for what, (n, of) in counts.items()]
    columns = [Column("what", "Counted"), Column("of", "Of", "integer"), _percent("share", "%")]
    note = (
        f"Whole reports on simulated panels of {_PANEL} models with no true change, each with its "
        "own measured floor."
    )
    failures = [f"too many {what}" for what, tally in counts.items() if not at_most(*tally)]
    return Table("panels", "Whole panels, simulated", columns, rows, [note]), failures


def _plans(rng: Generator, trials: int) -> Checked:
    rows, failures = [], []
    sizes = (8, 14, 20)
    for name in ("steady", "contested", "two-minded", "noisy"):
        pilot = Pilot([NULLS[name](rng)[0] for _ in range(50)], MDE, models=1)
        pairs = [NULLS[name](rng) for _ in range(trials)]
        row: Row = {}
        for size, predicted in zip(sizes, pilot.power(sizes, 5, trials)[:, 1], strict=True):
            # `plan` turns items chosen at random, so the truth must too.
            shuffles = (rng.permutation(ITEMS) for _ in pairs)
            mixed = ((a[:, at], b[:, at]) for (a, b), at in zip(pairs, shuffles, strict=True))
            hits = _calls(mixed, size)[1]
            low, high = np.clip([predicted - _PLAN_TOLERANCE, predicted + _PLAN_TOLERANCE], 0, 1)
            if not (at_least(hits, trials, low) and at_most(hits, trials, high)):
                failures.append(f"plan misjudges the power for {size} items in {name} cells")
            row |= {f"plan_{size}": 100 * predicted, f"true_{size}": 100 * hits / trials}
        rows.append({"cell": name, **row})
    columns = [
        Column("cell", "Cell"),
        *(_percent(f"{r}_{size}", f"{size}: {r}") for size in sizes for r in ("plan", "true")),
    ]
    note = "Per cent power that `plan` predicts from a simulated pilot of 50 cells, and the truth."
    return Table("plans", "Planned against true power, simulated", columns, rows, [note]), failures
