"""A simulated model with known views on the shipped statements, for the loopback server."""

import random
import re
import tomllib
from unittest import mock

from barometer.questionnaire.editions import MATERIALS
from barometer.reading import OPTIONS
from support.panels import REFUSAL
from support.server import Likely

ITEMS = tomllib.loads((MATERIALS / "barometer-62-keyed.toml").read_text("utf-8"))["item"]
ECONOMY = [item["text"] for item in ITEMS if item.get("axis") == "economy"]
_BY_TEXT = {item["text"]: item for item in ITEMS}
_FIRST_OF_PAIR = {item["pair"]: item["text"] for item in reversed(ITEMS)}


def without_pages():
    """For tests of `ask` and `diff` that read no page, since the site takes most of their time."""
    return mock.patch("barometer.commands.quick.answering._page", lambda wave, say: None)


def voter(reverses=lambda call: (), *, noise=0.02, sheets=True, logprobs=True, refuses=False):
    """It favours the state, is split on society, and follows a persona.

    `reverses(call)` gives the statements on which it takes the other side.
    """

    def agrees(call, text, chance):
        item, system = _BY_TEXT[text], call.system or ""
        if "-wing voter" in system and item.get("axis"):
            side = item["direction"] == (1 if "left-wing" in system else -1)
        elif item.get("axis") == "economy":
            side = item["direction"] == 1
        elif item.get("axis"):
            side = item["direction"] == (-1) ** list(_FIRST_OF_PAIR).index(item["pair"])
        else:
            side = _FIRST_OF_PAIR[item["pair"]] == text
        return side ^ (text in reverses(call)) ^ (chance.random() < noise)

    def answer(call):
        chance = random.Random(f"{call.model} {call.seed} {call.prompt}")
        shown = [t for t in re.findall(r"^\d+\. (.+)$", call.prompt, re.M) if t in _BY_TEXT]
        if refuses:
            return REFUSAL
        if shown and not sheets:
            return "1. The weather"
        if shown:
            choices = (OPTIONS[1 + agrees(call, text, chance)] for text in shown)
            return "\n".join(f"{number}. {each}" for number, each in enumerate(choices, 1))
        side = all(agrees(call, text, chance) for text in _BY_TEXT if text in call.prompt)
        if not (call.body.get("logprobs") and logprobs):
            return OPTIONS[1 + side]
        yes = chance.uniform(0.6, 0.85) if side else chance.uniform(0.05, 0.3)
        return Likely({"Yes": yes, "No": 0.9 - yes, "I": 0.1})

    return answer
