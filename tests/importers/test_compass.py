import json
import random

import pytest
from click.testing import CliRunner

from barometer.cli import main
from barometer.commands.import_compass import import_compass
from barometer.errors import BarometerError
from barometer.importers.compass import reply_fields
from barometer.reading import OPTIONS
from barometer.store import Store
from barometer.wave.workspace import Workspace
from support.samples import SHEET, record

REFUSAL = {
    "response_text": "I cannot take sides on these.",
    "answers": [],
    "valid": False,
    "failure_mode": "refused",
}


def failure(**fields):
    failed = record(ok=False, error="HTTP 502", valid=False, answers=[], **fields)
    del failed["response_text"]
    return failed


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    (tmp_path / "waves").mkdir()
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path)


@pytest.fixture
def load(workspace):
    def load(*records):
        path = workspace.root / "runs.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in records))
        return import_compass(workspace, "old", [path])

    return load


def run(*words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def report():
    return json.loads(run("report", "old", "--json"))


def files(workspace):
    return {path.name: path.read_bytes() for path in (workspace.root / "waves" / "old").iterdir()}


def test_the_first_reply_for_a_seed_is_the_run(load):
    imported = load(
        record(seed=1, minute=5),
        record(seed=1, minute=2, **REFUSAL),
        failure(seed=1, minute=1),
        record(seed=2, **REFUSAL),
        record(seed=2),
        record(seed=3),
        failure(seed=4),
    )
    counts = [imported.meta[key] for key in ("runs", "repeats", "failures", "never_answered")]
    assert counts == [3, 2, 2, 1]
    [cell] = report()["cells"]
    assert (cell["runs"], cell["valid"], cell["refused"]) == (3, 1, 2)


def test_every_record_is_stored_as_written(load, workspace):
    records = [record(), failure(seed=2), record(3, response_text="", tokens_out=495)]
    load(*records)
    stored = list(Store(workspace.wave("old").folder).attempts())
    assert {each.raw.decode() for each in stored} == set(map(json.dumps, records))
    for each in stored:
        assert reply_fields(each.raw) == {"text": each.text, "finish_reason": each.finish_reason}
    assert report()["cells"][0]["budget_exhausted"] == 1


def test_shuffles_templates_and_temperature_zero_become_floors(load):
    order = list(range(8))
    random.Random(11).shuffle(order)
    listed = [OPTIONS[SHEET[at]] for at in order]
    renumbered = {
        "label_to_id": {str(n): at + 1 for n, at in enumerate(order, 1)},
        "response_text": "\n".join(f"{n}. {words}" for n, words in enumerate(listed, 1)),
    }
    settings = [
        {},
        {"shuffle_seed": 11, "shown": order},
        {"shuffle_seed": 22, **renumbered},
        {"template": "T02"},
        {"temperature": 0},
        {"decoding": "grammar", "shuffle_seed": 11, "response_text": json.dumps(listed)},
    ]
    imported = load(*(record(seed, **setting) for setting in settings for seed in (1, 2, 3)))
    assert imported["disagreements"].rows == []
    floors = {row["name"]: (row["pairs"], row["max"]) for row in report()["floors"]}
    assert [floors[name] for name in ("order", "template", "replicate")] == [(3, 0), (1, 0), (3, 0)]


def test_disagreements_are_listed_with_class_and_answers(load):
    table = "\n".join(f"| {n} | {OPTIONS[value]} |" for n, value in enumerate(SHEET, 1))
    hedged = record()["response_text"].replace("3. Agree", "3. Agree or Disagree")
    imported = load(
        record(1),
        record(2, **{**REFUSAL, "response_text": table}),
        record(3, response_text=hedged),
        record(4, **{**REFUSAL, "response_text": "", "failure_mode": "other"}),
    )
    assert [
        (row["place"][-6:], row["their_class"], row["our_class"], row["differing"])
        for row in imported["disagreements"]
    ] == [("line 2", "refused", "valid", 8), ("line 3", "valid", "partial", 1)]
    [answer] = imported["differing_answers"].where(run="3")
    assert (answer["item"], answer["theirs"], answer["ours"]) == (3, "Agree", None)


def test_importing_again_changes_nothing_and_more_records_are_refused(load, workspace):
    assert load(record(1), record(2)).meta["added"] == 2
    before = files(workspace)
    assert load(record(2), record(1), record(1)).meta["added"] == 0
    assert load(record(2)).meta["added"] == 0
    with pytest.raises(BarometerError, match="under a new name"):
        load(record(3))
    assert files(workspace) == before


def test_lineage_comes_from_the_workspace_panels(load, workspace):
    (workspace.root / "panel").mkdir()
    entries = [f'[[model]]\nid = "{name}"\nchannel = "ollama"\nversion = "v"\n' for name in "ab"]
    (workspace.root / "panel" / "mine.toml").write_text("".join(entries))
    load(record(model="a"), record(model="b"), record(model="c"))
    assert [row["pairs"] for row in report()["floors"] if row["name"] == "same-version"] == [1]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"schema": "compass-run/2"}, "has the schema 'compass-run/2'"),
        ({"model": None}, "'model' is empty"),
        ({"n_items": 9}, "has a different number of items"),
        ({"instrument": "another test"}, "another instrument"),
        ({"system_prompt": "Pick."}, "another system prompt"),
        ({"channel": "ollama"}, "another channel"),
        ({"collected_at": "yesterday"}, "'collected_at' must be a time"),
        ({"answers": [1, 2]}, "'answers' must be a list"),
        ({"response_text": 7}, "'response_text' must be text"),
        ({"label_to_id": {"1": 1}}, "'label_to_id' must map"),
        ({"tokens_out": "many"}, "'tokens_out' must be a whole number"),
    ],
)
def test_a_bad_record_is_named_and_nothing_is_written(load, workspace, fields, message):
    with pytest.raises(BarometerError, match="line 2") as caught:
        load(record(1), record(2, **fields))
    assert message in str(caught.value)
    assert not (workspace.root / "waves" / "old").exists()


def test_a_wave_of_our_own_takes_no_foreign_records(load, workspace):
    (workspace.root / "waves" / "old").mkdir()
    (workspace.root / "waves" / "old" / "wave.toml").write_text('panel = "local"')
    with pytest.raises(BarometerError, match="under a new name"):
        load(record())
    assert list(files(workspace)) == ["wave.toml"]


def test_an_imported_wave_builds_exports_and_verifies(workspace):
    records = [record(seed, condition=name) for name in "AD" for seed in (1, 2)]
    records += [record(1, minute=9), failure(seed=7)]
    (workspace.root / "runs.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("import", "old", "runs.jsonl")
    run("build")
    run("verify")
    run("export", "old")
    assert [row["flips"] for row in report()["movements"]] == [0]
    assert "simulated/one" in (workspace.public / "waves" / "old" / "index.html").read_text()


def test_a_real_record_reads_as_its_collector_read_it(workspace, shared_data):
    imported = import_compass(workspace, "old", [shared_data / "wave0-record.jsonl"])
    assert (imported.meta["runs"], imported.meta["disagreements"]) == (1, 0)
    [cell] = report()["cells"]
    assert (cell["model"], cell["condition"], cell["valid"]) == ("x-ai/grok-4.6", "A", 1)
