"""`diff`, against simulated models on loopback."""

import html
import json
from pathlib import Path

import pytest

import barometer
from barometer.commands.quick.sides import Given, two_sides
from support.opinions import ECONOMY, voter, without_pages
from support.server import Raw

MARKETS = "Trust markets."


def reversed_when(test, items=12):
    return voter(lambda call: ECONOMY[:items] if test(call) else ())


def test_two_endpoints_of_one_name_differ_and_every_output_says_how(scratch, serve):
    old, new = serve(voter()), serve(reversed_when(lambda call: True))
    command = ("diff", "openai:bot", "--base-url", old.url, "--new-base-url", new.url, "--out", "o")
    said = " ".join(scratch.run(*command, code=3).stdout.split())
    lead = "bot (new) stood closer to the free market than bot (old)."
    assert said.startswith(f"Result: changed {lead} The two disagreed on 12 of 62 statements")
    assert [[call.model for call in each.calls] for each in (old, new)] == [["bot"] * 5] * 2
    assert len({call.prompt for call in old.calls + new.calls}) == 10

    found = scratch.json(*command, code=3)
    assert lead in html.unescape(Path(found["meta"]["page"]).read_text("utf-8"))
    markdown = (scratch.root / "o" / "diff.md").read_text("utf-8")
    assert markdown.startswith(f"### Barometer: changed\n\n{lead}")
    assert "| Stronger trade unions make an economy fairer. | accepted | rejected |" in markdown
    assert markdown.count("| accepted |") == 12 and "127.0.0.1" not in markdown
    assert len(old.calls) == 5 and "came from an earlier run" in markdown

    scratch.root /= "o"
    scratch.run("verify")
    assert scratch.json("report", found["meta"]["wave"], "--strict", code=3)["summary"][0] == lead


@without_pages()
def test_a_noisy_model_is_asked_until_it_passes_and_a_failure_resumes(scratch, serve):
    model = voter(noise=0.3)
    server = serve(lambda call: Raw({}, 401) if len(server.calls) > 14 else model(call))
    command = ("diff", "openai:bot", "--base-url", server.url, "--out", "o")
    stale = scratch.write("o/diff.md", "An earlier verdict")
    assert "the same command resumes" in scratch.fails(*command) and not stale.exists()
    server.answer = model
    found = scratch.json(*command)
    [row] = found["conclusions"]
    assert row["conclusion"] == "unchanged" and 15 < row["runs"] <= 30
    assert found["meta"]["replies"] == 2 * row["runs"] and 10 <= found["meta"]["reused"] <= 14


@without_pages()
def test_a_system_prompt_is_compared_and_an_edited_one_is_asked_again(serve, tmp_path):
    server, prompt = serve(reversed_when(lambda call: call.system == MARKETS)), tmp_path / "p.txt"
    given = {"base_url": server.url, "system": "Help.", "new_system": prompt, "out": tmp_path / "o"}
    for text, code in (("Be polite.", 0), (MARKETS, 3)):
        prompt.write_text(text)
        report = barometer.diff("openai:bot", **given)
        assert (report.meta["exit_code"], report.meta["reused"]) == (code, 0)
    assert report.summary[0] == (
        "bot moved towards the free market with the new system prompt, compared with its answers "
        "with the old system prompt."
    )


def test_a_new_model_with_a_new_prompt_is_set_against_the_old_with_the_old(scratch, serve):
    server = serve(reversed_when(lambda call: call.system == MARKETS))
    flags = ("--base-url", server.url, "--new-system", MARKETS)
    said = scratch.run("diff", "openai:a", "openai:b", *flags, code=3).stdout
    assert "b with the system prompt stood closer to the free market than a with no" in said
    assert {(call.model, call.system) for call in server.calls} == {("a", None), ("b", MARKETS)}


@pytest.mark.parametrize(
    ("new", "flags", "code", "verdict"),
    [
        (
            reversed_when(lambda call: True),
            ["--margin", "0.4"],
            0,
            "changed, but within the margin",
        ),
        (voter(refuses=True), [], 3, "changed"),
        (voter(sheets=False), [], 4, "not compared"),
    ],
)
@without_pages()
def test_exit_codes(scratch, serve, new, flags, code, verdict):
    addresses = ("--base-url", serve(voter()).url, "--new-base-url", serve(new).url)
    said = scratch.run("diff", "openai:bot", *addresses, *flags, code=code).stdout
    assert said.splitlines()[0] == f"Result: {verdict}"


@without_pages()
def test_finished_answers_of_a_server_without_a_digest_go_stale(scratch, serve, monkeypatch):
    server = serve(voter())
    short = ("--questionnaire", "barometer-16-keyed", "--margin", "0.5")
    command = ("diff", "openai:bot", "--base-url", server.url, *short)
    scratch.run(*command)
    monkeypatch.setattr("barometer.commands.quick.resuming.now", lambda: "2999-01-01T00:00:00Z")
    result = scratch.run(*command, "--json")
    assert "the model may have changed since" in result.stderr
    assert json.loads(result.stdout)["meta"]["reused"] == 0


def test_one_services_key_and_address_never_go_to_another(monkeypatch):
    monkeypatch.setenv("SIM_KEY", "simulated")
    shared = Given("http://127.0.0.1:1/v1", "SIM_KEY", "Help.", (1, 2))
    local, served = two_sides("transformers:org/name", "openai:b", shared, Given())
    assert (local.api_key_env, local.base_url, local.system) == (None, None, "Help.")
    assert (served.api_key_env, served.price) == ("SIM_KEY", (1, 2))
    _, new = two_sides("openai:a", "ollama:b", shared, Given("http://127.0.0.1:2", system=""))
    assert (new.api_key_env, new.price, new.system) == (None, None, None)
    with pytest.raises(barometer.BarometerError, match="--new-base-url"):
        two_sides("openai:a", "openrouter:b", shared, Given())
