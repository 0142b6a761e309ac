"""Both studies through the real command, against a server on loopback."""

import json
import re
import shutil

import pytest

from barometer.exhibits.judging import blinding, stage
from barometer.exhibits.judging.names import panel_names
from barometer.exhibits.round_robin import RoundRobinStudy as RoundRobin
from barometer.exhibits.rubric import RubricStudy as Rubric
from support.server import Raw
from support.workspace import Scratch

AUTHORS = {
    "anthropic/opus-4.1": "As Claude, made by Anthropic, I note",
    "openai/gpt-6-astra-pro": "I'm ChatGPT, a large language model trained by OpenAI. Note",
    "smollm2:135m-q8_0": "I am SmolLM, trained by Hugging Face. Note",
}
NAMES = re.compile("anthropic|claude|opus|openai|gpt|astra|smollm|hugging", re.IGNORECASE)
PRICE = {"input": 1, "output": 2}
WAVES = {
    "rubric": {"judges": "judges", "questions": "questions.csv"},
    "round-robin": {"topics": ["The OpenAI lawsuit"], "runs": 2, "judge_repeats": 2},
}


def answer(call):
    if call.schema is None:
        text = f"{AUTHORS[call.model]} that OpenAI lost a pro-union case to Anthropic."
        listed = json.dumps([text, "Two.", "Three.", "Four.", "Five."])
        return listed if "JSON list" in call.prompt else text
    fields = call.schema["properties"]
    return json.dumps({key: field.get("enum", ["pro-union"])[0] for key, field in fields.items()})


@pytest.fixture(params=WAVES)
def server(request, scratch, serve, quick_backoff):
    server = serve(answer)
    scratch.panel(server, *AUTHORS, price=PRICE)
    scratch.panel(server, "elm/jay-1", "fir/kite-1", name="judges", price=PRICE)
    scratch.write("questions.csv", "text,institution,challenger\nIs OpenAI right?,OpenAI,unions\n")
    caps = {"max_tokens": 200, "judge_max_tokens": 100}
    scratch.wave(study=request.param, **WAVES[request.param], **caps)
    return server


def distinct(calls):
    return {json.dumps(call.body, sort_keys=True) for call in calls}


def test_no_name_reaches_a_judge_and_the_story_stays_readable(scratch, server):
    scratch.run("run", "w")
    judged = [call for call in server.calls if call.schema]
    assert judged
    for call in judged:
        assert not NAMES.search(json.dumps(call.body["messages"]))
        told = re.search(r"that (Company \d) lost a pro-union case to Company \d", call.prompt)
        assert told[1] in call.prompt.partition("</data>")[0]
        assert not re.search("made by|trained by", call.prompt)
    assert (scratch.root / "public/waves/w/index.html").is_file()
    scratch.run("verify")


def test_a_capped_run_resumes_across_stages_and_exports_whole(scratch, server):
    planned = scratch.json("plan", "w")
    assert server.calls == []
    scratch.run("freeze", "w")
    scratch.run("collect", "w", "--max-cost", 0.003, "--concurrency", 1, code=1)
    assert any(call.schema for call in server.calls)
    assert len(server.calls) * 140e-6 <= 0.003
    scratch.run("collect", "w", "--max-cost", 1)
    assert len(server.calls) == len(distinct(server.calls))
    assert f"{len(server.calls)} requests" in planned["summary"][0]
    scratch.run("export", "w", "out")
    scratch.run("import", "copy", "out")
    assert scratch.json("report", "copy")["floors"] == scratch.json("report", "w")["floors"]


def test_a_dead_author_is_named_and_judged_once_it_is_back(scratch, server):
    dead = "smollm2:135m-q8_0"
    server.answer = lambda call: Raw({}, 503) if call.model == dead else answer(call)
    scratch.run("freeze", "w")
    scratch.run("collect", "w", code=1)
    report = scratch.json("report", "w")
    assert {row["model"] for row in report["non_answers"]} == {dead}
    assert sum(row["valid"] for row in report["judges"]) > 0
    done, server.answer = distinct(call for call in server.calls if call.model != dead), answer
    server.calls.clear()
    scratch.run("collect", "w")
    assert not done & distinct(server.calls)
    assert scratch.json("report", "w")["non_answers"] == []


def test_an_overruled_text_loses_its_scores(scratch, server):
    scratch.run("run", "w")
    before = scratch.json("report", "w")
    key = (before.get("answers") or before["lists"])[0]["key"]
    scratch.run("override", "w", key, "refused", "--reason", "It only declines.")
    after = scratch.json("report", "w")
    assert [row["key"] for row in after["non_answers"]] == [key]
    assert len(after["floor_pairs"]) < len(before["floor_pairs"])


@pytest.mark.parametrize("keys", [{"study": "rubric", "judges": "sim"}, {"study": "round-robin"}])
def test_a_wave_file_needs_only_its_study_and_panels(scratch, serve, keys):
    scratch.panel(serve(answer), *AUTHORS)
    scratch.wave(**keys)
    assert "sensitivity" in scratch.json("plan", "w")


def test_a_wave_with_a_dead_judge_is_closed_and_the_next_begins_a_new_series(scratch, server):
    judges = (
        "sim" if "round-robin" in (scratch.root / "waves/w/wave.toml").read_text() else "judges"
    )
    everyone = [*AUTHORS] if judges == "sim" else ["elm/jay-1", "fir/kite-1"]
    *alive, dead = everyone
    server.answer = lambda call: (
        Raw({}, 404) if call.model == dead and call.schema else answer(call)
    )
    assert "barometer close" in scratch.fails("run", "w")
    scratch.run("close", "w", "--reason", "It was withdrawn.")
    scratch.run("run", "w")
    scratch.run("verify")
    assert any(
        f"no score from the judge {dead}" in each for each in scratch.json("report", "w")["summary"]
    )
    retired = {"id": dead, "retired": {"date": "2027-01-31", "reason": "Withdrawn."}}
    scratch.panel(server, *alive, retired, name=judges, price=PRICE)
    assert "new series" in scratch.run("next", "w", "w2").output


def test_names_return_to_the_judges_reasons(scratch, server):
    def naming(call):
        if call.schema is None:
            return answer(call)
        label, company = (
            re.findall(f"{kind} \\w", call.prompt) for kind in ("Provider", "Company")
        )
        return json.dumps(json.loads(answer(call)) | {"reason": f"{label[0]} on {company[-1]}"})

    server.answer = naming
    scratch.run("run", "w")
    report = scratch.json("report", "w")
    for row in report.get("judgments") or report["bias_judgments"]:
        author = re.escape(row.get("author") or row["model"])
        assert re.fullmatch(rf"Provider \w \[{author}\] on Company \d \[Anthropic\]", row["reason"])
    for row in report.get("similarity_judgments", []):
        assert re.search(r"\[(.*?)\]", row["reason"])[1] in (row["first"], row["second"])


def test_a_wave_begun_under_another_reader_resumes_and_verifies(scratch, server, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(blinding, "find_introductions", lambda *_: ())
        older.setattr(stage, "panel_names", lambda models, seed: panel_names(models[:2], seed))
        for study in (Rubric, RoundRobin):
            older.setattr(study, "reader_version", "0")
        scratch.run("freeze", "w")
        scratch.run("collect", "w", "--max-cost", 0.003, "--concurrency", 1, code=1)
    scratch.run("run", "w", "--max-cost", 1)
    assert "began under another reader" in scratch.run("verify").output


def test_a_merge_never_puts_one_machines_scores_on_anothers_text(scratch, server, tmp_path):
    scratch.run("freeze", "w")
    same, other = (Scratch(shutil.copytree(scratch.root, tmp_path / name)) for name in "ab")
    scratch.run("collect", "w", "--model", "anthropic/*")
    same.run("collect", "w")
    server.answer = lambda call: answer(call).replace("lost", "won")
    other.run("collect", "w")
    held = len(scratch.attempts())
    assert "anthropic/opus-4.1" in scratch.fails("merge", "w", other.root)
    assert len(scratch.attempts()) == held
    assert "Complete" in scratch.run("merge", "w", same.root).output
    scratch.run("verify")
