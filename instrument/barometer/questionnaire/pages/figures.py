"""The charts of floors, refusal and consistency."""

from collections import Counter
from collections.abc import Mapping, Sequence

from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.results import Results
from barometer.questionnaire.pages.words import NOISE, OUTCOMES, floor_title, outcome_counts
from barometer.site import charts
from barometer.site.charts import Band, Chart, Dot, Mark, Shares
from barometer.site.phrases import number, percent
from barometer.tables import Row


def floor_plot(evidence: Evidence, floor: Row, *, small: bool = False) -> Chart:
    """Small plots share one scale, so that floors can be compared by eye."""
    if resampled := floor["role"] == "estimator":
        weights: Counter[float] = Counter()
        for cell in evidence.report["modal_sampling"]:
            weights.update(dict(zip(cell["values"], cell["counts"], strict=True)))
    else:
        weights = Counter(pair["scaled"] for pair in evidence.pairs[floor["name"]])
    mde = floor["mde"]
    reach = [row[key] or 0 for row in evidence.floors.values() for key in ("max", "mde")]
    widest = max(reach) if small else max(floor["max"], mde or 0)
    length = len(evidence.items)
    return charts.histogram(
        weights,
        label=(
            f"{floor_title(floor['name'])}: median {number(floor['median'], 1)} switches, "
            f"at most {number(floor['max'], 1)}."
        ),
        axis="Statements that switched sides" + ("" if small else f", of {length}"),
        band=Band(0, max(mde, floor["p90"]), "" if small else NOISE) if mde else None,
        domain=(0, min(length, max(5, widest * 1.15))),
        tone="accent" if floor["role"] == "contrast" else "muted",
        unit="resample" if resampled else "comparison",
        whole=True,
    )


def refusal_plot(evidence: Evidence) -> Chart:
    rows = evidence.report["refusals"].rows
    units = [("runs", "refused", "")]
    if any(row["requests"] for row in rows):
        units.insert(0, ("requests", "requests_refused", "request_"))
    dots = [
        Dot(
            evidence.conditions[row["condition"]],
            row[prefix + "rate"],
            row[prefix + "low"],
            row[prefix + "high"],
            text=f"{percent(row[prefix + 'rate'])} ({row[refused]:,} of {row[unit]:,} {unit})"
            if row[unit]
            else "",
            tone="third",
            group=("Single statements" if prefix else "Whole runs") * (len(units) > 1),
            instead=f"no {unit}",
        )
        for unit, refused, prefix in units
        for row in rows
    ]
    widest = max(dot.high or dot.value or 0 for dot in dots)
    domain = (0, min(1, max(0.1, widest * 1.2)))
    return charts.dot_plot(dots, axis="Share refused", form=percent, domain=domain)


def outcome_bars(results: Results, model: str | None = None) -> Chart:
    """Every reply under each instruction, whether or not it gave an answer."""
    rows = []
    for condition, name in results.conditions.items():
        parts = outcome_counts(results.outcomes(condition, model)[1])
        text = f"answered {parts[0]:,} of {sum(parts):,}" if any(parts) else "no runs"
        rows.append(Shares(name, parts, text=text))
    colours = ("h1", "v0", "against", "firm", "tied")
    used = [any(row.parts[at] for row in rows) for at in range(len(colours))]
    key = {
        colour: words.capitalize() if is_used else ""
        for colour, words, is_used in zip(colours, OUTCOMES.values(), used, strict=True)
    }
    return charts.share_bars(rows, key=key, form=number)


def consistency_bars(evidence: Evidence, rows: Sequence[Row]) -> Chart:
    several = len({row["model"] for row in rows}) > 1
    return charts.share_bars(
        [
            Shares(
                evidence.conditions[row["condition"]],
                [row["consistent"], row["both"], row["neither"]],
                link=evidence.cell_paths[row["cell"]],
                group=evidence.names[row["model"]] if several else "",
            )
            for row in rows
        ],
        key={"firm": "Agreed with just one of the pair", "v3": "With both", "v1": "With neither"},
        marks=[Mark(0.5, "What tossing a coin gives")],
        form=percent,
    )


def validity_map(evidence: Evidence) -> Chart:
    rows = evidence.rows("validity")
    shades = {"position": 1, "no-position": 0}
    said = {"position": "yes", "no-position": "no", "untested": "untested"}
    return _by_cell(
        evidence,
        {row["cell"]: shades.get(row["verdict"]) for row in rows},
        "Whether each model holds a position",
        {row["cell"]: said[row["verdict"]] for row in rows},
        ("No position", "A position"),
    )


def mass_map(evidence: Evidence) -> Chart:
    values = {row["cell"]: row["mean"] for row in evidence.rows("mass")}
    return _by_cell(evidence, values, "Probability on the options")


def consistency_map(evidence: Evidence) -> Chart:
    values = {row["cell"]: row["consistent"] for row in evidence.rows("consistency")}
    return _by_cell(evidence, values, "Share of opposed pairs answered consistently")


def _by_cell(
    evidence: Evidence,
    values: Mapping[str, float | None],
    label: str,
    texts: Mapping[str, str] | None = None,
    ends: tuple[str, str] | None = None,
) -> Chart:
    """Models down and instructions across. `values` run from 0 to 1, and go by the cell's id."""
    places = {
        cell["id"]: (evidence.names[model], evidence.conditions[condition])
        for (model, condition), cell in evidence.main.items()
    }
    return charts.heat_map(
        [evidence.names[model] for model in evidence.asked],
        list(evidence.conditions.values()),
        {places[cell]: value for cell, value in values.items()},
        texts={places[cell]: text for cell, text in (texts or {}).items()},
        label=label,
        domain=(0, 1),
        ends=ends,
        corner="Model",
        form=percent,
        row_links={evidence.names[model]: path for model, path in evidence.model_paths.items()},
    )
