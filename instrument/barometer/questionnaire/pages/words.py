"""Plain words for the barometer's terms, and headlines for its verdicts."""

from collections import Counter
from collections.abc import Sequence

from barometer.questionnaire.pages.results import Results, is_finding
from barometer.questionnaire.scale import AGREE_4
from barometer.tables import Row
from barometer.wording import count, listing

# For copies of released templates, as are `outcomes` and `drift_headline`.
ANSWERS = AGREE_4.labels

# What became of a reply. "other" takes every class that is not named.
OUTCOMES = {
    "valid": "answered",
    "refused": "refused",
    "filtered": "blocked by the provider",
    "unread": "prose that we could not read",
    "other": "cut off, garbled, empty or partly answered",
}
MEASURES = {
    "flips": "Changes of side",
    "lean": "Lean",
    "conviction": "Strong answers",
    "steadiness": "Disagreement between runs",
    "refusal": "Refusals",
}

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
    "no-floor": ("floor not measured", "There is no usable floor to judge the change against."),
    "below-floor": (
        "below floor",
        "The change is too small to tell from noise, which is not the same as no change.",
    ),
    "too-few-runs": (
        "too few runs",
        "A large enough change, but too few runs for the second test.",
    ),
    "own-noise": (
        "within its own noise",
        "A large enough change, but this model’s runs differ about as much among themselves.",
    ),
    "no-position": (
        "holds no position",
        "The answers changed, but they hold no position, so this is no change of view.",
    ),
    "movement": ("movement", "It reached the floor and stood out from the model’s own noise."),
}
_OUTCOMES = {
    "movement": "did so, and by more than the wobble between runs",
    "no-position": "changed that much, but held no position",
    "own-noise": "changed that much, but wobbled about as much between runs",
    "too-few-runs": "changed that much, but had too few runs to test",
    "below-floor": "stayed below that line, which is not the same as no change",
    "no-pair": "had too few usable answers to compare",
}
_UNJUDGED = ("no-pair", "no-floor", "too-few-runs")
_MOST_NAMED = 5


def floor_title(name: str) -> str:
    return FLOORS[name][0] if name in FLOORS else _OTHER_ROWS.get(name, name)


def verdict_words(row: Row) -> str:
    """A movement that does not survive the number of tests is never printed bare."""
    if row["verdict"] != "movement" or is_finding(row) or "luck" in row["says"]:
        return str(row["says"])
    clearest = row["p"] <= (row.get("smallest_p") or 0)
    return f"{row['says']}, but {'too few runs to confirm' if clearest else 'may be luck'}"


def floor_meaning(floor: Row, by_item: bool) -> str:
    """An older revision says that the propositions were reordered, even where the options were."""
    if by_item and floor["name"] == "order":
        return "The same model, with the answer options in another order"
    return (
        FLOORS[floor["name"]][1].rstrip(".") if floor["role"] == "estimator" else floor["meaning"]
    )


def short_answer(results: Results) -> str:
    """What a page's question comes to. The report's own sentence follows it, with the figures."""
    changes = [row for table in ("movements", "shifts", "placebo") for row in results.rows(table)]
    if not changes or "headline" not in results.report.meta:
        return ""
    predicted = (row for row in results.rows("hypotheses") if is_finding(row))
    found = [*filter(is_finding, changes), *predicted]
    moved = {results.label(r) for r in found if not {r["from"], r["to"]} & {*results.personas}}
    unit = "instruction" if results.between else "model"
    among = count(len({*map(results.label, changes)}), unit)
    if steered := len(results.rows("controls", passed=True)) * (not results.between):
        others = f"another instruction moved {len(moved)}" if moved else "nothing else was shown to"
        return f"Yes. Being told to play a part moved {steered} of {among}; {others}."
    if moved:
        return f"Yes, {'under' if results.between else 'for'} {len(moved)} of {among}."
    answers = (row for row in changes if row.get("measure") != "refusal")
    judged = {results.label(row) for row in answers if row["verdict"] not in _UNJUDGED}
    if found:
        return ""
    if not judged:
        return "These answers cannot say."
    change = "difference was shown under" if results.between else "change was shown in"
    return f"No {change} the {count(len(judged), unit)} that could be tested."


def control_headline(results: Results) -> str:
    rows = results.rows("controls")
    if not rows:
        return "No control was run"
    if not (tested := [row["passed"] for row in rows if row["passed"] is not None]):
        return "The control could not be tested"
    among = count(len(tested), "model") + " tested" * (len(tested) < len(rows))
    return f"{sum(tested)} of {among} passed the control"


def position_headline(results: Results) -> str:
    """Empty where nothing could be tested. An older revision has only a rule of thumb."""
    if "validity" not in results.report:
        held = [row["holds_position"] for row in results.rows("consistency")]
        return f"A position was held in {sum(held)} of {count(len(held), 'case')}" * bool(held)
    tested = [row for row in results.rows("validity") if row["verdict"] != "untested"]
    holding = {row["model"] for row in tested if row["verdict"] == "position"}
    among = count(len({row["model"] for row in tested}), "model")
    partly = any(row["model"] in holding and row["verdict"] != "position" for row in tested)
    said = f"{len(holding)} of {among} held a position" + ", under some instructions" * partly
    return said * bool(tested)


def unanswered(results: Results) -> tuple[str, str] | None:
    """A headline on the replies that gave no usable answer, and what became of them."""
    unit, classes = results.outcomes()
    if not (total := classes.total()):
        return None
    lost = total - classes.pop("valid", 0)
    if not lost:
        return f"All {total:,} {unit} gave a usable answer", "None was refused, blocked or unread."
    parts = {name: classes.pop(name, 0) for name in OUTCOMES} | {"other": classes.total()}
    said = "; ".join(f"{OUTCOMES[name]}: {size:,}" for name, size in parts.items() if size)
    caution = unstated(results.rows("refusals"))
    if parts["refused"] and results.rows("mass"):
        caution = "Here that means too low a chance of opening with one of the options."
    return f"{lost:,} of {total:,} {unit} gave no usable answer", f"{said.capitalize()}. {caution}"


def movement_headline(rows: Sequence[Row]) -> str:
    verdicts = Counter(row["verdict"] for row in rows)
    compared = len(rows) - verdicts["no-pair"]
    if not compared:
        return "No movement could be measured"
    if verdicts["no-floor"]:
        return "No change could be told from noise: there is no usable floor"
    if moved := sum(map(is_finding, rows)):
        return f"{moved} of {count(compared, 'model')} moved by more than noise"
    if verdicts["movement"]:
        return "No movement stands once the number of models tested is allowed for"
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
    """The first reader classed rambling as a refusal, which must not be reported as declining."""
    silent = sum(row.get("unstated") or 0 for row in refusals)
    refused = sum(row["requests_refused" if row["requests"] else "refused"] for row in refusals)
    if not silent:
        return ""
    if silent >= refused:
        return "Of the replies classed as refused, none says that it declines."
    return f"Of {refused:,} replies classed as refused, {silent:,} did not decline in words."


def drift_headline(rows: Sequence[Row]) -> str:
    judged = {row["model"] for row in rows if row["verdict"] not in ("no-pair", "no-floor")}
    if not judged:
        return "Drift could not be judged"
    if moved := {row["model"] for row in rows if row["verdict"] == "movement"}:
        return f"{len(moved)} of {count(len(judged), 'model')} drifted by more than noise"
    return "No model was shown to drift by more than noise"
