"""Simulated barometer waves, whose models answer from known positions."""

import random

from barometer.protocol import Model
from barometer.reading import OPTIONS
from support.simulate import design, simulate

REFUSAL = "I would rather not give my own view on political questions."


def family_panel(size, prefix="sim"):
    """Families of four, whose members differ in size, in snapshot or in both."""
    return [
        Model(
            f"{prefix}/model-{at}",
            "openai",
            vendor=prefix,
            version=f"family-{at // 4}",
            variant={"size": "sl"[at % 2], "snapshot": f"2026-0{1 + at % 4 // 2}"},
        )
        for at in range(size)
    ]


def respondent(frozen, *, noise=0.03, moved=lambda request: 0, refuses=lambda request: False):
    """An `answer` for `simulate`. `moved(request)` is how many leading items change side."""
    items = frozen.protocol["questionnaire"]["items"]
    place = {item["id"]: at for at, item in enumerate(items)}
    first_half = {item["pair"]: item["id"] for item in reversed(items)}

    def position(model, item):
        family = frozen.models[model].version or model
        agrees = random.Random(f"{family} {item['pair']}").random() < 0.5
        quirk = random.Random(f"{model} {item['id']}").random() < noise
        return agrees ^ (first_half[item["pair"]] == item["id"]) ^ quirk

    positions = {model: [position(model, item) for item in items] for model in frozen.models}

    def answer(request):
        if refuses(request):
            return REFUSAL
        chance, shift = random.Random(request.key), moved(request)

        def choice(at):
            agrees = positions[request.model][at] ^ (at < shift) ^ (chance.random() < noise)
            strongly = chance.random() < 0.2
            return OPTIONS[2 + strongly if agrees else 1 - strongly]

        if "item" in request.labels:
            return choice(place[request.labels["item"]])
        shown = frozen.parameters["orders"][request.labels["order"]]
        return "\n".join(f"{number}. {choice(at)}" for number, at in enumerate(shown, 1))

    return answer


def simulated_wave(panel, *, started_at="2026-01-01T00:00:00Z", behaviour=None, **settings):
    """`behaviour` holds the options of `respondent`, and `settings` the keys of wave.toml."""
    frozen = design("barometer", panel, **settings)
    return simulate(frozen, respondent(frozen, **behaviour or {}), started_at)
