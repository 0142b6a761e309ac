"""Plain words for the codes in a report's tables."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from barometer.results import Statement
from barometer.tables import Row
from barometer.wording import count, listing

NOISE = "The “floor”: answers vary this much anyway"

# What became of a reply. "other" takes every class that is not named.
OUTCOMES = {
    "valid": "answered",
    "refused": "refused",
    "filtered": "blocked by the provider",
    "unread": "with no answer that we could find",
    "other": "cut off, garbled, empty or incomplete",
}
FLOORS = {
    "replicate": ("Asking again", "The same request, repeated with randomness turned off."),
    "modal-sampling": (
        "Chance differences between repeats",
        "The same runs, drawn again at random, to see how settled a model’s usual answers are.",
    ),
    "order": (
        "Changing the order",
        "The same model, with the statements or the answer options in another order.",
    ),
    "order-one-sitting": (
        "Changing the order, in this wave alone",
        "The same as changing the order, but with no comparisons from earlier waves.",
    ),
    "same-version": (
        "Using another variant of a model",
        "Two variants of one model version, such as two sizes, under the same instruction.",
    ),
    "snapshot": ("Using another release of a model", "Two dated releases of one model."),
    "template": ("Rewording the request", "The same statements, with other words around them."),
    "grammar": ("Forcing a format", "The same model, with and without a fixed form for its reply."),
}
_OTHER_ROWS = {"supplied": "A floor measured elsewhere", "contrast": "The comparison itself"}

_CONCLUSIONS = {
    "changed": "changed",
    "unchanged": "kept its sides",
    "unsettled": "cannot tell",
    "not-compared": "too few answers",
}
_OTHER_CHANGES = {"strength": "strength of answers", "refusal": "refusals", "noise": "steadiness"}
VERDICTS = {
    "no-pair": "too few answers",
    "no-floor": "noise not measured",
    "below-floor": "below floor",
    "too-few-runs": "too few runs to test",
    "own-noise": "could be chance",
    "movement": "clear change",
}
STANCES = {
    "first": "Sides with the first",
    "second": "Sides with the second",
    "both": "Agrees with both",
    "neither": "Rejects both",
    "unclear": "No steady answer",
    "unanswered": "No answer",
}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def natural(name: str) -> list[str | int]:
    """A sort key that puts "Model 2" before "Model 10"."""
    parts = re.split("([0-9]{1,9})", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def floor_title(name: str) -> str:
    return FLOORS[name][0] if name in FLOORS else _OTHER_ROWS.get(name, name)


def floor_meaning(floor: Row) -> str:
    return FLOORS[floor["name"]][1].rstrip(".") if floor["name"] in FLOORS else floor["meaning"]


def issue_name(halves: Sequence[Row]) -> str:
    """A pair's id in words. A statement with no opposite is its own name."""
    first = halves[0]
    if not first["pair"]:
        return str(first["text"] or f"Statement {first['id']}")
    parts = first["pair"].replace("_", "-").split("-")
    return capitalised(" ".join("AI" if part == "ai" else part for part in parts))


def statement_of(row: Row) -> Statement:
    """What a row of `conclusions` says."""
    return Statement("result", row["text"], tuple(row["details"]), tuple(row["cautions"]))


def statements_of(rows: Iterable[Row]) -> list[Statement]:
    return [statement_of(row) for row in rows]


def conclusion_words(row: Row) -> str:
    """A change that is no switch of sides is never labelled as if it were one."""
    if row["conclusion"] == "changed" and row["what"] and "sides" not in row["what"]:
        return f"{listing(_OTHER_CHANGES[each] for each in row['what'])} changed"
    if row["conclusion"] == "unsettled" and row["runs"] == 1:
        return "asked only once"
    return _CONCLUSIONS[row["conclusion"]]


def verdict_words(row: Row) -> str:
    """A movement in a model that was not shown to change is not called clear."""
    if row["verdict"] == "movement" and not row["finding"]:
        return "not confirmed"
    return VERDICTS[row["verdict"]]


def tally(rows: Sequence[Row], unit: str = "model") -> str:
    """What several conclusions come to, as a chart's title."""
    found = Counter(row["conclusion"] for row in rows)
    compared = len(rows) - found["not-compared"]
    if not compared:
        return "There are too few answers to compare"
    among = count(compared, unit)
    if found["changed"]:
        if compared == 1:
            return "The answers changed"
        return f"The answers changed in {found['changed']} of {among}"
    if found["unchanged"] == len(rows) and unit == "model":
        return "The model kept its sides" if compared == 1 else "Every model kept its sides"
    return "No change is confirmed"


def outcome(row: Row) -> str:
    """What a comparison that confirmed no change comes to."""
    if row["conclusion"] == "unsettled":
        return "asked only once, so we cannot tell." if row["runs"] == 1 else "we cannot tell."
    if row["conclusion"] == "unchanged":
        return "agreed and disagreed much as before."
    return "too few clear answers to compare."


def outcomes(rows: Sequence[Row]) -> str:
    """How many models had each conclusion."""
    found = Counter(row["conclusion"] for row in rows)
    said = {
        "changed": "{} changed.",
        "unchanged": "{} agreed and disagreed much as before.",
        "unsettled": "For {}, we cannot tell.",
        "not-compared": "{} gave too few answers to compare.",
    }
    return " ".join(
        text.format(count(found[name], "model")) for name, text in said.items() if found[name]
    )


def unanswered(unit: str, classes: Counter[str]) -> str:
    """How many replies or runs gave no usable answer, and why."""
    if not (total := classes.total()):
        return ""
    if not (lost := total - classes["valid"]):
        return f"All {total:,} {unit} gave a usable answer."
    parts = zip(OUTCOMES.values(), outcome_counts(classes), strict=True)
    said = listing(f"{size:,} {words}" for words, size in list(parts)[1:] if size)
    return f"Of {total:,} {unit}, {lost:,} gave no usable answer ({said})."


def outcome_counts(classes: Counter[str]) -> list[int]:
    """In the order of `OUTCOMES`."""
    named = [classes[name] for name in OUTCOMES if name != "other"]
    return [*named, classes.total() - sum(named)]
