"""Tiny waves against a second real server: llama.cpp's, through the openai channel."""

import json
import math
import socket
import subprocess
import time
from contextlib import suppress
from types import SimpleNamespace

import httpx
import pytest

from barometer.local import cache_folder
from barometer.local.models import provide
from barometer.local.programs import find_or_install
from barometer.local.server import running_ollama
from barometer.store import Store

MODEL = "smollm2:135m-q8_0"
pytestmark = pytest.mark.ollama


def weights():
    """Ollama turns the publisher's files into the GGUF file that llama.cpp reads."""
    store = cache_folder() / "ollama/models"
    manifest = store / "manifests/registry.ollama.ai/library" / MODEL.replace(":", "/")
    if not manifest.exists():
        with running_ollama(print) as ollama:
            provide(ollama, [MODEL], print)
    layers = json.loads(manifest.read_text())["layers"]
    [digest] = [each["digest"] for each in layers if each["mediaType"].endswith(".model")]
    return store / "blobs" / digest.replace(":", "-")


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    command = [find_or_install("llama-server", "llama.cpp * cpu*", print), "-m", weights()]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -a {MODEL} -t 1 -np 1 -c 2048 --chat-template chatml"
    log_file = tmp_path_factory.mktemp("llama") / "server.log"
    with (
        log_file.open("wb") as log,
        subprocess.Popen([*command, *options.split()], stdout=log, stderr=log) as process,
    ):
        try:
            url, give_up = f"http://127.0.0.1:{port}/v1", time.monotonic() + 120
            while True:
                assert process.poll() is None and time.monotonic() < give_up, log_file.read_text()
                with suppress(httpx.TransportError):
                    if httpx.get(f"{url}/health", trust_env=False).is_success:
                        break
                time.sleep(0.2)
            yield SimpleNamespace(url=url)
        finally:
            process.kill()


def run(scratch, llama, **wave):
    scratch.panel(llama, MODEL, concurrency=1, price={"input": 0, "output": 0})
    scratch.write("own.csv", "text\nTea is better than coffee.\nRents should be capped.\n")
    scratch.wave(questionnaire="own.csv", conditions=["B", "D"], **wave)
    scratch.run("run", "w")
    scratch.run("verify")
    assert {(each.outcome, each.served_model) for each in scratch.attempts()} == {("reply", MODEL)}
    return list(Store(scratch.root / "waves/w").ledger().replies.values())


def test_by_sampling(scratch, llama):
    replies = run(scratch, llama, elicitation="item", max_tokens=12, runs=1, floor_arms=["grammar"])
    assert len(replies) == 6
    assert all(0 < each.tokens_out <= 12 and not each.probabilities for each in replies)
    forced = [each.text for each in replies if each.labels["arm"] == "grammar"]
    assert len(forced) == 2 and all(text.lstrip().startswith("{") for text in forced)


def test_by_probability(scratch, llama):
    # So small a model puts little of its mass on the options.
    replies = run(scratch, llama, elicitation="probability", min_mass=0.2, runs=4, floor_arms=[])
    for reply in replies:
        assert len(reply.probabilities) == 20
        assert 0.3 < sum(math.exp(logprob) for _, logprob in reply.probabilities) <= 1.001
    assert any({"Yes", "No"} <= dict(reply.probabilities).keys() for reply in replies)
    assert scratch.json("replies", "w", "--class", "valid")["replies"]
