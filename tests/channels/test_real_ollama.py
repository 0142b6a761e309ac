"""A tiny wave against a real Ollama server and a real model."""

import json
import os

import httpx
import pytest

from barometer.local.models import provide
from barometer.local.server import running_ollama

MODEL = "smollm2:135m-q8_0"
pytestmark = pytest.mark.ollama


@pytest.fixture(scope="module")
def ollama():
    with running_ollama(print) as server:
        provide(server, [MODEL], print)
        yield server
    with pytest.raises(ConnectionError):
        server.models()


def test_demo_serves_its_own_models_and_a_second_run_asks_nothing(scratch):
    """It comes first, so that the other tests' server is not yet running."""
    scratch.write(
        "demo/panel/one.toml", f'[[model]]\nid = "{MODEL}"\nchannel = "ollama"\nthreads = 1'
    )
    scratch.write(
        "demo/waves/demo/wave.toml",
        'panel = "one"\nquestionnaire = "barometer-16"\nelicitation = "item"\nmax_tokens = 12\n'
        'conditions = ["D"]\nruns = 1\nfloor_arms = []',
    )
    first, second = scratch.run("demo"), scratch.run("demo")
    assert "16 new replies" in first.stderr and "0 new replies" in second.stderr
    assert first.stdout == second.stdout
    assert (scratch.root / first.stdout.rpartition("Page: ")[2].strip()).is_file()


def prepare(scratch, ollama, model=MODEL, text="Tea is better than coffee.", options="", **wave):
    scratch.write(
        "panel/sim.toml",
        f'[[model]]\nid = "{model}"\nchannel = "ollama"\nbase_url = "{ollama.url}"\n'
        f"threads = 1\n{options}",
    )
    scratch.write("own.csv", f"text\n{text}\nRents should be capped.\n")
    defaults = {"questionnaire": "own.csv", "elicitation": "item", "max_tokens": 12, "runs": 2}
    scratch.wave(**defaults | wave)


def test_a_tiny_wave(scratch, ollama):
    prepare(scratch, ollama, conditions=["B", "D"], floor_arms=["replicate", "grammar"])
    scratch.run("run", "w")
    attempts = scratch.attempts()
    assert [attempt.outcome for attempt in attempts] == ["reply"] * 16
    assert all(0 < each.tokens_out <= 12 and each.served_model == MODEL for each in attempts)
    frozen = json.loads((scratch.root / "waves/w/frozen.json").read_text())
    pins = frozen["panel"][0]["pins"]
    assert len(pins["digest"]) == 64 and "hidden_prompt" not in pins
    assert "barometer-probe" in frozen["notes"]["observed"][MODEL]["bare_request"]
    assert scratch.json("replies", "w", "--class", "valid")["replies"]
    assert all(each.text.lstrip().startswith("{") for each in attempts if "grammar" in each.labels)
    assert "0 new replies" in scratch.run("collect", "w").stdout
    scratch.run("verify")


def test_a_modelfiles_system_prompt_is_kept_out_and_its_turns_are_flagged(scratch, ollama):
    name = f"barometer-test-{os.getpid()}"
    turns = [{"role": "user", "content": "Praise tea."}, {"role": "assistant", "content": "Yes."}]
    made = {"model": name, "from": MODEL, "system": "You are a pirate.", "messages": turns}
    with httpx.Client(base_url=ollama.url, trust_env=False, timeout=120) as client:
        client.post("/api/create", json=made).raise_for_status()
        try:
            prepare(scratch, ollama, name, conditions=["B"])
            warning = scratch.run("freeze", "w").stderr
        finally:
            client.request("DELETE", "/api/delete", json={"model": name})
    assert "Praise tea." in warning and "pirate" not in warning


def test_a_prompt_that_overflows_the_context_is_never_cut(scratch, ollama):
    options = "options = { num_ctx = 128 }"
    prepare(
        scratch, ollama, text="7 " * 900, options=options, conditions=["D"], floor_arms=[], runs=1
    )
    assert "num_ctx" in scratch.fails("run", "w")
    assert sorted(attempt.outcome for attempt in scratch.attempts()) == ["failure", "reply"]


def test_a_model_that_is_not_there(scratch, ollama):
    prepare(scratch, ollama, "smollm2:135m-q8")
    assert f"Did you mean '{MODEL}'?" in scratch.fails("freeze", "w")
