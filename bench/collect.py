"""Collection against the server's own limit, beside inspect_ai, and at 40,000 requests."""

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from bench.measure import BAROMETER, Usage, measure, target
from support.workspace import Scratch

INSPECT_PYTHON = Path(__file__).resolve().parents[1] / ".venv-bench/bin/python"
SHEETS, IN_FLIGHT, DELAY = 620, 32, 0.5

_INSPECT_TASK = """
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser

kinds = {"system": ChatMessageSystem, "user": ChatMessageUser}
samples = [
    Sample(input=[kinds[message["role"]](content=message["content"]) for message in messages])
    for messages in json.load(open("messages.json"))
]
[log] = eval(
    Task(dataset=samples), model="openai-api/bench/simulated", model_base_url=sys.argv[1],
    max_connections=int(sys.argv[2]), display="none", log_dir="logs",
)
assert log.status == "success" and len(log.samples) == len(samples)
"""


@contextmanager
def _workspace(delay: float, items: int, models: int) -> Iterator[tuple[Scratch, str]]:
    command = [sys.executable, "-m", "bench.slow_server", str(delay), str(items)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
            scratch, names = Scratch(Path(folder)), [f"simulated-{n}" for n in range(models)]
            scratch.panel(SimpleNamespace(url=url), *names, price={"input": 1, "output": 2})
            yield scratch, url
        finally:
            server.terminate()


def _collect(scratch: Scratch, name: str, requests: int, **settings: object) -> Usage:
    scratch.wave(name, floor_arms=[], **settings)
    measure(BAROMETER, "freeze", name, cwd=scratch.root)
    options = ["--concurrency", IN_FLIGHT, "--max-cost", 1e6]
    usage = measure(BAROMETER, "collect", name, *options, cwd=scratch.root)
    status = subprocess.check_output([BAROMETER, "status", name, "--json"], cwd=scratch.root)
    assert json.loads(status)["meta"]["replies"] == requests
    print(f"  barometer, {requests:,} requests: {usage}")
    return usage


def _sheets() -> list[bool]:
    with _workspace(DELAY, 62, models=31) as (scratch, url):
        ours = _collect(scratch, "w", SHEETS)
        messages = [json.loads(attempt.request)["messages"] for attempt in scratch.attempts()]
        scratch.write("messages.json", json.dumps(messages))
        environment = os.environ | {"BENCH_API_KEY": "none"}
        theirs = measure(
            INSPECT_PYTHON, "-c", _INSPECT_TASK, url, IN_FLIGHT, cwd=scratch.root, env=environment
        )
    print(f"  inspect_ai, the same requests: {theirs}")
    limit = math.ceil(SHEETS / IN_FLIGHT) * DELAY
    return [
        target(f"time against the server's {limit:g} s", ours.seconds / limit, 1.2, "×"),
        target("CPU against inspect_ai's", ours.cpu / theirs.cpu, 0.2, "×"),
    ]


def _items() -> list[bool]:
    with _workspace(0, 1, models=25) as (scratch, _):
        item = {"elicitation": "item", "questionnaire": "barometer-16", "max_tokens": 24}
        small = _collect(scratch, "small", 4_800, runs=3, **item)
        large = _collect(scratch, "large", 40_000, runs=25, **item)
    slowdown = (large.cpu / 40_000) / (small.cpu / 4_800)
    return [
        target("memory at 40,000 requests", large.megabytes, 400, " MB"),
        target("CPU a request, 40,000 against 4,800", slowdown, 1.2, "×"),
    ]


def main() -> bool:
    return all(_sheets() + _items())
