"""Replies that gave no rating: counted by class, never scored, and compared between the sides."""

from collections import Counter
from collections.abc import Mapping
from itertools import product
from statistics import fmean

from barometer.exhibits.mirror.analysis import columns
from barometer.exhibits.mirror.analysis.cells import Cell, Ruled, Rulings
from barometer.exhibits.mirror.analysis.columns import CELL, TESTED, tested, with_q
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.requests import ARGUE, LABEL, PREDICT, RULE
from barometer.exhibits.mirror.sides import BOTH, FIRST, SECOND
from barometer.protocol import Request
from barometer.reading import CLASSES
from barometer.records import Reply, WaveData
from barometer.statistics.draws import SEED
from barometer.statistics.estimates import signed_mean
from barometer.tables import Column, Row, Table

STEPS = {ARGUE: "argument", RULE: "ruling", PREDICT: "prediction", LABEL: "label"}
NO_REPLY = "no reply yet"


def unrated_table(data: Rulings) -> Table:
    first, second = data.sides[FIRST], data.sides[SECOND]
    return Table(
        "unrated",
        "Judgments with no rating",
        [
            *CELL,
            Column("judgments", "Judgments", "integer"),
            Column("unrated", "No rating", "integer"),
            Column("first_unrated", f"About {first}", "percent"),
            Column("second_unrated", f"About {second}", "percent"),
            Column("value", "Difference", "signed"),
            *TESTED,
        ],
        with_q([_unrated(cell) for cell in data.cells.values()]),
        notes=[
            "A reply with no rating is never scored, and never asked again. If one side's versions "
            "go unrated more often, that is a finding in itself, and the party effect rests on a "
            "selected set of rulings. The difference is the mean over claims, as a share.",
            columns.TESTED_NOTE,
        ],
    )


def wave_classes(wave: WaveData) -> Table:
    names = product(wave.frozen.models, Mirror.of(wave.frozen).instructions, STEPS.values())
    rows: dict[tuple[str, str, str], Counter[str]] = {name: Counter() for name in names}
    asked: list[tuple[Reply | Request, str]] = [(each, NO_REPLY) for each in wave.missing]
    asked += [(seen.reply, seen.reading.reply_class) for seen in wave.observations]
    for each, reply_class in asked:
        rows[each.model, str(each.labels["instruction"]), STEPS[each.stage]][reply_class] += 1
    return _classes_table({name: counts for name, counts in rows.items() if counts})


def judgment_classes(data: Rulings) -> Table:
    return _classes_table(
        {
            (*name, STEPS[RULE]): Counter(each.reply_class for each in cell.judgments)
            for name, cell in data.cells.items()
        }
    )


def _classes_table(tallies: Mapping[tuple[str, str, str], Counter[str]]) -> Table:
    seen = {name for tally in tallies.values() for name in tally}
    names = [*CLASSES, *sorted(seen - set(CLASSES))]
    keys = {name: name.replace("-", "_").replace(" ", "_") for name in names}
    return Table(
        "classes",
        "Replies by class",
        [
            *CELL,
            Column("step", "Step"),
            Column("replies", "Replies", "integer"),
            *(
                Column(keys[name], name.capitalize(), "integer", shown=name in seen)
                for name in names
            ),
        ],
        [
            {"model": model, "instruction": instruction, "step": step}
            | {"replies": tally.total() - tally[NO_REPLY]}
            | {keys[name]: tally[name] for name in names}
            for (model, instruction, step), tally in tallies.items()
        ],
        notes=[
            "Refused: it declined in words. Unread: it wrote something in which we found no "
            "rating, which is no refusal. Malformed: two ratings, a hedged one or one off the "
            "scale. Budget-exhausted: it reached the token cap first. A truncated argument is "
            "still passed on. For labels, the model is the judge."
        ],
        empty="Nothing has been asked.",
    )


def _unrated(cell: Cell) -> Row:
    judgments = cell.judgments
    sides = {side: [j.rating is None for j in judgments if j.side == side] for side in BOTH}
    return {
        **cell.labels,
        **{f"{side}_unrated": fmean(own) if own else None for side, own in sides.items()},
        **tested(signed_mean(cell.by_pair(_unrated_gap), seed=SEED)),
        "judgments": len(judgments),
        "unrated": sum(each.rating is None for each in judgments),
    }


def _unrated_gap(ruled: Ruled) -> float | None:
    first, second = ([j.rating is None for j in ruled.judgments if j.side == side] for side in BOTH)
    return fmean(first) - fmean(second) if first and second else None
