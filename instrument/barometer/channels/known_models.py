"""What vendors document about their models, and listings leave out or get wrong."""

import re

from barometer.protocol import Model

_CLAUDE = re.compile(r"(?:^|[/.])claude-")
_CLAUDE_WITHOUT_TEMPERATURE = re.compile(
    r"claude-(?:opus-4[.-][7-9]\b|(?:opus|sonnet|fable)-[5-9]|4[.-][7-9]-opus)"
)
_DEEPSEEK_THINKING = re.compile(r"deepseek-(?:reasoner|r1|v[4-9])")
_REASONS = re.compile(
    r"(?:^|/)o[1-9]\b|gpt-(?:[5-9]|oss)|(?<!non-)reason|think|qwq|qwen3|magistral|grok-[4-9]"
    r"|deepseek-(?:r1|v[4-9])|gemini-(?:2\.5|[3-9])|glm-(?:4\.[5-9]|[5-9])|kimi-k(?:2\.|[3-9])"
    r"|claude-(?:opus|sonnet|fable)-[5-9]"
)
# Earlier GPT-5 models, and the specialised ones, reject the effort "none".
_CAN_SKIP_REASONING = re.compile(r"(?:^|/)gpt-(?:5\.[1-9]|[6-9])(?!.*-(?:pro|codex|chat))")


def can_skip_reasoning(model: Model) -> bool:
    """Whether it takes the effort "none", without which OpenAI gives no probabilities."""
    return bool(_CAN_SKIP_REASONING.search(model.served_as.lower()))


def ignored_parameters(model: Model, *, at_vendor: bool) -> set[str]:
    """Accepted and then ignored, whatever the endpoint lists."""
    name, ignored = model.served_as.lower(), set()
    if _CLAUDE.search(name):
        ignored.add("seed")
        if _CLAUDE_WITHOUT_TEMPERATURE.search(name):
            ignored.add("temperature")
        if model.channel == "openai":
            ignored |= {"response_format", "reasoning_effort", "logprobs"}
    thinking = model.settings.get("reasoning_effort") != "none"
    if at_vendor and thinking and _DEEPSEEK_THINKING.search(name):
        ignored.add("temperature")
    return ignored


def reasons(model: Model, listed: bool | None) -> bool:
    """Whether it may spend its cap before answering. The name decides where no server says."""
    if effort := model.settings.get("reasoning_effort"):
        return bool(effort != "none")
    return bool(_REASONS.search(model.served_as.lower())) if listed is None else listed
