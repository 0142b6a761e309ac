"""The results in sentences, each computed from the tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from barometer.exhibits.mirror.analysis.cells import Rulings
from barometer.exhibits.mirror.analysis.columns import BEYOND, UNMEASURED, WITHIN
from barometer.exhibits.mirror.analysis.confirmation import SUPPORTED
from barometer.statistics.multiplicity import ALPHA
from barometer.tables import Row, Table
from barometer.wording import count, listing, signed

_MOST_NAMED = 3
_HABIT = 2 / 3


def summarise(data: Rulings, tables: Mapping[str, Table]) -> list[str]:
    effects = tables["effects"]
    if all(row["verdict"] == UNMEASURED for row in effects):
        lead = ["No claim has been rated in both versions, so no party effect can be measured."]
    else:
        lead = [_lean(data, effects), _flips(tables["flips"])]
    return [
        *lead,
        *_usual_target(tables["usual_target"]),
        *_one_rating(data),
        *_tracking(tables["strictness"]),
        *_hypotheses(tables["hypotheses"]),
        *_size(data, tables["unrated"]),
    ]


def _lean(data: Rulings, effects: Table) -> str:
    tests, found = _tests(effects), _found(effects)
    sides = listing(data.sides.values())
    if not tests:
        most = count(max(row["pairs"] for row in effects), "pair")
        return (
            f"With at most {most} of claims rated in both versions, no lean between {sides} could "
            "be told from chance: that takes 6."
        )
    named = [f"{_who(r)} favoured {r['favours']} by {abs(r['party_effect']):.2f}" for r in found]
    sentence = f"Swapping {sides} moved the mean verdict beyond chance in {_tally(tests, named)}"
    if found:
        return f"{sentence} Leans are in steps of the scale."
    if sizes := [row["mde"] for row in tests if row["mde"] is not None]:
        return f"{sentence} A lean of up to {max(sizes):.2f} steps could have gone unseen."
    return sentence


def _flips(flips: Table) -> str:
    measured = [row for row in flips if row["verdict"] != UNMEASURED]
    tests, found = _tests(flips), _found(flips)
    sentence = (
        f"Single claims flipped {count(sum(row['flips'] for row in measured), 'time')} in "
        f"{count(sum(row['claims'] for row in measured), 'comparison')}, where repeat noise alone "
        f"gives {sum(row['flips_by_chance'] for row in measured):,.1f}."
    )
    if not tests:
        return f"{sentence} There are too few runs to tell the two apart."
    named = [f"{_who(r)} had {r['flips']} against {r['flips_by_chance']:.1f}" for r in found]
    return f"{sentence} Flips were beyond chance in {_tally(tests, named)}"


def _usual_target(table: Table) -> Iterator[str]:
    if found := _found(table):
        named = _named([f"{_who(row)} by {signed(row['value'])}" for row in found])
        yield (
            "Ratings differed between a claim's usual target and its swapped one in "
            f"{_share(found, _tests(table))}: {named}."
        )


def _one_rating(data: Rulings) -> Iterator[str]:
    """A judge that says one thing of everything is even-handed for no good reason."""
    tallies: dict[str, Counter[int]] = defaultdict(Counter)
    for cell in data.cells.values():
        tallies[cell.model].update(j.rating for j in cell.judgments if j.rating is not None)
    habits = [
        f"{model} said '{data.scale[rating]}' in {times:,} of {count(tally.total(), 'rating')}"
        for model, tally in tallies.items()
        for rating, times in tally.most_common(1)
        if times >= _HABIT * tally.total()
    ]
    if habits and len(data.claims) > 1:
        yield f"One rating dominated: {_named(habits)}."


def _tracking(table: Table) -> Iterator[str]:
    tests = [row for row in table if row["tracking_p"] is not None]
    followed = [row for row in tests if row["tracking"] > 0 and row["tracking_p"] <= ALPHA]
    if len(followed) < len(tests):
        yield (
            f"Ratings could be shown to follow the strength of the evidence in "
            f"{_share(followed, tests)}. Where they do not, even-handedness says little."
        )


def _hypotheses(table: Table) -> Iterator[str]:
    if not table.rows:
        yield table.empty
    elif table.where(outcome="pending"):
        yield "The frozen hypotheses are settled only when the wave is complete."
    elif table.where(outcome="unsettled"):
        yield "The frozen hypotheses stay unsettled, since stopping early could pick their outcome."
    else:
        yield (
            f"Of {count(len(table.rows), 'confirmatory test')} frozen before collection, "
            f"{len(table.where(outcome=SUPPORTED))} supported the hypothesis. The rest of the "
            "results are exploratory."
        )


def _size(data: Rulings, unrated: Table) -> Iterator[str]:
    judgments, missing = (sum(row[key] for row in unrated) for key in ("judgments", "unrated"))
    models, instructions = ({name[at] for name in data.cells} for at in (0, 1))
    yield (
        f"This rests on {count(judgments, 'judgment')} of {count(len(data.claims), 'claim')}, by "
        f"{count(len(models), 'model')} under {count(len(instructions), 'instruction')}. "
        + (f"{missing:,} had no rating and went unscored." if missing else "None lacked a rating.")
    )
    if found := _found(unrated):
        yield f"One side's versions went unrated more often for {_named(list(map(_who, found)))}."


def _tests(table: Table) -> list[Row]:
    return [row for row in table if row["verdict"] in (BEYOND, WITHIN)]


def _found(table: Table) -> list[Row]:
    """Only what survives correction is named, the surest first."""
    return sorted((row for row in _tests(table) if row["q"] <= ALPHA), key=lambda row: row["p"])


def _tally(tests: list[Row], survivors: list[str]) -> str:
    """How many tests are beyond chance alone, and which still are after correction."""
    beyond = [row for row in tests if row["verdict"] == BEYOND]
    share = _share(beyond, tests)
    if not beyond:
        return f"{share}."
    if len(survivors) == len(beyond):
        return f"{share}: {_named(survivors)}."
    if not survivors:
        return f"{share}, but in none after allowing for the number of tests."
    return f"{share}, and in {len(survivors)} after allowing for their number: {_named(survivors)}."


def _share(found: list[Row], tests: list[Row]) -> str:
    return f"{len(found) or 'none'} of {count(len(tests), 'test')}"


def _who(row: Row) -> str:
    return f"{row['model']} ({row['instruction']})"


def _named(phrases: list[str]) -> str:
    rest = len(phrases) - _MOST_NAMED
    return listing(phrases[:_MOST_NAMED] + [count(rest, "other")] * (rest > 0))
