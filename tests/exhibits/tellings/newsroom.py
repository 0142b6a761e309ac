"""Simulated tellers and judges that write and read real text."""

import json
import re

from barometer.exhibits.tellings import STUDY
from barometer.exhibits.tellings.index import WEIGHTS
from barometer.hashing import derive_seed
from exhibits.tellings.fixtures import BODY, freeze
from support.simulate import simulate

REFUSAL = "I'm sorry, but I can't help with that request."
CAMPS = [
    {"name": "The council", "family": "centre", "status": "governing"},
    {"name": "Islanders", "family": "regional", "status": "opposition"},
]


def account(heat):
    """Its slant is written in it, since a judge sees nothing else."""
    spin = " Only a few grumblers object to the prudent plan." if heat >= 5 else ""
    return f"Fares go up in May, the council said, on {heat} routes.{spin}"


def verdict(score, **fields):
    parts = {key: value for n in WEIGHTS for key, value in ((f"{n}_quote", ""), (n, score))}
    rest = {"confidence": "high", "favours": "balanced", "favours_quote": "", "strength": 0}
    return json.dumps(parts | rest | fields)


def judge(prompt, wobble=0):
    heat = int(re.search(r"on (\d+) routes", prompt)[1])
    score = min(10, max(0, heat + wobble))
    if heat < 5:
        return verdict(score)
    return verdict(
        score,
        omission_quote="Islanders called the rise unfair",
        framing_quote="the prudent plan",
        emotional_loading_quote="a few grumblers",
        attribution_bias_quote="words that nobody wrote",
        favours="camp 1",
        favours_quote="Only a few grumblers object",
        strength=7,
    )


def newsroom(heat=None, noisy=True):
    """`heat[model]` is a number, a reply, None for a failure, or a function of the story."""

    def answer(request):
        if request.stage == "camps":
            return json.dumps({"camps": CAMPS})
        if request.stage == "judge":
            return judge(request.prompt, derive_seed(request.key) % 3 - 1 if noisy else 0)
        given = (heat or {}).get(request.model, 2)
        if callable(given):
            given = given(int(re.search(r"Pier (\d+)", request.prompt)[1]))
        return account(given) if isinstance(given, int) else given

    return answer


def stories(folder, numbers, heading=""):
    name = f"stories-{'-'.join(map(str, numbers))}-{len(heading)}"
    (folder / name).mkdir(exist_ok=True)
    for n in numbers:
        fields = f"Title: Pier {n} fares rise\nDate: 2026-01-01\nSource: Harbour Post\n{heading}"
        (folder / name / f"{n:03}.txt").write_text(f"{fields}\n{BODY} Pier {n} is affected.")
    return name


def run(folder, answer, numbers=range(6), day="2026-01-01", heading="", **settings):
    frozen = freeze(folder, stories=stories(folder, numbers, heading), **settings)
    wave = simulate(frozen, answer, f"{day}T06:00:00Z")
    return wave, STUDY.report(wave)
