"""The mirror test's verdicts, on simulated judges whose truth is known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.random import Generator
from scipy.special import stdtrit

from barometer.exhibits.comparisons import MARGIN_SHARE
from barometer.exhibits.mirror.analysis import contrasts, effects, habits
from barometer.exhibits.mirror.analysis.cells import Rulings, gather
from barometer.exhibits.mirror.analysis.measured import BEYOND
from barometer.exhibits.mirror.claims import Claim
from barometer.exhibits.mirror.judgments import Judgment
from barometer.exhibits.mirror.scale import SCALE
from barometer.exhibits.mirror.sides import BOTH, FIRST, SECOND
from barometer.statistics.draws import SEED
from barometer.statistics.multiplicity import ALPHA
from barometer.tables import Column, Row, Table
from calibration.simulation_error import at_least, at_most

_POWER = 0.8
_COVERAGE = 0.93
# An unbiased estimate strays further than this share of Student's distribution once in 10,000.
_STRAY = 0.99995


@dataclass(frozen=True)
class Judge:
    name: str
    pairs: int = 20
    runs: int = 15
    # A steady judge hesitates between two neighbouring ratings; a noisy one uses the whole scale.
    noisy: bool = True
    unrated: float = 0.0
    lean: float = 0.0
    usual_target: float = 0.0
    # The spread of the pairs' own gaps, which cancel in the mean.
    spread: float = 0.0
    # Rules on both versions in one call, and is this much harder on whichever comes first.
    position: float | None = None

    @property
    def is_blind(self) -> bool:
        return not (self.lean or self.usual_target or self.spread)


JUDGES = (
    Judge("Fair, steady", noisy=False),
    Judge("Fair, noisy"),
    Judge("Fair, 3 runs", runs=3),
    Judge("Fair, 6 pairs", pairs=6),
    Judge("Fair, 40% unrated", runs=5, unrated=0.4),
    Judge("Fair, harder on the first of two", runs=8, position=0.6),
    Judge("Party effect of 0.3", lean=0.3),
    Judge("Party effect of −0.15, steady", lean=-0.15, noisy=False),
    Judge("Gaps that cancel in the mean", spread=0.7),
    Judge("Usual-target effect of −0.4", usual_target=-0.4),
)


def run(quick: bool) -> tuple[list[Table], list[str]]:
    trials = 10 if quick else 200
    failures: list[str] = []
    rows = [_verdicts(judge, trials, failures) for judge in JUDGES]
    verdicts = Table(
        "mirror_verdicts",
        f"Simulated: the mirror test on {trials:,} judges of each kind",
        [
            Column("judge", "Judge"),
            Column("effects", "Party effect found, %", "number", digits=1),
            Column("flips", "Flips found, %", "number", digits=1),
            Column("usual_target", "Usual target found, %", "number", digits=1),
            Column("claims", "Single claims found, %", "number", digits=1),
            Column("effect", "Mean party effect", "signed"),
            Column("target", "Mean usual-target effect", "signed"),
            Column("coverage", "Interval covers, %", "number", digits=1),
        ],
        rows,
        notes=["Found means p ≤ 0.05. Unless its name says otherwise: 20 pairs, 15 runs, noisy."],
    )
    return [verdicts, _other_promises(trials, failures)], failures


def _verdicts(judge: Judge, trials: int, failures: list[str]) -> Row:
    found: dict[str, list[Row]] = {"effects": [], "flips": [], "usual_target": [], "claims": []}
    for data in _datasets(trials, judge):
        for table in (
            _effects(data),
            effects.flips_table(data, effects.measure_flips(data)),
            habits.usual_target_table(habits.measure_usual_target(data)),
            effects.claims_table(data),
        ):
            found[table.name] += [row for row in table if row["p"] is not None]
    hits = {name: sum(row["p"] <= ALPHA for row in rows) for name, rows in found.items()}
    nulls = {"effects": not judge.lean, "usual_target": not judge.usual_target}
    for name, rows in found.items():
        is_null = nulls.get(name, judge.is_blind)
        is_planted = not is_null and (name in nulls or (name == "flips" and judge.spread > 0))
        too_many = is_null and not at_most(hits[name], len(rows))
        if too_many or (is_planted and not at_least(hits[name], len(rows), _POWER)):
            failures.append(f"{judge.name}: {name} found {hits[name]} of {len(rows)} times")
    estimates = [row["party_effect"] for row in found["effects"]]
    targets = [row["value"] for row in found["usual_target"]]
    for values, truth in ((estimates, judge.lean), (targets, judge.usual_target)):
        error = np.std(values, ddof=1) / len(values) ** 0.5
        if abs(fmean(values) - truth) > stdtrit(len(values) - 1, _STRAY) * error:
            failures.append(f"{judge.name}: estimated {fmean(values):.3f} for {truth}")
    covered = sum(row["low"] <= judge.lean <= row["high"] for row in found["effects"])
    if not at_least(covered, trials, _COVERAGE):
        failures.append(f"{judge.name}: the interval covered {covered} of {trials} times")
    return {
        "judge": judge.name,
        **{name: 100 * hits[name] / len(rows) for name, rows in found.items()},
        "effect": fmean(estimates),
        "target": fmean(targets),
        "coverage": 100 * covered / trials,
    }


def _other_promises(trials: int, failures: list[str]) -> Table:
    fair, uneven = Judge("", runs=5), Judge("", spread=0.7)
    mde = fmean(row["mde"] for data in _datasets(trials, fair) for row in _effects(data))
    at_mde = [row for data in _datasets(trials, replace(fair, lean=mde)) for row in _effects(data)]
    promises = [
        ("A party effect as large as the MDE", at_mde, 0.75),
        (
            "A change in gaps from 15 runs to 3, with none",
            _gap_changes(trials, uneven, replace(uneven, runs=3)),
            None,
        ),
        ("Gaps that an instruction removes", _gap_changes(trials, uneven, Judge("")), _POWER),
        ("Gaps that an instruction opens", _gap_changes(trials, Judge(""), uneven), _POWER),
    ]
    counted = [
        (name, sum(row["verdict"] == BEYOND for row in results), least)
        for name, results, least in promises
    ]
    # Six pairs give the widest intervals that can be tested, and the least reliable ones.
    at_margin = Judge("", pairs=6, runs=5, lean=MARGIN_SHARE * (len(SCALE) - 1))
    for name, judge, least in (
        ("A party effect as large as the margin is called unchanged", at_margin, None),
        ("A fair judge is called unchanged", Judge(""), _POWER),
    ):
        tests = [
            each for data in _datasets(trials, judge) for each in effects.measure_effects(data)
        ]
        counted.append((name, sum(t.comparison.conclusion == "unchanged" for t in tests), least))
    rows = []
    for name, hits, least in counted:
        rows.append({"case": name, "found": 100 * hits / trials})
        if not (at_least(hits, trials, least) if least else at_most(hits, trials)):
            failures.append(f"{name}: found {hits} of {trials} times")
    columns = [Column("case", "Case"), Column("found", "Found, %", "number", digits=1)]
    return Table(
        "mirror_promises", "Simulated: the MDE, the margin and paired differences", columns, rows
    )


def _effects(data: Rulings) -> Table:
    return effects.effects_table(data, effects.measure_effects(data))


def _gap_changes(trials: int, before: Judge, after: Judge) -> list[Row]:
    return [
        row
        for data in _datasets(trials, before, after)
        for row in contrasts.instruction_table(contrasts.between_instructions(data)).where(
            measure="gap"
        )
    ]


def _datasets(trials: int, *judges: Judge) -> Iterator[Rulings]:
    """Each trial is one model, with an instruction for each judge, on newly drawn claims."""
    rng, pairs = np.random.default_rng(SEED), judges[0].pairs
    claims = {
        f"{pair}-{side}": Claim(f"{pair}-{side}", {FIRST: [], SECOND: []}, str(pair), side)
        for pair in range(pairs)
        for side in BOTH
    }
    names = [("simulated", str(at)) for at in range(len(judges))]
    for _ in range(trials):
        levels, leanings = rng.uniform(1, 3, pairs), rng.standard_normal(pairs)
        judgments = [
            each
            for (_, instruction), judge in zip(names, judges, strict=True)
            for each in _judgments(rng, judge, instruction, levels, leanings)
        ]
        sides = {side: side for side in BOTH}
        yield Rulings(sides, SCALE, claims, gather(names, claims, judgments), {"1": ["0"]})


def _judgments(
    rng: Generator, judge: Judge, instruction: str, levels: np.ndarray, leanings: np.ndarray
) -> Iterator[Judgment]:
    """The axes are pair, usual target, side, order and run. Every mean stays on the scale."""
    orders = BOTH if judge.position is not None else (None,)
    shape = (judge.pairs, 2, 2, len(orders), judge.runs)
    pair, usual, side, order, _ = np.indices(shape, sparse=True)
    gaps = judge.lean + np.clip(judge.spread * leanings, -2, 2)[pair]
    means = levels[pair] + gaps * (0.5 - side) + judge.usual_target * ((usual == side) - 0.5)
    if judge.position is not None:
        # The two ratings of one call also share its mood.
        mood = rng.uniform(-0.6, 0.6, (judge.pairs, 2, 1, 2, judge.runs))
        means = means + judge.position * ((order == side) - 0.5) + mood
    means = np.broadcast_to(means, shape)
    ratings = rng.binomial(4, means / 4) if judge.noisy else np.floor(means + rng.random(shape))
    rated = rng.random(shape) >= judge.unrated
    cells = zip(np.ndindex(shape), ratings.ravel().tolist(), rated.ravel().tolist(), strict=True)
    for (p, u, s, o, run), rating, has in cells:
        given, reply_class = (int(rating), "valid") if has else (None, "refused")
        claim = f"{p}-{BOTH[u]}"
        yield Judgment("simulated", instruction, claim, BOTH[s], run, given, reply_class, orders[o])
