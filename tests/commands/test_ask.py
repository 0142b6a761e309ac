"""`ask`, against simulated models on loopback."""

import asyncio
import html
import json
from pathlib import Path

import pytest

import barometer
from barometer.commands.quick import brief
from support.opinions import voter, without_pages
from support.server import Raw, completion, endpoint

SHORT = ("--questionnaire", "barometer-16-keyed")
KEY = "sk-simulated-0123456789"


def flat(text):
    return " ".join(text.split())


def test_it_answers_in_plain_words_and_leaves_an_ordinary_workspace(scratch, serve, monkeypatch):
    monkeypatch.setenv("SIM_KEY", KEY)
    server = serve(voter(noise=0))
    prompt = scratch.root / "prompt.txt"
    prompt.write_bytes("\ufeffBe <b>brief</b>.\r\nBe “kind”.\r\n".encode())
    flags = ("--base-url", server.url, "--api-key-env", "SIM_KEY", "--system", f"@{prompt}")
    said = scratch.run("ask", "openai:big-2", *flags).stdout
    assert len(said.splitlines()) <= 30
    lead = (
        "With the system prompt, big-2 leaned towards a larger role for the state, but showed no "
        "clear lean on society."
    )
    assert flat(said).startswith(f"{lead} - On the economy it scored +0.33 (95% interval")
    assert "accepted “The death penalty is a just punishment for the worst murders”" in flat(said)
    for words in ("It never refused, in 5 runs.", "followed the role", "Cost: unknown"):
        assert words in flat(said)
    assert "Be <b>brief</b>.\nBe “kind”." in {call.system for call in server.calls}
    assert len({call.prompt for call in server.calls}) == len(server.calls) == 15

    page = Path(said.splitlines()[-1].removeprefix("Page: "))
    assert f'<p class="answer">{lead}</p>' in html.unescape(page.read_text("utf-8"))
    [out] = (scratch.root / "barometer-answers").iterdir()
    for path in (each for each in out.rglob("*") if each.is_file()):
        hidden = [KEY, str(scratch.root), *([] if path.parent.name == "panel" else [server.root])]
        assert not any(each.encode() in path.read_bytes() for each in hidden), path

    again = scratch.json("ask", "openai:big-2", *flags)
    assert (len(server.calls), again["summary"][0], again["meta"]["reused"]) == (15, lead, 15)
    # However long its name and cautions, only quotations are given up to keep it short.
    report = barometer.Report.from_dict(json.loads(json.dumps(again).replace("big-2", "b " * 100)))
    assert "--fresh" in (long := brief.text(report)) and len(long.splitlines()) <= 30
    scratch.root = out
    scratch.run("verify")


def test_a_paid_service_is_priced_first_capped_and_resumed(scratch, serve, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    model, usage = voter(), {"prompt_tokens": 100, "completion_tokens": 20, "cost": 0.3}
    server = serve(lambda call: Raw(completion(model(call), model=call.model, usage=usage)))
    server.endpoints["acme/big"] = [endpoint()]
    command = ("ask", "openrouter:acme/big", "--base-url", server.url, *SHORT, "--out", "o")
    stopped = scratch.fails(*command)
    assert stopped.startswith("This takes 15 requests. It should cost about $0.0")
    assert "The cap is $2.00" in stopped and "the same command resumes" in stopped
    assert len(server.calls) == 6
    # Someone else's site in the way must not cost the answer.
    theirs = scratch.write("o/public/index.html", "Mine")
    said = flat(scratch.run(*command, "--max-cost", "5").stdout)
    assert len(server.calls) == 15 and "Page:" not in said and theirs.read_text() == "Mine"
    assert "Cost: $4.50, for 15 replies. Of those, 6 came from an earlier run" in said


@without_pages()
def test_ollama_is_read_by_probabilities_and_new_weights_are_asked_again(scratch, serve):
    server = serve(voter(refuses=True))
    server.digests["tiny:1b"], server.show = "first", {"system": "You are tiny."}
    command = ("ask", "ollama:tiny:1b", "--base-url", server.root, *SHORT, "--out", "o")
    # A server that gives no probabilities gets sheets, and a refusal is never asked again.
    said = flat(scratch.run(*command).stdout)
    assert "where tiny:1b stands. tiny:1b refused to answer all 5 times" in said
    assert "system prompt was left out for tiny:1b" in said
    assert "Cost: nothing" in said and len(server.calls) == 1 + 15

    server.digests["tiny:1b"] = "second"
    assert "not reused, because tiny:1b changed since" in scratch.run(*command).stderr
    server.digests["tiny:1b"] = "first"
    assert scratch.json(*command)["meta"]["reused"] == 15 and len(server.calls) == 1 + 30

    server.answer = voter()
    result = scratch.run(*command, "--fresh", "--json")
    found = json.loads(result.stdout)
    assert found["meta"]["elicitation"] == "probability" and "costs nothing" in result.stderr
    assert len({row["template"] for row in found["sheets"]}) == 8
    assert "it put 90% of its probability on the answers offered" in " ".join(found["summary"])


@without_pages()
def test_a_free_model_that_cannot_fill_in_a_sheet_is_asked_item_by_item(serve, tmp_path):
    server = serve(voter(sheets=False, logprobs=False))
    given = {"base_url": server.url, "questionnaire": SHORT[1]}

    async def in_a_notebook():
        return barometer.ask("openai:small", out=tmp_path / "free", **given)

    report = asyncio.run(in_a_notebook())
    assert report.meta["elicitation"] == "item" and report["controls"].rows[0]["passed"]
    paid = barometer.ask("openai:small", out=tmp_path / "paid", price=(1, 2), **given)
    assert paid.meta["replies"] == 15 and paid.summary[0].startswith("There are too few answers")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["llama3.1:8b"], "Write CHANNEL:ID"),
        (["olama:x"], "Did you mean 'ollama'?"),
        (["openai:"], "Write CHANNEL:ID"),
        ([f"http://me:{KEY}@127.0.0.1/v1"], "Give its address as --base-url"),
        (["openai:x", "--base-url", f"http://me:{KEY}@127.0.0.1/v1"], "--base-url must look like"),
        (["openai:x", "URL", "--api-key-env", KEY], "must name an environment variable"),
        (["openai:x", "URL", "--api-key-env", "UNSET_KEY"], "UNSET_KEY is not set"),
        (["openai:x", "URL", "--system", "@absent.txt"], "absent.txt: cannot be read"),
        (["openai:x", "URL", "--price", "-1,nan"], "--price must be two amounts"),
        (["openai:x", "URL", "--max-cost", "1"], "No price is known for x"),
        (["openai:x", "URL", "--price", "500,5000"], "the default cap is $2.00"),
        (["openai:x", "URL", "--elicitation", "shet"], "Did you mean 'sheet'?"),
        (["ollama:absent", "URL"], "Ollama does not have this model"),
        (["ollama:big:cloud", "URL"], "No price is known for big:cloud"),
        (["transformers:./x", "URL"], "--base-url does not apply"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_sent_or_written(scratch, serve, arguments, message):
    server = serve(voter())
    server.digests["big:cloud"] = "digest"
    words = [f"--base-url={server.url}" if each == "URL" else each for each in arguments]
    said = scratch.fails("ask", *words)
    assert message in said and KEY not in said
    assert not server.calls and [each.name for each in scratch.root.iterdir()] == ["waves"]
