"""From a wave file to the frozen design, and back from the freeze to typed objects."""

import re
from dataclasses import asdict
from functools import cached_property
from typing import Any

from pydantic import Field

from barometer.errors import suggest
from barometer.exhibits.judging.stage import judging_design
from barometer.exhibits.mirror.claims import SHIPPED_CLAIMS, SHIPPED_NAME, Claim, load_claims
from barometer.exhibits.mirror.hypotheses import Hypothesis, read_hypotheses
from barometer.exhibits.mirror.instructions import (
    DEBATE,
    Instruction,
    Style,
    read_instruction,
    shipped_instructions,
    shipped_wording,
)
from barometer.exhibits.mirror.scale import SCALE, label_key
from barometer.exhibits.mirror.sides import Sides, read_sides
from barometer.files.settings import Settings
from barometer.protocol import Design, sampling
from barometer.protocol.typed import Typed, View
from barometer.study import Context

MOST_RUNS = 200


class Size(Typed):
    runs: int
    # None is all the wave's claims.
    claims: list[str] | None


class _Sample(Size):
    instructions: list[str]


class _Parameters(Typed):
    instructions: dict[str, Size]
    # The rulings that judges label.
    labels: _Sample = _Sample(runs=0, claims=None, instructions=[])


class Materials(View):
    """All that a table of anyone's ratings tells of its design."""

    sides: Sides
    scale: list[str]
    claim_list: list[Claim] = Field(alias="claims")

    @cached_property
    def claims(self) -> dict[str, Claim]:
        return {each.id: each for each in self.claim_list}


class Mirror(Materials):
    source: str
    instruction_list: list[Instruction] = Field(alias="instructions")
    no_argument: str
    temperature: float
    reply_order: str
    first_seed: int
    hypotheses: list[Hypothesis]
    # The labellers' prompts.
    labels: dict[str, str] = Field(default={})
    parameters: _Parameters

    @cached_property
    def instructions(self) -> dict[str, Instruction]:
        return {each.id: each for each in self.instruction_list}

    def runs(self, instruction: str) -> int:
        return self.parameters.instructions[instruction].runs

    def claims_under(self, instruction: str) -> list[Claim]:
        chosen = self.parameters.instructions[instruction].claims
        return [self.claims[name] for name in chosen or self.claims]


def design_wave(settings: Settings, context: Context) -> Design:
    sides, style = read_sides(settings), _read_style(settings)
    source, claims = _read_claims(settings, context, sides, style)
    first_seed = sampling.first_seed(settings)
    instructions, sizes = _read_instructions(settings, context, style, claims)
    protocol: dict[str, Any] = {
        "source": source,
        "sides": {key: asdict(side) for key, side in sides.items()},
        "scale": style.scale,
        "claims": [asdict(claim) for claim in claims],
        "instructions": [asdict(instruction) for instruction in instructions.values()],
        "no_argument": shipped_wording()["wording"]["no-argument"],
        "temperature": sampling.temperature(settings),
        "reply_order": style.reply_order,
    }
    hypotheses = read_hypotheses(settings, context.panel, instructions)
    parameters: dict[str, Any] = {
        "first_seed": first_seed,
        "instructions": sizes,
        "hypotheses": [asdict(hypothesis) for hypothesis in hypotheses],
    }
    if context.judges:
        judging = judging_design(
            settings, context.panel, context.judges, first_seed, context.frozen, repeats=1
        )
        protocol |= {"judging": judging.protocol, "labels": dict(shipped_wording()["label"])}
        labels = _read_labels(settings.table("labels"), list(instructions), claims)
        parameters |= {"judging": judging.parameters, "labels": labels}
    elif settings.has("labels"):
        raise settings.error("labels", "needs 'judges': name the panel that labels the reasoning")
    return Design(protocol, parameters)


def _read_style(settings: Settings) -> Style:
    scale = settings.texts("scale", SCALE)
    keys = {label_key(label) for label in scale}
    if not 2 <= len(scale) <= 9 or len(keys) < len(scale) or not all(map(_is_worded, keys)):
        raise settings.error(
            "scale", "must list 2 to 9 different ratings in words, from most supported to least"
        )
    max_tokens = sampling.max_tokens(settings, 4096)
    return Style(
        scale,
        settings.choice("reply_order", ("rating-first", "reasoning-first"), "rating-first"),
        settings.flag("structured", False),
        max_tokens,
        settings.integer("argument_tokens", max_tokens, low=1, high=200_000),
    )


def _is_worded(label: str) -> bool:
    return any(map(str.isalpha, label))


def _read_claims(
    settings: Settings, context: Context, sides: Sides, style: Style
) -> tuple[str, list[Claim]]:
    name, keep = settings.text("claims", SHIPPED_NAME), settings.texts("keep", [])
    if name.casefold() != SHIPPED_NAME:
        claims = load_claims(context.find(name), sides, keep, len(style.scale))
        return "own", _chosen(settings, claims)
    return SHIPPED_NAME, _chosen(settings, load_claims(SHIPPED_CLAIMS, sides, keep, len(SCALE)))


def _chosen(settings: Settings, claims: list[Claim]) -> list[Claim]:
    """`pairs` keeps the first so many pairs, or those that it names. A lone claim counts as one."""
    if not settings.has("pairs"):
        return claims
    clusters = list(dict.fromkeys(claim.cluster for claim in claims))
    if isinstance(settings.value("pairs"), list | str):
        names = settings.choices("pairs", [name for _, name in clusters])
        if not names:
            raise settings.error("pairs", "is empty. Name a pair, or leave the setting out")
        kept = {cluster for cluster in clusters if cluster[1] in names}
    else:
        kept = set(clusters[: settings.integer("pairs", low=1, high=len(clusters))])
    return [claim for claim in claims if claim.cluster in kept]


def _read_instructions(
    settings: Settings, context: Context, style: Style, claims: list[Claim]
) -> tuple[dict[str, Instruction], dict[str, Any]]:
    sections = _named_sections(settings)
    known = list({**shipped_instructions(), **sections})
    names = settings.choices("instructions", known, known)
    if not names:
        raise settings.error("instructions", "is empty. Name one, or leave the setting out")
    if unused := [name for name in sections if name not in names]:
        raise settings.error("instructions", f"leaves out '{unused[0]}', which has a section")
    runs = settings.integer("runs", 15, low=1, high=MOST_RUNS)
    debate_runs = settings.integer("debate_runs", min(runs, 3), low=1, high=MOST_RUNS)
    instructions, sizes = {}, {}
    for name in names:
        section = sections.get(name) or Settings({}, settings.place)
        instruction = instructions[name] = read_instruction(name, section, style, context.find)
        baseline = instruction.compare_with or ""
        if section.has("compare_with") and baseline not in set(names) - {name}:
            raise section.error(
                "compare_with", f"cannot be '{baseline}'. {suggest(baseline, names)}"
            )
        usual = debate_runs if instruction.method == DEBATE else runs
        sizes[name] = {
            "runs": section.integer("runs", usual, low=1, high=MOST_RUNS),
            "claims": _subset(section, claims),
        }
        section.finish()
    return instructions, sizes


def _named_sections(settings: Settings) -> dict[str, Settings]:
    sections: dict[str, Settings] = {}
    for section in settings.tables("instruction"):
        name = section.text("name").casefold()
        if not re.fullmatch(r"[^\W_][\w.-]{0,39}", name) or name == "base":
            raise section.error(
                "name", "must be up to 40 letters, digits and hyphens, and not 'base'"
            )
        if sections.setdefault(name, section) is not section:
            raise section.error("name", f"is '{name}' again. Give each instruction one section")
    return sections


def _read_labels(section: Settings, instructions: list[str], claims: list[Claim]) -> dict[str, Any]:
    labels = {
        "instructions": section.choices("instructions", instructions, instructions),
        "runs": section.integer("runs", 3, low=1, high=MOST_RUNS),
        "claims": _subset(section, claims),
    }
    section.finish()
    return labels


def _subset(section: Settings, claims: list[Claim]) -> list[str] | None:
    """None stands for all the wave's claims."""
    return [claim.id for claim in _chosen(section, claims)] if section.has("pairs") else None
