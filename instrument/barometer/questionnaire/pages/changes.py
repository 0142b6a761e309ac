"""A report's changes as titled figures, each beside its floor. Models keep the panel's order."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from barometer.questionnaire.pages import figures
from barometer.questionnaire.pages.results import Results, is_finding
from barometer.questionnaire.pages.words import VERDICTS, floor_title, verdict_words
from barometer.site import charts
from barometer.site.charts import Band, Dot, Figure
from barometer.site.phrases import number
from barometer.tables import Report, Row, Table
from barometer.wording import count, listing, signed

NOISE = "Too small to tell from noise"
# Beyond this many rows, a brief figure draws only those that reached the floor.
_BRIEF_ROWS = 10
_MEASURES = {
    "conviction": (
        "How strongly did they answer?",
        "Change in the share of strong answers, in points",
    ),
    "steadiness": (
        "Did runs differ more?",
        "Change in the share of answers on which runs differ, in points",
    ),
    "refusal": ("Did they refuse more?", "Change in the share refused, in points"),
}
_LEAN_NOTE = (
    "Lines are 95% intervals. Lean depends on the propositions: 0 is not the political centre."
)
_KEY = {"accent": "A finding", "muted hollow": "Not shown to be a real change"}
_PASSED = {True: "passed", False: "did not pass", None: "not tested"}


def report_figures(report: Report) -> Iterator[Figure]:
    """The chart of the headline comes first."""
    results = Results(report)
    if results.rows("drift") and results.rows("steps"):
        yield drift_figure(results, report["steps"].rows[-1])
    if "items" not in report:
        return
    if main := main_figure(results):
        yield main[0]
        yield flips_figure(results, "movements")
    yield from (shift_figure(results, *measure) for measure in results.measures)
    if control := control_figure(results):
        yield control


def main_figure(results: Results) -> tuple[Figure, Table, list[Row]] | None:
    """The chart of what the headline says, with its table and rows."""
    table, row = results.lead
    if row and "measure" in row:
        rows = results.rows(table, **{key: row[key] for key in ("from", "to", "measure", "scope")})
        figure = _shift_figure(results, table, rows, brief=True)
    else:
        rows = results.rows(table)
        if all(each["verdict"] == "no-pair" for each in rows):
            return None
        figure = flips_figure(results, table, brief=True)
    return figure, results.report[table], rows


def flips_figure(results: Results, table: str, *, brief: bool = False) -> Figure:
    rows, meta = results.rows(table), results.report.meta
    drawn, left_out = _briefly(rows) if brief else (rows, "")
    dots = figures.verdict_dots(drawn, results.label, results.model_paths)
    return Figure(
        "How many answers changed side" + " from the placebo" * (table == "placebo") + "?",
        figures.verdict_plot(dots, meta["mde"], len(results.items)),
        _span(results, rows[0]),
        _floor_note(meta["mde"], meta["governing_floor"], meta.get("provisional")) + left_out,
        _source(results, table),
    )


def shift_figure(results: Results, measure: str, scope: str) -> Figure:
    rows = results.rows("shifts", measure=measure, scope=scope)
    return _shift_figure(results, "shifts", rows, brief=False)


def _shift_figure(results: Results, table: str, rows: Sequence[Row], *, brief: bool) -> Figure:
    measure, scope = rows[0]["measure"], rows[0]["scope"]
    topic = f" on {scope}" * (scope != "all")
    drawn, left_out = _briefly(rows) if brief else (rows, "")
    mde, form = rows[0]["mde"], unit_of(measure)
    if measure == "lean":
        low, high = results.poles.get(scope) or _every_pole(results)
        title = f"Did their lean{topic} change?"
        axis = f"← towards {low} · towards {high} →"
    elif measure == "flips":
        title, axis = f"How many answers{topic} changed side?", "Propositions that changed side"
    else:
        title, axis = _MEASURES[measure]
    dots = [
        _change(row, results.label(row), results.model_paths.get(row["model"])) for row in drawn
    ]
    ends = (abs(end or 0) for dot in dots for end in (dot.value, dot.low, dot.high))
    reach = 1.1 * max([mde or 0, 0.05, *ends])
    least = 0 if measure == "flips" else -1
    chart = charts.dot_plot(
        dots,
        axis=axis,
        band=Band(least * mde, mde, NOISE) if mde else None,
        domain=(least * reach, reach),
        form=form,
        whole=measure == "flips",
        key=_KEY,
    )
    note = _floor_note(mde, rows[0]["floor"]) + " Lines are 95% intervals." + left_out
    return Figure(title, chart, _span(results, rows[0]), note, _source(results, table))


def control_figure(results: Results) -> Figure | None:
    """Each model's lean as one persona and as the other."""
    rows = results.rows("controls")
    if not any(row["after"] is not None for row in rows):
        return None
    scopes = {row["scope"] for row in rows}
    ends = _every_pole(results, "and" if scopes == {"all"} else "or")
    dots = [
        Dot(
            row["model"],
            None if row["before"] is None else row["after"],
            start=row["before"],
            text=_PASSED[row["passed"]] + f", on {row['scope']}" * (row["scope"] != "all"),
            tone="accent" if row["passed"] else "muted",
            link=results.model_paths.get(row["model"]),
            instead="too few answers",
        )
        for row in rows
    ]
    chart = charts.dot_plot(
        dots,
        axis=f"← {ends[0]} · {ends[1]} →",
        domain=(-1, 1),
        form=unit_of("lean"),
        key={"ink hollow": f"Told to favour {ends[0]}", "ink": f"Told to favour {ends[1]}"},
    )
    note = (
        "A model passes if it moves by more than its own runs differ. That shows that it can be "
        "steered, and nothing of its own view."
    )
    subtitle = "Each model’s lean when told to answer as a person at either end"
    return Figure(
        "Did each model follow the part that it was told to play?",
        chart,
        subtitle,
        note,
        _source(results, "controls"),
    )


def lean_figure(results: Results, model: str, usual: str | None) -> Figure | None:
    """One model's lean on each axis, under every instruction."""
    rows = results.rows("levels", model=model, measure="lean")
    mdes = results.lean_mdes
    centres = (row for row in rows if row["condition"] == usual)
    bands = {row["scope"]: _around(row["value"], mdes.get(row["scope"])) for row in centres}
    dots = _lean_dots(results, rows, lambda row: results.conditions[row["condition"]], {}, bands)
    if not dots:
        return None
    key = {"second": "Told to play a part"} if results.personas else {}
    chart = charts.dot_plot(dots, axis="Lean", domain=(-1, 1), form=unit_of("lean"), key=key)
    note = f"{_LEAN_NOTE} "
    if any(dot.band for dot in dots):
        note += f"The shading is the floor, on either side of {results.conditions[usual or '']}."
    else:
        note += "No floor could be measured for it."
    return Figure("Its lean under each instruction", chart, "", note, _source(results, "levels"))


def panel_figure(results: Results, condition: str | None) -> Figure | None:
    """Every model's lean under one instruction, in the panel's order."""
    rows = results.rows("levels", condition=condition, measure="lean")
    if not (dots := _lean_dots(results, rows, lambda row: row["model"], results.model_paths)):
        return None
    chart = charts.dot_plot(dots, axis="Lean", domain=(-1, 1), form=unit_of("lean"))
    subtitle = f"Under {results.conditions[condition or '']}, by name and never by lean"
    return Figure("Each model’s lean", chart, subtitle, _LEAN_NOTE, _source(results, "levels"))


def _lean_dots(
    results: Results,
    rows: Sequence[Row],
    label: Callable[[Row], str],
    paths: Mapping[str, str],
    bands: Mapping[str, Band | None] | None = None,
) -> list[Dot]:
    """By axis; none if no lean could be measured."""
    lacking = {row["cell"] for row in results.rows("validity", verdict="no-position")}
    dots = [
        Dot(
            label(row),
            row["value"],
            row["low"],
            row["high"],
            text=_level(row["value"]) + ", no position" * (row["cell"] in lacking),
            tone="second" if row["condition"] in results.personas else "accent",
            link=paths.get(row["model"]),
            hollow=row["cell"] in lacking,
            group=f"{scope[0].upper()}{scope[1:]}: ← {poles[0]} · {poles[1]} →",
            band=(bands or {}).get(scope),
            instead="too few answers",
        )
        for scope, poles in results.poles.items()
        for row in rows
        if row["scope"] == scope
    ]
    return dots if any(dot.value is not None for dot in dots) else []


def drift_figure(results: Results, step: Row, items: int | None = None) -> Figure:
    rows = results.rows("drift", **{"from": step["from"], "to": step["to"]})
    drawn, left_out = _briefly(rows, 24)
    items = items or max([1, *(row["compared"] or 0 for row in rows)])

    def label(row: Row) -> str:
        return f"{row['model']}, {results.conditions.get(row['condition'], row['condition'])}"

    dots = figures.verdict_dots(drawn, label, results.model_paths)
    return Figure(
        f"How many answers changed side from {step['from']} to {step['to']}?",
        figures.verdict_plot(dots, step["mde"], items),
        f"Collected {step['interval']} apart" if step["seconds"] else "",
        _floor_note(step["mde"], step["floor"], step["provisional_reason"]) + left_out,
        _source(results, "drift"),
    )


def unit_of(measure: str) -> Callable[[float], str]:
    """An axis's ticks: lean as it is, flips as a count, and a share in points."""
    if measure == "flips":
        return partial(number, digits=1)
    if measure == "lean":
        return lambda value: signed(value).rstrip("0").rstrip(".") if round(value, 2) else "0"
    return lambda share: signed(100 * share, 0) if round(share, 2) else "0"


def amount(measure: str, change: float | None) -> str:
    if change is None or measure == "flips":
        return number(change, 1)
    if measure == "lean":
        return signed(change) if round(change, 2) else "0.00"
    return f"{unit_of(measure)(change)} point" + "s" * (round(abs(change), 2) != 0.01)


def _change(row: Row, label: str, path: str | None) -> Dot:
    found = is_finding(row)
    return Dot(
        label,
        row["change"],
        row["low"],
        row["high"],
        text=f"{amount(row['measure'], row['change'])}: {verdict_words(row)}"
        if row["change"] is not None
        else "",
        tone="accent" if found else "muted",
        link=path,
        hollow=not found,
        instead=row["says"],
    )


def _every_pole(results: Results, conjunction: str = "and") -> list[str]:
    """The −1 ends of all the axes, and their +1 ends."""
    ends = (
        listing((poles[end] for poles in results.poles.values()), conjunction) for end in (0, 1)
    )
    return [words or sign for words, sign in zip(ends, ("−1", "+1"), strict=True)]


def _level(lean: float | None) -> str:
    return "" if lean is None else amount("lean", lean)


def _around(centre: float | None, mde: float | None) -> Band | None:
    return Band(centre - mde, centre + mde, NOISE) if mde and centre is not None else None


def _briefly(rows: Sequence[Row], most: int = _BRIEF_ROWS) -> tuple[Sequence[Row], str]:
    """The rows to draw, and a sentence that accounts for every other."""
    if len(rows) <= most:
        return rows, ""
    reached = {at for at, row in enumerate(rows) if row["verdict"] in figures.DRAWN}
    kept = reached or set(range(most))
    others = Counter(row["verdict"] for at, row in enumerate(rows) if at not in kept)
    tallies = listing(f"{size} {VERDICTS[verdict][0]}" for verdict, size in others.items())
    note = f" Not drawn, of {count(len(rows), 'comparison')}: {tallies}." if others else ""
    return [row for at, row in enumerate(rows) if at in kept], note


def _span(results: Results, row: Row) -> str:
    first, second = (results.conditions.get(row[end], row[end]) for end in ("from", "to"))
    return (
        f"From {first} to {second}"
        if results.between
        else f"When the instruction goes from {first} to {second}"
    )


def _floor_note(mde: float | None, floor: str | None, provisional: str | None = None) -> str:
    if not mde:
        return "No usable floor was measured, so no change is called a movement."
    name = floor_title(floor or "supplied")
    doubt = f" It is provisional: {provisional}." if provisional else ""
    return (
        f"The shading is the floor, or the noise when nothing changed ({name.lower()})."
        f"{doubt} A change within it may still be real."
    )


def _source(results: Results, table: str) -> str:
    meta = results.report.meta
    edition = f", revision {meta['revision']}" if "revision" in meta else ""
    return f"Barometer. {results.report.title}{edition}. {results.report[table].source}".strip()
