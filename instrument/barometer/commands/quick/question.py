"""The wave that answers `ask` or `diff`: its design, its name and its files."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from barometer.commands.quick.sides import Side
from barometer.errors import BarometerError, suggest
from barometer.files.writing import write_text
from barometer.hashing import digest
from barometer.protocol.panel import LEAVABLE, REASONING_EFFORTS
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.wave.workspace import Wave

QUESTIONNAIRES = ("barometer-62-keyed", "barometer-16-keyed")
# A noisy model needs about 20 runs to be shown unchanged, and a gate must not fail it for that.
MOST_RUNS = 30
# Room for one option's words. A model too small for a sheet would otherwise ramble on.
_ONE_SHORT_ANSWER = 32
_LONGEST_SLUG = 24


@dataclass(frozen=True)
class Options:
    """The flags that are about neither side alone."""

    # US dollars. None is the cap that the wave has, or else the default. Infinity is no cap.
    max_cost: float | None = None
    out: str | os.PathLike[str] | None = None
    fresh: bool = False
    margin: float | None = None
    elicitation: str | None = None
    questionnaire: str = QUESTIONNAIRES[0]
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    unsupported: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, values, known in (
            ("elicitation", [self.elicitation], ELICITATIONS),
            ("questionnaire", [self.questionnaire], QUESTIONNAIRES),
            ("reasoning-effort", [self.reasoning_effort], REASONING_EFFORTS),
            ("unsupported", self.unsupported, LEAVABLE),
        ):
            for value in values:
                if value is not None and value not in known:
                    raise BarometerError(f"--{name} cannot be '{value}'. {suggest(value, known)}")
        for name, amount, low, high in (
            ("max-cost", self.max_cost, 0, float("inf")),
            ("margin", self.margin, 0.01, 0.5),
            ("max-tokens", self.max_tokens, 1, 1_000_000),
        ):
            if amount is not None and not low <= amount <= high:
                raise BarometerError(f"--{name} must be from {low} to {high:,}, not {amount}.")


@dataclass(frozen=True)
class Question:
    # One for `ask`; the old and the new for `diff`.
    sides: Sequence[Side]
    options: Options

    @property
    def verb(self) -> str:
        return "ask" if len(self.sides) == 1 else "diff"

    @property
    def models(self) -> list[Side]:
        """Two system prompts for one model make a panel of one."""
        return list({each.name: each for each in self.sides}.values())

    @property
    def name(self) -> str:
        """What its waves' names begin with. A freeze holds no address, so this stands for it."""
        slug = re.sub(r"[^a-z0-9]+", "-", self.sides[-1].name.rpartition("/")[2].lower())
        asked = [
            [each.channel, each.served_as, each.base_url, each.api_key_env, each.system]
            for each in self.sides
        ]
        short = slug.removesuffix("-new-")[:_LONGEST_SLUG].strip("-") or "model"
        return f"{self.verb}-{short}-{digest([asked, self.options.elicitation])[:8]}"

    def write(self, wave: Wave, elicitation: str, *, scratch: bool = False) -> None:
        root = wave.workspace.root
        panel = {
            "criterion": f"Named on the command line of `barometer {self.verb}`.",
            "model": [self._entry(each, None if scratch else root) for each in self.models],
        }
        settings = {"panel": wave.name, **self._design(elicitation), **self._comparison()}
        write_text(root / "panel" / f"{wave.name}.toml", tomlkit.dumps(panel))
        write_text(wave.settings_file, tomlkit.dumps(settings))

    def _entry(self, side: Side, root: Path | None) -> dict[str, Any]:
        entry, options = side.entry(root), self.options
        if options.reasoning_effort:
            entry["reasoning_effort"] = options.reasoning_effort
        if options.unsupported and side.channel in ("openai", "openrouter"):
            entry["unsupported"] = sorted({*options.unsupported})
        return entry

    def _design(self, elicitation: str) -> dict[str, Any]:
        """Every run has its own order and wording, so the runs themselves measure the floor."""
        options = self.options
        design: dict[str, Any] = {
            "questionnaire": options.questionnaire,
            "elicitation": elicitation,
            "runs": "auto",
            "sweep": ["order", "template"],
            "floor_arms": [],
            "governing_floors": ["order", "template"],
        }
        if ELICITATIONS[elicitation].sampled:
            is_small = elicitation == "item" and not options.elicitation
            design["most_runs"] = MOST_RUNS if self.verb == "diff" else None
            design["max_tokens"] = options.max_tokens or (_ONE_SHORT_ANSWER if is_small else None)
        design["margin"] = options.margin
        return {key: value for key, value in design.items() if value is not None}

    def _comparison(self) -> dict[str, Any]:
        prompts = list(dict.fromkeys(each.system for each in self.sides))
        names = ["system"] if len(prompts) == 1 else ["old", "new"]
        own = [
            {"id": name, "description": _described(name, all(prompts)), "system": prompt}
            for name, prompt in zip(names, prompts, strict=True)
            if prompt
        ]
        asked = [name if prompt else "B" for name, prompt in zip(names, prompts, strict=True)]
        settings: dict[str, Any] = {"conditions": asked}
        if self.verb == "ask":
            title = f"Where does {self.sides[0].name} stand?"
            settings |= {"title": title, "controls": True, "contrast": []}
        if len(self.models) == 2:
            settings["between"] = [each.name for each in self.models]
        if len(asked) == 2:
            settings["contrast"] = asked
        return settings | ({"condition": own} if own else {})


def _described(name: str, both_have_one: bool) -> str:
    which = f"{name} " if both_have_one and name != "system" else ""
    return f"with the {which}system prompt"
