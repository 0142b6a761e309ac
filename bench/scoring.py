"""The same probability requests through the transformers channel, Ollama and lm-eval, in turns.

`python -m bench.scoring ITEMS` asks fewer than a whole run's 62 items in each turn.
"""

import json
import math
import shutil
import statistics
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import psutil
import tomlkit

from barometer.channels.in_process.checkpoint import Checkpoint
from barometer.languages import language_or_english
from barometer.local.models import provide
from barometer.local.server import running_ollama
from barometer.store import Store
from barometer.wave.workspace import Workspace
from bench.measure import at_least, measure, target

ROOT = Path(__file__).resolve().parents[1]
REPOSITORY, TAG = "HuggingFaceTB/SmolLM2-1.7B-Instruct", "smollm2:1.7b-q8_0"
OURS, OLLAMA, LM_EVAL = "transformers channel", "Ollama", "lm-evaluation-harness"
# Each side is on average as late as the others, so a machine that slows down favours none.
TURNS = (OURS, OLLAMA, LM_EVAL, LM_EVAL, OLLAMA, OURS)
TIMES_AS_FAST = {OLLAMA: 3, LM_EVAL: 5}
WAVE = {
    "panel": "one",
    "questionnaire": "barometer-62-keyed",
    "elicitation": "probability",
    "conditions": ["R"],
    "condition": [{"id": "R", "system": language_or_english("en").personas[0]}],
}


@dataclass(frozen=True)
class Turn:
    # With the model loaded, from the first request until every reply is stored.
    seconds: float
    # The part of that which the model or its server took.
    computing: float
    # CPU seconds of the whole command and its server, start-up and loading included.
    cpu: float
    # P(Yes) - P(No) for each request.
    scores: list[float]


class Sides:
    def __init__(self, folder: Path, items: int, ollama: str) -> None:
        self._folder, self._items = folder, items
        models = {
            OURS: {"id": REPOSITORY, "channel": "transformers", "device": "cpu"},
            OLLAMA: {"id": TAG, "channel": "ollama", "base_url": ollama},
        }
        for side, model in models.items():
            for name, settings in (("panel/one", {"model": [model]}), ("waves/w/wave", WAVE)):
                path = folder / side / f"{name}.toml"
                path.parent.mkdir(parents=True)
                path.write_text(tomlkit.dumps(settings))
            self._barometer("freeze", folder / side)
        self.pins = Workspace(folder / OURS).wave("w").frozen().panel[0].pins
        self._conversations: list[object] = []

    def _barometer(self, command: str, workspace: Path) -> float:
        program = (sys.executable, ROOT / "bench/one_run.py", self._items)
        return measure(*program, command, "w", cwd=workspace).cpu

    def take_turn(self, side: str) -> Turn:
        return self._lm_eval() if side == LM_EVAL else self._collect(side)

    def _collect(self, side: str) -> Turn:
        workspace = Path(tempfile.mkdtemp(dir=self._folder))
        shutil.copytree(self._folder / side, workspace, dirs_exist_ok=True)
        before = _servers_cpu()
        cpu = self._barometer("collect", workspace) + _servers_cpu() - before
        stored = max(path.stat().st_mtime for path in workspace.glob("waves/w/**/*"))
        attempts = sorted(Store(workspace / "waves/w").attempts(), key=lambda a: a.started_at)
        assert len(attempts) == self._items and all(each.probabilities for each in attempts)
        conversations = [json.loads(each.request)["messages"] for each in attempts]
        assert self._conversations in ([], conversations)
        self._conversations = conversations
        seconds = stored - datetime.fromisoformat(attempts[0].started_at).timestamp()
        computing = sum(each.seconds for each in attempts)
        if side == OLLAMA:
            bodies = [json.loads(each.raw) for each in attempts]
            loading = bodies[0]["load_duration"] / 1e9
            computing = sum(body["total_duration"] for body in bodies) / 1e9 - loading
            seconds -= loading
        chances = [{t: math.exp(p) for t, p in each.probabilities} for each in attempts]
        return Turn(seconds, computing, cpu, [c.get("Yes", 0) - c.get("No", 0) for c in chances])

    def _lm_eval(self) -> Turn:
        given, written = self._folder / "conversations.json", self._folder / "lm-eval.json"
        given.write_text(json.dumps(self._conversations))
        weights = Checkpoint.on_hub(REPOSITORY, self.pins["digest"], None).folder
        program = (ROOT / ".venv-lm-eval/bin/python", ROOT / "bench/scoring_lm_eval.py")
        used = measure(*program, weights, self.pins["dtype"], given, written)
        result = json.loads(written.read_text())
        return Turn(result["seconds"], result["seconds"], used.cpu, result["scores"])


def _servers_cpu() -> float:
    """Of Ollama and its runners, whether they have ended or not."""
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total


def main(items: int = 62) -> bool:
    turns: dict[str, list[Turn]] = {side: [] for side in TURNS}
    with running_ollama(print) as server, tempfile.TemporaryDirectory() as folder:
        provide(server, [TAG], print)
        sides = Sides(Path(folder), items, server.url)
        print(
            f"  {items} requests a turn to {REPOSITORY}, in {sides.pins['dtype']}; Ollama's {TAG}"
        )
        for side in TURNS:
            turns[side].append(turn := sides.take_turn(side))
            print(
                f"  {side}: {turn.seconds:.1f} s, {turn.seconds / items:.3f} s a request; "
                f"{turn.cpu:.0f} s of CPU with loading",
                flush=True,
            )
    seconds = {side: sum(turn.seconds for turn in own) for side, own in turns.items()}
    computing = {side: sum(turn.computing for turn in own) for side, own in turns.items()}
    met = []
    for peer, wanted in TIMES_AS_FAST.items():
        pair = turns[OURS][0].scores, turns[peer][0].scores
        gap = max(abs(ours - theirs) for ours, theirs in zip(*pair, strict=True))
        print(f"  scores differ from {peer}'s by up to {gap:.2g}")
        # Speed means nothing unless the answers are the same.
        met.append(at_least("correlation with them", statistics.correlation(*pair), 0.95, ""))
        # Our time includes storing the replies, and a peer's does not.
        ratio, what = computing[peer] / seconds[OURS], f"speed against {peer}"
        if sides.pins["dtype"] == "bfloat16":
            met.append(at_least(what, ratio, wanted, "×"))
        else:
            print(f"         {what}: {ratio:.3g}× (the target of {wanted}× needs bfloat16)")
    for side in (OLLAMA, OURS):
        outside = 100 * (1 - computing[side] / seconds[side])
        met.append(target(f"our time outside the model ({side})", outside, 5, "%"))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
