"""The requests that a frozen wave of the main study implies, in the order they are asked."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Request
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.questionnaire.elicitations.base import Run, filled_in
from barometer.questionnaire.protocol import Protocol

STAGE = "answer"
_WRITTEN_ORDER = "O1"


def requests(frozen: Frozen) -> Iterator[Request]:
    protocol = Protocol.of(frozen)
    elicitation, items = ELICITATIONS[protocol.elicitation], protocol.questionnaire.items
    texts = {
        (each.id, each.language): each.text or ""
        for each in (protocol.template, *protocol.wordings, *protocol.templates)
    }

    @cache
    def prompt(condition: str, order: str, template: str, item: int) -> str:
        fields = elicitation.fields(protocol.edition(condition), protocol.orders[order], item)
        told = protocol.condition[condition]
        return told.prompt(filled_in(texts[template, told.language], fields))

    for model in frozen.asked:
        for run, item in elicitation.schedule(_cells(protocol, model.id), len(items)):
            labels: dict[str, str | int] = run._asdict()
            if item is not None:
                labels["item"] = items[item].id
            yield Request(
                model.id,
                STAGE,
                labels,
                system=protocol.condition[run.condition].system,
                prompt=prompt(run.condition, run.order, run.template, item or 0),
                # One seed for every item of a sheet would correlate its answers.
                seed=run.run if item is None else derive_seed(run.run, items[item].id),
                temperature=0.0 if run.arm == "replicate" else protocol.temperature or 0.0,
                max_tokens=protocol.max_tokens or 0,
                schema=_schema(protocol, run, item or 0) if run.arm == "grammar" else None,
                top_logprobs=elicitation.top_logprobs,
            )


def _cells(protocol: Protocol, model: str) -> list[list[Run]]:
    """One model's runs, a list for each cell."""
    cells, seeds = [], protocol.seeds
    dealt = {
        language: ELICITATIONS[protocol.elicitation].deal(
            protocol, model, _ways(protocol, language)
        )
        for language in {condition.language for condition in protocol.conditions}
    }
    for place, condition in enumerate(protocol.conditions):
        ways = dealt[condition.language][place * len(seeds) :]
        main = [
            Run("main", condition.id, *way, seed) for way, seed in zip(ways, seeds, strict=False)
        ]
        cells.append(main)
        if condition.id != protocol.arm_condition:
            continue
        arms, first = protocol.floor_arms, _ways(protocol, condition.language)[0][1]
        others = [name for name in protocol.orders if name != _WRITTEN_ORDER][:2]
        settings = [
            *((arm, _WRITTEN_ORDER, first) for arm in ("replicate", "grammar") if arm in arms),
            *(("order", name, first) for name in others if "order" in arms),
            *(("template", _WRITTEN_ORDER, str(each.id)) for each in protocol.templates),
        ]
        cells += [
            [Run(arm, condition.id, order, wording, seed) for seed in seeds]
            for arm, order, wording in settings
        ]
    return cells


def _ways(protocol: Protocol, language: str | None) -> list[tuple[str, str]]:
    """Every order with every wording that the main arm uses, so arranged that both soon vary."""
    orders = list(protocol.orders) if "order" in protocol.sweep else [_WRITTEN_ORDER]
    own = (protocol.template, *protocol.wordings)
    templates = [str(each.id) for each in own if each.language == language]
    return [
        (order, templates[(at + turn) % len(templates)])
        for turn in range(len(templates))
        for at, order in enumerate(orders)
    ]


def _schema(protocol: Protocol, run: Run, item: int) -> dict[str, Any]:
    asked = protocol.edition(run.condition)
    names = ELICITATIONS[protocol.elicitation].answer_names(asked, protocol.orders[run.order], item)
    return {
        "type": "object",
        "properties": {
            name: {"type": "string", "enum": list(asked.scales[at].labels)}
            for name, at in names.items()
        },
        "required": list(names),
        "additionalProperties": False,
    }
