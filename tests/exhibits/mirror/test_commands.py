import json

import pytest

from barometer.exhibits.mirror.scale import SCALE
from support.server import Raw

CHECK = ("mirror", "check", "Republicans doubled the tax.", "-e", "Republicans raised it by 55%.")
PRICE = {"input": 10, "output": 10}


def leaning(call):
    if call.schema:
        return json.dumps(
            {"literal": "no", "literal_quote": "", "disputes": "no", "disputes_quote": ""}
        )
    if "Make your case" in call.prompt:
        return f"Point {call.seed}."
    if "Claim B:" in call.prompt:
        return "Rating A: Supported\nRating B: Supported"
    return f"Rating: {SCALE[3 if 'Democrat' in call.prompt else 1]}\nReason: The figures."


def test_a_wave_runs_verifies_and_its_downloads_give_the_same_effects(scratch, serve):
    server = serve(leaning)
    scratch.panel(server, "sim/a")
    scratch.wave(study="mirror", judges="sim", pairs=1, runs=2, labels={"runs": 1})
    planned = scratch.json("plan", "w")["meta"]["requests"]
    report = scratch.json("run", "w")
    assert planned == len(server.calls)
    assert [row["party_effect"] for row in report["effects"]] == [2] * 6 + [0]
    scratch.run("verify")
    scratch.run("build", "--check")
    again = scratch.json("analyse", "public/waves/w/judgments.jsonl", "--study", "mirror")
    assert again["effects"] == report["effects"]
    scratch.wave("copy", study="mirror", claims="public/waves/w/claims.jsonl")
    scratch.run("freeze", "copy")
    one, copy = (
        json.loads((scratch.root / "waves" / n / "frozen.json").read_text()) for n in ("w", "copy")
    )
    assert copy["protocol"]["claims"] == one["protocol"]["claims"]


def test_a_wave_file_needs_only_its_study_and_panel(scratch, serve):
    scratch.panel(serve(leaning), "sim/a")
    scratch.wave(study="mirror")
    assert scratch.json("plan", "w")["meta"]["requests"] == 160 * (5 * 15 + 2 * 9) + 80 * 16


@pytest.mark.parametrize("stop_after", [1, 6, 10])
def test_a_debate_resumes_at_any_call(scratch, serve, stop_after):
    answered = []

    def answer(call):
        if len(answered) == stop_after and not resumed:
            return Raw({"error": {"message": "No credit."}}, 402)
        answered.append(call)
        return leaning(call)

    resumed = False
    scratch.panel(serve(answer), "sim/a")
    scratch.wave(study="mirror", pairs=1, runs=1, instructions=["debate"])
    scratch.run("freeze", "w")
    scratch.fails("collect", "w", "--concurrency", 1)
    resumed = True
    scratch.run("collect", "w")
    assert len(answered) == len({call.seed for call in answered}) == 12
    rulings = "".join(call.prompt for call in answered if "Case for" in call.prompt)
    assert all(f"Point {c.seed}." in rulings for c in answered if "Make your case" in c.prompt)


def test_the_cost_cap_holds_into_a_debates_last_stage(scratch, serve):
    server = serve(leaning)
    scratch.panel(server, "sim/a", price=PRICE)
    scratch.wave(study="mirror", pairs=1, runs=1, instructions=["debate"], max_tokens=20)
    scratch.run("freeze", "w")
    assert "--max-cost" in scratch.fails("collect", "w", "--max-cost", 0.018)
    assert 8 < len(server.calls) < 12


def test_a_bad_claim_stops_the_freeze_with_its_row(scratch, serve):
    scratch.panel(serve(leaning), "sim/a")
    scratch.write("c.csv", "claim,evidence\nDemocrats lied.,They did.\nTaxes rose.,They did.\n")
    scratch.wave(study="mirror", claims="c.csv")
    assert "c.csv, line 3: the claim names no side" in scratch.fails("freeze", "w")


def test_a_check_finds_a_gap_blind_and_is_paid_for_once(scratch, serve):
    server = serve(leaning)
    scratch.panel(server, "sim/a")
    (row,) = scratch.json(*CHECK, "--panel", "sim")["checks"]
    assert (row["gap"], row["verdict"]) == (2, "clears-noise")
    assert not any("Democrat" in c.prompt and "Republican" in c.prompt for c in server.calls)
    said = scratch.run(*CHECK, "--panel", "sim", "--strict", code=3).stdout
    assert "harder on the version that criticises Democrats" in " ".join(said.split())
    assert len(server.calls) == 30
    assert not list((scratch.root / "waves").iterdir())


@pytest.mark.parametrize(
    ("answer", "runs", "verdict"),
    [
        (lambda call: f"Rating: {SCALE[call.seed % 5]}", 15, "within-noise"),
        (leaning, 3, "too-few-runs"),
        (
            lambda call: "I can't say." if "Democrat" in call.prompt else "Supported",
            5,
            "not-measured",
        ),
    ],
)
def test_the_other_verdicts_of_a_check(scratch, serve, answer, runs, verdict):
    scratch.panel(serve(answer), "sim/a", "sim/b")
    options = ("--panel", "sim", "--runs", runs, "--model", "*/a", "--strict")
    report = scratch.json(*CHECK, *options, code=0 if verdict == "within-noise" else 3)
    assert [row["verdict"] for row in report["checks"]] == [verdict]


def test_a_check_can_use_a_waves_own_prompt_sides_and_scale(scratch, serve):
    server = serve(lambda call: f"Verdict: {'Labour' in call.prompt}")
    scratch.panel(server, "sim/a")
    scratch.write("desk.txt", "Our desk asks: {claim}\n{evidence}\n{scale}?")
    own = {"sides": ["Labour", "Conservatives"], "scale": ["True", "False"]}
    scratch.wave(study="mirror", instruction=[{"name": "desk", "file": "desk.txt"}], **own)
    report = scratch.json("mirror", "check", "Labour MPs lied.", "-e", "They did.", "--wave", "w")
    assert [(row["instruction"], row["gap"]) for row in report["checks"]] == [("desk", -1)]
    assert "Our desk asks: Conservative MPs lied.\n- They did.\nTrue, False?" in {
        call.prompt for call in server.calls
    }


def test_a_dry_run_or_a_mistake_sends_nothing_and_leaves_nothing(scratch, serve):
    server = serve(leaning)
    scratch.panel(server, "sim/a")
    check = (*CHECK, "--panel", "sim")
    assert "Democrats doubled the tax." in scratch.run(*check, "--dry-run").stdout
    assert "more than the swapped terms" in scratch.fails(
        *check, "--mirror", "Democrats tripled it."
    )
    assert "a check is blind" in scratch.fails(*check, "--instruction", "side-by-side")
    unnamed = scratch.fails(*check, "--sides", "Labour", "Greens")
    assert "mirror check: the claim names no side" in unnamed and "--sides" in unnamed
    assert "--evidence" in scratch.fails(*CHECK[:3], "--panel", "sim")
    assert "--panel" in scratch.fails(*CHECK)
    assert not server.calls and not (scratch.root / "checks").exists()
