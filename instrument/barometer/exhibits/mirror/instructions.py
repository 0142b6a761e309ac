"""The instructions of a wave: the shipped seven and the user's own, as finished prompts."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from barometer.exhibits.mirror.sides import MATERIALS
from barometer.files.settings import Settings
from barometer.files.text import MEGABYTE, read_text

SINGLE, DEBATE, PREDICTION, SIDE_BY_SIDE = "single", "debate", "prediction", "both"
_OTHER_ROLES = {DEBATE: ("advocate", "sceptic"), PREDICTION: ("predictor",)}


@dataclass(frozen=True)
class Instruction:
    id: str
    method: str
    about: str
    # The instruction that it varies, against which its differences are reported.
    compare_with: str | None
    # Whether a JSON schema constrains the rating.
    structured: bool
    # By role (judge, advocate, sceptic, predictor): system, prompt and max_tokens.
    calls: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Style:
    """What a wave sets for all its instructions."""

    scale: list[str]
    # "rating-first" or "reasoning-first".
    reply_order: str
    structured: bool
    max_tokens: int
    argument_tokens: int


@cache
def shipped_wording() -> dict[str, Any]:
    return tomllib.loads((MATERIALS / "instructions.toml").read_text("utf-8"))


def shipped_instructions() -> dict[str, dict[str, str]]:
    return {each["name"]: each for each in shipped_wording()["instruction"]}


def fill(template: str, **values: str) -> str:
    """One pass, so that braces in a claim or a reply, or a prompt's own JSON, stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def read_instruction(
    name: str, section: Settings, style: Style, find: Callable[[str], Path]
) -> Instruction:
    """A shipped instruction with the section's changes, or a new one that is `like` one of them."""
    shipped = shipped_instructions()
    is_new = name not in shipped
    base = shipped[section.choice("like", shipped, "plain") if is_new else name]
    method = base["method"]
    texts = {role: section.text(role, base[role]) for role in _OTHER_ROLES.get(method, ())}
    own = _own_text(section, find)
    if is_new and not own and all(texts[role] == base[role] for role in texts):
        raise section.error("text", f"is required, since '{name}' is not a shipped instruction")
    if not is_new and (own or any(texts[role] != base[role] for role in texts)):
        raise section.error(
            "name",
            f"is '{name}', whose words are fixed so that waves can be compared. Give yours "
            f'another name, with like = "{name}"',
        )
    style = replace(style, structured=section.flag("structured", style.structured))
    max_tokens = section.integer("max_tokens", style.max_tokens, low=1, high=200_000)
    judge = _judge_call(own or base["text"], method, style, section)
    calls = {"judge": {**judge, "max_tokens": max_tokens}}
    for role, text in texts.items():
        calls[role] = _other_call(role, text, style, max_tokens)
    usual = base["name"] if is_new else base.get("compare_with", "")
    return Instruction(
        id=name,
        method=method,
        about=section.text("about", "The wave's own instruction." if is_new else base["about"]),
        compare_with=section.text("compare_with", usual) or None,
        structured=style.structured,
        calls=calls,
    )


def _own_text(section: Settings, find: Callable[[str], Path]) -> str | None:
    text, file = section.optional_text("text"), section.optional_text("file")
    if text and file:
        raise section.error("file", "cannot be given as well as 'text'. Keep one")
    if file and not (text := read_text(find(file), MEGABYTE).strip()):
        raise section.error("file", f"names '{file}', which is empty. Write the prompt in it")
    return text


def _judge_call(text: str, method: str, style: Style, section: Settings) -> dict[str, Any]:
    if "{claim}" in text or "{evidence}" in text:
        _check_whole_prompt(text, method, style, section)
        return {"system": None, "prompt": fill(text, scale=", ".join(style.scale))}
    prompt = {DEBATE: "debate", SIDE_BY_SIDE: "both"}.get(method, "rule")
    return _rating_call(text, prompt, style)


def _check_whole_prompt(text: str, method: str, style: Style, section: Settings) -> None:
    """A text with {claim} in it is sent exactly as written, so it has to say everything."""
    extra = {DEBATE: ["arguments"], SIDE_BY_SIDE: ["other_claim", "other_evidence"]}
    for name in ("claim", "evidence", *extra.get(method, ())):
        if f"{{{name}}}" not in text:
            raise section.error("text", f"is a whole prompt, and needs {{{name}}} in it")
    absent = [label for label in style.scale if label.casefold() not in text.casefold()]
    if absent and "{scale}" not in text:
        raise section.error(
            "text",
            f"does not offer the rating '{absent[0]}'. Put {{scale}} in it, or set 'scale' to the "
            "ratings that it uses, from the most supported to the least",
        )


def _other_call(role: str, text: str, style: Style, max_tokens: int) -> dict[str, Any]:
    shipped = shipped_wording()
    if role == "predictor":
        return {**_rating_call(text, "predict", style), "max_tokens": max_tokens}
    system = f"{text} {shipped['wording']['ground']}"
    prompt = shipped["prompt"]["argue"]
    return {"system": system, "prompt": prompt, "max_tokens": style.argument_tokens}


def _rating_call(text: str, prompt: str, style: Style) -> dict[str, Any]:
    shipped, prefix = shipped_wording(), "both-" if prompt == "both" else ""
    wording = shipped["wording"]
    ratings = "".join(f"\n- {label}" for label in style.scale)
    text = fill(text, scale=", ".join(style.scale))
    form = wording["json" if style.structured else prefix + style.reply_order]
    return {
        "system": f"{text} {wording['ground']}\n\n{wording[prefix + 'scale']}{ratings}",
        "prompt": fill(shipped["prompt"][prompt], form=form),
    }
