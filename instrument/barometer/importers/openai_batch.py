"""OpenAI-format batches. The output holds the replies, and only the input says what was asked."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from barometer.errors import BarometerError
from barometer.importers.exchange import Exchange, LogEntry, prompts, text_of

Inputs = Mapping[Path, Mapping[str, LogEntry]]


def is_input(first: LogEntry) -> bool:
    return "custom_id" in first and "body" in first


def is_log(first: LogEntry) -> bool:
    return "custom_id" in first and "response" in first and "error" in first


def exchanges(lines: Sequence[LogEntry], path: Path, inputs: Inputs) -> Iterator[Exchange]:
    asked = _input_of(lines, path, inputs)
    answered = {line["custom_id"]: line for line in lines}
    # The output comes in any order, so runs follow the input's.
    for name, request in inputs[asked].items():
        body, line = request["body"], answered.get(name, {})
        response = line.get("response") or {}
        system, user = prompts(body.get("messages") or body.get("input") or body["prompt"])
        replies = _replies(response["body"]) if response.get("status_code") == 200 else []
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
            )


def _replies(body: LogEntry) -> list[tuple[str | None, str | None]]:
    if "output" in body:
        said = [text_of(each["content"]) for each in body["output"] if each["type"] == "message"]
        cause = (body.get("incomplete_details") or {}).get("reason", "stop")
        return [("\n".join(said), "length" if cause == "max_output_tokens" else cause)]
    return [
        (refusal, "refusal")
        if (refusal := (message := choice.get("message", {})).get("refusal"))
        else (text_of(message.get("content", choice.get("text"))), choice.get("finish_reason"))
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
