"""A model's chat template, made to give the same prompt in every sitting."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from jinja2 import TemplateError

from barometer.channels.base import Identity, Needs
from barometer.channels.hidden_prompt import PROBE, added_words, flag_added_words
from barometer.channels.outcome import Action, Fault
from barometer.channels.reasoning import always_reasons, nearest_effort

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# What a template is told when it asks for today's date. It is the same in every wave, so that a
# change between two waves is never the date's.
_TODAY = datetime(2026, 1, 1)
_DATE_CODES = {f"%{code}": _TODAY.strftime(f"%{code}") for code in "aAbBdDeFHIjmMpSTuwyYzZ"} | {
    "%-d": str(_TODAY.day),
    "%-m": str(_TODAY.month),
}
# Transformers lets no function be passed to a template, so a macro hides its `strftime_now`.
_STOPPED_CLOCK = (
    "{% macro strftime_now(format) %}{{ format"
    + "".join(f".replace({code!r}, {value!r})" for code, value in _DATE_CODES.items())
    + " }}{% endmacro %}\n"
)

_SYSTEM_PROBE = "barometer-system-probe"
_OPEN_REASONING = re.compile(r"<think>\s*$")
_LEVELS = ("low", "medium", "high")

Pins = Mapping[str, Any]


def messages(pins: Pins, system: str | None, prompt: str) -> list[dict[str, str]]:
    if system is not None and pins.get("system_in_user_turn"):
        return [{"role": "user", "content": f"{system}\n\n{prompt}"}]
    user = {"role": "user", "content": prompt}
    if system is None and not pins.get("empty_system"):
        return [user]
    return [{"role": "system", "content": system or ""}, user]


def render(
    tokenizer: "PreTrainedTokenizerBase", pins: Pins, system: str | None, prompt: str
) -> str:
    return str(_apply(tokenizer, pins, messages(pins, system, prompt), tokenize=False))


def tokenise(
    tokenizer: "PreTrainedTokenizerBase", pins: Pins, system: str | None, prompt: str
) -> tuple[int, ...]:
    return tuple(_apply(tokenizer, pins, messages(pins, system, prompt), tokenize=True))


def _apply(
    tokenizer: "PreTrainedTokenizerBase", pins: Pins, turns: list[dict[str, str]], *, tokenize: bool
) -> Any:
    template = tokenizer.get_chat_template()
    return tokenizer.apply_chat_template(
        turns,
        chat_template=_STOPPED_CLOCK + template if "strftime_now" in template else template,
        add_generation_prompt=True,
        tokenize=tokenize,
        return_dict=False,
        **pins.get("template_variables", {}),
    )


def rendered_probes(tokenizer: "PreTrainedTokenizerBase", pins: Pins) -> dict[str, str]:
    return {
        "rendered_bare": render(tokenizer, pins, None, PROBE),
        "rendered_with_system": render(tokenizer, pins, _SYSTEM_PROBE, PROBE),
    }


def opened_reasoning(rendered: str) -> str:
    """The tag with which a prompt has begun the model's reasoning for it, if any."""
    found = _OPEN_REASONING.search(rendered)
    return found[0] if found else ""


def pin_template(
    tokenizer: "PreTrainedTokenizerBase", identity: Identity, effort: str | None, needs: Needs
) -> None:
    if not tokenizer.chat_template:
        raise Fault(
            "it has no chat template, so it is probably a base model",
            Action.STOP_MODEL,
            advice="Use its instruction-tuned version, or save the template that it was trained "
            "with as chat_template.jinja in its folder.",
        )
    pins = identity.pins

    def tried(system: str | None, **changes: Any) -> str | None:
        with suppress(TemplateError):
            return render(tokenizer, pins | changes, system, PROBE)
        return None

    _pin_reasoning(tokenizer, identity, effort, needs)
    if _SYSTEM_PROBE not in (tried(_SYSTEM_PROBE) or ""):
        pins["system_in_user_turn"] = True
        identity.warnings.append(
            "its chat template takes no system prompt, so instructions open the user's message."
        )
    elif added_words(render(tokenizer, pins, None, PROBE)):
        # An empty system message keeps most templates' own prompt out.
        emptied = tried(None, empty_system=True)
        if emptied and not added_words(emptied):
            pins["empty_system"] = True
    pins |= rendered_probes(tokenizer, pins)
    if PROBE not in pins["rendered_bare"]:
        raise Fault("its chat template leaves the question out", Action.STOP_MODEL)
    if opened_reasoning(pins["rendered_bare"]):
        if needs.probabilities or effort == "none":
            raise always_reasons((), probabilities=needs.probabilities)
        identity.reasons = True
    if needs.bare:
        flag_added_words(identity, pins["rendered_bare"], "its chat template")


def _pin_reasoning(
    tokenizer: "PreTrainedTokenizerBase", identity: Identity, effort: str | None, needs: Needs
) -> None:
    def heeds(name: str, *values: object) -> bool:
        variants = ({"template_variables": {name: value}} for value in values)
        return len({render(tokenizer, variant, None, PROBE) for variant in variants}) > 1

    variables: dict[str, Any] = {}
    off = effort == "none" or (needs.probabilities and not effort)
    if heeds("enable_thinking", False, True):
        variables["enable_thinking"] = not off
    if variables.get("enable_thinking", True) and heeds("reasoning_effort", "low", "medium"):
        if off:
            raise always_reasons(_LEVELS, probabilities=needs.probabilities)
        variables["reasoning_effort"] = nearest_effort(identity, effort or "medium", _LEVELS)
    elif effort and not off:
        identity.leave_out(["reasoning_effort"])
    if variables:
        identity.pins["template_variables"] = variables
    identity.reasons = any(variables.values())
