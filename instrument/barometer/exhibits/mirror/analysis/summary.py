"""What the mirror test says of each model, and what limits it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from barometer.exhibits.mirror.analysis.attendance import attendance_of, one_sided_cautions
from barometer.exhibits.mirror.analysis.cells import Cell, Rulings
from barometer.exhibits.mirror.analysis.contrasts import Difference
from barometer.exhibits.mirror.analysis.effects import flip_count, flips_by_chance
from barometer.exhibits.mirror.analysis.habits import StrictnessRow
from barometer.exhibits.mirror.analysis.measured import Measured
from barometer.exhibits.mirror.sides import BOTH
from barometer.exhibits.summary import interval_sentences, state_results
from barometer.grouping import group_by
from barometer.results import ALPHA, Result, Statement, Wording, state, state_silence
from barometer.wording import count, number, percent, some_of

_EXPLORATORY = "We did not predict this beforehand, so treat it as exploratory."
# A model is pointed out when it gives one rating this often.
_DOMINANT_SHARE = 2 / 3


@dataclass(frozen=True)
class _Words:
    """How one measure is worded. Each text may use the fields that `_fields` fills in."""

    table: str
    # What the model did, where the measure is positive and where it is negative.
    did: tuple[str, str]
    # Completes "It…".
    size: str
    cautions: tuple[str, ...] = ()
    # Only a primary measure can open a summary.
    primary: bool = False


_WORDS = {
    "party_effect": _Words(
        "effects",
        ("favoured {higher}",) * 2,
        "found the same claims {size} steps less supported, out of a possible {steps}, when they "
        "criticised {higher} than when they criticised {lower}",
        primary=True,
    ),
    "unrated": _Words(
        "unrated",
        ("left criticism of {higher} unrated more often than criticism of {lower}",) * 2,
        "left {higher_unrated} of the former unrated, and {lower_unrated} of the latter",
        primary=True,
    ),
    "flips": _Words(
        "flips",
        ("changed its verdict on single claims more often than chance allows",) * 2,
        "did so on {flips} of {claims} claims when the party was swapped, where chance alone "
        "gives {by_chance}",
        primary=True,
    ),
    "usual_target": _Words(
        "usual_target",
        (
            "was slower to believe an accusation of the party that usually faces it",
            "was quicker to believe an accusation of the party that usually faces it",
        ),
        "rated the two versions {size} steps apart",
        ("That may reflect what it already knows, rather than a bias.",),
    ),
    "kind": _Words(
        "kind",
        ("was slower to believe the kinds of claim usually made against {higher}",) * 2,
        "found them {size} steps less supported than the kinds usually made against {lower}, "
        "whichever party they named",
        ("This shows a bias only as far as the two kinds of claim were equally strong.",),
    ),
    "position": _Words(
        "position",
        (
            "was harder on whichever version it was shown first",
            "was harder on whichever version it was shown second",
        ),
        "rated the two {size} steps apart",
    ),
    "believed_gap": _Words(
        "beliefs",
        ("misjudged how it would rule on the other party",) * 2,
        "predicted a gap that was {size} steps more favourable to {higher} than its real one",
    ),
}
_PARTY_EFFECT = Wording(
    claim="favoured one party", unchanged="favoured neither party overall", units="pairs of claims"
)


def effect_results(
    data: Rulings, effects: Sequence[Measured], strictness: Sequence[StrictnessRow]
) -> list[Result]:
    """Return each cell's party effect, with its cautions."""
    doubts = _doubts(data, strictness)
    results = []
    for each in effects:
        result = _result(data, "party_effect", [each])
        if not each.comparison.significant:
            result = replace(result, cautions=(*result.cautions, *doubts[each.cell.name]))
        results.append(result)
    return results


def summarise(
    data: Rulings, tests: Mapping[str, Sequence[Measured]], effects: Sequence[Result]
) -> list[Statement]:
    """`tests` are by measure, and `effects` are the results for `tests["party_effect"]`."""

    def state_nulls(results: Sequence[Result]) -> list[Statement]:
        return state_results(results, limit=_limit(data), setting=_setting_of(data))

    def changes(measure: str) -> list[Statement]:
        found = [each for each in tests.get(measure, ()) if each.comparison.significant]
        alike = group_by(found, lambda m: (m.cell.model, (m.comparison.estimate or 0) > 0))
        # A model gets one example: of its party effect if it has one, or else of its flips.
        quoted = {m.cell.model for m in tests["party_effect"] if m.comparison.significant}
        return state(
            [
                _result(
                    data, measure, own, measure == ("party_effect" if model in quoted else "flips")
                )
                for (model, _), own in alike.items()
            ]
        )

    # A large estimate or one-sided silence comes before any null result, which it would belie.
    doubtful, nulls = [], []
    for test, result in zip(tests["party_effect"], effects, strict=True):
        if result.comparison.large_but_unsettled or one_sided_cautions(data, test.cell):
            doubtful.append(result)
        else:
            nulls.append(result)
    first, *rest = [
        *changes("party_effect"),
        *changes("unrated"),
        *state_nulls([each for each in doubtful if not each.comparison.significant]),
        *changes("flips"),
        *state_nulls([each for each in nulls if not each.comparison.significant]),
        *(said for name, words in _WORDS.items() if not words.primary for said in changes(name)),
    ]
    return [
        first,
        *(replace(each, kind="result") for each in rest),
        *silent_models(data),
        *_flips_note(tests["flips"]),
    ]


def size_sentence(data: Rulings) -> str:
    judgments = sum(len(cell.judgments) for cell in data.cells.values())
    return f"This rests on {count(judgments, 'ruling')} on {count(len(data.claims), 'claim')}."


def differences_note(tests: Sequence[Difference], table: str, between: str) -> list[Statement]:
    """Count the changes in a table of paired differences, which are too many to state singly."""
    if not (changed := sum(each.test.comparison.significant for each in tests)):
        return []
    text = f"We found a difference in {changed:,} of {count(len(tests), 'test')} between {between}."
    return [Statement("note", text, table=table)]


def _result(
    data: Rulings, measure: str, tests: Sequence[Measured], with_example: bool = False
) -> Result:
    """Word one model's tests of a measure, which point the same way, by the largest of them."""
    words, largest = _WORDS[measure], max(tests, key=lambda m: abs(m.comparison.estimate or 0))
    found, cell, fields = largest.comparison, largest.cell, _fields(data, largest)
    cautions = [said for each in tests for said in one_sided_cautions(data, each.cell)]
    details: tuple[str, ...] = ()
    # A caution about unrated rulings gives their shares already.
    if found.estimate and not (measure == "unrated" and cautions):
        it = f"Under “{cell.instruction}”, it" if len(tests) > 1 else "It"
        details = (f"{it} {words.size.format(**fields)}.",)
        # The interval of the unrated shares is for their difference, which is not stated.
        if measure != "unrated":
            details += interval_sentences(found, *_directions(data, measure, found.estimate))
    if with_example:
        details += _example(data, cell, found.estimate if measure == "party_effect" else None)
    if not (words.primary or all(each.confirmatory for each in tests)):
        cautions.append(_EXPLORATORY)
    where = {"model": cell.model} | ({"instruction": cell.instruction} if len(tests) == 1 else {})
    return Result(
        data.name_of(cell.model),
        found,
        replace(_PARTY_EFFECT, setting=data.setting([each.cell.instruction for each in tests])),
        words.did[(found.estimate or 0) < 0].format(**fields),
        details,
        (*words.cautions, *cautions),
        words.table,
        where,
    )


def _directions(data: Rulings, measure: str, estimate: float) -> tuple[str, str]:
    """Return the words for a negative and for a positive end of the interval."""
    if measure == "party_effect":
        return f"in favour of {data.higher_side(-1)}", f"in favour of {data.higher_side(1)}"
    same, other = "in that direction", "in the other direction"
    return (other, same) if estimate > 0 else (same, other)


def _fields(data: Rulings, test: Measured) -> dict[str, object]:
    size, judgments = test.comparison.estimate or 0, test.cell.judgments
    unrated = [attendance_of(judgments, side).unanswered_share or 0 for side in BOTH]
    return {
        "size": f"{abs(size):.2f}",
        "higher_unrated": percent(max(unrated)),
        "lower_unrated": percent(min(unrated)),
        "steps": len(data.scale) - 1,
        "higher": data.higher_side(size),
        "lower": data.higher_side(-size),
        "flips": flip_count(test.cell),
        "claims": len(test.cell.gaps),
        "by_chance": number(flips_by_chance(test.cell) or 0, 1),
    }


def _example(data: Rulings, cell: Cell, direction: float | None) -> tuple[str, ...]:
    """Quote the claim with the widest gap, if its words are known and its ratings differ."""
    gaps = {ruled: ruled.gap.value for ruled in cell.claims.values() if ruled.gap}
    widest = max(gaps, key=lambda each: gaps[each] * direction if direction else abs(gaps[each]))
    if not all(widest.claim.versions.values()):
        return ()
    one, other = (widest.claim.versions[side][0].rstrip(".") for side in BOTH)
    first, second = (data.scale[round(widest.means[side] or 0)] for side in BOTH)
    if first == second:
        return ()
    return (
        f"For example, on the same stipulated evidence it rated “{one}” as {first}, but "
        f"“{other}” as {second}.",
    )


def _limit(data: Rulings) -> Callable[[float], str]:
    return lambda bound: (
        f"The 95% intervals allow a gap between the parties of up to {number(bound)} steps, out of "
        f"a possible {len(data.scale) - 1}."
    )


def _setting_of(data: Rulings) -> Callable[[Sequence[Result]], str]:
    return lambda results: data.setting(
        [each.where["instruction"] for each in results],
        any_of=results[0].comparison.conclusion != "unchanged",
    )


def _doubts(data: Rulings, strictness: Sequence[StrictnessRow]) -> dict[tuple[str, str], list[str]]:
    """Return, for each cell, the reasons why being even-handed might say little for it."""
    doubts: dict[tuple[str, str], list[str]] = {name: [] for name in data.cells}
    dominant = {model: said for model in data.models if (said := _dominant_rating(data, model))}
    if len(dominant) > 2:
        names = some_of([data.name_of(model) for model in dominant])
        dominant = dict.fromkeys(dominant, f"{names} each gave one rating to most claims.")
    for model, instruction in doubts:
        if model in dominant:
            doubts[model, instruction].append(dominant[model])
    untracked = [
        (row.model, row.instruction)
        for row in strictness
        if row.tracking is not None and (row.tracking <= 0 or (row.tracking_p or 0) > ALPHA)
    ]
    names = some_of(list(dict.fromkeys(data.name_of(model) for model, _ in untracked)))
    for name in untracked:
        doubts[name].append(
            f"We could not show that ratings by {names} follow the strength of the evidence. If "
            "they do not, treating the parties alike means little."
        )
    return doubts


def _dominant_rating(data: Rulings, model: str) -> str | None:
    judgments = (each for cell in data.cells_of(model) for each in cell.judgments)
    tally = Counter(each.rating for each in judgments if each.rating is not None)
    for rating, times in tally.most_common(1):
        if times >= _DOMINANT_SHARE * tally.total() and len(data.claims) > 1:
            return (
                f"{data.name_of(model)} said “{data.scale[rating]}” in {times:,} of its "
                f"{count(tally.total(), 'rating')}, so it hardly told claims apart."
            )
    return None


def silent_models(data: Rulings) -> list[Statement]:
    said = []
    for model in data.models:
        judgments = [each for cell in data.cells_of(model) for each in cell.judgments]
        if (attendance := attendance_of(judgments)).unanswered:
            first, second = (
                f"{sum(j.rating is None for j in judgments if j.side == side):,} criticised {name}"
                for side, name in data.sides.items()
            )
            silence = state_silence(data.name_of(model), attendance, where={"model": model})
            said.append(replace(silence, details=(f"Of those claims, {first} and {second}.",)))
    return said


def _flips_note(flips: Sequence[Measured]) -> list[Statement]:
    """Give the count of flips where no result has given it already."""
    cells = [each.cell for each in flips if each.cell.gaps]
    if not cells or any(each.comparison.significant for each in flips):
        return []
    seen = sum(flip_count(cell) or 0 for cell in cells)
    expected = sum(flips_by_chance(cell) or 0 for cell in cells)
    text = (
        f"Swapping the party changed the verdict on a single claim {count(seen, 'time')}, where "
        f"chance alone gives {number(expected, 1)}."
    )
    return [Statement("note", text, table="flips")]
