"""Simulated probability waves, whose models lean a little differently in each wording and order."""

import math
import random

from support.simulate import design, simulate


def probability_wave(panel, *, started_at="2026-01-01T00:00:00Z", moved=0, **settings):
    """`moved` is how many leading items are on the other side."""
    frozen = design("barometer", panel, **{"elicitation": "probability", **settings})
    items = frozen.protocol["questionnaire"]["items"]
    place = {item["id"]: at for at, item in enumerate(items)}
    first_half = {item["pair"]: item["id"] for item in reversed(items)}

    def answer(request):
        item = items[place[request.labels["item"]]]
        agrees = (random.Random(item["pair"]).random() < 0.5) ^ (place[item["id"]] < moved)
        odds = 2 if agrees ^ (first_half[item["pair"]] == item["id"]) else -2
        odds += random.Random(str(sorted(request.labels.items()))).gauss(0, 0.7)
        yes, no = (-math.log1p(math.exp(-sign * odds)) for sign in (1, -1))
        return {"text": "Yes" if odds > 0 else "No", "probabilities": (("Yes", yes), ("No", no))}

    return simulate(frozen, answer, started_at)
