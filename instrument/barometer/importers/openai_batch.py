"""OpenAI-format batches. The output holds the replies, and only the input says what was asked."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from barometer.errors import BarometerError
from barometer.grouping import group_by
from barometer.hashing import digest
from barometer.importers.exchange import Exchange, LogEntry, prompts, reply_in

Inputs = Mapping[Path, Mapping[str, LogEntry]]


def is_input(first: LogEntry) -> bool:
    return "custom_id" in first and "body" in first


def is_log(first: LogEntry) -> bool:
    return "custom_id" in first and "response" in first and "error" in first


def exchanges(lines: Sequence[LogEntry], path: Path, inputs: Inputs) -> Iterator[Exchange]:
    asked = _input_of(lines, path, inputs)
    answered: dict[str, list[LogEntry]] = group_by(lines, lambda line: line["custom_id"])
    # The output comes in any order, so runs follow the input's.
    pairs = ((name, line) for name in inputs[asked] for line in answered.get(name) or [{}])
    for name, line in pairs:
        request = inputs[asked][name]
        body = request["body"]
        response = line.get("response") or {}
        system, user = prompts(body.get("messages") or body.get("input") or body["prompt"])
        replies = replies_in(response["body"]) if response.get("status_code") == 200 else []
        for at, (reply, stop) in enumerate(replies or [(None, None)]):
            yield Exchange(
                # A failed line takes the place that its retry will fill.
                f"{asked} {name} {at}",
                body["model"],
                system or body.get("instructions") or "",
                user,
                reply,
                {**request, **line},
                stop,
                body.get("temperature"),
                reply_id=digest([line.get("id"), reply]),
            )


def replies_in(body: LogEntry) -> list[tuple[str | None, str | None]]:
    """Each reply in a Chat Completions or Responses body, with why it stopped."""
    if "output" in body:
        if body.get("status") in ("failed", "cancelled"):
            return []
        messages = [each for each in body["output"] if each["type"] == "message"]
        final = [each for each in messages if each.get("phase") == "final_answer"] or messages
        parts = [
            part
            for each in final
            for part in (
                each["content"] if isinstance(each["content"], list) else [each["content"]]
            )
        ]
        cause = (body.get("incomplete_details") or {}).get("reason", "stop")
        return [reply_in(parts, "length" if cause == "max_output_tokens" else cause)]
    return [
        (refusal, "refusal")
        if (refusal := (message := choice.get("message", {})).get("refusal"))
        else reply_in(message.get("content", choice.get("text")), choice.get("finish_reason"))
        for choice in body.get("choices", [])
    ]


def _input_of(lines: Sequence[LogEntry], path: Path, inputs: Inputs) -> Path:
    """Batches often share their ids, and then the model tells them apart, or the files' names."""
    ids = {line["custom_id"] for line in lines}
    served = {((line["response"] or {}).get("body") or {}).get("model") or "" for line in lines}
    likeness = {
        file: (
            any(name.startswith(requests[min(ids)]["body"]["model"]) for name in served),
            SequenceMatcher(None, str(file), str(path)).ratio(),
        )
        for file, requests in inputs.items()
        if ids <= requests.keys()
    }
    best = [file for file in likeness if likeness[file] == max(likeness.values())]
    if len(best) == 1:
        return best[0]
    raise BarometerError(
        f"{path}: could be the output of {best[0]} or of {best[1]}. Name each pair alike."
        if best
        else f"{path}: is a batch's output, which does not say what was asked. Give the batch's "
        "input file as well, with every custom_id that the output has."
    )
