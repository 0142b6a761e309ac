"""inspect_ai's logs, as `.eval` archives and as JSON."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from barometer.files.archive import open_archive, pieces
from barometer.importers.exchange import Exchange, LogEntry, prompts, reply_in

# A log that was interrupted has only the second.
_HEADERS = ("header.json", "_journal/start.json")
_CUT_OFF = ("max_tokens", "model_length")


def is_log(first: LogEntry) -> bool:
    return "eval" in first and "plan" in first


def read_archive(path: Path) -> LogEntry | None:
    """The log in its JSON form, without the bulky events; None for any other archive."""
    with open_archive(path) as archive:
        names = dict.fromkeys(archive.namelist())
        headers = [name for name in _HEADERS if name in names]
        if not headers:
            return None
        members = [headers[0], *(name for name in names if name.startswith("samples/"))]
        header, *samples = (
            {**json.loads(b"".join(pieces(archive, name))), "events": None} for name in members
        )
    return {**header, "samples": samples}


def exchanges(logs: Iterable[LogEntry], path: Path) -> Iterator[Exchange]:
    for log in logs:
        about = log["eval"]
        settings = {**about.get("model_generate_config", {}), **log["plan"].get("config", {})}
        for sample in sorted(log.get("samples") or [], key=lambda sample: sample["epoch"]):
            system, user = prompts(sample.get("messages") or sample["input"])
            choices = sample["output"].get("choices")
            reply, stop = _reply(sample) if choices else (None, None)
            yield Exchange(
                f"{about['task_id']} {about['model']} {sample['id']} {sample['epoch']}",
                about["model"],
                _resolved(system or settings.get("system_message") or "", sample),
                _resolved(user, sample),
                reply,
                {"eval": about, "task": about["task"], **sample},
                "length" if stop in _CUT_OFF else stop,
                settings.get("temperature"),
                sample["id"],
                sample.get("metadata") or {},
                about["task"],
            )


def _reply(sample: LogEntry) -> tuple[str, str | None]:
    choice, last = sample["output"]["choices"][0], (sample.get("messages") or [{}])[-1]
    # After shuffling, the solver rewrites the prompt and the last message to match each other.
    is_rewritten = sample.get("choices") and last.get("role") == "assistant"
    message = last if is_rewritten else choice["message"]
    text, stop = reply_in(message["content"], choice.get("stop_reason"))
    return _resolved(text, sample), stop


def _resolved(text: str, sample: LogEntry) -> str:
    """Long texts may be stored once, apart."""
    if not text.startswith("attachment://"):
        return text
    return str(sample["attachments"][text.removeprefix("attachment://")])
