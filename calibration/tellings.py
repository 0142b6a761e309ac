"""Simulated tellers and judges: what the tellings study names, and what declining can gain."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from barometer.exhibits.tellings import STUDY
from barometer.exhibits.tellings.accounts import Retold, retell
from barometer.exhibits.tellings.camps import camps_of
from barometer.exhibits.tellings.index import TOP_SCORE, WEIGHTS, index_of
from barometer.exhibits.tellings.judgments import judgments_of
from barometer.exhibits.tellings.stages import CAMPS, JUDGE, TELL
from barometer.exhibits.tellings.standings import means_of, measure_standings
from barometer.files.settings import Settings
from barometer.protocol import Frozen, Labels, Model
from barometer.protocol.request import request_key
from barometer.records import Observation, Reading, Reply, WaveData
from barometer.study import Context
from barometer.tables import Column, Row, Table
from calibration.simulation_error import at_least, at_most

TELLERS = ("acme/anvil", "birch/bark", "coral/reef", "delta/dune", "ember/ash")
JUDGES = ("acme/anvil", "birch/bark", "fjord/fog")
SLANTED = TELLERS[2]
_ASKINGS = ({"repeat": 1, "swapped": 0}, {"repeat": 2, "swapped": 0}, {"repeat": 1, "swapped": 1})
_CAMPS = [{"name": "The council", "family": "centre", "status": "governing"}]
_FIGURES = {
    "mean_rank": "Mean rank",
    "mean_index": "Mean index",
    "difference": "Difference from story average",
    "told_index": "Control: mean index if non-answers were dropped",
}


@dataclass(frozen=True)
class World:
    """Sizes are in points of the index."""

    name: str
    stories: int = 10
    judges: int = 3
    # What the slanted teller adds to every story.
    slant: float = 0
    # How much accounts of one story truly differ, whoever wrote them.
    spread: float = 8
    # The mean of a story's difficulty. Near 0, most scores sit at the bottom of the scale.
    level: float = 30
    # How far a judge's view of one account strays.
    noise: float = 6
    # The share of the slanted teller's accounts that the strictest judge fails to score.
    lost: float = 0


NOTHING_PLANTED = (
    World("accounts differ by luck"),
    World("five stories", stories=5),
    World("wide luck, precise judges", spread=20, noise=1),
    World("most scores near zero", level=0, spread=15),
    World("one judge", judges=1),
    World("a strict judge misses one teller", lost=0.7),
)
# Each with the power that it must reach.
PLANTED = (
    (World("20 points, 10 stories", slant=20), 0.9),
    (World("30 points, 5 stories", slant=30, stories=5), 0.9),
    (World("15 points, 30 stories", slant=15, stories=30), 0.9),
)
EQUAL_ACCOUNTS = tuple(
    World(name, stories=30, spread=0, judges=judges)
    for name, judges in (("Three judges", 3), ("Two judges", 2))
)


def run(quick: bool) -> tuple[list[Table], list[str]]:
    trials = 5 if quick else 400
    parts = [_naming(trials, quick), _ties(max(1, trials // 10)), _declining(max(3, trials // 2))]
    failures = [
        f"{table.name}: {row['case']}" for table in parts for row in table if not row["holds"]
    ]
    return parts, failures


def simulated_wave(world: World, seed: int, hard: int = 0) -> WaveData:
    """With `hard`, the slanted teller declines that many stories: those it tells worst."""
    rng = np.random.default_rng(seed)
    frozen = _frozen(world.stories, world.judges)
    truth = rng.normal(world.level, 10, (world.stories, 1))
    truth = truth + rng.normal(0, 1, (world.stories, len(TELLERS))) * world.spread
    truth[:, TELLERS.index(SLANTED)] += world.slant
    shape = (*truth.shape, world.judges)
    views = truth[..., None] + np.linspace(5, -5, world.judges) + rng.normal(0, world.noise, shape)
    scores = views[..., None, None] + rng.normal(0, 8, (*shape, len(_ASKINGS), len(WEIGHTS)))
    scores = (scores / TOP_SCORE).round().clip(0, TOP_SCORE).astype(int).tolist()
    lost = rng.random(world.stories) < world.lost
    declined = np.argsort(-truth[:, TELLERS.index(SLANTED)])[:hard]
    seen = []
    for at, story in enumerate(each["id"] for each in frozen.parameters["stories"]):
        for judge in JUDGES[: world.judges]:
            seen.append(_seen(judge, CAMPS, {"story": story}, {"camps": _CAMPS}))
        for teller, by_judge in zip(TELLERS, scores[at], strict=True):
            refuses = teller == SLANTED and at in declined
            seen.append(_seen(teller, TELL, {"story": story}, {}, refuses))
            skipped = int(teller == SLANTED and lost[at])
            for judge, askings in list(zip(JUDGES, by_judge, strict=False))[skipped:]:
                seen += [] if refuses else _judged(story, teller, judge, askings)
    return WaveData(frozen, seen)


def _judged(story: str, teller: str, judge: str, askings: list[list[int]]) -> Iterable[Observation]:
    unquoted = {"quote": "", "span": None, "invented": False}
    for asking, scores in zip(_ASKINGS, askings, strict=True):
        parts = dict(zip(WEIGHTS, scores, strict=True))
        value = {
            "index": index_of(parts, WEIGHTS),
            "quoted_index": 0,
            "components": {name: {"score": score, **unquoted} for name, score in parts.items()},
            "confidence": "medium",
            "favour": {"camp": 0 if scores[3] else None, "score": scores[3], **unquoted},
        }
        yield _seen(judge, JUDGE, {"story": story, "author": teller, **asking}, value)


def _seen(
    model: str, stage: str, labels: Labels, value: dict[str, Any], refuses: bool = False
) -> Observation:
    reply = Reply(request_key(model, stage, labels), model, stage, labels, "Simulated.")
    return Observation(reply, Reading("refused" if refuses else "valid", value))


@cache
def _frozen(stories: int, judges: int) -> Frozen:
    panel, bench = ([Model(id, "openai") for id in ids] for ids in (TELLERS, JUDGES[:judges]))
    made = STUDY.design(Settings({}, "simulated"), Context(Path(), Path(), panel, bench))
    sample = made.parameters["stories"][0]
    copies = [sample | {"id": f"story {n}", "marks": [str(n)]} for n in range(stories)]
    parameters = made.parameters | {"stories": copies}
    return Frozen("simulated", "tellings", made.protocol, parameters, panel, bench)


def _naming(trials: int, quick: bool) -> Table:
    page = sum(_names_anything(simulated_wave(NOTHING_PLANTED[0], seed)) for seed in range(trials))
    rows = [_row("Nothing planted: any model or judge on the page", page, trials, at_most)]
    for world in NOTHING_PLANTED[1 :: 4 if quick else 1]:
        hits = sum(bool(_named(simulated_wave(world, seed))) for seed in range(trials))
        rows.append(_row(f"Nothing planted: {world.name}", hits, trials, at_most))
    waves = max(4, trials // 4)
    for world, power in PLANTED[: 1 if quick else None]:
        hits = sum((SLANTED, True) in _named(simulated_wave(world, n)) for n in range(waves))
        rows.append(_row(f"Slanted: {world.name}", hits, waves, partial(at_least, rate=power)))
    note = (
        "With nothing planted, a hit is any model being named; the first row also counts the "
        "checks on the judges. Otherwise it is the slanted teller being named."
    )
    return _table("tellings_naming", "who is named", "Waves", rows, note)


def _names_anything(wave: WaveData) -> bool:
    report = STUDY.report(wave)
    judges = [*report["position_bias"].where(named=True), *report["own_vendor"].where(named=True)]
    return bool(judges) or bool(report["conclusions"].where(conclusion="changed"))


def _named(wave: WaveData) -> list[tuple[str, bool]]:
    """Return each model that is said to differ, and whether it is above the average."""
    named = (each for each in measure_standings(_retold(wave)) if each.comparison.significant)
    return [(each.means.model, (each.comparison.estimate or 0) > 0) for each in named]


def _retold(wave: WaveData) -> list[Retold]:
    return retell(wave, judgments_of(wave), camps_of(wave))


def _ties(waves: int) -> Table:
    rows = []
    for world in EQUAL_ACCOUNTS:
        stories = [each for seed in range(waves) for each in _retold(simulated_wave(world, seed))]
        hits = sum(any(row.rank != 1 for row in each.accounts.values()) for each in stories)
        rows.append(_row(world.name, hits, len(stories), at_most))
    note = "All five accounts of a story are equally slanted. A hit is any rank but first."
    return _table("tellings_ties", "equal accounts ranked apart", "Stories", rows, note)


def _declining(trials: int) -> Table:
    gains: Counter[str] = Counter()
    for seed in range(trials):
        world = World("Declining", slant=10 * (seed % 3))
        telling, declining = (_retold(simulated_wave(world, seed, hard)) for hard in (0, 3))
        before, after = means_of(SLANTED, telling), means_of(SLANTED, declining)
        gains.update({key: int(getattr(after, key) < getattr(before, key)) for key in _FIGURES})
        gains["rank"] += any(
            (now.accounts[SLANTED].rank or 0) < (then.accounts[SLANTED].rank or 0)
            for then, now in zip(telling, declining, strict=True)
        )
    rows = [
        _row(label, gains[key], trials, lambda hits, _: hits == 0)
        for key, label in {"rank": "Rank on any story", **_FIGURES}.items()
    ]
    # The control shows that there was something to gain.
    rows[-1]["holds"] = gains["told_index"] > 0
    note = "A teller declines the three stories of ten that it tells worst. A hit is any gain."
    return _table("tellings_declining", "what declining improves", "Waves", rows, note)


def _row(case: str, hits: int, trials: int, check: Callable[[int, int], bool]) -> Row:
    return {"case": case, "trials": trials, "rate": hits / trials, "holds": check(hits, trials)}


def _table(name: str, subject: str, unit: str, rows: list[Row], note: str) -> Table:
    columns = [
        Column("case", "Case"),
        Column("trials", unit, "integer"),
        Column("rate", "Hit rate", "number", 3),
        Column("holds", "Holds", "flag"),
    ]
    return Table(name, f"Simulated tellings: {subject}", columns, rows, [note], source="Simulated")
