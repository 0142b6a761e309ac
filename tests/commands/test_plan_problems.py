"""What `plan` and `collect` say before the money is gone."""

import pytest

from support.server import Raw, completion, endpoint
from support.sheets import TINY, sheet

STARVED = Raw(completion(None, "length", usage={"prompt_tokens": 9, "completion_tokens": 500}))


def test_plan_lists_every_problem_at_once_and_its_advice_works(scratch, serve, monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)
    server = serve(sheet)
    plain = endpoint(parameters=["seed", "temperature", "max_tokens"])
    server.endpoints = {"acme/one": [plain], "acme/old": [plain], "acme/idle": []}
    server.endpoints["other/thinker"] = [endpoint("host", max_completion_tokens=100)]
    server.aliases["acme/old"] = "acme/one"
    scratch.panel(server, *server.endpoints, "acme/gone", channel="openrouter")
    scratch.wave(**TINY)
    said = scratch.json("plan", "w")["meta"]["problems"]
    for models, words in [
        ("Problem: acme/gone", "retired = {"),
        ("Problem: acme/idle", "retired = {"),
        ("Problem: acme/one", "OPENROUTER_API_KEY is not set"),
        ("Warning: acme/one and acme/old", "resolve to one model"),
        ("Warning: other/thinker", "third party is pinned: Host"),
        ("Warning: other/thinker", "at most 100 tokens"),
        ("Warning: other/thinker:", "likely to starve"),
    ]:
        assert any(line.startswith(models) and words in line for line in said), (models, words)
    line = scratch.fails("freeze", "w").split("`")[1]
    scratch.panel(server, "acme/one", "acme/gone", channel="openrouter")
    with (scratch.root / "panel/sim.toml").open("a") as panel:
        panel.write(line)
    scratch.run("freeze", "w")
    assert not server.calls


@pytest.mark.parametrize(
    ("model", "cap", "warned"),
    [
        ({"id": "m", "reasoning_effort": "high"}, 8192, True),
        ({"id": "m", "reasoning_effort": "high"}, 40960, False),
        ({"id": "gpt-5.6"}, 8192, True),
        ({"id": "gpt-5.6", "reasoning_effort": "none"}, 8192, False),
        ({"id": "m"}, 500, False),
    ],
)
def test_plan_warns_of_starving(scratch, serve, model, cap, warned):
    scratch.panel(serve(sheet), model)
    scratch.wave(**TINY | {"max_tokens": cap})
    assert ("starve" in scratch.run("plan", "w", "--offline").stdout) == warned


def test_plan_remembers_a_starved_reply(scratch, serve):
    scratch.panel(serve(lambda call: STARVED if call.seed == 20260830 else sheet(call)), "m")
    scratch.wave(**TINY, runs=2)
    scratch.run("freeze", "w")
    assert "max_tokens = 500" in scratch.run("collect", "w").stderr
    scratch.run("next", "w", "w2")
    assert "likely to starve" in scratch.run("plan", "w2").stdout


def test_what_claude_ignores_is_left_out_on_its_own_endpoint_too(scratch, serve):
    server = serve(sheet)
    scratch.wave(**TINY, runs=1)
    scratch.panel(server, {"id": "claude-opus-5", "reasoning_effort": "low"})
    assert "Remove reasoning_effort" in scratch.fails("freeze", "w")
    scratch.panel(server, "claude-opus-5")
    assert "ignores temperature" in scratch.run("freeze", "w").stderr
    scratch.run("collect", "w")
    assert not {"seed", "temperature"} & server.calls[0].body.keys()
