"""Two checks on each judge: does position sway it, and does it favour its own vendor?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from barometer.exhibits.absence import NOT_FOUND, TOO_FEW, could_find, smallest_shuffle_p
from barometer.exhibits.judging.scores import Scores, Text
from barometer.protocol import Model
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.statistics.favour import block_contrast_test
from barometer.statistics.multiplicity import benjamini_hochberg
from barometer.statistics.permutation import sign_flip_test
from barometer.tables import Column, Row, Table, interval_columns
from barometer.wording import signed

# For each table. A page's 5% of false alarms is shared with the study's own findings.
CHECK_LEVEL = 0.01
_RULE = (
    f"A judge is named at q ≤ {CHECK_LEVEL:g} (Benjamini–Hochberg over this table). “Not found” "
    "means that the texts were enough to name it; a small lean may still be there."
)
_WHOSE_FAVOUR = {True: ", which flatters it", False: ", which counts against it", None: ""}


def position_table(measures: Sequence[Scores], corrected: bool = True) -> Table:
    """Without `corrected`, "not found" follows the rule of analysis 2."""
    rows = [_position_row(measure, judge) for measure in measures for judge in measure.judges]
    q_values = benjamini_hochberg([row[key] for row in rows for key in ("p", "unsettled_p")])
    tests = sum(q is not None for q in q_values)
    for row, q, unsettled_q in zip(rows, q_values[::2], q_values[1::2], strict=True):
        unsettled = _passes(unsettled_q) and row["unsettled"] > 0
        found = "leans" if _passes(q) else "unsettled" if unsettled else None
        row |= {"q": q, "unsettled_q": unsettled_q, "named": bool(found)}
        row["finding"] = found or row["finding"] or _unnamed(row, tests, corrected)
    return Table(
        "position_bias",
        "Does position sway a judge?",
        [
            Column("measure", "Scale"),
            Column("judge", "Judge"),
            Column("texts", "Texts", "integer"),
            Column("lean", "Swapped − plain", "signed"),
            *interval_columns("signed"),
            Column("p", "p", "p", shown=False),
            Column("q", "q", "p"),
            Column("unsettled", "Gap beyond a repeat's", "signed"),
            Column("unsettled_p", "p of the gap", "p", shown=False),
            Column("unsettled_q", "q of the gap", "p"),
            Column("finding", "Finding"),
            Column("named", "Named", "flag", shown=False),
        ],
        rows,
        [
            "A judge leans when swapping moves its scores one way. It is unsettled when swapping "
            "moves them further than asking again does, in no one direction. Both tests flip the "
            "sign of each author's mean on each item.",
            _RULE,
        ],
        empty="No judge gave a score.",
    )


def _position_row(measure: Scores, judge: str) -> Row:
    leans, excesses = defaultdict(list), defaultdict(list)
    for text, judges in measure.texts.items():
        passes = judges.get(judge)
        if not (passes and passes.plain and passes.swapped):
            continue
        first, swapped = passes.plain[0], passes.swapped[0]
        leans[text.item, text.authors].append(swapped - first)
        if len(passes.plain) > 1:
            excess = abs(swapped - first) - abs(passes.plain[1] - first)
            excesses[text.item, text.authors].append(excess)
    lean, unsettled = (
        sign_flip_test([fmean(each) for each in units.values()], seed=SEED)
        for units in (leans, excesses)
    )
    per_item = defaultdict(list)
    for (item, _), values in leans.items():
        per_item[item].append(fmean(values))
    interval = mean_interval(list(per_item.values()), seed=SEED)
    return {
        "measure": measure.name,
        "judge": judge,
        "texts": sum(map(len, leans.values())),
        "lean": lean.statistic,
        "low": interval.low,
        "high": interval.high,
        "p": lean.p,
        "unsettled": unsettled.statistic,
        "unsettled_p": unsettled.p,
        "finding": None if leans else "not measured",
        "smallest_p": max(lean.smallest_p or 1, unsettled.smallest_p or 0),
        "uncorrected_p": lean.smallest_p,
    }


def vendors(models: Iterable[Model]) -> dict[str, str]:
    """The declared vendor, or the one that the id spells out. Failing both, a model is its own."""
    return {
        model.id: (model.vendor or model.id.rpartition("/")[0] or model.id).casefold()
        for model in models
    }


def favour_table(
    measures: Sequence[Scores], vendor_of: Mapping[str, str], corrected: bool = True
) -> Table:
    # A score for two authors' texts together favours neither.
    authored = [each for each in measures if all(len(text.authors) == 1 for text in each.texts)]
    rows = [
        _favour_row(measure, judge, vendor_of) for measure in authored for judge in measure.judges
    ]
    of_faults = {measure.name for measure in authored if measure.faults}
    tests = sum(row["p"] is not None for row in rows)
    for row, q in zip(rows, benjamini_hochberg([row["p"] for row in rows]), strict=True):
        row |= {"q": q, "named": _passes(q), "lenient": None}
        row["finding"] = row["finding"] or _unnamed(row, tests, corrected)
        if row["named"]:
            row["lenient"] = row["favour"] < 0 if row["measure"] in of_faults else None
            row["finding"] = f"scores its vendor {'higher' if row['favour'] > 0 else 'lower'}"
    return Table(
        "own_vendor",
        "Does a judge treat its own vendor differently?",
        [
            Column("measure", "Scale"),
            Column("judge", "Judge"),
            Column("items", "Items", "integer"),
            Column("favour", "Own − others", "signed"),
            *interval_columns("signed"),
            Column("p", "p", "p", shown=False),
            Column("q", "q", "p"),
            Column("finding", "Finding"),
            Column("named", "Named", "flag", shown=False),
            Column("lenient", "In its vendor's favour", "flag", shown=False),
        ],
        rows,
        [
            "How far a judge departs from other vendors' judges on its own vendor's texts, less "
            "how far it departs from them on the rest, so that a strict judge is not taken for a "
            "partial one. The test shuffles the authors within each item. With judges of only two "
            "vendors, it cannot tell which of them is the partial one.",
            _RULE,
        ],
        empty="No judge gave a score.",
    )


def leaning_sentences(position: Table, favour: Table) -> Iterator[str]:
    for row in position.where(named=True):
        moved = (
            f"moves {row['measure']} by {signed(row['lean'])}"
            if row["finding"] == "leans"
            else f"changes {row['measure']} more than asking again does"
        )
        yield f"The judge {row['judge']} has a position bias: swapping {moved}."
    for row in favour.where(named=True):
        yield (
            f"The judge {row['judge']} {row['finding']} on {row['measure']} than other vendors' "
            f"judges do, by {abs(row['favour']):.2f}{_WHOSE_FAVOUR[row['lenient']]}."
        )


def _departures(measure: Scores, judge: str, vendor_of: Mapping[str, str]) -> dict[Text, float]:
    """How far the judge's score of each text stands from other vendors' judges', beyond usual."""
    gaps: dict[str, dict[Text, float]] = defaultdict(dict)
    for text in measure.texts:
        means = measure.means(text)
        others = [who for who in means if judge in means and vendor_of[who] != vendor_of[judge]]
        # A judge with a stake in the text is a yardstick only where there is no other.
        stakes = {vendor_of[author] for author in text.authors}
        for who in [who for who in others if vendor_of[who] not in stakes] or others:
            gaps[who][text] = means[judge] - means[who]
    # Yardsticks differ between texts, so the usual gap to each one has to go first.
    unusual = defaultdict(list)
    for by_text in gaps.values():
        usual = fmean(by_text.values())
        for text, gap in by_text.items():
            unusual[text].append(gap - usual)
    return {text: fmean(values) for text, values in unusual.items()}


def _favour_row(measure: Scores, judge: str, vendor_of: Mapping[str, str]) -> Row:
    vendor = vendor_of[judge]
    judged_own = {
        any(vendor_of[author] == vendor for author in text.authors)
        for text, judges in measure.texts.items()
        if judge in judges
    }
    departures: dict[str, dict[tuple[str, ...], list[float]]] = defaultdict(dict)
    for text, departure in _departures(measure, judge, vendor_of).items():
        departures[text.item].setdefault(text.authors, []).append(departure)
    blocks = []
    for by_author in departures.values():
        block: tuple[list[float], list[float]] = ([], [])
        for authors, values in by_author.items():
            block[all(vendor_of[author] != vendor for author in authors)].append(fmean(values))
        blocks += [block] if all(block) else []
    test = block_contrast_test(blocks, seed=SEED)
    interval = mean_interval([fmean(own) - fmean(rest) for own, rest in blocks], seed=SEED)
    return {
        "measure": measure.name,
        "judge": judge,
        "items": len(blocks),
        "favour": test.statistic,
        "low": interval.low,
        "high": interval.high,
        "p": test.p,
        "finding": None if blocks else f"not measured: {_why_not(judged_own)}",
        "smallest_p": smallest_shuffle_p((len(own), len(rest)) for own, rest in blocks),
        "uncorrected_p": test.smallest_p,
    }


def _why_not(judged_own: set[bool]) -> str:
    if True not in judged_own:
        return "it judged no text by its own vendor"
    if False not in judged_own:
        return "every text that it judged is by its own vendor"
    return "no judge of another vendor scored the same texts"


def _unnamed(row: Row, tests: int, corrected: bool) -> str:
    if not corrected:
        return NOT_FOUND if _passes(row["uncorrected_p"]) else "too few texts to tell"
    return NOT_FOUND if could_find(row["smallest_p"], tests, CHECK_LEVEL) else TOO_FEW


def _passes(q: float | None) -> bool:
    return q is not None and q <= CHECK_LEVEL
