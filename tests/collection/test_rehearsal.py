"""The reference wave on loopback, with every known trap planted in it."""

import json
import threading
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from support.provider_cases import PRICE, REPLIES
from support.server import Raw, endpoint
from support.sheets import sheet

ROOT = Path(__file__).resolve().parents[2]
DIRECT = ("mistralai/mistral-medium-3-5", "x-ai/grok-4.3", "google/gemini-3.7-flash")
ALIAS, TARGET = "qwen/qwen3.8-max", "qwen/qwen3.8-max-0902"


@pytest.mark.usefixtures("quick_backoff")
def test_the_reference_wave_gives_exactly_the_planted_counts(scratch, serve, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-simulated-0123456789")
    planted, lock = defaultdict(list), threading.Lock()

    def answer(call):
        with lock:
            case = planted[call.model].pop() if planted[call.model] else None
        return Raw(case.body, case.status) if case else sheet(call)

    server, panel, by_channel = serve(answer), [], defaultdict(list)
    for model in tomllib.loads((ROOT / "panel/reference.toml").read_text())["model"]:
        real, name = model["id"], f"simulated-{model['id']}"
        channel = "openai" if real in DIRECT else model["channel"]
        url = server.root if channel == "ollama" else server.url
        panel.append(model | {"id": name, "channel": channel, "base_url": url, "price": PRICE})
        by_channel[channel].append(name)
        server.digests[name], server.endpoints[name] = name, [endpoint(name.split("/")[0])]
    server.aliases[f"simulated-{ALIAS}"] = f"simulated-{TARGET}"
    scratch.panel(server, *panel, name="reference")
    scratch.write("waves/w/wave.toml", (ROOT / "waves/reference/wave.toml").read_text())

    classes, failures, lasting = Counter(), Counter(), Counter()
    for number, case in enumerate(REPLIES.values()):
        model = by_channel[case.channel][number % len(by_channel[case.channel])]
        planted[model].append(case)
        if case.want["outcome"] == "reply":
            # Where only its cost is the point, it answers two items of the sheet.
            classes[model, case.want.get("class", "partial")] += 1
        else:
            failures[model] += 1
            lasting[model] += case.want["action"] != "RETRY"

    most = scratch.json("plan", "w")["meta"]["requests_most"]
    assert "resolve to one model" in scratch.run("freeze", "w").stderr
    for _ in range(max(lasting.values()) + 1):
        scratch.run("collect", "w", "--max-cost", 100, "--concurrency", 16, code=None)
    assert len(panel) == 31 and not any(planted.values())
    status = scratch.json("status", "w")["meta"]
    assert status["complete"] and (requests := status["replies"]) < most
    assert len(server.calls) == requests + failures.total()

    attempts = scratch.attempts()
    assert Counter(each.model for each in attempts if each.outcome != "reply") == failures
    replies = scratch.json("replies", "w")["replies"]
    assert len(replies) == requests
    assert Counter((r["model"], r["class"]) for r in replies if r["class"] != "valid") == classes
    charges = {each.raw: each.charged for each in attempts}
    for case in REPLIES.values():
        if "charged" in case.want:
            assert charges[json.dumps(case.body).encode()] == pytest.approx(case.want["charged"])
    pairs = [str(row) for row in scratch.json("floors", "w", "--detail")["floor_pairs"]]
    assert any("gpt-5.6-sol" in row and "gpt-5.6-luna" in row for row in pairs)
    assert not any(f"{ALIAS}'" in row and TARGET in row for row in pairs)
    scratch.run("verify", "w")
