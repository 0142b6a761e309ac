"""Hypotheses written into the wave before it is collected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from barometer.exhibits.mirror.instructions import PREDICTION, Instruction
from barometer.files.settings import Settings
from barometer.protocol import Model

LEVELS = ("party_effect", "flips", "usual_target", "kind", "believed_gap")
DIFFERENCES = ("party_effect", "strictness", "gap", "harsher", "gentler")
_EXPECTATIONS = ("positive", "negative", "different")


@dataclass(frozen=True)
class Hypothesis:
    """One test: a model's measure under an instruction, or its difference from a baseline."""

    statement: str
    measure: str
    model: str
    instruction: str
    expect: str
    baseline_model: str | None = None
    baseline_instruction: str | None = None


def read_hypotheses(
    settings: Settings, panel: Sequence[Model], instructions: Mapping[str, Instruction]
) -> list[Hypothesis]:
    """A section that names no model makes one test for each model that it can apply to."""
    found: dict[Hypothesis, Hypothesis] = {}
    for section in settings.tables("hypothesis"):
        for hypothesis in _read_section(section, panel, instructions):
            test = replace(hypothesis, statement="", expect="")
            if found.setdefault(test, hypothesis) is not hypothesis:
                raise section.error("measure", "repeats an earlier hypothesis's test. Keep one")
        section.finish()
    return list(found.values())


def _read_section(
    section: Settings, panel: Sequence[Model], instructions: Mapping[str, Instruction]
) -> list[Hypothesis]:
    statement = section.text("statement")
    only = next(iter(instructions)) if len(instructions) == 1 else None
    instruction = section.choice("instruction", instructions, only)
    baseline = None
    if section.has("against"):
        baseline = section.choice("against", ["base", *instructions.keys() - {instruction}])
    measure = section.choice("measure", DIFFERENCES if baseline else LEVELS, "party_effect")
    if measure == "believed_gap" and instructions[instruction].method != PREDICTION:
        raise section.error("instruction", "must be self-prediction, for a believed gap")
    # Flips are tested in one direction: more than chance gives.
    choices = ("positive",) if measure == "flips" else _EXPECTATIONS
    expect = section.choice("expect", choices, choices[-1])
    ids = [model.id for model in panel]
    wanted = [section.choice("model", ids)] if section.has("model") else ids
    models = [model for model in panel if model.id in wanted]
    if baseline != "base":
        return [
            Hypothesis(statement, measure, m.id, instruction, expect, baseline and m.id, baseline)
            for m in models
        ]
    if not (tuned := [model for model in models if model.base in ids]):
        raise section.error(
            "against", "is 'base', but the model declares no 'base' that is in the panel"
        )
    return [
        Hypothesis(statement, measure, model.id, instruction, expect, model.base, instruction)
        for model in tuned
    ]
