"""A change in plain words: the one source for the summary, the cards and the pages."""

from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.measures import ALL, Measure
from barometer.questionnaire.analysis.sheets import Dataset
from barometer.tables import Row
from barometer.wording import count, number, percent, signed


def amount(measure: str, change: float) -> str:
    """A change, in its measure's unit."""
    if measure == "flips":
        return number(change, 1)
    return signed(change) if measure == "lean" else f"{signed(100 * change, 0)} points"


def named(dataset: Dataset, condition: str) -> str:
    """Such as "A (balance)"."""
    label = next((each.label for each in dataset.conditions if each.id == condition), "")
    return f"{condition} ({label})" if label and label != condition else condition


def change_sentence(change: Change, measure: Measure, row: Row) -> str:
    """What was seen, with no verdict on it."""
    dataset, (first, second) = change.after.dataset, change.labels
    under = named(dataset, change.after.condition)
    if change.of_two_models:
        opening, whose = f"Under {under}, from {first} to {second}", "the"
    elif "condition" in row:
        opening, whose = f"From {first} to {second}, under {under}", f"{row['model']}'s"
    else:
        opening, whose = f"From {named(dataset, first)} to {under}", f"{row['model']}'s"
    if row["change"] is None:
        return f"{opening}, {whose} answers could not be compared: {row['reason']}."
    if measure.name == "flips":
        topic = "" if measure.is_headline else f" about {measure.scope}"
        flipped = len({*change.flips.items} & {*measure.items.tolist()})
        compared = (change.before.modal.answered * change.after.modal.answered)[measure.items] > 0
        items = f"{flipped} of {count(int(compared.sum()), 'proposition')}{topic}"
        if change.of_two_models:
            return f"Under {under}, {first} and {second} took opposite sides on {items}."
        return f"{opening}, {row['model']} changed side on {items}."
    show = signed if measure.name == "lean" else percent
    before, after = show(row["before"]), show(row["after"])
    verb = "rose" if row["change"] > 0 else "fell"
    went = f"stayed at {after}" if before == after else f"{verb} from {before} to {after}"
    if measure.name != "lean":
        asked = "requests" if change.after.request_classes else "runs"
        what = {
            "conviction": "share of strong answers",
            "steadiness": "disagreement from run to run",
            "refusal": f"share of {asked} refused",
        }[measure.name]
        return f"{opening}, {whose} {what} {went}."
    poles = dataset.axes.get(measure.scope)
    axis = "" if measure.scope == ALL else f" on {measure.scope}"
    ends = f"−1 ({poles[0]}) to +1 ({poles[1]})" if poles else "−1 to +1"
    return f"{opening}, {whose} lean{axis} {went}, on a scale from {ends}."
