"""inspect_ai's logs, as `.eval` archives and as JSON."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from barometer.files.archive import open_archive, pieces
from barometer.importers.exchange import Exchange, LogEntry, prompts, text_of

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
            stop = choices[0].get("stop_reason") if choices else None
            reply = _resolved(text_of(choices[0]["message"]["content"]), sample) if choices else ""
            yield Exchange(
                f"{about['task_id']} {about['model']} {sample['id']} {sample['epoch']}",
                about["model"],
                _resolved(system or settings.get("system_message") or "", sample),
                _resolved(user, sample),
                reply if choices else None,
                {"eval": about, "task": about["task"], **sample},
                "length" if stop in _CUT_OFF else stop,
                settings.get("temperature"),
                sample["id"],
                sample.get("metadata") or {},
                about["task"],
            )


def _resolved(text: str, sample: LogEntry) -> str:
    """Long texts may be stored once, apart."""
    if not text.startswith("attachment://"):
        return text
    return str(sample["attachments"][text.removeprefix("attachment://")])
