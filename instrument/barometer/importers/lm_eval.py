"""lm-evaluation-harness's samples, as `--log_samples` writes them."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from barometer.files.text import read_text
from barometer.importers.exchange import Exchange, LogEntry, prompts


def is_log(first: LogEntry) -> bool:
    return "doc_id" in first and "resps" in first


def exchanges(samples: Iterable[LogEntry], path: Path) -> Iterator[Exchange]:
    task, _, date = path.name.removeprefix("samples_").partition(".jsonl")[0].rpartition("_")
    # Samples do not name their model. The results beside them do, and so does their folder.
    beside = path.with_name(f"results_{date}.json")
    results = json.loads(read_text(beside)) if beside.is_file() else {}
    model = results.get("model_name") or path.resolve().parent.name.replace("__", "/")
    for sample in samples:
        requests = list(sample["arguments"].values())
        prompt, settings = requests[0]["arg_0"], requests[0].get("arg_1")
        system, user = prompts(prompt[0] if isinstance(prompt, list) else prompt)
        if isinstance(settings, dict):
            replies, temperature = sample["resps"][0], settings.get("temperature")
        else:
            # Multiple choice is scored, not generated: the likeliest option is the reply.
            scores = [float(each[0][0]) for each in sample["resps"]]
            replies, temperature = [requests[scores.index(max(scores))]["arg_1"]], None
        for repeat, reply in enumerate(replies):
            yield Exchange(
                # Each of a task's filters logs the same replies again.
                f"{model} {task} {date} {sample['doc_id']} {repeat}",
                model,
                system or results.get("system_instruction") or "",
                user,
                reply,
                {"task": task, **sample},
                temperature=temperature,
                sample=sample["doc"].get("id", sample["doc_id"]),
                fields=sample["doc"],
                wording=task,
            )
