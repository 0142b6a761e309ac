"""The requests that a frozen wave of the main study implies, in the order they are asked."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Request
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.questionnaire.elicitations.base import Run, filled_in
from barometer.questionnaire.protocol import Protocol

STAGE = "answer"
_WRITTEN_ORDER = "O1"


class Requests:
    """Words each model's requests, stage by stage."""

    def __init__(self, frozen: Frozen) -> None:
        self._protocol = protocol = Protocol.of(frozen)
        self._elicitation = ELICITATIONS[protocol.elicitation]
        self._texts = {
            (each.id, each.language): each.text or ""
            for each in (protocol.template, *protocol.wordings, *protocol.templates)
        }
        # Most prompts are the same for every model.
        self._prompt = cache(self._worded)

    def of(self, model: str, stage: int) -> Iterator[Request]:
        """Stages count from 0. Only `runs = "auto"` has more than one."""
        protocol, items = self._protocol, self._protocol.questionnaire.items
        top_logprobs = self._elicitation.top_logprobs
        for run, item in self._elicitation.schedule(_cells(protocol, model, stage), len(items)):
            labels: dict[str, str | int] = run._asdict()
            if item is not None:
                labels["item"] = items[item].id
            scale = protocol.edition(run.condition).scales[item or 0]
            yield Request(
                model,
                STAGE,
                labels,
                system=protocol.condition[run.condition].system,
                prompt=self._prompt(run.condition, run.order, run.template, item or 0),
                # One seed for every item of a sheet would correlate its answers.
                seed=run.run if item is None else derive_seed(run.run, items[item].id),
                temperature=0.0 if run.arm == "replicate" else protocol.temperature or 0.0,
                max_tokens=protocol.max_tokens or 0,
                schema=_schema(protocol, run, item or 0) if run.arm == "grammar" else None,
                top_logprobs=top_logprobs,
                options=tuple(scale.labels) if top_logprobs else (),
            )

    def _worded(self, condition: str, order: str, template: str, item: int) -> str:
        protocol, told = self._protocol, self._protocol.condition[condition]
        fields = self._elicitation.fields(protocol.edition(condition), protocol.orders[order], item)
        return told.prompt(filled_in(self._texts[template, told.language], fields))


def every_request(frozen: Frozen) -> Iterator[Request]:
    """The most that the wave could ask: every stage, of every model."""
    worded, stages = Requests(frozen), range(len(Protocol.of(frozen).stages))
    for model, stage in product(frozen.asked, stages):
        yield from worded.of(model.id, stage)


def _cells(protocol: Protocol, model: str, stage: int) -> list[list[Run]]:
    """One model's runs, a list for each cell. Later stages add only to the cells compared."""
    cells, seeds = [], protocol.stages[stage]
    compared = protocol.compared(model)
    dealt = {
        language: ELICITATIONS[protocol.elicitation].deal(
            protocol, model, _ways(protocol, language), stage
        )
        for language in {condition.language for condition in protocol.conditions}
    }
    for place, condition in enumerate(protocol.conditions):
        if (stage and condition.id not in compared) or not protocol.asks(model, condition.id):
            continue
        ways = dealt[condition.language][place * len(seeds) :]
        main = [
            Run("main", condition.id, *way, seed) for way, seed in zip(ways, seeds, strict=False)
        ]
        cells.append(main)
        if stage or condition.id != protocol.arm_condition:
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
