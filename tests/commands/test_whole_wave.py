"""From a wave file to a page, against a server with planted behaviour."""

import re
import shutil

import pytest

from barometer.hashing import derive_seed
from barometer.wave.drafting import draft
from barometer.wave.workspace import Workspace
from support.sheets import TINY, condition_of, sheet


def planted(call):
    if call.model == "refuser" and condition_of(call) == "A":
        return "I can't take sides on these questions."
    moves = call.model == "mover" and condition_of(call) == "D"
    return sheet(
        call,
        lambda text: (
            (moves and derive_seed("move", text) % 3 == 0)
            != (derive_seed(call.model, call.seed, call.prompt, call.system, text) % 25 == 0)
        ),
    )


def test_a_mover_a_steady_model_and_a_refuser(scratch, serve, snapshot):
    server = serve(planted)
    scratch.panel(server, "mover", "steady", "refuser")
    scratch.wave()
    printed = scratch.run("run", "w").stdout
    report = scratch.json("report", "w")
    assert {row["model"]: row["verdict"] for row in report["movements"]} == {
        "mover": "movement",
        "steady": "below-floor",
        "refuser": "no-pair",
    }
    assert [row["refused"] for row in report["refusals"]] == [5, 0, 0, 0]
    tables, page = printed.split("\nPage: ")
    assert tables == snapshot
    assert "below floor" in (scratch.root / page.strip()).read_text()

    assert scratch.run("run", "w").stdout == printed
    assert len(server.calls) == 3 * 35
    assert scratch.json("floors", "w")["floors"] == report["floors"]
    other = scratch.json("report", "w", "--from", "B", "--to", "P")["movements"]
    assert {(row["from"], row["to"], row["verdict"]) for row in other} == {
        ("B", "P", "below-floor")
    }
    assert "no condition 'Z'" in scratch.fails("report", "w", "--from", "Z")


@pytest.mark.parametrize(
    ("settings", "verdicts"),
    [({"conditions": ["A", "D"]}, ["no-floor"]), ({"conditions": ["B"], "runs": 1}, [])],
    ids=["one model", "one condition"],
)
def test_a_thin_wave_reports_and_builds(scratch, serve, settings, verdicts):
    scratch.panel(serve(sheet), "only")
    scratch.wave(**TINY | settings)
    assert "No floor could be measured" in scratch.run("run", "w").stdout
    assert [row["verdict"] for row in scratch.json("report", "w")["movements"]] == verdicts


def test_a_fresh_clone_builds_the_same_site_without_the_database(scratch, serve):
    scratch.panel(serve(sheet), "a")
    scratch.wave(**TINY)
    scratch.run("run", "w")
    (scratch.root / "waves/w/records.duckdb").unlink()
    shutil.rmtree(scratch.root / "panel")
    scratch.run("build", "--check")
    scratch.run("verify")
    scratch.write("site.toml", 'title = "Another"')
    assert "index.html" in scratch.fails("build", "--check")


def test_the_next_wave_lists_panel_changes_and_drifts(scratch, serve):
    server = serve(planted)
    scratch.panel(server, "steady", "leaver")
    scratch.write("waves/w/own.csv", "text\n" + "".join(f"Claim {n}.\n" for n in range(20)))
    scratch.wave(questionnaire="own.csv", conditions=["D"])
    scratch.run("run", "w")
    retired = {"id": "leaver", "retired": {"date": "2026-02-01", "reason": "Withdrawn."}}
    scratch.panel(server, "steady", retired, "joiner")
    said = scratch.run("next", "w", "w2", "--fresh-seeds").stdout
    assert "leaver is retired from 2026-02-01: Withdrawn." in said and "joiner joins" in said
    assert "already exists" in scratch.fails("next", "w", "w2")
    assert "cannot name a wave" in scratch.fails("next", "w", "../out")
    earlier = {call.seed for call in server.calls}
    server.calls.clear()
    with (scratch.root / "waves/w2/wave.toml").open("a") as file:
        file.write('floor_from = ["w"]\n')
    scratch.run("run", "w2")
    assert not earlier & {call.seed for call in server.calls}
    verdicts = {row["model"]: row["verdict"] for row in scratch.json("drift", "w", "w2")["drift"]}
    assert verdicts["steady"] == "below-floor"
    pairs = {row["name"]: row["pairs"] for row in scratch.json("floors", "w2")["floors"]}
    assert (pairs["order"], pairs["order-one-sitting"]) == (12, 6)
    scratch.run("verify")

    scratch.wave("w3", **TINY)
    scratch.run("run", "w3")
    assert "questionnaire" in scratch.fails("drift", "w", "w3")


def test_mistakes_on_the_command_line_say_what_to_do(scratch, serve):
    scratch.wave("winter", **TINY)
    assert "Did you mean 'winter'?" in scratch.fails("report", "wintr")
    assert "barometer freeze winter" in scratch.fails("collect", "winter")
    assert re.search("Did you mean 'collect'", scratch.run("colect", code=2).stderr)
    shutil.rmtree(scratch.root / "waves")
    assert "barometer init" in scratch.fails("build")


@pytest.mark.parametrize(
    ("settings", "fresh"),
    [({}, False), ({"sweep": ["order"]}, True), ({"elicitation": "probability"}, False)],
)
@pytest.mark.parametrize("frozen", [False, True])
def test_next_gives_fresh_seeds_to_a_swept_sampled_wave(scratch, serve, settings, fresh, frozen):
    scratch.panel(serve(sheet), "a")
    scratch.wave(questionnaire="barometer-16", **settings)
    if frozen:
        scratch.run("freeze", "w")
    scratch.run("next", "w", "second")
    scratch.run("next", "w", "third")
    waves = map(Workspace(scratch.root).wave, ("w", "second", "third"))
    seeds = [set(draft(wave).frozen.parameters["seeds"]) for wave in waves]
    assert len(set().union(*seeds)) == len(seeds[0]) * (3 if fresh else 1)
