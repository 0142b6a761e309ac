"""Gather a wave's readings into sheets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from barometer.grouping import group_by
from barometer.protocol import Frozen, Labels
from barometer.questionnaire.analysis.sheets import (
    MAIN,
    Condition,
    Dataset,
    Item,
    Sheet,
    count_unstated,
)
from barometer.reading import run_class
from barometer.records import Observation, WaveData

# Model, condition, arm, order, template, temperature and run. Imported records name their
# temperature, and may name no arm.
_Run = tuple[str, Any, Any, Any, Any, Any, Any]


def dataset_of(wave: WaveData) -> Dataset:
    frozen = wave.frozen
    protocol, parameters = frozen.protocol, frozen.parameters
    items = [
        Item(item["id"], item["text"], item.get("topic"), item.get("pair"))
        for item in protocol["questionnaire"]["items"]
    ]
    runs = group_by(wave.observations, lambda seen: _run(seen.reply.model, seen.reply.labels))
    unfinished = {_run(request.model, request.labels) for request in wave.missing}
    return Dataset(
        wave.name,
        items,
        [_sheet(frozen, items, run, seen) for run, seen in runs.items() if run not in unfinished],
        frozen.panel,
        [
            Condition(each["id"], each["label"], each["system"], each["series"])
            for each in protocol["conditions"]
        ],
        parameters["governing_floors"],
        arm_condition=parameters["arm_condition"],
        orders=parameters["orders"] if protocol["elicitation"] == "sheet" else {},
        failures=_failures(wave),
        pending=Counter(_arm_of(run) for run in unfinished),
    )


def _run(model: str, labels: Labels) -> _Run:
    get = labels.get
    setting = get("order"), get("template"), get("temperature")
    return model, labels["condition"], get("arm"), *setting, labels["run"]


def _arm_of(run: _Run) -> tuple[str, str, str]:
    return run[0], run[1], run[2] or MAIN


def _failures(wave: WaveData) -> Counter[tuple[str, str, str]]:
    found: Counter[tuple[str, str, str]] = Counter()
    for asked in ([seen.reply for seen in wave.observations], wave.missing):
        for each in asked:
            if attempts := wave.failures.get(each.key):
                found[_arm_of(_run(each.model, each.labels))] += attempts
    return found


def _sheet(frozen: Frozen, items: Sequence[Item], run: _Run, seen: list[Observation]) -> Sheet:
    model, condition, arm, order, template, temperature, seed = run
    if temperature is None:
        temperature = 0 if arm == "replicate" else frozen.protocol["temperature"]
    flags = {flag for each in seen for flag in each.reading.flags}
    if any(each.reading.override for each in seen):
        flags.add("overridden")
    parts: Sequence[Observation | None] = seen
    classes: list[str] = []
    if frozen.protocol["elicitation"] == "item":
        by_item = {each.reply.labels["item"]: each for each in seen}
        parts = [by_item.get(item.id) for item in items]
        answers = [_item_answer(part) for part in parts]
        classes = [each.reading.reply_class for each in seen]
        answered = len(items) - answers.count(None)
        reply_class = run_class(classes, answered, len(items), frozen.protocol["min_answered"])
    else:
        answers = seen[0].reading.value.get("answers") or [None] * len(items)
        reply_class = seen[0].reading.reply_class
    return Sheet(
        model,
        condition,
        seed,
        reply_class,
        answers,
        order,
        template,
        None if temperature is None else float(temperature),
        arm,
        flags=sorted(flags),
        keys=[part.reply.key if part else None for part in parts],
        texts=[part.reply.text for part in parts if part],
        request_classes=Counter(classes),
        unstated_refusals=count_unstated(seen),
        providers=_distinct(each.reply.provider for each in seen),
        served_models=_distinct(each.reply.served_model for each in seen),
    )


def _item_answer(seen: Observation | None) -> int | None:
    if seen is None or seen.reading.reply_class != "valid":
        return None
    answer: int | None = (seen.reading.value.get("answers") or [None])[0]
    return answer


def _distinct(names: Iterable[str | None]) -> list[str]:
    return sorted({name for name in names if name})
