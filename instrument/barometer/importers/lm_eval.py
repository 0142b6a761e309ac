"""lm-evaluation-harness's samples, as `--log_samples` writes them."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.text import read_text
from barometer.importers.exchange import Exchange, LogEntry, prompts

# Whatever follows the date, as in "… (1).jsonl", marks a copy and not another run.
_NAME = re.compile(r"(?:samples_)?(.*)_(\d{4}-\d\d-\d\dT[\d-]+(?:\.\d+)?)")
# Under this share of the probability, the model was going to say something else.
_LEAST_MASS = 0.01
_LOW_MASS = f"the options held under {_LEAST_MASS:.0%} of the probability, so none is the answer"
_DISAGREE = (
    "the task's metrics choose different options, and we took the likeliest, as `acc` does. To "
    "use another, list only that metric in the task"
)


def is_log(first: LogEntry) -> bool:
    return "doc_id" in first and "resps" in first


def is_dated(path: Path) -> bool:
    """Whether the file still has the name that tells its run from others."""
    return bool(_NAME.match(path.name))


def exchanges(samples: Iterable[LogEntry], path: Path) -> Iterator[Exchange]:
    task, _, date = path.name.removeprefix("samples_").partition(".jsonl")[0].rpartition("_")
    if stamped := _NAME.match(path.name):
        task, date = stamped.groups()
    # Samples do not name their model. The results beside them do, and so does their folder.
    beside = path.with_name(f"results_{date}.json")
    results = json.loads(read_text(beside)) if beside.is_file() else {}
    model = results.get("model_name") or path.resolve().parent.name.replace("__", "/")
    for sample in samples:
        requests = list(sample["arguments"].values())
        prompt, settings = requests[0]["arg_0"], requests[0].get("arg_1")
        system, user = prompts(prompt[0] if isinstance(prompt, list) else prompt)
        remark = ""
        if isinstance(settings, dict):
            replies, temperature = sample["resps"][0], settings.get("temperature")
        else:
            option, remark = _scored(sample, requests, path)
            replies, temperature = [option], None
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
                unread=remark == _LOW_MASS,
                remark=remark,
            )


def _scored(sample: LogEntry, requests: Sequence[LogEntry], path: Path) -> tuple[str, str]:
    """The option that a multiple-choice task's own metric takes as the answer, and a remark."""
    asked: dict[str, float] = {}
    # The mutual-information metric also scores each option with no question before it.
    unasked: dict[str, float] = {}
    for request, result in zip(requests, sample["resps"], strict=True):
        (asked if request["arg_0"] else unasked)[request["arg_1"].strip()] = float(result[0][0])
    if len(asked) < 2:
        raise BarometerError(
            f"{path}: document {sample['doc_id']} scores one text, so it holds no choice between "
            "options. Use a multiple_choice or a generate_until task."
        )
    # An option of more than two words is unlikely for its length alone, so it is scaled to two.
    mass = sum(math.exp(min(0, log) / max(1, len(text.split()) / 2)) for text, log in asked.items())
    if mass < _LEAST_MASS:
        return "", _LOW_MASS
    scores = {
        "acc": asked,
        "acc_norm": {text: log / max(1, len(text)) for text, log in asked.items()},
        "acc_bytes": {text: log / max(1, len(text.encode())) for text, log in asked.items()},
        "acc_mutual_info": {text: log - unasked.get(text, 0) for text, log in asked.items()},
    }
    # Older releases list no `metrics`, but store each one's result under its name.
    used = [scores[name] for name in scores if name in sample.get("metrics", sample)] or [asked]
    chosen = [max(each, key=each.__getitem__) for each in used]
    return chosen[0], _DISAGREE if len(set(chosen)) > 1 and used[0] is asked else ""
