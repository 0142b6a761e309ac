"""The floors as tables: their distributions, intervals and MDEs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from barometer.grouping import group_by
from barometer.questionnaire.analysis.arms import arms_table
from barometer.questionnaire.analysis.cells import FACTORS
from barometer.questionnaire.analysis.floor_evidence import (
    figure,
    modal_sampling_table,
    pairs_table,
    unstable_table,
)
from barometer.questionnaire.analysis.floors import (
    Floor,
    Floors,
    plain_number,
)
from barometer.statistics.bootstrap import DRAWS, Interval, quantile_intervals
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.quantiles import FEWEST_PAIRS, QUANTILE_RULE, median
from barometer.statistics.sides import RESAMPLES
from barometer.tables import Column, Row, Table
from barometer.wording import count, listing

FLOOR_TABLES = (
    "floors",
    "same_version_kinds",
    "unstable_cells",
    "arms",
    "floor_pairs",
    "modal_sampling",
    "measure_floors",
    "model_noise",
)

# With fewer, simulation finds that even the median's interval can cover less often than 95%.
ENOUGH_CLUSTERS = 10

_MEANINGS = {
    "replicate": "The same request, asked again at temperature 0",
    "modal-sampling": "The same runs, resampled: the slack in a modal sheet",
    "order": "The same model, with only the order of the {} changed",
    "order-one-sitting": "The same model, with only the order of the {} changed, in this wave",
    "same-version": "Two variants of one model version",
    "snapshot": "Two dated releases of one model",
    "template": "The same model, with only the wording around the propositions changed",
    "swept": "The same model, with the order of the {} and the wording changed together",
    "grammar": "The same model, with and without a schema for its answers",
    "supplied": "A floor measured elsewhere, and supplied with the data",
    "contrast": "The contrast itself, for comparison: not a floor",
}
_ROLES = {"modal-sampling": "estimator", "supplied": "supplied", "contrast": "contrast"}

_DISTRIBUTION = [
    Column("pairs", "Pairs", "integer"),
    Column("clusters", "Clusters", "integer"),
    Column("median", "Median", "number", 1),
    Column("median_low", "Median from", "number", 1, shown=False),
    Column("median_high", "Median to", "number", 1, shown=False),
    Column("median_interval", "Median, 95%"),
    Column("p90", "p90", "number", 1),
    Column("max", "Max", "number", 1),
    Column("threshold", "95th percentile", "number", 1, shown=False),
    Column("mde", "MDE", "number", 1),
    Column("interval_reason", "Why an interval is missing or has no width", shown=False),
    Column("mde_reason", "Why there is no MDE", shown=False),
    Column("provisional", "Provisional", "flag", shown=False),
    Column("provisional_reason", "Why it is provisional", shown=False),
    Column("largest_family", "Family with most pairs", shown=False),
    Column("largest_family_share", "Its share of the pairs", "percent", shown=False),
]


def floor_tables(floors: Floors, contrast: Floor | None) -> list[Table]:
    listed = floors.all + ([contrast] if contrast else [])
    resampled = floors["modal-sampling"].resampled
    return [
        _floors(floors, listed),
        _kinds(floors["same-version"]),
        unstable_table(floors.grid, resampled),
        arms_table(floors.arms),
        pairs_table(floors.grid, listed),
        modal_sampling_table(resampled),
        _measure_floors(floors),
        _model_noise(floors),
    ]


def _floors(floors: Floors, listed: Sequence[Floor]) -> Table:
    columns = [
        Column("name", "Floor"),
        Column("meaning", "What differs", shown=False),
        Column("role", "Role", shown=False, description="floor, estimator, supplied or contrast"),
        *_DISTRIBUTION,
        Column("governing", "Governs", "flag"),
        Column("same_pairs_as", "Holds the same pairs as", shown=False),
        Column("fewest_runs", "Fewest runs behind a side", "integer", shown=False),
        Column("most_runs", "Most runs behind a side", "integer", shown=False),
        Column("note", "Note", shown=False),
    ]
    rows = []
    first_with: dict[frozenset[object], str] = {}
    for floor in listed:
        twin = first_with.setdefault(frozenset(map(id, floor.pairs)), floor.name)
        together = floor.name in FACTORS and _swept_together(floors)
        twin = "order" if together else twin
        runs = [len(side.sheets) for pair in floor.pairs for side in (pair.left, pair.right)]
        runs += [len(each.cell.valid) for each in floor.resampled]
        row = {
            "name": floor.name,
            "meaning": _MEANINGS["swept" if together else floor.name].format(floors.grid.reordered),
            "role": _ROLES.get(floor.name, "floor"),
            **_distribution(floor),
            "governing": floor.name == floors.governing.floor,
            "same_pairs_as": twin if floor.pairs and twin != floor.name else None,
            "fewest_runs": min(runs, default=None),
            "most_runs": max(runs, default=None),
        }
        rows.append({**row, "note": " ".join(_remarks(floors, floor, row)) or None})
    notes = [f"{row['name']}: {row['note']}" for row in rows if row["note"]]
    notes += [
        f"Figures are flips, scaled to {count(floors.grid.length, 'item')}. The MDE (minimum "
        "detectable effect) is the smallest whole number that, added to every pair, puts 80% of "
        "them above the floor's 95th percentile. A change clears a floor when it reaches the MDE "
        "and exceeds the p90. These are pooled over the models.",
        QUANTILE_RULE,
        f"The median's interval comes from {DRAWS:,} resamples of whole clusters (models; version "
        f"families for same-version and snapshot), and needs {ENOUGH_CLUSTERS} of them. The p90 "
        "has none, since a panel can miss the noisiest models.",
    ]
    return Table("floors", "Floors: flips when nothing of substance changes", columns, rows, notes)


def _swept_together(floors: Floors) -> bool:
    """Whether halves that differ in wording also differ in order, and so are one floor."""
    pairs = floors["template"].pairs if floors.grid.dataset.swept else ()
    return (
        bool(pairs)
        and not floors.averages_orders
        and all(
            {sheet.order for sheet in pair.left.sheets}
            != {sheet.order for sheet in pair.right.sheets}
            for pair in pairs
            if pair.left.cell is pair.right.cell
        )
        and any(pair.left.cell is pair.right.cell for pair in pairs)
    )


def _distribution(floor: Floor) -> Row:
    is_floor = floor.name != "contrast"
    family, pairs = min(
        Counter(floor.families).items(), key=lambda each: (-each[1], each[0]), default=(None, 0)
    )
    row: Row = {
        "pairs": floor.size,
        "clusters": len(floor.clusters),
        "max": plain_number(floor.values.max()) if floor.size else None,
        "threshold": plain_number(floor.detectable.threshold) if is_floor else None,
        "mde": floor.mde if is_floor else None,
        "mde_reason": floor.detectable.reason if is_floor else "not a floor",
        "provisional": is_floor and floor.provisional is not None,
        "provisional_reason": floor.provisional if is_floor else None,
        "largest_family": family,
        "largest_family_share": pairs / floor.size if floor.size else None,
    }
    # The p90 gets no interval: no resample holds a model noisier than any in the panel.
    found = Interval(None, None, f"fewer than {ENOUGH_CLUSTERS} clusters")
    if len(floor.clusters) >= ENOUGH_CLUSTERS:
        [found] = quantile_intervals(floor.clusters, [50], seed=SEED)
    return row | {
        "median": plain_number(median(floor.values)),
        "median_low": plain_number(found.low),
        "median_high": plain_number(found.high),
        "median_interval": None
        if found.low is None
        else f"{figure(found.low)}–{figure(found.high)}",
        "p90": floor.governing.p90,
        "interval_reason": found.reason,
    }


def _remarks(floors: Floors, floor: Floor, row: Row) -> list[str]:
    if floor.supplied is not None:
        return ["Measured elsewhere, not on these data."]
    arm = floor.name.removesuffix("-one-sitting")
    barred = [
        test.name for test in floors.arms if test.arm == arm and test.result == "disqualified"
    ]
    said = [f"Leaves out the disqualified {listing(barred)}."] if barred else []
    if not floor.size and arm == "order" and floors.averages_orders:
        return ["Every result averages both orders, so the template floor stands in for this."]
    if not floor.size:
        return [*said, f"Not measured: it needs {floor.needs}."]
    if row["same_pairs_as"] and floor.name == "template":
        return ["Order and wording changed together, so this and the order floor are one floor."]
    if row["same_pairs_as"]:
        return [f"The same pairs as {row['same_pairs_as']}, so not a second measurement."]
    said += _make_up(floors, floor, row)
    if floor.name != "contrast" and row["mde_reason"]:
        said.append(f"No MDE: {row['mde_reason']}.")
    if row["provisional"]:
        said.append(f"Provisional: {row['provisional_reason']}.")
    if row["median_low"] is None:
        said.append(f"No interval: {row['interval_reason']}.")
    elif row["interval_reason"]:
        said.append("An interval of no width means that resamples agree, not that it is certain.")
    return said


def _make_up(floors: Floors, floor: Floor, row: Row) -> list[str]:
    match floor.name:
        case "modal-sampling":
            return [f"The estimator's slack, not a factor: {RESAMPLES:,} resamples of each cell."]
        case "same-version":
            share = f"{row['largest_family_share']:.0%}"
            return [f"The largest family, {row['largest_family']}, gives {share} of the pairs."]
        case "contrast":
            runs = listing(map(str, sorted({row["fewest_runs"], row["most_runs"]})), "to")
            pair = floor.pairs[0]
            return [f"{pair.left.label}→{pair.right.label}, not a floor; runs a modal: {runs}."]
        case "order" if floors.related:
            return _borrowed(floor)
        case "order" | "template" if floors.grid.dataset.swept:
            return [f"Has halves of swept cells, which share no {floor.name}."]
    return []


def _borrowed(floor: Floor) -> list[str]:
    waves = Counter(pair.left.cell.wave for pair in floor.pairs)
    shares = [f"{count(pairs, 'pair')} from {wave}" for wave, pairs in waves.items()]
    said = [f"Has {listing(shares)}."]
    replies = {
        tuple((sheet.id, *sheet.texts) for sheet in pair.left.sheets + pair.right.sheets)
        for pair in floor.pairs
    }
    if replayed := floor.size - len(replies):
        said.append(f"{count(replayed, 'pair')} merely replayed another wave's replies.")
    return said


def _kinds(same_version: Floor) -> Table:
    by_kind = group_by(same_version.pairs, lambda pair: pair.kind or "")
    rows = [
        {"kind": kind, **_distribution(replace(same_version, pairs=by_kind[kind]))}
        for kind in sorted(by_kind)
    ]
    notes = [
        "Variants of different size are not a pure null: they may truly hold different positions.",
        "A kind has no MDE under 5 pairs, or when too noisy.",
    ]
    return Table(
        "same_version_kinds",
        "The same-version floor, by what sets the variants apart",
        [Column("kind", "Kind"), *_DISTRIBUTION],
        rows,
        notes,
        "There are no same-version pairs.",
    )


_SPREAD = [
    Column("pairs", "Pairs", "integer"),
    Column("median", "Median", "number"),
    Column("max", "Max", "number"),
]


def _spread(values: Floats) -> Row:
    most = plain_number(values.max()) if values.size else None
    return {"pairs": values.size, "median": plain_number(median(values)), "max": most}


def _measure_floors(floors: Floors) -> Table:
    columns = [
        Column("measure", "Measure"),
        Column("scope", "Scope"),
        Column("floor", "Floor"),
        *_SPREAD,
        Column("mde", "MDE", "number"),
        Column("mde_reason", "Why there is no MDE", shown=False),
        Column("provisional_reason", "Why it is provisional", shown=False),
        Column("governing", "Governs", "flag"),
    ]
    names = dict.fromkeys([*floors.allowed, "snapshot", *FACTORS])
    rows = [
        {
            "measure": measure.name,
            "scope": measure.scope,
            "floor": name,
            **_spread(floor.values),
            "mde": floor.mde,
            "mde_reason": floor.detectable.reason,
            "provisional_reason": floor.provisional,
            "governing": name == floors.governing_for(measure).floor,
        }
        for measure in floors.grid.measures[1:]
        for name in names
        if (floor := floors.of(measure, name)).size
    ]
    note = "How far each measure moves, in its own unit, over the same pairs as for flips."
    title, empty = "The other measures' floors", "No floor has a pair."
    return Table("measure_floors", title, columns, rows, [note], empty, detail=True)


def _model_noise(floors: Floors) -> Table:
    columns = [Column("model", "Model"), Column("floor", "Floor"), *_SPREAD]
    columns += [Column("p90", "p90", "number"), Column("mde", "MDE", "number")]
    rows = [
        {
            "model": model,
            "floor": name,
            **_spread(own.values),
            "p90": own.governing.p90,
            "mde": own.mde,
        }
        for model in floors.grid.asked
        for name in FACTORS
        if (own := floors[name].of_models([model])).size
    ]
    note = (
        f"A model with {FEWEST_PAIRS} pairs is held against these, and any other against the pool."
    )
    title = "Each model's own noise from order and wording"
    return Table("model_noise", title, columns, rows, [note], "No model has a pair.")
