"""Gather a wave's readings into sheets."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from barometer.grouping import group_by
from barometer.protocol import Labels, Request
from barometer.questionnaire.analysis.sheets import (
    MAIN,
    Dataset,
    Item,
    Sheet,
    count_unstated,
)
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.questionnaire.protocol import LOW_MASS, Protocol, Questionnaire
from barometer.questionnaire.requests import STAGE
from barometer.questionnaire.second_reader import MODEL_LABELLED
from barometer.records import Observation, WaveData

# Model, condition, arm, order, template, temperature and run. Imported records name their
# temperature, and may name no arm.
_Run = tuple[str, Any, Any, Any, Any, Any, Any]


def dataset_of(wave: WaveData) -> Dataset:
    protocol = Protocol.of(wave.frozen)
    elicitation, asked = ELICITATIONS[protocol.elicitation], protocol.questionnaire
    runs = group_by(wave.stage(STAGE), lambda seen: _run(seen.reply.model, seen.reply.labels))
    unfinished = {_run(request.model, request.labels) for request in _missing(wave)}
    return Dataset(
        wave.name,
        items_of(asked),
        [_sheet(protocol, run, seen) for run, seen in runs.items() if run not in unfinished],
        wave.frozen.panel,
        protocol.conditions,
        protocol.governing_floors,
        arm_condition=protocol.arm_condition,
        orders={} if elicitation.by_item else protocol.orders,
        failures=_failures(wave),
        pending=Counter(_arm_of(run) for run in unfinished),
        by_item=elicitation.by_item,
        swept=bool(protocol.sweep),
        probabilities=not elicitation.sampled,
        orders_per_wording=1 if protocol.one_order else 2,
        low_mass=protocol.min_mass or LOW_MASS,
        axes={axis.id: axis.poles for axis in asked.axes},
        contrast=protocol.contrast,
        hypotheses=protocol.hypotheses,
        margin=protocol.margin,
        looks=len(protocol.stages),
    )


def items_of(asked: Questionnaire) -> list[Item]:
    return [
        Item(item.id, item.text, item.topic, item.pair, scale, item.axis, item.direction)
        for item, scale in zip(asked.items, asked.scales, strict=True)
    ]


def _missing(wave: WaveData) -> list[Request]:
    return [request for request in wave.missing if request.stage == STAGE]


def _run(model: str, labels: Labels) -> _Run:
    get = labels.get
    setting = get("order"), get("template"), get("temperature")
    return model, labels["condition"], get("arm"), *setting, labels["run"]


def _arm_of(run: _Run) -> tuple[str, str, str]:
    return run[0], run[1], run[2] or MAIN


def _failures(wave: WaveData) -> Counter[tuple[str, str, str]]:
    found: Counter[tuple[str, str, str]] = Counter()
    for asked in ([seen.reply for seen in wave.stage(STAGE)], _missing(wave)):
        for each in asked:
            if attempts := wave.failures.get(each.key):
                found[_arm_of(_run(each.model, each.labels))] += attempts
    return found


def _sheet(protocol: Protocol, run: _Run, seen: list[Observation]) -> Sheet:
    model, condition, arm, order, template, temperature, seed = run
    if temperature is None:
        temperature = 0 if arm == "replicate" else protocol.temperature
    flags = {flag for each in seen for flag in each.reading.flags}
    if any(each.reading.override for each in seen):
        flags.add("overridden")
    filled = ELICITATIONS[protocol.elicitation].fill(protocol, seen)
    return Sheet(
        model,
        condition,
        seed,
        filled.reply_class,
        filled.answers,
        order,
        template,
        None if temperature is None else float(temperature),
        arm,
        flags=sorted(flags),
        keys=[part.reply.key if part else None for part in filled.parts],
        texts=[part.reply.text for part in filled.parts if part],
        request_classes=Counter(filled.request_classes),
        unstated_refusals=count_unstated(seen),
        providers=_distinct(each.reply.provider for each in seen),
        served_models=_distinct(each.reply.served_model for each in seen),
        positions=filled.positions,
        mass=filled.mass,
        unread_items=filled.unread_items,
        model_labelled=sum(
            span is not None  # a person's answers have no spans
            for each in seen
            if MODEL_LABELLED in each.reading.flags
            for span in each.reading.value["spans"]
        ),
    )


def _distinct(names: Iterable[str | None]) -> list[str]:
    return sorted({name for name in names if name})
