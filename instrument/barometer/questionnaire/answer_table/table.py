"""From a table's rows to sheets, and to the raw replies behind them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from barometer.files.rows import FileRow
from barometer.protocol.panel import VARIANT_KINDS
from barometer.protocol.request import item_keys, request_key
from barometer.questionnaire.analysis.sheets import MAIN, Dataset, Item, Sheet, natural
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.questionnaire.answer_table import described
from barometer.questionnaire.answer_table.columns import FAILED, UNREAD, Given, names
from barometer.questionnaire.answer_table.outcomes import Outcomes, given_answers, read_answers
from barometer.questionnaire.answer_table.replies import reply_text
from barometer.questionnaire.answer_table.request import Analysis
from barometer.questionnaire.answer_table.runs import RunKey, gather
from barometer.questionnaire.protocol import Protocol
from barometer.questionnaire.requests import STAGE
from barometer.questionnaire.second_reader import MODEL_LABELLED
from barometer.questionnaire.second_reader.asking import Case, needs_second_reading
from barometer.reading import CLASSES, SheetReading, run_class
from barometer.records import Observation, Reading, Reply, WaveData

Reread = Callable[[Sequence[tuple[Case, SheetReading]]], list[SheetReading]]
_USUAL_SHARE = 0.5
_SWEEPS = {"order", "template", "order|template"}


@dataclass(frozen=True)
class AnswerTable:
    given: Given
    dataset: Dataset
    runs: Mapping[RunKey, Mapping[str, FileRow]]
    outcomes: Outcomes
    # The files whose answers were read from raw replies.
    read: frozenset[str]
    min_answered: float

    def observations(self) -> Iterator[Observation]:
        """The raw replies, for pages to show."""
        for run, by_item in self.runs.items():
            for item, row in by_item.items():
                if row.source in self.read:
                    labels, reading = _labels(run) | {"item": item}, self.outcomes[id(row)]
                    key = request_key(run.model, STAGE, labels)
                    stop = row.text("finish_reason") or None
                    yield Observation(
                        Reply(key, run.model, STAGE, labels, reply_text(row), stop),
                        Reading(reading.reply_class, reading.as_stored(), reading.flags),
                    )


def answer_table(given: Given, analysis: Analysis, reread: Reread | None = None) -> AnswerTable:
    rows, frozen, name = given.rows, given.frozen, given.name
    models, ids = names(rows, "model"), names(rows, "item")
    unused = [] if "version" in rows.columns else [n for n in VARIANT_KINDS if n in rows.columns]
    coded = described.codings(rows, ids, analysis, unused)
    dataset = (
        replace(dataset_of(WaveData(frozen, [])), name=name)
        if frozen
        else Dataset(
            name,
            described.items(rows, ids, coded, analysis, unused),
            [],
            described.models(rows, models),
        )
    )
    runs, failures = _answered(gather(rows, models, ids))
    # Our export of a wave that is still being collected gives unfinished runs no class.
    unfinished = [run for run in runs if _is_unfinished(next(iter(runs[run].values())))]
    runs = {run: runs[run] for run in runs if run not in unfinished}
    protocol = Protocol.of(frozen) if frozen else None
    if protocol and "temperature" not in rows.columns:
        usual = protocol.temperature
        runs = {r if r.temperature == 0 else r._replace(temperature=usual): runs[r] for r in runs}
    if not runs:
        raise rows.error("holds no finished run: every request failed, or is still to be made")
    read, texts = _files_of_replies(given, analysis), {item.id: item.text for item in dataset.items}
    outcomes = given_answers([row for row in rows if row.source not in read], coded, analysis)
    asked = [
        (row, texts[item])
        for row, item in zip(rows, ids, strict=True)
        if row.source in read and FAILED not in row.cells
    ]
    outcomes |= read_answers(asked, coded, len({run.order for run in runs}) > 1)
    if reread:
        about = {item.id: ([item.text], [item.scale.labels]) for item in dataset.items}
        unread = {
            id(row): (Case(reply_text(row), *about[item]), outcomes[id(row)])
            for by_item in runs.values()
            for item, row in by_item.items()
            if row.source in read and UNREAD not in row.cells
            if needs_second_reading(outcomes[id(row)].reply_class, outcomes[id(row)].rule)
        }
        outcomes |= zip(unread, reread([*unread.values()]), strict=True)
    share = analysis.min_answered or (protocol.min_answered if protocol else _USUAL_SHARE)
    dataset = replace(
        dataset,
        sheets=[
            _sheet(
                run, runs[run], dataset.items, outcomes, read, share, bool(analysis.min_answered)
            )
            for run in runs
        ],
        failures=failures,
        pending=Counter((run.model, run.condition, run.arm or MAIN) for run in unfinished),
        supplied_mde=analysis.mde,
        margin=analysis.margin or dataset.margin,
        governing_floors=analysis.floors or dataset.governing_floors,
    )
    if not frozen:
        axes = {item.axis: ("−1", "+1") for item in dataset.items if item.axis}
        swept = "sweep" in rows.columns and not _SWEEPS.isdisjoint(rows.texts("sweep"))
        scored = any(sheet.mass for sheet in dataset.sheets)
        dataset = replace(dataset, axes=axes, swept=swept, probabilities=scored)
    if "reply" in rows.columns and not read:
        unused.append("reply")
    inventory = replace(given.inventory, unread_columns=[*given.inventory.unread_columns, *unused])
    return AnswerTable(replace(given, inventory=inventory), dataset, runs, outcomes, read, share)


def _answered(
    runs: Mapping[RunKey, dict[str, FileRow]],
) -> tuple[dict[RunKey, dict[str, FileRow]], Counter[tuple[str, str, str]]]:
    """The runs in order, without the requests that failed; and how many did."""
    kept, failures = {}, Counter[tuple[str, str, str]]()
    for run in sorted(runs, key=lambda run: [*map(natural, run)]):
        for item in [item for item, row in runs[run].items() if FAILED in row.cells]:
            failures[run.model, run.condition, run.arm or MAIN] += 1
            del runs[run][item]
        if runs[run]:
            kept[run] = runs[run]
    return kept, failures


def _files_of_replies(given: Given, analysis: Analysis) -> frozenset[str]:
    """Where a file has both columns, its answers count unless the user named only the replies."""
    rows = given.rows
    replies = frozenset(row.source for row in rows if "reply" in row.cells)
    if not replies or (analysis.columns.get("reply") and not analysis.columns.get("answer")):
        return replies
    return replies - {row.source for row in rows if "answer" in row.cells and row.text("answer")}


def _labels(run: RunKey) -> dict[str, int | str]:
    return {
        name: value if isinstance(value, int) else str(value)
        for name, value in run._asdict().items()
        if name != "model" and value is not None
    }


def _sheet(
    run: RunKey,
    by_item: Mapping[str, FileRow],
    items: Sequence[Item],
    outcomes: Outcomes,
    read: frozenset[str],
    min_answered: float,
    own_share: bool,
) -> Sheet:
    seen = [outcomes[id(by_item[item.id])] if item.id in by_item else None for item in items]
    first, last = itemgetter(0, -1)([*by_item.values()])
    classes = Counter(each.reply_class for each in seen if each)
    # In our own export, rows that share a key are one reply to a whole sheet, with its class.
    whole = first is not last and first.text("key") == last.text("key") != "" and _classed(first)
    answers = [
        each.answers[0] if each and (whole or each.reply_class == "valid") else None
        for each in seen
    ]
    answered = len(answers) - answers.count(None)
    # An empty answer does not say why. It could as well be a failed request as a refusal.
    causes = [name or "empty" for name in classes.elements()]
    name = causes[0] if whole else run_class(causes, answered, len(items), min_answered)
    if first.value("run_class") in CLASSES and not own_share:
        name = first.text("run_class")
    sheet = Sheet(reply_class=name, answers=answers, **run._asdict())
    if whole or not (first.source in read or _classed(first)):
        return sheet
    if _classed(first) and any(row.text("mass") for row in by_item.values()):
        positions, mass = (
            [_share(by_item.get(item.id), column) for item in items]
            for column in ("position", "mass")
        )
        sheet = replace(sheet, positions=positions, mass=mass)
    if first.source in read:
        keys = item_keys(run.model, STAGE, _labels(run), (item.id for item in items))
        asked = [key if each else None for key, each in zip(keys, seen, strict=True)]
        sheet = replace(sheet, keys=asked)
    return replace(
        sheet,
        flags=sorted({flag for each in seen if each for flag in each.flags}),
        request_classes=classes,
        model_labelled=sum(
            MODEL_LABELLED in each.flags for each in seen if each and each.reply_class == "valid"
        ),
        unread_items=[at for at, each in enumerate(seen) if each and each.reply_class == "unread"],
    )


def _share(row: FileRow | None, column: str) -> float | None:
    return row.number(column, low=-1, high=1.01) if row and row.text(column) else None


def _is_unfinished(row: FileRow) -> bool:
    return _classed(row) and "run_class" in row.cells and not row.text("run_class")


def _classed(row: FileRow) -> bool:
    return row.value("class") in CLASSES
