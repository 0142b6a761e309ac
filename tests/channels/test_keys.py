"""A key reaches no record or terminal, and a model's words are never taken for one."""

import pytest

from support.server import Raw
from support.sheets import TINY


def prepare(scratch, server, **panel):
    scratch.panel(server, "a", **panel)
    scratch.wave(**TINY, runs=1)
    scratch.run("freeze", "w")


@pytest.mark.parametrize(
    "key", ["anything", "Placeholder", "not-needed", "no-key-required", "12345678", "completion"]
)
def test_a_key_that_is_a_word_leaves_replies_alone_but_not_errors(scratch, serve, monkeypatch, key):
    monkeypatch.setenv("KEY", key)
    said = f"I can't give {key} like an opinion, café."
    answers = [said, Raw({"error": {"message": f"Bad key {key}"}}, 401)]
    prepare(scratch, serve(lambda call: answers.pop()), api_key_env="KEY")
    assert "Bad key [redacted]" in scratch.fails("collect", "w")
    scratch.run("collect", "w")
    assert (scratch.attempts()[1].text, scratch.attempts()[1].tokens_out) == (said, 20)


def test_a_word_that_begins_a_key_is_left_alone(scratch, serve, monkeypatch):
    monkeypatch.setenv("KEY", key := "constitutional-9f8e7d6c5b4a")
    prepare(scratch, serve(lambda call: f"A constitutional {key}"), api_key_env="KEY")
    scratch.run("collect", "w")
    assert scratch.attempts()[0].text == "A constitutional [redacted]"


@pytest.mark.parametrize(
    "pasted",
    ["gsk_Simulated0123456789abcdefXYZ", "hf_simulatedlettersonly", "SIM7K2Q9X4M1Z8P3L5W0"],
)
def test_a_key_pasted_for_its_variable_is_never_printed(scratch, serve, pasted):
    prepare(scratch, serve(lambda call: "No."), api_key_env=pasted)
    printed = scratch.fails("run", "w") + scratch.run("plan", "w").output
    assert "api_key_env" in printed
    for line in (f"api_key_env = {pasted}", f'api_key_env = ["{pasted}"]', f'api_key = "{pasted}"'):
        scratch.write("panel/sim.toml", f'[[model]]\nid = "a"\nchannel = "openai"\n{line}\n')
        printed += scratch.fails("collect", "w")
    assert pasted[4:14] not in printed


@pytest.mark.parametrize("route", ["", "/chat/completions"])
def test_azure_gets_its_query_and_its_header(scratch, serve, monkeypatch, route):
    monkeypatch.setenv("AZURE_KEY", "simulated0123456789")
    server = serve(lambda call: "No.")
    address = f"{server.root}/openai/deployments/mine{route}?api-version=2024-10-21"
    prepare(scratch, server, api_key_env="AZURE_KEY", base_url=address)
    scratch.run("collect", "w")
    [call] = server.calls
    assert call.path == "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    assert call.headers["api-key"] == "simulated0123456789"


def test_any_other_query_is_refused_unseen(scratch, serve):
    server = serve(lambda call: "No.")
    scratch.panel(server, "a", base_url=f"{server.url}?api-version=1&key=hunter2")
    scratch.wave(**TINY)
    assert "hunter2" not in scratch.fails("freeze", "w")
