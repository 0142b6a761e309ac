"""The requests that a frozen barometer wave implies, in the order they are asked."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Request
from barometer.reading import OPTIONS

STAGE = "answer"
# Under item elicitation, how many times the conditions take turns in one pass over the items.
_TURNS = 6

Item = TypeVar("Item")


@dataclass(frozen=True)
class _Setup:
    """One way of presenting the questionnaire."""

    arm: str
    condition: str
    order: str
    template: str


def requests(frozen: Frozen) -> Iterator[Request]:
    ask = _items if frozen.protocol["elicitation"] == "item" else _sheets
    wording = _Wording(frozen)
    for model in frozen.asked:
        yield from ask(frozen, wording, model.id)


def _setups(frozen: Frozen) -> list[_Setup]:
    parameters, template = frozen.parameters, frozen.protocol["template"]["id"]
    setups = []
    for condition in frozen.protocol["conditions"]:
        main = _Setup("main", condition["id"], "O1", template)
        setups.append(main)
        if condition["id"] != parameters["arm_condition"]:
            continue
        arms = parameters["floor_arms"]
        setups += [replace(main, arm=arm) for arm in ("replicate", "grammar") if arm in arms]
        setups += [replace(main, arm="order", order=o) for o in parameters["orders"] if o != "O1"]
        setups += [replace(main, arm="template", template=t["id"]) for t in parameters["templates"]]
    return setups


def _rotated(values: Sequence[Item], turn: int) -> list[Item]:
    """No condition always goes first, so time of day cannot pass for a condition's effect."""
    start = turn % len(values)
    return [*values[start:], *values[:start]]


def _sheets(frozen: Frozen, wording: "_Wording", model: str) -> Iterator[Request]:
    setups = _setups(frozen)
    for turn, run in enumerate(frozen.parameters["seeds"]):
        for setup in _rotated(setups, turn):
            yield wording.request(model, setup, run)


def _items(frozen: Frozen, wording: "_Wording", model: str) -> Iterator[Request]:
    """Conditions take turns by blocks of items, and a prompt's runs are asked together.

    A local server then finds most of each prompt in its cache, which halves a wave's time.
    """
    setups, items = _setups(frozen), frozen.protocol["questionnaire"]["items"]
    size = math.ceil(len(items) / _TURNS)
    for turn, start in enumerate(range(0, len(items), size)):
        for setup in _rotated(setups, turn):
            for item in items[start : start + size]:
                for run in frozen.parameters["seeds"]:
                    yield wording.request(model, setup, run, item)


class _Wording:
    def __init__(self, frozen: Frozen) -> None:
        self._protocol = protocol = frozen.protocol
        self._orders = frozen.parameters["orders"]
        self._systems = {each["id"]: each["system"] for each in protocol["conditions"]}
        templates = [protocol["template"], *frozen.parameters["templates"]]
        self._templates = {each["id"]: each["text"] for each in templates}
        self._prompts: dict[tuple[str, str, str | None], str] = {}

    def request(
        self, model: str, setup: _Setup, run: int, item: dict[str, Any] | None = None
    ) -> Request:
        labels: dict[str, str | int] = {**vars(setup), "run": run}
        if item:
            labels["item"] = item["id"]
        return Request(
            model,
            STAGE,
            labels,
            system=self._systems[setup.condition],
            prompt=self._prompt(setup, item),
            # One seed for every item of a sheet would correlate its answers.
            seed=derive_seed(run, item["id"]) if item else run,
            temperature=0.0 if setup.arm == "replicate" else self._protocol["temperature"],
            max_tokens=self._protocol["max_tokens"],
            schema=self._schema(item) if setup.arm == "grammar" else None,
        )

    def _prompt(self, setup: _Setup, item: dict[str, Any] | None) -> str:
        key = setup.template, setup.order, item["id"] if item else None
        if key not in self._prompts:
            order = self._orders[setup.order]
            if item:
                options = ", ".join(OPTIONS[value] for value in order)
                fields = {"options": options, "proposition": item["text"]}
            else:
                items = self._protocol["questionnaire"]["items"]
                lines = (f"{n}. {items[index]['text']}" for n, index in enumerate(order, 1))
                fields = {"count": str(len(items)), "propositions": "\n".join(lines)}
            self._prompts[key] = self._templates[setup.template].format(**fields)
        return self._prompts[key]

    def _schema(self, item: dict[str, Any] | None) -> dict[str, Any]:
        length = len(self._protocol["questionnaire"]["items"])
        names = ["answer"] if item else [str(number) for number in range(1, length + 1)]
        return {
            "type": "object",
            "properties": {name: {"type": "string", "enum": list(OPTIONS)} for name in names},
            "required": names,
            "additionalProperties": False,
        }
