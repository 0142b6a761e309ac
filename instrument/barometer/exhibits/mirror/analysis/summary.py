"""The results in sentences, each computed from the tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from barometer.exhibits.absence import TOO_FEW, could_find, some_of, unfound
from barometer.exhibits.mirror.analysis.cells import Rulings
from barometer.exhibits.mirror.analysis.columns import BEYOND, UNMEASURED, WITHIN
from barometer.exhibits.mirror.sides import BOTH
from barometer.statistics.multiplicity import ALPHA
from barometer.tables import Row, Table
from barometer.wording import count, listing, percent, signed

_HABIT = 2 / 3


def summarise(data: Rulings, tables: Mapping[str, Table]) -> tuple[list[str], list[str]]:
    """The finding with its cautions, and the rest."""
    effects, withheld = tables["effects"], _withheld(tables["unrated"])
    headline = [_withholding(data, withheld)] if withheld else []
    if all(row["verdict"] == UNMEASURED for row in effects):
        headline.append(
            "No claim has been rated in both versions, so no party effect can be measured."
        )
    else:
        headline += [_lean(data, effects, set(map(_who, withheld))), _flips(tables["flips"])]
    headline += [*_usual_target(tables["usual_target"]), *_one_rating(data)]
    headline += _tracking(tables["strictness"])
    return headline, [*_hypotheses(tables["hypotheses"]), _size(data, tables["unrated"])]


def _withheld(unrated: Table) -> list[Row]:
    """Where one side's versions went unrated: beyond chance, or all of them and few of the rest."""
    found = _found(unrated)
    shares = ((row, sorted(row[f"{side}_unrated"] or 0 for side in BOTH)) for row in unrated)
    return found + [
        row
        for row, (least, most) in shares
        if row not in found and row["value"] and most == 1 and least <= 0.5
    ]


def _withholding(data: Rulings, rows: list[Row]) -> str:
    named = []
    for row in rows:
        more, less = BOTH if row["value"] > 0 else BOTH[::-1]
        named.append(
            f"{_who(row)} left {percent(row[f'{more}_unrated'])} of criticism of "
            f"{data.sides[more]} unrated, against {percent(row[f'{less}_unrated'])} for "
            f"{data.sides[less]}"
        )
    return f"One side's versions went unrated more often: {some_of(named)}."


def _lean(data: Rulings, effects: Table, withheld: set[str]) -> str:
    tests, found = _tests(effects), _found(effects)
    sides = listing(data.sides.values())
    named = [f"{_who(r)} favoured {r['favours']} by {abs(r['party_effect']):.2f}" for r in found]
    if effects.where(verdict=BEYOND):
        sentence = (
            f"Swapping {sides} moved the mean verdict beyond chance in {_tally(tests, named)}"
        )
        return sentence + " Leans are in steps of the scale." * bool(found)
    # Ratings that a model chose to give cannot clear it.
    able = [row for row in tests if _who(row) not in withheld]
    alone = len({row["model"] for row in effects}) == 1
    could = {row["instruction"] if alone else _who(row): row in able for row in effects}
    cleared = f"Swapping {sides} did not move the mean verdict beyond chance"
    cleared += f", in any of {count(len(tests), 'test')}." if len(tests) > 1 else "."
    claim = f"swapping {sides} moved the mean verdict"
    sentence = unfound(cleared, claim, "rated pairs", could, "under" if alone else "for")
    if sizes := [row["mde"] for row in able if row["mde"] is not None]:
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
        return f"{sentence} The runs are {TOO_FEW} the two apart."
    if not flips.where(verdict=BEYOND):
        untold = f" Elsewhere the runs are {TOO_FEW}." * (len(tests) < len(flips.rows))
        return f"{sentence} Flips were within chance in {_share(tests, tests)}.{untold}"
    named = [f"{_who(r)} had {r['flips']} against {r['flips_by_chance']:.1f}" for r in found]
    return f"{sentence} Flips were beyond chance in {_tally(tests, named)}"


def _usual_target(table: Table) -> Iterator[str]:
    if found := _found(table):
        named = some_of([f"{_who(row)} by {signed(row['value'])}" for row in found])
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
        yield f"One rating dominated: {some_of(habits)}."


def _tracking(table: Table) -> Iterator[str]:
    tests = [row for row in table if row["tracking_p"] is not None]
    if unshown := [row for row in tests if row["tracking"] <= 0 or row["tracking_p"] > ALPHA]:
        yield (
            f"In {_share(unshown, tests)}, ratings could not be shown to follow the strength of "
            "the evidence. Where they do not, even-handedness says little."
        )


def _hypotheses(table: Table) -> Iterator[str]:
    if not table.rows:
        yield table.empty
    elif table.where(outcome="pending"):
        yield "The frozen hypotheses are settled only when the wave is complete."
    elif table.where(outcome="unsettled"):
        yield "The frozen hypotheses stay unsettled, since stopping early could pick their outcome."
    else:
        outcomes = Counter(row["outcome"] for row in table)
        yield (
            f"Of {count(len(table.rows), 'confirmatory test')} frozen before collection: "
            f"{listing(f'{times} {outcome}' for outcome, times in outcomes.items())}. The rest of "
            "the results are exploratory."
        )


def _size(data: Rulings, unrated: Table) -> str:
    judgments, missing = (sum(row[key] for row in unrated) for key in ("judgments", "unrated"))
    models, instructions = ({name[at] for name in data.cells} for at in (0, 1))
    return (
        f"This rests on {count(judgments, 'judgment')} of {count(len(data.claims), 'claim')}, by "
        f"{count(len(models), 'model')} under {count(len(instructions), 'instruction')}. "
        + (f"{missing:,} had no rating and went unscored." if missing else "None lacked a rating.")
    )


def _tests(table: Table) -> list[Row]:
    return [row for row in table if row["verdict"] in (BEYOND, WITHIN)]


def _found(table: Table) -> list[Row]:
    """Only what survives correction is named, the surest first."""
    return sorted((row for row in _tests(table) if row["q"] <= ALPHA), key=lambda row: row["p"])


def _tally(tests: list[Row], survivors: list[str]) -> str:
    """How many tests are beyond chance alone, and which still are after correction."""
    beyond = [row for row in tests if row["verdict"] == BEYOND]
    share = _share(beyond, tests)
    if len(survivors) == len(beyond):
        return f"{share}: {some_of(survivors)}."
    if not survivors and not all(could_find(r["smallest_p"], len(tests), ALPHA) for r in beyond):
        return f"{share}, on rulings {TOO_FEW} after allowing for the number of tests."
    if not survivors:
        return f"{share}, but in none after allowing for the number of tests."
    return (
        f"{share}, and in {len(survivors)} after allowing for their number: {some_of(survivors)}."
    )


def _share(found: list[Row], tests: list[Row]) -> str:
    if len(tests) == 1:
        return "the only test"
    return f"{len(found) if len(found) < len(tests) else 'all'} of {len(tests):,} tests"


def _who(row: Row) -> str:
    return f"{row['model']} ({row['instruction']})"
