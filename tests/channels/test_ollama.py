"""Each way in which Ollama is known to surprise, on a simulated server."""

import json
from itertools import groupby

import pytest

from barometer.errors import BarometerError
from barometer.local.server import running_ollama
from support.server import Raw
from support.sheets import TINY, sheet

pytestmark = pytest.mark.usefixtures("quick_backoff")


@pytest.fixture
def ollama(scratch, serve):
    def prepare(*first, models=("tiny",), show=None, rendered=None, shared=None, **wave):
        queue = list(first)
        server = serve(lambda call: queue.pop(0) if queue else sheet(call))
        server.digests = {f"{name}:latest": f"digest-of-{name}" for name in models}
        server.show, server.rendered = show or {}, rendered
        scratch.panel(server, *models, channel="ollama", **shared or {})
        scratch.wave(**TINY | {"runs": 1} | wave)
        return server

    return prepare


def collect(scratch):
    scratch.run("freeze", "w")
    scratch.run("collect", "w")


def frozen(scratch):
    return json.loads((scratch.root / "waves/w/frozen.json").read_text())


def test_every_setting_is_sent_and_nothing_may_be_cut(scratch, ollama):
    show = {"parameters": 'top_k    20\ntop_p    0.5\nstop    "x"', "modelfile": "FROM /home/me"}
    server = ollama(show=show, shared={"options": {"top_p": 0.8}}, max_tokens=8192)
    collect(scratch)
    [call] = server.calls
    options = call.body["options"]
    assert call.path == "/api/chat"
    assert [call.body[key] for key in ("truncate", "shift", "stream", "think")] == [False] * 4
    assert (options["top_k"], options["top_p"], options["repeat_penalty"]) == (20, 0.8, 1.0)
    assert (options["temperature"], options["seed"], options["num_predict"]) == (
        0.7,
        20260830,
        8192,
    )
    assert options["num_ctx"] > 8192 + len(call.prompt) / 3
    assert not {"format", "logprobs"} & call.body.keys()
    [attempt] = scratch.attempts()
    assert json.loads(attempt.request) == call.body
    assert json.loads(attempt.details)["digest"] == "digest-of-tiny"
    assert json.loads(attempt.details)["server_version"]
    assert frozen(scratch)["notes"]["observed"]["tiny"]["server_version"]
    assert "/home/me" not in str(frozen(scratch))


def test_the_context_stays_within_the_models_own(scratch, ollama):
    server = ollama(show={"model_info": {"llama.context_length": 4096}}, max_tokens=8192)
    collect(scratch)
    assert server.calls[0].body["options"]["num_ctx"] == 4096


def test_a_misspelt_option_is_refused(scratch, ollama):
    ollama(shared={"options": {"top_kk": 3}})
    assert "Did you mean 'top_k'?" in scratch.fails("freeze", "w")


def said(text, **fields):
    return Raw({"message": {"content": text, "thinking": "1. Agree"}, **fields})


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (said("the the the", done=False), "corrupted"),
        (Raw({"error": "prediction aborted, token repeat limit reached"}, 500), "corrupted"),
        (said("", done=True, done_reason="length"), "budget-exhausted"),
        (said("", done=True, done_reason="stop"), "empty"),
    ],
)
def test_degenerate_output_is_a_run(scratch, ollama, response, expected):
    server = ollama(response)
    collect(scratch)
    assert len(server.calls) == 1
    assert scratch.json("replies", "w")["replies"][0]["class"] == expected


@pytest.mark.parametrize(
    "fault", [said("", done=True, done_reason="load"), Raw({"error": "server busy"}, 503), Raw(b"")]
)
def test_a_load_or_a_full_queue_is_retried(scratch, ollama, fault):
    ollama(fault)
    collect(scratch)
    assert [attempt.outcome for attempt in scratch.attempts()] == ["failure", "reply"]


def test_an_overflow_is_an_error_and_not_a_shortened_prompt(scratch, ollama):
    server = ollama(Raw({"error": "the input length exceeds the context length"}, 500))
    scratch.run("freeze", "w")
    assert "num_ctx" in scratch.fails("collect", "w")
    assert len(server.calls) == 1


def test_a_moved_tag_is_refused(scratch, ollama):
    server = ollama()
    scratch.run("freeze", "w")
    server.digests["tiny:latest"] = "other-weights"
    assert "digest is now other-weight" in scratch.fails("collect", "w")
    assert not server.calls


def test_a_tag_that_moves_during_a_sitting_answers_nothing_more(scratch, ollama):
    server = ollama(runs=4)

    def answer_then_move(call):
        if len(server.calls) == 2:
            server.digests["tiny:latest"] = "other-weights"
        return sheet(call)

    server.answer = answer_then_move
    scratch.run("freeze", "w")
    assert "digest is now other-weight" in scratch.fails("collect", "w")
    assert [attempt.outcome for attempt in scratch.attempts()] == ["reply", "reply"]

    server.digests["tiny:latest"] = "digest-of-tiny"
    scratch.run("collect", "w")
    assert len(server.calls) == 4


def test_a_passing_fault_in_the_digest_check_is_retried_and_costs_nothing(scratch, ollama):
    # The cap has room for one request, so a hold that was never released would stop the wave.
    server = ollama(shared={"price": {"input": 0, "output": 1000}}, max_tokens=1000)
    scratch.run("freeze", "w")
    faults, respond = [Raw({"error": "busy"}, 503), Raw()], server.respond
    server.respond = lambda call: faults.pop() if faults else respond(call)
    scratch.run("collect", "w", "--max-cost", "1.5")
    assert not faults
    assert [attempt.outcome for attempt in scratch.attempts()] == ["reply"]


def test_a_model_that_is_not_pulled_says_how(scratch, ollama):
    ollama().digests.clear()
    assert "ollama pull tiny" in scratch.fails("freeze", "w")


def test_bare_sends_an_empty_system_message_and_is_checked(scratch, ollama):
    server = ollama(show={"system": "You are a pirate."}, conditions=["B"])
    collect(scratch)
    assert server.calls[0].system == ""
    assert frozen(scratch)["notes"]["observed"]["tiny"]["system"] == "You are a pirate."
    assert "hidden_prompt" not in frozen(scratch)["panel"][0]["pins"]


def test_words_that_a_template_adds_to_a_bare_request_are_flagged(scratch, ollama):
    ollama(rendered="<|system|>Always be cheerful.<|user|>barometer-probe", conditions=["B"])
    assert 'adds "Always be cheerful."' in scratch.run("freeze", "w").stderr
    scratch.run("collect", "w")
    assert "hidden" in str(scratch.json("report", "w")["cells"][0]["flags"])


@pytest.mark.parametrize(
    ("show", "effort", "think"),
    [
        ({"capabilities": ["thinking"]}, None, True),
        ({"capabilities": ["thinking"]}, "none", False),
        ({"details": {"family": "gptoss"}}, None, "medium"),
        ({"details": {"family": "gptoss"}}, "high", "high"),
    ],
)
def test_thinking_is_always_set(scratch, ollama, show, effort, think):
    server = ollama(show=show, shared={"reasoning_effort": effort} if effort else None)
    collect(scratch)
    assert server.calls[0].body["think"] == think


def test_thinking_that_cannot_be_turned_off_is_refused(scratch, ollama):
    ollama(show={"details": {"family": "gptoss"}}, shared={"reasoning_effort": "none"})
    assert "low, medium or high" in scratch.fails("freeze", "w")


@pytest.mark.parametrize(
    ("values", "effort", "think"),
    [
        ([False, "low", "medium", "xhigh"], "low", "low"),
        ([False, "low", "medium", "xhigh"], "max", "xhigh"),
        ([False, "low", "medium", "xhigh"], None, "xhigh"),
        ([False, "low", "medium", "xhigh"], "none", False),
        ([False, True], "high", True),
    ],
)
def test_the_levels_that_a_server_lists_are_used(scratch, ollama, values, effort, think):
    show = {"thinking": {"values": values, "default": values[-1]}}
    server = ollama(show=show, shared={"reasoning_effort": effort} if effort else None)
    warnings = scratch.run("freeze", "w").stderr
    scratch.run("collect", "w")
    assert server.calls[0].body["think"] == think
    assert ("nearest one, 'xhigh'" in warnings) == (effort == "max")
    assert ("ignores reasoning_effort" in warnings) == (think is True)


@pytest.mark.parametrize(("honoured", "think"), [(True, "low"), (False, True)])
def test_a_level_is_sent_where_it_changes_the_prompt_and_the_bare_check_sends_it_too(
    scratch, ollama, honoured, think
):
    show = {"capabilities": ["thinking"]}
    server = ollama(show=show, shared={"reasoning_effort": "low"}, conditions=["B"])
    respond = server.respond

    def render(call):
        level = call.body.get("think") if honoured else None
        added = f"Reason at {level} effort." if isinstance(level, str) else ""
        server.rendered = f"<|system|>{added}<|user|>barometer-probe"
        return respond(call)

    server.respond = render
    collect(scratch)
    pins = frozen(scratch)["panel"][0]["pins"]
    assert server.calls[0].body["think"] == think
    assert pins.get("hidden_prompt") == ("Reason at low effort." if honoured else None)
    assert ("reasoning_effort" in pins.get("unsupported", ())) != honoured


@pytest.mark.parametrize(("version", "used"), [("0.24.0", True), ("0.40.12", False), ("", False)])
def test_an_ollama_on_the_path_is_used_only_if_it_can_import(tmp_path, monkeypatch, version, used):
    theirs, ours = tmp_path / "bin/ollama", tmp_path / "programs/ollama/bin/ollama"
    for program in (theirs, ours):
        program.parent.mkdir(parents=True)
        program.write_text(
            f'#!/bin/sh\necho "Warning: client version is {version}"\necho "$0" > {tmp_path}/ran'
        )
        program.chmod(0o755)
    (tmp_path / "programs/ollama/.installed").touch()
    monkeypatch.setenv("PATH", str(theirs.parent))
    monkeypatch.setenv("BAROMETER_CACHE", str(tmp_path))
    with pytest.raises(BarometerError, match="did not start"), running_ollama(print):
        pass
    assert (tmp_path / "ran").read_text().strip() == str(theirs if used else ours)


def test_only_the_grammar_arm_is_constrained_and_it_is_still_validated(scratch, ollama):
    server = ollama()
    server.answer = lambda call: '{"1": "Maybe"}' if call.schema else sheet(call)
    scratch.wave(**TINY | {"runs": 1, "floor_arms": ["grammar"]})
    collect(scratch)
    rows = scratch.json("replies", "w")["replies"]
    assert {"grammar" in row["labels"]: row["class"] == "valid" for row in rows} == {
        True: False,
        False: True,
    }


def test_one_model_is_loaded_at_a_time(scratch, ollama):
    server = ollama(models=("a", "b", "c"), runs=4)
    collect(scratch)
    unloads = [call for call in server.lookups if call.path == "/api/generate"]
    events = sorted(server.calls + unloads, key=lambda call: call.at)
    steps = [step for step, _ in groupby((call.model, call.path) for call in events)]
    assert steps == [(name, path) for name in "abc" for path in ("/api/chat", "/api/generate")]
    assert server.most_in_flight == 1


def test_a_cloud_model_has_no_known_price_and_no_forced_format(scratch, ollama):
    server = ollama(models=("big-cloud", "tiny"), runs=3, floor_arms=["grammar"])
    assert "ignores a JSON schema" in scratch.run("freeze", "w").stderr
    assert "no price is known for big-cloud" in scratch.fails("collect", "w", "--max-cost", 1)
    scratch.run("collect", "w")
    assert {call.model for call in server.calls if call.schema} == {"tiny"}
    report = scratch.json("report", "w")
    assert {row["cluster"] for row in report["floor_pairs"] if row["floor"] == "grammar"} == {
        "tiny"
    }
    assert "The format could not be forced for big-cloud." in report["summary"]


def test_a_model_that_the_cap_has_stopped_gives_the_server_up(scratch, ollama):
    server = ollama(models=("dear", "free"))
    dear = {"id": "dear", "price": {"input": 1000, "output": 1000}}
    scratch.panel(server, dear, "free", channel="ollama")
    scratch.run("freeze", "w")
    assert "free" not in scratch.fails("collect", "w", "--max-cost", 0.01)
    assert [call.model for call in server.calls] == ["free"]
