"""promptfoo's results, as `--output` writes them in JSON or JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from barometer.importers.exchange import Exchange, LogEntry, prompts, reply_in
from barometer.importers.openai_batch import replies_in
from barometer.questionnaire.answer_table.coding import is_shipped_label

_THINKING = "Thinking: "
# Anthropic's blocks of reasoning, each of which ends with a signature or is encrypted.
_SIGNED = re.compile(r"(?:(?:Thinking: .*?\nSignature: |Redacted Thinking: )\S*\s*)+", re.DOTALL)
_GUESSED = (
    "promptfoo does not mark where the reasoning ends, so we inferred it. Set showThinking: false "
    "in promptfoo to log the reply alone"
)


def is_log(first: LogEntry) -> bool:
    return "promptIdx" in first or ("results" in first and "evalId" in first)


def exchanges(records: Iterable[LogEntry], path: Path) -> Iterator[Exchange]:
    for record in records:
        for result in record["results"]["results"] if "results" in record else [record]:
            system, user = prompts(result["prompt"]["raw"])
            response, provider = result.get("response") or {}, result["provider"]
            fields = {**(result["testCase"].get("metadata") or {}), **(result.get("vars") or {})}
            shown = [str(value) for value in fields.values() if str(value) in user]
            # The result's own `error` also holds failed assertions, whose replies are real.
            failed = response.get("error") or response.get("output") is None
            reply, stop, remark = (None, None, "") if failed else _reply(response)
            yield Exchange(
                result["id"],
                provider.get("label") or provider["id"],
                system,
                user,
                reply,
                result,
                stop,
                # Tests have no id of their own, and the longest variable is the proposition.
                sample=fields.get("id", max(shown, key=len, default=None)),
                fields=fields,
                wording=result["prompt"]["label"],
                cached=bool(response.get("cached")),
                remark=remark,
            )


def _reply(response: LogEntry) -> tuple[str | None, str | None, str]:
    """The reply without the reasoning put before it, why it stopped, and any remark."""
    raw = response.get("raw")
    if isinstance(raw, dict) and isinstance(raw.get("output"), list) and (found := replies_in(raw)):
        return *found[0], ""
    text, stop = reply_in(response["output"], response.get("finishReason"))
    stop = "refusal" if response.get("isRefusal") and not text.startswith(_THINKING) else stop
    if signed := _SIGNED.match(text):
        return text[signed.end() :], stop, ""
    if not text.startswith(_THINKING):
        return text, stop, ""
    starts = [gap.end() for gap in re.finditer(r"\n\n+", text)]
    if not starts:
        # promptfoo leaves a blank line, so this is the model's own word, or reasoning cut short.
        return "" if stop == "length" else text, stop, ""
    if len(starts) == 1:
        return text[starts[0] :], stop, ""
    return text[_likeliest_start(text, starts, response) :], stop, _GUESSED


def _likeliest_start(text: str, starts: list[int], response: LogEntry) -> int:
    """Where the reply starts, when both it and the reasoning could have several paragraphs."""
    usage = response.get("tokenUsage") or {}
    reasoning = (usage.get("completionDetails") or {}).get("reasoning") or 0
    if starts[-1] == len(text):
        return len(text)
    if 0 < reasoning < (usage.get("completion") or 0):
        expected = len(text) * reasoning / usage["completion"]
        return min(starts, key=lambda start: abs(start - expected))
    bare = [start for start in starts if is_shipped_label(text[start:].partition("\n")[0])]
    return (bare or starts)[-1]
