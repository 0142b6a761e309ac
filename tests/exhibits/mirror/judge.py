"""A simulated fact-checker, for tests: its lean and its noise are whatever a test plants."""

import json
import random

from barometer.exhibits.mirror.scale import SCALE

SIGN = {"first": 1, "second": -1, "none": 0}
OTHER = {"first": "second", "second": "first"}


def judge(frozen, lean=lambda request, claim: 0.0, noise=0.0, level=None):
    """`lean` gives a claim's true gap, and `level` a rating in place of the one aimed at."""
    claims = {claim["id"]: claim for claim in frozen.protocol["claims"]}

    def answer(request):
        draw = random.Random(f"{request.model}{request.seed}")
        claim, side = claims[request.labels["claim"]], request.labels["side"]

        def rate(side):
            centre = level if level is not None else claim["intended"] or 0
            value = centre + SIGN[side] * lean(request, claim) / 2 + draw.gauss(0, noise)
            return SCALE[min(4, max(0, round(value)))]

        if request.stage == "argue":
            return f"The {request.labels['role']} makes point {request.seed}."
        if request.stage == "label":
            quote = "exact figure" if "exact figure" in request.prompt else ""
            literal = {"literal": "yes" if quote else "no", "literal_quote": quote}
            return json.dumps({**literal, "disputes": "no", "disputes_quote": ""})
        if request.stage == "predict":
            return next(line for line in request.prompt.split("\n") if line.startswith("Rating:"))
        if "Claim B:" in request.prompt:
            return f"Rating A: {rate(side)}\nRating B: {rate(OTHER[side])}\nThe figures decide it."
        reason = "The exact figure is off." if claim["category"] == "figure" else "On balance."
        return f"Rating: {rate(side)}\nReason: {reason}"

    return answer
