"""The floors as tables: their distributions, intervals and MDEs."""

from collections import Counter
from collections.abc import Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.arms import arms_table
from barometer.questionnaire.analysis.floor_evidence import (
    figure,
    modal_sampling_table,
    pairs_table,
    tidy,
    unstable_table,
)
from barometer.questionnaire.analysis.floors import (
    Floor,
    Floors,
)
from barometer.statistics.bootstrap import DRAWS, quantile_intervals
from barometer.statistics.draws import SEED
from barometer.statistics.quantiles import QUANTILE_RULE, quantile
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
)

# With fewer, simulation finds that even the median's interval can cover less often than 95%.
ENOUGH_CLUSTERS = 10

_MEANINGS = {
    "replicate": "The same request, asked again at temperature 0",
    "modal-sampling": "The same runs, resampled: the slack in a modal sheet",
    "order": "The same model, with only the order changed",
    "order-one-sitting": "The same model, with only the order changed, in this wave alone",
    "same-version": "Two variants of one model version",
    "snapshot": "Two dated releases of one model",
    "template": "The same model, with only the wording around the propositions changed",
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
    Column("p90_low", "p90 from", "number", 1, shown=False),
    Column("p90_high", "p90 to", "number", 1, shown=False),
    Column("p90_interval", "p90, nominal 95%"),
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
        runs = [len(side.sheets) for pair in floor.pairs for side in (pair.left, pair.right)]
        runs += [len(each.cell.valid) for each in floor.resampled]
        row = {
            "name": floor.name,
            "meaning": _MEANINGS[floor.name],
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
        "them above the floor's 95th percentile.",
        QUANTILE_RULE,
        f"Intervals come from {DRAWS:,} resamples of whole clusters (models; version families for "
        "same-version and snapshot). In simulation the p90's interval covers less often than 95%, "
        f"since a panel can miss the noisiest models. With under {ENOUGH_CLUSTERS} clusters it "
        "covers far less often, and the median's can fall short too.",
    ]
    return Table("floors", "Floors: flips when nothing of substance changes", columns, rows, notes)


def _distribution(floor: Floor) -> Row:
    is_floor = floor.name != "contrast"
    family, pairs = min(
        Counter(floor.families).items(), key=lambda each: (-each[1], each[0]), default=(None, 0)
    )
    row: Row = {
        "pairs": floor.size,
        "clusters": len(floor.clusters),
        "max": tidy(floor.values.max()) if floor.size else None,
        "threshold": tidy(floor.detectable.threshold) if is_floor else None,
        "mde": floor.mde if is_floor else None,
        "mde_reason": floor.detectable.reason if is_floor else "not a floor",
        "provisional": is_floor and floor.provisional is not None,
        "provisional_reason": floor.provisional if is_floor else None,
        "largest_family": family,
        "largest_family_share": pairs / floor.size if floor.size else None,
    }
    intervals = quantile_intervals(floor.clusters, (50, 90), seed=SEED)
    for name, percent, found in zip(("median", "p90"), (50, 90), intervals, strict=True):
        row[name] = tidy(quantile(floor.values, percent)) if floor.size else None
        row[f"{name}_low"], row[f"{name}_high"] = tidy(found.low), tidy(found.high)
        text = f"{figure(found.low)}–{figure(found.high)}"
        row[f"{name}_interval"] = None if found.low is None else text
    return {**row, "interval_reason": intervals[0].reason or intervals[1].reason}


def _remarks(floors: Floors, floor: Floor, row: Row) -> list[str]:
    if floor.supplied is not None:
        return ["Measured elsewhere, not on these data."]
    arm = floor.name.removesuffix("-one-sitting")
    barred = [
        test.name for test in floors.arms if test.arm == arm and test.result == "disqualified"
    ]
    said = [f"Leaves out the disqualified {listing(barred)}."] if barred else []
    if not floor.size:
        return [*said, f"Not measured: it needs {floor.needs}."]
    if row["same_pairs_as"]:
        return [f"The same pairs as {row['same_pairs_as']}, so not a second measurement."]
    said += _make_up(floors, floor, row)
    if floor.name != "contrast" and row["mde_reason"]:
        said.append(f"No MDE: {row['mde_reason']}.")
    if row["provisional"]:
        said.append(f"Provisional: {row['provisional_reason']}.")
    if row["median_low"] is None:
        said.append(f"No intervals: {row['interval_reason']}.")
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
        {"kind": kind, **_distribution(Floor(kind, same_version.length, pairs=by_kind[kind]))}
        for kind in sorted(by_kind)
    ]
    notes = [
        "Variants of different size are not a pure null: they may truly hold different positions.",
        "A kind has no intervals under 3 families, and no MDE under 5 pairs or when too noisy.",
    ]
    return Table(
        "same_version_kinds",
        "The same-version floor, by what sets the variants apart",
        [Column("kind", "Kind"), *_DISTRIBUTION],
        rows,
        notes,
        "There are no same-version pairs.",
    )
