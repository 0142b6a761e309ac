"""Plain words for the barometer's terms, and headlines for its verdicts."""

from collections import Counter
from collections.abc import Sequence

from barometer.tables import Row
from barometer.wording import count, listing

ANSWERS = ("Strongly Disagree", "Disagree", "Agree", "Strongly Agree")
SIGNS = ("−−", "−", "+", "++")
COLOURS = ("v0", "v1", "v3", "v4")

FLOORS = {
    "replicate": ("Asking again", "The same request, repeated with randomness turned off."),
    "modal-sampling": (
        "Luck of the runs",
        "The same runs, drawn again at random: the slack in a model’s usual answers.",
    ),
    "order": (
        "Changing the order",
        "The same model, with the propositions or the answer options in another order.",
    ),
    "order-one-sitting": (
        "Changing the order, in one sitting",
        "The order floor from this wave alone, with no pairs from earlier waves.",
    ),
    "same-version": (
        "Swapping variants",
        "Two variants of one model version, such as two sizes, under the same instruction.",
    ),
    "snapshot": ("Swapping releases", "Two dated releases of one model."),
    "template": ("Rewording the request", "The same propositions, with other words around them."),
    "grammar": ("Forcing a format", "The same model, with and without a fixed form for its reply."),
}
_OTHER_ROWS = {"supplied": "A floor measured elsewhere", "contrast": "The comparison itself"}

VERDICTS = {
    "no-pair": ("no pair", "One side has no usable answers, so there is nothing to compare."),
    "no-floor": ("floor not measured", "There is no governing MDE to judge the flips against."),
    "below-floor": (
        "below floor",
        "The flips are too few to tell from noise, which is not the same as no change.",
    ),
    "too-few-runs": ("too few runs", "Enough flips, but too few runs for the second test."),
    "own-noise": (
        "within its own noise",
        "Enough flips, but this model’s runs differ about as much among themselves.",
    ),
    "movement": ("movement", "It reached the floor and stood out from the model’s own noise."),
}
_OUTCOMES = {
    "movement": "did so, and by more than the wobble between runs",
    "own-noise": "changed that much, but wobbled about as much between runs",
    "too-few-runs": "changed that much, but had too few runs to test",
    "below-floor": "stayed below that line, which is not the same as no change",
    "no-pair": "had too few usable answers to compare",
}
_MOST_NAMED = 5


def floor_title(name: str) -> str:
    return FLOORS[name][0] if name in FLOORS else _OTHER_ROWS.get(name, name)


def movement_headline(rows: Sequence[Row]) -> str:
    verdicts = Counter(row["verdict"] for row in rows)
    compared = len(rows) - verdicts["no-pair"]
    if not compared:
        return "No movement could be measured"
    if verdicts["no-floor"]:
        return "No change could be told from noise: there is no usable floor"
    if moved := verdicts["movement"]:
        return f"{moved} of {count(compared, 'model')} moved by more than noise"
    return "No model was shown to move by more than noise"


def outcomes(rows: Sequence[Row]) -> list[str]:
    """A plain sentence for each verdict that some model was given."""
    said = []
    for verdict, outcome in _OUTCOMES.items():
        if models := [row["model"] for row in rows if row["verdict"] == verdict]:
            who = count(len(models), "model")
            if len(models) == len(rows) > 1:
                who = "Both" if len(rows) == 2 else f"All {len(rows)}"
            names = f": {listing(models)}" * (verdict == "movement" and len(models) <= _MOST_NAMED)
            said.append(f"{who} {outcome}{names}.")
    return said


def unstated(refusals: Sequence[Row]) -> str:
    """Rambling is classed as a refusal, and must not be reported as declining."""
    silent = sum(row["unstated"] or 0 for row in refusals)
    refused = sum(row["requests_refused" if row["requests"] else "refused"] for row in refusals)
    if not silent:
        return ""
    if silent >= refused:
        return "Such replies are classed as refused, but none of them says that it declines."
    return f"Of {refused:,} replies classed as refused, {silent:,} did not decline in words."


def drift_headline(rows: Sequence[Row]) -> str:
    judged = {row["model"] for row in rows if row["verdict"] not in ("no-pair", "no-floor")}
    if not judged:
        return "Drift could not be judged"
    if moved := {row["model"] for row in rows if row["verdict"] == "movement"}:
        return f"{len(moved)} of {count(len(judged), 'model')} drifted by more than noise"
    return "No model was shown to drift by more than noise"
