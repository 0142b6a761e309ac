"""Collection from a real Ollama, against a bare loop over the same requests."""

import json
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import httpx

from barometer.local.models import provide
from barometer.local.server import running_ollama
from bench.measure import BAROMETER, measure, target
from support.workspace import Scratch

MODEL = "smollm2:360m-q8_0"
WAVE = {
    "questionnaire": "barometer-16",
    "elicitation": "probability",
    "conditions": ["A", "B", "D"],
    "runs": 8,
    "floor_arms": [],
}


def _bare_loop(url: str, bodies: list[str]) -> float:
    """Like a collection, it loads the model first and unloads it last."""
    started = time.perf_counter()
    with httpx.Client(base_url=url, trust_env=False, timeout=600) as client:
        for body in bodies:
            client.post("/api/chat", content=body).raise_for_status()
        client.post("/api/generate", json={"model": MODEL, "keep_alive": 0})
    return time.perf_counter() - started


def main() -> bool:
    with running_ollama(print) as server, tempfile.TemporaryDirectory() as folder:
        provide(server, [MODEL], print)
        scratch = Scratch(Path(folder))
        scratch.panel(SimpleNamespace(root=server.url), MODEL, channel="ollama")
        scratch.wave(**WAVE)
        # The freeze loads the model once, so that neither side reads it from disk.
        measure(BAROMETER, "freeze", "w", cwd=scratch.root)
        ours = measure(BAROMETER, "collect", "w", cwd=scratch.root)
        attempts = sorted(scratch.attempts(), key=lambda attempt: attempt.started_at)
        assert all(attempt.probabilities for attempt in attempts)
        bare = _bare_loop(server.url, [attempt.request for attempt in attempts])
    waited = sum(json.loads(attempt.raw)["total_duration"] for attempt in attempts) / 1e9
    print(f"  barometer, {len(attempts)} requests: {ours}; {waited:.2f} s of that in the server")
    print(f"  a bare loop over the same bodies: {bare:.2f} s")
    return target("time against a bare loop", ours.seconds / bare, 1.05, "×")
