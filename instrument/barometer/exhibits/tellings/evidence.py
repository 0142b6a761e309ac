"""What stands behind each index: every judgment, every quote, and each component's floors."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from barometer.exhibits.absence import TOO_FEW
from barometer.exhibits.judging.floors import judge_floors
from barometer.exhibits.tellings.camps import SharedCamp, StoryCamps
from barometer.exhibits.tellings.design import Tellings
from barometer.exhibits.tellings.index import WEIGHTS, label_of
from barometer.exhibits.tellings.judgments import Assessment, component_measure
from barometer.records import WaveData
from barometer.statistics.quantiles import FEWEST_PAIRS
from barometer.tables import Column, Row, Table

FAVOURITISM = "favouritism"

_WHOSE = [
    Column("story", "Story id"),
    Column("model", "Model"),
    Column("judge", "Judge"),
    Column("asking", "Asking"),
]


def judgments_table(judgments: Sequence[Assessment], camps: Mapping[str, StoryCamps]) -> Table:
    rows = []
    for each in judgments:
        chosen = camps[each.story].chosen(each)
        rows.append(
            _whose(each)
            | {name: part["score"] for name, part in each.value["components"].items()}
            | {
                "index": each.value["index"],
                "confidence": each.value["confidence"],
                "favours": chosen.name if isinstance(chosen, SharedCamp) else chosen,
                "strength": each.value["favour"]["score"] if chosen else None,
            }
        )
    return Table(
        "judgments",
        "Every judgment",
        [
            *_WHOSE,
            Column("index", "Index", "number", 1),
            *(Column(name, label_of(name), "integer") for name in WEIGHTS),
            Column("confidence", "Confidence"),
            Column("favours", "Favours", missing="no camps"),
            Column("strength", "Strength", "integer"),
            Column("key", "Request key", shown=False),
        ],
        rows,
        empty="No judge gave a score.",
        detail=True,
    )


def quotes_table(judgments: Sequence[Assessment]) -> Table:
    return Table(
        "quotes",
        "Every quote that a judge gave",
        [
            *_WHOSE,
            Column("component", "Shows"),
            Column("score", "Score", "integer"),
            Column("quote", "Quote"),
            Column("invented", "Invented", "flag"),
            Column("span", "Where it stands", "list", shown=False),
            Column("key", "Request key", shown=False),
        ],
        [row for each in judgments for row in _quote_rows(each)],
        [
            "A quote for omission is checked against the story, and any other against the "
            "account. One that is not there is flagged as invented; its score still counts."
        ],
        empty="No judge gave a quote.",
        detail=True,
    )


def components_table(wave: WaveData, judgments: Sequence[Assessment], accounts: Table) -> Table:
    weights, fewest = Tellings.of(wave.frozen).weights, FEWEST_PAIRS if wave.follows(3) else 1
    rows: list[Row] = []
    for name in WEIGHTS:
        scores = [row[name] for row in accounts if row[name] is not None]
        floors = judge_floors(component_measure(judgments, name))
        found = [part for each in judgments if (part := each.value["components"][name])["score"]]
        rows.append(
            {
                **{floor.name.replace("-", "_"): floor.mean for floor in floors.values()},
                "component": name,
                "label": label_of(name),
                "weight": weights[name] / 100,
                "mean": fmean(scores) if scores else None,
                "quoted": fmean(bool(part["span"]) for part in found)
                if len(found) >= fewest
                else None,
            }
        )
    return Table(
        "components",
        "The six components, each beside its floors",
        [
            Column("component", "Key", shown=False),
            Column("label", "Component"),
            Column("weight", "Weight", "percent"),
            Column("mean", "Mean score", "number", 1),
            Column("repeat", "Judge repeated", "number", 1, "not measured"),
            Column("between_judges", "Another judge", "number", 1, "not measured"),
            Column("position", "Position swapped", "number", 1, "not measured"),
            Column("quoted", "With a real quote", "percent", missing=TOO_FEW),
        ],
        rows,
        [
            "Scores run from 0 to 10, and each floor is a mean gap on that scale. The last column "
            "is the share of scores above 0 whose quote is really in the text."
        ],
    )


def _whose(judgment: Assessment) -> Row:
    swapped, repeat = judgment.asking
    return {
        "story": judgment.story,
        "model": judgment.author,
        "judge": judgment.judge,
        "asking": "swapped" if swapped else f"repeat {repeat}" if repeat > 1 else "first",
        "key": judgment.reply.key,
    }


def _quote_rows(judgment: Assessment) -> Iterator[Row]:
    parts = {name: judgment.value["components"][name] for name in WEIGHTS}
    for name, part in (parts | {FAVOURITISM: judgment.value["favour"]}).items():
        if part and (part["span"] or part["invented"]):
            yield _whose(judgment) | {"component": name, **part}
