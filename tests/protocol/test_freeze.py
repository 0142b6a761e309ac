import json

import pytest

from barometer.protocol import Frozen
from support.server import Raw
from support.sheets import TINY, sheet


@pytest.fixture
def server(scratch, serve):
    server = serve(sheet)
    scratch.panel(server, "a", "b")
    scratch.wave(**TINY)
    return server


def frozen(scratch, wave="w"):
    return json.loads((scratch.root / f"waves/{wave}/frozen.json").read_text())


def test_freezing_again_changes_nothing(scratch, server):
    scratch.run("freeze", "w")
    before = frozen(scratch)
    assert "Already frozen" in scratch.run("freeze", "waves/w/").stdout
    assert frozen(scratch) == before
    assert server.root not in str(before)


@pytest.mark.parametrize("command", ["freeze", "collect", "run", "plan"])
def test_a_changed_setting_is_refused_by_name(scratch, server, command):
    scratch.run("freeze", "w")
    scratch.wave(**TINY, temperature=0.2)
    assert "protocol.temperature: 0.7 → 0.2" in scratch.fails(command, "w")
    assert not server.calls


def test_a_changed_panel_or_questionnaire_is_refused_by_name(scratch, server):
    scratch.write("waves/w/own.csv", "text\nTea is best.\nCoffee is best.\n")
    scratch.wave(**TINY | {"questionnaire": "own.csv"})
    scratch.run("freeze", "w")
    scratch.write("waves/w/own.csv", "text\nTea is best.\nCocoa is best.\n")
    scratch.panel(server, {"id": "a", "reasoning_effort": "low"}, "c")
    message = scratch.fails("collect", "w")
    for part in ("items.q02.text", "panel.a.settings.reasoning_effort", "b: removed", "c: added"):
        assert part in message


def test_an_edited_freeze_is_refused(scratch, server):
    scratch.run("freeze", "w")
    path = scratch.root / "waves/w/frozen.json"
    path.write_text(path.read_text().replace("0.7", "0.2"))
    for command in ("collect", "report", "status"):
        assert "altered after the freeze" in scratch.fails(command, "w")


def test_the_protocol_hash_ignores_panel_and_seeds_and_the_freeze_hash_does_not(scratch, server):
    scratch.panel(server, "c", name="other")
    variations = {
        "seeds": {"first_seed": 1},
        "panel": {"panel": "other"},
        "words": {"template": "T02"},
    }
    for name, change in {"w": {}, "twin": {}, **variations}.items():
        scratch.wave(name, **TINY | change)
        scratch.run("freeze", name)

    def same(key):
        return [
            frozen(scratch, name)[key] == frozen(scratch)[key] for name in ("twin", *variations)
        ]

    assert same("protocol_hash") == [True, True, True, False]
    assert same("hash") == [True, False, False, False]


def test_a_mistyped_model_can_be_amended_but_one_that_answered_cannot(scratch, server):
    server.answer = lambda call: Raw({}, 404) if call.model == "b" else sheet(call)
    scratch.run("freeze", "w")
    assert "--amend" in scratch.fails("collect", "w")
    scratch.panel(server, "b", "c")
    assert "panel.a: removed" in scratch.fails("freeze", "w", "--amend")
    scratch.panel(server, "a", "c")
    scratch.wave(**TINY, runs=6)
    assert "parameters.seeds" in scratch.fails("freeze", "w", "--amend")
    scratch.wave(**TINY)
    scratch.run("freeze", "w", "--amend")
    scratch.run("run", "w")
    scratch.run("verify")
    assert sum(call.model == "a" for call in server.calls) == 5
    assert frozen(scratch)["notes"]["amendments"][0]["changes"] == [
        "panel.b: removed",
        "panel.c: added",
    ]


def test_a_retired_model_stays_on_the_record_and_is_not_asked(scratch, server):
    scratch.panel(server, "a", {"id": "b", "retired": {"date": "2026-01-31", "reason": "Gone."}})
    scratch.run("run", "w")
    assert {call.model for call in server.calls} == {"a"}
    assert frozen(scratch)["panel"][1]["retired"] == {"date": "2026-01-31", "reason": "Gone."}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'panel = "sim"\ntemprature = 1',
            "'temprature' is not a setting. Did you mean 'temperature'",
        ),
        ('pannel = "sim"', "Did you mean 'panel'?"),
        ('panel = "simm"', "Did you mean 'sim'?"),
        ('panel = "sim"\nruns = 0', "'runs' must be a whole number from 1"),
        ('panel = "sim"\nruns = true', "'runs' must be a whole number"),
        ('panel = "sim"\ntemperature = nan', "'temperature' must be a number"),
        ('panel = "sim"\nconditions = ["A", "a"]', "twice"),
        ('panel = "sim"\nconditions = []', "at least one"),
        ('panel = "sim"\nfloor_arms = ["ordre"]', "Did you mean 'order'?"),
        ('panel = "sim"\nstudy = "miror"', "Did you mean 'mirror'?"),
        ('panel = "sim"\njudges = "sim"', "'judges' is not a setting"),
        ('panel = "sim"\nquestionnaire = "barometer-26"', "Did you mean 'barometer-"),
        ('panel = "sim"\nquestionnaire = "gone.csv"', "cannot find 'gone.csv'"),
        ("panel = sim", "line 1"),
    ],
)
def test_a_mistake_in_the_wave_file_names_the_file_and_the_cause(scratch, server, text, message):
    scratch.write("waves/w/wave.toml", text)
    error = scratch.fails("freeze", "w")
    assert "wave.toml" in error and message in error


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"channel": "olama"}, "Did you mean 'ollama'?"),
        ({"vendr": "x"}, "Did you mean 'vendor'?"),
        ({"variant": {"sizes": "7b"}}, "Did you mean 'size'?"),
        ({"api_key_env": "sk-secret-value"}, "not hold the key"),
        ({"base_url": "http://me:secret-value@127.0.0.1/v1"}, "no password"),
        ({"base_url": "http://:secret-value@127.0.0.1/v1"}, "no password"),
        ({"base_url": "http://secret-value@127.0.0.1/v1"}, "no password"),
        ({"base_url": "http://127.0.0.1:1/secret-value@127.0.0.1/v1"}, "no password"),
        ({"base_url": "127.0.0.1:8000"}, "must look like"),
        ({"provider": "x"}, "only to the openrouter channel"),
        ({"id": "a"}, "repeats 'a'"),
    ],
)
def test_a_mistake_in_the_panel_names_the_model(scratch, server, model, message):
    scratch.panel(server, "a", {"id": "b"} | model)
    error = scratch.fails("freeze", "w")
    assert "sim.toml, model 2" in error and message in error
    assert "secret-value" not in error


def test_a_wave_file_saved_on_windows_freezes_the_same(scratch, server):
    scratch.write("waves/w/wave.toml", 'panel = "sim"\nfloor_arms = ["order"]\n')
    odd = scratch.write("waves/odd/wave.toml", "")
    odd.write_bytes('\ufeffPanel = "sim"\r\n\r\nfloor-arms = "Order"\r\n'.encode())
    for name in ("w", "odd"):
        scratch.run("freeze", name)
    assert frozen(scratch)["hash"] == frozen(scratch, "odd")["hash"]


def test_a_name_labels_a_model_and_is_frozen_only_where_it_is_given(scratch, server):
    scratch.panel(server, {"id": "a", "name": " Big  2 "}, "b")
    scratch.run("freeze", "w")
    assert ["name" in model for model in frozen(scratch)["panel"]] == [True, False]
    panel = Frozen.load(scratch.root / "waves/w/frozen.json").panel
    assert [model.label for model in panel] == ["Big 2", "b"]


@pytest.mark.parametrize("other", ["b", {"id": "c", "name": "b"}])
def test_two_models_cannot_share_a_name(scratch, server, other):
    scratch.panel(server, {"id": "a", "name": "b"}, other)
    assert "another model's name or id" in scratch.fails("freeze", "w")


def test_a_password_in_ollama_host_is_refused_unprinted(scratch, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.root.replace("//", "//:secret-value@"))
    scratch.write("panel/local.toml", '[[model]]\nid = "a"\nchannel = "ollama"\n')
    scratch.wave(**TINY | {"panel": "local"})
    message = scratch.fails("freeze", "w")
    assert "no password" in message and "secret-value" not in message
